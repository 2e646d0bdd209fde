// Building an exact mesh: its triangles, its tree, and the fold at each edge.
#include "physics/geometry/fixed_tree.h"
#include "physics/geometry/indexed_mesh.h"
#include "physics/geometry/surface_data.h"

#include <stdlib.h>

// An edge looks at no more of its neighbours than this, so that a huge fan is not quadratic.
#define MAX_NEIGHBOURS 16

// An open edge that lies this close to another triangle's is a seam: a T-junction, or a crack that welding
// missed. The gap grows with the coordinates, as the floats' step does, but stays small beside the edge.
#define SEAM_GAP 1e-4f // m
#define SEAM_GAP_OF_COORDINATE 4e-7f
#define SEAM_GAP_OF_EDGE 1e-2f

// With more triangles than this at its middle, an open edge stays open.
#define MAX_SEAM_CANDIDATES 64

// The neighbours of one edge, of which only the flattest on each side of the triangle can be touched.
typedef struct Folds {
    Fold flattest;
    bool in_front, behind;
} Folds;

#define NO_FOLDS ((Folds){FOLD_OPEN, false, false})

static void folds_add(Folds *folds, Fold fold) {
    // A triangle that lies back on this one is no neighbour.
    if (fold.cosine <= -1.0f) {
        return;
    }
    folds->in_front |= fold.sine < 0.0f;
    folds->behind |= fold.sine > 0.0f;
    if (fold.cosine > folds->flattest.cosine ||
        (fold.cosine == folds->flattest.cosine && fabsf(fold.sine) < fabsf(folds->flattest.sine))) {
        folds->flattest = fold;
    }
}

// With neighbours on both sides, the edge stands out from neither.
static Fold folds_result(const Folds *folds) {
    return folds->in_front && folds->behind ? (Fold){0.0f, 1.0f} : folds->flattest;
}

static Bounds triangle_bounds(const Vec3 vertices[3]) {
    return bounds_include(bounds_include((Bounds){vertices[0], vertices[0]}, vertices[1]), vertices[2]);
}

typedef struct Seam {
    const Surface *surface;
    Triangle triangle;
    int edge;
    Point middle, direction;
    Bounds search;
    double gap;
    uint32_t candidates;
    Folds folds;
} Seam;

static double line_distance(Point origin, Point direction, Point p) {
    return point_length(point_cross(point_sub(p, origin), direction));
}

// True if the segment runs along the seam's edge, through its middle.
static bool seam_follows(const Seam *seam, Point a, Point b) {
    double start = point_dot(point_sub(a, seam->middle), seam->direction);
    double end = point_dot(point_sub(b, seam->middle), seam->direction);
    if (double_min(start, end) > seam->gap || double_max(start, end) < -seam->gap) {
        return false;
    }
    // The shorter of the two must lie along the longer.
    Point from = point_from(seam->triangle.vertices[seam->edge]);
    if (fabs(end - start) <= 2.0 * point_length(point_sub(seam->middle, from))) {
        return line_distance(from, seam->direction, a) <= seam->gap &&
               line_distance(from, seam->direction, b) <= seam->gap && fabs(end - start) > seam->gap;
    }
    Point direction = point_unit(point_sub(b, a));
    return line_distance(a, direction, from) <= seam->gap &&
           line_distance(a, direction, seam->middle) <= seam->gap;
}

static bool seam_visit(void *context, uint32_t index) {
    Seam *seam = context;
    Vec3 other[3];
    surface_vertices(seam->surface, index, other);
    if (index == seam->triangle.index || !bounds_overlap(triangle_bounds(other), seam->search)) {
        return true;
    }
    for (int i = 0; i < 3; i++) {
        Vec3 apex = other[(i + 2) % 3];
        if (seam_follows(seam, point_from(other[i]), point_from(other[(i + 1) % 3])) &&
            line_distance(seam->middle, seam->direction, point_from(apex)) > seam->gap) {
            folds_add(&seam->folds,
                      fold_towards(seam->triangle.vertices, seam->triangle.normal, seam->edge, apex));
        }
    }
    return ++seam->candidates <= MAX_SEAM_CANDIDATES;
}

static Fold seam_fold(const Surface *surface, const Triangle *triangle, int edge) {
    Vec3 from = triangle->vertices[edge], to = triangle->vertices[(edge + 1) % 3];
    Point along = point_sub(point_from(to), point_from(from));
    float coordinate = vec3_largest(vec3_max(vec3_abs(from), vec3_abs(to)));
    float gap = float_min(float_max(SEAM_GAP, SEAM_GAP_OF_COORDINATE * coordinate),
                          SEAM_GAP_OF_EDGE * (float)point_length(along));
    Point middle = point_add_scaled(point_from(from), along, 0.5);
    Seam seam = {.surface = surface,
                 .triangle = *triangle,
                 .edge = edge,
                 .middle = middle,
                 .direction = point_unit(along),
                 .search = bounds_at((Bounds){vec3_splat(-gap), vec3_splat(gap)}, middle),
                 .gap = gap,
                 .folds = NO_FOLDS};
    tree_overlap(surface->mesh.tree, PHYSD_ISA_BASELINE, seam.search, seam_visit, &seam);
    return seam.candidates > MAX_SEAM_CANDIDATES ? FOLD_OPEN : folds_result(&seam.folds);
}

