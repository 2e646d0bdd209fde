// Turns shapes and triangles into meshes with normals.
#include "protocol/picture/mesh.h"

#include "physd/drawing.h"
#include "physd/geometry.h"
#include "protocol/base/arena.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

// Faces that meet at less than these cosines have a crease between them: 26 and 66 degrees.
#define CREASE_COSINE 0.9
#define SUPPLE_CREASE_COSINE 0.4

enum {
    MAX_SIDES = 8,        // of creases at one point, which keeps the tip of a large fan linear
    ALWAYS_AFFORDED = 700 // triangles: enough for any shape that a few numbers define
};

// The faces at a point that are shaded as one. It becomes a vertex.
typedef struct Side {
    Xyz first, sum; // the normal of its first face, and of all of them by their angles
    uint32_t point;
    uint32_t earlier; // the same point's previous side, counting from 1
} Side;

typedef struct Sides {
    Side *items;
    uint32_t *latest; // by point, counting from 1
    uint32_t count;
    double cosine;
} Sides;

static uint32_t side_join(Sides *sides, uint32_t point, Xyz normal, double weight) {
    uint32_t at = sides->latest[point];
    for (int tried = 1; at && tried < MAX_SIDES; tried++, at = sides->items[at - 1].earlier) {
        if (xyz_dot(sides->items[at - 1].first, normal) >= sides->cosine) {
            break;
        }
    }
    if (!at) {
        sides->items[sides->count] = (Side){normal, {0, 0, 0}, point, sides->latest[point]};
        at = sides->latest[point] = ++sides->count;
    }
    sides->items[at - 1].sum = xyz_along(sides->items[at - 1].sum, normal, weight);
    return at - 1;
}

static void mesh_take_faces(Mesh *mesh, const MeshSource *source, Sides *sides) {
    for (size_t i = 0; i < source->triangle_count; i++) {
        const uint32_t *at = source->indices + 3 * i;
        Xyz edges[3];
        for (int k = 0; k < 3; k++) {
            edges[k] = xyz_unit(xyz_sub(source->points[at[(k + 1) % 3]], source->points[at[k]]));
        }
        Xyz normal = xyz_unit(xyz_cross(edges[0], edges[1]));
        if (xyz_length(normal) == 0) {
            continue;
        }
        uint32_t *corners = mesh->indices + 3 * (size_t)mesh->triangle_count++;
        for (int k = 0; k < 3; k++) {
            double opening = xyz_length(xyz_add(edges[k], edges[(k + 2) % 3])); // 2 sin(angle / 2)
            corners[k] = side_join(sides, at[k], normal, opening);
        }
    }
}

static void mesh_take_vertices(Mesh *mesh, const MeshSource *source, const Sides *sides) {
    for (uint32_t i = 0; i < sides->count; i++) {
        const Side *side = &sides->items[i];
        mesh->vertices[i] = (MeshVertex){xyz_rounded(xyz_sub(source->points[side->point], mesh->center)),
                                         xyz_rounded(xyz_unit(side->sum))};
    }
    mesh->vertex_count = sides->count;
    uint64_t of_vertices = XXH3_64bits(mesh->vertices, sides->count * sizeof *mesh->vertices);
    mesh->id = XXH3_64bits_withSeed(mesh->indices, sizeof(uint32_t[3]) * mesh->triangle_count,
                                    of_vertices + mesh->two_sided);
}

static Extent points_extent(const Xyz *points, uint32_t count) {
    Extent extent = count > 0 ? EXTENT_EMPTY : (Extent){0};
    for (uint32_t i = 0; i < count; i++) {
        extent = extent_with(extent, points[i]);
    }
    return extent;
}

static const Mesh *mesh_build(MeshStore *store, const MeshSource *source) {
    size_t corners = 3 * (size_t)source->triangle_count;
    Mesh *mesh = calloc(1, sizeof *mesh);
    if (!mesh) {
        return NULL;
    }
    *(store->last ? &store->last->next : &store->first) = mesh;
    store->last = mesh;
    Extent extent = points_extent(source->points, source->point_count);
    mesh->center = extent_center(extent);
    mesh->half = xyz_sub(extent.max, mesh->center);
    mesh->two_sided = source->two_sided;
    mesh->indices = calloc(corners + 1, sizeof *mesh->indices);
    Sides sides = {calloc(corners + 1, sizeof(Side)), calloc(source->point_count + 1, sizeof(uint32_t)), 0,
                   source->supple ? SUPPLE_CREASE_COSINE : CREASE_COSINE};
    if (mesh->indices && sides.items && sides.latest) {
        mesh_take_faces(mesh, source, &sides);
        mesh->vertices = calloc(sides.count + 1, sizeof *mesh->vertices);
    }
    if (mesh->vertices) {
        mesh_take_vertices(mesh, source, &sides);
        store->triangles += mesh->triangle_count;
        store->max_vertices = sides.count > store->max_vertices ? sides.count : store->max_vertices;
    }
    free(sides.items);
    free(sides.latest);
    return mesh->vertices ? mesh : NULL;
}

