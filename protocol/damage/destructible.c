// The fields of a destructible part, and of its dents.
#include "protocol/damage/destructible.h"

#include "physd/damage.h"
#include "protocol/observe/body_view.h"

#include <math.h>

typedef struct DentSpec {
    Given given;
    PhysdDent dent;
} DentSpec;

static const Field dent_fields[] = {
    {"point", &type_vec3, "Its centre on the surface, local to the body", "m", AT(DentSpec, dent.point),
     .flags = FIELD_REQUIRED, .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE},
    {"normal", &type_vec3, "Of that surface, outward and local", AT(DentSpec, dent.normal),
     .flags = FIELD_REQUIRED},
    {"depth", &type_float, "At its centre", "m", AT(DentSpec, dent.depth), .flags = FIELD_REQUIRED,
     .max = PHYSD_MAX_SIZE},
    {"radius", &type_float, "Of its crater", "m", AT(DentSpec, dent.radius), .flags = FIELD_REQUIRED,
     .max = PHYSD_MAX_SIZE},
    {0},
};

static bool finish_dent(Reader *reader, void *record) {
    PhysdVec3 normal = ((const DentSpec *)record)->dent.normal;
    return normal.x != 0 || normal.y != 0 || normal.z != 0 ||
           fault_set(reader->fault, FAULT_INVALID, "normal", "must not be zero");
}

static const Type dent_type = {RECORD(DentSpec, dent_fields), .finish = finish_dent};

// Both what is given and what is read, so that the two share their fields.
typedef struct Destructible {
    Given given;
    PhysdDestructible def;
    List dents; // of DentSpec
    bool off;   // it was given as false
    float crack_energy, dent_depth;
    uint32_t dent_count;
} Destructible;

#define DEF(member) AT(Destructible, def.member)

// clang-format off
#define SETTING_FIELDS                                                                                      \
    {"can_dent", &type_bool, "Impacts dent it", DEF(can_dent)},                                             \
    {"can_fracture", &type_bool, "A hard enough impact splits it in two", DEF(can_fracture)},               \
    {"dent_scale", &type_float, "Multiplies the depth of dents in body_mesh, and nowhere else", DEF(dent_scale), \
     .max = PHYSD_MAX_DENT_SCALE},                                                                          \
    {"crack_share", &type_float, "Of an impact's energy that drives a crack", DEF(crack_share), .max = 1},  \
    {"broken", &type_bool, "It has split, and takes no more damage", DEF(broken)}
// clang-format on

static const Field spec_fields[] = {
    SETTING_FIELDS,
    {"dents", LIST_OF(&dent_type), "The permanent ones; [] repairs it", AT(Destructible, dents),
     .max = PHYSD_MAX_DENTS},
    {0},
};

static const Field view_fields[] = {
    SETTING_FIELDS,
    {"crack_energy", &type_float, "That a crack through its weakest piece takes", "J",
     AT(Destructible, crack_energy)},
    {"dent_count", &type_u32, "Of the permanent dents", AT(Destructible, dent_count)},
    {"dent_depth", &type_float, "Of the deepest dent now, of either kind", "m", AT(Destructible, dent_depth)},
    {"dents", LIST_OF(OBJECT_OF(dent_fields)), .about = "The permanent ones"},
    {"elastic_dents", LIST_OF(OBJECT_OF(dent_fields)),
     .about = "Those that are springing back, as they are now"},
    {"fragments", LIST_OF(&type_name), .about = "The bodies that replaced it"},
    {0},
};

static void set_defaults(void *record) {
    ((Destructible *)record)->def = physd_destructible_default();
}

static bool read_destructible(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (cJSON_IsObject(json)) {
        return record_read(reader, field, json, value);
    }
    record_init(field->type, value);
    ((Destructible *)value)->off = cJSON_IsFalse(json);
    return cJSON_IsBool(json) || schema_refuse(reader, "true, false or an object", json);
}

static const Type spec_type = {.label = "object",
                               .size = sizeof(Destructible),
                               .read = read_destructible,
                               .fields = spec_fields,
                               .defaults = set_defaults};

const Type destructible_pointer_type = {
    .label = "boolean or object",
    .schema = "\"anyOf\":[{\"type\":\"boolean\"},{\"type\":\"object\"}]",
    .size = sizeof(void *),
    .read = part_read_spec,
    .fields = spec_fields,
    .topic = "destructible",
    .about =
        "True, or these fields: impacts of 0.5 m/s or more dent the body or split it, by the constants of "
        "its "
        "`material`. Dents show in body_mesh and leave its colliders as they are. A part that splits is "
        "disabled and replaced by two bodies, NAME.1 and NAME.2. Both raise events. By default it dents and "
        "fractures, with a dent_scale of 1 and a crack_share of 0.05.",
    .example = "{\"tool\":\"body_set\",\"arguments\":{\"body\":\"crate\",\"material\":\"aluminum\","
               "\"destructible\":{\"dent_scale\":5}}}",
};

