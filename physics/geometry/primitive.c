// Boxes, round shapes and wedges, and the support point of every convex shape.
#include "physics/geometry/primitive.h"

// A wedge's corners, as signs of its half extents: it rises towards +Z.
static const Vec3 WEDGE_SIGNS[] = {{-1, -1, -1}, {1, -1, -1}, {1, -1, 1}, {-1, -1, 1}, {-1, 1, 1}, {1, 1, 1}};
static const HullFace WEDGE_FACES[] = {{0, 4}, {4, 4}, {8, 4}, {12, 3}, {15, 3}};
static const uint16_t WEDGE_CORNERS[] = {0, 1, 2, 3, 3, 2, 5, 4, 0, 4, 5, 1, 0, 3, 4, 1, 5, 2};
static const HullEdge WEDGE_EDGES[] = {{0, 1, 0, 2}, {1, 2, 0, 4}, {2, 3, 0, 1}, {3, 0, 0, 3}, {2, 5, 1, 4},
                                       {5, 4, 1, 2}, {4, 3, 1, 3}, {0, 4, 2, 3}, {5, 1, 2, 4}};

// A corner wedge is a pyramid whose apex stands over its +X, -Z corner.
static const Vec3 PYRAMID_SIGNS[] = {{-1, -1, -1}, {1, -1, -1}, {1, -1, 1}, {-1, -1, 1}, {1, 1, -1}};
static const HullFace PYRAMID_FACES[] = {{0, 4}, {4, 3}, {7, 3}, {10, 3}, {13, 3}};
static const uint16_t PYRAMID_CORNERS[] = {0, 1, 2, 3, 1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 4};
static const HullEdge PYRAMID_EDGES[] = {{0, 1, 0, 1}, {1, 2, 0, 2}, {2, 3, 0, 3}, {3, 0, 0, 4},
                                         {0, 4, 1, 4}, {1, 4, 2, 1}, {2, 4, 3, 2}, {3, 4, 4, 3}};

// The wedges' moments in a box of size 1.
static const Moments UNIT_WEDGE = {
    1.0 / 2, {0, -1.0 / 6, 1.0 / 6}, {{1.0 / 12, 0, 0}, {0, 1.0 / 18, 1.0 / 36}, {0, 1.0 / 36, 1.0 / 18}}};
static const Moments UNIT_PYRAMID = {1.0 / 3,
                                     {1.0 / 8, -1.0 / 4, -1.0 / 8},
                                     {{19.0 / 320, 3.0 / 160, -3.0 / 320},
                                      {3.0 / 160, 3.0 / 80, -3.0 / 160},
                                      {-3.0 / 320, -3.0 / 160, 19.0 / 320}}};

static Moments moments_stretch(const Moments *unit, Point size) {
    Moments moments = {.weight = unit->weight * size.x * size.y * size.z,
                       .center = {unit->center.x * size.x, unit->center.y * size.y, unit->center.z * size.z}};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            moments.spread[i][j] = unit->spread[i][j] * (point_axis(size, i) * point_axis(size, j));
        }
    }
    return moments;
}

static Moments moments_about_y(double volume, double center, double across, double along) {
    return moments_diagonal(volume, (Point){0, center, 0}, (Point){across, along, across});
}

static Moments capsule_moments(double radius, double half_segment) {
    double r = radius, h = half_segment;
    double tube = 2.0 * PI * r * r * h;
    double ball = 4.0 / 3.0 * PI * r * r * r;
    double volume = tube + ball;
    // A cap's mean of y is 3r/8 from its flat side, and its mean of y^2 is r^2/5.
    double cap_along = h * h + 0.75 * h * r + r * r / 5.0;
    double across = (tube * (r * r / 4.0) + ball * (r * r / 5.0)) / volume;
    double along = (tube * (h * h / 3.0) + ball * cap_along) / volume;
    return moments_about_y(volume, 0.0, across, along);
}

static float capsule_half_segment(const PhysdShape *shape) {
    return shape->kind == PHYSD_CAPSULE ? 0.5f * shape->height - shape->radius : 0.0f;
}

Moments shape_moments(const PhysdShape *shape) {
    double r = shape->radius, h = shape->height;
    Point size = point_from(shape->size);
    switch (shape->kind) {
    case PHYSD_BOX:
        return moments_diagonal(size.x * size.y * size.z, (Point){0},
                                (Point){size.x * size.x / 12, size.y * size.y / 12, size.z * size.z / 12});
    case PHYSD_SPHERE:
    case PHYSD_CAPSULE:
        return capsule_moments(r, capsule_half_segment(shape));
    case PHYSD_CYLINDER:
        return moments_about_y(PI * r * r * h, 0.0, r * r / 4.0, h * h / 12.0);
    case PHYSD_CONE:
        return moments_about_y(PI * r * r * h / 3.0, -h / 4.0, 3.0 * r * r / 20.0, 3.0 * h * h / 80.0);
    case PHYSD_WEDGE:
        return moments_stretch(&UNIT_WEDGE, size);
    case PHYSD_CORNER_WEDGE:
        return moments_stretch(&UNIT_PYRAMID, size);
    default:
        return shape->geometry->moments;
    }
}

