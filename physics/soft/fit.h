// The rigid motion that best fits a cloud of particles.
#ifndef PHYSICS_SOFT_FIT_H
#define PHYSICS_SOFT_FIT_H

#include "physics/soft/soft.h"

typedef struct Bulk {
    Vec3 center, velocity, spin;
    Symmetric inverse_gyration; // the inverse of the inertia for each kg
} Bulk;

Bulk bulk_of(const Particle *particles, uint32_t count);

// Adds a times the transpose of b.
static inline void covariance_add(Point columns[3], Point a, Vec3 b) {
    columns[0] = point_add_scaled(columns[0], a, b.x);
    columns[1] = point_add_scaled(columns[1], a, b.y);
    columns[2] = point_add_scaled(columns[2], a, b.z);
}

// The rotation, found from `guess`, that best lays each b of a covariance over its a.
Quat covariance_rotation(const Point columns[3], Quat guess);

// For the bulk of particles that are not in one array. All are weighted by mass.
typedef struct BulkSums {
    double mass;
    Point center, velocity, momentum, moments[3];
} BulkSums;

static inline void bulk_add(BulkSums *sums, Vec3 position, Vec3 velocity, float mass) {
    Point weighted = point_scale(point_from(position), mass);
    sums->mass += mass;
    sums->center = point_add(sums->center, weighted);
    sums->velocity = point_add_scaled(sums->velocity, point_from(velocity), mass);
    sums->momentum = point_add(sums->momentum, point_cross(weighted, point_from(velocity)));
    covariance_add(sums->moments, weighted, position);
}

Bulk bulk_from(const BulkSums *sums);

// The rotation, found from `guess`, that best lays the settled shape over the particles.
Quat bulk_rotation(const Soft *soft, const Particle *particles, Vec3 center, Quat guess);

// Zero when the matrix has no inverse.
Symmetric symmetric_inverse(Symmetric m);

// Copies the particles out, with their masses and as if none were pinned, and adds a spare one.
void particles_load(const Soft *soft, Particle *particles);

#endif
