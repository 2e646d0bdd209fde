// Convex hulls, against a brute-force oracle and on awkward points.
#include "tests/physics/geometry/fixtures.h"

#include <stdlib.h>

TestSuite(hull, .timeout = 60);

static Point cube_corner(int i) {
    return (Point){i & 1, i >> 1 & 1, i >> 2 & 1};
}

// Builds a hull, and checks that it is sound and holds every point.
static PhysdGeometry *hull_expect(const Point *points, uint32_t count, double tolerance) {
    PhysdGeometry *geometry = geometry_expect(points_source(points, count));
    hull_expect_sound(geometry->parts[0].shape.hull, tolerance);
    double outside = 0.0;
    for (uint32_t i = 0; i < count; i += 1 + count / 5000) {
        outside = double_max(outside, part_height(&geometry->parts[0], points[i]));
    }
    cr_assert_leq(outside, tolerance + 1.1 * geometry->report.simplified_by, "a point is %g outside",
                  outside);
    return geometry;
}

// Sums the tetrahedra under every triple that has all other points behind it.
static double brute_force_volume(const Point *points, uint32_t count) {
    double volume = 0.0;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 1; b < count; b++) {
            for (uint32_t c = a + 1; c < count; c++) {
                Point cross = triangle_cross(points[a], points[b], points[c]);
                bool supports = b != c;
                for (uint32_t d = 0; supports && d < count; d++) {
                    supports = point_dot(cross, point_sub(points[d], points[a])) < 1e-12;
                }
                volume += supports ? point_dot(cross, points[a]) / 6.0 : 0.0;
            }
        }
    }
    return volume;
}

Test(hull, random_clouds_match_brute_force) {
    Random random = {1};
    for (int round = 0; round < 150; round++) {
        Point points[40];
        uint32_t count = 4 + random_below(&random, 37);
        for (uint32_t i = 0; i < count; i++) {
            points[i] = round % 2 ? random_direction(&random) : random_point(&random, -1, 1);
        }
        PhysdGeometry *geometry = hull_expect(points, count, 3e-4);
        cr_assert_float_eq(geometry->report.volume, brute_force_volume(points, count), 1e-9);
        physd_geometry_release(geometry);
    }
}

Test(hull, a_lattice_is_a_cube_at_any_scale_turn_place_and_noise) {
    Random random = {2};
    for (int round = 0; round < 200; round++) {
        double side = (double[]){1e-4, 0.01, 1, 300, 4e5}[round % 5];
        Pose pose = {random_point(&random, -1, 1), round % 3 ? random_rotation(&random) : QUAT_IDENTITY};
        pose.position = point_scale(pose.position, round % 4 == 0 ? double_min(1e5, side * 1e5) : side * 0.1);
        double noise = round % 2 ? double_min(side * 1e-6, 1e-6) : 0.0;
        Point points[250];
        for (int i = 0; i < 250; i++) {
            int x = i % 5, y = i / 5 % 5, z = i / 25 % 5;
            Point jitter = random_point(&random, -noise, noise);
            points[i] = pose_apply(pose, point_add_scaled(jitter, (Point){x, y, z}, side / 4));
        }
        PhysdGeometry *geometry = hull_expect(points, 250, side * 1e-4);
        cr_assert_eq(geometry->report.vertices, 8, "round %d: %u", round, geometry->report.vertices);
        cr_assert_eq(geometry->report.faces, 6, "round %d: %u", round, geometry->report.faces);
        cr_assert_float_eq(geometry->report.volume / (side * side * side), 1.0, 2e-5);
        cr_assert_gt(geometry->parts[0].shape.inner_radius, 0.48 * side);
        physd_geometry_release(geometry);
    }
}

Test(hull, rough_slabs_needles_and_lattices_stay_sound) {
    Random random = {3};
    for (int round = 0; round < 400; round++) {
        Point stretch = (Point[]){{1, 1, 1}, {1, 1e-3, 1}, {100, 0.01, 0.01}, {30, 1, 0.1}}[round % 4];
        double noise = (double[]){0, 1e-7, 1e-5, 5e-5, 2e-4, 1e-3, 1e-2}[round % 7];
        Quat rotation = random_rotation(&random);
        Point points[120];
        for (int i = 0; i < 120; i++) {
            Point p = random_point(&random, 0, 4);
            p = point_add_scaled(random_point(&random, 0, noise), (Point){floor(p.x), floor(p.y), floor(p.z)},
                                 1.0 / 3);
            points[i] =
                quat_rotate_point(rotation, (Point){p.x * stretch.x, p.y * stretch.y, p.z * stretch.z});
        }
        physd_geometry_release(hull_expect(points, 120, 1e-3));
    }
}

