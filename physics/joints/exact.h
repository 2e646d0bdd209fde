// The exact state of joints and movers: the joints' slots, then what each joint and each mover carries.
#ifndef PHYSICS_JOINTS_EXACT_H
#define PHYSICS_JOINTS_EXACT_H

#include "physics/base/codec.h"
#include "physics/world/world.h"

void joints_export(Codec *codec, const PhysdWorld *world);

// Gives a world that has only bodies the joints and movers of `rebuilt`, whose bodies are `ids` here. Damage
// fails the codec; anything else returns false.
bool joints_import(PhysdWorld *world, Codec *codec, const PhysdWorld *rebuilt, const PhysdBodyId *ids,
                   PhysdError *error);

#endif
