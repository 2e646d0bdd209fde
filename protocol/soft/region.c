// The fields of regions, pins and attachments.
#include "protocol/soft/region.h"

#include "physd/soft_form.h"
#include "protocol/scene/lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An attachment whose particles are all this near their anchors, in m, is saved without them.
#define TIGHT_SLACK 1e-5f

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
    List particles;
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
    {"particles", LIST_OF(&type_u32), "Or these, by number", AT(RegionSpec, particles), .min = 1,
     .max = PHYSD_MAX_SOFT_PARTICLES},
    {"space", &(const Type){CHOICE(space_names)},
     "Local is the body's unit box, -0.5 to 0.5 along each of its axes", AT(RegionSpec, in_world)},
    {0},
};

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// They may be given in any order, and more than once.
static PhysdParticleList list_in_order(List numbers) {
    uint32_t *items = numbers.items;
    uint32_t kept = 0;
    if (numbers.count > 0) {
        qsort(items, numbers.count, sizeof *items, compare_numbers);
    }
    for (uint32_t i = 0; i < numbers.count; i++) {
        if (kept == 0 || items[kept - 1] != items[i]) {
            items[kept++] = items[i];
        }
    }
    return (PhysdParticleList){items, kept};
}

static bool read_region(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    RegionSpec spec;
    if (!schema_read(reader, &(Type){RECORD(RegionSpec, region_fields)}, json, &spec)) {
        return false;
    }
    bool is_box = is_given(&spec, &spec.box);
    bool is_list = is_given(&spec, &spec.particles);
    if (is_box + is_list + is_given(&spec, &spec.nearest) != 1) {
        return fault_set(reader->fault, FAULT_INVALID, NULL, "give one of box, nearest and particles");
    }
    if (spec.box.min.x > spec.box.max.x || spec.box.min.y > spec.box.max.y ||
        spec.box.min.z > spec.box.max.z) {
        return fault_set(reader->fault, FAULT_INVALID, "box", "min must not be above max along any axis");
    }
    *(PhysdRegion *)value = (PhysdRegion){is_box    ? PHYSD_REGION_BOX
                                          : is_list ? PHYSD_REGION_PARTICLES
                                                    : PHYSD_REGION_NEAREST,
                                          spec.in_world,
                                          spec.box.min,
                                          spec.box.max,
                                          spec.nearest,
                                          list_in_order(spec.particles)};
    return true;
}

const Type region_type = {
    .label = "object",
    .size = sizeof(PhysdRegion),
    .read = read_region,
    .fields = region_fields,
    .topic = "region",
    .about = "Some of a soft body's particles, by where they stand when it is used: {box: {min, max}} or "
             "{nearest: point}. Or by number: {particles: [...]}.",
    .example = "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"position\":[0,3,6],\"soft\":{\"shape\":"
               "\"cloth\","
               "\"pins\":[{\"region\":{\"box\":{\"min\":[-0.5,-1,0.5],\"max\":[0.5,1,0.5]}}}]}}]}}",
};

static bool read_region_pointer(Reader *reader, const Field *field, cJSON *json, void *value) {
    PhysdRegion *region = schema_alloc(reader, 1, sizeof *region);
    *(const PhysdRegion **)value = region;
    return region && read_region(reader, field, json, region);
}

const Type region_pointer_type = {.label = "object",
                                  .size = sizeof(PhysdRegion *),
                                  .read = read_region_pointer,
                                  .fields = region_fields,
                                  .topic = "region"};

bool region_select(const PhysdWorld *physics, PhysdBodyId id, const PhysdRegion *region, const char *field,
                   Arena *arena, PhysdParticleList *list, Fault *fault) {
    PhysdError error;
    if (!soft_need(physics, id, field, fault)) {
        return false;
    }
    if (!physd_region_check(physics, id, region, &error)) {
        return fault_set(fault, FAULT_INVALID, field, "%s", error.message);
    }
    uint32_t count = physd_soft_select(physics, id, region, NULL, 0);
    if (count == 0) {
        return fault_set(fault, FAULT_INVALID, field, "holds none of the particles of \"%s\"%s",
                         physd_body_name(physics, id),
                         region->in_world ? "" : "; its unit box runs from -0.5 to 0.5 along each axis");
    }
    uint32_t *indices = arena_alloc(arena, count, sizeof *indices);
    if (!indices) {
        return fault_no_memory(fault);
    }
    *list = (PhysdParticleList){indices, physd_soft_select(physics, id, region, indices, count)};
    return true;
}

