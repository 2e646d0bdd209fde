// The parts of a placed convex shape that are off the hot path.
#include "physics/collide/support.h"

uint32_t hull_support_exact(const Hull *hull, Point direction) {
    uint32_t best = 0;
    double furthest = -INFINITY;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        double along = point_dot(point_from(hull->vertices[i]), direction);
        best = along > furthest ? i : best;
        furthest = double_max(along, furthest);
    }
    return best;
}

Vec3 convex_half_extents(const Convex *convex) {
    const Shape *shape = convex->shape;
    Vec3 core = vec3_sub(shape->half, vec3_splat((float)convex->radius));
    Vec3 half = vec3_splat((float)convex->radius);
    for (int i = 0; i < 3; i++) {
        half = vec3_add_scaled(half, vec3_abs(vec3_from(convex->axes[i])), vec3_axis(core, i));
    }
    half = vec3_min(half, vec3_splat(shape->outer_radius));
    return vec3_add(half, vec3_splat(shape->outer_radius * (float)BOUNDS_ROUNDING));
}
