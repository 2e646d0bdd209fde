// Distance, overlap and sweeps, between convex shapes and against the triangles of a surface.
#include "physics/collide/collide.h"
#include "physics/collide/gap.h"
#include "physics/geometry/surface.h"

// A sweep needs a few steps against flat faces, and halves what is left with each when it grazes a curve.
#define MAX_SWEEP_STEPS 64

// In tolerances of the gap: how far short a sweep aims, so that the last gap still has a sound normal.
#define SWEEP_STANDOFF 100.0

// Moves b by conservative advancement (Mirtich, 1996). Each step measures from where b is by then, so that
// a sweep from far away ends as exactly as one from nearby. Gives up past the fraction `limit`.
static bool convex_sweep(Convex a, const Convex *b, Point travel, double clearance, double limit,
                         Impact *impact) {
    Point start = a.origin;
    double standoff = SWEEP_STANDOFF * gap_tolerance(&a, b) + 1e-15 * point_length(start);
    double fraction = 0.0;
    Gap gap = {.normal = point_negate(start)};
    for (int i = 0; i < MAX_SWEEP_STEPS; i++) {
        gap_find(&a, b, gap.normal, INFINITY, &gap);
        double room = gap.separation - clearance;
        double closing = -point_dot(gap.normal, travel);
        if (room <= 2.0 * standoff && (room <= 0.0 || closing > 0.0)) {
            double rest =
                room > 0.0 && closing * closing > 1e-6 * point_dot(travel, travel) ? room / closing : 0.0;
            fraction = double_min(fraction + rest, 1.0);
            break;
        }
        if (room - standoff > closing * (limit - fraction)) {
            return false;
        }
        fraction += (room - standoff) / closing;
        a.origin = point_add_scaled(start, travel, -fraction);
    }
    *impact = (Impact){fraction, vec3_from(gap.normal), vec3_from(gap.point)};
    return true;
}

// A search among a surface's triangles. Ties go to the lowest index, so the order of visits does not matter.
typedef struct Search {
    const Surface *surface;
    Convex b;
    Point position;
    Vec3 half; // of b's bounds
    bool found;
    uint32_t triangle;
    double best; // distance or fraction
    Gap gap;
    Point travel;
    double clearance;
    Impact impact;
} Search;

static Search search_start(const Shape *a, const Shape *b, const Pose *b_in_a) {
    Search search = {
        .surface = a->surface, .b = convex_turned(b, b_in_a->rotation), .position = b_in_a->position};
    search.half = convex_half_extents(&search.b);
    return search;
}

static Convex search_triangle(const Search *search, uint32_t index) {
    Vec3 vertices[3];
    surface_vertices(search->surface, index, vertices);
    return convex_triangle(vertices, search->position);
}

static Bounds search_bounds(const Search *search, double reach) {
    Bounds local = {vec3_negate(search->half), search->half};
    return bounds_at(bounds_grow(local, round_up(reach)), search->position);
}

static bool search_improve(Search *search, uint32_t triangle, double value) {
    if (value > search->best || (value == search->best && search->found && triangle > search->triangle)) {
        return false;
    }
    search->found = true;
    search->triangle = triangle;
    search->best = value;
    return true;
}

static bool visit_for_distance(void *context, uint32_t index) {
    Search *search = context;
    Convex triangle = search_triangle(search, index);
    Gap gap;
    if (gap_find(&triangle, &search->b, point_negate(triangle.origin), double_max(search->best, 0.0), &gap) &&
        search_improve(search, index, gap.separation)) {
        search->gap = gap;
    }
    return true;
}

// Looks within ever larger bounds, so that the cost follows the distance and not the reach.
static bool surface_gap(const Shape *a, const Shape *b, const Pose *b_in_a, double reach, PhysdIsa isa,
                        Gap *gap) {
    Search search = search_start(a, b, b_in_a);
    double furthest = double_min(reach, point_length(search.position) + 2.0 * a->outer_radius);
    search.best = reach;
    double radius = double_min(0.25 * b->outer_radius, furthest);
    for (;;) {
        surface_overlap(a->surface, isa, search_bounds(&search, radius), visit_for_distance, &search);
        if (radius >= double_min(search.best, furthest)) {
            break;
        }
        radius = double_min(2.0 * radius, furthest);
    }
    *gap = search.gap;
    return search.found;
}

// Turns a normal and a point that were found with the shapes exchanged. They are `separation` apart.
static void result_exchange(Quat b_rotation, Point b_position, double separation, Vec3 *normal, Vec3 *point) {
    Point turned = quat_rotate_point(b_rotation, point_from(*normal));
    Point on_a = point_sub(quat_rotate_point(b_rotation, point_from(*point)), b_position);
    *point = vec3_from(point_add_scaled(on_a, turned, -separation));
    *normal = vec3_from(point_negate(turned));
}

