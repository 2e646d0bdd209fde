// Rays against slow searches and closed forms.
#include "tests/physics/query/solids.h"

#include <criterion/criterion.h>

TestSuite(raycast, .timeout = 60);

static const Point down = {0.0, -1.0, 0.0};

static PhysdRay ray_towards(Point target, Point direction, double distance) {
    return (PhysdRay){point_add_scaled(target, direction, -distance), direction, distance + 10.0};
}

// Returns whether it hit.
static bool expect_as_searched(const PhysdWorld *world, const Solid *solid, const PhysdRay *ray) {
    double entry;
    double lowest = solid_search_ray(solid, ray, &entry);
    PhysdHit hit;
    uint32_t count = physd_raycast(world, ray, NULL, &hit, 1);
    if (fabs(lowest) < 1e-5) {
        return false; // it grazes
    }
    cr_assert_eq(count, lowest < 0.0);
    if (count) {
        cr_assert_float_eq(hit.distance, entry, 1e-6);
        Point normal = point_from(hit.normal);
        cr_assert_float_eq(point_length(normal), 1.0, 1e-6);
        if (entry == 0.0) {
            cr_assert(hit.distance == 0.0 && point_dot(normal, ray->direction) < -0.999999);
        } else {
            // The normal is right if the whole solid is behind its plane.
            Solid local = {solid->compound,
                           {point_sub(solid->pose.position, hit.point), solid->pose.rotation}};
            cr_assert_float_eq(solid_extent(&local, normal), 0.0, 1e-5);
        }
    }
    return count;
}

Test(raycast, every_solid_from_inside_nearby_and_a_hundred_kilometres) {
    Random random = {1};
    for (int trial = 0; trial < 8 * SOLID_KINDS; trial++) {
        Solid solid =
            solid_random(&random, trial % SOLID_KINDS, (Point){trial % 3 * 2.5e5, 0.0, 0.0}, trial % 2);
        PhysdWorld *world = query_world_create(physd_isa_best());
        query_world_add_solid(world, &solid, trial % 5 ? PHYSD_STATIC : PHYSD_DYNAMIC);
        int hits = 0;
        for (int i = 0; i < 80; i++) {
            const double distances[] = {0.0, 3.0, 50.0, 1e5};
            Point target = point_add(solid_center(&solid), random_point(&random, -0.6, 0.6));
            PhysdRay ray = ray_towards(target, random_direction(&random), distances[i % 4]);
            hits += expect_as_searched(world, &solid, &ray);
        }
        cr_assert_gt(hits, 3);
        physd_world_destroy(world);
        compound_release(solid.compound);
    }
}

