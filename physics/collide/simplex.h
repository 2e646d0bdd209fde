// Up to four points of the difference b - a of two cores, and the nearest that they come to the origin.
// Directions come from cross products rather than from weighted sums, which keeps them true when the simplex
// is vast and the origin is close.
#ifndef PHYSICS_COLLIDE_SIMPLEX_H
#define PHYSICS_COLLIDE_SIMPLEX_H

#include "physics/collide/support.h"

typedef struct Difference {
    Point point; // a point of b less a point of a
    Point on_b;
} Difference;

typedef struct Simplex {
    Difference vertices[4];
    uint32_t count;
} Simplex;

// A part of a simplex, and its point that is nearest the origin.
typedef struct Subsimplex {
    Point nearest;
    double squared;   // that point's length
    uint32_t members; // a bit for each vertex
} Subsimplex;

// The point of b - a that is least far along `normal`: its height is the cores' separation on that axis.
ALWAYS_INLINE Difference difference_lowest(const Convex *a, const Convex *b, Point normal) {
    Point on_b = convex_support(b, point_negate(normal));
    return (Difference){point_sub(on_b, convex_support(a, normal)), on_b};
}

ALWAYS_INLINE Subsimplex span_of(Point nearest, uint32_t members) {
    return (Subsimplex){nearest, point_dot(nearest, nearest), members};
}

ALWAYS_INLINE Subsimplex span_nearer(Subsimplex first, Subsimplex second) {
    return second.squared < first.squared ? second : first;
}

ALWAYS_INLINE Subsimplex span_segment(Point p, Point q, uint32_t bit_p, uint32_t bit_q) {
    Point edge = point_sub(q, p);
    double along = -point_dot(p, edge), squared = point_dot(edge, edge);
    if (along <= 0.0) {
        return span_of(p, bit_p);
    }
    if (along >= squared) {
        return span_of(q, bit_q);
    }
    return span_of(point_scale(point_cross(edge, point_cross(p, edge)), 1.0 / squared), bit_p | bit_q);
}

// `r` is the newest vertex. It was found beyond the side opposite it, so that side cannot be the nearest.
ALWAYS_INLINE Subsimplex span_triangle(Point p, Point q, Point r, uint32_t bit_p, uint32_t bit_q,
                                       uint32_t bit_r) {
    Point to_p = point_sub(p, r), to_q = point_sub(q, r);
    Point normal = point_cross(to_p, to_q);
    Point across = point_cross(normal, r);
    bool inside_p = point_dot(across, to_p) > 0.0, inside_q = point_dot(across, to_q) < 0.0;
    if (inside_p && inside_q) {
        double scale = point_dot(normal, r) / point_dot(normal, normal);
        return span_of(point_scale(normal, scale), bit_p | bit_q | bit_r);
    }
    Subsimplex span = {.squared = INFINITY};
    if (!inside_p) {
        span = span_segment(r, p, bit_r, bit_p);
    }
    return inside_q ? span : span_nearer(span, span_segment(r, q, bit_r, bit_q));
}

// The same holds of the apex. All four are members when the origin is inside.
ALWAYS_INLINE Subsimplex span_tetrahedron(const Difference base[3], Point apex) {
    Point edges[3] = {point_sub(base[0].point, apex), point_sub(base[1].point, apex),
                      point_sub(base[2].point, apex)};
    double volume = point_dot(edges[0], point_cross(edges[1], edges[2]));
    Subsimplex span = {.squared = INFINITY};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t j = i == 2 ? 0 : i + 1;
        if (point_dot(apex, point_cross(edges[i], edges[j])) * volume >= 0.0) {
            span = span_nearer(span, span_triangle(base[i].point, base[j].point, apex, 1u << i, 1u << j, 8u));
        }
    }
    return span.members == 0 ? (Subsimplex){.members = 15u} : span;
}

// The span of the simplex with one more vertex.
ALWAYS_INLINE Subsimplex simplex_span(const Simplex *simplex, Point newest) {
    const Difference *old = simplex->vertices;
    switch (simplex->count) {
    case 0:
        return span_of(newest, 1u);
    case 1:
        return span_segment(newest, old[0].point, 2u, 1u);
    case 2:
        return span_triangle(old[0].point, old[1].point, newest, 1u, 2u, 4u);
    default:
        return span_tetrahedron(old, newest);
    }
}

// Keeps the old vertices that are members, and adds the newest.
ALWAYS_INLINE void simplex_advance(Simplex *simplex, uint32_t members, Difference newest) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < simplex->count; i++) {
        simplex->vertices[count] = simplex->vertices[i];
        count += members >> i & 1u;
    }
    simplex->vertices[count].point = newest.point;
    simplex->vertices[count].on_b = newest.on_b;
    simplex->count = count + 1;
}

// The point nearest the origin of any one, two or three vertices, and where on b's core it is.
Difference simplex_nearest(const Difference *vertices, uint32_t count);

#endif