Part hull_part(const Hull *hull, Vec3 center) {
    Part part = {{.kind = SHAPE_HULL, .inner_radius = INFINITY, .hull = hull}, center, BOUNDS_EMPTY};
    double outer = 0.0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        part.bounds = bounds_include(part.bounds, hull->vertices[i]);
        outer = double_max(outer, point_length(point_from(hull->vertices[i])));
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        part.shape.inner_radius = float_min(part.shape.inner_radius, hull->planes[i].offset);
    }
    part.shape.half = vec3_max(vec3_negate(part.bounds.min), part.bounds.max);
    part.shape.outer_radius = round_up(outer);
    return part;
}

static Part wedge_part(const PhysdShape *shape, WedgeHull *storage) {
    bool corner = shape->kind == PHYSD_CORNER_WEDGE;
    Vec3 *vertices = storage->vertices;
    storage->hull =
        corner ? (Hull){vertices, storage->planes, PYRAMID_FACES, PYRAMID_CORNERS, PYRAMID_EDGES, 5, 5, 8}
               : (Hull){vertices, storage->planes, WEDGE_FACES, WEDGE_CORNERS, WEDGE_EDGES, 6, 5, 9};
    const Hull *hull = &storage->hull;
    // The middle of the box lies on the slope, so the hull stands at its centroid.
    Vec3 center = vec3_from(shape_moments(shape).center);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        Vec3 signs = corner ? PYRAMID_SIGNS[i] : WEDGE_SIGNS[i];
        vertices[i] = vec3_sub(vec3_mul(signs, vec3_scale(shape->size, 0.5f)), center);
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        const uint16_t *corners = hull->corners + hull->faces[i].first;
        Point a = point_from(vertices[corners[0]]);
        Point across = point_cross(point_sub(point_from(vertices[corners[1]]), a),
                                   point_sub(point_from(vertices[corners[2]]), a));
        Point normal = point_scale(across, 1.0 / point_length(across));
        storage->planes[i] = (Plane){vec3_from(normal), (float)point_dot(normal, a)};
    }
    return hull_part(hull, center);
}

static Shape round_shape(const PhysdShape *source) {
    float r = source->radius, h = 0.5f * source->height;
    if (source->kind == PHYSD_SPHERE || source->kind == PHYSD_CAPSULE) {
        float segment = capsule_half_segment(source);
        ShapeKind kind = segment > 0.0f ? SHAPE_CAPSULE : SHAPE_SPHERE;
        return (Shape){kind, {r, segment + r, r}, r, segment, r, segment + r, {NULL}};
    }
    float outer = round_up(sqrt((double)r * r + (double)h * h));
    if (source->kind == PHYSD_CYLINDER) {
        return (Shape){SHAPE_CYLINDER, {r, h, r}, r, h, float_min(r, h), outer, {NULL}};
    }
    float to_slope = r * h / sqrtf(r * r + 4.0f * h * h);
    return (Shape){SHAPE_CONE, {r, h, r}, r, h, to_slope, outer, {NULL}};
}

Part primitive_part(const PhysdShape *shape, WedgeHull *storage) {
    if (shape_kind_is_wedge(shape->kind)) {
        return wedge_part(shape, storage);
    }
    Shape solid;
    if (shape->kind == PHYSD_BOX) {
        Vec3 half = vec3_scale(shape->size, 0.5f);
        solid = (Shape){.kind = SHAPE_BOX,
                        .half = half,
                        .inner_radius = vec3_smallest(half),
                        .outer_radius = round_up(point_length(point_from(half)))};
    } else {
        solid = round_shape(shape);
    }
    return (Part){.shape = solid, .bounds = {vec3_negate(solid.half), solid.half}};
}

static float signed_like(float value, float sign) {
    return sign < 0.0f ? -value : value;
}

// The point at `radius` along the direction, or the origin if it has none. In doubles, since the square of a
// short direction underflows a float.
static Vec3 radius_along(Vec3 direction, float radius) {
    double length = point_length(point_from(direction));
    return length > 0.0 ? vec3_from(point_scale(point_from(direction), radius / length)) : vec3_splat(0.0f);
}

static Vec3 hull_support(const Hull *hull, Vec3 direction) {
    uint32_t best = 0;
    float furthest = vec3_dot(hull->vertices[0], direction);
    for (uint32_t i = 1; i < hull->vertex_count; i++) {
        float along = vec3_dot(hull->vertices[i], direction);
        if (along > furthest) {
            furthest = along;
            best = i;
        }
    }
    return hull->vertices[best];
}

Vec3 shape_support(const Shape *shape, Vec3 direction) {
    Vec3 end = {0.0f, signed_like(shape->half_height, direction.y), 0.0f};
    Vec3 sideways = {direction.x, 0.0f, direction.z};
    switch (shape->kind) {
    case SHAPE_SPHERE:
    case SHAPE_CAPSULE:
        return vec3_add(end, radius_along(direction, shape->radius));
    case SHAPE_CYLINDER:
        return vec3_add(end, radius_along(sideways, shape->radius));
    case SHAPE_CONE: {
        Vec3 apex = {0.0f, shape->half_height, 0.0f};
        Vec3 rim = vec3_sub(radius_along(sideways, shape->radius), apex);
        return vec3_dot(rim, direction) > vec3_dot(apex, direction) ? rim : apex;
    }
    case SHAPE_HULL:
        return hull_support(shape->hull, direction);
    default:
        return (Vec3){signed_like(shape->half.x, direction.x), signed_like(shape->half.y, direction.y),
                      signed_like(shape->half.z, direction.z)};
    }
}
