// Strands: unbranched chains of plain ball joints with a free end. Their equations are block tridiagonal, so
// they are solved exactly, in time linear in their length (as in Baraff, 1996), a strand to a lane.
#ifndef PHYSICS_JOINTS_STRANDS_H
#define PHYSICS_JOINTS_STRANDS_H

#include "physics/joints/joints.h"

// The colours of a strand's links, which say whether end 0 or end 1 is the one toward the free end.
enum { STRAND_COLOR = COLOR_COUNT, FLIPPED_STRAND_COLOR };

static inline bool link_is_strand(const Link *link) {
    return link->color == STRAND_COLOR || link->color == FLIPPED_STRAND_COLOR;
}

// Of the joint links that have STRAND_COLOR, moves those that form strands to the end of their list, each
// strand in order from its free end. Returns how many other links there are.
uint32_t strands_find(PhysdWorld *world);

// Fills the scratch's strand plans and bundles from a group's strand links.
void strands_plan(PhysdWorld *world, const Link *links, uint32_t count);

// A strand needs no warm start, and is relaxed only in the last substep.
ISA_DECLARE(JointPassRunner, strands_pass);

#endif
