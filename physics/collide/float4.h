// Four floats at a time. The width is fixed and every operation is plain IEEE, so all machines agree.
#ifndef PHYSICS_COLLIDE_FLOAT4_H
#define PHYSICS_COLLIDE_FLOAT4_H

#include "physics/math/vector.h"

#include <string.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

typedef float Float4 __attribute__((vector_size(16)));
typedef int32_t Mask4 __attribute__((vector_size(16)));

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// Two lanes of a, and then two of b.
#ifdef __SSE__
#define FLOAT4_PICK(a, b, i, j, k, l) _mm_shuffle_ps(a, b, _MM_SHUFFLE(l, k, j, i))
#else
#define FLOAT4_PICK(a, b, i, j, k, l) ((Float4){(a)[i], (a)[j], (b)[k], (b)[l]})
#endif

static inline Float4 float4_load(const void *source) {
    Float4 lanes;
    memcpy(&lanes, source, sizeof lanes);
    return lanes;
}
static inline Float4 float4_splat(float value) {
    return (Float4){value, value, value, value};
}
static inline Float4 float4_from(Vec3 v) {
    return (Float4){v.x, v.y, v.z, 0.0f};
}
static inline Vec3 float4_vec3(Float4 v) {
    return (Vec3){v[0], v[1], v[2]};
}
static inline Float4 float4_abs(Float4 v) {
    return (Float4)((Mask4)v & INT32_MAX);
}

// Negates the lanes in which `sign` has its sign bit set.
static inline Float4 float4_flip(Float4 v, Float4 sign) {
    return (Float4)((Mask4)v ^ ((Mask4)sign & INT32_MIN));
}

static inline Float4 float4_select(Mask4 mask, Float4 yes, Float4 no) {
    return (Float4)((mask & (Mask4)yes) | (~mask & (Mask4)no));
}

// SSE's instructions are exactly compare-and-select, but compilers do not find them from that.
#ifdef __SSE__
static inline Float4 float4_min(Float4 a, Float4 b) {
    return _mm_min_ps(a, b);
}
static inline Float4 float4_max(Float4 a, Float4 b) {
    return _mm_max_ps(a, b);
}
static inline Float4 float4_sqrt(Float4 v) {
    return _mm_sqrt_ps(v);
}
static inline uint32_t mask4_bits(Mask4 mask) {
    return (uint32_t)_mm_movemask_ps((Float4)mask);
}
#else
static inline Float4 float4_min(Float4 a, Float4 b) {
    return float4_select(a < b, a, b);
}
static inline Float4 float4_max(Float4 a, Float4 b) {
    return float4_select(a > b, a, b);
}
static inline Float4 float4_sqrt(Float4 v) {
    return (Float4){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
}
static inline uint32_t mask4_bits(Mask4 mask) {
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}
#endif

// The greatest lane, in every lane.
static inline Float4 float4_greatest(Float4 v) {
    Float4 pairs = float4_max(v, (Float4){v[2], v[3], v[0], v[1]});
    return float4_max(pairs, (Float4){pairs[1], pairs[0], pairs[3], pairs[2]});
}

// With the first three lanes as x, y and z: y z x, and z x y.
static inline Float4 float4_next(Float4 v) {
    return (Float4){v[1], v[2], v[0], v[3]};
}
static inline Float4 float4_previous(Float4 v) {
    return (Float4){v[2], v[0], v[1], v[3]};
}

// The greatest of many values that are offered four at a time, and its index. Indices are held as floats.
typedef struct Furthest {
    Float4 values, indices;
} Furthest;

static inline Furthest furthest_start(void) {
    return (Furthest){float4_splat(-INFINITY), float4_splat(0.0f)};
}

// `first` may not be below that of an earlier offer.
static inline void furthest_offer(Furthest *furthest, Float4 values, uint32_t first) {
    Float4 indices = (Float4){0.0f, 1.0f, 2.0f, 3.0f} + (float)(int32_t)first;
    furthest->indices = float4_max((Float4)((values > furthest->values) & (Mask4)indices), furthest->indices);
    furthest->values = float4_max(values, furthest->values);
}

static inline uint32_t furthest_index(Furthest furthest) {
    Mask4 best = furthest.values == float4_greatest(furthest.values);
    return (uint32_t)(int32_t)float4_greatest((Float4)(best & (Mask4)furthest.indices))[0];
}

// The lowest of some bits, which may not all be clear.
static inline int bits_first(uint32_t bits) {
    return __builtin_ctz(bits);
}

#endif
