// Exact meshes and heightfields: cleaning, folds, and searches against testing every triangle.
#include "physics/geometry/surface.h"
#include "tests/physics/geometry/fixtures.h"

#include <stdlib.h>
#include <string.h>

TestSuite(surface, .timeout = 60);

enum { ROWS = 21, COLS = 38, FIELD_TRIANGLES = 2 * (ROWS - 1) * (COLS - 1) };

static Triangle triangle_at(const PhysdGeometry *geometry, uint32_t index) {
    return surface_triangle(geometry->parts[0].shape.surface, index);
}

// A triangle that faces up, whose edge 0 runs along the Z axis and which lies on its +X side.
static Sketch *sketch_floor(void) {
    Sketch *sketch = sketch_create();
    sketch_triangle(sketch, (Point){0, 0, -1}, (Point){0, 0, 1}, (Point){1, 0, 0});
    return sketch;
}

static void expect_fold(Sketch *sketch, double sine, double cosine) {
    PhysdGeometry *geometry = geometry_expect(sketch_source(sketch, PHYSD_FIT_EXACT));
    Triangle triangle = triangle_at(geometry, 0);
    cr_assert(vec3_equal(triangle.normal, vec3(0, 1, 0)));
    cr_assert_float_eq(triangle.edge_sine[0], sine, 1e-4);
    cr_assert_float_eq(triangle.edge_cosine[0], cosine, 1e-4);
    cr_assert(triangle.edge_sine[1] == 0.0f && triangle.edge_cosine[1] == -1.0f);
    physd_geometry_release(geometry);
    free(sketch);
}

Test(surface, a_fold_is_the_same_for_any_winding_crack_or_t_junction) {
    for (int i = 0; i < 40; i++) {
        double angle = (i % 5 - 2) * 1.2, side = i / 5 % 2 ? 1 : -1;
        double crack = i / 10 == 1 ? 2e-5 : 0, length = i / 10 == 2 ? 0.4 : i / 10 == 3 ? 3 : 1;
        Sketch *sketch = sketch_floor();
        sketch_triangle(sketch, (Point){crack, 0, side * length}, (Point){crack, 0, -side * length},
                        (Point){-physd_cos(angle), -physd_sin(angle), 0});
        expect_fold(sketch, physd_sin(angle), physd_cos(angle));
    }
}

Test(surface, an_edge_of_three_triangles_stands_out_no_more_than_its_flattest_side) {
    static const Point APEXES[3][2] = {
        {{-1, 0, 0}, {0, -1, 0}}, {{0, -1, 0}, {-4, -3, 0}}, {{0, 1, 0}, {0, -1, 0}}};
    for (int i = 0; i < 3; i++) {
        Sketch *sketch = sketch_floor();
        sketch_triangle(sketch, (Point){0, 0, 1}, (Point){0, 0, -1}, APEXES[i][0]);
        sketch_triangle(sketch, (Point){0, 0, 1}, (Point){0, 0, -1}, APEXES[i][1]);
        expect_fold(sketch, i == 1 ? 0.6 : 0, i == 1 ? 0.8 : 1);
    }
}

Test(surface, useless_triangles_are_dropped_and_counted_but_the_source_stays) {
    Sketch *sketch = sketch_floor();
    sketch_triangle(sketch, (Point){1, 1e-12, 0}, (Point){0, 0, 1}, (Point){0, 0, -1});
    sketch_triangle(sketch, (Point){0, 0, 0}, (Point){1, 1, 1}, (Point){2, 2, 2});
    sketch_triangle(sketch, (Point){0, 0, 0}, (Point){0, 0, 0}, (Point){0, 2, 0});
    PhysdGeometry *geometry = geometry_expect(sketch_source(sketch, PHYSD_FIT_EXACT));
    const PhysdGeometryReport *report = physd_geometry_report(geometry);
    cr_assert(report->faces == 1 && report->duplicate_triangles == 1 && report->degenerate_triangles == 2);
    cr_assert_eq(physd_geometry_source(geometry)->triangle_count, 4);
    cr_assert_arr_eq(physd_geometry_source(geometry)->indices, sketch->indices, 12 * sizeof(uint32_t));
    PhysdCollider collider = geometry_collider(geometry);
    Compound *compound = compound_build(&collider, 1);
    cr_assert(compound->has_surface && compound->mass.mass == 0.0 && compound->inner_radius == 0.0f);
    compound_release(compound);
    physd_geometry_release(geometry);
    free(sketch);
}

Test(surface, a_far_mesh_keeps_its_detail) {
    Sketch *sketch = sketch_create();
    sketch_box(sketch, (Point){5e5, 0, 0}, (Point){5e5 + 0.003, 1, 1});
    PhysdGeometry *geometry = geometry_expect(sketch_source(sketch, PHYSD_FIT_EXACT));
    cr_assert_eq(geometry->report.faces, 12);
    cr_assert_float_eq(geometry->report.bounds_max.x - geometry->report.bounds_min.x, 0.003, 1e-8);
    physd_geometry_release(geometry);
    free(sketch);
}

static PhysdGeometrySource field_source(float *heights) {
    Random random = {1};
    for (int i = 0; i < ROWS * COLS; i++) {
        heights[i] = (float)random_between(&random, -1, 1);
    }
    return (PhysdGeometrySource){.kind = PHYSD_HEIGHTFIELD,
                                 .heights = heights,
                                 .height_count = ROWS * COLS,
                                 .rows = ROWS,
                                 .cols = COLS,
                                 .size_x = 30,
                                 .size_z = 11};
}

