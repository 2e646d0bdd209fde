// The rigid motion that best fits a cloud of particles.
#ifndef PHYSICS_SOFT_FIT_H
#define PHYSICS_SOFT_FIT_H

#include "physics/soft/soft.h"

typedef struct Bulk {
    Vec3 center, velocity, spin;
    Symmetric inverse_gyration; // the inverse of the inertia for each kg
} Bulk;

Bulk bulk_of(const Particle *particles, uint32_t count);

// The rotation, found from `guess`, that best lays the settled shape over the particles.
Quat bulk_rotation(const Soft *soft, const Particle *particles, Vec3 center, Quat guess);

// Zero when the matrix has no inverse.
Symmetric symmetric_inverse(Symmetric m);

// Copies the particles out, with their masses and as if none were pinned, and adds a spare one.
void particles_load(const Soft *soft, Particle *particles);

#endif
