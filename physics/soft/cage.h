// Filling a closed mesh with a cage of cells that carries it.
#ifndef PHYSICS_SOFT_CAGE_H
#define PHYSICS_SOFT_CAGE_H

#include "physd/geometry.h"
#include "physics/soft/soft.h"

// As soft_generate. A cage that the collider's geometry has kept is copied instead of being made again.
bool cage_generate(PhysdWorld *world, Soft *soft, const PhysdCollider *collider, PhysdError *error);

bool cage_build(PhysdWorld *world, Soft *soft, const PhysdGeometrySource *source, PhysdError *error);

#endif
