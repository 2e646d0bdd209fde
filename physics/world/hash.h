// The hash of a world is a sum over its parts, so what is not awake is summed once and then left alone.
// Parts are known by name, never by index: equal worlds have equal hashes however they came about.
#ifndef PHYSICS_WORLD_HASH_H
#define PHYSICS_WORLD_HASH_H

#include "physics/world/world.h"

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

uint64_t body_definition_hash(const PhysdWorld *world, uint32_t body);

// What a body that is not awake adds to the resting hash.
uint64_t body_hash(const PhysdWorld *world, uint32_t body);

#endif
