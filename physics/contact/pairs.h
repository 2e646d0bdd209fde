// The life of pairs and their contacts, and the stages of a tick that work on them.
#ifndef PHYSICS_CONTACT_PAIRS_H
#define PHYSICS_CONTACT_PAIRS_H

#include "physics/world/world.h"

static inline Pair *edge_pair(const PhysdWorld *world, uint32_t edge) {
    return world_pair(world, edge >> 1);
}
static inline uint32_t edge_end(uint32_t edge) {
    return edge & 1u;
}
static inline uint32_t edge_next(const PhysdWorld *world, uint32_t edge) {
    return edge_pair(world, edge)->next_edge[edge_end(edge)];
}
static inline uint32_t edge_other_body(const PhysdWorld *world, uint32_t edge) {
    return edge_pair(world, edge)->bodies[1 - edge_end(edge)];
}

// Of all its contacts, over the last tick.
static inline double pair_impulse(const PhysdWorld *world, const Pair *pair) {
    double impulse = 0.0;
    for (uint32_t index = pair->first_contact; index != NONE; index = world_contact(world, index)->next) {
        impulse += contact_impulse(world_contact(world, index));
    }
    return impulse;
}

// At least one of the two can move.
uint32_t pair_create(PhysdWorld *world, uint32_t a, uint32_t b);

// Raises the events that end whatever the two were doing.
void pair_destroy(PhysdWorld *world, uint32_t index);

// After a body has been reshaped or teleported: forgets the contacts, but not that the two were touching.
void pair_reset(PhysdWorld *world, uint32_t index);

// Replaces the pair's contacts with copies of these.
void pair_set_contacts(PhysdWorld *world, uint32_t index, const Contact *contacts, uint32_t count);

// The pair of two bodies, or NONE.
uint32_t pair_find(const PhysdWorld *world, uint32_t a, uint32_t b);

// Visits a body's pairs by edge, each once and in no fixed order. The visitor changes no pair.
void pairs_visit(const PhysdWorld *world, uint32_t body, TreeVisitor *visit, void *context);

// Keep the list of awake pairs in step with a motion that has just woken, or stopped being awake.
void pairs_activate(PhysdWorld *world, const Motion *motion);
void pairs_deactivate(PhysdWorld *world, const Motion *motion);

// After two bodies have been excluded from each other, or no longer are.
void pairs_reconsider(PhysdWorld *world, uint32_t a, uint32_t b);

static inline Vicinity *motion_vicinity(const PhysdWorld *world, uint32_t motion) {
    return &world->state.vicinities.items[motion];
}

// Its fat bounds have changed.
static inline void pairs_note_move(PhysdWorld *world, uint32_t motion) {
    if (!motion_vicinity(world, motion)->searching) {
        motion_vicinity(world, motion)->searching = true;
        *array_push(world, world->state.searching_motions) = motion;
    }
}

// Its pairs may be wrong for any other reason.
static inline void pairs_request_search(PhysdWorld *world, uint32_t motion) {
    world->state.pairs_edited = true;
    pairs_note_move(world, motion);
}

// Detect. The first fails, having changed no pair, if the new ones would not fit in the memory budget.
bool pairs_search(PhysdWorld *world, PhysdError *error);
void pairs_collide(PhysdWorld *world);
void contacts_mend_seams(PhysdWorld *world);

// React: works out who touches whom after the move, and raises the events.
void pairs_report(PhysdWorld *world);

// Raises the events for a change in what the two are doing.
void pair_set_meeting(PhysdWorld *world, Pair *pair, uint8_t meeting);

#endif
