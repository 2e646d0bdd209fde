// Convex decomposition: a mesh as hulls that keep its openings.
#ifndef PHYSICS_GEOMETRY_DECOMPOSE_DECOMPOSE_H
#define PHYSICS_GEOMETRY_DECOMPOSE_DECOMPOSE_H

#include "physics/geometry/geometry.h"

// Builds geometry from its checked source. The work is bounded by counting, never by a clock.
bool decomposition_build(PhysdGeometry *geometry, PhysdError *error);

#endif
