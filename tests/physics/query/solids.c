// The oracles that queries are tested against.
#include "tests/physics/query/solids.h"

#include "physd/geometry.h"

#include <criterion/criterion.h>

#define SEARCH_STEPS 120

Solid solid_random(Random *random, PhysdShapeKind kind, Point near, bool offset) {
    PhysdCollider collider = physd_collider_default();
    collider.shape = (PhysdShape){.kind = kind, .size = vec3_from(random_point(random, 0.3, 2.0))};
    collider.shape.radius = (float)random_between(random, 0.2, 0.8);
    collider.shape.height = (float)random_between(random, kind == PHYSD_CAPSULE ? 1.6 : 0.3, 2.5);
    if (kind == PHYSD_HULL) {
        Point points[12];
        for (int i = 0; i < 12; i++) {
            points[i] = random_direction(random);
        }
        PhysdGeometrySource source = {.kind = PHYSD_HULL, .vertices = points, .vertex_count = 12};
        collider.shape.geometry = physd_geometry_create(NULL, &source, NULL);
    }
    if (offset) {
        collider.position = vec3_from(random_point(random, -2.0, 2.0));
        collider.rotation = random_rotation(random);
    }
    Solid solid = {compound_build(&collider, 1),
                   {.position = point_add(near, random_point(random, -1.0, 1.0))}};
    solid.pose.rotation = random_rotation(random);
    physd_geometry_release(collider.shape.geometry);
    return solid;
}

Point solid_center(const Solid *solid) {
    return pose_apply(solid->pose, point_from(solid->compound->pieces[0].position));
}

double solid_level(const Solid *solid, Point point) {
    const Piece *piece = &solid->compound->pieces[0];
    const Shape *shape = &piece->shape;
    Point p = pose_unapply(piece_pose(piece), pose_unapply(solid->pose, point));
    double across = sqrt(p.x * p.x + p.z * p.z), beyond = fabs(p.y) - shape->half_height;
    double level = -INFINITY;
    switch (shape->kind) {
    case SHAPE_SPHERE:
        return point_length(p) - shape->radius;
    case SHAPE_CAPSULE:
        return hypot(across, fmax(beyond, 0.0)) - shape->radius;
    case SHAPE_BOX:
        return fmax(fabs(p.x) - shape->half.x, fmax(fabs(p.y) - shape->half.y, fabs(p.z) - shape->half.z));
    case SHAPE_CYLINDER:
        return fmax(across - shape->radius, beyond);
    case SHAPE_CONE:
        level = across * 2.0 * shape->half_height + (p.y - shape->half_height) * shape->radius;
        return fmax(level / hypot(shape->radius, 2.0 * shape->half_height), beyond);
    default:
        for (uint32_t i = 0; i < shape->hull->face_count; i++) {
            level = fmax(level, point_dot(point_from(shape->hull->planes[i].normal), p) -
                                    shape->hull->planes[i].offset);
        }
        return level;
    }
}

double solid_extent(const Solid *solid, Point direction) {
    const Piece *piece = &solid->compound->pieces[0];
    Point local = quat_unrotate_point(piece->rotation, quat_unrotate_point(solid->pose.rotation, direction));
    Point support = point_from(shape_support(&piece->shape, vec3_from(local)));
    return point_dot(direction, pose_apply(solid->pose, pose_apply(piece_pose(piece), support)));
}

static double level_along(const Solid *solid, const PhysdRay *ray, double distance) {
    return solid_level(solid, point_add_scaled(ray->origin, ray->direction, distance));
}

double solid_search_ray(const Solid *solid, const PhysdRay *ray, double *entry) {
    double low = 0.0, high = ray->max_distance;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double third = (high - low) / 3.0;
        if (level_along(solid, ray, low + third) <= level_along(solid, ray, high - third)) {
            high -= third;
        } else {
            low += third;
        }
    }
    double lowest = level_along(solid, ray, high);
    low = 0.0;
    for (int step = 0; step < SEARCH_STEPS && lowest <= 0.0; step++) {
        double middle = 0.5 * (low + high);
        *(level_along(solid, ray, middle) <= 0.0 ? &high : &low) = middle;
    }
    *entry = low;
    return lowest;
}

PhysdWorld *query_world_create(PhysdIsa isa) {
    PhysdSettings settings = physd_settings_default();
    PhysdRuntime runtime = physd_runtime_default();
    runtime.isa = isa;
    PhysdWorld *world = physd_world_create(&settings, &runtime, NULL);
    cr_assert_not_null(world);
    return world;
}

PhysdBodyId query_world_add(PhysdWorld *world, const PhysdCollider *colliders, uint32_t count, Pose pose,
                            PhysdBodyType type) {
    PhysdBodyDef def = physd_body_default();
    def.type = type;
    def.position = pose.position;
    def.rotation = pose.rotation;
    def.colliders = colliders;
    def.collider_count = count;
    PhysdBodyId id;
    PhysdError error;
    cr_assert(physd_bodies_add(world, &def, 1, &id, &error), "%s", error.message);
    return id;
}

PhysdBodyId query_world_add_solid(PhysdWorld *world, const Solid *solid, PhysdBodyType type) {
    return query_world_add(world, solid->compound->colliders, 1, solid->pose, type);
}

Point terrain_vertex(uint32_t index) {
    Random random = {index};
    uint32_t row = index / TERRAIN_SIDE;
    double middle = 0.5 * (TERRAIN_SIDE - 1);
    return (Point){index % TERRAIN_SIDE - middle, (float)random_between(&random, 0.0, 0.3), row - middle};
}

PhysdBodyId query_world_add_terrain(PhysdWorld *world, PhysdShapeKind kind, Pose pose) {
    enum { SIDE = TERRAIN_SIDE, COUNT = SIDE * SIDE };
    Point vertices[COUNT];
    float heights[COUNT];
    uint32_t indices[6 * COUNT], index_count = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        vertices[i] = terrain_vertex(i);
        heights[i] = (float)vertices[i].y;
        const uint32_t cell[6] = {i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1};
        for (int corner = 0; corner < 6 && i % SIDE < SIDE - 1 && i + SIDE < COUNT; corner++) {
            indices[index_count++] = cell[corner];
        }
    }
    PhysdGeometrySource source = {kind,    vertices, COUNT, indices, index_count / 3, PHYSD_FIT_EXACT,
                                  heights, COUNT,    SIDE,  SIDE,    SIDE - 1,        SIDE - 1};
    PhysdCollider collider = physd_collider_default();
    collider.shape = (PhysdShape){.kind = kind, .geometry = physd_geometry_create(NULL, &source, NULL)};
    PhysdBodyId id = query_world_add(world, &collider, 1, pose, PHYSD_STATIC);
    physd_geometry_release(collider.shape.geometry);
    return id;
}
