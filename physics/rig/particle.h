// The particles of cloth, chains and ragdolls, and how those of the last two fly with bones between them.
#ifndef PHYSICS_RIG_PARTICLE_H
#define PHYSICS_RIG_PARTICLE_H

#include "physics/rig/shapes.h"

typedef struct RigParticle {
    Vec3 position, velocity;
    Vec3 mark;    // where it was when it last went anywhere
    float stayed; // since then, s
} RigParticle;

// A particle that stays within this of one place, in m, for this long, in s, only shivers. The range is wider
// in a part that touches something.
#define STAY_RANGE 5e-4f
#define TOUCHING_STAY_RANGE 5e-3f
#define STAY_SECONDS 0.5f

// A fold that buckles or a wedged bone can shake for ever, which must not keep a rig from resting. `result`
// is the part's.
static inline bool particle_stays(RigParticle *particle, uint32_t result, float seconds) {
    float range = result & PART_TOUCHING ? TOUCHING_STAY_RANGE : STAY_RANGE;
    bool near = vec3_within(vec3_sub(particle->position, particle->mark), range);
    particle->mark = near ? particle->mark : particle->position;
    particle->stayed = near ? particle->stayed + seconds : 0.0f;
    return particle->stayed >= STAY_SECONDS;
}

// PART_MOVING or 0, for the fastest particle. Relaxation leaves friction a slow creep, so what touches
// something is still below a higher speed.
static inline uint32_t particles_moving(float fastest, float creep, uint32_t result) {
    return fastest > (result & PART_TOUCHING ? creep : RIG_STILL_SPEED) ? PART_MOVING : 0;
}

// A particle within one substep.
typedef struct Flight {
    Vec3 start, predicted;
    RigTouch touch; // the last that it had
} Flight;

static inline Flight flight_begin(RigParticle *particle, Vec3 predicted) {
    Flight flight = {.start = particle->position, .predicted = predicted};
    particle->position = predicted;
    return flight;
}

// Stops it at the shapes, with friction.
static inline void flight_touch(Flight *flight, RigParticle *particle, const RigShapes *shapes, float radius,
                                float friction, float seconds) {
    RigTouch touch = rig_shapes_stop(shapes, flight->start, seconds, &particle->position, radius);
    if (touch.depth > 0.0f) {
        Vec3 travel = vec3_sub(particle->position, flight->start);
        particle->position = vec3_add(particle->position, rig_touch_grip(&touch, travel, seconds, friction));
        flight->touch = touch;
    }
}

// What moved it off its predicted path becomes velocity, except that a surface never throws it off.
static inline void flight_end(const Flight *flight, RigParticle *particle, float seconds) {
    Vec3 velocity =
        vec3_add_scaled(particle->velocity, vec3_sub(particle->position, flight->predicted), 1.0f / seconds);
    float leaving = vec3_dot(vec3_sub(velocity, flight->touch.velocity), flight->touch.normal);
    particle->velocity = vec3_add_scaled(velocity, flight->touch.normal, -float_max(leaving, 0.0f));
}

// Within one substep, keeps the bone between two particles before the shape that it is nearest to, as a
// plane. So nothing passes between them, however thin or fast.
typedef struct BoneGuard {
    float along; // the point of the bone that is held, from 0 to 1; 0 if none is
    float level; // of that point along the normal, at least
    Vec3 start, normal, velocity;
} BoneGuard;

// The shapes are where the step ends, and `lead` is how long before that the flights began.
BoneGuard bone_guard_post(const RigShapes *shapes, const Flight *from, const Flight *to, float radius,
                          float seconds, float lead);

// A `from` that is `fixed` is not moved. Returns PART_TOUCHING or 0.
uint32_t bone_guard_hold(const BoneGuard *guard, Vec3 *from, Vec3 *to, bool fixed, float friction,
                         float seconds);

// The direction that is a share of the way from the animated one to the simulated one.
static inline Vec3 direction_between(Vec3 animated, Vec3 simulated, float share) {
    Vec3 turn = quat_to_turn(quat_swing(animated, simulated));
    return vec3_normalize_or(quat_rotate(quat_from_turn(vec3_scale(turn, share)), animated), simulated);
}

#endif
