// Splits along a Morton curve (Lauterbach and others, 2009): one sort serves every level of a build.
#include "physics/spatial/split.h"

#include <string.h>

#define AXIS_BITS 10 // of a code for each axis, and of a digit of the radix sort
#define CELLS (1u << AXIS_BITS)
#define DIGITS 3
#define CODE_SHIFT 32
#define FEW_KEYS 96 // below this, an insertion sort beats clearing the radix sort's counters

static uint32_t key_code(uint64_t key) {
    return (uint32_t)(key >> CODE_SHIFT);
}

static uint32_t key_digit(uint64_t key, int digit) {
    return (key_code(key) >> (digit * AXIS_BITS)) % CELLS;
}

static Vec3 leaf_center(const TreeLeaf *leaves, uint64_t key) {
    return bounds_center(leaves[(uint32_t)key].bounds);
}

typedef uint32_t Cells __attribute__((vector_size(16)));

// Interleaves the bits of a cell's three coordinates.
static uint32_t morton_code(Vec3 place) {
    Vec3 inside = vec3_min(vec3_max(place, vec3_splat(0.0f)), vec3_splat(CELLS - 1));
    Cells bits = {(uint32_t)inside.x, (uint32_t)inside.y, (uint32_t)inside.z};
    bits = (bits | bits << 16) & 0x030000ffu;
    bits = (bits | bits << 8) & 0x0300f00fu;
    bits = (bits | bits << 4) & 0x030c30c3u;
    bits = (bits | bits << 2) & 0x09249249u;
    return bits[0] << 2 | bits[2] << 1 | bits[1];
}

// Cells are cubes, so that a flat crowd is not cut into sheets. False if all have the same centre.
static bool keys_encode(const TreeLeaf *leaves, uint64_t *keys, uint32_t count) {
    Bounds centers = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        centers = bounds_include(centers, leaf_center(leaves, keys[i]));
    }
    float extent = vec3_largest(vec3_sub(centers.max, centers.min));
    if (!(extent > 0.0f)) {
        return false;
    }
    float scale = CELLS / extent;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 place = vec3_scale(vec3_sub(leaf_center(leaves, keys[i]), centers.min), scale);
        keys[i] = (uint64_t)morton_code(place) << CODE_SHIFT | (uint32_t)keys[i];
    }
    return true;
}

static void keys_insertion_sort(uint64_t *keys, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        uint32_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--) {
            keys[at] = keys[at - 1];
        }
        keys[at] = key;
    }
}

static void keys_radix_sort(uint64_t *keys, uint64_t *spare, uint32_t count) {
    uint32_t starts[DIGITS][CELLS] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
#pragma GCC unroll 3
        for (int digit = 0; digit < DIGITS; digit++) {
            starts[digit][key_digit(keys[i], digit)]++;
        }
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        uint32_t total = 0;
        for (uint32_t cell = 0; cell < CELLS; cell++) {
            uint32_t size = starts[digit][cell];
            starts[digit][cell] = total;
            total += size;
        }
        const uint64_t *from = digit % 2 ? spare : keys;
        uint64_t *to = digit % 2 ? keys : spare;
        for (uint32_t i = 0; i < count; i++) {
            to[starts[digit][key_digit(from[i], digit)]++] = from[i];
        }
    }
    memcpy(keys, spare, count * sizeof *keys);
}

uint32_t split_by_curve(const TreeLeaf *leaves, uint64_t *keys, uint64_t *spare, uint32_t count) {
    // A run within one cell gets a curve of its own, so one far-flung body cannot blur all the others.
    if (key_code(keys[0]) == key_code(keys[count - 1]) && keys_encode(leaves, keys, count)) {
        if (count < FEW_KEYS) {
            keys_insertion_sort(keys, count);
        } else {
            keys_radix_sort(keys, spare, count);
        }
    }
    uint32_t differing = key_code(keys[0] ^ keys[count - 1]);
    if (!differing) {
        return count / 2;
    }
    uint32_t highest = 0x80000000u >> __builtin_clz(differing);
    uint32_t last_clear = 0;
    for (uint32_t span = count; span > 1; span -= span / 2) {
        last_clear += key_code(keys[last_clear + span / 2]) & highest ? 0 : span / 2;
    }
    return last_clear + 1;
}
