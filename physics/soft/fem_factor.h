// A body's system as built, factorised once and kept. Turned with the body, it is nearly the system of the
// moment.
#ifndef PHYSICS_SOFT_FEM_FACTOR_H
#define PHYSICS_SOFT_FEM_FACTOR_H

#include "physics/soft/soft.h"

typedef struct Fem {
    PhysdWorld *world;
    const Soft *soft;
    FemBody *body;
    Particle *particles;
    FemParticle *kept;
    uint32_t count; // of particles
} Fem;

Fem fem_of(PhysdWorld *world, const SoftRun *run);

// A hash of all that the factor depends on.
uint64_t fem_factor_key(const Fem *fem);

// Found by the body's key, or made. It lasts until the next call.
FemFactor fem_factor(const Fem *fem);

// The velocities that these impulses give, which may be the same array.
void fem_factor_solve(const Fem *fem, const FemFactor *factor, const Point *impulses, Point *velocities);

// Of the shape functions of a cell's four corners.
static inline void cell_gradients(const SoftCell *cell, Point gradients[4]) {
    for (int i = 0; i < 3; i++) {
        gradients[i + 1] = point_from(cell->gradients[i]);
    }
    gradients[0] = point_scale(point_add(point_add(gradients[1], gradients[2]), gradients[3]), -1.0);
}

#endif
