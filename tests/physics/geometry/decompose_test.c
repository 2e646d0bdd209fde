// Convex decomposition: pieces must cover the solid, keep its openings and weigh what it does.
#include "tests/physics/geometry/fixtures.h"

#include <stdlib.h>

TestSuite(decompose, .timeout = 60);

// Negative inside the solid, and elsewhere no more than the distance to it.
typedef double Field(Point p);

static double pieces_height(const PhysdGeometry *geometry, Point point) {
    double height = INFINITY;
    for (uint32_t i = 0; i < geometry->part_count; i++) {
        height = double_min(height, part_height(&geometry->parts[i], point));
    }
    return height;
}

// Turns the sketch, decomposes it and frees it. Points of the solid must be in a piece, and points further
// than `tolerance` from it in none.
static PhysdGeometryReport decompose_expect(Sketch *sketch, Field *field, uint64_t turn, double tolerance) {
    Random random = {turn};
    Quat rotation = turn == 0 ? QUAT_IDENTITY : random_rotation(&random);
    Extent extent = extent_of(sketch->vertices, sketch->vertex_count);
    for (uint32_t i = 0; i < sketch->vertex_count; i++) {
        sketch->vertices[i] = quat_rotate_point(rotation, sketch->vertices[i]);
    }
    PhysdGeometry *geometry = geometry_expect(sketch_source(sketch, PHYSD_FIT_DECOMPOSE));
    for (uint32_t i = 0; i < geometry->part_count; i++) {
        hull_expect_sound(geometry->parts[i].shape.hull, 3e-4);
    }
    double uncovered = 0.0, filled = 0.0;
    for (int sample = 0; sample < 3000; sample++) {
        Point unit = random_point(&random, 0, 1), size = extent_size(extent);
        Point point = point_add(extent.min, (Point){unit.x * size.x, unit.y * size.y, unit.z * size.z});
        double height = pieces_height(geometry, quat_rotate_point(rotation, point));
        uncovered = double_max(uncovered, double_min(height, -field(point)));
        filled = double_max(filled, height < 0.0 ? field(point) : 0.0);
    }
    PhysdGeometryReport report = geometry->report;
    cr_assert_leq(uncovered, 0.2 * tolerance);
    cr_assert_leq(filled, tolerance);
    cr_assert_eq(report.filled_depth, 0.0);
    physd_geometry_release(geometry);
    free(sketch);
    return report;
}

static double box_field(Point p, Point low, Point high) {
    Point under = point_sub(low, p), over = point_sub(p, high);
    return double_max(double_max(double_max(under.x, over.x), double_max(under.y, over.y)),
                      double_max(under.z, over.z));
}

static double cup_field(Point p) {
    double radius = sqrt(p.x * p.x + p.z * p.z);
    return double_max(radius - 0.5, double_min(0.45 - radius, p.y - 0.05));
}

Test(decompose, a_cup_stays_hollow_however_it_is_turned) {
    for (uint64_t turn = 0; turn < 3; turn++) {
        Sketch *sketch = sketch_create();
        sketch_cup(sketch);
        PhysdGeometryReport report = decompose_expect(sketch, cup_field, turn, 0.03);
        cr_assert_float_eq(report.volume, 12 * physd_sin(PI / 12) * (0.25 - 0.45 * 0.45 * 0.95), 1e-9);
        cr_assert_leq(report.pieces, 40);
    }
}

static double torus_field(Point p) {
    return point_length((Point){sqrt(p.x * p.x + p.z * p.z) - 1.0, p.y, 0}) - 0.3;
}