Test(hull, a_prism_at_the_vertex_limit_keeps_every_corner_and_two_whole_caps) {
    Point points[PHYSD_MAX_HULL_VERTICES];
    int sides = PHYSD_MAX_HULL_VERTICES / 2;
    Quat tilt = physd_quat_from_axis_angle((Point){1, 2, 3}, 1.0);
    for (int i = 0; i < 2 * sides; i++) {
        double angle = 2.0 * PI * i / sides;
        points[i] = quat_rotate_point(tilt, (Point){physd_cos(angle), i < sides, physd_sin(angle)});
    }
    PhysdGeometry *geometry = hull_expect(points, PHYSD_MAX_HULL_VERTICES, 1e-5);
    cr_assert_eq(geometry->report.faces, (uint32_t)sides + 2);
    cr_assert_eq(geometry->report.simplified_by, 0.0);
    physd_geometry_release(geometry);
}

Test(hull, a_dense_ball_is_simplified_but_keeps_its_mass) {
    enum { COUNT = 100000 };
    Point *points = malloc(COUNT * sizeof *points);
    Random random = {4};
    for (int i = 0; i < COUNT; i++) {
        points[i] = random_direction(&random);
    }
    PhysdGeometry *geometry = hull_expect(points, COUNT, 3e-4);
    cr_assert_leq(geometry->report.vertices, PHYSD_MAX_HULL_VERTICES);
    cr_assert(geometry->report.simplified_by > 0.0 && geometry->report.simplified_by < 0.02);
    cr_assert_float_eq(geometry->report.volume / (4.0 / 3.0 * PI), 1.0, 0.002);
    physd_geometry_release(geometry);
    free(points);
}

Test(hull, points_without_volume_are_refused_by_name) {
    Random random = {5};
    Quat tilt = random_rotation(&random);
    Point same[8], line[8], plane[8], speck[8], wild[8];
    for (int i = 0; i < 8; i++) {
        same[i] = (Point){1, 2, 3};
        line[i] = quat_rotate_point(tilt, (Point){i, 0, 0});
        plane[i] =
            point_add(quat_rotate_point(tilt, (Point){i & 3, i >> 2, 0}), random_point(&random, 0, 1e-6));
        speck[i] = point_scale(cube_corner(i), 5e-5);
        wild[i] = i == 5 ? (Point){0, NAN, 0} : cube_corner(i);
    }
    geometry_expect_refusal(points_source(same, 8), "points");
    geometry_expect_refusal(points_source(line, 8), "points");
    geometry_expect_refusal(points_source(plane, 8), "points");
    geometry_expect_refusal(points_source(speck, 8), "points");
    geometry_expect_refusal(points_source(wild, 3), "points");
    geometry_expect_refusal(points_source(wild, 8), "points[5]");
}

Test(hull, wedges_are_sound_and_weigh_what_their_hulls_do) {
    for (PhysdShapeKind kind = PHYSD_WEDGE; kind <= PHYSD_CORNER_WEDGE; kind++) {
        PhysdShape shape = {.kind = kind, .size = {2, 3, 5}};
        WedgeHull storage;
        Part part = primitive_part(&shape, &storage);
        hull_expect_sound(part.shape.hull, 1e-6);
        Point top = point_offset(point_from(part.center), shape_support(&part.shape, vec3(0.01f, 1, 0)));
        cr_assert(point_length(point_sub(top, (Point){1, 1.5, kind == PHYSD_WEDGE ? 2.5 : -2.5})) < 1e-6);

        Point corners[6];
        for (uint32_t i = 0; i < storage.hull.vertex_count; i++) {
            corners[i] = point_offset(point_from(part.center), storage.vertices[i]);
        }
        PhysdGeometry *geometry = hull_expect(corners, storage.hull.vertex_count, 1e-6);
        Moments moments = shape_moments(&shape);
        cr_assert_float_eq(moments.weight, geometry->moments.weight, 1e-5);
        cr_assert(point_length(point_sub(moments.center, geometry->moments.center)) < 1e-6);
        for (int i = 0; i < 9; i++) {
            cr_assert_float_eq(moments.spread[i / 3][i % 3], geometry->moments.spread[i / 3][i % 3], 1e-6);
        }
        physd_geometry_release(geometry);
    }
}