static bool store_affords(const MeshStore *store, uint64_t triangles) {
    return triangles <= store->max_triangles && store->triangles <= 2 * (uint64_t)store->max_triangles;
}

typedef struct Corner {
    Xyz at;
    uint64_t number;
} Corner;

static void corners_collect(void *context, const Xyz corners[3]) {
    Buffer *all = context;
    for (int i = 0; i < 3; i++) {
        // Adding zero turns -0 into 0, so that equal points have equal bytes.
        Corner corner = {xyz_add(corners[i], (Xyz){0, 0, 0}), all->size / sizeof corner};
        buffer_append(all, &corner, sizeof corner);
    }
}

static int compare_places(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Xyz)); // NOLINT(bugprone-suspicious-memory-comparison): any order will do
}

static const Mesh *mesh_of_solid(MeshStore *store, const PhysdShape *shape, Arena *arena) {
    Buffer all = {0};
    bool whole = physd_shape_triangles(shape, corners_collect, &all) && !all.failed && all.data;
    Corner *corners = (Corner *)all.data;
    uint32_t count = all.size / sizeof *corners, distinct = 0;
    Xyz *points = arena_alloc(arena, count, sizeof *points);
    uint32_t *indices = arena_alloc(arena, count, sizeof *indices);
    const Mesh *mesh = NULL;
    if (whole && points && indices) {
        qsort(corners, count, sizeof *corners, compare_places);
        for (uint32_t i = 0; i < count; i++) {
            distinct += i == 0 || compare_places(&corners[i], &corners[i - 1]) != 0;
            points[distinct - 1] = corners[i].at;
            indices[corners[i].number] = distinct - 1;
        }
        mesh = mesh_build(store, &(MeshSource){points, indices, distinct, count / 3, false, false});
    }
    buffer_free(&all);
    return mesh;
}

// Samples along a side, when only every `stride`th is taken, and the last.
static uint32_t samples_kept(uint32_t samples, uint32_t stride) {
    return (samples - 2) / stride + 2;
}

static uint32_t field_stride(const MeshStore *store, const PhysdGeometrySource *field) {
    uint32_t stride = 1;
    while (2ULL * (samples_kept(field->cols, stride) - 1) * (samples_kept(field->rows, stride) - 1) >
           greater(store->max_triangles, ALWAYS_AFFORDED)) {
        stride += 1 + stride / 8;
    }
    return stride;
}

static const Mesh *mesh_of_field(MeshStore *store, const PhysdGeometrySource *field, Arena *arena) {
    uint32_t stride = field_stride(store, field);
    uint32_t cols = samples_kept(field->cols, stride), rows = samples_kept(field->rows, stride), count = 0;
    Xyz *points = arena_alloc(arena, (size_t)rows * cols, sizeof *points);
    uint32_t *indices = arena_alloc(arena, (size_t)rows * cols, sizeof(uint32_t[6]));
    if (!points || !indices) {
        return NULL;
    }
    for (uint32_t i = 0; i < rows * cols; i++) {
        uint32_t row = i / cols, col = i % cols; // NOLINT(clang-analyzer-core.DivideZero): at least 2
        uint32_t x = col + 1 < cols ? col * stride : field->cols - 1;
        uint32_t z = row + 1 < rows ? row * stride : field->rows - 1;
        points[i] =
            (Xyz){(x / (field->cols - 1.0) - 0.5) * field->size_x, field->heights[z * field->cols + x],
                  (z / (field->rows - 1.0) - 0.5) * field->size_z};
        if (col + 1 < cols && row + 1 < rows) {
            // Split along the same diagonal as the collider.
            const uint32_t cell[6] = {i, i + cols, i + 1, i + 1, i + cols, i + cols + 1};
            memcpy(indices + 3 * (size_t)count, cell, sizeof cell);
            count += 2;
        }
    }
    return mesh_build(store, &(MeshSource){points, indices, rows * cols, count, true, true});
}

static const Mesh *mesh_of_shape(MeshStore *store, const PhysdShape *shape) {
    const PhysdGeometrySource *source = shape->geometry ? physd_geometry_source(shape->geometry) : NULL;
    if (source && source->kind == PHYSD_MESH && source->fit == PHYSD_FIT_EXACT) {
        return mesh_build(store, &(MeshSource){source->vertices, source->indices, source->vertex_count,
                                               source->triangle_count, true, false});
    }
    Arena arena = {0};
    const Mesh *mesh = source && source->kind == PHYSD_HEIGHTFIELD ? mesh_of_field(store, source, &arena)
                                                                   : mesh_of_solid(store, shape, &arena);
    arena_free(&arena);
    return mesh;
}

