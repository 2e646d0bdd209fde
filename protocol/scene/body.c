// The fields of a body.
#include "protocol/scene/body.h"

#include "protocol/character/format.h"

#include "protocol/scene/weighing.h"

#include <stdio.h>

static const char *const kind_names[] = {"dynamic", "static", "kinematic", "none", NULL};
const Type body_kind_type = {CHOICE(kind_names)};

#define DEF(member) AT(BodySpec, def.member)
#define WITHIN(limit) .min = -(limit), .max = (limit)
#define MAX_DRAG 1e3
#define MAX_DAMPING 1e6 // 1/s: stops a body within a tick at any tick rate

static const Field body_fields[] = {
    {"name", &type_name, "Unique; generated when left out", DEF(name)},
    {"type", &body_kind_type,
     "Dynamic bodies obey forces, static ones never move, kinematic ones move only as told, and none is "
     "colliders with no body",
     DEF(type)},
    {"anchored", &type_bool, "True means static", AT(BodySpec, anchored),
     .flags = FIELD_OPTIONAL | FIELD_INPUT_ONLY},
    {"position", &type_point, "Of the body's origin", "m", DEF(position), WITHIN(PHYSD_MAX_COORDINATE)},
    {"rotation", &type_quat, "A quaternion, or {axis, angle}", DEF(rotation)},
    {"velocity", &type_vec3, "Of the centre of mass", "m/s", DEF(velocity), WITHIN(PHYSD_MAX_SPEED)},
    {"angular_velocity", &type_vec3, "In world axes", "rad/s", DEF(angular_velocity), WITHIN(PHYSD_MAX_SPIN)},
    {"mass", &type_float, "Pins the total; left out, it is volume times density", "kg", DEF(mass),
     .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = PHYSD_MAX_MASS},
    {"local_center", &center_type, "The centre of mass, local; left out, the colliders'", "m", DEF(center),
     .flags = FIELD_OPTIONAL},
    {"inertia_tensor", &tensor_type, "With mass: [xx,yy,zz] or [xx,yy,zz,xy,xz,yz], about the centre of mass",
     "kg m^2", DEF(inertia), .flags = FIELD_OPTIONAL},
    {"gravity_scale", &type_float, "Multiplies the world's gravity", DEF(gravity_scale)},
    {"linear_damping", &type_float, "Speed decays as exp(-damping t)", "1/s", DEF(linear_damping),
     .max = MAX_DAMPING},
    {"angular_damping", &type_float, "Spin decays likewise", "1/s", DEF(angular_damping), .max = MAX_DAMPING},
    {"drag", &type_float, "Coefficient, against air that moves with the world's wind", DEF(drag),
     .max = MAX_DRAG},
    {"lock_translation", &type_axes, "World axes along which it cannot move; velocity along them becomes 0",
     DEF(lock_translation)},
    {"lock_rotation", &type_axes, "World axes about which it cannot turn; spin about them becomes 0",
     DEF(lock_rotation)},
    {"ccd", &type_bool, "Swept tests keep it from tunnelling when fast", DEF(ccd)},
    {"can_sleep", &type_bool, "May stop being simulated while at rest", DEF(can_sleep)},
    {"sleeping", &type_bool, "Asleep until something wakes it", DEF(sleeping)},
    {"enabled", &type_bool, "False: it neither moves, collides nor is hit by rays", DEF(enabled)},
    {"colliders", &collider_list_type, "Several shapes, in place of one collider's fields",
     AT(BodySpec, colliders), .max = PHYSD_MAX_COLLIDERS},
    {"soft", &soft_pointer_type, "Makes it a soft body", AT(BodySpec, soft)},
    {"links", &body_links_type, AT(BodySpec, links), .flags = FIELD_INLINE},
    {"collider", &collider_type, AT(BodySpec, collider), .flags = FIELD_INLINE},
    {0},
};

static void set_defaults(void *record) {
    ((BodySpec *)record)->def = physd_body_default();
}

static bool finish_body(Reader *reader, void *record) {
    BodySpec *spec = record;
    if (soft_spec_has_holds(spec->soft)) {
        spec->links.soft = spec->soft;
        mark_given(spec, &spec->links);
    }
    if (is_given(spec, &spec->anchored) && is_given(spec, &spec->def.type) &&
        spec->anchored != (spec->def.type == PHYSD_STATIC)) {
        return fault_set(reader->fault, FAULT_INVALID, "anchored",
                         "contradicts type \"%s\"; give one of the two", kind_names[spec->def.type]);
    }
    if (is_given(spec, &spec->colliders) && is_given(spec, &spec->collider)) {
        return fault_set(reader->fault, FAULT_INVALID,
                         record_first_given(collider_type.fields, &spec->collider)->name,
                         "belongs inside each of `colliders`, since this body lists them");
    }
    return true;
}

