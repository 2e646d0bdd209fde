// Measuring between bodies as they stand, whether or not a tick has seen them.
#ifndef PHYSICS_EXPLAIN_NEARNESS_H
#define PHYSICS_EXPLAIN_NEARNESS_H

#include "physics/world/world.h"

// Between the nearest pieces that can collide, with the normal from a to b along world axes. False when
// there are none within `reach`.
bool bodies_distance(const PhysdWorld *world, uint32_t a, uint32_t b, double reach, Nearness *nearest);

#endif
