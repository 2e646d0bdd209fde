// What meshes and heightfields have in common, and choosing between them.
#include "physics/geometry/surface_data.h"

#include "physics/geometry/extent.h"
#include "physics/geometry/fixed_tree.h"

#include <stdlib.h>

Surface *surface_attach(PhysdGeometry *geometry, Vec3 center, Bounds bounds) {
    geometry->parts = malloc(sizeof(Part));
    Surface *surface = geometry->parts == NULL ? NULL : calloc(1, sizeof *surface);
    if (surface != NULL) {
        Vec3 half = vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max));
        float radius = round_up(point_length(point_from(half)));
        Shape shape = {.kind = SHAPE_SURFACE, .half = half, .outer_radius = radius, .surface = surface};
        geometry->parts[geometry->part_count++] = (Part){shape, center, bounds};
        geometry->bytes += sizeof *surface;
    }
    return surface;
}

void surface_free(Surface *surface) {
    if (surface->is_mesh) {
        free(surface->mesh.vertices);
        free(surface->mesh.triangles);
        fixed_tree_free(surface->mesh.tree);
    } else {
        free(surface->field.blocks);
    }
    free(surface);
}

Vec3 surface_normal(const Vec3 vertices[3]) {
    return vec3_from(point_unit(
        triangle_cross(point_from(vertices[0]), point_from(vertices[1]), point_from(vertices[2]))));
}

Fold fold_towards(const Vec3 vertices[3], Vec3 normal, int edge, Vec3 apex) {
    Point from = point_from(vertices[edge]);
    Point along = point_sub(point_from(vertices[(edge + 1) % 3]), from);
    // The normal that the neighbour has when it is wound like this triangle.
    Point beyond = point_unit(point_cross(point_sub(point_from(apex), from), along));
    double sine = point_dot(point_cross(point_from(normal), beyond), along) / point_length(along);
    return (Fold){(float)sine + 0.0f, (float)point_dot(point_from(normal), beyond)};
}

bool surface_is_two_sided(const Surface *surface) {
    return surface->is_mesh;
}

void surface_vertices(const Surface *surface, uint32_t index, Vec3 vertices[3]) {
    if (!surface->is_mesh) {
        heightfield_vertices(&surface->field, index, vertices);
        return;
    }
    for (int i = 0; i < 3; i++) {
        vertices[i] = surface->mesh.vertices[surface->mesh.triangles[index].corners[i]];
    }
}

Triangle surface_triangle(const Surface *surface, uint32_t index) {
    if (!surface->is_mesh) {
        return heightfield_triangle(&surface->field, index);
    }
    const MeshTriangle *stored = &surface->mesh.triangles[index];
    Triangle triangle = {.normal = stored->normal, .index = index};
    for (int i = 0; i < 3; i++) {
        triangle.vertices[i] = surface->mesh.vertices[stored->corners[i]];
        triangle.edge_sine[i] = stored->folds[i].sine;
        triangle.edge_cosine[i] = stored->folds[i].cosine;
    }
    return triangle;
}

void surface_overlap(const Surface *surface, PhysdIsa isa, Bounds bounds, TreeVisitor *visit, void *context) {
    if (surface->is_mesh) {
        tree_overlap(surface->mesh.tree, isa, bounds, visit, context);
    } else {
        heightfield_overlap(&surface->field, bounds, visit, context);
    }
}

double surface_cast(const Surface *surface, PhysdIsa isa, const TreeCast *cast, TreeCastVisitor *visit,
                    void *context) {
    return surface->is_mesh ? tree_cast(surface->mesh.tree, isa, cast, visit, context)
                            : heightfield_cast(&surface->field, cast, visit, context);
}
