// Vectors of LANE_COUNT floats, for *.wide.c files. Every operation here gives each lane the bits that
// scalar arithmetic would, so the count of lanes never changes a result.
#ifndef PHYSICS_MATH_LANES_H
#define PHYSICS_MATH_LANES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h> // much quicker to compile
#endif

#ifndef LANE_COUNT
#define LANE_COUNT 4
#endif

// Forced inlining keeps lanes in registers. In a debugging build it would only make compiling take minutes.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define LANES_INLINE static inline __attribute__((always_inline))
#else
#define LANES_INLINE static inline
#endif

typedef float Floats __attribute__((vector_size(4 * LANE_COUNT), may_alias));
typedef int32_t Mask __attribute__((vector_size(4 * LANE_COUNT), may_alias)); // what comparing Floats gives

LANES_INLINE Floats lanes_splat(float value) {
    return value - (Floats){0};
}

LANES_INLINE Floats lanes_select(Mask mask, Floats yes, Floats no) {
    return (Floats)((mask & (Mask)yes) | (~mask & (Mask)no));
}

// The value where the mask is set, and zero elsewhere.
LANES_INLINE Floats lanes_where(Mask mask, Floats value) {
    return (Floats)(mask & (Mask)value);
}

LANES_INLINE Floats lanes_abs(Floats value) {
    return (Floats)((Mask)value & INT32_MAX);
}

#if defined(__x86_64__)

#if LANE_COUNT == 16
#define X86(operation) _mm512_##operation##_ps
#elif LANE_COUNT == 8
#define X86(operation) _mm256_##operation##_ps
#else
#define X86(operation) _mm_##operation##_ps
#endif

// These instructions are defined as compare and select.
LANES_INLINE Floats lanes_min(Floats a, Floats b) {
    return X86(min)(a, b);
}
LANES_INLINE Floats lanes_max(Floats a, Floats b) {
    return X86(max)(a, b);
}
LANES_INLINE Floats lanes_sqrt(Floats value) {
    return X86(sqrt)(value);
}

LANES_INLINE int lanes_any(Mask mask) {
#if LANE_COUNT == 16
    return _mm512_movepi32_mask((__m512i)mask) != 0;
#else
    return X86(movemask)((Floats)mask) != 0;
#endif
}

// Transposes each 4 x 4 block.
LANES_INLINE void lanes_transpose(Floats rows[4]) {
    Floats low_01 = X86(unpacklo)(rows[0], rows[1]);
    Floats high_01 = X86(unpackhi)(rows[0], rows[1]);
    Floats low_23 = X86(unpacklo)(rows[2], rows[3]);
    Floats high_23 = X86(unpackhi)(rows[2], rows[3]);
    rows[0] = X86(shuffle)(low_01, low_23, 0x44);
    rows[1] = X86(shuffle)(low_01, low_23, 0xee);
    rows[2] = X86(shuffle)(high_01, high_23, 0x44);
    rows[3] = X86(shuffle)(high_01, high_23, 0xee);
}

#else

LANES_INLINE Floats lanes_min(Floats a, Floats b) {
    return lanes_select(a < b, a, b);
}
LANES_INLINE Floats lanes_max(Floats a, Floats b) {
    return lanes_select(a > b, a, b);
}

LANES_INLINE Floats lanes_sqrt(Floats value) {
    return (Floats){__builtin_sqrtf(value[0]), __builtin_sqrtf(value[1]), __builtin_sqrtf(value[2]),
                    __builtin_sqrtf(value[3])};
}

LANES_INLINE int lanes_any(Mask mask) {
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
}

LANES_INLINE void lanes_transpose(Floats rows[4]) {
    Floats a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    for (int i = 0; i < 4; i++) {
        rows[i] = (Floats){a[i], b[i], c[i], d[i]};
    }
}

#endif

// An array of records, and the index of one of them for each lane.
typedef struct LaneRecords {
    char *first;
    size_t size;
    const uint32_t *indices;
} LaneRecords;

#define LANE_RECORDS(items, lane_indices) ((LaneRecords){(char *)(items), sizeof *(items), lane_indices})

LANES_INLINE float *lane_record(LaneRecords records, int lane, size_t offset) {
    return (float *)(records.first + records.size * records.indices[lane] + offset);
}

// Four floats from each of the lanes `lane`, `lane + 4` and so on, side by side.
LANES_INLINE Floats lanes_load_blocks(LaneRecords records, int lane, size_t offset) {
#if LANE_COUNT == 16
    __m512 blocks = _mm512_castps128_ps512(_mm_loadu_ps(lane_record(records, lane, offset)));
    blocks = _mm512_insertf32x4(blocks, _mm_loadu_ps(lane_record(records, lane + 4, offset)), 1);
    blocks = _mm512_insertf32x4(blocks, _mm_loadu_ps(lane_record(records, lane + 8, offset)), 2);
    return _mm512_insertf32x4(blocks, _mm_loadu_ps(lane_record(records, lane + 12, offset)), 3);
#elif LANE_COUNT == 8
    __m256 blocks = _mm256_castps128_ps256(_mm_loadu_ps(lane_record(records, lane, offset)));
    return _mm256_insertf128_ps(blocks, _mm_loadu_ps(lane_record(records, lane + 4, offset)), 1);
#else
    Floats block;
    memcpy(&block, lane_record(records, lane, offset), sizeof block);
    return block;
#endif
}

LANES_INLINE void lanes_store_blocks(LaneRecords records, int lane, size_t offset, Floats blocks) {
#if LANE_COUNT == 16
    _mm_storeu_ps(lane_record(records, lane, offset), _mm512_castps512_ps128(blocks));
    _mm_storeu_ps(lane_record(records, lane + 4, offset), _mm512_extractf32x4_ps(blocks, 1));
    _mm_storeu_ps(lane_record(records, lane + 8, offset), _mm512_extractf32x4_ps(blocks, 2));
    _mm_storeu_ps(lane_record(records, lane + 12, offset), _mm512_extractf32x4_ps(blocks, 3));
#elif LANE_COUNT == 8
    _mm_storeu_ps(lane_record(records, lane, offset), _mm256_castps256_ps128(blocks));
    _mm_storeu_ps(lane_record(records, lane + 4, offset), _mm256_extractf128_ps(blocks, 1));
#else
    memcpy(lane_record(records, lane, offset), &blocks, sizeof blocks);
#endif
}

// Four consecutive floats of each lane's record.
typedef struct Row {
    Floats at[4];
} Row;

LANES_INLINE Row lanes_gather(LaneRecords records, size_t offset) {
    Row row = {{lanes_load_blocks(records, 0, offset), lanes_load_blocks(records, 1, offset),
                lanes_load_blocks(records, 2, offset), lanes_load_blocks(records, 3, offset)}};
    lanes_transpose(row.at);
    return row;
}

LANES_INLINE void lanes_scatter(LaneRecords records, size_t offset, Row row) {
    lanes_transpose(row.at);
    lanes_store_blocks(records, 0, offset, row.at[0]);
    lanes_store_blocks(records, 1, offset, row.at[1]);
    lanes_store_blocks(records, 2, offset, row.at[2]);
    lanes_store_blocks(records, 3, offset, row.at[3]);
}

#endif
