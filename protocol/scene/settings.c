// The fields of a world's settings.
#include "protocol/scene/settings.h"

#define SETTING(member) AT(SettingsSpec, settings.member)

static const Field settings_fields[] = {
    {"gravity", &type_vec3, "Acceleration of free fall", "m/s^2", SETTING(gravity), .min = -PHYSD_MAX_GRAVITY,
     .max = PHYSD_MAX_GRAVITY},
    {"tick_rate", &type_double, "Ticks in a simulated second", "Hz", SETTING(tick_rate),
     .min = PHYSD_MIN_TICK_RATE, .max = PHYSD_MAX_TICK_RATE},
    {"substeps", &type_u32, "Solver substeps in a tick; more are stiffer and slower", SETTING(substeps),
     .min = 1, .max = PHYSD_MAX_SUBSTEPS},
    {"sleep", &type_bool, "Bodies at rest for 0.5 s stop being simulated", SETTING(sleep)},
    {"seed", &type_u64, "Names the run; part of the hash", SETTING(seed)},
    {"adaptive", &type_bool, "Loaded stacks get more substeps", SETTING(adaptive)},
    {"free_fall", &type_bool, "Bodies that touch nothing skip the solver", SETTING(free_fall)},
    {"restitution_threshold", &type_float, "Slower impacts do not bounce", "m/s",
     SETTING(restitution_threshold), .max = PHYSD_MAX_SPEED},
    {"wind", &type_vec3, "The air's velocity; it acts on cloth, rigs and bodies that set drag", "m/s",
     SETTING(wind), .min = -PHYSD_MAX_SPEED, .max = PHYSD_MAX_SPEED},
    {"soft", &soft_settings_type, "Quality against cost, for all soft bodies", AT(SettingsSpec, soft)},
    {"rigs", &rig_settings_type, "Likewise for all rigs", AT(SettingsSpec, rigs)},
    {0},
};

static void set_defaults(void *record) {
    SettingsSpec *spec = record;
    spec->settings = physd_settings_default();
    spec->soft.values = spec->settings.soft;
    spec->rigs.values = spec->settings.rigs;
}

static bool finish_settings(Reader *reader, void *record) {
    (void)reader;
    SettingsSpec *spec = record;
    spec->settings.soft = spec->soft.values;
    spec->settings.rigs = spec->rigs.values;
    return true;
}

void settings_apply(const SettingsSpec *patch, PhysdSettings *settings) {
    SettingsSpec merged = {.settings = *settings};
    record_merge(settings_fields, &merged, patch);
    *settings = merged.settings;
    if (is_given(patch, &patch->soft)) {
        soft_settings_apply(&patch->soft, &settings->soft);
    }
    if (is_given(patch, &patch->rigs)) {
        rig_settings_apply(&patch->rigs, &settings->rigs);
    }
}

const Type settings_type = {
    RECORD(SettingsSpec, settings_fields),
    .defaults = set_defaults,
    .finish = finish_settings,
    .topic = "settings",
    .about =
        "What holds for a whole world. A scene gives them under `settings`, and world_set changes them live.",
    .example = "{\"tool\":\"world_set\",\"arguments\":{\"gravity\":[0,-1.62,0],\"sleep\":false}}",
};

void settings_write(JsonWriter *json, const char *key, const PhysdWorld *physics) {
    PhysdSettings settings = physd_world_settings(physics);
    record_write_object(
        json, key, settings_fields,
        &(SettingsSpec){.settings = settings, .soft.values = settings.soft, .rigs.values = settings.rigs});
}
