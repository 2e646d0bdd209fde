// How characters join a tick. They move after the solver has, among bodies that are where they will stay.
#ifndef PHYSICS_CHARACTER_CHARACTERS_H
#define PHYSICS_CHARACTER_CHARACTERS_H

#include "physics/world/parts.h"

extern const PartClass character_class;

// Input: each one's weight bears on the dynamic body that holds it up, until it is lifted again.
void characters_weigh(PhysdWorld *world);
void characters_lift(PhysdWorld *world);

// Detect: the solver is to see each one at rest on its support, so that walking shoves nothing.
void characters_brace(PhysdWorld *world);

// Detect: whether the solver keeps out of a pair that has a character, which then finds its own contact.
// Wakes the character if the other body may disturb it.
bool character_takes_pair(PhysdWorld *world, uint32_t index);

// React.
void characters_move(PhysdWorld *world);
bool character_is_busy(const PhysdWorld *world, uint32_t body);

static inline bool bodies_include_character(const PhysdWorld *world, uint32_t a, uint32_t b) {
    return parts_count(world, PART_CHARACTER) > 0 &&
           (body_has_part(world, a, PART_CHARACTER) || body_has_part(world, b, PART_CHARACTER));
}

#endif