static Fold edge_fold(const Surface *surface, const IndexedMesh *clean, const Triangle *triangle, int side) {
    uint32_t edge = 3 * triangle->index + (uint32_t)side;
    if (clean->rings[edge] == edge) {
        return seam_fold(surface, triangle, side);
    }
    Folds folds = NO_FOLDS;
    uint32_t other = clean->rings[edge];
    for (int i = 0; other != edge && i < MAX_NEIGHBOURS; i++, other = clean->rings[other]) {
        Vec3 apex = surface->mesh.vertices[clean->indices[edge_next(edge_next(other))]];
        folds_add(&folds, fold_towards(triangle->vertices, triangle->normal, side, apex));
    }
    return folds_result(&folds);
}

static bool mesh_fill(PhysdGeometry *geometry, Surface *surface, const IndexedMesh *clean) {
    Mesh *mesh = &surface->mesh;
    uint32_t count = clean->triangle_count;
    mesh->triangles = calloc(count, sizeof *mesh->triangles);
    TreeLeaf *leaves = mesh->triangles == NULL ? NULL : malloc(count * sizeof *leaves);
    if (leaves == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = clean->indices + 3 * i;
        Vec3 vertices[3] = {mesh->vertices[corners[0]], mesh->vertices[corners[1]],
                            mesh->vertices[corners[2]]};
        mesh->triangles[i] = (MeshTriangle){.corners = {corners[0], corners[1], corners[2]},
                                            .normal = surface_normal(vertices)};
        leaves[i] = (TreeLeaf){triangle_bounds(vertices), i};
    }
    bool built = fixed_tree_build(&mesh->tree, leaves, count);
    free(leaves);
    for (uint32_t i = 0; built && i < count; i++) {
        Triangle triangle = surface_triangle(surface, i);
        for (int side = 0; side < 3; side++) {
            mesh->triangles[i].folds[side] = edge_fold(surface, clean, &triangle, side);
        }
    }
    geometry->bytes += count * sizeof *mesh->triangles + fixed_tree_bytes(mesh->tree);
    return built;
}

// A mesh that lies far from its origin is measured from its own middle, where floats are finer.
static Vec3 mesh_center(const PhysdGeometrySource *source) {
    Extent extent = extent_of(source->vertices, source->vertex_count);
    Point center = extent_center(extent);
    return point_within(center, extent_longest(extent)) ? vec3_splat(0.0f) : vec3_from(center);
}

static bool mesh_assemble(PhysdGeometry *geometry, const IndexedMesh *clean, Vec3 center) {
    Surface *surface = surface_attach(geometry, center,
                                      (Bounds){vec3_from(clean->extent.min), vec3_from(clean->extent.max)});
    if (surface == NULL) {
        return false;
    }
    uint32_t vertex_count = geometry->source.vertex_count;
    surface->is_mesh = true;
    surface->mesh.vertices = malloc(vertex_count * sizeof(Vec3));
    if (surface->mesh.vertices == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < vertex_count; i++) {
        surface->mesh.vertices[i] = vec3_from(clean->vertices[i]);
    }
    geometry->bytes += vertex_count * sizeof(Vec3);
    geometry->report.vertices = vertex_count;
    geometry->report.faces = clean->triangle_count;
    return mesh_fill(geometry, surface, clean);
}

bool mesh_build(PhysdGeometry *geometry, PhysdError *error) {
    // Cleaning comes after rounding to floats, which can itself flatten a triangle.
    PhysdGeometrySource rounded = geometry->source;
    Vec3 center = mesh_center(&rounded);
    Point *vertices = malloc(rounded.vertex_count * sizeof *vertices);
    if (vertices == NULL) {
        return geometry_out_of_memory(error);
    }
    for (uint32_t i = 0; i < rounded.vertex_count; i++) {
        vertices[i] = point_from(vec3_from(point_sub(rounded.vertices[i], point_from(center))));
    }
    rounded.vertices = vertices;
    IndexedMesh clean;
    bool built = (indexed_mesh_build(&clean, &rounded, CLEAN_SURFACE) || geometry_out_of_memory(error)) &&
                 indexed_mesh_accept(&clean, &geometry->report, error) &&
                 (mesh_assemble(geometry, &clean, center) || geometry_out_of_memory(error));
    indexed_mesh_free(&clean);
    free(vertices);
    return built;
}
