// Shape casts and overlaps, against separating planes and closed forms.
#include "physd/geometry.h"
#include "tests/physics/query/solids.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(probe, .timeout = 60);

static PhysdProbe ball_at(Point position, float radius) {
    return (PhysdProbe){{.kind = PHYSD_SPHERE, .radius = radius}, position, QUAT_IDENTITY};
}

static uint32_t overlap_count(const PhysdWorld *world, PhysdProbe probe, const PhysdFilter *filter) {
    PhysdOverlap *overlaps;
    uint32_t count;
    cr_assert(physd_overlap(world, &probe, filter, &overlaps, &count, NULL));
    free(overlaps);
    return count;
}

static uint32_t cast_first(const PhysdWorld *world, const PhysdShapeCast *cast, PhysdHit *hit) {
    uint32_t count;
    cr_assert(physd_shapecast(world, cast, NULL, hit, 1, &count, NULL));
    return count;
}

static PhysdProbe probe_after(const PhysdShapeCast *cast, double distance) {
    PhysdProbe probe = cast->probe;
    probe.position = point_add_scaled(probe.position, cast->direction, distance);
    return probe;
}

// It is the first touch if a point is on both solids, and a plane through it that the probe is approaching
// has them on either side.
static void expect_first_touch(Solid fixed, Solid moving, const PhysdShapeCast *cast, const PhysdHit *hit) {
    moving.pose.position = point_sub(probe_after(cast, hit->distance).position, hit->point);
    fixed.pose.position = point_sub(fixed.pose.position, hit->point);
    Point normal = point_from(hit->normal);
    cr_assert_lt(point_dot(normal, cast->direction), 0.0);
    cr_assert_float_eq(solid_level(&fixed, (Point){0}), 0.0, 1e-4);
    cr_assert_float_eq(solid_level(&moving, (Point){0}), 0.0, 1e-4);
    cr_assert_float_eq(solid_extent(&fixed, normal), 0.0, 2e-3);
    cr_assert_float_eq(solid_extent(&moving, point_scale(normal, -1.0)), 0.0, 2e-3);
}

Test(probe, every_solid_is_cast_at_every_other) {
    Random random = {1};
    for (int trial = 0; trial < 3 * SOLID_KINDS * SOLID_KINDS; trial++) {
        Solid fixed =
            solid_random(&random, trial % SOLID_KINDS, (Point){0.0, 0.0, trial % 5 * 1e5}, trial % 3 == 1);
        Solid moving = solid_random(&random, trial / SOLID_KINDS % SOLID_KINDS, (Point){0}, false);
        PhysdWorld *world = query_world_create(physd_isa_best());
        query_world_add_solid(world, &fixed, trial % 7 ? PHYSD_STATIC : PHYSD_DYNAMIC);
        for (int i = 0; i < 4; i++) {
            // Aimed so that their centres would pass within a few centimetres.
            Point target = point_add(solid_center(&fixed), random_point(&random, -0.04, 0.04));
            Point start = point_add(target, point_sub(moving.pose.position, solid_center(&moving)));
            PhysdShapeCast cast = {{moving.compound->colliders[0].shape, start, moving.pose.rotation},
                                   random_direction(&random),
                                   1e9};
            PhysdHit hit;
            cr_assert(cast_first(world, &cast, &hit) && hit.distance == 0.0);
            cast.probe = probe_after(&cast, i % 2 ? -6.0 : -2e4);
            cr_assert(cast_first(world, &cast, &hit));
            expect_first_touch(fixed, moving, &cast, &hit);
            cr_assert_eq(overlap_count(world, probe_after(&cast, hit.distance - 1e-3), NULL), 0);
            cr_assert_eq(overlap_count(world, probe_after(&cast, hit.distance + 1e-3), NULL), 1);
            cast.max_distance = hit.distance - 1e-3;
            cr_assert_not(cast_first(world, &cast, &hit));
        }
        physd_world_destroy(world);
        compound_release(fixed.compound);
        compound_release(moving.compound);
    }
}

