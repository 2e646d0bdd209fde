// Axis-aligned boxes in float, always rounded outward.
#ifndef PHYSICS_MATH_BOUNDS_H
#define PHYSICS_MATH_BOUNDS_H

#include "physics/math/rotation.h"

typedef struct Bounds {
    Vec3 min, max;
} Bounds;

#define BOUNDS_EMPTY ((Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

// More than the relative error of rounding to float, and of the few float operations behind a box.
#define BOUNDS_ROUNDING 0x1p-21

static inline Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}
static inline Bounds bounds_include(Bounds a, Vec3 p) {
    return (Bounds){vec3_min(a.min, p), vec3_max(a.max, p)};
}
static inline Vec3 bounds_center(Bounds b) {
    return vec3_scale(vec3_add(b.min, b.max), 0.5f);
}
static inline Vec3 bounds_half(Bounds b) {
    return vec3_scale(vec3_sub(b.max, b.min), 0.5f);
}
static inline Bounds bounds_grow(Bounds b, float margin) {
    return (Bounds){vec3_sub(b.min, vec3_splat(margin)), vec3_add(b.max, vec3_splat(margin))};
}

// Everything the box passes through as it moves by `travel`.
static inline Bounds bounds_sweep(Bounds b, Vec3 travel) {
    return (Bounds){vec3_add(b.min, vec3_min(travel, vec3_splat(0.0f))),
                    vec3_add(b.max, vec3_max(travel, vec3_splat(0.0f)))};
}

static inline bool bounds_overlap(Bounds a, Bounds b) {
    return (a.min.x <= b.max.x) & (a.min.y <= b.max.y) & (a.min.z <= b.max.z) & (b.min.x <= a.max.x) &
           (b.min.y <= a.max.y) & (b.min.z <= a.max.z);
}

static inline bool bounds_contain(Bounds outer, Bounds inner) {
    return (outer.min.x <= inner.min.x) & (outer.min.y <= inner.min.y) & (outer.min.z <= inner.min.z) &
           (inner.max.x <= outer.max.x) & (inner.max.y <= outer.max.y) & (inner.max.z <= outer.max.z);
}

static inline float round_down(double value) {
    return (float)(value - fabs(value) * BOUNDS_ROUNDING);
}
static inline float round_up(double value) {
    return (float)(value + fabs(value) * BOUNDS_ROUNDING);
}

// A box given relative to `origin`.
static inline Bounds bounds_at(Bounds local, Point origin) {
    Point low = point_offset(origin, local.min);
    Point high = point_offset(origin, local.max);
    return (Bounds){{round_down(low.x), round_down(low.y), round_down(low.z)},
                    {round_up(high.x), round_up(high.y), round_up(high.z)}};
}

// The box around a turned box.
static inline Bounds bounds_rotate(Bounds local, Quat rotation) {
    Mat3 axes = mat3_from_quat(rotation);
    Vec3 center = mat3_apply(axes, bounds_center(local));
    Vec3 half = mat3_apply(mat3_abs(axes), bounds_half(local));
    float rounding = vec3_largest(vec3_add(vec3_abs(center), half)) * (float)(2.0 * BOUNDS_ROUNDING);
    return bounds_grow((Bounds){vec3_sub(center, half), vec3_add(center, half)}, rounding);
}

static inline Bounds bounds_transform(Bounds local, Pose pose) {
    return bounds_at(bounds_rotate(local, pose.rotation), pose.position);
}

#endif
