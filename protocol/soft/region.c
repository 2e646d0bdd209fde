// The fields of regions, pins and attachments.
#include "protocol/soft/region.h"

#include "protocol/scene/lookup.h"

#include <stdio.h>
#include <string.h>

#define COORDINATES .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE

bool soft_need(const PhysdWorld *physics, PhysdBodyId id, const char *field, Fault *fault) {
    return physd_body_is_soft(physics, id) ||
           fault_set(fault, FAULT_INVALID, field, "needs a soft body, and \"%s\" is rigid",
                     physd_body_name(physics, id));
}

typedef struct BoxSpec {
    Given given;
    PhysdPoint min, max;
} BoxSpec;

typedef struct RegionSpec {
    Given given;
    BoxSpec box;
    PhysdPoint nearest;
    int in_world;
} RegionSpec;

static const Field box_fields[] = {
    {"min", &type_point, "The lowest corner", AT(BoxSpec, min), .flags = FIELD_REQUIRED, COORDINATES},
    {"max", &type_point, "The highest corner", AT(BoxSpec, max), .flags = FIELD_REQUIRED, COORDINATES},
    {0},
};

static const char *const space_names[] = {"local", "world", NULL};

static const Field region_fields[] = {
    {"box", &(const Type){RECORD(BoxSpec, box_fields)}, "The particles whose skin reaches into it",
     AT(RegionSpec, box)},
    {"nearest", &type_point, "Or the one particle nearest this point", AT(RegionSpec, nearest),
     .flags = FIELD_OPTIONAL, COORDINATES},
    {"space", &(const Type){CHOICE(space_names)},
     "Local is the body's unit box, -0.5 to 0.5 along each of its axes", AT(RegionSpec, in_world)},
    {0},
};

static bool read_region(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    RegionSpec spec;
    if (!schema_read(reader, &(Type){RECORD(RegionSpec, region_fields)}, json, &spec)) {
        return false;
    }
    bool is_box = is_given(&spec, &spec.box);
    if (is_box == is_given(&spec, &spec.nearest)) {
        return fault_set(reader->fault, FAULT_INVALID, NULL, "give one of box and nearest");
    }
    if (spec.box.min.x > spec.box.max.x || spec.box.min.y > spec.box.max.y ||
        spec.box.min.z > spec.box.max.z) {
        return fault_set(reader->fault, FAULT_INVALID, "box", "min must not be above max along any axis");
    }
    *(PhysdRegion *)value = (PhysdRegion){is_box ? PHYSD_REGION_BOX : PHYSD_REGION_NEAREST, spec.in_world,
                                          spec.box.min, spec.box.max, spec.nearest};
    return true;
}

const Type region_type = {
    .label = "object",
    .size = sizeof(PhysdRegion),
    .read = read_region,
    .fields = region_fields,
    .topic = "region",
    .about = "Some of a soft body's particles, by where they stand when it is used: {box: {min, max}} or "
             "{nearest: point}.",
    .example = "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"position\":[0,3,6],\"soft\":{\"shape\":"
               "\"cloth\","
               "\"pins\":[{\"region\":{\"box\":{\"min\":[-0.5,-1,0.5],\"max\":[0.5,1,0.5]}}}]}}]}}",
};

void region_write(JsonWriter *json, const char *key, const PhysdRegion *region) {
    json_begin_object(json, key);
    if (region->kind == PHYSD_REGION_NEAREST) {
        json_point(json, "nearest", region->point);
    } else if (region->kind == PHYSD_REGION_BOX) {
        record_write_object(json, "box", box_fields, &(BoxSpec){.min = region->min, .max = region->max});
    }
    if (region->in_world) {
        json_string(json, "space", "world");
    }
    json_end_object(json);
}

static bool read_region_choice(Reader *reader, const Field *field, cJSON *json, void *value) {
    RegionChoice *choice = value;
    *choice = (RegionChoice){.wanted = !cJSON_IsFalse(json)};
    return cJSON_IsBool(json) ||
           (cJSON_IsObject(json) ? read_region(reader, field, json, &choice->region)
                                 : schema_refuse(reader, "a boolean or a region", json));
}

const Type region_choice_type = {.label = "boolean or region",
                                 .schema = "\"anyOf\":[{\"type\":\"boolean\"},{\"type\":\"object\"}]",
                                 .size = sizeof(RegionChoice),
                                 .read = read_region_choice};

static const Field pin_fields[] = {
    {"name", &type_name, "Generated when left out", AT(HoldSpec, name)},
    {"region", &region_type, "The particles that it holds", AT(HoldSpec, region)},
    {"target", &type_point, "Where their centre is carried over the next tick; left out, they stay", "m",
     AT(HoldSpec, target), .flags = FIELD_OPTIONAL, COORDINATES},
    {0},
};

static const Field attachment_fields[] = {
    {"target", &type_name, "The rigid body", AT(HoldSpec, anchor), .flags = FIELD_REQUIRED},
    {"region", &region_type, "The particles that are tied to it", AT(HoldSpec, region),
     .flags = FIELD_REQUIRED},
    {0},
};

const Type pin_type = {RECORD(HoldSpec, pin_fields)};
const Type attachment_type = {RECORD(HoldSpec, attachment_fields)};

bool hold_add(PhysdWorld *physics, PhysdBodyId id, const HoldSpec *spec, Fault *fault) {
    PhysdSoftHold hold = {
        .region = spec->region, .has_target = is_given(spec, &spec->target), .target = spec->target};
    if (!is_given(spec, &spec->region)) {
        return fault_set(fault, FAULT_INVALID, "region", "is required for a new pin");
    }
    if (spec->name && snprintf(hold.name, sizeof hold.name, "%s", spec->name) > PHYSD_MAX_PIN_NAME_BYTES) {
        return fault_set(fault, FAULT_LIMIT, "name", "must have at most %d bytes", PHYSD_MAX_PIN_NAME_BYTES);
    }
    PhysdError error;
    return (!spec->anchor || body_need(physics, spec->anchor, "target", &hold.body, fault)) &&
           (physd_soft_hold(physics, id, &hold, &error) || fault_from_physics(fault, &error));
}

bool holds_release(PhysdWorld *physics, PhysdBodyId id, bool pins, const char *name, uint32_t *released,
                   Fault *fault) {
    *released = 0;
    for (uint32_t i = physd_soft_state(physics, id).hold_count; i-- > 0;) {
        PhysdSoftHold hold = physd_soft_hold_state(physics, id, i).hold;
        if (hold_is_pin(&hold) != pins ||
            (name && strcmp(name, pins ? hold.name : physd_body_name(physics, hold.body)) != 0)) {
            continue;
        }
        PhysdError error;
        if (!physd_soft_release(physics, id, i, &error)) {
            return fault_from_physics(fault, &error);
        }
        ++*released;
    }
    return true;
}

void hold_write_ends(JsonWriter *json, const PhysdWorld *physics, const PhysdSoftHold *hold) {
    if (!hold_is_pin(hold)) {
        json_string(json, "target", physd_body_name(physics, hold->body));
        return;
    }
    json_string(json, "name", hold->name);
    if (hold->has_target) {
        json_point(json, "target", hold->target);
    }
}
