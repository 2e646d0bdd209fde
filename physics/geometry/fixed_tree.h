// A tree that is built once and owns its memory.
#ifndef PHYSICS_GEOMETRY_FIXED_TREE_H
#define PHYSICS_GEOMETRY_FIXED_TREE_H

#include "physics/spatial/tree.h"

// May reorder `leaves`. False when memory runs out.
bool fixed_tree_build(Tree *tree, TreeLeaf *leaves, uint32_t count);

// Both accept a tree of all zeros.
size_t fixed_tree_bytes(Tree tree);
void fixed_tree_free(Tree tree);

#endif
