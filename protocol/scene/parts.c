// The table of a body's parts.
#include "protocol/scene/parts.h"
#include "protocol/damage/destructible.h"
#include "protocol/liquid/liquid.h"
#include "protocol/vehicle/vehicle.h"

#include "protocol/character/format.h"
#include "protocol/rig/rig.h"

#define SPEC(slot) AT(BodyParts, specs[slot])

static const Field part_fields[] = {
    {"vehicle", &vehicle_pointer_type, "Puts it on wheels", SPEC(SLOT_VEHICLE)},

    {"character", &character_pointer_type, "Makes it a capsule that walks", SPEC(SLOT_CHARACTER)},

    {"destructible", &destructible_pointer_type, "Impacts dent it, or split it", SPEC(SLOT_DESTRUCTIBLE)},

    {"liquid", &liquid_pointer_type, "Makes it a volume of water or lava", SPEC(SLOT_LIQUID)},

    {"rig", &rig_pointer_type, "Gives it a skeleton with secondary motion", SPEC(SLOT_RIG)},

    {0},
};
const Type body_parts_type = {RECORD(BodyParts, part_fields)};

static const PartFormat *const formats[SLOT_COUNT] = {
    [SLOT_VEHICLE] = &vehicle_format,

    [SLOT_CHARACTER] = &character_format,

    [SLOT_DESTRUCTIBLE] = &destructible_format,

    [SLOT_LIQUID] = &liquid_format,

    [SLOT_RIG] = &rig_format,
};

static PartSlot slot_of(const Field *field) {
    return (PartSlot)((field->offset - offsetof(BodyParts, specs)) / sizeof(void *));
}

bool part_read_spec(Reader *reader, const Field *field, cJSON *json, void *value) {
    const Type *type = formats[slot_of(field)]->spec;
    void *spec = schema_alloc(reader, 1, type->size);
    *(const void **)value = spec;
    return spec && schema_read(reader, type, json, spec);
}

bool body_parts_need_preparing(const PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts) {
    for (PartSlot slot = 0; slot < SLOT_COUNT; slot++) {
        if (parts->specs[slot] && formats[slot]->prepare &&
            !(formats[slot]->is_ready && formats[slot]->is_ready(physics, id, parts->specs[slot]))) {
            return true;
        }
    }
    return false;
}

bool body_parts_prepare(const PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts, bool typed,
                        PhysdBodyDef *def, Arena *arena, Fault *fault) {
    for (PartSlot slot = 0; slot < SLOT_COUNT; slot++) {
        if (parts->specs[slot] && formats[slot]->prepare &&
            !formats[slot]->prepare(physics, id, parts->specs[slot], typed, def, arena, fault)) {
            return false;
        }
    }
    return true;
}

static bool apply(PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts, bool removals, Fault *fault) {
    for (const Field *field = part_fields; field->name; field++) {
        PartSlot slot = slot_of(field);
        if (is_given(parts, (const void *)&parts->specs[slot]) && (parts->specs[slot] == NULL) == removals &&
            !formats[slot]->apply(physics, id, parts->specs[slot], fault)) {
            return fault_in_key(fault, field->name);
        }
    }
    return true;
}

bool body_parts_apply(PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts, Fault *fault) {
    return apply(physics, id, parts, false, fault);
}

bool body_parts_remove(PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts, Fault *fault) {
    return apply(physics, id, parts, true, fault);
}

void body_parts_warn(JsonWriter *json, const BodyParts *parts, const char *body) {
    for (PartSlot slot = 0; slot < SLOT_COUNT; slot++) {
        if (parts->specs[slot] && formats[slot]->warn) {
            formats[slot]->warn(json, parts->specs[slot], body);
        }
    }
}

void body_parts_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact) {
    for (const Field *field = part_fields; field->name; field++) {
        formats[slot_of(field)]->write(json, field->name, physics, id, exact);
    }
}

const PartFormat *part_of_view(const Type *view) {
    for (const Field *field = part_fields; field->name; field++) {
        if (formats[slot_of(field)]->view == view) {
            return formats[slot_of(field)];
        }
    }
    return NULL;
}
