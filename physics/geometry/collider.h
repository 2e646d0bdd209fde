// What building needs to know of a collider's definition.
#ifndef PHYSICS_GEOMETRY_COLLIDER_H
#define PHYSICS_GEOMETRY_COLLIDER_H

#include "physd/collider.h"

// Keeps a body of many decomposed colliders to about 100 MB.
#define MAX_COMPOUND_PIECES 1000000

// True for a size that a shape may have.
bool length_check(PhysdError *error, const char *field, float length);

uint32_t collider_piece_count(const PhysdCollider *collider);

// A checked collider with a unit rotation, no negative zero in its pose, and zero in the fields that its
// shape does not use.
PhysdCollider collider_canonical(const PhysdCollider *collider);

#endif
