// The part of a convex shape that faces a direction, and the contact between two such parts.
#ifndef PHYSICS_COLLIDE_FEATURE_H
#define PHYSICS_COLLIDE_FEATURE_H

#include "physics/collide/convex.h"
#include "physics/collide/patch.h"

// A face with more corners than this is thinned out evenly.
#define FEATURE_POINTS 32

// A face that is steeper than this cosine to the normal has no reliable height.
#define LEAST_FACING 0.1

// A capsule that is tilted by a sine under this shows its side, and otherwise only an end.
#define LYING_SINE 0.2

// Whether a shape is a sphere, or a capsule that shows an end, along a unit axis.
static inline bool convex_shows_point(const Convex *convex, Point axis) {
    return convex->kind == SHAPE_SPHERE ||
           (convex->kind == SHAPE_CAPSULE && fabs(convex_direction_in(convex, axis).y) >= LYING_SINE);
}

// A point, a segment, a polygon or a disc.
typedef struct Feature {
    uint32_t count;
    Point normal;                 // outward; zero for a point or a segment
    double disc_radius;           // above 0 for a disc, whose points are samples of its rim
    Point center;                 // a point of its plane; a disc's centre
    Point points[FEATURE_POINTS]; // counter-clockwise from outside
} Feature;

// `direction` is unit. Of a hull's faces, one that holds the point `anchor` is chosen.
void feature_find(const Convex *convex, Point direction, Point anchor, Feature *feature);

// The same for a triangle whose own unit normal is `front`.
void feature_of_triangle(const Point corners[3], Point front, Point direction, Feature *feature);

// Adds to the patch the outline of where the features cover each other, as seen along `normal`.
// `size` is the length that tolerances are relative to.
void features_clip(const Feature *a, const Feature *b, Point normal, double size, float margin, Patch *patch);

#endif
