// The volume that a closed body's faces enclose, for both solvers to hold. All is six times its true size.
#ifndef PHYSICS_SOFT_VOLUME_H
#define PHYSICS_SOFT_VOLUME_H

#include "physics/collide/float4.h"
#include "physics/soft/soft.h"

// Returns the volume, and writes its gradient at each particle.
float volume_gradients(const Soft *soft, const Particle *particles, Float4 *gradients);

// The fastest that it may be brought to what is wanted, from the sum of those gradients' squares.
float volume_fastest(const Soft *soft, float squared_gradients);

#endif
