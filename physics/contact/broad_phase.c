// The broad phase. Only bodies that have left their fat bounds search the trees, so nothing that is fixed or
// asleep is ever gone through. Two ways give the same pairs: each body compares what it finds with the pairs
// that it has, or, when many have moved and nothing was edited, with what its old bounds met.
#include "physics/base/error.h"
#include "physics/body/motion.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/world/trees.h"

#include <stdlib.h>

// Marks an item of the fixed tree, to tell it from a motion's index.
#define FIXED_ITEM (1ull << 32)

// With more partners than this, sorting them is quicker than scanning.
#define SCAN_LIMIT 32

// What a pair is expected to cost in all, with a contact and the solver's share.
#define PAIR_BYTES (2 * (sizeof(Pair) + sizeof(Contact)))

// Going over every awake pair pays once there is a search for each this many of them.
#define PAIRS_FOR_A_SEARCH 128

typedef struct Search {
    PhysdWorld *world;
    uint32_t motion, body;
    uint64_t tree; // FIXED_ITEM or 0
    Bounds before;
    size_t capacity; // how many new pairs the memory budget has room for
} Search;

// Of two that both search, the one with the lower index speaks for them.
static bool is_left_to(const Search *search, uint32_t other) {
    return other < search->motion && motion_vicinity(search->world, other)->searching;
}

static Keyed *find_partner(const Scratch *scratch, uint64_t key) {
    if (scratch->keyed.count > SCAN_LIMIT) {
        return bsearch(&key, scratch->keyed.items, scratch->keyed.count, sizeof(Keyed), compare_keys);
    }
    for (uint32_t i = 0; i < scratch->keyed.count; i++) {
        if (scratch->keyed.items[i].key == key) {
            return &scratch->keyed.items[i];
        }
    }
    return NULL;
}

static bool propose(const Search *search, uint32_t other) {
    PhysdWorld *world = search->world;
    if (bodies_need_pair(world, search->body, other)) {
        *array_push(world, world->scratch.found_pairs) = (uint64_t)search->body << 32 | other;
    }
    return world->scratch.found_pairs.count <= search->capacity;
}

static bool meet(void *context, uint32_t item) {
    Search *search = context;
    PhysdWorld *world = search->world;
    bool fixed = search->tree == FIXED_ITEM;
    if (!fixed && item == search->motion) {
        return true;
    }
    Keyed *partner = find_partner(&world->scratch, search->tree | item);
    if (partner != NULL) {
        partner->index = NONE; // not lost
        return true;
    }
    return (!fixed && is_left_to(search, item)) ||
           propose(search, fixed ? item : world_motion(world, item)->body);
}

static bool meet_new_motion(void *context, uint32_t motion) {
    Search *search = context;
    return bounds_overlap(search->before, motion_vicinity(search->world, motion)->searched) ||
           is_left_to(search, motion) || propose(search, world_motion(search->world, motion)->body);
}

static bool meet_new_fixed(void *context, uint32_t body) {
    Search *search = context;
    return bounds_overlap(search->before,
                          tree_leaf_bounds(world_tree(&search->world->state.fixed_tree), body)) ||
           propose(search, body);
}

static void list_partners(PhysdWorld *world, const Motion *motion) {
    Scratch *scratch = &world->scratch;
    scratch->keyed.count = 0;
    for (uint32_t edge = motion->first_edge; edge != NONE; edge = edge_next(world, edge)) {
        const Pair *pair = edge_pair(world, edge);
        uint32_t far = 1 - edge_end(edge);
        uint64_t key = pair->motions[far] != NONE ? pair->motions[far] : FIXED_ITEM | pair->bodies[far];
        *array_push(world, scratch->keyed) = (Keyed){.key = key, .index = edge >> 1};
    }
    if (scratch->keyed.count > SCAN_LIMIT) {
        array_sort(scratch->keyed, compare_keys);
    }
}

static void search_around(Search *search, uint32_t index) {
    PhysdWorld *world = search->world;
    const Motion *motion = world_motion(world, index);
    if (motion->body == NONE || !body_has_leaf(world, motion->body)) {
        return;
    }
    search->motion = index;
    search->body = motion->body;
    list_partners(world, motion);
    search->tree = 0;
    tree_overlap(world_tree(&world->state.moving_tree), world->runtime.isa, motion->fat, meet, search);
    search->tree = FIXED_ITEM;
    tree_overlap(world_tree(&world->state.fixed_tree), world->runtime.isa, motion->fat, meet, search);
    for (uint32_t i = 0; i < world->scratch.keyed.count; i++) {
        Keyed partner = world->scratch.keyed.items[i];
        if (partner.index != NONE &&
            (partner.key >= FIXED_ITEM || !is_left_to(search, (uint32_t)partner.key))) {
            *array_push(world, world->scratch.lost_pairs) = partner.index;
        }
    }
}