static bool apply(PhysdWorld *physics, PhysdBodyId id, const void *given, Fault *fault) {
    const Destructible *spec = given;
    PhysdError error;
    if (!spec || spec->off) {
        return physd_destructible_set(physics, id, NULL, &error) || fault_from_physics(fault, &error);
    }
    Destructible merged = {.def = physd_destructible_default()};
    physd_destructible_get(physics, id, &merged.def);
    record_merge(spec_fields, &merged, spec);
    PhysdDent dents[PHYSD_MAX_DENTS];
    if (is_given(spec, &spec->dents)) {
        for (uint32_t i = 0; i < spec->dents.count; i++) {
            dents[i] = ((const DentSpec *)spec->dents.items)[i].dent;
        }
        merged.def.dents = dents;
        merged.def.dent_count = spec->dents.count;
    }
    return physd_destructible_set(physics, id, &merged.def, &error) || fault_from_physics(fault, &error);
}

static void write_dents(JsonWriter *json, const char *key, const PhysdDent *dents, uint32_t count) {
    json_begin_array(json, key);
    for (uint32_t i = 0; i < count; i++) {
        record_write_object(json, NULL, dent_fields, &(DentSpec){.dent = dents[i]});
    }
    json_end_array(json);
}

static void write_scene(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                        bool exact) {
    (void)exact;
    Destructible part, usual = {.def = physd_destructible_default()};
    if (!physd_destructible_get(physics, id, &part.def)) {
        return;
    }
    const PhysdDestructible *def = &part.def;
    if (def->can_dent && def->can_fracture && !def->broken && def->dent_count == 0 &&
        def->dent_scale == usual.def.dent_scale && def->crack_share == usual.def.crack_share) {
        json_bool(json, key, true);
        return;
    }
    json_begin_object(json, key);
    record_write(json, spec_fields, &part, &usual);
    if (def->dent_count > 0) {
        write_dents(json, "dents", def->dents, def->dent_count);
    }
    json_end_object(json);
}

static float deepest(const PhysdDent *dents, uint32_t count) {
    float depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        depth = fmaxf(depth, dents[i].depth);
    }
    return depth;
}

static bool look_closely(const PhysdWorld *physics, PhysdBodyId id, Destructible *view,
                         PhysdDamageState *state) {
    if (!physd_destructible_get(physics, id, &view->def)) {
        return false;
    }
    *state = physd_damage_state(physics, id);
    view->crack_energy = state->crack_energy;
    view->dent_count = view->def.dent_count;
    view->dent_depth =
        fmaxf(deepest(view->def.dents, view->dent_count), deepest(state->fading, state->fading_count));
    return true;
}

static bool look(const PhysdWorld *physics, PhysdBodyId id, void *view) {
    return look_closely(physics, id, view, &(PhysdDamageState){0});
}

static void write_view(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    Destructible view;
    PhysdDamageState state;
    if (!look_closely(source->physics, source->id, &view, &state)) {
        return;
    }
    json_begin_object(json, key);
    record_write(json, view_fields, &view, NULL);
    write_dents(json, "dents", view.def.dents, view.dent_count);
    write_dents(json, "elastic_dents", state.fading, state.fading_count);
    json_begin_array(json, "fragments");
    for (int i = 0; i < 2; i++) {
        if (state.fragments[i].generation) {
            json_string(json, NULL, physd_body_name(source->physics, state.fragments[i]));
        }
    }
    json_end_array(json);
    json_end_object(json);
}

const Type destructible_view_type = {.label = "object", .fields = view_fields, .write = write_view};

const PartFormat destructible_format = {
    .spec = &spec_type, .view = &destructible_view_type, .apply = apply, .write = write_scene, .look = look};

bool destructible_is_broken(const PhysdWorld *physics, PhysdBodyId id) {
    PhysdDestructible def;
    return physd_destructible_get(physics, id, &def) && def.broken;
}

void destructible_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id) {
    PhysdDamageState state = physd_damage_state(physics, id);
    buffer_append_text(text, ": it fractured, and was replaced by its fragments");
    for (int i = 0, named = 0; i < 2; i++) {
        if (state.fragments[i].generation) {
            buffer_printf(text, "%s \"%s\"", named++ ? " and" : "",
                          physd_body_name(physics, state.fragments[i]));
        }
    }
    buffer_append_text(text, "; a stop or a rewind to before the impact brings it back");
}
