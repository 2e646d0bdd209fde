// A centre of mass and an inertia tensor that a definition gives in place of its colliders' own.
#ifndef PHYSICS_BODY_WEIGHING_H
#define PHYSICS_BODY_WEIGHING_H

#include "physd/body.h"
#include "physics/geometry/compound.h"

bool weighing_check(const PhysdBodyDef *def, PhysdError *error);

// Whether either gives anything.
bool weighing_is_involved(const PhysdBodyDef *def, const Compound *compound);

// The hash of the compound that a checked definition needs.
uint64_t weighing_hash(const PhysdBodyDef *def);

// Finishes a compound that has just been built from the definition's colliders.
void weighing_apply(const PhysdBodyDef *def, Compound *compound);

#endif
