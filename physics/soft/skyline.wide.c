// The loops of the skyline factorisation and its solves. With D for a row's diagonal block of the Cholesky
// factor L, what is kept is -D^-1 L left of the diagonal and D^-1 on it, each block by rows.
#include "physics/soft/skyline.h"
#include "physics/math/lanes.h"

#include <math.h>

// Smaller numbers than this share of their row's diagonal are dropped, before they become slow denormals.
#define NEGLIGIBLE 1e-12

// A side of a block is this many vectors of floats, and twice as many of doubles.
#define PARTS (LANE_COUNT < SKYLINE_SIDE ? 2 : 1)
#define WIDTH (SKYLINE_SIDE / PARTS)
#define EACH_OF(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < (count); (i)++)

typedef float Singles __attribute__((vector_size(4 * WIDTH), may_alias));
typedef double Doubles __attribute__((vector_size(4 * WIDTH), may_alias));

typedef union Column {
    Doubles parts[2 * PARTS];
    double at[SKYLINE_SIDE];
} __attribute__((may_alias)) Column;

// Indexed by the column of the whole matrix.
static Column *columns_of(const Skyline *matrix, double *numbers, uint32_t row) {
    return (Column *)(numbers + skyline_index(matrix, row * SKYLINE_SIDE, 0));
}

static bool row_factorize(const Skyline *matrix, double *numbers, uint32_t row) {
    Column *own = columns_of(matrix, numbers, row);
    uint32_t first = skyline_first(matrix, row);
    for (uint32_t column = first * SKYLINE_SIDE; column < (row + 1) * SKYLINE_SIDE; column++) {
        uint32_t above = column / SKYLINE_SIDE, within = column % SKYLINE_SIDE;
        const Column *other = columns_of(matrix, numbers, above);
        uint32_t other_first = skyline_first(matrix, above);
        Column sum = own[column];
        for (uint32_t k = (first > other_first ? first : other_first) * SKYLINE_SIDE; k < column; k++) {
            EACH_OF(part, (size_t)2 * PARTS) {
                sum.parts[part] -= own[k].parts[part] * other[k].at[within];
            }
        }
        own[column] = sum;
        if (above == row && !(own[column].at[within] > 0.0)) {
            return false;
        }
        double scale = 1.0 / (above == row ? sqrt(own[column].at[within]) : other[column].at[within]);
        for (uint32_t i = 0; i < SKYLINE_SIDE; i++) {
            own[column].at[i] = above < row || i >= within ? own[column].at[i] * scale : 0.0;
        }
    }
    return true;
}

static void row_keep(const Skyline *matrix, double *numbers, uint32_t row) {
    const Column *own = columns_of(matrix, numbers, row);
    const Column *diagonal = own + (size_t)row * SKYLINE_SIDE;
    float *kept = matrix->factor + (matrix->starts[row] - skyline_first(matrix, row)) * SKYLINE_BLOCK;
    for (uint32_t column = skyline_first(matrix, row) * SKYLINE_SIDE; column < (row + 1) * SKYLINE_SIDE;
         column++) {
        uint32_t block = column / SKYLINE_SIDE, within = column % SKYLINE_SIDE;
        double found[SKYLINE_SIDE];
        for (uint32_t i = 0; i < SKYLINE_SIDE; i++) {
            double rest = block < row ? -own[column].at[i] : (double)(i == within);
            for (uint32_t k = 0; k < i; k++) {
                rest -= diagonal[k].at[i] * found[k];
            }
            found[i] = rest / diagonal[i].at[i];
            kept[block * SKYLINE_BLOCK + (size_t)i * SKYLINE_SIDE + within] =
                block == row || fabs(found[i]) > NEGLIGIBLE ? (float)found[i] : 0.0f;
        }
    }
}

bool ISA_SYMBOL(skyline_factorize)(const Skyline *matrix, double *numbers) {
    for (uint32_t row = 0; row < matrix->rows; row++) {
        if (!row_factorize(matrix, numbers, row)) {
            return false;
        }
        row_keep(matrix, numbers, row);
    }
    return true;
}

static void row_forward(const Singles *block, uint32_t count, Singles *from, float *found) {
    union {
        Singles parts[PARTS];
        float at[SKYLINE_SIDE];
    } totals[SKYLINE_SIDE];
    EACH_OF(part, PARTS) {
        Singles sums[SKYLINE_SIDE] = {0};
        for (size_t k = 0; k < count; k++) {
            EACH_OF(i, SKYLINE_SIDE) {
                sums[i] += block[(k * SKYLINE_SIDE + i) * PARTS + part] * from[k * PARTS + part];
            }
        }
        EACH_OF(i, SKYLINE_SIDE) {
            totals[i].parts[part] = sums[i];
        }
    }
    EACH_OF(i, SKYLINE_SIDE) {
        const float *s = totals[i].at;
        found[i] = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
    }
}

static void row_backward(const Singles *block, uint32_t count, Singles *from, float *own) {
    Singles by[SKYLINE_SIDE];
    EACH_OF(i, SKYLINE_SIDE) {
        by[i] = own[i] - (Singles){0};
    }
    memset(own, 0, SKYLINE_SIDE * sizeof *own);
    for (size_t k = count; k-- > 0;) {
        EACH_OF(part, PARTS) {
            Singles terms[SKYLINE_SIDE];
            EACH_OF(i, SKYLINE_SIDE) {
                terms[i] = block[(k * SKYLINE_SIDE + i) * PARTS + part] * by[i];
            }
            from[k * PARTS + part] += ((terms[0] + terms[1]) + (terms[2] + terms[3])) +
                                      ((terms[4] + terms[5]) + (terms[6] + terms[7]));
        }
    }
}

void ISA_SYMBOL(skyline_solve)(const Skyline *matrix, float *vector) {
    for (uint32_t i = 0; i < 2 * matrix->rows; i++) {
        uint32_t row = i < matrix->rows ? i : 2 * matrix->rows - 1 - i;
        uint32_t first = skyline_first(matrix, row);
        const Singles *blocks = (const Singles *)(matrix->factor + matrix->starts[row] * SKYLINE_BLOCK);
        Singles *from = (Singles *)(vector + (size_t)first * SKYLINE_SIDE);
        float *own = vector + (size_t)row * SKYLINE_SIDE;
        if (i < matrix->rows) {
            row_forward(blocks, row + 1 - first, from, own);
        } else {
            row_backward(blocks, row + 1 - first, from, own);
        }
    }
}
