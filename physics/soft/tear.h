// Tearing under load.
#ifndef PHYSICS_SOFT_TEAR_H
#define PHYSICS_SOFT_TEAR_H

#include "physics/world/world.h"

// React: tears the bodies that this tick moved, where their edges are loaded past a threshold.
void softs_tear(PhysdWorld *world);

#endif
