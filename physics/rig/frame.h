// Poses in float, for bones.
#ifndef PHYSICS_RIG_FRAME_H
#define PHYSICS_RIG_FRAME_H

#include "physd/rig.h"
#include "physics/math/bounds.h"

typedef PhysdFrame Frame;

#define FRAME_IDENTITY ((Frame){.rotation = QUAT_IDENTITY})

static inline Vec3 frame_apply(Frame frame, Vec3 local) {
    return vec3_add(frame.position, quat_rotate(frame.rotation, local));
}
static inline Vec3 frame_unapply(Frame frame, Vec3 p) {
    return quat_unrotate(frame.rotation, vec3_sub(p, frame.position));
}

// As pose_compose and pose_relative.
static inline Frame frame_compose(Frame frame, Frame local) {
    return (Frame){frame_apply(frame, local.position), quat_mul(frame.rotation, local.rotation)};
}
static inline Frame frame_relative(Frame frame, Frame other) {
    return (Frame){frame_unapply(frame, other.position),
                   quat_mul(quat_conjugate(frame.rotation), other.rotation)};
}

static inline Vec3 vec3_between(Vec3 a, Vec3 b, float share) {
    return vec3_add_scaled(a, vec3_sub(b, a), share);
}

// A share of the way from a to b, turning at a steady rate the shorter way round.
static inline Frame frame_between(Frame a, Frame b, float share) {
    Vec3 turn = quat_to_turn(quat_mul(b.rotation, quat_conjugate(a.rotation)));
    return (Frame){vec3_between(a.position, b.position, share),
                   quat_mul(quat_from_turn(vec3_scale(turn, share)), a.rotation)};
}

// The least rotation that takes one unit vector to another.
static inline Quat quat_swing(Vec3 from, Vec3 to) {
    Vec3 half = vec3_add(from, to);
    half = vec3_length_squared(half) > 1e-10f ? half : vec3_perpendicular(from);
    Vec3 axis = vec3_cross(from, half);
    return quat_normalize((Quat){axis.x, axis.y, axis.z, vec3_dot(from, half)});
}

#endif
