// The table of a body's readings.
#include "protocol/observe/body_view.h"

#include "physd/liquid.h"
#include "protocol/character/format.h"
#include "protocol/damage/destructible.h"
#include "protocol/joints/joint.h"
#include "protocol/joints/mover.h"
#include "protocol/liquid/liquid.h"
#include "protocol/rig/rig.h"
#include "protocol/scene/body.h"
#include "protocol/soft/view.h"
#include "protocol/vehicle/vehicle.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BODY_VIEW_JOINTS = 32 };

void body_write_entity(JsonWriter *json, const char *key, PhysdBodyId id) {
    char text[24];
    snprintf(text, sizeof text, "%uv%u", id.index, id.generation);
    json_string(json, key, text);
}

static void write_entity(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    body_write_entity(json, key, ((const BodySource *)value)->id);
}

static void write_colliders(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    PhysdBodyDef def = physd_body_get(source->physics, source->id);
    json_begin_array(json, key);
    for (uint32_t i = source->first_collider;
         i < def.collider_count && i - source->first_collider < source->collider_limit; i++) {
        collider_write_state(json, &def.colliders[i]);
    }
    json_end_array(json);
}

static void write_ignored(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    body_write_ignored(json, key, source->physics, source->id);
}

static void write_movers(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    movers_write(json, key, source->physics, source->id, true);
}

static void write_joints(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    uint32_t count = 0;
    PhysdJointId *joints = joints_of_body(source->physics, source->id, &count);
    json->buffer->failed |= !joints;
    json_begin_array(json, key);
    for (uint32_t i = 0; joints && i < count && i < BODY_VIEW_JOINTS; i++) {
        json_string(json, NULL, physd_joint_name(source->physics, joints[i]));
    }
    json_end_array(json);
    free(joints);
}

// An object whose fields are members of the same view.
static void write_group(JsonWriter *json, const char *key, const Field *field, const void *value) {
    record_write_object(json, key, field->type->fields, (const char *)value - field->offset);
}

#define DEF(member) AT(BodyView, def.member)
#define STATE(member) AT(BodyView, state.member)
#define SOURCE AT(BodyView, source)

static const Field bounds_fields[] = {
    {"min", &type_point, "The lowest corner", "m", STATE(bounds_min)},
    {"max", &type_point, "The highest corner", "m", STATE(bounds_max)},
    {0},
};

static const Field diagnostics_fields[] = {
    {"in_island", &type_bool, "The last tick simulated it", STATE(in_island)},
    {"free_falling", &type_bool, "And it touched nothing", STATE(free_falling)},
    {"substeps", &type_u32, "That its island was given", STATE(substeps)},
    {0},
};

static const Type entity_type = {.label = "string", .schema = "\"type\":\"string\"", .write = write_entity};
static const Type colliders_type = {
    .label = "array", .element = &collider_state_type, .write = write_colliders};
static const Type ignored_type = {.label = "array", .element = &type_name, .write = write_ignored};
static const Type movers_type = {.label = "array", .element = &type_object, .write = write_movers};
static const Type joints_type = {.label = "array", .element = &type_name, .write = write_joints};
static const Type bounds_type = {.label = "object", .fields = bounds_fields, .write = write_group};
static const Type diagnostics_type = {.label = "object", .fields = diagnostics_fields, .write = write_group};

