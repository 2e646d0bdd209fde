// Motion under linear damping, dv/dt = a - c v, in closed form and without libm.
#ifndef PHYSICS_MATH_DECAY_H
#define PHYSICS_MATH_DECAY_H

// After a time t: v = v0 remaining + a first, and x = v0 first + a second.
typedef struct Decay {
    float remaining; // exp(-c t)
    float first;     // its integral over the time, s
    float second;    // and the integral of that, s^2
} Decay;

Decay decay_damped(float rate, float seconds);

static inline Decay decay_over(float rate, float seconds) {
    return rate > 0.0f ? decay_damped(rate, seconds) : (Decay){1.0f, seconds, 0.5f * seconds * seconds};
}

#endif
