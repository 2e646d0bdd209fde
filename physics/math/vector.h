// Scalars and three-vectors, in float for offsets and in double for places.
#ifndef PHYSICS_MATH_VECTOR_H
#define PHYSICS_MATH_VECTOR_H

#include "physd/base.h"

#include <math.h>

typedef PhysdVec3 Vec3;
typedef PhysdPoint Point;

#define PI 3.14159265358979323846

// Compare and select, because fminf and fmaxf treat zeros and NaN differently from machine to machine.
static inline float float_min(float a, float b) {
    return a < b ? a : b;
}
static inline float float_max(float a, float b) {
    return a > b ? a : b;
}
static inline float float_clamp(float value, float low, float high) {
    return float_min(float_max(value, low), high);
}
static inline double double_min(double a, double b) {
    return a < b ? a : b;
}
static inline double double_max(double a, double b) {
    return a > b ? a : b;
}
static inline double double_clamp(double value, double low, double high) {
    return double_min(double_max(value, low), high);
}

static inline Vec3 vec3(float x, float y, float z) {
    return (Vec3){x, y, z};
}
static inline Vec3 vec3_splat(float value) {
    return (Vec3){value, value, value};
}
static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline Vec3 vec3_mul(Vec3 a, Vec3 b) {
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline Vec3 vec3_scale(Vec3 v, float s) {
    return (Vec3){v.x * s, v.y * s, v.z * s};
}
static inline Vec3 vec3_negate(Vec3 v) {
    return (Vec3){-v.x, -v.y, -v.z};
}
static inline Vec3 vec3_abs(Vec3 v) {
    return (Vec3){fabsf(v.x), fabsf(v.y), fabsf(v.z)};
}

// a + b s
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, float s) {
    return (Vec3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return (Vec3){float_min(a.x, b.x), float_min(a.y, b.y), float_min(a.z, b.z)};
}
static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return (Vec3){float_max(a.x, b.x), float_max(a.y, b.y), float_max(a.z, b.z)};
}
static inline float vec3_smallest(Vec3 v) {
    return float_min(v.x, float_min(v.y, v.z));
}
static inline float vec3_largest(Vec3 v) {
    return float_max(v.x, float_max(v.y, v.z));
}
static inline float vec3_axis(Vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}
static inline float vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline float vec3_length_squared(Vec3 v) {
    return vec3_dot(v, v);
}
static inline float vec3_length(Vec3 v) {
    return sqrtf(vec3_dot(v, v));
}
static inline bool vec3_is_zero(Vec3 v) {
    return v.x == 0.0f && v.y == 0.0f && v.z == 0.0f;
}
static inline bool vec3_equal(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// False for NaN too.
static inline bool vec3_within(Vec3 v, float limit) {
    return fabsf(v.x) <= limit && fabsf(v.y) <= limit && fabsf(v.z) <= limit;
}

static inline Vec3 vec3_normalize_or(Vec3 v, Vec3 fallback) {
    float length_squared = vec3_dot(v, v);
    return length_squared > 1e-35f ? vec3_scale(v, 1.0f / sqrtf(length_squared)) : fallback;
}

// A unit vector at right angles to a unit vector (Duff and others, 2017).
static inline Vec3 vec3_perpendicular(Vec3 n) {
    float sign = n.z < 0.0f ? -1.0f : 1.0f;
    float a = -1.0f / (sign + n.z);
    return (Vec3){1.0f + sign * n.x * n.x * a, sign * n.x * n.y * a, -sign * n.x};
}

static inline Point point_from(Vec3 v) {
    return (Point){v.x, v.y, v.z};
}
static inline Vec3 vec3_from(Point p) {
    return (Vec3){(float)p.x, (float)p.y, (float)p.z};
}
static inline Point point_add(Point a, Point b) {
    return (Point){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline Point point_sub(Point a, Point b) {
    return (Point){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline Point point_scale(Point p, double s) {
    return (Point){p.x * s, p.y * s, p.z * s};
}
static inline Point point_add_scaled(Point a, Point b, double s) {
    return (Point){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}
static inline Point point_offset(Point p, Vec3 offset) {
    return point_add(p, point_from(offset));
}
static inline double point_axis(Point p, int axis) {
    return axis == 0 ? p.x : axis == 1 ? p.y : p.z;
}
static inline double point_dot(Point a, Point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline Point point_cross(Point a, Point b) {
    return (Point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double point_length(Point p) {
    return sqrt(point_dot(p, p));
}
static inline bool point_equal(Point a, Point b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// False for NaN too.
static inline bool point_within(Point p, double limit) {
    return fabs(p.x) <= limit && fabs(p.y) <= limit && fabs(p.z) <= limit;
}

#endif