Test(decompose, a_torus_keeps_its_hole) {
    for (uint64_t turn = 0; turn < 2; turn++) {
        double profile[33][2];
        for (int i = 0; i <= 32; i++) {
            profile[i][0] = 1.0 + 0.3 * physd_cos(i * PI / 16);
            profile[i][1] = 0.3 * physd_sin(i * PI / 16);
        }
        Sketch *sketch = sketch_create();
        sketch_lathe(sketch, (const double(*)[2])profile, 33, 64);
        PhysdGeometryReport report = decompose_expect(sketch, torus_field, turn, 0.06);
        cr_assert_float_eq(report.volume / (2 * PI * PI * 0.09), 1.0, 0.01);
        cr_assert_leq(report.pieces, 32);
    }
}

// The outer faces of the unit cubes whose middles are in a field, with no vertex shared.
static Sketch *sketch_voxels(Field *field, int side) {
    Sketch *sketch = sketch_create();
    for (int i = 0; i < 6 * side * side * side; i++) {
        int x = i / 6 % side, y = i / 6 / side % side, z = i / 6 / side / side, axis = i % 3;
        double half = i % 6 < 3 ? 0.5 : -0.5;
        Point middle = {x + 0.5, y + 0.5, z + 0.5},
              out = point_scale((Point){axis == 0, axis == 1, axis == 2}, half);
        if (field(middle) < 0.0 && field(point_add_scaled(middle, out, 2.0)) > 0.0) {
            Point face = point_add(middle, out), u = {out.z, out.x, out.y},
                  v = point_scale(point_cross(out, u), 2.0);
            Point first = point_sub(point_sub(face, u), v), last = point_add(point_add(face, u), v);
            sketch_triangle(sketch, first, point_add_scaled(first, u, 2.0), last);
            sketch_triangle(sketch, first, last, point_add_scaled(first, v, 2.0));
        }
    }
    return sketch;
}

static double l_field(Point p) {
    return double_min(box_field(p, (Point){0}, (Point){4, 1, 1}), box_field(p, (Point){0}, (Point){1, 3, 1}));
}

Test(decompose, an_l_is_two_boxes_whichever_way_its_triangles_face) {
    for (uint64_t turn = 0; turn < 4; turn++) {
        Sketch *sketch = sketch_voxels(l_field, 4);
        uint32_t flipped = 0;
        for (uint32_t i = 0; turn > 0 && i < sketch->triangle_count; i += (uint32_t)turn, flipped++) {
            sketch->indices[3 * i]++;
            sketch->indices[3 * i + 1]--;
        }
        PhysdGeometryReport report = decompose_expect(sketch, l_field, turn, 1e-4);
        cr_assert(report.pieces == 2 && report.vertices == 16);
        cr_assert_eq(report.flipped_triangles, flipped);
        cr_assert_float_eq(report.volume, 6.0, 1e-9);
    }
}

// The top, then legs that reach half way into it.
static const Point TABLE[5][2] = {{{0, 5, 0}, {8, 6, 6}},
                                  {{1, 0, 1}, {2, 5.5, 2}},
                                  {{6, 0, 1}, {7, 5.5, 2}},
                                  {{1, 0, 4}, {2, 5.5, 5}},
                                  {{6, 0, 4}, {7, 5.5, 5}}};

static double table_field(Point p) {
    double least = INFINITY;
    for (int i = 0; i < 5; i++) {
        least = double_min(least, box_field(p, TABLE[i][0], TABLE[i][1]));
    }
    return least;
}

Test(decompose, a_table_is_a_top_and_four_legs_and_overlaps_weigh_once) {
    for (uint64_t turn = 0; turn < 2; turn++) {
        PhysdGeometryReport carved = decompose_expect(sketch_voxels(table_field, 8), table_field, turn, 1e-4);
        Sketch *sketch = sketch_create();
        for (int i = 0; i < 5; i++) {
            sketch_box(sketch, TABLE[i][0], TABLE[i][1]);
        }
        PhysdGeometryReport joined = decompose_expect(sketch, table_field, turn, 1e-4);
        cr_assert(carved.pieces == 5 && joined.pieces == 5);
        cr_assert_float_eq(carved.volume, 68.0, 1e-9);
        cr_assert_float_eq(joined.volume, 68.0, 0.05);
    }
}

