// Where two features cover each other: the edges of one, cut to the other (Cyrus and Beck, 1978), and the
// corners of the other that lie within the first. Discs are cut as true circles.
#include "physics/collide/feature.h"

// Of the pair's size: how far outside a face a point may be and still count, so that flush sides do.
#define FLUSH_TOLERANCE 1e-5

// The same for a segment, which may lie along a face's very edge, and for two caps in a stack.
#define CURVED_TOLERANCE 2e-3

// Of the pair's size: how far two segments may stray sideways and still lie along each other.
#define PARALLEL_STRAY 0.02

// A face, and the prism that it sweeps along the contact normal.
typedef struct Prism {
    const Feature *face;
    Point axis;  // the contact normal, pointing out of the face
    Point slope; // the height of p over the face, along the axis, is slope . (p - center)
    double tolerance;
    Point inward[FEATURE_POINTS]; // a polygon's sides, of any length
    double limits[FEATURE_POINTS];
} Prism;

typedef struct Interval {
    double low, high;
} Interval;

static void prism_build(Prism *prism, const Feature *face, Point axis, double tolerance) {
    prism->face = face;
    prism->axis = axis;
    prism->slope = point_scale(face->normal, 1.0 / point_dot(face->normal, axis));
    prism->tolerance = tolerance;
    for (uint32_t i = 0; i < face->count; i++) {
        Point edge = point_sub(face->points[i + 1 == face->count ? 0 : i + 1], face->points[i]);
        Point inward = point_cross(axis, edge);
        double rough_length = fabs(inward.x) + fabs(inward.y) + fabs(inward.z);
        prism->inward[i] = inward;
        prism->limits[i] = point_dot(inward, face->points[i]) - tolerance * rough_length;
    }
}

static double prism_height(const Prism *prism, Point p) {
    return point_dot(prism->slope, point_sub(p, prism->face->center));
}

// From the face's centre to where p falls on its plane.
static Point prism_footprint(const Prism *prism, Point p) {
    return point_add_scaled(point_sub(p, prism->face->center), prism->axis, -prism_height(prism, p));
}

// Solves |start + t step| <= radius, from the point nearest the centre, which stays exact for a vast segment.
static Interval disc_cut(const Prism *prism, Point from, Point to) {
    Point start = prism_footprint(prism, from);
    Point step = point_sub(prism_footprint(prism, to), start);
    double radius = prism->face->disc_radius + prism->tolerance;
    double squared = point_dot(step, step);
    if (squared == 0.0) {
        return (Interval){0.0, point_dot(start, start) <= radius * radius ? 1.0 : -1.0};
    }
    double middle = -point_dot(start, step) / squared;
    Point nearest = point_add_scaled(start, step, middle);
    double room = radius * radius - point_dot(nearest, nearest);
    if (room < 0.0) {
        return (Interval){0.0, -1.0};
    }
    double half = sqrt(room / squared);
    return (Interval){double_max(middle - half, 0.0), double_min(middle + half, 1.0)};
}

// The part of a segment that is inside, in fractions of it. Empty when low is above high.
static Interval prism_cut(const Prism *prism, Point from, Point to) {
    if (prism->face->disc_radius > 0.0) {
        return disc_cut(prism, from, to);
    }
    Interval kept = {0.0, 1.0};
    for (uint32_t i = 0; i < prism->face->count; i++) {
        double start = point_dot(prism->inward[i], from) - prism->limits[i];
        double end = point_dot(prism->inward[i], to) - prism->limits[i];
        if (start < 0.0 && end < 0.0) {
            return (Interval){0.0, -1.0};
        }
        if (start < 0.0) {
            kept.low = double_max(kept.low, start / (start - end));
        } else if (end < 0.0) {
            kept.high = double_min(kept.high, start / (start - end));
        }
    }
    return kept;
}

static bool prism_holds(const Prism *prism, Point p) {
    Interval kept = prism_cut(prism, p, p);
    return kept.low <= kept.high;
}

