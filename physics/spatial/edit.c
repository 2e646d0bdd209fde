// Editing a tree. As in an R-tree (Guttman, 1984), a full node splits and only the root adds a level.
#include "physics/spatial/node.h"

#define OVERFULL (TREE_WIDTH + 1)
#define SMALLEST_PART 3 // of a split; TREE_MAX_DEPTH rests on it

// A tree is built again once half as many leaves have come or gone as it holds.
#define WEAR_OF_EDIT 2.0f
// The fixed cost of a build, in leaves.
#define WEAR_ALLOWANCE 32.0f
// A node that grows by more than this is met by most queries near it already.
#define MAX_SWELLING 4.0f

static void node_release(Tree tree, uint32_t index) {
    tree.nodes[index].count = 0;
    tree.nodes[index].parent = tree.header->first_free;
    tree.header->first_free = index;
}

// Makes every ancestor of a node hold `bounds`.
static inline void ancestors_enlarge(Tree tree, uint32_t index, Bounds bounds) {
    while (index != 0) {
        uint32_t place = tree.nodes[index].parent;
        index = place / TREE_WIDTH;
        Bounds before = tree_slot_bounds(&tree.nodes[index], place % TREE_WIDTH);
        if (bounds_contain(before, bounds)) {
            return;
        }
        Bounds after = bounds_union(before, bounds);
        node_set_slot_bounds(&tree.nodes[index], place % TREE_WIDTH, after);
        tree.header->swelling += float_min(bounds_area(after) / bounds_area(before) - 1.0f, MAX_SWELLING);
    }
}

static void ancestors_refit(Tree tree, uint32_t index) {
    while (index != 0) {
        uint32_t place = tree.nodes[index].parent;
        Bounds bounds = node_bounds(&tree.nodes[index]);
        index = place / TREE_WIDTH;
        node_set_slot_bounds(&tree.nodes[index], place % TREE_WIDTH, bounds);
    }
}

// The node without nodes below it that is reached by always taking the child that would grow least.
static uint32_t node_choose(Tree tree, Bounds bounds) {
    for (uint32_t index = 0;;) {
        const TreeNode *node = &tree.nodes[index];
        uint32_t best = 0;
        float best_growth = 0.0f, best_area = 0.0f;
        for (uint32_t slot = 0; slot < node->count; slot++) {
            if (node->children[slot] & NODE_LEAF) {
                continue;
            }
            Bounds child = tree_slot_bounds(node, slot);
            float area = bounds_area(child);
            float growth = bounds_area(bounds_union(child, bounds)) - area;
            if (!best || growth < best_growth || (growth == best_growth && area < best_area)) {
                best = node->children[slot];
                best_growth = growth;
                best_area = area;
            }
        }
        if (!best) {
            return index;
        }
        index = best;
    }
}

