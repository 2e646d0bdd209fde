// Making a pair's contacts anew from its shapes.
#ifndef PHYSICS_CONTACT_MANIFOLDS_H
#define PHYSICS_CONTACT_MANIFOLDS_H

#include "physics/world/world.h"

// How the two bodies of a pair are about to move.
typedef struct Approach {
    const Motion *motions[2]; // NULL for a fixed body
    Point centers[2];
    Vec3 travel;      // of end 1 relative to end 0
    float distance;   // its length
    float turn_reach; // of both
    float margin;
} Approach;

static inline bool is_round(const Shape *shape) {
    return shape->kind != SHAPE_BOX && shape->kind != SHAPE_HULL && shape->kind != SHAPE_SURFACE;
}

// Lists the contacts in the scratch, in the order of their pieces. Returns how far apart the bodies are at
// the least, if there are none.
float contacts_make(PhysdWorld *world, const Pair *pair, const Approach *approach);

// Hands the forces and colours of the pair's contacts on to the listed ones that take their place.
void contacts_inherit(PhysdWorld *world, const Pair *pair);

#endif
