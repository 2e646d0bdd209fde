// Reading and writing the slots of a tree's nodes.
#ifndef PHYSICS_SPATIAL_NODE_H
#define PHYSICS_SPATIAL_NODE_H

#include "physics/spatial/tree.h"

#define NODE_LEAF 0x80000000u // marks a child that is an item

// What a slot holds.
typedef struct NodeEntry {
    Bounds bounds;
    uint32_t child;
} NodeEntry;

static inline void node_set_slot_bounds(TreeNode *node, uint32_t slot, Bounds bounds) {
    node->min_x[slot] = bounds.min.x;
    node->min_y[slot] = bounds.min.y;
    node->min_z[slot] = bounds.min.z;
    node->max_x[slot] = bounds.max.x;
    node->max_y[slot] = bounds.max.y;
    node->max_z[slot] = bounds.max.z;
}

static inline NodeEntry node_entry(const TreeNode *node, uint32_t slot) {
    return (NodeEntry){tree_slot_bounds(node, slot), node->children[slot]};
}

static inline Bounds node_bounds(const TreeNode *node) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t slot = 0; slot < node->count; slot++) {
        bounds = bounds_union(bounds, tree_slot_bounds(node, slot));
    }
    return bounds;
}

// Fills a slot, and tells the child where it now is.
static inline void node_put(Tree tree, uint32_t index, uint32_t slot, NodeEntry entry) {
    TreeNode *node = &tree.nodes[index];
    node_set_slot_bounds(node, slot, entry.bounds);
    node->children[slot] = entry.child;
    uint32_t place = index * TREE_WIDTH + slot;
    if (!(entry.child & NODE_LEAF)) {
        tree.nodes[entry.child].parent = place;
    } else if (tree.places) {
        tree.places[entry.child & ~NODE_LEAF] = place;
    }
}

static inline void node_append(Tree tree, uint32_t index, NodeEntry entry) {
    node_put(tree, index, tree.nodes[index].count++, entry);
}

// An empty node, from the free ones if there are any.
static inline uint32_t node_allocate(Tree tree) {
    uint32_t index = tree.header->first_free;
    if (index) {
        tree.header->first_free = tree.nodes[index].parent;
    } else {
        index = tree.header->node_count++;
    }
    tree.nodes[index] = (TreeNode){0};
    return index;
}

// Half of the surface area, to which the chance of meeting a random ray is proportional.
static inline float bounds_area(Bounds bounds) {
    Vec3 size = vec3_sub(bounds.max, bounds.min);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

#endif
