// The fields of a liquid.
#include "protocol/liquid/liquid.h"

#include "physd/liquid.h"
#include "protocol/observe/body_view.h"

#include <math.h>

// A body floats if it displaces at least this share of its own mass.
#define FLOATING_SHARE 0.98

typedef struct LiquidSpec {
    Given given;
    PhysdLiquid liquid;
} LiquidSpec;

static const char *const preset_names[] = {"water", "lava", NULL};
static const Type preset_type = {CHOICE(preset_names)};

#define LIQUID(member) AT(LiquidSpec, liquid.member)

static const Field liquid_fields[] = {
    {"preset", &preset_type, "Supplies density and drag; a field given beside it wins", LIQUID(preset)},
    {"density", &type_float, "1000 for water, 3100 for lava", "kg/m^3", LIQUID(density), .min = 1e-3,
     .max = PHYSD_MAX_LIQUID_DENSITY},
    {"drag", &type_float,
     "The force on a slow body, over its speed and displaced mass: 2 for water, 12 for lava", "1/s",
     LIQUID(drag), .max = PHYSD_MAX_LIQUID_DRAG},
    {"current", &type_vec3, "Its flow, on top of its body's own motion", "m/s", LIQUID(current),
     .min = -PHYSD_MAX_CURRENT, .max = PHYSD_MAX_CURRENT},
    {0},
};

// What is left out, or given as null, stays NaN and is then the preset's.
static void mark_unset(void *record) {
    PhysdLiquid *liquid = &((LiquidSpec *)record)->liquid;
    liquid->density = liquid->drag = NAN;
}

static bool read_liquid(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (cJSON_IsObject(json)) {
        return record_read(reader, field, json, value);
    }
    LiquidSpec *spec = value;
    record_init(field->type, spec);
    mark_given(spec, &spec->liquid.preset);
    return cJSON_IsString(json) ? schema_read(reader, &preset_type, json, &spec->liquid.preset)
                                : schema_refuse(reader, "\"water\", \"lava\" or an object", json);
}

static const Type liquid_type = {.label = "object",
                                 .size = sizeof(LiquidSpec),
                                 .read = read_liquid,
                                 .fields = liquid_fields,
                                 .defaults = mark_unset};

const Type liquid_pointer_type = {
    .label = "preset or object",
    .schema = "\"anyOf\":[{\"type\":\"string\"},{\"type\":\"object\"}]",
    .size = sizeof(void *),
    .read = part_read_spec,
    .fields = liquid_fields,
    .topic = "liquid",
    .about =
        "Fills a body's trigger colliders with \"water\", \"lava\" or a liquid of your own; if none is a "
        "trigger, all become triggers. Bodies in it float by their submerged volume, are slowed, and are "
        "carried by its current. The body is static unless it says it is kinematic.",
    .example =
        "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"pond\",\"shape\":\"box\","
        "\"size\":[6,2,6],\"position\":[0,1,12],\"liquid\":{\"preset\":\"water\",\"current\":[0.5,0,0]}}]}}",
};

static bool prepare(const PhysdWorld *physics, PhysdBodyId id, const void *spec, bool typed,
                    PhysdBodyDef *def, Arena *arena, Fault *fault) {
    (void)id, (void)spec;
    if (def->soft || (def->type == PHYSD_DYNAMIC && (typed || physics))) {
        return fault_set(fault, FAULT_INVALID, "liquid",
                         "needs a body of type \"static\" or \"kinematic\", and this one is %s",
                         def->soft ? "soft" : "dynamic");
    }
    if (def->collider_count == 0) {
        return fault_set(fault, FAULT_INVALID, "liquid", "needs a `shape` or `colliders` to fill");
    }
    def->type = def->type == PHYSD_DYNAMIC ? PHYSD_STATIC : def->type;
    for (uint32_t i = 0; i < def->collider_count; i++) {
        if (def->colliders[i].trigger) {
            return true;
        }
    }
    PhysdCollider *colliders = arena_alloc(arena, def->collider_count, sizeof *colliders);
    if (!colliders) {
        return fault_no_memory(fault);
    }
    for (uint32_t i = 0; i < def->collider_count; i++) {
        colliders[i] = def->colliders[i];
        colliders[i].trigger = true;
    }
    def->colliders = colliders;
    return true;
}

static PhysdLiquid merge(const PhysdLiquid *old, const LiquidSpec *spec) {
    LiquidSpec merged = {.liquid = old ? *old : (PhysdLiquid){0}};
    if (!old || is_given(spec, &spec->liquid.preset)) {
        mark_unset(&merged);
    }
    record_merge(liquid_fields, &merged, spec);
    PhysdLiquid liquid = merged.liquid;
    PhysdLiquid preset = physd_liquid_preset(liquid.preset);
    liquid.density = isnan(liquid.density) ? preset.density : liquid.density;
    liquid.drag = isnan(liquid.drag) ? preset.drag : liquid.drag;
    return liquid;
}

static bool apply(PhysdWorld *physics, PhysdBodyId id, const void *spec, Fault *fault) {
    PhysdLiquid liquid = spec ? merge(physd_liquid_get(physics, id), spec) : (PhysdLiquid){0};
    PhysdError error;
    return physd_liquid_set(physics, id, spec ? &liquid : NULL, &error) || fault_from_physics(fault, &error);
}

static bool look(const PhysdWorld *physics, PhysdBodyId id, void *view) {
    const PhysdLiquid *liquid = physd_liquid_get(physics, id);
    if (liquid) {
        ((LiquidSpec *)view)->liquid = *liquid;
    }
    return liquid != NULL;
}

static void write_scene(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                        bool exact) {
    (void)exact;
    LiquidSpec view;
    if (look(physics, id, &view)) {
        record_write_object(json, key, liquid_fields, &view);
    }
}

static void write_view(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    write_scene(json, key, source->physics, source->id, false);
}

const Type liquid_view_type = {.label = "object", .fields = liquid_fields, .write = write_view};

const PartFormat liquid_format = {.spec = &liquid_type,
                                  .view = &liquid_view_type,
                                  .prepare = prepare,
                                  .apply = apply,
                                  .write = write_scene,
                                  .look = look};

void liquid_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id) {
    PhysdImmersion immersion = physd_body_immersion(physics, id);
    if (immersion.liquid.generation == 0) {
        return;
    }
    float mass = physd_body_state(physics, id).mass;
    buffer_printf(text, "; it %s in \"%s\", %.3g%% submerged, displacing %.6g kg against its own %.6g kg",
                  immersion.displaced >= FLOATING_SHARE * mass ? "floats" : "lies",
                  physd_body_name(physics, immersion.liquid), 100.0 * immersion.submerged,
                  immersion.displaced, mass);
}
