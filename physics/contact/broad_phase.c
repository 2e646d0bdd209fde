// The broad phase. Only bodies that have left their fat bounds search the trees, and each compares what it
// finds with the pairs that it has, so nothing that is fixed or asleep is ever gone through.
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

typedef struct Search {
    PhysdWorld *world;
    uint32_t motion, body;
    uint64_t tree;   // FIXED_ITEM or 0
    size_t capacity; // how many new pairs the memory budget has room for
} Search;

// Of two that both search, the one with the lower index speaks for them.
static bool is_left_to(const Search *search, uint32_t other) {
    return other < search->motion && world_motion(search->world, other)->searching;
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
    uint32_t other = fixed ? item : world_motion(world, item)->body;
    if ((fixed || !is_left_to(search, item)) && bodies_need_pair(world, search->body, other)) {
        *array_push(world, world->scratch.found_pairs) = (uint64_t)search->body << 32 | other;
    }
    return world->scratch.found_pairs.count <= search->capacity;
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

static void commit(PhysdWorld *world) {
    State *state = &world->state;
    const Scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < state->searching_motions.count; i++) {
        world_motion(world, state->searching_motions.items[i])->searching = false;
    }
    state->searching_motions.count = 0;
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
    for (uint32_t i = 0; i < state->searching_motions.count; i++) {
        search_around(&search, state->searching_motions.items[i]);
        if (world->scratch.found_pairs.count > search.capacity) {
            return error_set(error, PHYSD_LIMIT, "",
                             "more than %zu new pairs of bodies are near each other, which would pass the "
                             "world's memory budget of %zu bytes; spread the bodies out or remove some",
                             search.capacity, world->runtime.memory_budget);
        }
    }
    commit(world);
    return true;
}
