// The cure for sizes in the wrong unit: every length of some bodies, and of their joints, given anew.
#include "physd/character.h"
#include "physd/soft.h"
#include "physd/vehicle.h"
#include "protocol/check/findings.h"
#include "protocol/scene/shape.h"
#include "protocol/tools/fix.h"

#include <math.h>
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

static void rescale_body(Remedy *remedy, PhysdBodyId id, double divisor, bool moves) {
    PhysdBodyDef def = physd_body_get(remedy->physics, id);
    PhysdVehicleDef vehicle;
    bool shaped = !def.soft && !physd_character_get(remedy->physics, id);
    bool plain = def.collider_count == 1 && is_zero(def.colliders[0].position);
    JsonWriter *json = remedy_call(remedy, "body_set", id);
    if (moves) {
        json_point(json, "position", scaled_point(def.position, divisor));
    }
    if (moves && !is_zero(def.velocity)) {
        json_vec3(json, "velocity", scaled(def.velocity, divisor));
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
        json_end_object(json);
    }
    remedy_end_axis(json);
    fix_end(json);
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
        rescale_body(remedy, finding->bodies[0], divisor, false);
        buffer_printf(remedy->advice, "divide its size by %g", divisor);
        return;
    }
    for (uint32_t i = 0; i < finding->member_count; i++) {
        rescale_body(remedy, finding->members[i], divisor, true);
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
