// Depth of overlap by the expanding polytope algorithm (van den Bergen, 2001).
#include "physics/collide/gap.h"

// Only curved shapes in deep overlap run out of these, and they get the best axis found by then.
#define MAX_VERTICES 96
#define MAX_FACETS (2 * MAX_VERTICES)

typedef struct Facet {
    Point normal; // outward
    double offset;
    uint8_t corners[3];
} Facet;

// A polyhedron about the origin that grows inside b - a.
typedef struct Polytope {
    Difference vertices[MAX_VERTICES];
    Facet facets[MAX_FACETS];
    uint32_t vertex_count, facet_count;
} Polytope;

// The edges around the facets that a new vertex sees.
typedef struct Horizon {
    uint8_t from[3 * MAX_FACETS], to[3 * MAX_FACETS];
    uint32_t count;
} Horizon;

static void polytope_add_facet(Polytope *polytope, uint8_t i, uint8_t j, uint8_t k) {
    Point first = polytope->vertices[i].point;
    Point area = point_cross(point_sub(polytope->vertices[j].point, first),
                             point_sub(polytope->vertices[k].point, first));
    Point normal = point_normalize_or(area, (Point){0.0, 0.0, 0.0});
    double offset = point_dot(normal, normal) > 0.0 ? point_dot(normal, first) : INFINITY;
    polytope->facets[polytope->facet_count++] = (Facet){normal, offset, {i, j, k}};
}

// A unit direction at right angles to the first `count` vertices, as near to `guess` as that allows.
static Point direction_off(const Difference *vertices, uint32_t count, Point guess) {
    if (count == 1) {
        return guess;
    }
    Point edge = point_normalize_or(point_sub(vertices[1].point, vertices[0].point), guess);
    Point any = point_cross(edge, fabs(edge.x) < 0.5 ? (Point){1.0, 0.0, 0.0} : (Point){0.0, 1.0, 0.0});
    Point across = count == 2 ? any : point_cross(edge, point_sub(vertices[2].point, vertices[0].point));
    across = point_normalize_or(across, point_normalize_or(any, guess));
    return point_dot(across, guess) < 0.0 ? point_negate(across) : across;
}

// Fills the simplex out to a tetrahedron. False when the origin proves to be on the boundary of b - a, with
// `normal` as the way out.
static bool polytope_start(Polytope *polytope, const Convex *a, const Convex *b, const Simplex *simplex,
                           Point *normal) {
    Difference *vertices = polytope->vertices;
    for (uint32_t i = 0; i < 4; i++) {
        if (i < simplex->count) {
            vertices[i] = simplex->vertices[i];
            continue;
        }
        *normal = direction_off(vertices, i, *normal);
        vertices[i] = difference_lowest(a, b, *normal);
        if (point_dot(point_sub(vertices[0].point, vertices[i].point), *normal) <= gap_tolerance(a, b)) {
            return false;
        }
    }
    Point base = point_cross(point_sub(vertices[1].point, vertices[0].point),
                             point_sub(vertices[2].point, vertices[0].point));
    bool flipped = point_dot(base, point_sub(vertices[3].point, vertices[0].point)) > 0.0;
    uint8_t second = flipped ? 2 : 1, third = flipped ? 1 : 2;
    polytope->vertex_count = 4;
    polytope->facet_count = 0;
    polytope_add_facet(polytope, 0, second, third);
    polytope_add_facet(polytope, 0, 3, second);
    polytope_add_facet(polytope, second, 3, third);
    polytope_add_facet(polytope, third, 3, 0);
    return true;
}

// An edge that two removed facets share is no part of the horizon.
static void horizon_toggle(Horizon *horizon, uint8_t from, uint8_t to) {
    for (uint32_t i = 0; i < horizon->count; i++) {
        if (horizon->from[i] == to && horizon->to[i] == from) {
            horizon->count--;
            horizon->from[i] = horizon->from[horizon->count];
            horizon->to[i] = horizon->to[horizon->count];
            return;
        }
    }
    horizon->from[horizon->count] = from;
    horizon->to[horizon->count++] = to;
}