void particles_write(JsonWriter *json, const char *key, PhysdParticleList list) {
    json_begin_array(json, key);
    for (uint32_t i = 0; i < list.count; i++) {
        json_uint(json, NULL, list.indices[i]);
    }
    json_end_array(json);
}

void region_write(JsonWriter *json, const char *key, const PhysdRegion *region) {
    json_begin_object(json, key);
    if (region->kind == PHYSD_REGION_NEAREST) {
        json_point(json, "nearest", region->point);
    } else if (region->kind == PHYSD_REGION_BOX) {
        record_write_object(json, "box", box_fields, &(BoxSpec){.min = region->min, .max = region->max});
    } else if (region->particles.count > 0) {
        particles_write(json, "particles", region->particles);
    }
    if (region->in_world) {
        json_string(json, "space", "world");
    }
    json_end_object(json);
}

static bool selects_just(const PhysdWorld *physics, PhysdBodyId id, const PhysdRegion *region,
                         PhysdParticleList list) {
    uint32_t *found = calloc(list.count, sizeof *found);
    bool same = found && (region->kind == PHYSD_REGION_BOX || region->kind == PHYSD_REGION_NEAREST) &&
                physd_soft_select(physics, id, region, found, list.count) == list.count &&
                memcmp(found, list.indices, list.count * sizeof *found) == 0;
    free(found);
    return same;
}

void region_write_selecting(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                            PhysdParticleList list, const PhysdRegion *given, bool numbered) {
    PhysdRegion region = given && !given->in_world ? *given : (PhysdRegion){0};
    if (!numbered && !selects_just(physics, id, &region, list)) {
        region = physd_soft_region_around(physics, id, list);
    }
    if (numbered || !selects_just(physics, id, &region, list)) {
        region = (PhysdRegion){.kind = PHYSD_REGION_PARTICLES, .particles = list};
    }
    region_write(json, key, &region);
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
    {"anchors", LIST_OF(&type_vec3),
     "Their points on it, local, in rising order of particle; left out, where they stand", "m",
     AT(HoldSpec, anchors), .max = PHYSD_MAX_SOFT_PARTICLES},
    {0},
};

const Type pin_type = {RECORD(HoldSpec, pin_fields)};
const Type attachment_type = {RECORD(HoldSpec, attachment_fields)};

bool hold_add(PhysdWorld *physics, PhysdBodyId id, const HoldSpec *spec, Fault *fault) {
    PhysdSoftHold hold = {.region = spec->region,
                          .has_target = is_given(spec, &spec->target),
                          .target = spec->target,
                          .anchors = spec->anchors.items,
                          .anchor_count = spec->anchors.count};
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

void hold_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, uint32_t hold, bool numbered) {
    PhysdSoftHoldState state = physd_soft_hold_state(physics, id, hold);
    uint32_t *particles = calloc(state.particles, sizeof *particles);
    PhysdVec3 *anchors = calloc(state.particles, sizeof *anchors);
    json->buffer->failed |= !particles || !anchors;
    if (particles && anchors) {
        float slack = physd_soft_hold_ties(physics, id, hold, particles, anchors);
        json_begin_object(json, NULL);
        hold_write_ends(json, physics, &state.hold);
        region_write_selecting(json, "region", physics, id, (PhysdParticleList){particles, state.particles},
                               &state.hold.region, numbered);
        if (slack > TIGHT_SLACK) {
            json_begin_array(json, "anchors");
            for (uint32_t i = 0; i < state.particles; i++) {
                json_vec3(json, NULL, anchors[i]);
            }
            json_end_array(json);
        }
        json_end_object(json);
    }
    free(particles);
    free(anchors);
}
