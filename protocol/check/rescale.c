// The cure for sizes in the wrong unit: every length of some bodies, and of their joints, given anew.
#include "physd/character.h"
#include "physd/liquid.h"
#include "physd/soft.h"
#include "physd/vehicle.h"
#include "protocol/check/findings.h"
#include "protocol/joints/mover.h"
#include "protocol/scene/shape.h"
#include "protocol/tools/fix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// m/s^2: gravity past this was given in the same unit as the lengths.
#define SCALED_GRAVITY 1000

static PhysdPoint scaled_point(PhysdPoint point, double divisor) {
    return (PhysdPoint){point.x / divisor, point.y / divisor, point.z / divisor};
}

static PhysdVec3 scaled(PhysdVec3 vector, double divisor) {
    return (PhysdVec3){(float)(vector.x / divisor), (float)(vector.y / divisor), (float)(vector.z / divisor)};
}

static float scaled_length(float length, double divisor, double least) {
    return length / divisor > least ? (float)(length / divisor) : nextafterf((float)least, 1);
}

static PhysdVec3 scaled_size(PhysdVec3 size, double divisor, double least) {
    return (PhysdVec3){scaled_length(size.x, divisor, least), scaled_length(size.y, divisor, least),
                       scaled_length(size.z, divisor, least)};
}

static void write_heightfield(JsonWriter *json, const PhysdGeometrySource *source, double divisor) {
    json_begin_array(json, "size");
    json_float(json, NULL, scaled_length(source->size_x, divisor, PHYSD_MIN_SIZE));
    json_float(json, NULL, scaled_length(source->size_z, divisor, PHYSD_MIN_SIZE));
    json_end_array(json);
    json_uint(json, "rows", source->rows);
    json_uint(json, "cols", source->cols);
    json_begin_array(json, "heights");
    for (uint32_t i = 0; i < source->height_count; i++) {
        json_float(json, NULL, (float)(source->heights[i] / divisor));
    }
    json_end_array(json);
}

void remedy_write_mesh(JsonWriter *json, const PhysdGeometrySource *source, double divisor, PhysdFit fit) {
    json_begin_array(json, source->kind == PHYSD_HULL ? "points" : "vertices");
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        json_point(json, NULL, scaled_point(source->vertices[i], divisor));
    }
    json_end_array(json);
    if (source->kind == PHYSD_HULL) {
        return;
    }
    json_begin_array(json, "triangles");
    for (size_t i = 0; i < source->triangle_count; i++) {
        const uint32_t *corners = &source->indices[3 * i];
        json_point(json, NULL, (PhysdPoint){corners[0], corners[1], corners[2]});
    }
    json_end_array(json);
    json_string(json, "fit", fit_type.choices[fit]);
}

static void write_shape(JsonWriter *json, const PhysdShape *shape, double divisor) {
    float radius = scaled_length(shape->radius, divisor, PHYSD_MIN_SIZE);
    float height = scaled_length(shape->height, divisor, PHYSD_MIN_SIZE);
    const PhysdGeometrySource *source = shape->geometry ? physd_geometry_source(shape->geometry) : NULL;
    if (source && shape->kind == PHYSD_HEIGHTFIELD) {
        write_heightfield(json, source, divisor);
    } else if (source) {
        remedy_write_mesh(json, source, divisor, source->fit);
    } else if (shape->radius == 0) {
        json_vec3(json, "size", scaled_size(shape->size, divisor, PHYSD_MIN_SIZE));
    } else {
        json_float(json, "radius", radius);
        if (shape->kind != PHYSD_SPHERE) {
            json_float(json, "height", shape->kind == PHYSD_CAPSULE ? fmaxf(height, 2 * radius) : height);
        }
    }
}

