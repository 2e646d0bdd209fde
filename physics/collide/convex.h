// A convex shape or a triangle, placed for the general methods: in doubles, and measured from b's origin.
#ifndef PHYSICS_COLLIDE_CONVEX_H
#define PHYSICS_COLLIDE_CONVEX_H

#include "physics/geometry/shape.h"

// It is a core grown by `radius`. A sphere's core is a point and a capsule's a segment.
typedef struct Convex {
    ShapeKind kind;     // SHAPE_SURFACE stands for one triangle
    const Shape *shape; // NULL for a triangle
    double radius;
    double extent; // its outer radius, or a triangle's width
    double size;   // what tolerances are relative to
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

static inline double core_radius(const Shape *shape) {
    return shape->kind <= SHAPE_CAPSULE ? shape->radius : 0.0;
}

// The outer radius, but less for a rod or a sheet, which a share of its length could swallow whole.
static inline double shape_size(const Shape *shape) {
    return float_min(shape->outer_radius, 2.0f * sqrtf(shape->inner_radius * shape->outer_radius));
}

// Shape a, which keeps its axes.
static inline Convex convex_at(const Shape *shape, Point origin) {
    return (Convex){.kind = shape->kind,
                    .shape = shape,
                    .radius = core_radius(shape),
                    .extent = shape->outer_radius,
                    .size = shape_size(shape),
                    .origin = origin};
}

// Shape b, which keeps its origin.
static inline Convex convex_turned(const Shape *shape, Quat rotation) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    double s = 2.0 / (x * x + y * y + z * z + w * w);
    return (Convex){.kind = shape->kind,
                    .shape = shape,
                    .radius = core_radius(shape),
                    .extent = shape->outer_radius,
                    .size = shape_size(shape),
                    .turned = true,
                    .axes = {{1.0 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
                             {s * (x * y - w * z), 1.0 - s * (x * x + z * z), s * (y * z + w * x)},
                             {s * (x * z + w * y), s * (y * z - w * x), 1.0 - s * (x * x + y * y)}}};
}

// A triangle of a, seen from `viewpoint`.
static inline Convex convex_triangle(const Vec3 vertices[3], Point viewpoint) {
    Vec3 low = vec3_min(vertices[0], vec3_min(vertices[1], vertices[2]));
    Vec3 high = vec3_max(vertices[0], vec3_max(vertices[1], vertices[2]));
    float width = vec3_largest(vec3_sub(high, low));
    Point first = point_from(vertices[0]);
    return (Convex){.kind = SHAPE_SURFACE,
                    .extent = width,
                    .size = width,
                    .origin = point_sub(first, viewpoint),
                    .corners = {{0.0, 0.0, 0.0},
                                point_sub(point_from(vertices[1]), first),
                                point_sub(point_from(vertices[2]), first)}};
}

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
