// Three-vectors, quaternions and symmetric matrices with one in each lane.
#ifndef PHYSICS_MATH_LANE_VECTORS_H
#define PHYSICS_MATH_LANE_VECTORS_H

#include "physd/base.h"
#include "physics/math/lanes.h"

typedef struct Vec3s {
    Floats x, y, z;
} Vec3s;

#define VEC3S_ZERO ((Vec3s){(Floats){0}, (Floats){0}, (Floats){0}})

typedef struct Quats {
    Vec3s vector;
    Floats w;
} Quats;

typedef struct Symmetrics {
    Floats xx, xy, xz, yy, yz, zz;
} Symmetrics;

LANES_INLINE Vec3s row_vector(Row row) {
    return (Vec3s){row.at[0], row.at[1], row.at[2]};
}
LANES_INLINE Quats row_quats(Row row) {
    return (Quats){row_vector(row), row.at[3]};
}
LANES_INLINE Row row_of(Vec3s vector, Floats last) {
    return (Row){{vector.x, vector.y, vector.z, last}};
}

LANES_INLINE Vec3s vec3s_add(Vec3s a, Vec3s b) {
    return (Vec3s){a.x + b.x, a.y + b.y, a.z + b.z};
}
LANES_INLINE Vec3s vec3s_sub(Vec3s a, Vec3s b) {
    return (Vec3s){a.x - b.x, a.y - b.y, a.z - b.z};
}
LANES_INLINE Vec3s vec3s_mul(Vec3s a, Vec3s b) {
    return (Vec3s){a.x * b.x, a.y * b.y, a.z * b.z};
}
LANES_INLINE Vec3s vec3s_scale(Vec3s v, Floats s) {
    return (Vec3s){v.x * s, v.y * s, v.z * s};
}
LANES_INLINE Vec3s vec3s_negate(Vec3s v) {
    return (Vec3s){-v.x, -v.y, -v.z};
}

LANES_INLINE Vec3s vec3s_abs(Vec3s v) {
    return (Vec3s){lanes_abs(v.x), lanes_abs(v.y), lanes_abs(v.z)};
}
LANES_INLINE Vec3s vec3s_min(Vec3s a, Vec3s b) {
    return (Vec3s){lanes_min(a.x, b.x), lanes_min(a.y, b.y), lanes_min(a.z, b.z)};
}
LANES_INLINE Vec3s vec3s_max(Vec3s a, Vec3s b) {
    return (Vec3s){lanes_max(a.x, b.x), lanes_max(a.y, b.y), lanes_max(a.z, b.z)};
}
LANES_INLINE PhysdVec3 vec3s_lane(Vec3s v, uint32_t lane) {
    return (PhysdVec3){v.x[lane], v.y[lane], v.z[lane]};
}

