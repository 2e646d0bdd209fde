// The rigid body at the far end of a soft body's contact or attachment.
#ifndef PHYSICS_SOFT_RIGID_END_H
#define PHYSICS_SOFT_RIGID_END_H

#include "physics/body/inertia.h"
#include "physics/soft/tick.h"

static inline RigidEnd rigid_end_at(const PhysdWorld *world, uint32_t body, Point point) {
    const Motion *motion = world_body_motion(world, body);
    RigidEnd end = {.slot = NONE, .arm = vec3_from(point_sub(point, world_body_center(world, body)))};
    if (motion != NULL && motion->dynamic && motion->awake != NONE) {
        end.slot = world->scratch.members.items[motion->awake].slot;
    } else if (motion != NULL) {
        end.velocity = vec3_add(motion->now.velocity, vec3_cross(motion->now.angular_velocity, end.arm));
    }
    return end;
}

static inline Vec3 rigid_end_velocity(const Scratch *scratch, const RigidEnd *end) {
    if (end->slot == NONE) {
        return end->velocity;
    }
    const SolverBody *body = &scratch->solver_bodies.items[end->slot];
    return vec3_add(body->velocity, vec3_cross(body->angular_velocity, end->arm));
}

// The velocity that its point gains from an impulse there.
static inline Vec3 rigid_end_response(const Scratch *scratch, const RigidEnd *end, Vec3 impulse) {
    if (end->slot == NONE) {
        return vec3_splat(0.0f);
    }
    const SolverTraits *traits = &scratch->solver_traits.items[end->slot];
    Vec3 spin = symmetric_apply(&traits->inverse_inertia, vec3_cross(end->arm, impulse));
    return vec3_add(vec3_mul(traits->inverse_mass, impulse), vec3_cross(spin, end->arm));
}

// Gives it the opposite of the impulse that the soft body took.
static inline void rigid_end_recoil(const Scratch *scratch, const RigidEnd *end, Vec3 impulse) {
    if (end->slot != NONE) {
        const SolverTraits *traits = &scratch->solver_traits.items[end->slot];
        SolverBody *body = &scratch->solver_bodies.items[end->slot];
        body->velocity = vec3_sub(body->velocity, vec3_mul(traits->inverse_mass, impulse));
        body->angular_velocity = vec3_sub(
            body->angular_velocity, symmetric_apply(&traits->inverse_inertia, vec3_cross(end->arm, impulse)));
    }
}

#endif
