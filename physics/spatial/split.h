// The two ways in which a build divides a run of leaves. Each returns the size of the first part, which is
// neither none nor all of them.
#ifndef PHYSICS_SPATIAL_SPLIT_H
#define PHYSICS_SPATIAL_SPLIT_H

#include "physics/spatial/tree.h"

// Reorders the leaves about the plane that the surface area heuristic prefers.
uint32_t split_by_area(TreeLeaf *leaves, uint32_t count);

// Reorders keys, whose low halves index `leaves`, along a Morton curve, and divides that where it jumps
// furthest. The high halves start as zero and keep the curve between calls. `spare` is as long as `keys`.
uint32_t split_by_curve(const TreeLeaf *leaves, uint64_t *keys, uint64_t *spare, uint32_t count);

#endif
