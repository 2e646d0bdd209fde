// Finds the face, side or cap that a shape shows in a direction.
#include "physics/collide/feature.h"

#include "physics/collide/float4.h"

#define ROOT_HALF 0.70710678118654752440

// A cap that is tilted by less than this, in rad, keeps rim samples that are fixed in its body, so that they
// stay put while it stands. Beyond it they start from the lowest point, so that it rolls on a true circle.
#define LEVEL_CAP_TILT 1e-3

// What a hull's face loses in cosine for missing the anchor by the hull's size: enough to settle any contest.
#define ANCHOR_WEIGHT 1000.0f

static inline void feature_add(Feature *feature, const Convex *convex, Point local) {
    feature->points[feature->count++] = convex_point_out(convex, local);
}

static void capsule_feature(const Convex *capsule, Point direction, Feature *feature) {
    Point skin = point_scale(direction, capsule->radius);
    Point end = {0.0, direction.y < 0.0 ? -capsule->shape->half_height : capsule->shape->half_height, 0.0};
    feature_add(feature, capsule, point_add(skin, end));
    if (fabs(direction.y) < LYING_SINE) {
        feature_add(feature, capsule, point_sub(skin, end));
    }
}

static void box_feature(const Convex *box, Point direction, Feature *feature) {
    Point half = point_from(box->shape->half);
    Point spans[3] = {{half.x, 0.0, 0.0}, {0.0, half.y, 0.0}, {0.0, 0.0, half.z}};
    int axis = fabs(direction.x) > fabs(direction.y) ? 0 : 1;
    axis = fabs(direction.z) > fabs(point_axis(direction, axis)) ? 2 : axis;
    double sign = point_axis(direction, axis) < 0.0 ? -1.0 : 1.0;
    Point center = convex_point_out(box, point_scale(spans[axis], sign));
    Point along = convex_direction_out(box, point_scale(spans[(axis + 1) % 3], sign));
    Point across = convex_direction_out(box, spans[(axis + 2) % 3]);
    feature->normal = convex_direction_out(box, point_scale((Point){axis == 0, axis == 1, axis == 2}, sign));
    feature->center = center;
    feature->points[0] = point_add(point_add(center, along), across);
    feature->points[1] = point_add(point_sub(center, along), across);
    feature->points[2] = point_sub(point_sub(center, along), across);
    feature->points[3] = point_sub(point_add(center, along), across);
    feature->count = 4;
}

// `side` is 1 for the top and -1 for the bottom. `outward` is the level direction of the lowest point.
static void cap_feature(const Convex *convex, double side, Point outward, Feature *feature) {
    static const double cosines[8] = {1.0, ROOT_HALF, 0.0, -ROOT_HALF, -1.0, -ROOT_HALF, 0.0, ROOT_HALF};
    Point center = {0.0, side * convex->shape->half_height, 0.0};
    Point normal = {0.0, side, 0.0};
    Point along = point_scale(outward, convex->shape->radius);
    Point across = point_cross(normal, along);
    feature->normal = convex_direction_out(convex, normal);
    feature->center = convex_point_out(convex, center);
    feature->disc_radius = convex->shape->radius;
    for (int i = 0; i < 8; i++) {
        Point rim = point_add_scaled(point_scale(along, cosines[i]), across, cosines[(i + 6) % 8]);
        feature_add(feature, convex, point_add(center, rim));
    }
}

// A cylinder or a cone shows a cap, or a straight line of its side.
static void lathed_feature(const Convex *convex, Point direction, Feature *feature) {
    const Point fixed = {1.0, 0.0, 0.0};
    double radius = convex->shape->radius, half_height = convex->shape->half_height;
    bool cone = convex->kind == SHAPE_CONE;
    Point level = {direction.x, 0.0, direction.z};
    Point outward = point_normalize_or(level, fixed);
    Point bottom = {outward.x * radius, -half_height, outward.z * radius};
    Point top = {cone ? 0.0 : bottom.x, half_height, cone ? 0.0 : bottom.z};
    Point side_normal = point_add_scaled((Point){0.0, cone ? radius : 0.0, 0.0}, outward, 2.0 * half_height);
    double side_facing = point_dot(side_normal, direction) / point_length(side_normal);
    double cap_facing = cone ? -direction.y : fabs(direction.y);
    if (cap_facing > side_facing) {
        bool standing = point_dot(level, outward) < LEVEL_CAP_TILT;
        cap_feature(convex, direction.y < 0.0 ? -1.0 : 1.0, standing ? fixed : outward, feature);
    } else {
        feature_add(feature, convex, bottom);
        feature_add(feature, convex, top);
    }
}