Test(raycast, along_axes_and_parallel_to_sides) {
    Random random = {2};
    for (PhysdShapeKind kind = 0; kind < SOLID_KINDS; kind++) {
        Solid solid = solid_random(&random, kind, (Point){0}, false);
        solid.pose = pose_at(0.0, 0.0, 0.0);
        PhysdWorld *world = query_world_create(physd_isa_best());
        query_world_add_solid(world, &solid, PHYSD_STATIC);
        const PhysdShape *shape = &solid.compound->colliders[0].shape;
        const Point directions[] = {
            {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {shape->radius + 1e-30, -shape->height, 0}};
        int hits = 0;
        for (int i = 0; i < 160; i++) {
            Point direction =
                point_scale(directions[i % 4], (i / 4 % 2 ? 1.0 : -1.0) / point_length(directions[i % 4]));
            PhysdRay ray =
                ray_towards(random_point(&random, i < 8 ? 0.0 : -0.5, i < 8 ? 0.0 : 0.5), direction, 5.0);
            hits += expect_as_searched(world, &solid, &ray);
        }
        cr_assert_gt(hits, 8);
        physd_world_destroy(world);
        compound_release(solid.compound);
    }
}

Test(raycast, no_ray_slips_between_triangles) {
    Random random = {3};
    for (int trial = 0; trial < 4; trial++) {
        PhysdWorld *world = query_world_create(physd_isa_best());
        Pose pose = {{trial < 2 ? 0.0 : 4e4, 0.0, 0.0}, trial < 2 ? QUAT_IDENTITY : random_rotation(&random)};
        query_world_add_terrain(world, trial % 2 ? PHYSD_MESH : PHYSD_HEIGHTFIELD, pose);
        for (uint32_t i = 0; i < 4000; i++) {
            uint32_t vertex = (1 + random_below(&random, TERRAIN_SIDE - 3)) * TERRAIN_SIDE;
            vertex += 1 + random_below(&random, TERRAIN_SIDE - 3);
            Point edge =
                point_sub(terrain_vertex(vertex + (i % 2 ? 1 : TERRAIN_SIDE)), terrain_vertex(vertex));
            Point target = point_add_scaled(terrain_vertex(vertex), edge, i % 3 * 0.375);
            Point direction = point_add_scaled(down, random_direction(&random), i % 5 ? 0.5 : 0.0);
            direction = point_scale(direction, (i % 7 ? 1.0 : -1.0) / point_length(direction));
            double distance = i % 11 ? 8.0 : 3e4;
            PhysdRay ray =
                ray_towards(pose_apply(pose, target), quat_rotate_point(pose.rotation, direction), distance);
            PhysdHit hits[4];
            cr_assert_eq(physd_raycast(world, &ray, NULL, hits, 4), 1);
            cr_assert_float_eq(hits[0].distance, distance, 1e-8);
            cr_assert_lt(point_dot(point_from(hits[0].normal), ray.direction), 0.0);
        }
        physd_world_destroy(world);
    }
}

Test(raycast, a_crowd_gives_what_its_bodies_give_one_by_one) {
    enum { COUNT = 120, KEPT = 3 };
    Random random = {4};
    for (PhysdIsa isa = 0; isa < PHYSD_ISA_COUNT && physd_isa_available(isa); isa++) {
        PhysdWorld *world = query_world_create(isa);
        Solid solids[COUNT];
        for (uint32_t i = 0; i < COUNT; i++) {
            solids[i] = solid_random(&random, i % SOLID_KINDS, random_point(&random, -4.0, 4.0), i % 2);
            query_world_add_solid(world, &solids[i], i % 4);
        }
        for (int tick = 0; tick < 12; tick++) {
            PhysdRay ray = ray_towards(random_point(&random, -2.0, 2.0), random_direction(&random), 9.0);
            PhysdHit all[COUNT], few[KEPT], first;
            uint32_t count = physd_raycast(world, &ray, NULL, all, COUNT), expected = 0;
            for (uint32_t i = 0; i < COUNT; i++) {
                PhysdBodyDef def = physd_body_get(world, physd_body_from(world, i));
                solids[i].pose = (Pose){def.position, def.rotation};
                double entry;
                expected += solid_search_ray(&solids[i], &ray, &entry) <= 0.0;
            }
            cr_assert_eq(count, expected);
            uint32_t kept = physd_raycast(world, &ray, NULL, few, KEPT);
            cr_assert_eq(kept, count < KEPT ? count : KEPT);
            for (uint32_t i = 0; i < count; i++) {
                cr_assert(i == 0 || all[i - 1].distance <= all[i].distance);
                cr_assert(i >= kept || few[i].body.index == all[i].body.index);
            }
            cr_assert_eq(physd_raycast_batch(world, &ray, 1, NULL, &first), count > 0);
            cr_assert_eq(first.distance, count ? all[0].distance : -1.0);
            cr_assert(physd_world_step(world, NULL));
        }
        physd_world_destroy(world);
        for (uint32_t i = 0; i < COUNT; i++) {
            compound_release(solids[i].compound);
        }
    }
}

Test(raycast, a_batch_gives_the_bits_of_single_rays_on_every_instruction_set) {
    enum { RAYS = 1001 };
    static PhysdRay rays[RAYS];
    static PhysdHit hits[RAYS], expected[RAYS];
    for (PhysdIsa isa = 0; isa < PHYSD_ISA_COUNT && physd_isa_available(isa); isa++) {
        Random random = {5};
        PhysdWorld *world = query_world_create(isa);
        query_world_add_terrain(world, PHYSD_MESH, pose_at(0.0, 0.0, 0.0));
        for (uint32_t i = 0; i < 300; i++) {
            Solid solid = solid_random(&random, i % SOLID_KINDS, random_point(&random, -9.0, 9.0), i % 2);
            query_world_add_solid(world, &solid, i % 4);
            compound_release(solid.compound);
        }
        uint32_t hit_count = 0;
        for (uint32_t i = 0; i < RAYS; i++) {
            rays[i].origin = random_point(&random, -12.0, 12.0);
            rays[i].direction = random_direction(&random);
            rays[i].max_distance = i % 2 ? 5.0 : INFINITY;
            PhysdHit hit = {.distance = -1.0};
            hit_count += physd_raycast(world, &rays[i], NULL, &hit, 1);
            expected[i] = isa == PHYSD_ISA_BASELINE ? hit : expected[i];
        }
        cr_assert(hit_count > RAYS / 10 && hit_count < RAYS);
        cr_assert_eq(physd_raycast_batch(world, rays, RAYS, NULL, hits), hit_count);
        for (uint32_t i = 0; i < RAYS; i++) {
            cr_assert(hits[i].body.index == expected[i].body.index &&
                      hits[i].distance == expected[i].distance &&
                      vec3_equal(hits[i].normal, expected[i].normal));
        }
        physd_world_destroy(world);
    }
}

Test(raycast, ties_go_by_body_and_then_collider) {
    PhysdWorld *world = query_world_create(physd_isa_best());
    PhysdCollider boxes[12];
    for (int i = 0; i < 12; i++) {
        boxes[i] = physd_collider_default();
        boxes[i].position.x = i % 2 ? 0.5f : -0.5f; // the ray runs down their seam
    }
    for (int i = 0; i < 20; i++) {
        query_world_add(world, boxes, 12, pose_at(0.0, 0.0, 0.01 * (i % 7)),
                        i % 2 ? PHYSD_STATIC : PHYSD_KINEMATIC);
    }
    PhysdRay ray = {{0.0, 10.0, 0.0}, down, 9.5};
    PhysdHit hits[100];
    for (uint32_t capacity = 0; capacity <= 100; capacity += 1 + capacity) {
        cr_assert_eq(physd_raycast(world, &ray, NULL, hits, capacity), capacity);
        for (uint32_t i = 0; i < capacity; i++) {
            cr_assert(hits[i].distance == 9.5 && hits[i].body.index == i / 12 && hits[i].collider == i % 12);
        }
    }
    physd_world_destroy(world);
}

static uint32_t first_body(const PhysdWorld *world, const PhysdFilter *filter) {
    PhysdHit hit;
    return physd_raycast(world, &(PhysdRay){{0.0, 10.0, 0.0}, down, INFINITY}, filter, &hit, 1)
               ? hit.body.index
               : 99;
}

Test(raycast, passes_through_what_is_filtered_and_sees_edits_at_once) {
    PhysdWorld *world = query_world_create(physd_isa_best());
    PhysdBodyId ids[5];
    for (uint32_t i = 0; i < 5; i++) {
        PhysdCollider box = physd_collider_default();
        box.trigger = i == 0;
        box.can_collide = i != 1;
        box.group = 1u << i;
        ids[i] = query_world_add(world, &box, 1, pose_at(0.0, -2.0 * i, 0.0),
                                 i % 2 ? PHYSD_DYNAMIC : PHYSD_STATIC);
    }
    cr_assert_eq(first_body(world, NULL), 2);
    cr_assert_eq(first_body(world, &(PhysdFilter){.mask = 1 | 16}), 4);
    cr_assert_eq(first_body(world, &(PhysdFilter){.mask = 0}), 99);
    cr_assert_eq(first_body(world, &(PhysdFilter){UINT32_MAX, &ids[2], 1}), 3);

    PhysdBodyDef def = physd_body_get(world, ids[4]);
    def.position.y = 5.0;
    cr_assert(physd_body_set(world, ids[4], &def, NULL));
    cr_assert_eq(first_body(world, NULL), 4);
    def = physd_body_get(world, ids[4]);
    def.enabled = false;
    cr_assert(physd_body_set(world, ids[4], &def, NULL) && physd_body_remove(world, ids[2], NULL));
    cr_assert_eq(first_body(world, NULL), 3);
    physd_world_destroy(world);
}

Test(raycast, directions_of_any_length_work_and_broken_rays_miss) {
    PhysdWorld *world = query_world_create(physd_isa_best());
    PhysdCollider box = physd_collider_default();
    query_world_add(world, &box, 1, pose_at(0.0, 0.0, 0.0), PHYSD_STATIC);
    const PhysdRay rays[] = {
        {{0, 3, 0}, {0, -5e-324, 0}, 9},  {{0, 3, 0}, {0, -1e308, 0}, 9}, {{0, 3, 0}, down, 2.5},
        {{0, 3, 0}, down, 2.4999},        {{0, 0, 0}, {0, 0, 0}, 9},      {{0, 0, 0}, {0, NAN, 0}, 9},
        {{0, 0, 0}, {0, INFINITY, 0}, 9}, {{NAN, 0, 0}, down, 9},         {{0, 0, 0}, down, NAN},
    };
    PhysdHit hits[9];
    cr_assert_eq(physd_raycast_batch(world, rays, 9, NULL, hits), 3);
    for (int i = 0; i < 9; i++) {
        cr_assert_eq(hits[i].distance, i < 3 ? 2.5 : -1.0);
    }
    physd_world_destroy(world);
}