const Type body_type = {
    RECORD(BodySpec, body_fields),
    .defaults = set_defaults,
    .finish = finish_body,
    .topic = "body",
    .about =
        "A rigid body, the same in a scene, in body_add and in body_set. It has either one collider's fields "
        "among its own, or `colliders`.",
    .example = "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"plank\",\"shape\":\"box\","
               "\"size\":[2,0.1,0.4],"
               "\"position\":[0,2,6],\"rotation\":{\"axis\":[0,0,1],\"angle\":0.3},\"material\":\"wood\"}]}}",
};

bool body_spec_defines(const BodySpec *spec) {
    for (const Field *field = body_fields; field->name; field++) {
        if (field->type != &body_links_type && is_given(spec, (const char *)spec + field->offset)) {
            return true;
        }
    }
    return false;
}

// Motion that the body had, and that its new type rules out, ends. Motion that was asked for is left for the
// physics to judge.
static void end_ruled_out_motion(const BodySpec *spec, PhysdBodyDef *def) {
    bool fixed = def->type == PHYSD_STATIC || def->type == PHYSD_BODILESS;
    if (fixed && !is_given(spec, &spec->def.velocity)) {
        def->velocity = (PhysdVec3){0};
    }
    if (fixed && !is_given(spec, &spec->def.angular_velocity)) {
        def->angular_velocity = (PhysdVec3){0};
    }
    if (def->type != PHYSD_DYNAMIC && !is_given(spec, &spec->def.sleeping)) {
        def->sleeping = false;
    }
}

void body_apply(const BodySpec *spec, PhysdBodyDef *def) {
    BodySpec merged;
    merged.def = *def;
    record_merge(body_fields, &merged, spec);
    *def = merged.def;
    if (is_given(spec, &spec->anchored) && spec->anchored != (def->type == PHYSD_STATIC)) {
        def->type = spec->anchored ? PHYSD_STATIC : PHYSD_DYNAMIC;
    }
    if (is_given(spec, &spec->colliders)) {
        def->colliders = spec->colliders.items;
        def->collider_count = spec->colliders.count;
    }
    end_ruled_out_motion(spec, def);
}

static bool is_zero(PhysdVec3 vector) {
    return vector.x == 0 && vector.y == 0 && vector.z == 0;
}

bool body_spec_sleeps(const BodySpec *spec) {
    return is_given(spec, &spec->def.sleeping) && spec->def.sleeping;
}

bool body_check_sleep(const BodySpec *spec, PhysdBodyType type, Fault *fault) {
    if (!body_spec_sleeps(spec)) {
        return true;
    }
    if (type != PHYSD_DYNAMIC) {
        return fault_set(fault, FAULT_INVALID, "sleeping",
                         "only a dynamic body sleeps, and the type is \"%s\"", kind_names[type]);
    }
    return (is_zero(spec->def.velocity) && is_zero(spec->def.angular_velocity)) ||
           fault_set(fault, FAULT_INVALID, is_zero(spec->def.velocity) ? "angular_velocity" : "velocity",
                     "must be zero with `sleeping`, since a sleeping body is at rest");
}

bool body_keep_asleep(PhysdWorld *physics, PhysdBodyId id, Fault *fault) {
    PhysdBodyDef def = physd_body_get(physics, id);
    def.sleeping = true;
    PhysdError error;
    return physd_body_set(physics, id, &def, &error) || fault_from_physics(fault, &error);
}

static bool make_inline_collider(Reader *reader, const BodySpec *spec, PhysdBodyDef *def) {
    if (!is_given(spec, &spec->collider) && !spec->soft) {
        return true;
    }
    PhysdCollider *collider = schema_alloc(reader, 1, sizeof *collider);
    def->colliders = collider;
    def->collider_count = 1;
    if (spec->soft) {
        return collider && soft_spec_make(spec->soft, &spec->collider, is_given(spec, &spec->colliders), def,
                                          collider, reader->fault);
    }
    const void *character = spec->links.parts.specs[SLOT_CHARACTER];
    if (collider && character) {
        *collider = character_capsule(character);
    }
    return collider && collider_apply(&spec->collider, character != NULL, collider, reader->fault);
}

