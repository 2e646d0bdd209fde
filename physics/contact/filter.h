// Which bodies and pieces take notice of each other.
#ifndef PHYSICS_CONTACT_FILTER_H
#define PHYSICS_CONTACT_FILTER_H

#include "physics/character/characters.h"

static inline bool pieces_match(const Piece *a, const Piece *b) {
    return (a->group & b->mask) != 0 && (b->group & a->mask) != 0;
}

static inline bool pieces_collide(const Piece *a, const Piece *b) {
    return piece_is_solid(a) && piece_is_solid(b) && pieces_match(a, b);
}

bool bodies_ignore(const PhysdWorld *world, uint32_t a, uint32_t b);
bool bodies_are_jointed(const PhysdWorld *world, uint32_t a, uint32_t b); // by a joint that keeps them apart

// Whether the user has kept the two apart.
static inline bool bodies_are_excluded(const PhysdWorld *world, uint32_t a, uint32_t b) {
    return bodies_ignore(world, a, b) || bodies_are_jointed(world, a, b);
}

static inline bool bodies_can_press(const PhysdWorld *world, uint32_t a, uint32_t b) {
    return (world_body(world, a)->type == PHYSD_DYNAMIC || world_body(world, b)->type == PHYSD_DYNAMIC ||
            bodies_include_character(world, a, b)) &&
           world_body_compound(world, a)->has_solid && world_body_compound(world, b)->has_solid;
}

static inline bool bodies_can_sense(const PhysdWorld *world, uint32_t a, uint32_t b) {
    return world_body_compound(world, a)->has_sensor || world_body_compound(world, b)->has_sensor;
}

static inline bool bodies_need_pair(const PhysdWorld *world, uint32_t a, uint32_t b) {
    return (bodies_can_press(world, a, b) || bodies_can_sense(world, a, b)) &&
           !bodies_are_excluded(world, a, b);
}

#endif
