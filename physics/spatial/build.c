// Building a tree from the top down.
#include "physics/spatial/node.h"
#include "physics/spatial/split.h"

// From this depth on runs are simply halved, which ends any build within twelve more levels.
#define HALVING_DEPTH 12

typedef struct Builder {
    Tree tree;
    TreeLeaf *leaves;
    uint64_t *keys, *spare; // NULL in a careful build, which reorders the leaves themselves
} Builder;

typedef struct Run {
    uint32_t first, count;
} Run;

// A node of two leaves needs a full parent, and a node of two nodes has a child with five or more slots.
uint32_t tree_node_limit(uint32_t leaf_count) {
    return (uint32_t)((uint64_t)leaf_count * 5 / 8) + 1;
}

size_t tree_scratch_size(uint32_t leaf_count) {
    return 2 * sizeof(uint64_t) * ((size_t)leaf_count + 1);
}

static uint32_t run_split(const Builder *builder, Run run, uint32_t depth) {
    if (depth >= HALVING_DEPTH) {
        return run.count / 2;
    }
    if (builder->keys) {
        return split_by_curve(builder->leaves, builder->keys + run.first, builder->spare, run.count);
    }
    return split_by_area(builder->leaves + run.first, run.count);
}

// Divides a run among a node's slots. It stops once each part fits a subtree one level lower, which leaves
// the empty slots near the root, where nodes are few.
static uint32_t run_divide(const Builder *builder, Run run, uint32_t depth, Run parts[TREE_WIDTH]) {
    uint64_t capacity = TREE_WIDTH;
    while (capacity * TREE_WIDTH < run.count) {
        capacity *= TREE_WIDTH;
    }
    parts[0] = run;
    uint32_t count = 1;
    for (; count < TREE_WIDTH; count++) {
        Run *largest = &parts[0];
        for (uint32_t i = 1; i < count; i++) {
            largest = parts[i].count > largest->count ? &parts[i] : largest;
        }
        if (largest->count <= capacity) {
            break;
        }
        uint32_t middle = run_split(builder, *largest, depth);
        parts[count] = (Run){largest->first + middle, largest->count - middle};
        largest->count = middle;
    }
    return count;
}

static Bounds append_leaves(const Builder *builder, uint32_t index, Run run) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        const TreeLeaf *leaf = &builder->leaves[builder->keys ? (uint32_t)builder->keys[i] : i];
        node_append(builder->tree, index, (NodeEntry){leaf->bounds, leaf->item | NODE_LEAF});
        bounds = bounds_union(bounds, leaf->bounds);
    }
    return bounds;
}

static NodeEntry build_node(const Builder *builder, Run run, uint32_t depth) {
    uint32_t index = node_allocate(builder->tree);
    if (run.count <= TREE_WIDTH) {
        return (NodeEntry){append_leaves(builder, index, run), index};
    }
    Run parts[TREE_WIDTH];
    uint32_t part_count = run_divide(builder, run, depth, parts);
    uint32_t spare_slots = TREE_WIDTH - part_count;
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < part_count; i++) {
        if (parts[i].count - 1 <= spare_slots) {
            spare_slots -= parts[i].count - 1;
            bounds = bounds_union(bounds, append_leaves(builder, index, parts[i]));
        } else {
            NodeEntry child = build_node(builder, parts[i], depth + 1);
            node_append(builder->tree, index, child);
            bounds = bounds_union(bounds, child.bounds);
        }
    }
    return (NodeEntry){bounds, index};
}

void tree_build(Tree tree, TreeLeaf *leaves, uint32_t count, TreeQuality quality, void *scratch) {
    *tree.header = (TreeHeader){.leaf_count = count};
    if (count == 0) {
        return;
    }
    Builder builder = {.tree = tree, .leaves = leaves};
    if (quality == TREE_QUICK) {
        builder.keys = scratch;
        builder.spare = builder.keys + count;
        for (uint32_t i = 0; i < count; i++) {
            builder.keys[i] = i;
        }
    }
    build_node(&builder, (Run){0, count}, 0);
}
