// Support points. They are inline because the searches that call them are the hottest loops of collision.
#ifndef PHYSICS_COLLIDE_SUPPORT_H
#define PHYSICS_COLLIDE_SUPPORT_H

#include "physics/collide/convex.h"
#include "physics/collide/float4.h"

// A hull with a greater radius, in m, is searched in doubles, since floats would be out by over 2
// micrometres.
#define VAST_HULL 16.0f

ALWAYS_INLINE double signed_like(double magnitude, double sign) {
    return copysign(magnitude, sign + 0.0); // adding zero makes -0 count as positive
}

ALWAYS_INLINE Point rim_support(double radius, double height, Point direction) {
    Point outward = point_normalize_or((Point){direction.x, 0.0, direction.z}, (Point){1.0, 0.0, 0.0});
    return (Point){outward.x * radius, height, outward.z * radius};
}

ALWAYS_INLINE Point cone_support(const Shape *cone, Point direction) {
    Point rim = rim_support(cone->radius, -cone->half_height, direction);
    Point apex = {0.0, cone->half_height, 0.0};
    return point_dot(apex, direction) > point_dot(rim, direction) ? apex : rim;
}

uint32_t hull_support_exact(const Hull *hull, Point direction);

// Four vertices at a time; a hull has no fewer. The last four may repeat some.
ALWAYS_INLINE uint32_t hull_support(const Hull *hull, Vec3 direction) {
    Float4 first = {direction.x, direction.y, direction.z, direction.x};
    Float4 second = {direction.y, direction.z, direction.x, direction.y};
    Float4 third = {direction.z, direction.x, direction.y, direction.z};
    Furthest furthest = furthest_start();
    for (uint32_t i = 0, last = hull->vertex_count - 4; i < hull->vertex_count; i += 4) {
        uint32_t start = i < last ? i : last;
        const char *block = (const char *)&hull->vertices[start];
        Float4 p = float4_load(block) * first;
        Float4 q = float4_load(block + sizeof p) * second;
        Float4 r = float4_load(block + 2 * sizeof p) * third;
        Float4 late = FLOAT4_PICK(q, r, 2, 3, 1, 2), early = FLOAT4_PICK(p, q, 1, 2, 0, 1);
        Float4 along = FLOAT4_PICK(p, late, 0, 3, 0, 2) + FLOAT4_PICK(early, late, 0, 2, 1, 3) +
                       FLOAT4_PICK(early, r, 1, 3, 0, 3);
        furthest_offer(&furthest, along, start);
    }
    return furthest_index(furthest);
}

ALWAYS_INLINE Point triangle_support(const Point corners[3], Point direction) {
    double second = point_dot(corners[1], direction);
    double third = point_dot(corners[2], direction);
    int best = second > 0.0 ? 1 : 0;
    return corners[third > double_max(second, 0.0) ? 2 : best];
}

ALWAYS_INLINE Point local_support(const Convex *convex, Point direction) {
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
        return point_from(shape->hull->vertices[shape->outer_radius > VAST_HULL
                                                    ? hull_support_exact(shape->hull, direction)
                                                    : hull_support(shape->hull, vec3_from(direction))]);
    case SHAPE_SURFACE:
        return triangle_support(convex->corners, direction);
    }
    return (Point){0.0, 0.0, 0.0};
}

// The point of the core that is furthest along `direction`, which need not be unit.
ALWAYS_INLINE Point convex_support(const Convex *convex, Point direction) {
    return convex_point_out(convex, local_support(convex, convex_direction_in(convex, direction)));
}

// The same for the whole shape, and a unit direction.
static inline Point convex_extreme(const Convex *convex, Point direction) {
    return point_add_scaled(convex_support(convex, direction), direction, convex->radius);
}

#endif