bool shapes_distance(const Shape *a, const Shape *b, const Pose *b_in_a, double reach, PhysdIsa isa,
                     Nearness *nearness) {
    Gap gap;
    bool near;
    if (b->kind == SHAPE_SURFACE) {
        Pose a_in_b = pose_inverse(*b_in_a);
        near = a->kind != SHAPE_SURFACE && surface_gap(b, a, &a_in_b, reach, isa, &gap);
    } else if (a->kind == SHAPE_SURFACE) {
        near = surface_gap(a, b, b_in_a, reach, isa, &gap);
    } else {
        Convex first = convex_at(a, point_negate(b_in_a->position));
        Convex second = convex_turned(b, b_in_a->rotation);
        near = gap_find(&first, &second, b_in_a->position, reach, &gap);
    }
    if (!near) {
        return false;
    }
    *nearness = (Nearness){double_max(gap.separation, 0.0), vec3_from(gap.normal), vec3_from(gap.point)};
    if (b->kind == SHAPE_SURFACE) {
        result_exchange(b_in_a->rotation, b_in_a->position, gap.separation, &nearness->normal,
                        &nearness->point);
    }
    return true;
}

static bool visit_for_overlap(void *context, uint32_t index) {
    Search *search = context;
    Convex triangle = search_triangle(search, index);
    search->found = search->found || gap_is_closed(&triangle, &search->b, point_negate(triangle.origin));
    return !search->found;
}

static bool surface_meets(const Shape *a, const Shape *b, const Pose *b_in_a, PhysdIsa isa) {
    Search search = search_start(a, b, b_in_a);
    surface_overlap(a->surface, isa, search_bounds(&search, 0.0), visit_for_overlap, &search);
    return search.found;
}

bool shapes_overlap(const Shape *a, const Shape *b, const Pose *b_in_a, PhysdIsa isa) {
    if (b->kind == SHAPE_SURFACE) {
        Pose a_in_b = pose_inverse(*b_in_a);
        return a->kind != SHAPE_SURFACE && surface_meets(b, a, &a_in_b, isa);
    }
    if (a->kind == SHAPE_SURFACE) {
        return surface_meets(a, b, b_in_a, isa);
    }
    Convex first = convex_at(a, point_negate(b_in_a->position));
    Convex second = convex_turned(b, b_in_a->rotation);
    return gap_is_closed(&first, &second, b_in_a->position);
}

// A little past the best so far, so that rounding cannot hide a triangle that ties with it.
static double search_sweep_limit(const Search *search) {
    return double_min(search->best * (1.0 + 1e-9) + 1e-9, 1.0);
}

static double visit_for_sweep(void *context, uint32_t index, double reach) {
    Search *search = context;
    Impact impact;
    if (convex_sweep(search_triangle(search, index), &search->b, search->travel, search->clearance,
                     search_sweep_limit(search), &impact) &&
        search_improve(search, index, impact.fraction)) {
        search->impact = impact;
    }
    return double_min(search_sweep_limit(search), reach);
}

static bool surface_sweep(const Shape *a, const Shape *b, const Pose *b_in_a, Point travel, float clearance,
                          PhysdIsa isa, Impact *impact) {
    Search search = search_start(a, b, b_in_a);
    search.travel = travel;
    search.clearance = clearance;
    search.best = 1.0;
    TreeCast cast = {search.position, travel, vec3_add(search.half, vec3_splat(round_up(clearance))), 1.0};
    surface_cast(a->surface, isa, &cast, visit_for_sweep, &search);
    *impact = search.impact;
    return search.found;
}

bool shapes_sweep(const Shape *a, const Shape *b, const Pose *b_in_a, Point travel, float clearance,
                  PhysdIsa isa, Impact *impact) {
    if (b->kind == SHAPE_SURFACE) {
        Pose a_in_b = pose_inverse(*b_in_a);
        Point back = quat_unrotate_point(b_in_a->rotation, point_negate(travel));
        if (a->kind == SHAPE_SURFACE || !surface_sweep(b, a, &a_in_b, back, clearance, isa, impact)) {
            return false;
        }
        result_exchange(b_in_a->rotation, point_add_scaled(b_in_a->position, travel, impact->fraction),
                        impact->fraction > 0.0 ? clearance : 0.0, &impact->normal, &impact->point);
        return true;
    }
    if (a->kind == SHAPE_SURFACE) {
        return surface_sweep(a, b, b_in_a, travel, clearance, isa, impact);
    }
    Convex second = convex_turned(b, b_in_a->rotation);
    return convex_sweep(convex_at(a, point_negate(b_in_a->position)), &second, travel, clearance, 1.0,
                        impact);
}