static void write_wheels(JsonWriter *json, const PhysdVehicleDef *vehicle, double divisor) {
    json_begin_object(json, "vehicle");
    json_begin_array(json, "set_wheels");
    for (uint32_t i = 0; i < vehicle->wheel_count; i++) {
        const PhysdWheel *wheel = &vehicle->wheels[i];
        json_begin_object(json, NULL);
        json_uint(json, "wheel", i);
        json_vec3(json, "position", scaled(wheel->position, divisor));
        // Those that were left to their defaults are in metres already.
        if (wheel->radius != physd_wheel_default().radius) {
            json_float(json, "radius", scaled_length(wheel->radius, divisor, PHYSD_MIN_SIZE));
        }
        if (wheel->suspension_distance != physd_wheel_default().suspension_distance) {
            json_float(json, "suspension_distance", (float)(wheel->suspension_distance / divisor));
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static bool is_zero(PhysdVec3 vector) {
    return vector.x == 0 && vector.y == 0 && vector.z == 0;
}

static void write_movers(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, double divisor) {
    PhysdMover movers[PHYSD_MAX_MOVERS];
    uint32_t count = physd_body_movers(physics, id, movers);
    if (count == 0) {
        return;
    }
    json_begin_array(json, "movers");
    for (PhysdMover *mover = movers; mover < movers + count; mover++) {
        mover->point = scaled(mover->point, divisor);
        mover->position = scaled_point(mover->position, divisor);
        if (mover->type == PHYSD_MOVER_VELOCITY) {
            mover->vector = scaled(mover->vector, divisor);
        }
        if (mover->type == PHYSD_MOVER_ALIGN_POSITION && mover->max_speed != PHYSD_UNSET) {
            mover->max_speed /= (float)divisor;
        }
        mover_write(json, mover);
    }
    json_end_array(json);
}

// Its place, and the motion that it has or is given.
static void write_motion(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, double divisor) {
    PhysdBodyDef def = physd_body_get(physics, id);
    const PhysdLiquid *liquid = physd_liquid_get(physics, id);
    json_point(json, "position", scaled_point(def.position, divisor));
    if (!is_zero(def.velocity)) {
        json_vec3(json, "velocity", scaled(def.velocity, divisor));
    }
    if (liquid && !is_zero(liquid->current)) {
        json_begin_object(json, "liquid");
        json_vec3(json, "current", scaled(liquid->current, divisor));
        json_end_object(json);
    }
    write_movers(json, physics, id, divisor);
}

// With a `place`, it goes there, and only its size changes.
static void rescale_body(Remedy *remedy, PhysdBodyId id, double divisor, const PhysdPoint *place) {
    PhysdBodyDef def = physd_body_get(remedy->physics, id);
    PhysdVehicleDef vehicle;
    bool shaped = !def.soft && !physd_character_get(remedy->physics, id);
    bool plain = def.collider_count == 1 && is_zero(def.colliders[0].position);
    JsonWriter *json = remedy_call(remedy, "body_set", id);
    if (place) {
        json_point(json, "position", *place);
    } else {
        write_motion(json, remedy->physics, id, divisor);
    }
    if (def.center.given) {
        json_vec3(json, "local_center", scaled(def.center.local, divisor));
    }
    if (!is_zero(def.inertia.moments)) {
        json_null(json, "inertia_tensor");
    }
    if (def.soft) {
        json_begin_object(json, "soft");
        json_vec3(json, "size", scaled_size(def.soft->size, divisor, PHYSD_MIN_SOFT_SIZE));
        if (def.soft->cell_size > 0) {
            json_float(json, "cell_size", (float)(def.soft->cell_size / divisor));
        }
        json_end_object(json);
    }
    if (physd_vehicle_get(remedy->physics, id, &vehicle)) {
        write_wheels(json, &vehicle, divisor);
    }
    if (shaped && plain) {
        write_shape(json, &def.colliders[0].shape, divisor);
    }
    fix_end(json);
    for (uint32_t i = 0; shaped && !plain && i < def.collider_count; i++) {
        json_uint(remedy_call(remedy, "body_set", id), "collider", i);
        json_vec3(json, "position", scaled(def.colliders[i].position, divisor));
        write_shape(json, &def.colliders[i].shape, divisor);
        fix_end(json);
    }
}

static void rescale_travel(Remedy *remedy, PhysdJointId id, const PhysdJointDef *def, uint32_t index,
                           double divisor) {
    const PhysdJointAxis *axis = &def->axes[index];
    if (!axis->limited && axis->rest == 0 && axis->motor.mode == PHYSD_MOTOR_OFF) {
        return;
    }
    JsonWriter *json = remedy_joint_call(remedy, id);
    remedy_begin_axis(json, def->type, index);
    if (axis->limited) {
        json_begin_array(json, "limits");
        json_double(json, NULL, axis->lower / divisor);
        json_double(json, NULL, axis->upper / divisor);
        json_end_array(json);
    }
    if (axis->rest != 0) {
        json_double(json, "rest", axis->rest / divisor);
    }
    if (axis->motor.mode != PHYSD_MOTOR_OFF) {
        bool aims = axis->motor.mode == PHYSD_MOTOR_TARGET;
        json_begin_object(json, "motor");
        json_double(json, aims ? "target" : "speed",
                    (aims ? axis->motor.target : axis->motor.speed) / divisor);
        if (aims && axis->motor.speed != PHYSD_UNSET) {
            json_float(json, "max_speed", (float)(axis->motor.speed / divisor));
        }
        json_end_object(json);
    }
    remedy_end_axis(json);
    fix_end(json);
}

// What divides the position of a body's carrier: a travel shrinks, and an angle does not.
static double carrier_divisor(Remedy *remedy, PhysdBodyId body, double divisor) {
    uint32_t count = physd_body_joints(remedy->physics, body, NULL, 0);
    PhysdJointId *joints = calloc((size_t)count + 1, sizeof *joints);
    if (!joints) {
        remedy->json.buffer->failed = true;
        return 1;
    }
    physd_body_joints(remedy->physics, body, joints, count);
    bool slides = false;
    for (uint32_t i = 0; i < count; i++) {
        PhysdJointDef def = physd_joint_get(remedy->physics, joints[i]);
        if (def.a.index == body.index &&
            (def.type == PHYSD_JOINT_HINGE || def.type == PHYSD_JOINT_PRISMATIC)) {
            slides = def.type == PHYSD_JOINT_PRISMATIC;
            break;
        }
    }
    free(joints);
    return slides ? divisor : 1;
}

static void rescale_joint(Remedy *remedy, PhysdJointId id, double divisor) {
    PhysdJointDef def = physd_joint_get(remedy->physics, id);
    const PhysdJointKind *kind = physd_joint_kind(def.type);
    JsonWriter *json = remedy_joint_call(remedy, id);
    json_point(json, "anchor_a", scaled_point(def.anchor_a, divisor));
    json_point(json, "anchor_b", scaled_point(def.anchor_b, divisor));
    if (kind->has_length) {
        json_float(json, "length", (float)(def.length / divisor));
    }
    if (def.type == PHYSD_JOINT_MIMIC && def.b.generation) {
        double follower = carrier_divisor(remedy, def.a, divisor);
        json_float(json, "ratio", (float)(def.ratio * carrier_divisor(remedy, def.b, divisor) / follower));
        json_float(json, "offset", (float)(def.offset / follower));
    }
    fix_end(json);
    bool slides = def.type != PHYSD_JOINT_BALL && def.type != PHYSD_JOINT_UNIVERSAL;
    for (uint32_t axis = 0; slides && axis < kind->axis_count; axis++) {
        if (strcmp(kind->axis_names[axis], "angle") != 0) {
            rescale_travel(remedy, id, &def, axis, divisor);
        }
    }
}

void remedy_rescale(Remedy *remedy, const PhysdFinding *finding) {
    double divisor = finding->cure;
    if (finding->member_count == 0) {
        rescale_body(remedy, finding->bodies[0], divisor, &finding->top);
        buffer_printf(remedy->advice, "divide its size by %g", divisor);
        return;
    }
    for (uint32_t i = 0; i < finding->member_count; i++) {
        rescale_body(remedy, finding->members[i], divisor, NULL);
    }
    for (PhysdJointId id = physd_joint_from(remedy->physics, 0); id.generation;
         id = physd_joint_from(remedy->physics, id.index + 1)) {
        rescale_joint(remedy, id, divisor);
    }
    PhysdVec3 gravity = physd_world_settings(remedy->physics).gravity;
    if (fabsf(gravity.x) + fabsf(gravity.y) + fabsf(gravity.z) > SCALED_GRAVITY) {
        json_vec3(remedy_call(remedy, "world_set", (PhysdBodyId){0}), "gravity", scaled(gravity, divisor));
        fix_end(&remedy->json);
    }
    buffer_printf(remedy->advice, "divide every length in the scene by %g", divisor);
}
