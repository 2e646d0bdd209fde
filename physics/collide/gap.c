// Distance by the method of Gilbert, Johnson and Keerthi (1988).
#include "physics/collide/gap.h"

// Polyhedra need a handful; a curved side gains about two bits of distance with each.
#define MAX_ITERATIONS 64

// Of the smaller shape's size. A curved side's normal is good to about the square root of this.
#define RELATIVE_TOLERANCE 1e-9

// Of the larger shape's size: a few roundings of a double.
#define ROUNDING 2e-15

typedef enum Outcome { CORES_BEYOND_REACH, CORES_APART, CORES_OVERLAP } Outcome;

double gap_tolerance(const Convex *a, const Convex *b) {
    return RELATIVE_TOLERANCE * convex_pair_size(a, b) + ROUNDING * (a->size + b->size);
}

// Fills the gap between the cores, all but its point.
static Outcome cores_search(const Convex *a, const Convex *b, Point guess, double reach, Simplex *simplex,
                            Gap *gap) {
    double tolerance = gap_tolerance(a, b);
    double distance = INFINITY;
    Point normal = point_normalize_or(guess, (Point){0.0, 1.0, 0.0});
    *gap = (Gap){.normal = normal, .separation = -INFINITY};
    simplex->count = 0;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        Difference lowest = difference_lowest(a, b, normal);
        double separation = point_dot(lowest.point, normal);
        if (separation > gap->separation) {
            gap->separation = separation;
            gap->normal = normal;
        }
        if (separation > reach) {
            return CORES_BEYOND_REACH;
        }
        if (distance - gap->separation <= tolerance) {
            return CORES_APART;
        }
        simplex->vertices[simplex->count++] = lowest;
        Point nearest = simplex_reduce(simplex);
        double nearer = point_length(nearest);
        if (nearer <= tolerance) {
            return CORES_OVERLAP;
        }
        if (nearer >= distance) {
            break; // rounding has stopped the progress
        }
        distance = nearer;
        normal = point_scale(nearest, 1.0 / nearer);
    }
    return gap->separation > 0.0 ? CORES_APART : CORES_OVERLAP;
}

bool gap_find(const Convex *a, const Convex *b, Point guess, double reach, Gap *gap) {
    double radii = a->radius + b->radius;
    Simplex simplex;
    Outcome outcome = cores_search(a, b, guess, reach + radii, &simplex, gap);
    if (outcome == CORES_OVERLAP) {
        *gap = penetration_find(a, b, &simplex, gap->normal);
    } else if (outcome == CORES_APART) {
        gap->point = simplex_witness(&simplex);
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
