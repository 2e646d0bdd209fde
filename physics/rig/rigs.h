// What a tick needs of rigs.
#ifndef PHYSICS_RIG_RIGS_H
#define PHYSICS_RIG_RIGS_H

#include "physd/base.h"

// React: once every body is where it ends the tick, animates the rigs and steps their parts.
void rigs_step(PhysdWorld *world);

#endif