static bool read_new_body(Reader *reader, cJSON *json, NewBodies *bodies, size_t index) {
    BodySpec spec;
    if (!schema_read(reader, &body_type, json, &spec)) {
        return false;
    }
    PhysdBodyDef *def = &bodies->defs[index];
    *def = spec.def;
    body_apply(&spec, def);
    if (!body_check_sleep(&spec, def->type, reader->fault)) {
        return false;
    }
    bodies->listed[index] = is_given(&spec, &spec.colliders);
    if (is_given(&spec, &spec.links)) {
        BodyLinks *links = schema_alloc(reader, 1, sizeof *links);
        if (!links) {
            return false;
        }
        *links = spec.links;
        bodies->links[index] = links;
        bodies->linked = true;
    }
    return make_inline_collider(reader, &spec, def) &&
           body_parts_prepare(NULL, (PhysdBodyId){0}, &spec.links.parts,
                              is_given(&spec, &spec.def.type) || is_given(&spec, &spec.anchored), def,
                              reader->arena, reader->fault);
}

static bool read_new_bodies(Reader *reader, const Field *field, cJSON *json, void *value) {
    NewBodies *bodies = value;
    if (!schema_check_length(reader, field, json, &bodies->count) ||
        !(bodies->defs = schema_alloc(reader, bodies->count, sizeof *bodies->defs)) ||
        !(bodies->links = schema_alloc(reader, bodies->count, sizeof *bodies->links)) ||
        !(bodies->listed = schema_alloc(reader, bodies->count, sizeof *bodies->listed))) {
        return false;
    }
    size_t index = 0;
    for (cJSON *item = json->child; item; item = item->next, index++) {
        if (!read_new_body(reader, item, bodies, index)) {
            return fault_in_index(reader->fault, index);
        }
    }
    return true;
}

const Type new_bodies_type = {
    .label = "array", .size = sizeof(NewBodies), .read = read_new_bodies, .element = &body_type};

bool new_bodies_add(PhysdWorld *physics, const NewBodies *bodies, PhysdBodyId *ids, Fault *fault) {
    PhysdError error;
    if (bodies->count > 0 && !physd_bodies_add(physics, bodies->defs, bodies->count, ids, &error)) {
        bool of_one = error.item < bodies->count && (error.field[0] || error.status == PHYSD_INVALID);
        error.collider = of_one && bodies->listed[error.item] ? error.collider : -1;
        fault_from_physics(fault, &error);
        return of_one && fault_in_index(fault, error.item);
    }
    for (uint32_t i = 0; bodies->linked && i < bodies->count; i++) {
        if (bodies->links[i] && !body_links_apply(physics, ids[i], bodies->links[i], true, fault)) {
            return fault_in_index(fault, i);
        }
    }
    for (uint32_t i = 0; bodies->linked && i < bodies->count; i++) {
        if (bodies->defs[i].sleeping && !body_keep_asleep(physics, ids[i], fault)) {
            return fault_in_index(fault, i);
        }
    }
    return true;
}

void new_bodies_warn(JsonWriter *json, const NewBodies *bodies) {
    for (uint32_t i = 0; bodies->linked && i < bodies->count; i++) {
        char place[24];
        snprintf(place, sizeof place, "bodies[%u]", i);
        if (bodies->links[i]) {
            body_parts_warn(json, &bodies->links[i]->parts,
                            bodies->defs[i].name ? bodies->defs[i].name : place);
        }
    }
}

void body_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact) {
    BodySpec spec;
    BodySpec usual;
    spec.def = physd_body_get(physics, id);
    usual.def = physd_body_default();
    json_begin_object(json, NULL);
    record_write(json, body_fields, &spec, &usual);
    if (spec.def.soft) {
        soft_spec_write(json, physics, id, exact);
    } else if (spec.def.collider_count == 1 && collider_is_plain(spec.def.colliders)) {
        collider_write(json, spec.def.colliders);
    } else if (spec.def.collider_count > 0) {
        json_begin_array(json, "colliders");
        for (uint32_t i = 0; i < spec.def.collider_count; i++) {
            json_begin_object(json, NULL);
            collider_write(json, &spec.def.colliders[i]);
            json_end_object(json);
        }
        json_end_array(json);
    }
    body_links_write(json, physics, id, exact);
    json_end_object(json);
}
