// Keeping pairs in their lists: each moving end's, and the world's list of awake ones.
#include "physics/contact/pairs.h"

#include "physics/body/sleep.h"
#include "physics/contact/filter.h"

static void link_edges(PhysdWorld *world, uint32_t index) {
    Pair *pair = world_pair(world, index);
    for (uint32_t end = 0; end < 2; end++) {
        pair->next_edge[end] = pair->previous_edge[end] = NONE;
        if (pair->motions[end] == NONE) {
            continue;
        }
        motion_vicinity(world, pair->motions[end])->pair_count++;
        uint32_t *first = &world_motion(world, pair->motions[end])->first_edge;
        if (*first != NONE) {
            edge_pair(world, *first)->previous_edge[edge_end(*first)] = 2 * index + end;
        }
        pair->next_edge[end] = *first;
        *first = 2 * index + end;
    }
}

static void unlink_edges(PhysdWorld *world, const Pair *pair) {
    for (uint32_t end = 0; end < 2; end++) {
        if (pair->motions[end] == NONE) {
            continue;
        }
        motion_vicinity(world, pair->motions[end])->pair_count--;
        uint32_t next = pair->next_edge[end];
        uint32_t previous = pair->previous_edge[end];
        if (next != NONE) {
            edge_pair(world, next)->previous_edge[edge_end(next)] = previous;
        }
        if (previous != NONE) {
            edge_pair(world, previous)->next_edge[edge_end(previous)] = next;
        } else {
            world_motion(world, pair->motions[end])->first_edge = next;
        }
    }
}

static bool has_awake_end(const PhysdWorld *world, const Pair *pair) {
    return (pair->motions[0] != NONE && world_motion(world, pair->motions[0])->awake != NONE) ||
           (pair->motions[1] != NONE && world_motion(world, pair->motions[1])->awake != NONE);
}

static void set_awake(PhysdWorld *world, uint32_t index, bool awake) {
    State *state = &world->state;
    Pair *pair = world_pair(world, index);
    if (awake && pair->awake == NONE) {
        pair->awake = state->awake_pairs.count;
        *array_push(world, state->awake_pairs) = index;
    } else if (!awake && pair->awake != NONE) {
        uint32_t last = state->awake_pairs.items[--state->awake_pairs.count];
        state->awake_pairs.items[pair->awake] = last;
        world_pair(world, last)->awake = pair->awake;
        pair->awake = NONE;
    }
}

void pairs_activate(PhysdWorld *world, const Motion *motion) {
    for (uint32_t edge = motion->first_edge; edge != NONE; edge = edge_next(world, edge)) {
        set_awake(world, edge >> 1, true);
    }
}

void pairs_deactivate(PhysdWorld *world, const Motion *motion) {
    for (uint32_t edge = motion->first_edge; edge != NONE; edge = edge_next(world, edge)) {
        set_awake(world, edge >> 1, has_awake_end(world, edge_pair(world, edge)));
    }
}

static bool comes_first(const PhysdWorld *world, uint32_t a, uint32_t b) {
    float radius_a = world_body_compound(world, a)->outer_radius;
    float radius_b = world_body_compound(world, b)->outer_radius;
    return radius_a != radius_b ? radius_a > radius_b : a < b;
}

static void attach(PhysdWorld *world, uint32_t index, uint32_t a, uint32_t b) {
    Pair *pair = world_pair(world, index);
    bool in_order = comes_first(world, a, b);
    pair->bodies[0] = in_order ? a : b;
    pair->bodies[1] = in_order ? b : a;
    pair->motions[0] = world_body(world, pair->bodies[0])->motion;
    pair->motions[1] = world_body(world, pair->bodies[1])->motion;
    pair->stale = true;
    pair->sensing = bodies_can_sense(world, a, b);
    pair->soft = world_body(world, a)->soft > 0 || world_body(world, b)->soft > 0;
    link_edges(world, index);
    set_awake(world, index, has_awake_end(world, pair));
}

uint32_t pair_create(PhysdWorld *world, uint32_t a, uint32_t b) {
    uint32_t index = array_take(world, world->state.pairs, world->state.spare_pairs);
    *world_pair(world, index) = (Pair){.first_contact = NONE, .awake = NONE};
    attach(world, index, a, b);
    return index;
}

void pair_destroy(PhysdWorld *world, uint32_t index) {
    Pair *pair = world_pair(world, index);
    pair_set_meeting(world, pair, 0);
    pair_set_contacts(world, index, NULL, 0);
    unlink_edges(world, pair);
    set_awake(world, index, false);
    pair->bodies[0] = pair->bodies[1] = NONE;
    *array_push(world, world->state.spare_pairs) = index;
}

