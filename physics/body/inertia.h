// How a body resists being moved and turned, with its locks taken into account.
#ifndef PHYSICS_BODY_INERTIA_H
#define PHYSICS_BODY_INERTIA_H

#include "physics/body/records.h"
#include "physics/solver/records.h"

// The vector without its locked components. `shift` picks translation or rotation.
static inline Vec3 motion_unlocked(const Motion *motion, Vec3 v, int shift) {
    unsigned locks = motion->locks >> shift;
    return (Vec3){locks & 1u ? 0.0f : v.x, locks & 2u ? 0.0f : v.y, locks & 4u ? 0.0f : v.z};
}

static inline Vec3 symmetric_apply(const Symmetric *m, Vec3 v) {
    return (Vec3){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                  m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

static inline bool motion_is_isotropic(const Motion *motion) {
    return motion->inverse_inertia.x == motion->inverse_inertia.y &&
           motion->inverse_inertia.y == motion->inverse_inertia.z;
}

// A lock takes up the gyroscopic torque.
static inline bool motion_is_gyroscopic(const Motion *motion) {
    return !motion_is_isotropic(motion) && (motion->locks & LOCK_ROTATION) == 0;
}

// In Euler's equations, d(spin.x)/dt = imbalance.x spin.y spin.z, and so on round.
static inline Vec3 motion_imbalance(const Motion *motion) {
    Vec3 inverse = motion->inverse_inertia;
    Vec3 moments = {1.0f / inverse.x, 1.0f / inverse.y, 1.0f / inverse.z};
    return vec3_mul(vec3(moments.y - moments.z, moments.z - moments.x, moments.x - moments.y), inverse);
}

Symmetric motion_turned_inverse_inertia(const Motion *motion);

// Along world axes.
static inline Symmetric motion_inverse_inertia(const Motion *motion) {
    if (motion_is_isotropic(motion) && (motion->locks & LOCK_ROTATION) == 0) {
        float inverse = motion->inverse_inertia.x;
        return (Symmetric){.xx = inverse, .yy = inverse, .zz = inverse};
    }
    return motion_turned_inverse_inertia(motion);
}

#endif
