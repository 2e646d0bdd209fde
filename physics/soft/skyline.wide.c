// The loops of the skyline factorisation and its solves.
#include "physics/soft/skyline.h"
#include "physics/math/lanes.h"

#include <math.h>

#define WIDTH (LANE_COUNT / 2)
#define VECTORS (SKYLINE_BLOCK / WIDTH)

typedef double Doubles __attribute__((vector_size(8 * WIDTH), may_alias, aligned(8)));

LANES_INLINE double dot(const double *a, const double *b, uint32_t count) {
    union {
        Doubles vectors[VECTORS];
        double at[SKYLINE_BLOCK];
    } sums = {0};
    for (uint32_t i = 0; i < count; i += SKYLINE_BLOCK) {
#pragma GCC unroll 4
        for (int v = 0; v < VECTORS; v++) {
            sums.vectors[v] += ((const Doubles *)(a + i))[v] * ((const Doubles *)(b + i))[v];
        }
    }
    const double *s = sums.at;
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

static bool factorize(const Skyline *matrix) {
    for (uint32_t row = 0; row < matrix->size; row++) {
        uint32_t first = skyline_first(matrix, row);
        for (uint32_t column = first; column < row; column++) {
            uint32_t other = skyline_first(matrix, column);
            uint32_t from = first > other ? first : other;
            double known = dot(skyline_at(matrix, row, from), skyline_at(matrix, column, from),
                               skyline_round_up(column) - from);
            double *entry = skyline_at(matrix, row, column);
            *entry = (*entry - known) * matrix->diagonal[column];
        }
        const double *entries = skyline_at(matrix, row, first);
        double pivot = matrix->diagonal[row] - dot(entries, entries, skyline_round_up(row) - first);
        if (!(pivot > 0.0)) {
            return false;
        }
        matrix->diagonal[row] = 1.0 / sqrt(pivot);
    }
    return true;
}

static void solve(const Skyline *matrix, double *vector) {
    for (uint32_t row = 0; row < matrix->size; row++) {
        uint32_t first = skyline_first(matrix, row);
        double known = dot(skyline_at(matrix, row, first), vector + first, skyline_round_up(row) - first);
        vector[row] = (vector[row] - known) * matrix->diagonal[row];
    }
    for (uint32_t row = matrix->size; row-- > 0;) {
        uint32_t first = skyline_first(matrix, row);
        const Doubles *entries = (const Doubles *)skyline_at(matrix, row, first);
        Doubles *rest = (Doubles *)(vector + first);
        double found = vector[row] * matrix->diagonal[row];
        for (uint32_t i = 0; i < (skyline_round_up(row) - first) / WIDTH; i++) {
            rest[i] -= entries[i] * found;
        }
        vector[row] = found;
    }
}

bool ISA_SYMBOL(skyline_run)(const Skyline *matrix, double *vector) {
    if (vector == NULL) {
        return factorize(matrix);
    }
    solve(matrix, vector);
    return true;
}
