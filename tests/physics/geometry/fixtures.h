// Shapes and checks that the geometry tests share.
#ifndef TESTS_PHYSICS_GEOMETRY_FIXTURES_H
#define TESTS_PHYSICS_GEOMETRY_FIXTURES_H

#include "physics/geometry/compound.h"
#include "physics/geometry/extent.h"
#include "physics/geometry/primitive.h"
#include "tests/physics/random.h"

#include <criterion/criterion.h>

#define SKETCH_CAPACITY 40000

// A mesh being drawn by a test.
typedef struct Sketch {
    Point vertices[SKETCH_CAPACITY];
    uint32_t indices[6 * SKETCH_CAPACITY];
    uint32_t vertex_count, triangle_count;
} Sketch;

// The caller frees it.
Sketch *sketch_create(void);
void sketch_triangle(Sketch *sketch, Point a, Point b, Point c);
void sketch_box(Sketch *sketch, Point low, Point high);

// Turns a profile of (radius, height) pairs about Y. Running counter-clockwise, it faces outward.
void sketch_lathe(Sketch *sketch, const double (*profile)[2], uint32_t count, uint32_t segments);

// Radius 0.5 and height 1, with walls and a floor 0.05 thick.
void sketch_cup(Sketch *sketch);

PhysdGeometrySource sketch_source(const Sketch *sketch, PhysdFit fit);
PhysdGeometrySource points_source(const Point *points, uint32_t count);

// These fail the test when the geometry is refused, and when it is not refused for this field.
PhysdGeometry *geometry_expect(PhysdGeometrySource source);
void geometry_expect_refusal(PhysdGeometrySource source, const char *field);

PhysdCollider geometry_collider(PhysdGeometry *geometry);

// Checks everything that shape.h promises of a hull, to within `tolerance` metres.
void hull_expect_sound(const Hull *hull, double tolerance);

// How far a point is above the highest face of a part's hull. Negative inside.
double part_height(const Part *part, Point point);

#endif
