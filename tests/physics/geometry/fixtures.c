// Shapes and checks that the geometry tests share.
#include "tests/physics/geometry/fixtures.h"

#include <stdlib.h>

Sketch *sketch_create(void) {
    return calloc(1, sizeof(Sketch));
}

static void sketch_corner(Sketch *sketch, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *indices = sketch->indices + 3 * sketch->triangle_count++;
    indices[0] = a;
    indices[1] = b;
    indices[2] = c;
}

static void sketch_quad(Sketch *sketch, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    sketch_corner(sketch, a, b, c);
    sketch_corner(sketch, a, c, d);
}

void sketch_triangle(Sketch *sketch, Point a, Point b, Point c) {
    uint32_t first = sketch->vertex_count;
    sketch->vertices[sketch->vertex_count++] = a;
    sketch->vertices[sketch->vertex_count++] = b;
    sketch->vertices[sketch->vertex_count++] = c;
    sketch_corner(sketch, first, first + 1, first + 2);
}

void sketch_box(Sketch *sketch, Point low, Point high) {
    static const uint32_t SIDES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    uint32_t first = sketch->vertex_count;
    for (int i = 0; i < 8; i++) {
        sketch->vertices[sketch->vertex_count++] =
            (Point){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z};
    }
    for (int i = 0; i < 6; i++) {
        sketch_quad(sketch, first + SIDES[i][0], first + SIDES[i][1], first + SIDES[i][2],
                    first + SIDES[i][3]);
    }
}

void sketch_lathe(Sketch *sketch, const double (*profile)[2], uint32_t count, uint32_t segments) {
    for (uint32_t segment = 0; segment <= segments; segment++) {
        double angle = 2.0 * PI * segment / segments;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t here = sketch->vertex_count++;
            sketch->vertices[here] =
                (Point){profile[i][0] * physd_cos(angle), profile[i][1], profile[i][0] * physd_sin(angle)};
            if (segment > 0 && i > 0) {
                sketch_quad(sketch, here - count - 1, here - count, here, here - 1);
            }
        }
    }
}

void sketch_cup(Sketch *sketch) {
    static const double PROFILE[][2] = {{0, 0}, {0.5, 0}, {0.5, 1}, {0.45, 1}, {0.45, 0.05}, {0, 0.05}};
    sketch_lathe(sketch, PROFILE, 6, 24);
}

PhysdGeometrySource sketch_source(const Sketch *sketch, PhysdFit fit) {
    return (PhysdGeometrySource){.kind = PHYSD_MESH,
                                 .vertices = sketch->vertices,
                                 .vertex_count = sketch->vertex_count,
                                 .indices = sketch->indices,
                                 .triangle_count = sketch->triangle_count,
                                 .fit = fit};
}

PhysdGeometrySource points_source(const Point *points, uint32_t count) {
    return (PhysdGeometrySource){.kind = PHYSD_HULL, .vertices = points, .vertex_count = count};
}

PhysdGeometry *geometry_expect(PhysdGeometrySource source) {
    PhysdError error = {0};
    PhysdGeometry *geometry = physd_geometry_create(NULL, &source, &error);
    cr_assert_not_null(geometry, "%s: %s", error.field, error.message);
    return geometry;
}

void geometry_expect_refusal(PhysdGeometrySource source, const char *field) {
    PhysdError error = {0};
    cr_assert_null(physd_geometry_create(NULL, &source, &error), "accepted a bad %s", field);
    cr_assert_str_eq(error.field, field, "%s: %s", error.field, error.message);
}

PhysdCollider geometry_collider(PhysdGeometry *geometry) {
    PhysdCollider collider = physd_collider_default();
    collider.shape = (PhysdShape){.kind = geometry->source.kind, .geometry = geometry};
    return collider;
}

static double plane_height(Plane plane, Point point) {
    return point_dot(point_from(plane.normal), point) - plane.offset;
}

static bool face_has_edge(const Hull *hull, uint32_t face, uint32_t from, uint32_t to) {
    HullFace loop = hull->faces[face];
    for (uint32_t i = 0; i < loop.count; i++) {
        if (hull->corners[loop.first + i] == from && hull->corners[loop.first + (i + 1) % loop.count] == to) {
            return true;
        }
    }
    return false;
}

// The most by which a face fails to be a flat, convex, counter-clockwise polygon with the hull behind it.
static double face_fault(const Hull *hull, uint32_t face) {
    Plane plane = hull->planes[face];
    const uint16_t *corners = hull->corners + hull->faces[face].first;
    uint32_t count = hull->faces[face].count;
    double fault =
        count < 3 || plane.offset <= 0.0f || fabsf(vec3_length(plane.normal) - 1.0f) > 1e-6f ? INFINITY : 0.0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        fault = double_max(fault, plane_height(plane, point_from(hull->vertices[i])));
    }
    for (uint32_t i = 0; i < count; i++) {
        Point from = point_from(hull->vertices[corners[i]]);
        Point edge = point_sub(point_from(hull->vertices[corners[(i + 1) % count]]), from);
        Point outward = point_unit(point_cross(edge, point_from(plane.normal)));
        fault = point_length(edge) == 0.0 ? INFINITY : double_max(fault, -plane_height(plane, from));
        for (uint32_t j = 0; j < count; j++) {
            fault = double_max(fault,
                               point_dot(outward, point_sub(point_from(hull->vertices[corners[j]]), from)));
        }
    }
    return fault;
}

void hull_expect_sound(const Hull *hull, double tolerance) {
    double fault = 0.0;
    uint32_t corner_count = 0, linked = 0;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        fault = double_max(fault, face_fault(hull, face));
        corner_count += hull->faces[face].count;
    }
    for (uint32_t i = 0; i < hull->edge_count; i++) {
        HullEdge edge = hull->edges[i];
        linked += face_has_edge(hull, edge.left, edge.from, edge.to) &&
                  face_has_edge(hull, edge.right, edge.to, edge.from);
    }
    cr_assert_leq(fault, tolerance, "a face is off by %g, over %g", fault, tolerance);
    cr_assert_eq(linked, hull->edge_count);
    cr_assert_eq(corner_count, 2 * hull->edge_count);
    cr_assert_eq(hull->vertex_count + hull->face_count, hull->edge_count + 2);
}

double part_height(const Part *part, Point point) {
    double height = -INFINITY;
    for (uint32_t i = 0; i < part->shape.hull->face_count; i++) {
        height = double_max(
            height, plane_height(part->shape.hull->planes[i], point_sub(point, point_from(part->center))));
    }
    return height;
}
