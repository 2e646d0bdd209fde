// Quaternions, 3 x 3 matrices and poses.
#ifndef PHYSICS_MATH_ROTATION_H
#define PHYSICS_MATH_ROTATION_H

#include "physics/math/vector.h"

typedef PhysdQuat Quat;

#define QUAT_IDENTITY ((Quat){0.0f, 0.0f, 0.0f, 1.0f})

static inline Vec3 quat_vector(Quat q) {
    return (Vec3){q.x, q.y, q.z};
}
static inline Quat quat_conjugate(Quat q) {
    return (Quat){-q.x, -q.y, -q.z, q.w};
}
static inline float quat_dot(Quat a, Quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
static inline bool quat_equal(Quat a, Quat b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

// Turns by b, then by a.
static inline Quat quat_mul(Quat a, Quat b) {
    return (Quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
        a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline Quat quat_normalize(Quat q) {
    float scale = 1.0f / sqrtf(quat_dot(q, q));
    return (Quat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

// v + 2 u x (u x v + w v)
static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 inner = vec3_add_scaled(vec3_cross(quat_vector(q), v), v, q.w);
    return vec3_add_scaled(v, vec3_cross(quat_vector(q), inner), 2.0f);
}

static inline Vec3 quat_unrotate(Quat q, Vec3 v) {
    return quat_rotate(quat_conjugate(q), v);
}

// Divides by the squared length, since a float quaternion's 1e-7 from unit is millimetres over kilometres.
static inline Point quat_rotate_point(Quat q, Point p) {
    Point axis = point_from(quat_vector(q));
    double w = q.w;
    Point inner = point_add_scaled(point_cross(axis, p), p, w);
    return point_add_scaled(p, point_cross(axis, inner), 2.0 / (point_dot(axis, axis) + w * w));
}

static inline Point quat_unrotate_point(Quat q, Point p) {
    return quat_rotate_point(quat_conjugate(q), p);
}

// The rotation by |turn| radians about turn, and its inverse, which takes the shorter way round.
Quat quat_from_turn(Vec3 turn);
Vec3 quat_to_turn(Quat q);

// Normalises a caller's rotation, keeping the bits of one that is unit. False if it is zero or not finite.
bool quat_accept(Quat *q);

typedef struct Mat3 {
    Vec3 x, y, z; // columns
} Mat3;

static inline Mat3 mat3_from_quat(Quat q) {
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    float xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (Mat3){{1.0f - 2.0f * (yy + zz), 2.0f * (xy + wz), 2.0f * (xz - wy)},
                  {2.0f * (xy - wz), 1.0f - 2.0f * (xx + zz), 2.0f * (yz + wx)},
                  {2.0f * (xz + wy), 2.0f * (yz - wx), 1.0f - 2.0f * (xx + yy)}};
}

static inline Vec3 mat3_apply(Mat3 m, Vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}
static inline Vec3 mat3_apply_transposed(Mat3 m, Vec3 v) {
    return (Vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}
static inline Mat3 mat3_abs(Mat3 m) {
    return (Mat3){vec3_abs(m.x), vec3_abs(m.y), vec3_abs(m.z)};
}

typedef struct Pose {
    Point position;
    Quat rotation;
} Pose;

static inline Point pose_apply(Pose pose, Point local) {
    return point_add(pose.position, quat_rotate_point(pose.rotation, local));
}
static inline Point pose_unapply(Pose pose, Point p) {
    return quat_unrotate_point(pose.rotation, point_sub(p, pose.position));
}

// Where `local`, given in `frame`, is.
static inline Pose pose_compose(Pose frame, Pose local) {
    return (Pose){pose_apply(frame, local.position), quat_mul(frame.rotation, local.rotation)};
}

// `pose` as seen from `frame`.
static inline Pose pose_relative(Pose frame, Pose pose) {
    return (Pose){pose_unapply(frame, pose.position),
                  quat_mul(quat_conjugate(frame.rotation), pose.rotation)};
}

static inline Pose pose_inverse(Pose pose) {
    return pose_relative(pose, (Pose){.rotation = QUAT_IDENTITY});
}

#endif
