// Contact between any two convex shapes: find the axis, then clip the features that face each other on it.
#include "physics/collide/feature.h"
#include "physics/collide/pairs.h"

// A face's normal takes the place of the axis found if it is within this cosine of it, and separates the
// shapes as well to within FACE_BIAS of their size. So a flat face gives an exact normal, and stacks keep it.
#define FACE_COSINE 0.9999
#define FACE_BIAS 2e-4

// Normals that differ by no more than this differ only by a float's rounding.
#define SAME_NORMAL 3e-7

// Of the size: how much deeper than every clipped point the nearest point must be to join them.
#define WITNESS_DEPTH 1e-3

// Of the size: polyhedra that are further apart than this, corner to corner, may yet pass each other.
#define PASSING_DISTANCE 1e-3

// Returns whether it did.
static bool gap_move_to_face(const Convex *a, const Convex *b, Point face_normal, Gap *gap) {
    if (point_dot(face_normal, gap->normal) < FACE_COSINE) {
        return false;
    }
    if (point_within(point_sub(face_normal, gap->normal), SAME_NORMAL)) {
        gap->normal = face_normal;
        return true;
    }
    double separation =
        point_dot(difference_lowest(a, b, face_normal).point, face_normal) - a->radius - b->radius;
    if (separation < gap->separation - FACE_BIAS * convex_pair_size(a, b)) {
        return false;
    }
    gap->normal = face_normal;
    gap->separation = double_min(separation, gap->separation);
    return true;
}

void patch_from_gap(const Convex *a, const Convex *b, Gap *gap, float margin, Patch *patch) {
    double size = convex_pair_size(a, b);
    Gap found = *gap;
    Point on_a = point_add_scaled(found.point, found.normal, -found.separation);
    Feature feature_a, feature_b;
    feature_find(a, found.normal, on_a, &feature_a);
    feature_find(b, point_negate(found.normal), found.point, &feature_b);
    bool on_face = gap_move_to_face(a, b, feature_a.normal, gap) ||
                   gap_move_to_face(a, b, point_negate(feature_b.normal), gap);
    patch_start(patch, vec3_from(gap->normal), (float)size);
    bool polyhedra = convex_is_polyhedron(a) && convex_is_polyhedron(b);
    if (polyhedra && !on_face && found.oblique && found.separation > PASSING_DISTANCE * size) {
        return;
    }
    // The lowest line of a curved side moves with the normal.
    if (on_face && !convex_is_polyhedron(a)) {
        feature_find(a, gap->normal, on_a, &feature_a);
    }
    if (on_face && !convex_is_polyhedron(b)) {
        feature_find(b, point_negate(gap->normal), found.point, &feature_b);
    }
    features_clip(&feature_a, &feature_b, gap->normal, size, margin, patch);
    for (uint32_t i = 0; i < patch->count; i++) {
        patch->separations[i] = float_max(patch->separations[i], (float)gap->separation);
    }
    if (found.separation < margin && patch_deepest(patch) > found.separation + WITNESS_DEPTH * size) {
        patch_add(patch, vec3_from(found.point), (float)found.separation);
    }
}

// The side of box a that b's origin is most beyond.
static Point box_side_toward(const Shape *box, Point position) {
    Point beyond = {fabs(position.x) - box->half.x, fabs(position.y) - box->half.y,
                    fabs(position.z) - box->half.z};
    int axis = beyond.x > beyond.y ? 0 : 1;
    axis = beyond.z > point_axis(beyond, axis) ? 2 : axis;
    double sign = point_axis(position, axis) < 0.0 ? -1.0 : 1.0;
    return (Point){axis == 0 ? sign : 0.0, axis == 1 ? sign : 0.0, axis == 2 ? sign : 0.0};
}

// Floors need no search: if b's lowest point is over a side of the box, and no other side is nearer to it,
// then that side's normal is the axis.
static bool gap_over_box(const Shape *box, const Convex *b, Point position, Gap *gap) {
    Point normal = box_side_toward(box, position);
    Point lowest = convex_extreme(b, point_negate(normal));
    Point place = point_add(position, lowest);
    double separation = point_dot(place, normal) - fabs(point_dot(point_from(box->half), normal));
    *gap = (Gap){.normal = normal, .point = lowest, .separation = separation};
    for (int i = 0; i < 3; i++) {
        double beyond = fabs(point_axis(place, i)) - vec3_axis(box->half, i);
        if (beyond > (point_axis(normal, i) == 0.0 ? double_min(separation, 0.0) : separation)) {
            return false;
        }
    }
    return true;
}

float collide_general(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold) {
    Convex first = convex_at(a, point_negate(b_in_a->position));
    Convex second = convex_turned(b, b_in_a->rotation);
    Gap gap = {.normal = b_in_a->position};
    if (a->kind != SHAPE_BOX || !gap_over_box(a, &second, b_in_a->position, &gap)) {
        gap_find(&first, &second, gap.normal, margin, &gap);
    }
    manifold->normal = vec3_from(gap.normal);
    if (gap.separation >= margin) {
        return (float)gap.separation;
    }
    if (convex_shows_point(&first, gap.normal) || convex_shows_point(&second, gap.normal)) {
        manifold_add(manifold, vec3_from(gap.point), (float)gap.separation);
    } else {
        Patch patch;
        patch_from_gap(&first, &second, &gap, margin, &patch);
        patch_reduce(&patch, manifold);
    }
    return (float)gap.separation;
}
