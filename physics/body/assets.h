// The compounds that a world's bodies use. Bodies with equal colliders share one.
#ifndef PHYSICS_BODY_ASSETS_H
#define PHYSICS_BODY_ASSETS_H

#include "physics/world/world.h"

// Takes a use of the compound for a checked body, building it if need be. NONE if a collider is not valid.
uint32_t asset_acquire(PhysdWorld *world, const PhysdBodyDef *def, PhysdError *error);
void asset_drop(PhysdWorld *world, uint32_t index);

// For an array of assets that is being copied, or freed.
void assets_retain(const RawArray *assets);
void assets_release(const RawArray *assets);

#endif