// False, with nothing changed, when there is no room or rounding has torn the horizon.
static bool polytope_expand(Polytope *polytope, Difference vertex, double tolerance) {
    Horizon horizon;
    horizon.count = 0;
    uint8_t seen[MAX_FACETS];
    uint32_t seen_count = 0;
    for (uint32_t i = 0; i < polytope->facet_count; i++) {
        const Facet *facet = &polytope->facets[i];
        if (point_dot(facet->normal, vertex.point) - facet->offset > tolerance) {
            seen[seen_count++] = (uint8_t)i;
            horizon_toggle(&horizon, facet->corners[0], facet->corners[1]);
            horizon_toggle(&horizon, facet->corners[1], facet->corners[2]);
            horizon_toggle(&horizon, facet->corners[2], facet->corners[0]);
        }
    }
    if (polytope->vertex_count == MAX_VERTICES || horizon.count < 3 || horizon.count > seen_count + 2) {
        return false;
    }
    while (seen_count > 0) {
        polytope->facets[seen[--seen_count]] = polytope->facets[--polytope->facet_count];
    }
    uint8_t added = (uint8_t)polytope->vertex_count++;
    polytope->vertices[added] = vertex;
    for (uint32_t i = 0; i < horizon.count; i++) {
        polytope_add_facet(polytope, horizon.from[i], horizon.to[i], added);
    }
    return true;
}

static const Facet *polytope_nearest(const Polytope *polytope) {
    const Facet *nearest = &polytope->facets[0];
    for (uint32_t i = 1; i < polytope->facet_count; i++) {
        nearest = polytope->facets[i].offset < nearest->offset ? &polytope->facets[i] : nearest;
    }
    return nearest;
}

// Several facets may share the nearest plane, and only one of them holds the nearest point.
static Point polytope_witness(const Polytope *polytope, double tolerance) {
    double limit = polytope_nearest(polytope)->offset + tolerance;
    double least = INFINITY;
    Point witness = polytope->vertices[0].on_b;
    for (uint32_t i = 0; i < polytope->facet_count; i++) {
        const Facet *facet = &polytope->facets[i];
        if (facet->offset > limit) {
            continue;
        }
        const Difference *vertices = polytope->vertices;
        Difference corners[3] = {vertices[facet->corners[0]], vertices[facet->corners[1]],
                                 vertices[facet->corners[2]]};
        Difference nearest = simplex_nearest(corners, 3);
        if (point_dot(nearest.point, nearest.point) < least) {
            least = point_dot(nearest.point, nearest.point);
            witness = nearest.on_b;
        }
    }
    return witness;
}

Gap penetration_find(const Convex *a, const Convex *b, const Simplex *simplex, Point guess) {
    Polytope polytope;
    if (!polytope_start(&polytope, a, b, simplex, &guess)) {
        return (Gap){.normal = guess, .point = simplex_nearest(simplex->vertices, simplex->count).on_b};
    }
    double tolerance = gap_tolerance(a, b);
    Gap gap = {.normal = guess, .separation = point_dot(difference_lowest(a, b, guess).point, guess)};
    for (;;) {
        const Facet *facet = polytope_nearest(&polytope);
        if (isinf(facet->offset)) {
            break;
        }
        Point normal = point_negate(facet->normal);
        Difference lowest = difference_lowest(a, b, normal);
        double separation = point_dot(lowest.point, normal);
        if (separation > gap.separation) {
            gap.separation = separation;
            gap.normal = normal;
        }
        if (-gap.separation - facet->offset <= 2.0 * tolerance ||
            !polytope_expand(&polytope, lowest, 0.25 * tolerance)) {
            break;
        }
    }
    gap.point = polytope_witness(&polytope, tolerance);
    return gap;
}
