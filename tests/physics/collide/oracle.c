// Shapes for the collision tests, and slow, plain geometry to judge the results by.
#include "tests/physics/collide/oracle.h"

#include <criterion/criterion.h>
#include <stdlib.h>

Compound *specimen_build(PhysdShape shape) {
    PhysdCollider collider = physd_collider_default();
    collider.shape = shape;
    PhysdError error;
    cr_assert(compound_check(&collider, 1, &error), "%s: %s", error.field, error.message);
    Compound *compound = compound_build(&collider, 1);
    physd_geometry_release(shape.geometry);
    return compound;
}

Compound *specimen_box(float x, float y, float z) {
    return specimen_build((PhysdShape){.kind = PHYSD_BOX, .size = {x, y, z}});
}

Compound *specimen_round(PhysdShapeKind kind, float radius, float height) {
    return specimen_build((PhysdShape){.kind = kind, .radius = radius, .height = height});
}

static PhysdShape shape_from_source(const PhysdGeometrySource *source) {
    PhysdError error;
    PhysdShape shape = {.kind = source->kind, .geometry = physd_geometry_create(NULL, source, &error)};
    cr_assert_not_null(shape.geometry, "%s: %s", error.field, error.message);
    return shape;
}

PhysdShape hull_of_box(Vec3 size) {
    Point corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] =
            (Point){((i & 1) - 0.5) * size.x, ((i >> 1 & 1) - 0.5) * size.y, ((i >> 2) - 0.5) * size.z};
    }
    return shape_from_source(
        &(PhysdGeometrySource){.kind = PHYSD_HULL, .vertices = corners, .vertex_count = 8});
}

PhysdShape hull_on_ellipsoid(Random *random, uint32_t count, Point radii) {
    Point points[PHYSD_MAX_HULL_VERTICES];
    for (uint32_t i = 0; i < count; i++) {
        Point unit = random_direction(random);
        points[i] = (Point){unit.x * radii.x, unit.y * radii.y, unit.z * radii.z};
    }
    return shape_from_source(
        &(PhysdGeometrySource){.kind = PHYSD_HULL, .vertices = points, .vertex_count = count});
}

Compound *specimen_random(Random *random, ShapeKind kind, double scale) {
    Point size = random_point(random, 0.5 * scale, 2.0 * scale);
    float radius = (float)(0.5 * size.x), height = (float)size.y;
    switch (kind) {
    case SHAPE_SPHERE:
        return specimen_round(PHYSD_SPHERE, radius, 0.0f);
    case SHAPE_CAPSULE:
        return specimen_round(PHYSD_CAPSULE, 0.5f * radius, radius + height);
    case SHAPE_CYLINDER:
        return specimen_round(PHYSD_CYLINDER, radius, height);
    case SHAPE_CONE:
        return specimen_round(PHYSD_CONE, radius, height);
    case SHAPE_HULL: {
        uint32_t count = random_below(random, 4) * 16;
        return specimen_build(count == 0 ? (PhysdShape){.kind = PHYSD_WEDGE, .size = vec3_from(size)}
                                         : hull_on_ellipsoid(random, count, point_scale(size, 0.5)));
    }
    default:
        return specimen_box((float)size.x, (float)size.y, (float)size.z);
    }
}

PhysdShape mesh_shape(const Point *vertices, uint32_t vertex_count, const uint32_t *indices,
                      uint32_t triangle_count) {
    return shape_from_source(&(PhysdGeometrySource){.kind = PHYSD_MESH,
                                                    .vertices = vertices,
                                                    .vertex_count = vertex_count,
                                                    .indices = indices,
                                                    .triangle_count = triangle_count,
                                                    .fit = PHYSD_FIT_EXACT});
}

PhysdShape terrain_shape(PhysdShapeKind kind, uint32_t cells, double pitch, Elevation *elevation) {
    uint32_t side = cells + 1, index_count = 0;
    Point *vertices = calloc(side * side, sizeof *vertices);
    float *heights = calloc(side * side, sizeof *heights);
    uint32_t *indices = calloc(6 * cells * cells, sizeof *indices);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        double x = (column - 0.5 * cells) * pitch, z = (row - 0.5 * cells) * pitch;
        vertices[i] = (Point){x, elevation(x, z), z};
        heights[i] = (float)vertices[i].y;
        uint32_t corners[6] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
        for (int j = 0; j < 6 && row < cells && column < cells; j++) {
            indices[index_count++] = corners[j];
        }
    }
    PhysdGeometrySource field = {.kind = PHYSD_HEIGHTFIELD,
                                 .heights = heights,
                                 .height_count = side * side,
                                 .rows = side,
                                 .cols = side,
                                 .size_x = (float)(cells * pitch),
                                 .size_z = (float)(cells * pitch)};
    PhysdShape shape = kind == PHYSD_MESH ? mesh_shape(vertices, side * side, indices, index_count / 3)
                                          : shape_from_source(&field);
    free(vertices);
    free(heights);
    free(indices);
    return shape;
}