const Field body_view_fields[] = {
    {"name", &type_name, "Unique in its world", DEF(name)},
    {"entity", &entity_type, "Its handle, which is never reused: index, \"v\", generation", SOURCE},
    {"type", &body_kind_type, "How it moves", DEF(type)},
    {"position", &type_point, "Of its origin", "m", DEF(position)},
    {"rotation", &type_quat, "A unit quaternion", DEF(rotation)},
    {"velocity", &type_vec3, "Of its centre of mass", "m/s", DEF(velocity)},
    {"angular_velocity", &type_vec3, "In world axes", "rad/s", DEF(angular_velocity)},
    {"speed", &type_float, "The length of velocity", "m/s", AT(BodyView, speed)},
    {"spin", &type_float, "The length of angular_velocity", "rad/s", AT(BodyView, spin)},
    {"sleeping", &type_bool, "At rest, and not being simulated", DEF(sleeping)},
    {"rest_seconds", &type_float, "How long it has been slow enough to sleep", "s", STATE(rest_seconds)},
    {"touching", &type_u32, "How many bodies it touches", STATE(touching)},
    {"submerged", &type_float, "The share of its volume that is in a liquid", AT(BodyView, submerged)},
    {"mass", &type_float, "As the solver has it", "kg", STATE(mass)},
    {"inverse_mass", &type_float, "0 unless forces can move it", "1/kg", STATE(inverse_mass)},
    {"center_of_mass", &type_point, "In the world", "m", STATE(center_of_mass)},
    {"inertia", &type_vec3, "Principal moments", "kg m^2", STATE(inertia)},
    {"inertia_rotation", &type_quat, "Of the principal axes, local to the body", STATE(inertia_rotation)},
    {"force", &type_vec3, "Queued for the next tick, gravity apart", "N", STATE(force)},
    {"torque", &type_vec3, "Queued for the next tick", "N m", STATE(torque)},
    {"bounds", &bounds_type, "The box around its colliders, in world axes", SOURCE},
    {"gravity_scale", &type_float, "As given", DEF(gravity_scale)},
    {"linear_damping", &type_float, "As given", "1/s", DEF(linear_damping)},
    {"angular_damping", &type_float, "As given", "1/s", DEF(angular_damping)},
    {"drag", &type_float, "As given", DEF(drag)},
    {"lock_translation", &type_axes, "As given", DEF(lock_translation)},
    {"lock_rotation", &type_axes, "As given", DEF(lock_rotation)},
    {"ccd", &type_bool, "As given", DEF(ccd)},
    {"can_sleep", &type_bool, "As given", DEF(can_sleep)},
    {"enabled", &type_bool, "As given, or false once it has left the accepted range", DEF(enabled)},
    {"ignore", &ignored_type, "Bodies that it passes through", SOURCE},
    {"movers", &movers_type, "As given", SOURCE},
    {"joint_count", &type_u32, "How many joints it has, broken ones too", AT(BodyView, joint_count)},
    {"joints", &joints_type, "The names of the first 32; joint_list has all", SOURCE},
    {"collider_count", &type_u32, "How many colliders it has", DEF(collider_count)},
    {"colliders", &colliders_type, "The first 32, unless `limit` and `cursor` choose others", SOURCE},
    {"vehicle", &vehicle_view_type, "Of a vehicle", SOURCE, .flags = FIELD_OPTIONAL},
    {"soft", &soft_view_type, "Of a soft body", SOURCE, .flags = FIELD_OPTIONAL},
    {"character", &character_view_type, "Of a character", SOURCE, .flags = FIELD_OPTIONAL},
    {"destructible", &destructible_view_type, "Of a destructible part", SOURCE, .flags = FIELD_OPTIONAL},
    {"liquid", &liquid_view_type, "Of a body that holds one", SOURCE, .flags = FIELD_OPTIONAL},
    {"rig", &rig_view_type, "Of a body with a rig", SOURCE, .flags = FIELD_OPTIONAL},
    {"diagnostics", &diagnostics_type, "Solver internals, which may change between releases", SOURCE},
    {0},
};

static bool read_field_name(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    const char *name;
    return schema_read(reader, &type_string, json, (void *)&name) &&
           (*(const Field **)value = field_find(body_view_fields, name, reader->fault));
}

const Type body_field_type = {
    .label = "string", .schema = "\"type\":\"string\"", .size = sizeof(Field *), .read = read_field_name};

static float length(PhysdVec3 v) {
    return (float)sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
}

BodyView body_view(const PhysdWorld *physics, PhysdBodyId id) {
    PhysdBodyDef def = physd_body_get(physics, id);
    return (BodyView){.source = {physics, id, 0, BODY_VIEW_COLLIDERS, NULL},
                      .soft = def.soft ? physd_soft_state(physics, id) : (PhysdSoftState){0},
                      .def = def,
                      .state = physd_body_state(physics, id),
                      .joint_count = physd_body_joints(physics, id, NULL, 0),
                      .submerged = physd_body_immersion(physics, id).submerged,
                      .speed = length(def.velocity),
                      .spin = length(def.angular_velocity)};
}

void body_view_write(JsonWriter *json, const BodyView *view, List fields) {
    bool written[sizeof body_view_fields / sizeof *body_view_fields] = {true};
    for (uint32_t i = 0; i < fields.count; i++) {
        const Field *field = ((const Field *const *)fields.items)[i];
        if (!written[field - body_view_fields]) {
            written[field - body_view_fields] = true;
            field->type->write(json, field->name, field, (const char *)view + field->offset);
        }
    }
}