static void search_for_new(Search *search, uint32_t index) {
    PhysdWorld *world = search->world;
    const Motion *motion = world_motion(world, index);
    search->motion = index;
    search->body = motion->body;
    search->before = motion_vicinity(world, index)->searched;
    tree_overlap(world_tree(&world->state.moving_tree), world->runtime.isa, motion->fat, meet_new_motion,
                 search);
    if (world->state.fixed_tree.header.leaf_count > 0) {
        tree_overlap(world_tree(&world->state.fixed_tree), world->runtime.isa, motion->fat, meet_new_fixed,
                     search);
    }
}

static Bounds end_bounds(const PhysdWorld *world, const Pair *pair, int end) {
    return pair->motions[end] != NONE
               ? motion_vicinity(world, pair->motions[end])->searched
               : tree_leaf_bounds(world_tree(&world->state.fixed_tree), pair->bodies[end]);
}

static void list_parted_pairs(PhysdWorld *world) {
    const IndexArray *awake = &world->state.awake_pairs;
    uint32_t *lost = array_resize(world, world->scratch.lost_pairs, awake->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < awake->count; i++) {
        if (i + 2 * PREFETCH_AHEAD < awake->count) {
            prefetch(world_pair(world, awake->items[i + 2 * PREFETCH_AHEAD])->bodies, 1);
        }
        const Pair *pair = world_pair(world, awake->items[i]);
        lost[count] = awake->items[i];
        count += !bounds_overlap(end_bounds(world, pair, 0), end_bounds(world, pair, 1));
    }
    world->scratch.lost_pairs.count = count;
}

// A body that fell asleep as it moved has pairs that are not among the awake ones.
static bool old_bounds_will_do(const PhysdWorld *world) {
    const State *state = &world->state;
    bool will_do = !state->pairs_edited &&
                   state->searching_motions.count >= state->awake_pairs.count / PAIRS_FOR_A_SEARCH;
    for (uint32_t i = 0; i < state->searching_motions.count && will_do; i++) {
        const Motion *motion = world_motion(world, state->searching_motions.items[i]);
        will_do = motion->body != NONE && motion->awake != NONE;
    }
    return will_do;
}

static void commit(PhysdWorld *world, bool by_old_bounds) {
    State *state = &world->state;
    const Scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < state->searching_motions.count; i++) {
        Vicinity *vicinity = motion_vicinity(world, state->searching_motions.items[i]);
        vicinity->searched = world_motion(world, state->searching_motions.items[i])->fat;
        vicinity->searching = false;
    }
    state->searching_motions.count = 0;
    state->pairs_edited = false;
    if (by_old_bounds) {
        list_parted_pairs(world);
    }
    for (uint32_t i = 0; i < scratch->lost_pairs.count; i++) {
        pair_destroy(world, scratch->lost_pairs.items[i]);
    }
    for (uint32_t i = 0; i < scratch->found_pairs.count; i++) {
        pair_create(world, (uint32_t)(scratch->found_pairs.items[i] >> 32),
                    (uint32_t)scratch->found_pairs.items[i]);
    }
}

bool pairs_search(PhysdWorld *world, PhysdError *error) {
    const State *state = &world->state;
    if (state->searching_motions.count == 0) {
        return true;
    }
    trees_update(world);
    world->scratch.found_pairs.count = world->scratch.lost_pairs.count = 0;
    Search search = {.world = world, .capacity = world_room(world) / PAIR_BYTES};
    bool by_old_bounds = old_bounds_will_do(world);
    for (uint32_t i = 0; i < state->searching_motions.count; i++) {
        (by_old_bounds ? search_for_new : search_around)(&search, state->searching_motions.items[i]);
        if (world->scratch.found_pairs.count > search.capacity) {
            return error_set(error, PHYSD_LIMIT, "",
                             "more than %zu new pairs of bodies are near each other, which would pass the "
                             "world's memory budget of %zu bytes; spread the bodies out or remove some",
                             search.capacity, world->runtime.memory_budget);
        }
    }
    commit(world, by_old_bounds);
    return true;
}
