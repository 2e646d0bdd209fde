// How two shapes meet. These are pure functions of their arguments, and allocate nothing.
//
// `b` is given by its pose in a's frame. Results use a's axes, and points are measured from b's origin,
// so that a small b is as exact on a vast a as on a small one. Callers pass the larger shape as `a`.
#ifndef PHYSICS_COLLIDE_COLLIDE_H
#define PHYSICS_COLLIDE_COLLIDE_H

#include "physics/geometry/shape.h"

#define MANIFOLD_POINTS 4
#define MAX_MANIFOLDS 8

// One plane of contact.
typedef struct Manifold {
    Vec3 normal; // unit, from a to b
    uint32_t count;
    Vec3 points[MANIFOLD_POINTS];       // on b's surface; a's is at point - separation * normal
    float separations[MANIFOLD_POINTS]; // negative when they overlap
} Manifold;

// For two convex shapes. Gives the points whose separation is under `margin`, always with the deepest and
// spanning the most area. Returns the separation along the best axis found, never more than the distance:
// with no points, nothing can touch before b has moved that far.
float collide_convex(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold);

// For a surface and a convex shape. Triangles that face alike share a manifold, and no normal comes from an
// edge that is flat or a valley. Returns how many manifolds there are.
uint32_t collide_surface(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, PhysdIsa isa,
                         Manifold manifolds[MAX_MANIFOLDS]);

// Below, either shape may be a surface. Two surfaces never meet.

typedef struct Nearness {
    double distance; // 0 when they overlap
    Vec3 normal;     // from a to b
    Vec3 point;      // on b
} Nearness;

// False when they are further apart than `reach`, which may be infinite.
bool shapes_distance(const Shape *a, const Shape *b, const Pose *b_in_a, double reach, PhysdIsa isa,
                     Nearness *nearness);

bool shapes_overlap(const Shape *a, const Shape *b, const Pose *b_in_a, PhysdIsa isa);

typedef struct Impact {
    double fraction; // of the travel; 0 when they start closer than the clearance
    Vec3 normal;     // from a to b
    Vec3 point;      // on b, from where b's origin is by then
} Impact;

// Moves b by `travel` without turning, and finds when it first comes within `clearance` of a.
bool shapes_sweep(const Shape *a, const Shape *b, const Pose *b_in_a, Point travel, float clearance,
                  PhysdIsa isa, Impact *impact);

#endif