Test(surface, bad_sources_are_refused_by_name) {
    Sketch *sketch = sketch_floor();
    geometry_expect_refusal(sketch_source(sketch, PHYSD_FIT_HULL), "vertices");
    sketch->indices[2] = 1;
    geometry_expect_refusal(sketch_source(sketch, PHYSD_FIT_EXACT), "triangles");
    sketch->indices[2] = 3;
    geometry_expect_refusal(sketch_source(sketch, PHYSD_FIT_EXACT), "triangles[0]");
    free(sketch);

    float heights[ROWS * COLS];
    PhysdGeometrySource source = field_source(heights);
    heights[7] = INFINITY;
    geometry_expect_refusal(source, "heights[7]");
    source.height_count--;
    geometry_expect_refusal(source, "heights");
    source.size_z = 0;
    geometry_expect_refusal(source, "size[1]");
    source.rows = 1;
    geometry_expect_refusal(source, "rows");
}

Test(surface, a_heightfield_has_the_triangles_and_folds_of_the_same_mesh) {
    float heights[ROWS * COLS];
    PhysdGeometry *field = geometry_expect(field_source(heights));
    cr_assert(vec3_equal(triangle_at(field, 0).vertices[0], vec3(-15, heights[0], -5.5f)));
    cr_assert(vec3_equal(triangle_at(field, FIELD_TRIANGLES - 1).vertices[2],
                         vec3(15, heights[ROWS * COLS - 1], 5.5f)));
    cr_assert_eq(triangle_at(field, 0).vertices[2].y, heights[1]);
    Sketch *sketch = sketch_create();
    for (uint32_t i = 0; i < FIELD_TRIANGLES; i++) {
        Triangle t = triangle_at(field, i);
        sketch_triangle(sketch, point_from(t.vertices[0]), point_from(t.vertices[1]),
                        point_from(t.vertices[2]));
    }
    PhysdGeometry *mesh = geometry_expect(sketch_source(sketch, PHYSD_FIT_EXACT));
    uint32_t faults = 0;
    for (uint32_t i = 0; i < 3 * FIELD_TRIANGLES; i++) {
        Triangle a = triangle_at(field, i / 3), b = triangle_at(mesh, i / 3);
        faults += a.normal.y <= 0.0f || a.edge_sine[i % 3] != b.edge_sine[i % 3] ||
                  a.edge_cosine[i % 3] != b.edge_cosine[i % 3];
    }
    cr_assert_eq(faults, 0);
    physd_geometry_release(field);
    physd_geometry_release(mesh);
    free(sketch);
}

static bool visit_count(void *context, uint32_t index) {
    ((uint8_t *)context)[index]++;
    return true;
}

static double cast_count(void *context, uint32_t index, double reach) {
    visit_count(context, index);
    return reach;
}

static bool cast_meets(const TreeCast *cast, Bounds bounds) {
    double enter = 0.0, leave = cast->reach;
    for (int axis = 0; axis < 3; axis++) {
        double origin = point_axis(cast->origin, axis), half = vec3_axis(cast->half, axis);
        double low = vec3_axis(bounds.min, axis) - half - origin,
               high = vec3_axis(bounds.max, axis) + half - origin;
        double direction = point_axis(cast->direction, axis);
        if (direction != 0.0) {
            enter = double_max(enter, double_min(low / direction, high / direction));
            leave = double_min(leave, double_max(low / direction, high / direction));
        } else if (low > 0.0 || high < 0.0) {
            return false;
        }
    }
    return enter <= leave;
}

// Aimed at a vertex, where a walk is most likely to slip between cells.
static TreeCast cast_random(Random *random, const PhysdGeometry *field, int round) {
    Point target = point_from(triangle_at(field, random_below(random, FIELD_TRIANGLES)).vertices[round % 3]);
    Point direction =
        round % 4 ? random_direction(random) : (Point[]){{0, -1, 0}, {1, 0, 0}, {0, 0, -1}}[round % 3];
    double distance = round % 5 ? 3 : 1e7;
    Vec3 half = vec3_from(random_point(random, 0, round % 7 < 3 ? 2 : 0));
    return (TreeCast){point_add_scaled(target, direction, -distance), direction, half,
                      round % 11 ? distance + 2 : INFINITY};
}

Test(surface, heightfield_searches_miss_nothing_and_visit_little_else) {
    float heights[ROWS * COLS];
    PhysdGeometry *field = geometry_expect(field_source(heights));
    const Surface *surface = field->parts[0].shape.surface;
    Random random = {2};
    uint32_t faults = 0, needed = 0, visited = 0;
    for (int round = 0; round < 600; round++) {
        TreeCast cast = cast_random(&random, field, round);
        Bounds box = bounds_at((Bounds){vec3_negate(cast.half), cast.half}, cast.origin);
        uint8_t by_cast[FIELD_TRIANGLES] = {0}, by_box[FIELD_TRIANGLES] = {0};
        surface_cast(surface, PHYSD_ISA_BASELINE, &cast, cast_count, by_cast);
        surface_overlap(surface, PHYSD_ISA_BASELINE, box, visit_count, by_box);
        for (uint32_t i = 0; i < FIELD_TRIANGLES; i++) {
            Vec3 v[3];
            surface_vertices(surface, i, v);
            Bounds bounds = bounds_include(bounds_include((Bounds){v[0], v[0]}, v[1]), v[2]);
            bool met = cast_meets(&cast, bounds), overlapped = bounds_overlap(box, bounds);
            faults += by_cast[i] < met || by_cast[i] > 1 || by_box[i] < overlapped || by_box[i] > 1;
            needed += met + overlapped;
            visited += by_cast[i] + by_box[i];
        }
    }
    cr_assert_eq(faults, 0);
    cr_assert_lt(visited, needed + needed / 4);
    physd_geometry_release(field);
}
