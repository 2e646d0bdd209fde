// As many floats as one register holds of a node's row, and what vector extensions lack to work on them.
#ifndef PHYSICS_SPATIAL_FLOATS_H
#define PHYSICS_SPATIAL_FLOATS_H

#include <stdint.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#define FLOAT_LANES 8
#elif defined(__SSE2__)
#include <xmmintrin.h>
#define FLOAT_LANES 4
#else
#define FLOAT_LANES 4
#endif

typedef float Floats __attribute__((vector_size(FLOAT_LANES * sizeof(float))));
typedef int32_t FloatMask __attribute__((vector_size(FLOAT_LANES * sizeof(float))));

static inline Floats floats_load(const void *source) {
    Floats lanes;
    memcpy(&lanes, source, sizeof lanes);
    return lanes;
}

static inline Floats floats_splat(float value) {
    return value - (Floats){0};
}

// The minimum and maximum are `b` where either is NaN. Signs have one bit for each lane.
#if defined(__AVX2__)
#define floats_min(a, b) ((Floats)_mm256_min_ps(a, b))
#define floats_max(a, b) ((Floats)_mm256_max_ps(a, b))
#define floats_signs(lanes) ((uint32_t)_mm256_movemask_ps((Floats)(lanes)))
#elif defined(__SSE2__)
#define floats_min(a, b) ((Floats)_mm_min_ps(a, b))
#define floats_max(a, b) ((Floats)_mm_max_ps(a, b))
#define floats_signs(lanes) ((uint32_t)_mm_movemask_ps((Floats)(lanes)))
#else
static inline Floats floats_select(FloatMask mask, Floats yes, Floats no) {
    return (Floats)((mask & (FloatMask)yes) | (~mask & (FloatMask)no));
}
static inline Floats floats_min(Floats a, Floats b) {
    return floats_select(a < b, a, b);
}
static inline Floats floats_max(Floats a, Floats b) {
    return floats_select(a > b, a, b);
}
static inline uint32_t float_mask_bits(FloatMask mask) {
    FloatMask bits = (mask >> 31) & (FloatMask){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}
#define floats_signs(lanes) float_mask_bits((FloatMask)(lanes))
#endif

#endif
