// What the finite-element solver keeps in a world's scratch. None of it changes a result.
#ifndef PHYSICS_SOFT_FEM_WORK_H
#define PHYSICS_SOFT_FEM_WORK_H

#include "physics/base/array.h"
#include "physics/math/rotation.h"

// Columns, in doubles.
typedef struct Matrix {
    Point x, y, z;
} Matrix;

// The Cholesky factor of a body's system as built, in the scratch's pools.
typedef struct FemFactor {
    uint64_t key;     // of all that it depends on
    uint32_t size;    // unknowns; 0 if the system is not factorised
    uint32_t numbers; // where its rows start
    uint32_t indices; // where each particle's place starts, followed by each row's end
} FemFactor;

typedef struct FemBody {
    uint64_t key;
    double shear, bulk;      // 2 mu and lambda, Pa
    double seconds, viscous; // h, and h + damping
    Matrix turn;             // of the body as a whole
    float local; // the most that an elastic mode answers an impulse, as a share of a free particle's
    bool pinned;
    double mass, first_change;
    Point center;
    Matrix inverse_inertia;
} FemBody;

typedef struct FemParticle {
    Vec3 last;    // velocity, when this solver last left it
    Vec3 unheld;  // velocity, before contacts
    Vec3 changes; // of velocity, by contacts alone
} FemParticle;

typedef struct FemKnot {
    uint32_t slot; // of its rigid end
    Vec3 arm;
    Point lack, direction, response, impulse, total;
} FemKnot;

typedef struct FemScratch {
    ARRAY(FemKnot) knots;
    ARRAY(FemBody) bodies; // by run
    ARRAY(FemParticle) particles;
    ARRAY(Matrix) turned; // by cell: its gradients along world axes
    ARRAY(Point) vectors;
    ARRAY(double) ordered;
    ARRAY(FemFactor) factors;
    ARRAY(double) numbers;
    IndexArray indices;
} FemScratch;

#define FEM_SCRATCH_ARRAYS(X) \
    X(soft.fem.knots)         \
    X(soft.fem.bodies)        \
    X(soft.fem.particles)     \
    X(soft.fem.turned)        \
    X(soft.fem.vectors)       \
    X(soft.fem.ordered)       \
    X(soft.fem.factors)       \
    X(soft.fem.numbers)       \
    X(soft.fem.indices)

static inline Point matrix_apply(const Matrix *m, Point v) {
    return point_add_scaled(point_add_scaled(point_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

static inline Point matrix_apply_transposed(const Matrix *m, Point v) {
    return (Point){point_dot(m->x, v), point_dot(m->y, v), point_dot(m->z, v)};
}

// The inverse, transposed and times the determinant.
static inline Matrix matrix_cofactors(const Matrix *m) {
    return (Matrix){point_cross(m->y, m->z), point_cross(m->z, m->x), point_cross(m->x, m->y)};
}

static inline Matrix matrix_scale(const Matrix *m, double s) {
    return (Matrix){point_scale(m->x, s), point_scale(m->y, s), point_scale(m->z, s)};
}

static inline Matrix matrix_add(const Matrix *a, const Matrix *b) {
    return (Matrix){point_add(a->x, b->x), point_add(a->y, b->y), point_add(a->z, b->z)};
}

#endif
