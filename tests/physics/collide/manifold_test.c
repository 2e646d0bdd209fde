// The manifolds of the poses that stacks and floors are made of.
#include "tests/physics/collide/oracle.h"

#include <criterion/criterion.h>

TestSuite(manifold, .timeout = 60);

#define MARGIN 0.1f

// Takes over both specimens.
static Manifold manifold_of(Compound *a, Compound *b, Pose pose) {
    Manifold manifold;
    collide_convex(specimen_shape(a), specimen_shape(b), &pose, MARGIN, &manifold);
    compound_release(a);
    compound_release(b);
    return manifold;
}

static Compound *cube(void) {
    return specimen_box(1.0f, 1.0f, 1.0f);
}

static Compound *hull_cube(void) {
    return specimen_build(hull_of_box(vec3_splat(1.0f)));
}

static void expect_level(const Manifold *manifold, uint32_t count, double separation) {
    cr_assert_eq(manifold->count, count, "%u points", manifold->count);
    cr_expect(vec3_equal(manifold->normal, vec3(0.0f, 1.0f, 0.0f)));
    for (uint32_t i = 0; i < count; i++) {
        cr_expect_float_eq(manifold->separations[i], separation, 1e-6);
    }
}

static void expect_point(const Manifold *manifold, double x, double y, double z, double tolerance) {
    double nearest = INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) {
        nearest =
            double_min(nearest, point_length(point_sub(point_from(manifold->points[i]), (Point){x, y, z})));
    }
    cr_expect_leq(nearest, tolerance, "no point at %g %g %g: the nearest is %g away", x, y, z, nearest);
}

static void expect_rectangle(const Manifold *manifold, double low_x, double high_x, double tolerance) {
    for (int i = 0; i < 4; i++) {
        expect_point(manifold, i & 1 ? high_x : low_x, -0.5, i & 2 ? 0.5 : -0.5, tolerance);
    }
}

static Compound *(*const CUBES[])(void) = {cube, hull_cube};

Test(manifold, flush_cubes_touch_at_their_corners) {
    for (int i = 0; i < 2; i++) {
        Manifold stacked = manifold_of(CUBES[i](), CUBES[i](), pose_at(0.0, 1.0, 0.0));
        expect_level(&stacked, 4, 0.0);
        expect_rectangle(&stacked, -0.5, 0.5, 1e-6);
        Manifold bonded = manifold_of(CUBES[i](), CUBES[i](), pose_at(0.5, 0.999, 0.0));
        expect_level(&bonded, 4, -0.001);
        expect_rectangle(&bonded, -0.5, 0.0, 1e-4);
    }
}

Test(manifold, a_barely_twisted_cube_keeps_its_corners) {
    Random random = {1};
    for (int i = 0; i < 200; i++) {
        Point tilt = random_point(&random, -0.03, 0.03);
        Pose pose = {{0.0, 0.999, 0.0},
                     turn_about(tilt.x, 1.0, tilt.z, random_between(&random, -0.01, 0.01))};
        Manifold manifold = manifold_of(CUBES[i % 2](), CUBES[i % 2](), pose);
        expect_rectangle(&manifold, -0.5, 0.5, 0.02);
    }
}

Test(manifold, cubes_that_share_an_edge_or_a_corner_get_no_points) {
    cr_expect_eq(manifold_of(cube(), cube(), pose_at(1.0, 1.0, 0.0)).count, 0);
    cr_expect_eq(manifold_of(cube(), cube(), pose_at(-1.0, 1.0, 1.0)).count, 0);
}

Test(manifold, a_cube_that_will_pass_by_gets_no_points) {
    for (int i = 0; i < 2; i++) {
        cr_expect_eq(manifold_of(CUBES[i](), CUBES[i](), pose_at(1.05, 0.2, 1.01)).count, 0);
        cr_expect_eq(manifold_of(CUBES[i](), CUBES[i](), pose_at(1.05, 0.2, 0.99)).count, 4);
    }
}