// Adds a point of the other feature, with its height over the prism's face.
static void prism_emit(const Prism *prism, Point p, bool face_is_b, float margin, Patch *patch) {
    double height = prism_height(prism, p);
    if (height < margin) {
        patch_add(patch, vec3_from(face_is_b ? point_add_scaled(p, prism->axis, -height) : p), (float)height);
    }
}

static void clip_corners(const Prism *prism, const Feature *other, bool face_is_b, float margin,
                         Patch *patch) {
    for (uint32_t i = 0; i < other->count; i++) {
        if (prism_height(prism, other->points[i]) < margin && prism_holds(prism, other->points[i])) {
            prism_emit(prism, other->points[i], face_is_b, margin, patch);
        }
    }
}

static void clip_edges(const Prism *prism, const Feature *other, bool face_is_b, float margin, Patch *patch) {
    bool closed = other->count > 2;
    for (uint32_t i = 0; i < (closed ? other->count : 1); i++) {
        Point from = other->points[i], to = other->points[i + 1 == other->count ? 0 : i + 1];
        Interval kept = prism_cut(prism, from, to);
        if (kept.low > kept.high) {
            continue;
        }
        Point edge = point_sub(to, from);
        prism_emit(prism, point_add_scaled(from, edge, kept.low), face_is_b, margin, patch);
        if (kept.high < 1.0 || other->count == 2) {
            prism_emit(prism, point_add_scaled(from, edge, kept.high), face_is_b, margin, patch);
        }
    }
}

static void clip_segments(const Feature *a, const Feature *b, Point normal, double size, float margin,
                          Patch *patch) {
    Point edge_a = point_sub(a->points[1], a->points[0]), edge_b = point_sub(b->points[1], b->points[0]);
    Point sideways = point_cross(normal, edge_a);
    Point forward = point_cross(sideways, normal);
    double squared = point_dot(forward, edge_a);
    double start = point_dot(forward, point_sub(b->points[0], a->points[0]));
    double run = point_dot(forward, edge_b);
    if (run == 0.0 || squared <= LEAST_FACING * LEAST_FACING * point_dot(edge_a, edge_a)) {
        return;
    }
    double first = -start / run, last = (squared - start) / run;
    double ends[2] = {double_max(double_min(first, last), 0.0), double_min(double_max(first, last), 1.0)};
    for (int i = 0; i < 2 && ends[0] < ends[1]; i++) {
        Point on_b = point_add_scaled(b->points[0], edge_b, ends[i]);
        Point on_a = point_add_scaled(a->points[0], edge_a, (start + run * ends[i]) / squared);
        Point between = point_sub(on_b, on_a);
        double separation = point_dot(between, normal);
        if (separation < margin &&
            fabs(point_dot(between, sideways)) < PARALLEL_STRAY * size * sqrt(squared)) {
            patch_add(patch, vec3_from(on_b), (float)separation);
        }
    }
}

void features_clip(const Feature *a, const Feature *b, Point normal, double size, float margin,
                   Patch *patch) {
    double facing_a = point_dot(a->normal, normal), facing_b = -point_dot(b->normal, normal);
    bool flat_a = facing_a > LEAST_FACING, flat_b = facing_b > LEAST_FACING;
    if (!flat_a && !flat_b) {
        if (a->count == 2 && b->count == 2) {
            clip_segments(a, b, normal, size, margin, patch);
        }
        return;
    }
    // The face that cuts is the wider disc if there is one, since its outline is exact.
    bool cutter_is_b = !flat_a || (flat_b && b->disc_radius > a->disc_radius);
    const Feature *cutter = cutter_is_b ? b : a, *other = cutter_is_b ? a : b;
    Point axis = cutter_is_b ? point_negate(normal) : normal;
    bool curved = other->count <= 2 || other->disc_radius > 0.0;
    double tolerance = size * (curved ? CURVED_TOLERANCE : FLUSH_TOLERANCE);
    Prism prism;
    prism_build(&prism, cutter, axis, tolerance);
    clip_edges(&prism, other, cutter_is_b, margin, patch);
    if (flat_a && flat_b) {
        prism_build(&prism, other, point_negate(axis), -tolerance); // flush corners are there already
        clip_corners(&prism, cutter, !cutter_is_b, margin, patch);
    }
}