// The face whose normal and offset have the greatest product with the probe.
static uint32_t hull_best_face(const Hull *hull, Float4 probe) {
    Furthest furthest = furthest_start();
    for (uint32_t i = 0, last = hull->face_count - 4; i < hull->face_count; i += 4) {
        uint32_t start = i < last ? i : last;
        const Plane *planes = &hull->planes[start];
        Float4 p = float4_load(&planes[0]) * probe, q = float4_load(&planes[1]) * probe;
        Float4 r = float4_load(&planes[2]) * probe, s = float4_load(&planes[3]) * probe;
        Float4 early = FLOAT4_PICK(p, q, 0, 1, 0, 1) + FLOAT4_PICK(p, q, 2, 3, 2, 3);
        Float4 late = FLOAT4_PICK(r, s, 0, 1, 0, 1) + FLOAT4_PICK(r, s, 2, 3, 2, 3);
        furthest_offer(&furthest, FLOAT4_PICK(early, late, 0, 2, 0, 2) + FLOAT4_PICK(early, late, 1, 3, 1, 3),
                       start);
    }
    return furthest_index(furthest);
}

static void hull_feature(const Convex *convex, Point direction, Point anchor, Feature *feature) {
    const Hull *hull = convex->shape->hull;
    float weight = ANCHOR_WEIGHT / convex->shape->outer_radius;
    Point local_anchor = convex_direction_in(convex, point_sub(anchor, convex->origin));
    // score = normal . direction + weight (normal . anchor - offset)
    Vec3 probe = vec3_from(point_add_scaled(direction, local_anchor, weight));
    uint32_t best = hull_best_face(hull, (Float4){probe.x, probe.y, probe.z, -weight});
    HullFace face = hull->faces[best];
    uint32_t stride = (face.count + FEATURE_POINTS - 1) / FEATURE_POINTS;
    for (uint32_t i = 0; i < face.count; i += stride) {
        feature_add(feature, convex, point_from(hull->vertices[hull->corners[face.first + i]]));
    }
    feature->normal = convex_direction_out(convex, point_from(hull->planes[best].normal));
    feature->center = feature->points[0];
}

void feature_of_triangle(const Point corners[3], Point front, Point direction, Feature *feature) {
    double facing = point_dot(front, direction);
    feature->count = 3;
    feature->normal = facing < 0.0 ? point_negate(front) : front;
    feature->disc_radius = 0.0;
    feature->center = feature->points[0] = corners[0];
    feature->points[1] = corners[facing < 0.0 ? 2 : 1];
    feature->points[2] = corners[facing < 0.0 ? 1 : 2];
    if (fabs(facing) <= LEAST_FACING) { // seen edge on, it is its leading edge
        int last = point_dot(point_sub(corners[0], corners[1]), direction) < 0.0 ? 0 : 1;
        last = point_dot(point_sub(corners[last], corners[2]), direction) < 0.0 ? last : 2;
        feature->count = 2;
        feature->points[0] = corners[(last + 1) % 3];
        feature->points[1] = corners[(last + 2) % 3];
    }
}

static void triangle_feature(const Convex *triangle, Point direction, Feature *feature) {
    const Point *spans = triangle->corners;
    Point corners[3] = {triangle->origin, point_add(triangle->origin, spans[1]),
                        point_add(triangle->origin, spans[2])};
    feature_of_triangle(corners, point_normalize_or(point_cross(spans[1], spans[2]), direction), direction,
                        feature);
}

void feature_find(const Convex *convex, Point direction, Point anchor, Feature *feature) {
    Point local = convex_direction_in(convex, direction);
    feature->count = 0;
    feature->normal = feature->center = (Point){0.0, 0.0, 0.0};
    feature->disc_radius = 0.0;
    switch (convex->kind) {
    case SHAPE_SPHERE:
        feature_add(feature, convex, point_scale(local, convex->radius));
        break;
    case SHAPE_CAPSULE:
        capsule_feature(convex, local, feature);
        break;
    case SHAPE_BOX:
        box_feature(convex, local, feature);
        break;
    case SHAPE_CYLINDER:
    case SHAPE_CONE:
        lathed_feature(convex, local, feature);
        break;
    case SHAPE_HULL:
        hull_feature(convex, local, anchor, feature);
        break;
    case SHAPE_SURFACE:
        triangle_feature(convex, local, feature);
        break;
    }
}
