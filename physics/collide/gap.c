// Distance by the method of Gilbert, Johnson and Keerthi (1988).
#include "physics/collide/gap.h"

// Polyhedra need a handful; a curved side gains about two bits of distance with each.
#define MAX_ITERATIONS 64

// Steps that come no nearer. Straight over a vast face's diagonal, one is needed to get off it.
#define MAX_STALLS 4

// Of the smaller shape's size. A curved side's normal is good to about the square root of this.
#define RELATIVE_TOLERANCE 1e-9

// Of the shapes' extents: a few roundings of a double.
#define ROUNDING 2e-15

typedef enum Outcome { CORES_BEYOND_REACH, CORES_APART, CORES_OVERLAP } Outcome;

double gap_tolerance(const Convex *a, const Convex *b) {
    return RELATIVE_TOLERANCE * convex_pair_size(a, b) + ROUNDING * (a->extent + b->extent);
}

// Fills the gap between the cores, all but its point.
static Outcome cores_search(const Convex *a, const Convex *b, Point guess, double reach, Simplex *simplex,
                            Gap *gap) {
    double tolerance = gap_tolerance(a, b);
    Point direction = point_normalize_or(guess, (Point){0.0, 1.0, 0.0});
    Point best_direction = direction;
    double length = 1.0, best_length = 1.0; // directions are not made unit, which would only delay each step
    double distance = INFINITY, best = -INFINITY;
    bool overlap = false;
    int stalls = 0;
    simplex->count = 0;
    for (int i = 0; i < MAX_ITERATIONS && !overlap; i++) {
        Difference lowest = difference_lowest(a, b, direction);
        double separation = point_dot(lowest.point, direction) / length;
        if (separation > best) {
            best = separation;
            best_direction = direction;
            best_length = length;
        }
        if (best > reach || distance - best <= tolerance) {
            break;
        }
        Subsimplex span = simplex_span(simplex, lowest.point);
        length = sqrt(span.squared);
        if (length >= distance && (length > distance + tolerance || ++stalls > MAX_STALLS)) {
            // Only rounding stops the progress. Along a vast shape it spoils the lower bound, but not this
            // one.
            best = best_length = distance;
            best_direction = direction;
            break;
        }
        simplex_advance(simplex, span.members, lowest);
        direction = span.nearest;
        distance = length;
        overlap = distance <= tolerance;
    }
    *gap = (Gap){.normal = point_scale(best_direction, 1.0 / best_length), .separation = best};
    return best > reach ? CORES_BEYOND_REACH : overlap || best <= 0.0 ? CORES_OVERLAP : CORES_APART;
}

bool gap_find(const Convex *a, const Convex *b, Point guess, double reach, Gap *gap) {
    double radii = a->radius + b->radius;
    Simplex simplex;
    Outcome outcome = cores_search(a, b, guess, reach + radii, &simplex, gap);
    if (outcome == CORES_OVERLAP) {
        *gap = penetration_find(a, b, &simplex, gap->normal);
    } else if (outcome == CORES_APART) {
        gap->point = simplex_nearest(simplex.vertices, simplex.count).on_b;
        gap->oblique = simplex.count < 3;
    }
    gap->separation -= radii;
    gap->point = point_add_scaled(gap->point, gap->normal, -b->radius);
    return outcome != CORES_BEYOND_REACH;
}

bool gap_is_closed(const Convex *a, const Convex *b, Point guess) {
    Simplex simplex;
    Gap gap;
    double reach = a->radius + b->radius + gap_tolerance(a, b);
    return cores_search(a, b, guess, reach, &simplex, &gap) != CORES_BEYOND_REACH;
}
