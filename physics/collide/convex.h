// A convex shape or a triangle, placed for the general methods: in doubles, and measured from b's origin.
#ifndef PHYSICS_COLLIDE_CONVEX_H
#define PHYSICS_COLLIDE_CONVEX_H

#include "physics/geometry/shape.h"

// It is a core grown by `radius`. A sphere's core is a point and a capsule's a segment.
typedef struct Convex {
    ShapeKind kind;     // SHAPE_SURFACE stands for one triangle
    const Shape *shape; // NULL for a triangle
    double radius;
    double size; // about its outer radius; tolerances are relative to this
    Point origin;
    bool turned;
    union {
        Point axes[3];    // when turned
        Point corners[3]; // of a triangle, from the origin
    };
} Convex;

static inline Point point_negate(Point p) {
    return (Point){-p.x, -p.y, -p.z};
}

static inline Point point_normalize_or(Point p, Point fallback) {
    double squared = point_dot(p, p);
    return squared > 1e-200 ? point_scale(p, 1.0 / sqrt(squared)) : fallback;
}

// Shape a, which keeps its axes.
static inline Convex convex_at(const Shape *shape, Point origin) {
    return (Convex){.kind = shape->kind,
                    .shape = shape,
                    .radius = shape->kind <= SHAPE_CAPSULE ? shape->radius : 0.0,
                    .size = shape->outer_radius,
                    .origin = origin};
}

// Shape b, which keeps its origin.
Convex convex_turned(const Shape *shape, Quat rotation);

// A triangle of a, seen from `viewpoint`.
Convex convex_triangle(const Vec3 vertices[3], Point viewpoint);

static inline Point convex_direction_in(const Convex *convex, Point direction) {
    if (!convex->turned) {
        return direction;
    }
    const Point *axes = convex->axes;
    return (Point){point_dot(axes[0], direction), point_dot(axes[1], direction),
                   point_dot(axes[2], direction)};
}

static inline Point convex_direction_out(const Convex *convex, Point local) {
    if (!convex->turned) {
        return local;
    }
    const Point *axes = convex->axes;
    return point_add_scaled(point_add_scaled(point_scale(axes[0], local.x), axes[1], local.y), axes[2],
                            local.z);
}

static inline Point convex_point_out(const Convex *convex, Point local) {
    return point_add(convex->origin, convex_direction_out(convex, local));
}

// The point of the core that is furthest along `direction`, which need not be unit.
Point convex_support(const Convex *convex, Point direction);

// The same for the whole shape, and a unit direction.
static inline Point convex_extreme(const Convex *convex, Point direction) {
    return point_add_scaled(convex_support(convex, direction), direction, convex->radius);
}

// Half extents of a box about the origin that holds the shape.
Vec3 convex_half_extents(const Convex *convex);

static inline bool convex_is_polyhedron(const Convex *convex) {
    return convex->kind == SHAPE_BOX || convex->kind >= SHAPE_HULL;
}

// The length that a pair's tolerances are relative to.
static inline double convex_pair_size(const Convex *a, const Convex *b) {
    return double_min(a->size, b->size);
}

#endif
