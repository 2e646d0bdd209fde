// Where a tree's storage comes from, and when it is built again.
#include "physics/world/trees.h"

#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/contact/pairs.h"

// Building anew is quicker than inserting, once the new leaves are more than this share of the old.
#define REBUILD_SHARE 0.25

void leaf_add(PhysdWorld *world, uint32_t body) {
    uint32_t index = world_body(world, body)->motion;
    if (index == NONE) {
        world->state.pairs_edited = true;
        *array_push(world, world->scratch.new_fixed_leaves) =
            (TreeLeaf){world_body_bounds(world, body), body};
        return;
    }
    Motion *motion = world_motion(world, index);
    motion->fat = motion_bounds(motion);
    *array_push(world, world->scratch.new_moving_leaves) = (TreeLeaf){motion->fat, index};
    pairs_request_search(world, index);
}

void leaf_remove(PhysdWorld *world, uint32_t body) {
    uint32_t motion = world_body(world, body)->motion;
    if (motion == NONE) {
        world_own_fixed_tree(world);
        tree_remove(world_tree(&world->state.fixed_tree), body);
    } else {
        tree_remove(world_tree(&world->state.moving_tree), motion);
    }
}

static void rebuild(PhysdWorld *world, WorldTree *tree, TreeLeaves *leaves, TreeQuality quality) {
    uint32_t added = leaves->count;
    uint32_t count = added + tree->header.leaf_count;
    tree_leaves(world_tree(tree), array_resize(world, *leaves, count) + added);
    tree->nodes.count = 0;
    array_reserve(world, tree->nodes, tree_node_limit(count));
    tree_build(world_tree(tree), leaves->items, count, quality,
               array_resize(world, world->scratch.bytes, tree_scratch_size(count)));
    tree->nodes.count = tree->header.node_count;
}

// Returns whether it built the tree again.
static bool update(PhysdWorld *world, WorldTree *tree, TreeLeaves *leaves, uint32_t item_count,
                   TreeQuality quality) {
    while (tree->places.count < item_count) {
        *array_push(world, tree->places) = NONE;
    }
    bool rebuilds = leaves->count > REBUILD_SHARE * tree->header.leaf_count || tree_is_worn(world_tree(tree));
    if (rebuilds) {
        rebuild(world, tree, leaves, quality);
    }
    for (uint32_t i = 0; !rebuilds && i < leaves->count; i++) {
        array_reserve(world, tree->nodes, tree->header.node_count + TREE_INSERT_NODES);
        tree_insert(world_tree(tree), leaves->items[i].item, leaves->items[i].bounds);
        tree->nodes.count = tree->header.node_count;
    }
    leaves->count = 0;
    return rebuilds;
}

static void update_fixed(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    WorldTree *tree = &world->state.fixed_tree;
    world_own_fixed_tree(world);
    for (uint32_t i = 0; i < scratch->new_fixed_leaves.count; i++) {
        motions_wake_near(world, scratch->new_fixed_leaves.items[i].bounds);
    }
    if (update(world, tree, &scratch->new_fixed_leaves, world->state.bodies.count, TREE_CAREFUL)) {
        // That room will not be needed again soon.
        raw_array_release(&scratch->new_fixed_leaves.raw, NULL);
        raw_array_release(&scratch->bytes.raw, NULL);
        RawArray roomy =
            raw_array_move(&world->escape, &tree->nodes.raw, sizeof(TreeNode), tree->nodes.count);
        raw_array_release(&roomy, NULL);
    }
}

// The fixed tree goes first, so that a floor does not wake the sleeping bodies that came with it.
void trees_update(PhysdWorld *world) {
    State *state = &world->state;
    if (world->scratch.new_fixed_leaves.count > 0 || tree_is_worn(world_tree(&state->fixed_tree))) {
        update_fixed(world);
    }
    update(world, &state->moving_tree, &world->scratch.new_moving_leaves, state->motions.count, TREE_QUICK);
}

typedef struct MovingVisit {
    const PhysdWorld *world;
    TreeVisitor *visit;
    void *context;
    bool ended;
} MovingVisit;

static bool visit_motion(void *context, uint32_t motion) {
    MovingVisit *moving = context;
    moving->ended = !moving->visit(moving->context, world_motion(moving->world, motion)->body);
    return !moving->ended;
}

void world_overlap(const PhysdWorld *world, Bounds bounds, TreeVisitor *visit, void *context) {
    MovingVisit moving = {world, visit, context, false};
    tree_overlap(world_tree(&world->state.moving_tree), world->runtime.isa, bounds, visit_motion, &moving);
    if (!moving.ended) {
        tree_overlap(world_tree(&world->state.fixed_tree), world->runtime.isa, bounds, visit, context);
    }
}
