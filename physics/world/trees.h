// Keeping the broad phase's two trees in step with the bodies.
#ifndef PHYSICS_WORLD_TREES_H
#define PHYSICS_WORLD_TREES_H

#include "physics/world/world.h"

static inline bool body_has_leaf(const PhysdWorld *world, uint32_t body) {
    return world_body(world, body)->enabled && world_body_compound(world, body)->piece_count > 0;
}

// Leaves wait until trees_update, so that many can be built at once rather than inserted one by one.
void leaf_add(PhysdWorld *world, uint32_t body);
void leaf_remove(PhysdWorld *world, uint32_t body);

// Puts in the waiting leaves, and rebuilds a tree that edits or movement have worn out.
void trees_update(PhysdWorld *world);

#endif