static void entries_sort(NodeEntry entries[OVERFULL], int axis) {
    for (int i = 1; i < OVERFULL; i++) {
        NodeEntry entry = entries[i];
        float center = vec3_axis(bounds_center(entry.bounds), axis);
        int at = i;
        for (; at > 0 && vec3_axis(bounds_center(entries[at - 1].bounds), axis) > center; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

static Bounds entries_bounds(const NodeEntry *entries, uint32_t count) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        bounds = bounds_union(bounds, entries[i].bounds);
    }
    return bounds;
}

// Orders the entries so that two parts have the least area, and returns the size of the first.
static uint32_t entries_split(NodeEntry entries[OVERFULL]) {
    float best_area = INFINITY;
    int best_axis = 0;
    uint32_t best_middle = OVERFULL / 2;
    for (int axis = 0; axis < 3; axis++) {
        entries_sort(entries, axis);
        for (uint32_t middle = SMALLEST_PART; middle <= OVERFULL - SMALLEST_PART; middle++) {
            float area = bounds_area(entries_bounds(entries, middle)) +
                         bounds_area(entries_bounds(entries + middle, OVERFULL - middle));
            if (area <= best_area) {
                best_area = area;
                best_axis = axis;
                best_middle = middle;
            }
        }
    }
    entries_sort(entries, best_axis);
    return best_middle;
}

// Replaces a node's slots, and returns the entry for its parent.
static NodeEntry node_fill(Tree tree, uint32_t index, const NodeEntry *entries, uint32_t count) {
    tree.nodes[index].count = 0;
    for (uint32_t i = 0; i < count; i++) {
        node_append(tree, index, entries[i]);
    }
    return (NodeEntry){entries_bounds(entries, count), index};
}

static void node_read(const TreeNode *node, NodeEntry *entries) {
    for (uint32_t slot = 0; slot < node->count; slot++) {
        entries[slot] = node_entry(node, slot);
    }
}

void tree_insert(Tree tree, uint32_t item, Bounds bounds) {
    if (tree.header->node_count == 0) {
        node_allocate(tree);
    }
    tree.header->leaf_count++;
    tree.header->wear += WEAR_OF_EDIT;
    uint32_t index = node_choose(tree, bounds);
    ancestors_enlarge(tree, index, bounds);

    NodeEntry entry = {bounds, item | NODE_LEAF};
    while (tree.nodes[index].count == TREE_WIDTH) {
        NodeEntry entries[OVERFULL] = {[TREE_WIDTH] = entry};
        node_read(&tree.nodes[index], entries);
        uint32_t middle = entries_split(entries);
        entry = node_fill(tree, node_allocate(tree), entries + middle, OVERFULL - middle);
        if (index == 0) {
            NodeEntry first = node_fill(tree, node_allocate(tree), entries, middle);
            node_fill(tree, 0, &first, 1);
        } else {
            uint32_t place = tree.nodes[index].parent;
            node_put(tree, place / TREE_WIDTH, place % TREE_WIDTH, node_fill(tree, index, entries, middle));
            index = place / TREE_WIDTH;
        }
    }
    node_append(tree, index, entry);
}

// Returns how many slots are still in use.
static uint32_t place_vacate(Tree tree, uint32_t place) {
    TreeNode *node = &tree.nodes[place / TREE_WIDTH];
    uint32_t last = --node->count;
    if (place % TREE_WIDTH != last) {
        node_put(tree, place / TREE_WIDTH, place % TREE_WIDTH, node_entry(node, last));
    }
    return last;
}

void tree_remove(Tree tree, uint32_t item) {
    if (--tree.header->leaf_count == 0) {
        *tree.header = (TreeHeader){0};
        return;
    }
    tree.header->wear += WEAR_OF_EDIT;
    uint32_t place = tree.places[item];
    while (place_vacate(tree, place) == 0) {
        uint32_t emptied = place / TREE_WIDTH;
        place = tree.nodes[emptied].parent;
        node_release(tree, emptied);
    }
    ancestors_refit(tree, place / TREE_WIDTH);

    const TreeNode *root = &tree.nodes[0];
    while (root->count == 1 && !(root->children[0] & NODE_LEAF)) {
        uint32_t only = root->children[0];
        NodeEntry entries[TREE_WIDTH];
        node_read(&tree.nodes[only], entries);
        node_fill(tree, 0, entries, tree.nodes[only].count);
        node_release(tree, only);
    }
}

void tree_update(Tree tree, uint32_t item, Bounds bounds) {
    uint32_t place = tree.places[item];
    node_set_slot_bounds(&tree.nodes[place / TREE_WIDTH], place % TREE_WIDTH, bounds);
    ancestors_enlarge(tree, place / TREE_WIDTH, bounds);
    // A query follows each update. Where nodes have doubled in area, it loses about one leaf's building.
    tree.header->wear += tree.header->swelling / (float)tree.header->node_count;
}

bool tree_is_worn(Tree tree) {
    return tree.header->wear > (float)tree.header->leaf_count + WEAR_ALLOWANCE;
}

void tree_leaves(Tree tree, TreeLeaf *leaves) {
    for (uint32_t index = 0; index < tree.header->node_count; index++) {
        const TreeNode *node = &tree.nodes[index];
        for (uint32_t slot = 0; slot < node->count; slot++) {
            if (node->children[slot] & NODE_LEAF) {
                *leaves++ = (TreeLeaf){tree_slot_bounds(node, slot), node->children[slot] & ~NODE_LEAF};
            }
        }
    }
}
