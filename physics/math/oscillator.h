// A damped spring under a steady push, x'' = a - k x - c x', in closed form and without libm.
#ifndef PHYSICS_MATH_OSCILLATOR_H
#define PHYSICS_MATH_OSCILLATOR_H

#include "physics/math/vector.h"

// After the time: x = xx x0 + xv v0 + xa a, and v = vx x0 + vv v0 + xv a.
typedef struct Oscillator {
    float xx, xv, xa, vx, vv;
} Oscillator;

// `stiffness` is k, in 1/s^2, and `rate` is c, in 1/s. Either may be zero.
Oscillator oscillator_over(float stiffness, float rate, float seconds);

// From a frequency in Hz and a damping ratio.
static inline Oscillator oscillator_tuned(float frequency, float damping, float seconds) {
    float omega = 2.0f * (float)PI * frequency;
    return oscillator_over(omega * omega, 2.0f * damping * omega, seconds);
}

static inline void oscillator_advance(const Oscillator *spring, Vec3 *offset, Vec3 *velocity, Vec3 push) {
    Vec3 x = *offset, v = *velocity;
    *offset = vec3_add_scaled(vec3_add_scaled(vec3_scale(x, spring->xx), v, spring->xv), push, spring->xa);
    *velocity = vec3_add_scaled(vec3_add_scaled(vec3_scale(x, spring->vx), v, spring->vv), push, spring->xv);
}

#endif