// a + b s
LANES_INLINE Vec3s vec3s_add_scaled(Vec3s a, Vec3s b, Floats s) {
    return (Vec3s){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

LANES_INLINE Floats vec3s_dot(Vec3s a, Vec3s b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
LANES_INLINE Vec3s vec3s_cross(Vec3s a, Vec3s b) {
    return (Vec3s){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
LANES_INLINE Mask vec3s_differ(Vec3s a, Vec3s b) {
    return (a.x != b.x) | (a.y != b.y) | (a.z != b.z);
}
LANES_INLINE Vec3s vec3s_select(Mask mask, Vec3s yes, Vec3s no) {
    return (Vec3s){lanes_select(mask, yes.x, no.x), lanes_select(mask, yes.y, no.y),
                   lanes_select(mask, yes.z, no.z)};
}

// As vec3_perpendicular.
LANES_INLINE Vec3s vec3s_perpendicular(Vec3s n) {
    Floats sign = lanes_select(n.z < 0.0f, lanes_splat(-1.0f), lanes_splat(1.0f));
    Floats a = -1.0f / (sign + n.z);
    return (Vec3s){1.0f + sign * n.x * n.x * a, sign * n.x * n.y * a, -sign * n.x};
}

// 1 / value, or 0 where that would be meaningless.
LANES_INLINE Floats lanes_inverse_or_zero(Floats value) {
    return lanes_where(value > 1e-37f, 1.0f / value);
}

LANES_INLINE Quats quats_conjugate(Quats q) {
    return (Quats){vec3s_negate(q.vector), q.w};
}

// Turns by b, then by a.
LANES_INLINE Quats quats_mul(Quats a, Quats b) {
    Vec3s vector =
        vec3s_add_scaled(vec3s_add_scaled(vec3s_cross(a.vector, b.vector), b.vector, a.w), a.vector, b.w);
    return (Quats){vector, a.w * b.w - vec3s_dot(a.vector, b.vector)};
}

LANES_INLINE Quats quats_normalize(Quats q) {
    Floats scale = 1.0f / lanes_sqrt(vec3s_dot(q.vector, q.vector) + q.w * q.w);
    return (Quats){vec3s_scale(q.vector, scale), q.w * scale};
}

LANES_INLINE Vec3s quats_rotate(Quats q, Vec3s v) {
    Vec3s inner = vec3s_add_scaled(vec3s_cross(q.vector, v), v, q.w);
    return vec3s_add_scaled(v, vec3s_cross(q.vector, inner), lanes_splat(2.0f));
}

typedef struct Mat3s {
    Vec3s x, y, z; // columns
} Mat3s;

LANES_INLINE Mat3s mat3s_from_quats(Quats q) {
    Vec3s doubled = vec3s_add(q.vector, q.vector);
    Vec3s squares = vec3s_mul(doubled, q.vector);
    Vec3s skew = vec3s_scale(doubled, q.w);
    Floats xy = doubled.x * q.vector.y;
    Floats xz = doubled.x * q.vector.z;
    Floats yz = doubled.y * q.vector.z;
    return (Mat3s){{1.0f - (squares.y + squares.z), xy + skew.z, xz - skew.y},
                   {xy - skew.z, 1.0f - (squares.x + squares.z), yz + skew.x},
                   {xz + skew.y, yz - skew.x, 1.0f - (squares.x + squares.y)}};
}

LANES_INLINE Vec3s mat3s_apply(const Mat3s *m, Vec3s v) {
    return vec3s_add_scaled(vec3s_add_scaled(vec3s_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

LANES_INLINE Vec3s symmetrics_apply(const Symmetrics *m, Vec3s v) {
    return (Vec3s){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                   m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

// R D R^T
LANES_INLINE Symmetrics symmetrics_from_axes(const Mat3s *r, Vec3s diagonal) {
    Mat3s scaled = {vec3s_scale(r->x, diagonal.x), vec3s_scale(r->y, diagonal.y),
                    vec3s_scale(r->z, diagonal.z)};
    Vec3s x = mat3s_apply(&scaled, (Vec3s){r->x.x, r->y.x, r->z.x});
    Vec3s y = mat3s_apply(&scaled, (Vec3s){r->x.y, r->y.y, r->z.y});
    Vec3s z = mat3s_apply(&scaled, (Vec3s){r->x.z, r->y.z, r->z.z});
    return (Symmetrics){x.x, x.y, x.z, y.y, y.z, z.z};
}

LANES_INLINE Symmetrics symmetrics_add(const Symmetrics *a, const Symmetrics *b) {
    return (Symmetrics){a->xx + b->xx, a->xy + b->xy, a->xz + b->xz,
                        a->yy + b->yy, a->yz + b->yz, a->zz + b->zz};
}

LANES_INLINE Symmetrics symmetrics_scale(Symmetrics m, Floats s) {
    return (Symmetrics){m.xx * s, m.xy * s, m.xz * s, m.yy * s, m.yz * s, m.zz * s};
}

#endif