Test(probe, every_solid_comes_to_rest_on_a_surface) {
    Random random = {2};
    for (int trial = 0; trial < 8 * SOLID_KINDS; trial++) {
        PhysdWorld *world = query_world_create(physd_isa_best());
        query_world_add_terrain(world, trial / SOLID_KINDS % 2 ? PHYSD_MESH : PHYSD_HEIGHTFIELD,
                                pose_at(0.0, 0.0, 0.0));
        Solid moving = solid_random(&random, trial % SOLID_KINDS, (Point){0.0, 500.0, 0.0}, false);
        PhysdShapeCast cast = {
            {moving.compound->colliders[0].shape, moving.pose.position, moving.pose.rotation},
            {0.0, -1.0, 0.0},
            1000.0};
        PhysdHit hit, ground;
        cr_assert(cast_first(world, &cast, &hit));
        moving.pose.position.y -= hit.distance;
        cr_assert_float_eq(solid_level(&moving, hit.point), 0.0, 1e-4);
        PhysdRay ray = {{hit.point.x, 1.0, hit.point.z}, cast.direction, 2.0};
        cr_assert(physd_raycast(world, &ray, NULL, &ground, 1));
        cr_assert_float_eq(ground.point.y, hit.point.y, 1e-4);
        for (uint32_t i = 0; i < TERRAIN_SIDE * TERRAIN_SIDE; i++) {
            cr_assert_gt(solid_level(&moving, terrain_vertex(i)), -1e-4);
        }
        cr_assert_eq(overlap_count(world, probe_after(&cast, hit.distance - 1e-3), NULL), 0);
        cr_assert_eq(overlap_count(world, probe_after(&cast, hit.distance + 1e-3), NULL), 1);
        physd_world_destroy(world);
        compound_release(moving.compound);
    }
}

Test(probe, a_ball_among_balls_matches_the_closed_form) {
    enum { BODIES = 10, BALLS = 30 };
    Random random = {3};
    PhysdWorld *world = query_world_create(physd_isa_best());
    Point centers[BODIES * BALLS];
    for (int body = 0; body < BODIES; body++) {
        Pose pose = {.position = random_point(&random, -2.0, 2.0)};
        pose.rotation = random_rotation(&random);
        PhysdCollider balls[BALLS];
        for (int i = 0; i < BALLS; i++) {
            balls[i] = physd_collider_default();
            balls[i].shape = ball_at((Point){0}, 0.25f).shape;
            balls[i].position = vec3_from(random_point(&random, -3.0, 3.0));
            centers[body * BALLS + i] = pose_apply(pose, point_from(balls[i].position));
        }
        query_world_add(world, balls, BALLS, pose, body % 4);
    }
    for (int trial = 0; trial < 100; trial++) {
        PhysdShapeCast cast = {ball_at(random_point(&random, -3.0, 3.0), trial % 2 ? 0.125f : 1.5f),
                               .max_distance = 4.0};
        cast.direction = random_direction(&random);
        PhysdOverlap *overlaps;
        PhysdHit hits[BODIES * BALLS];
        uint32_t overlap_total, hit_total, overlapping = 0, met = 0;
        cr_assert(physd_overlap(world, &cast.probe, NULL, &overlaps, &overlap_total, NULL));
        cr_assert(physd_shapecast(world, &cast, NULL, hits, BODIES * BALLS, &hit_total, NULL));
        double distances[BODIES * BALLS], reach = 0.25 + cast.probe.shape.radius;
        for (uint32_t i = 0; i < BODIES * BALLS; i++) {
            Point offset = point_sub(centers[i], cast.probe.position);
            double along = point_dot(offset, cast.direction);
            double half_chord = sqrt(reach * reach - point_dot(offset, offset) + along * along);
            distances[i] = fmax(along - half_chord, 0.0);
            met += along + half_chord >= 0.0 && distances[i] <= cast.max_distance;
            if (point_length(offset) < reach) {
                cr_assert_lt(overlapping, overlap_total);
                cr_assert_eq(overlaps[overlapping].body.index * BALLS + overlaps[overlapping].collider, i);
                overlapping++;
            }
        }
        cr_assert(overlapping == overlap_total && met == hit_total);
        for (uint32_t i = 0; i < hit_total; i++) {
            cr_assert_float_eq(hits[i].distance, distances[hits[i].body.index * BALLS + hits[i].collider],
                               1e-4);
            cr_assert(i == 0 || hits[i - 1].distance <= hits[i].distance);
        }
        free(overlaps);
    }
    physd_world_destroy(world);
}