double elevation_flat(double x, double z) {
    (void)x, (void)z;
    return 0.0;
}

double elevation_hills(double x, double z) {
    return 0.5 * physd_sin(1.3 * x) * physd_cos(1.7 * z) + 0.1 * physd_sin(7.0 * x + 5.0 * z);
}

Quat rotation_awkward(Random *random) {
    uint32_t mode = random_below(random, 6);
    if (mode < 3) {
        return random_rotation(random);
    }
    Quat rotation = QUAT_IDENTITY;
    for (int i = 0; i < 3; i++) {
        double step = random_below(random, 4) == 0 ? PI / 4.0 : PI / 2.0;
        rotation = quat_mul(rotation, turn_about(i == 0, i == 1, i == 2, step * random_below(random, 4)));
    }
    if (mode == 5) {
        Point axis = random_direction(random);
        rotation =
            quat_mul(rotation, physd_quat_from_axis_angle(axis, pow(10.0, random_between(random, -7, -1))));
    }
    return quat_normalize(rotation);
}

double oracle_reach(const Shape *shape, Quat rotation, Point direction) {
    Point d = quat_unrotate_point(rotation, direction);
    double level = sqrt(d.x * d.x + d.z * d.z), reach = -INFINITY;
    switch (shape->kind) {
    case SHAPE_SPHERE:
        return shape->radius;
    case SHAPE_CAPSULE:
        return shape->radius + shape->half_height * fabs(d.y);
    case SHAPE_BOX:
        return shape->half.x * fabs(d.x) + shape->half.y * fabs(d.y) + shape->half.z * fabs(d.z);
    case SHAPE_CYLINDER:
        return shape->radius * level + shape->half_height * fabs(d.y);
    case SHAPE_CONE:
        return double_max(shape->half_height * d.y, shape->radius * level - shape->half_height * d.y);
    default:
        for (uint32_t i = 0; i < shape->hull->vertex_count; i++) {
            reach = double_max(reach, point_dot(d, point_from(shape->hull->vertices[i])));
        }
        return reach;
    }
}

double oracle_outside(const Shape *shape, Point p) {
    double radius = shape->radius, height = shape->half_height;
    double level = sqrt(p.x * p.x + p.z * p.z), outside = -INFINITY;
    switch (shape->kind) {
    case SHAPE_SPHERE:
        return point_length(p) - radius;
    case SHAPE_CAPSULE:
        return hypot(level, double_max(fabs(p.y) - height, 0.0)) - radius;
    case SHAPE_BOX:
        return double_max(fabs(p.x) - shape->half.x,
                          double_max(fabs(p.y) - shape->half.y, fabs(p.z) - shape->half.z));
    case SHAPE_CYLINDER:
        return double_max(level - radius, fabs(p.y) - height);
    case SHAPE_CONE:
        return double_max(-height - p.y,
                          (2.0 * height * level + radius * (p.y - height)) / hypot(2.0 * height, radius));
    default:
        for (uint32_t i = 0; i < shape->hull->face_count; i++) {
            Plane plane = shape->hull->planes[i];
            outside = double_max(outside, point_dot(p, point_from(plane.normal)) - plane.offset);
        }
        return outside;
    }
}

double oracle_separation_along(const Shape *a, const Shape *b, const Pose *b_in_a, Point normal) {
    normal = point_scale(normal, 1.0 / point_length(normal));
    return point_dot(b_in_a->position, normal) - oracle_reach(a, QUAT_IDENTITY, normal) -
           oracle_reach(b, b_in_a->rotation, point_scale(normal, -1.0));
}

double oracle_separation(const Shape *a, const Shape *b, const Pose *b_in_a, Random *random) {
    Point best = {0.0, 0.0, 0.0};
    double greatest = -INFINITY, step = 0.5;
    for (int i = 0; i < 400; i++) {
        Point normal = random_direction(random);
        if (i >= 100) {
            normal = point_add_scaled(best, normal, step);
            step *= 0.975;
        }
        double separation = oracle_separation_along(a, b, b_in_a, normal);
        if (separation > greatest) {
            greatest = separation;
            best = point_scale(normal, 1.0 / point_length(normal));
        }
    }
    return greatest;
}
