// Up to four points of the difference b - a of two cores, and the nearest that they come to the origin.
#ifndef PHYSICS_COLLIDE_SIMPLEX_H
#define PHYSICS_COLLIDE_SIMPLEX_H

#include "physics/collide/convex.h"

typedef struct Difference {
    Point point; // a point of b less a point of a
    Point on_b;
} Difference;

typedef struct Simplex {
    Difference vertices[4];
    double weights[4]; // of the nearest point
    uint32_t count;
} Simplex;

// The point of b - a that is least far along `normal`: its height is the cores' separation on that axis.
static inline Difference difference_lowest(const Convex *a, const Convex *b, Point normal) {
    Point on_b = convex_support(b, point_negate(normal));
    return (Difference){point_sub(on_b, convex_support(a, normal)), on_b};
}

// Returns the point nearest the origin, and keeps only the vertices that span it. Four are kept only when
// they hold the origin.
Point simplex_reduce(Simplex *simplex);

// Where on b's core the nearest point of a reduced simplex of up to three vertices is.
Point simplex_witness(const Simplex *simplex);

#endif
