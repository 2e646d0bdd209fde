// Cholesky factorisation of a matrix of square blocks, each row of which is stored from its first nonzero to
// the diagonal. It is factorised in doubles and solved in floats, which lose only the root of its condition.
#ifndef PHYSICS_SOFT_SKYLINE_H
#define PHYSICS_SOFT_SKYLINE_H

#include "physics/base/isa.h"

// The side of a block. Sums keep this many partial totals, whatever the width of a vector.
#define SKYLINE_SIDE 8
#define SKYLINE_BLOCK ((size_t)SKYLINE_SIDE * SKYLINE_SIDE)

typedef struct Skyline {
    const uint32_t *starts; // how many blocks come before each row of them, and then how many there are
    uint32_t rows;
    float *factor;
} Skyline;

// The first block of a row of them.
static inline uint32_t skyline_first(const Skyline *matrix, uint32_t row) {
    return row + 1 - (matrix->starts[row + 1] - matrix->starts[row]);
}

// Where a number of the matrix is, before it is factorised: each block is stored by columns.
static inline size_t skyline_index(const Skyline *matrix, uint32_t row, uint32_t column) {
    uint32_t block_row = row / SKYLINE_SIDE;
    size_t skipped = matrix->starts[block_row] - skyline_first(matrix, block_row);
    return skipped * SKYLINE_BLOCK + (size_t)column * SKYLINE_SIDE + row % SKYLINE_SIDE;
}

// Overwrites the lower triangle that it is given. False if rounding has left the matrix indefinite.
typedef bool SkylineFactorizer(const Skyline *matrix, double *numbers);
ISA_DECLARE(SkylineFactorizer, skyline_factorize);

// In place. The vector is padded to whole blocks.
typedef void SkylineSolver(const Skyline *matrix, float *vector);
ISA_DECLARE(SkylineSolver, skyline_solve);

#endif