void pair_reset(PhysdWorld *world, uint32_t index) {
    Pair *pair = world_pair(world, index);
    uint32_t first = pair->bodies[0];
    pair_set_contacts(world, index, NULL, 0);
    unlink_edges(world, pair);
    attach(world, index, first, pair->bodies[1]);
    unsigned triggers = pair->meeting & (MEETING_TRIGGER_0 | MEETING_TRIGGER_1);
    if (pair->bodies[0] != first && (triggers == MEETING_TRIGGER_0 || triggers == MEETING_TRIGGER_1)) {
        pair->meeting ^= MEETING_TRIGGER_0 | MEETING_TRIGGER_1;
    }
}

void pair_set_contacts(PhysdWorld *world, uint32_t index, const Contact *contacts, uint32_t count) {
    State *state = &world->state;
    array_reserve(world, state->contacts, (uint64_t)state->contacts.count + count); // `link` points into them
    uint32_t *link = &world_pair(world, index)->first_contact;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = *link != NONE ? world_contact(world, *link)->next : NONE;
        if (*link == NONE) {
            *link = array_take(world, state->contacts, state->spare_contacts);
        }
        Contact *contact = world_contact(world, *link);
        *contact = contacts[i];
        contact->pair = index;
        contact->next = next;
        link = &contact->next;
    }
    for (uint32_t unused = *link; unused != NONE; unused = world_contact(world, unused)->next) {
        *array_push(world, state->spare_contacts) = unused;
    }
    *link = NONE;
}

// Walks both lists in step, so that it costs only the shorter.
uint32_t pair_find(const PhysdWorld *world, uint32_t a, uint32_t b) {
    const Motion *motions[2] = {world_body_motion(world, a), world_body_motion(world, b)};
    if (motions[0] == NULL && motions[1] == NULL) {
        return NONE;
    }
    uint32_t others[2] = {b, a};
    uint32_t edges[2] = {motions[0] != NULL ? motions[0]->first_edge : NONE,
                         motions[1] != NULL ? motions[1]->first_edge : NONE};
    for (int turn = 0;; turn = 1 - turn) {
        if (motions[turn] == NULL) {
            continue;
        }
        if (edges[turn] == NONE || edge_other_body(world, edges[turn]) == others[turn]) {
            return edges[turn] == NONE ? NONE : edges[turn] >> 1;
        }
        edges[turn] = edge_next(world, edges[turn]);
    }
}

typedef struct FixedSearch {
    const PhysdWorld *world;
    uint32_t body;
    TreeVisitor *visit;
    void *context;
} FixedSearch;

static bool visit_pair_with(const FixedSearch *search, const Motion *motion) {
    uint32_t index = pair_find(search->world, motion->body, search->body);
    return index == NONE ||
           search->visit(search->context,
                         2 * index + (world_pair(search->world, index)->bodies[1] == search->body));
}

static bool visit_unless_searching(void *context, uint32_t index) {
    const FixedSearch *search = context;
    return motion_vicinity(search->world, index)->searching ||
           visit_pair_with(search, world_motion(search->world, index));
}

void pairs_visit(const PhysdWorld *world, uint32_t body, TreeVisitor *visit, void *context) {
    const State *state = &world->state;
    const Motion *motion = world_body_motion(world, body);
    if (motion != NULL) {
        for (uint32_t edge = motion->first_edge; edge != NONE; edge = edge_next(world, edge)) {
            visit(context, edge);
        }
        return;
    }
    // A fixed body keeps no list. Its partners overlap it, or are waiting to be searched.
    FixedSearch search = {world, body, visit, context};
    tree_overlap(world_tree(&state->moving_tree), world->runtime.isa, world_body_bounds(world, body),
                 visit_unless_searching, &search);
    for (uint32_t i = 0; i < state->searching_motions.count; i++) {
        const Motion *searching = world_motion(world, state->searching_motions.items[i]);
        if (searching->body != NONE) {
            visit_pair_with(&search, searching);
        }
    }
}

void pairs_reconsider(PhysdWorld *world, uint32_t a, uint32_t b) {
    uint32_t index = pair_find(world, a, b);
    if (index != NONE && !bodies_need_pair(world, a, b)) {
        pair_destroy(world, index);
    }
    uint32_t motions[2] = {world_body(world, a)->motion, world_body(world, b)->motion};
    for (int end = 0; end < 2; end++) {
        if (motions[end] != NONE) {
            motion_wake(world, motions[end]);
            pairs_request_search(world, motions[end]);
        }
    }
}
