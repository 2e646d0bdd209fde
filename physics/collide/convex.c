// Placing convex shapes, and their support points.
#include "physics/collide/convex.h"

Convex convex_turned(const Shape *shape, Quat rotation) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    double s = 2.0 / (x * x + y * y + z * z + w * w);
    Convex convex = convex_at(shape, (Point){0.0, 0.0, 0.0});
    convex.turned = true;
    convex.axes[0] = (Point){1.0 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)};
    convex.axes[1] = (Point){s * (x * y - w * z), 1.0 - s * (x * x + z * z), s * (y * z + w * x)};
    convex.axes[2] = (Point){s * (x * z + w * y), s * (y * z - w * x), 1.0 - s * (x * x + y * y)};
    return convex;
}

Convex convex_triangle(const Vec3 vertices[3], Point viewpoint) {
    Vec3 low = vec3_min(vertices[0], vec3_min(vertices[1], vertices[2]));
    Vec3 high = vec3_max(vertices[0], vec3_max(vertices[1], vertices[2]));
    Point first = point_from(vertices[0]);
    return (Convex){.kind = SHAPE_SURFACE,
                    .size = vec3_largest(vec3_sub(high, low)),
                    .origin = point_sub(first, viewpoint),
                    .corners = {{0.0, 0.0, 0.0},
                                point_sub(point_from(vertices[1]), first),
                                point_sub(point_from(vertices[2]), first)}};
}

static double signed_like(double magnitude, double sign) {
    return sign < 0.0 ? -magnitude : magnitude;
}

static Point rim_support(double radius, double height, Point direction) {
    Point outward = point_normalize_or((Point){direction.x, 0.0, direction.z}, (Point){1.0, 0.0, 0.0});
    return (Point){outward.x * radius, height, outward.z * radius};
}

static Point cone_support(const Shape *cone, Point direction) {
    Point rim = rim_support(cone->radius, -cone->half_height, direction);
    Point apex = {0.0, cone->half_height, 0.0};
    return point_dot(apex, direction) > point_dot(rim, direction) ? apex : rim;
}

static Point hull_support(const Hull *hull, Point direction) {
    uint32_t best = 0;
    double furthest = -INFINITY;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        double along = point_dot(point_from(hull->vertices[i]), direction);
        best = along > furthest ? i : best;
        furthest = double_max(along, furthest);
    }
    return point_from(hull->vertices[best]);
}

static Point triangle_support(const Point corners[3], Point direction) {
    double second = point_dot(corners[1], direction);
    double third = point_dot(corners[2], direction);
    int best = second > 0.0 ? 1 : 0;
    return corners[third > double_max(second, 0.0) ? 2 : best];
}

static Point local_support(const Convex *convex, Point direction) {
    const Shape *shape = convex->shape;
    switch (convex->kind) {
    case SHAPE_SPHERE:
        break;
    case SHAPE_CAPSULE:
        return (Point){0.0, signed_like(shape->half_height, direction.y), 0.0};
    case SHAPE_BOX:
        return (Point){signed_like(shape->half.x, direction.x), signed_like(shape->half.y, direction.y),
                       signed_like(shape->half.z, direction.z)};
    case SHAPE_CYLINDER:
        return rim_support(shape->radius, signed_like(shape->half_height, direction.y), direction);
    case SHAPE_CONE:
        return cone_support(shape, direction);
    case SHAPE_HULL:
        return hull_support(shape->hull, direction);
    case SHAPE_SURFACE:
        return triangle_support(convex->corners, direction);
    }
    return (Point){0.0, 0.0, 0.0};
}

Point convex_support(const Convex *convex, Point direction) {
    return convex_point_out(convex, local_support(convex, convex_direction_in(convex, direction)));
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
