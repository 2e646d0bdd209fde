// The convex hull of points, as triangles. It cannot fail through rounding.
#ifndef PHYSICS_GEOMETRY_QUICKHULL_H
#define PHYSICS_GEOMETRY_QUICKHULL_H

#include "physics/geometry/moments.h"

typedef enum HullStatus {
    HULL_BUILT,
    HULL_FLAT, // the points enclose no volume
    HULL_NO_MEMORY,
} HullStatus;

typedef struct Facet {
    uint32_t vertices[3];   // counter-clockwise from outside
    uint32_t neighbours[3]; // across the edge from vertex i to the next
    Point normal;           // unit, outward
    double offset, area;
} Facet;

typedef struct Polytope {
    Point *vertices; // some of the points, in the order in which they joined
    Facet *facets;
    uint32_t vertex_count, facet_count;
    double extent;    // the longest side of its box
    double thickness; // its least width, within a factor of about two
} Polytope;

// Takes the furthest point first, so that stopping at `vertex_limit` leaves a good approximation from inside.
// Unless it is built, the polytope is all zero.
HullStatus polytope_build(Polytope *polytope, const Point *points, uint32_t count, uint32_t vertex_limit);
void polytope_free(Polytope *polytope);

Moments polytope_moments(const Polytope *polytope);

// How far a point is above the facet that it is furthest above. Negative inside.
double polytope_height(const Polytope *polytope, Point point);

#endif
