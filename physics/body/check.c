// What a body's definition may hold.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/body/weighing.h"
#include "physics/soft/softs.h"

#define MAX_GRAVITY_SCALE 1e6
#define MAX_DAMPING 1e6 // 1/s

bool physd_body_exists(const PhysdWorld *world, PhysdBodyId id) {
    return id.index < world->state.bodies.count && world_body(world, id.index)->generation == id.generation &&
           world_body(world, id.index)->compound != NONE;
}

bool body_check_id(const PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    return physd_body_exists(world, id) ||
           error_set(error, PHYSD_NOT_FOUND, "body", "no body has the handle %uv%u", id.index, id.generation);
}

bool body_check_rotation(Quat *rotation, const char *field, PhysdError *error) {
    return quat_accept(rotation) ||
           error_set(
               error, PHYSD_INVALID, field,
               "must be a finite quaternion [x, y, z, w] that is not all zero; no rotation is [0, 0, 0, 1]");
}

// A body that is being made static loses the velocity it had; a new one for it would be silently ignored.
static bool check_velocity(const PhysdBodyDef *def, const char *field, Vec3 given, Vec3 current, double limit,
                           PhysdError *error) {
    bool fixed = def->type == PHYSD_STATIC || def->type == PHYSD_BODILESS;
    if (fixed && !vec3_is_zero(given) && !vec3_equal(given, current)) {
        return error_set(
            error, PHYSD_INVALID, field,
            "must be zero for a body that cannot move; type \"kinematic\" moves at a set velocity");
    }
    return error_check_vector(error, field, point_from(given), limit);
}

bool body_check(const PhysdWorld *world, const PhysdBodyDef *def, uint32_t body, PhysdError *error) {
    const Motion *motion = body != NONE ? world_body_motion(world, body) : NULL;
    Kinematics current = motion != NULL ? motion->now : (Kinematics){0};
    Quat rotation = def->rotation;
    return (def->name == NULL || names_check(&world->state.body_names, def->name, body, "body", error)) &&
           error_check_range(error, "type", def->type, PHYSD_DYNAMIC, PHYSD_BODILESS) &&
           error_check_vector(error, "position", def->position, PHYSD_MAX_COORDINATE) &&
           body_check_rotation(&rotation, "rotation", error) &&
           check_velocity(def, "velocity", def->velocity, current.velocity, PHYSD_MAX_SPEED, error) &&
           check_velocity(def, "angular_velocity", def->angular_velocity, current.angular_velocity,
                          PHYSD_MAX_SPIN, error) &&
           (def->mass == 0.0f ||
            error_check_range(error, "mass", def->mass, (float)PHYSD_MIN_MASS, (float)PHYSD_MAX_MASS)) &&
           error_check_range(error, "gravity_scale", def->gravity_scale, -MAX_GRAVITY_SCALE,
                             MAX_GRAVITY_SCALE) &&
           error_check_range(error, "linear_damping", def->linear_damping, 0.0, MAX_DAMPING) &&
           error_check_range(error, "angular_damping", def->angular_damping, 0.0, MAX_DAMPING) &&
           weighing_check(def, error) && soft_check_body(world, def, body, error);
}

bool body_check_compound(const PhysdBodyDef *def, const Compound *compound, PhysdError *error) {
    if (def->type != PHYSD_DYNAMIC) {
        return true;
    }
    for (uint32_t i = 0; compound->has_surface && i < compound->piece_count; i++) {
        if (compound->pieces[i].shape.kind == SHAPE_SURFACE) {
            uint32_t collider = compound->pieces[i].collider;
            bool mesh = compound->colliders[collider].shape.kind == PHYSD_MESH;
            error_set(error, PHYSD_INVALID, mesh ? "fit" : "shape",
                      "%s is a surface with no inside, so it cannot be on a dynamic body; use %s, or make "
                      "the body static or kinematic",
                      mesh ? "an exact mesh" : "a heightfield",
                      mesh ? "fit \"hull\" or \"decompose\"" : "a \"hull\"");
            if (error != NULL) {
                error->collider = (int32_t)collider;
            }
            return false;
        }
    }
    double mass = compound->mass.mass;
    if (def->mass == 0.0f && mass > 0.0 && (mass < PHYSD_MIN_MASS || mass > PHYSD_MAX_MASS)) {
        return error_set(
            error, PHYSD_INVALID, "mass",
            "must be from %g to %g kg, but the colliders weigh %g; change their density, or set the mass",
            PHYSD_MIN_MASS, PHYSD_MAX_MASS, mass);
    }
    return true;
}
