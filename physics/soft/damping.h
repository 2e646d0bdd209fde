// What a soft body's `damping` does. It only ever slows deformation, so it keeps both momenta.
#ifndef PHYSICS_SOFT_DAMPING_H
#define PHYSICS_SOFT_DAMPING_H

#include "physics/soft/fit.h"

// One linear solve cannot follow a finite-element body that throws its own particles faster than this, in
// m/s.
#define VIOLENT_SPEED 30.0f

// Finds the run's `vibration` and `damping_seconds`.
void damping_load(PhysdWorld *world, SoftRun *run, float seconds);

// In each substep, once the group's contacts have their impulses.
void damping_rebound(PhysdWorld *world, float seconds);

// Once a tick.
void damping_calm(PhysdWorld *world, const SoftRun *run, const Bulk *bulk);

// Adds a rigid field of velocities to the particles that are free.
static inline void particles_spread(Particle *particles, uint32_t count, Vec3 center, Vec3 velocity,
                                    Vec3 spin) {
    for (Particle *particle = particles; particle < particles + count; particle++) {
        if (particle->inverse_mass > 0.0f) {
            Vec3 swing = vec3_cross(spin, vec3_sub(particle->position, center));
            particle->velocity = vec3_add(particle->velocity, vec3_add(velocity, swing));
        }
    }
}

#endif
