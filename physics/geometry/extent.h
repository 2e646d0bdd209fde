// Axis-aligned boxes in doubles, and triangle areas, for building geometry.
#ifndef PHYSICS_GEOMETRY_EXTENT_H
#define PHYSICS_GEOMETRY_EXTENT_H

#include "physics/math/vector.h"

typedef struct Extent {
    Point min, max;
} Extent;

#define EXTENT_EMPTY ((Extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Extent extent_include(Extent e, Point p) {
    return (Extent){{double_min(e.min.x, p.x), double_min(e.min.y, p.y), double_min(e.min.z, p.z)},
                    {double_max(e.max.x, p.x), double_max(e.max.y, p.y), double_max(e.max.z, p.z)}};
}

static inline Extent extent_union(Extent a, Extent b) {
    return extent_include(extent_include(a, b.min), b.max);
}

static inline Extent extent_of(const Point *points, size_t count) {
    Extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < count; i++) {
        extent = extent_include(extent, points[i]);
    }
    return extent;
}

static inline Point extent_size(Extent e) {
    return point_sub(e.max, e.min);
}
static inline Point extent_center(Extent e) {
    return point_scale(point_add(e.min, e.max), 0.5);
}
static inline double extent_longest(Extent e) {
    Point size = extent_size(e);
    return double_max(size.x, double_max(size.y, size.z));
}

// Along the triangle's normal, and twice its area long.
static inline Point triangle_cross(Point a, Point b, Point c) {
    return point_cross(point_sub(b, a), point_sub(c, a));
}

static inline Point triangle_center(const Point corners[3]) {
    return point_scale(point_add(point_add(corners[0], corners[1]), corners[2]), 1.0 / 3.0);
}

// Zero for a vector of no length.
static inline Point point_unit(Point p) {
    double length = point_length(p);
    return length > 0.0 ? (Point){p.x / length, p.y / length, p.z / length} : p;
}

#endif
