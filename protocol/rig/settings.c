// The fields of a world's settings for rigs.
#include "protocol/rig/settings.h"

#include "protocol/rig/section.h"

#define VALUE(member) AT(RigSettingsSpec, values.member)

static const char *const quality_names[] = {"low", "medium", "high", NULL};

// A point, and after it whether there is one.
static bool read_viewpoint(Reader *reader, const Field *field, cJSON *json, void *value) {
    PhysdRigSettings *settings = value;
    Field point = *field;
    point.type = &type_point;
    settings->has_viewpoint = !cJSON_IsNull(json);
    return cJSON_IsNull(json) || type_point.read(reader, &point, json, &settings->viewpoint);
}

static void write_viewpoint(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const PhysdRigSettings *settings = value;
    if (settings->has_viewpoint) {
        json_point(json, key, settings->viewpoint);
    }
}

static const Type viewpoint_type = {.label = "[x,y,z]",
                                    .schema = "\"type\":\"array\",\"items\":{\"type\":\"number\"}",
                                    .size = offsetof(PhysdRigSettings, range),
                                    .read = read_viewpoint,
                                    .write = write_viewpoint};

static const Field fields[] = {
    {"viewpoint", &viewpoint_type, "Where ranges are measured from; with none, every rig is near", "m",
     .offset = offsetof(RigSettingsSpec, values), .size = offsetof(PhysdRigSettings, range),
     .flags = FIELD_OPTIONAL, .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE},
    {"range", &type_float, "Past this a rig is as animated", "m", VALUE(range), .max = PHYSD_MAX_COORDINATE},
    {"flesh_range", &type_float, "And past this its flesh is", "m", VALUE(flesh_range),
     .max = PHYSD_MAX_COORDINATE},
    {"quality", &(const Type){CHOICE(quality_names)}, "Sets passes, substeps, shapes, range and budget",
     VALUE(quality)},
    {"budget", &type_u32, "Work for a tick, past which rigs take turns; 0 is the quality's", VALUE(budget)},
    {"layers", &rig_layers_type, "Those that any part may feel", VALUE(layers)},
    {"enabled", &type_flag, "False: every rig is as animated", VALUE(enabled)},
    {"cloth", &type_flag, "False: cloth is as modelled", VALUE(cloth)},
    {"flesh", &type_flag, "False: flesh is as modelled", VALUE(flesh)},
    {"liquids", &type_flag, "False: parts feel none", VALUE(liquids)},
    {0},
};

static void set_defaults(void *record) {
    *(RigSettingsSpec *)record = (RigSettingsSpec){.values = physd_settings_default().rigs, .merges = true};
}

static void write_settings(JsonWriter *json, const char *key, const Field *field, const void *value) {
    record_write_object(json, key, field->type->fields, value);
}

const Type rig_settings_type = {
    RECORD(RigSettingsSpec, fields),
    .write = write_settings,
    .defaults = set_defaults,
    .topic = "rig_settings",
    .about = "The `rigs` of a world's settings: what all rigs may cost. Cost is counted in work, never in "
             "time, so "
             "it is part of the simulation and replays exactly.",
    .example =
        "{\"tool\":\"world_set\",\"arguments\":{\"rigs\":{\"viewpoint\":[0,2,10],\"quality\":\"low\"}}}",
};

void rig_settings_apply(const RigSettingsSpec *patch, PhysdRigSettings *settings) {
    RigSettingsSpec merged = *patch;
    merged.values = patch->merges ? *settings : patch->values;
    record_merge(fields, &merged, patch);
    *settings = merged.values;
}
