// Cholesky factorisation of a matrix whose rows are stored from their first nonzero to the diagonal.
#ifndef PHYSICS_SOFT_SKYLINE_H
#define PHYSICS_SOFT_SKYLINE_H

#include "physics/base/isa.h"

// Rows start and end at multiples of this many columns, and sums keep this many partial totals, whatever the
// width of a vector.
#define SKYLINE_BLOCK 8

typedef struct Skyline {
    double *numbers;      // the rows left of the diagonal, padded with zeros
    double *diagonal;     // once factorised, its inverse
    const uint32_t *ends; // of each row among the numbers
    uint32_t size;
} Skyline;

static inline uint32_t skyline_round_up(uint32_t count) {
    return (count + SKYLINE_BLOCK - 1) / SKYLINE_BLOCK * SKYLINE_BLOCK;
}

static inline uint32_t skyline_first(const Skyline *matrix, uint32_t row) {
    return skyline_round_up(row) - (matrix->ends[row] - (row > 0 ? matrix->ends[row - 1] : 0));
}

// The number in this column, which is at least the row's first.
static inline double *skyline_at(const Skyline *matrix, uint32_t row, uint32_t column) {
    return matrix->numbers + (matrix->ends[row] - (skyline_round_up(row) - column));
}

// With no vector, factorises in place; false if rounding has left the matrix indefinite. Else solves for the
// vector in place, which is padded to whole blocks.
typedef bool SkylineRunner(const Skyline *matrix, double *vector);
ISA_DECLARE(SkylineRunner, skyline_run);

#endif
