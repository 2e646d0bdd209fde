// What chains and ragdolls share: balls on links of fixed length, moved by position.
#ifndef PHYSICS_RIG_PARTICLE_H
#define PHYSICS_RIG_PARTICLE_H

#include "physics/rig/shapes.h"

typedef struct RigParticle {
    Vec3 position, velocity;
} RigParticle;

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

// The direction that is a share of the way from the animated one to the simulated one.
static inline Vec3 direction_between(Vec3 animated, Vec3 simulated, float share) {
    Vec3 turn = quat_to_turn(quat_swing(animated, simulated));
    return vec3_normalize_or(quat_rotate(quat_from_turn(vec3_scale(turn, share)), animated), simulated);
}

#endif
