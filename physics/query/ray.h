// A ray against one shape, in the shape's frame and in doubles.
#ifndef PHYSICS_QUERY_RAY_H
#define PHYSICS_QUERY_RAY_H

#include "physics/geometry/shape.h"

typedef struct Ray {
    Point origin;
    Point direction; // unit
    double reach;
} Ray;

typedef struct RayHit {
    double distance;
    Point normal; // against the ray; of any length above zero
} RayHit;

// A solid includes its boundary. From inside, the distance is 0 and the normal is the ray reversed.
bool ray_hit_convex(const Ray *ray, const Shape *shape, RayHit *hit);

// The distances, which may be negative, at which the ray's whole line enters and leaves a solid.
bool line_cross_convex(const Ray *ray, const Shape *shape, double *entry, double *exit);

// Meets triangles from either side, and never slips between two that share an edge or a vertex.
bool ray_hit_surface(const Ray *ray, const Surface *surface, PhysdIsa isa, RayHit *hit);

static inline bool ray_hit_shape(const Ray *ray, const Shape *shape, PhysdIsa isa, RayHit *hit) {
    if (shape->kind == SHAPE_SURFACE) {
        return ray_hit_surface(ray, shape->surface, isa, hit);
    }
    return ray_hit_convex(ray, shape, hit);
}

#endif
