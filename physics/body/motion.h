// What a tick does with each body that moves.
#ifndef PHYSICS_BODY_MOTION_H
#define PHYSICS_BODY_MOTION_H

#include "physics/base/isa.h"
#include "physics/world/world.h"

// In m^2: a body with mass but no solid collider turns like a ball one metre across.
#define DEFAULT_GYRATION 0.1f

static inline double body_mass(const Body *body, const Compound *compound) {
    return body->pinned_mass > 0.0f ? body->pinned_mass : compound->mass.mass;
}

static inline Vec3 body_gyration(const Compound *compound) {
    return compound->mass.gyration.x > 0.0f ? compound->mass.gyration : vec3_splat(DEFAULT_GYRATION);
}

// Fills in what follows from the body's definition.
void motion_derive(Motion *motion, const Body *body, const Compound *compound);

// Fills in what follows from its rotation.
void motion_orient(Motion *motion);

// Fat bounds reach this many margins further, and this many ticks ahead up to this many radii, so that the
// tree is searched only now and then.
#define FAT_MARGINS 2.0f
#define FAT_TICKS 6.0f
#define FAT_RADII 6.0f

// Its colliders and their margin, in the world.
static inline Bounds motion_bounds(const Motion *motion) {
    return bounds_at(bounds_grow(motion->extent, motion->margin), motion->now.pose.position);
}

// Gravity and a force, before locks.
static inline Vec3 motion_acceleration(const Motion *motion, Vec3 gravity, Vec3 force) {
    return motion->inverse_mass > 0.0f
               ? vec3_add_scaled(vec3_scale(gravity, motion->gravity_scale), force, motion->inverse_mass)
               : vec3_splat(0.0f);
}

// A body that travels this share of its thickness in a tick, or strays that far, could pass through things.
#define FAST_SHARE 0.5f

// A piece's core is a ball of this share of its inner radius, clear of whatever the piece slides along.
// It is about the centre of mass for a lone piece, so that no turning moves it.
#define CORE_SHARE 0.5f

// Whether a fast body has left the path that Detect looked along. Stopping short is staying on it, unless the
// body turned so far that its contacts no longer held it.
static inline bool motion_is_deflected(const Motion *motion, Vec3 solved_travel, Vec3 solved_angle) {
    float reach = FAST_SHARE * motion->inner_radius;
    if (!motion->ccd || !(vec3_length_squared(solved_travel) > reach * reach)) {
        return false;
    }
    float along =
        vec3_dot(solved_travel, motion->travel) / float_max(vec3_length_squared(motion->travel), 1e-30f);
    Vec3 stray = vec3_add_scaled(solved_travel, motion->travel, -float_clamp(along, 0.0f, 1.0f));
    return vec3_length(stray) + vec3_length(solved_angle) * motion->turn_radius > reach;
}

// Input: turns lasting forces and kinematic targets into this tick's forces and velocities.
void pushes_gather(PhysdWorld *world);
void targets_aim(PhysdWorld *world);

// Advance: predicts each awake body's travel, and makes its fat bounds hold the way there.
ISA_DECLARE(WorldStage, motions_predict);

// Corrects a prediction for locks and damping.
void motion_restrain(Motion *motion, float seconds);
void motion_fatten(PhysdWorld *world, uint32_t index, Bounds needed);

// Resolve: cuts short the paths of deflected bodies, then moves every awake body.
void motions_sweep(PhysdWorld *world);
ISA_DECLARE(WorldStage, motions_integrate);

// Halts a body that is leaving the accepted range, and lists it to be disabled. Spin is merely capped.
void motion_enforce_limits(PhysdWorld *world, Motion *motion, Quat *turn);

// Sets the velocities after a tick in which no constraint acted, and returns the turn.
Quat motion_fly(Motion *motion, float seconds);

// React.
void targets_reach(PhysdWorld *world);
void pushes_expire(PhysdWorld *world);

// Grows the fat bounds if the body is outside them.
void motion_refit(PhysdWorld *world, uint32_t index);

// Undoes pushes_gather, for a tick that cannot go on.
void pushes_clear_forces(PhysdWorld *world);

// For edits.
void pushes_withdraw(PhysdWorld *world, uint32_t body);
void target_withdraw(PhysdWorld *world, Motion *motion);

// What is queued for the next tick.
void pushes_sum(const PhysdWorld *world, uint32_t body, Vec3 *force, Vec3 *torque);

#endif
