// The signed distance between any two convex shapes.
#ifndef PHYSICS_COLLIDE_GAP_H
#define PHYSICS_COLLIDE_GAP_H

#include "physics/collide/simplex.h"

typedef struct Gap {
    Point normal;      // unit, from a to b
    Point point;       // on b
    double separation; // along the normal, so never more than the distance; negative when they overlap
    bool oblique;      // the nearest points are on two corners, a corner and an edge, or parallel edges
} Gap;

// `guess` is a direction from a to b, of any length. False when they are further apart than `reach`; then
// the gap has only a normal and a separation that show as much.
bool gap_find(const Convex *a, const Convex *b, Point guess, double reach, Gap *gap);

// True when they touch or overlap. Quicker, as it does not ask how deeply.
bool gap_is_closed(const Convex *a, const Convex *b, Point guess);

// Lengths under this, in m, are rounding, or do not matter to the pair.
double gap_tolerance(const Convex *a, const Convex *b);

// The gap between two cores that overlap, from a simplex that holds the origin.
Gap penetration_find(const Convex *a, const Convex *b, const Simplex *simplex, Point guess);

#endif