Test(manifold, a_capsule_lies_on_two_points) {
    Quat lying = turn_about(0.0, 0.0, 1.0, PI / 2.0);
    Manifold on_box =
        manifold_of(cube(), specimen_round(PHYSD_CAPSULE, 0.25f, 2.5f), (Pose){{0.8, 0.75, 0.0}, lying});
    cr_assert_eq(on_box.count, 2);
    expect_point(&on_box, -1.0, -0.25, 0.0, 1e-5);
    expect_point(&on_box, -0.3, -0.25, 0.0, 2e-3);
    Manifold beside = manifold_of(specimen_round(PHYSD_CAPSULE, 0.25f, 2.5f),
                                  specimen_round(PHYSD_CAPSULE, 0.25f, 2.5f), pose_at(0.5, 0.5, 0.0));
    cr_assert_eq(beside.count, 2);
    expect_point(&beside, -0.25, -1.0, 0.0, 1e-6);
    expect_point(&beside, -0.25, 0.5, 0.0, 1e-6);
}

Test(manifold, a_rolling_cylinder_touches_straight_below_its_axis) {
    for (int i = 0; i < 100; i++) {
        Quat rolled = quat_mul(turn_about(0.0, 0.0, 1.0, PI / 2.0), turn_about(0.0, 1.0, 0.0, 0.1 * i));
        Pose pose = {{0.1, i % 4 < 2 ? 0.799 : 0.801, 0.0}, rolled};
        Manifold manifold = manifold_of(CUBES[i % 2](), specimen_round(PHYSD_CYLINDER, 0.3f, 0.4f), pose);
        expect_level(&manifold, 2, pose.position.y - 0.8);
        expect_point(&manifold, -0.2, -0.3, 0.0, 1e-6);
        expect_point(&manifold, 0.2, -0.3, 0.0, 1e-6);
    }
}

Test(manifold, a_standing_cylinder_keeps_the_same_points) {
    Random random = {2};
    for (int i = 0; i < 200; i++) {
        Point shift = random_point(&random, -1e-4, 1e-4);
        Pose pose = {{shift.x, 0.999, shift.z}, physd_quat_from_axis_angle(random_direction(&random), 2e-5)};
        Compound *under = i % 2 ? specimen_round(PHYSD_CYLINDER, 0.5f, 1.0f) : specimen_box(9.0f, 1.0f, 9.0f);
        Manifold manifold = manifold_of(under, specimen_round(PHYSD_CYLINDER, 0.5f, 1.0f), pose);
        for (int j = 0; j < 4; j++) {
            expect_point(&manifold, 0.5 * cos(j * PI / 2.0), -0.5, 0.5 * sin(j * PI / 2.0), 1e-3);
        }
    }
}

Test(manifold, a_small_shape_is_as_exact_on_a_vast_box_as_on_a_small_one) {
    for (uint64_t seed = 0; seed < 600; seed++) {
        Random random = {seed};
        Compound *b = specimen_random(&random, seed % CONVEX_KINDS, 1e-3);
        Compound *vast = specimen_box(1e6f, 1e6f, 1e6f);
        Pose pose = {random_point(&random, -4e5, 4e5), rotation_awkward(&random)};
        pose.position.y =
            5e5 + oracle_reach(specimen_shape(b), pose.rotation, (Point){0.0, -1.0, 0.0}) - 1e-5;
        Manifold manifold;
        collide_convex(specimen_shape(vast), specimen_shape(b), &pose, 1e-4f, &manifold);
        cr_assert_gt(manifold.count, 0);
        float deepest = INFINITY;
        for (uint32_t i = 0; i < manifold.count; i++) {
            deepest = float_min(deepest, manifold.separations[i]);
            cr_expect_float_eq(manifold.separations[i], pose.position.y - 5e5 + manifold.points[i].y, 1e-8);
        }
        cr_expect_float_eq(deepest, -1e-5, 2e-6);
        cr_expect(vec3_equal(manifold.normal, vec3(0.0f, 1.0f, 0.0f)));
        compound_release(b);
        compound_release(vast);
    }
}
