// Convex solids as lists of polygons, which planes can cut. They are kept in a pile that its user shortens.
#ifndef PHYSICS_GEOMETRY_FACETS_H
#define PHYSICS_GEOMETRY_FACETS_H

#include "physics/base/array.h"
#include "physics/geometry/moments.h"
#include "physics/geometry/shape.h"

// A polygon is a run of corners, counter-clockwise from outside. Its first holds `count` and `mark`.
typedef struct FacetCorner {
    Point at;
    double measure; // for the use of a cut
    uint32_t count;
    uint32_t mark; // 0 on the shape's own surface, else as given to the cut that made it
} FacetCorner;

typedef struct FacetPile {
    Escape *escape;
    ARRAY(FacetCorner) corners;
} FacetPile;

// A run of polygons in a pile. Corners that polygons share have the same bits.
typedef struct Facets {
    uint32_t first, end;
} Facets;

// The points p with dot(normal, p) <= offset.
typedef struct HalfSpace {
    Point normal; // unit
    double offset;
} HalfSpace;

// How polygons stand in for a round shape.
typedef enum FacetFit { FACETS_INSCRIBED, FACETS_SAME_VOLUME } FacetFit;

// Over the polygons, by the index of their first corner.
#define EACH_FACET(pile, facets, facet)                           \
    for (uint32_t facet = (facets).first; (facet) < (facets).end; \
         (facet) += (pile)->corners.items[facet].count)

static inline bool facets_are_empty(Facets facets) {
    return facets.first == facets.end;
}
static inline double half_space_height(HalfSpace half, Point point) {
    return point_dot(half.normal, point) - half.offset;
}
static inline HalfSpace half_space_opposite(HalfSpace half) {
    return (HalfSpace){point_scale(half.normal, -1.0), -half.offset};
}

// Of a convex shape, in its own frame.
Facets facets_of_shape(FacetPile *pile, const Shape *shape, FacetFit fit);
void facets_move(FacetPile *pile, Facets facets, Pose pose);

// What is inside `half`, closed by a polygon with this mark. It is `facets` itself if the plane misses them.
Facets facets_cut(FacetPile *pile, Facets facets, HalfSpace half, uint32_t mark);

// Whether some corner is strictly inside.
bool facets_enter(const FacetPile *pile, Facets facets, HalfSpace half);

// The side of a polygon that its solid is on.
HalfSpace facet_half_space(const FacetPile *pile, uint32_t facet);

// By volume.
Moments facets_moments(const FacetPile *pile, Facets facets);

#endif
