// A wide bounding-volume tree over numbered boxes: the broad phase, and the index of meshes and compounds.
// Its layout may never affect a result, so callers must not depend on the order of visits.
#ifndef PHYSICS_SPATIAL_TREE_H
#define PHYSICS_SPATIAL_TREE_H

#include "physics/math/bounds.h"

#define TREE_WIDTH 8

// A build is at most 24 levels deep, and each level that inserts add takes three times as many as the last.
#define TREE_MAX_DEPTH 64

// Node 0 is the root. A place is a node's index times the width, plus a slot.
typedef struct TreeNode {
    _Alignas(64) float min_x[TREE_WIDTH];
    float min_y[TREE_WIDTH], min_z[TREE_WIDTH];
    float max_x[TREE_WIDTH], max_y[TREE_WIDTH], max_z[TREE_WIDTH];
    uint32_t children[TREE_WIDTH]; // a node's index, or an item with the top bit set
    uint32_t parent;               // the place that holds this node; in a free node, the next free one
    uint32_t count;                // of the slots in use, which come first
} TreeNode;

// Plain numbers, so that a world can keep them with the rest of its state. All zero is an empty tree.
typedef struct TreeHeader {
    uint32_t node_count; // nodes in use or free; the owner copies this many
    uint32_t leaf_count;
    uint32_t first_free; // 0 when there is none
    float swelling;      // the sum of the nodes' relative growth in area since the last build
    float wear;          // what edits have cost since then, in leaves' worth of building
} TreeHeader;

// The owner provides the storage; no function here allocates. Items are numbers below 2^31.
typedef struct Tree {
    TreeHeader *header;
    TreeNode *nodes;
    uint32_t *places; // by item: where its leaf is. NULL for a tree that is never edited
} Tree;

typedef struct TreeLeaf {
    Bounds bounds;
    uint32_t item;
} TreeLeaf;

typedef enum TreeQuality {
    TREE_QUICK,   // for a tree that is soon built again
    TREE_CAREFUL, // for one that is queried for a long time
} TreeQuality;

// Room for the nodes of a build, and the scratch bytes that it needs. Most builds use under a third of
// that room, so an owner that keeps the tree should shrink it to `node_count`.
uint32_t tree_node_limit(uint32_t leaf_count);
size_t tree_scratch_size(uint32_t leaf_count);

// Replaces the tree. May reorder `leaves`.
void tree_build(Tree tree, TreeLeaf *leaves, uint32_t count, TreeQuality quality, void *scratch);

// Needs room for TREE_INSERT_NODES more nodes, though on average it takes a fraction of one.
#define TREE_INSERT_NODES (TREE_MAX_DEPTH + 1)
void tree_insert(Tree tree, uint32_t item, Bounds bounds);
void tree_remove(Tree tree, uint32_t item);

// Gives a leaf new bounds where it is, and enlarges its ancestors. For short moves.
void tree_update(Tree tree, uint32_t item, Bounds bounds);

static inline Bounds tree_slot_bounds(const TreeNode *node, uint32_t slot) {
    return (Bounds){{node->min_x[slot], node->min_y[slot], node->min_z[slot]},
                    {node->max_x[slot], node->max_y[slot], node->max_z[slot]}};
}
static inline Bounds tree_leaf_bounds(Tree tree, uint32_t item) {
    return tree_slot_bounds(&tree.nodes[tree.places[item] / TREE_WIDTH], tree.places[item] % TREE_WIDTH);
}

// True once edits have cost about as much as building again would. Writing out the leaves prepares that.
bool tree_is_worn(Tree tree);
void tree_leaves(Tree tree, TreeLeaf *leaves);

// Returns false to end the search.
typedef bool TreeVisitor(void *context, uint32_t item);

void tree_overlap(Tree tree, PhysdIsa isa, Bounds bounds, TreeVisitor *visit, void *context);

// A box of half extents `half`, zero for a ray, that moves from `origin` by `direction` times up to `reach`.
typedef struct TreeCast {
    Point origin, direction;
    Vec3 half;
    double reach;
} TreeCast;

// Returns the reach that is left to search; negative ends the search.
typedef double TreeCastVisitor(void *context, uint32_t item, double reach);

// Visits, roughly nearest first, every item that the cast might meet, however far away it starts.
// Returns the reach that is left.
double tree_cast(Tree tree, PhysdIsa isa, const TreeCast *cast, TreeCastVisitor *visit, void *context);

typedef struct TreeBatch {
    TreeCast *casts; // each one's reach is kept up to date
    uint32_t count;
    double (*visit)(void *context, uint32_t cast, uint32_t item); // returns that cast's new reach
    void *context;
    const void *records; // the array that a visit reads by item, to be fetched ahead
    size_t record_size;
} TreeBatch;

// Does what tree_cast would for each cast. They take turns, so that none waits for memory.
void tree_cast_batch(Tree tree, PhysdIsa isa, const TreeBatch *batch);

#endif
