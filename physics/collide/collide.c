// Picks the method for a pair of convex shapes.
#include "physics/collide/pairs.h"

float collide_convex(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold) {
    manifold->count = 0;
    if (a->kind == SHAPE_BOX && b->kind == SHAPE_BOX) {
        return collide_boxes(a, b, b_in_a, margin, manifold);
    }
    if (a->kind <= SHAPE_CAPSULE && b->kind <= SHAPE_CAPSULE) {
        return collide_rounded(a, b, b_in_a, margin, manifold);
    }
    if ((a->kind == SHAPE_SPHERE && b->kind != SHAPE_HULL) ||
        (b->kind == SHAPE_SPHERE && a->kind != SHAPE_HULL)) {
        return collide_sphere(a, b, b_in_a, margin, manifold);
    }
    return collide_general(a, b, b_in_a, margin, manifold);
}