static double vault_field(Point p) {
    return double_max(box_field(p, (Point){0}, (Point){4, 4, 4}),
                      -box_field(p, (Point){1, 1, 1}, (Point){3, 3, 3}));
}

Test(decompose, a_sealed_cavity_stays_empty) {
    PhysdGeometryReport report = decompose_expect(sketch_voxels(vault_field, 4), vault_field, 1, 1e-4);
    cr_assert_float_eq(report.volume, 56.0, 1e-6);
    cr_assert_leq(report.pieces, 12);
}

static double cross_field(Point p) {
    return double_min(box_field(p, (Point){0, 1, 1}, (Point){5, 4, 4}),
                      box_field(p, (Point){1, 0, 1}, (Point){4, 5, 4}));
}

// Two balls that overlap: cuts meet deep inside, where there is no surface to give the pieces their corners.
static double peanut_field(Point p) {
    return point_length((Point){p.x, fabs(p.y) - 0.6, p.z}) - 1.0;
}

Test(decompose, a_thick_solid_has_no_gap_inside) {
    double profile[25][2];
    for (int i = 0; i <= 12; i++) {
        double angle = physd_atan2(0.8, -0.6) * i / 12;
        profile[i][0] = profile[24 - i][0] = physd_sin(angle);
        profile[24 - i][1] = 0.6 + physd_cos(angle);
        profile[i][1] = -profile[24 - i][1];
    }
    Sketch *sketch = sketch_create();
    sketch_lathe(sketch, (const double(*)[2])profile, 25, 24);
    decompose_expect(sketch, peanut_field, 1, 0.15);
    decompose_expect(sketch_voxels(cross_field, 5), cross_field, 2, 1e-4);
}

static double open_cup_field(Point p) {
    return double_min(fabs(sqrt(p.x * p.x + p.z * p.z) - 0.5), p.y);
}

Test(decompose, an_open_mesh_becomes_a_shell) {
    Sketch *sketch = sketch_create();
    sketch_lathe(sketch, (const double[][2]){{0, 0}, {0.5, 0}, {0.5, 1}}, 3, 24);
    PhysdGeometryReport report = decompose_expect(sketch, open_cup_field, 0, 0.04);
    cr_assert_float_eq(report.shell_thickness, 0.01, 1e-9);
    cr_assert_float_eq(report.volume / (1.25 * PI * 0.01), 1.0, 0.01);
}

Test(decompose, a_small_hole_leaves_a_mesh_solid) {
    Sketch *sketch = sketch_voxels(table_field, 8);
    sketch->triangle_count--;
    PhysdGeometryReport report = decompose_expect(sketch, table_field, 0, 0.2);
    cr_assert_eq(report.shell_thickness, 0.0);
    cr_assert_float_eq(report.volume, 68.0, 1.0);
}

Test(decompose, more_solids_than_pieces_are_all_covered_and_the_loss_is_reported) {
    Random random = {1};
    Sketch *sketch = sketch_create();
    for (int i = 0; i < PHYSD_MAX_PIECES + 30; i++) {
        Point low = point_add(random_point(&random, 0, 0.1), (Point){i, 0, 0});
        sketch_box(sketch, low, point_add(low, (Point){0.1, 0.5, 0.5}));
    }
    PhysdGeometry *geometry = geometry_expect(sketch_source(sketch, PHYSD_FIT_DECOMPOSE));
    cr_assert_leq(geometry->part_count, PHYSD_MAX_PIECES);
    cr_assert_gt(geometry->report.filled_depth, 0.0);
    for (uint32_t vertex = 0; vertex < sketch->vertex_count; vertex++) {
        cr_assert_lt(pieces_height(geometry, sketch->vertices[vertex]), 0.01);
    }
    physd_geometry_release(geometry);
    free(sketch);
}