typedef struct KnownShape {
    PhysdShape shape;
    const Mesh *mesh;
} KnownShape;

static int compare_shapes(const void *left, const void *right) {
    const PhysdShape *a = left, *b = right;
    uintptr_t first = (uintptr_t)a->geometry, second = (uintptr_t)b->geometry;
    if (a->kind != b->kind) {
        return a->kind < b->kind ? -1 : 1;
    }
    return first != second ? (first < second ? -1 : 1) : (a->height > b->height) - (a->height < b->height);
}

static const Mesh *mesh_shared(MeshStore *store, const PhysdShape *shape) {
    KnownShape *const *found = tfind(shape, &store->by_shape, compare_shapes);
    if (found) {
        return (*found)->mesh;
    }
    const Mesh *mesh = mesh_of_shape(store, shape);
    KnownShape *known = mesh ? malloc(sizeof *known) : NULL;
    if (known) {
        *known = (KnownShape){*shape, mesh};
    }
    if (!known || !tsearch(known, &store->by_shape, compare_shapes)) {
        free(known);
        return NULL;
    }
    return mesh;
}

static Model model_of_mesh(const Mesh *mesh) {
    return (Model){mesh, mesh ? mesh->center : (Xyz){0, 0, 0}, {1, 1, 1}, false};
}

// The shape of this kind that fills a box of 1 m, stretched to `size`. A capsule keeps its proportions.
static Model model_stretched(MeshStore *store, PhysdShapeKind kind, float height, Xyz size) {
    const Mesh *mesh = mesh_shared(store, &(PhysdShape){kind, {1, 1, 1}, 0.5f, height, NULL});
    return (Model){mesh, {0, 0, 0}, size, false};
}

static Model model_of_extent(MeshStore *store, Extent extent) {
    Xyz size = xyz_sub(extent.max, extent.min);
    Model model = model_stretched(store, PHYSD_BOX, 1, xyz_along(size, (Xyz){1, 1, 1}, PHYSD_MIN_SIZE));
    model.center = extent_center(extent);
    model.simplified = true;
    return model;
}

static Model model_of_geometry(MeshStore *store, const PhysdShape *shape) {
    const PhysdGeometryReport *report = physd_geometry_report(shape->geometry);
    bool is_field = shape->kind == PHYSD_HEIGHTFIELD;
    uint32_t triangles = is_field ? 0 : report->pieces > 0 ? 2 * report->vertices : report->faces;
    PhysdShape key = {.kind = shape->kind, .geometry = shape->geometry};
    if (!store_affords(store, triangles) && !tfind(&key, &store->by_shape, compare_shapes)) {
        return model_of_extent(store, (Extent){report->bounds_min, report->bounds_max});
    }
    Model model = model_of_mesh(mesh_shared(store, &key));
    model.simplified = is_field && field_stride(store, physd_geometry_source(shape->geometry)) > 1;
    return model;
}

Model model_of_shape(MeshStore *store, const PhysdShape *shape) {
    double width = 2.0 * shape->radius;
    Xyz round = {width, width, width}, tall = {width, shape->height, width};
    switch (shape->kind) {
    case PHYSD_SPHERE:
        return model_stretched(store, shape->kind, 1, round);
    case PHYSD_CAPSULE:
        return store_affords(store, 0)
                   ? model_stretched(store, shape->kind, (float)greater(shape->height / width, 1), round)
                   : model_of_extent(store, (Extent){xyz_scale(tall, -0.5), xyz_scale(tall, 0.5)});
    case PHYSD_CYLINDER:
    case PHYSD_CONE:
        return model_stretched(store, shape->kind, 1, tall);
    case PHYSD_HULL:
    case PHYSD_MESH:
    case PHYSD_HEIGHTFIELD:
        return model_of_geometry(store, shape);
    default:
        return model_stretched(store, shape->kind, 1, xyz_of(shape->size));
    }
}

Model model_of_triangles(MeshStore *store, const MeshSource *source) {
    return store_affords(store, source->triangle_count)
               ? model_of_mesh(mesh_build(store, source))
               : model_of_extent(store, points_extent(source->points, source->point_count));
}

void mesh_store_free(MeshStore *store) {
    tdestroy(store->by_shape, free);
    for (Mesh *mesh = store->first, *next; mesh; mesh = next) {
        next = mesh->next;
        free(mesh->vertices);
        free(mesh->indices);
        free(mesh);
    }
    *store = (MeshStore){0};
}