// One mesh of two unit cubes, centred at x = -2 and 2.
static PhysdShape twin_cubes(void) {
    static const uint32_t cube[36] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                      2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    Point vertices[16];
    uint32_t indices[72];
    for (uint32_t i = 0; i < 16; i++) {
        vertices[i] = (Point){(i & 1) + (i < 8 ? -2.5 : 1.5), (i >> 1 & 1) - 0.5, (i >> 2 & 1) - 0.5};
    }
    for (uint32_t i = 0; i < 72; i++) {
        indices[i] = cube[i % 36] + i / 36 * 8;
    }
    PhysdGeometrySource source = {PHYSD_MESH, vertices, 16, indices, 24, .fit = PHYSD_FIT_DECOMPOSE};
    return (PhysdShape){.kind = PHYSD_MESH, .geometry = physd_geometry_create(NULL, &source, NULL)};
}

Test(probe, a_decomposed_mesh_is_one_collider_with_a_gap) {
    PhysdWorld *world = query_world_create(physd_isa_best());
    PhysdCollider twins = physd_collider_default();
    twins.shape = twin_cubes();
    query_world_add(world, &twins, 1, pose_at(0.0, 0.0, 0.0), PHYSD_STATIC);
    cr_assert_eq(overlap_count(world, ball_at((Point){0}, 1.0f), NULL), 0);
    cr_assert_eq(overlap_count(world, ball_at((Point){0}, 2.0f), NULL), 1);
    PhysdHit hits[4];
    for (int side = -1; side <= 1; side += 2) {
        PhysdRay ray = {{9.0 * side, 0.0, 0.0}, {-side, 0.0, 0.0}, 100.0};
        cr_assert_eq(physd_raycast(world, &ray, NULL, hits, 4), 1);
        cr_assert_float_eq(hits[0].distance, 6.5, 1e-5);
    }
    // As a probe it straddles its twin, until it is moved to meet it.
    PhysdShapeCast cast = {{twins.shape, {2.0, 5.0, 0.0}, QUAT_IDENTITY}, {0.0, -1.0, 0.0}, 100.0};
    cr_assert_not(cast_first(world, &cast, hits));
    cast.probe.position.x = -4.0;
    cr_assert(cast_first(world, &cast, hits));
    cr_assert_float_eq(hits[0].distance, 4.0, 1e-4);
    physd_geometry_release(twins.shape.geometry);
    physd_world_destroy(world);
}

Test(probe, filters_apply_to_overlaps) {
    PhysdWorld *world = query_world_create(physd_isa_best());
    PhysdCollider boxes[3] = {physd_collider_default(), physd_collider_default(), physd_collider_default()};
    boxes[1].trigger = true;
    boxes[2].group = 4;
    PhysdBodyId id = query_world_add(world, boxes, 3, pose_at(0.0, 0.0, 0.0), PHYSD_STATIC);
    PhysdProbe probe = ball_at((Point){0}, 0.1f);
    cr_assert_eq(overlap_count(world, probe, NULL), 2);
    cr_assert_eq(overlap_count(world, probe, &(PhysdFilter){.mask = 4}), 1);
    cr_assert_eq(overlap_count(world, probe, &(PhysdFilter){UINT32_MAX, &id, 1}), 0);
    physd_world_destroy(world);
}

static void expect_refusal(const PhysdWorld *world, PhysdProbe probe, Point direction, double reach,
                           const char *field) {
    PhysdError error;
    PhysdHit hit;
    uint32_t count;
    cr_assert_not(
        physd_shapecast(world, &(PhysdShapeCast){probe, direction, reach}, NULL, &hit, 1, &count, &error));
    cr_assert_str_eq(error.field, field);
}

Test(probe, bad_casts_name_their_field) {
    PhysdWorld *world = query_world_create(physd_isa_best());
    PhysdBodyId terrain = query_world_add_terrain(world, PHYSD_MESH, pose_at(0.0, 0.0, 0.0));
    const Point origin = {0}, along = {1.0, 0.0, 0.0};
    PhysdProbe probe = ball_at(origin, 1.0f);
    expect_refusal(world, probe, origin, 1.0, "direction");
    expect_refusal(world, probe, along, -1.0, "max_distance");
    expect_refusal(world, ball_at(origin, -1.0f), along, 1.0, "radius");
    expect_refusal(world, ball_at((Point){NAN, 0.0, 0.0}, 1.0f), along, 1.0, "position");
    expect_refusal(world, (PhysdProbe){.shape = probe.shape}, along, 1.0, "rotation");
    probe.shape = physd_body_get(world, terrain).colliders[0].shape;
    expect_refusal(world, probe, along, 1.0, "fit");
    physd_world_destroy(world);
}
