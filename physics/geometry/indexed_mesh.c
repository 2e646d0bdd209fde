// Welding vertices, dropping useless triangles and linking edges, each by grouping equal keys.
#include "physics/geometry/indexed_mesh.h"

#include "physics/base/error.h"
#include "physics/geometry/source.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

// Vertices weld when they round to the same point of a grid: about a float's step at the mesh's size, and
// never coarser than 2^-17 m, which is under a tenth of the smallest size.
#define WELD_BITS 23
#define COARSEST_WELD_EXPONENT (-17)

// A triangle has no area when its height is under this fraction of its longest edge.
#define DEGENERATE_RATIO 1e-9

// For each key, the index of the first that equals it. NULL when memory runs out. The caller frees it.
static uint32_t *firsts_find(const void *keys, size_t key_size, uint32_t count) {
    size_t capacity = 16;
    while (capacity < 2 * (size_t)count) {
        capacity *= 2;
    }
    uint32_t *slots = calloc(capacity, sizeof *slots); // an index plus one
    uint32_t *firsts = slots == NULL ? NULL : malloc(((size_t)count + 1) * sizeof *firsts);
    const char *bytes = keys;
    for (uint32_t i = 0; firsts != NULL && i < count; i++) {
        const char *key = bytes + i * key_size;
        size_t slot = XXH3_64bits(key, key_size) & (capacity - 1);
        while (slots[slot] != 0 && memcmp(bytes + (slots[slot] - 1) * key_size, key, key_size) != 0) {
            slot = (slot + 1) & (capacity - 1);
        }
        slots[slot] = slots[slot] == 0 ? i + 1 : slots[slot];
        firsts[i] = slots[slot] - 1;
    }
    free(slots);
    return firsts;
}

static bool vertices_weld(IndexedMesh *mesh, uint32_t vertex_count) {
    int exponent = 0;
    (void)frexp(extent_longest(mesh->extent) + PHYSD_MIN_SIZE, &exponent);
    exponent -= WELD_BITS;
    double scale = ldexp(1.0, exponent < COARSEST_WELD_EXPONENT ? -exponent : -COARSEST_WELD_EXPONENT);
    int64_t(*cells)[3] = malloc(vertex_count * sizeof *cells);
    if (cells == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < vertex_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            cells[i][axis] = (int64_t)floor(point_axis(mesh->vertices[i], axis) * scale + 0.5);
        }
    }
    uint32_t *firsts = mesh->welds = firsts_find(cells, sizeof *cells, vertex_count);
    bool welded = firsts != NULL;
    for (uint32_t i = 0; welded && i < 3 * mesh->triangle_count; i++) {
        mesh->indices[i] = firsts[mesh->indices[i]];
    }
    free(cells);
    return welded;
}

static bool triangle_is_degenerate(const Point corners[3]) {
    double longest_squared = 0.0;
    for (int i = 0; i < 3; i++) {
        Point edge = point_sub(corners[(i + 1) % 3], corners[i]);
        longest_squared = double_max(longest_squared, point_dot(edge, edge));
    }
    double twice_area = point_length(triangle_cross(corners[0], corners[1], corners[2]));
    return twice_area <= DEGENERATE_RATIO * longest_squared;
}

// The corners, starting from the lowest; and unless the way it faces matters, in ascending order.
static void triangle_key(const uint32_t corners[3], bool facing, uint32_t key[3]) {
    int lowest = corners[1] < corners[0] ? 1 : 0;
    lowest = corners[2] < corners[lowest] ? 2 : lowest;
    uint32_t second = corners[(lowest + 1) % 3], third = corners[(lowest + 2) % 3];
    bool swap = !facing && third < second;
    key[0] = corners[lowest];
    key[1] = swap ? third : second;
    key[2] = swap ? second : third;
}

static bool triangles_filter(IndexedMesh *mesh, bool facing) {
    uint32_t count = mesh->triangle_count;
    uint32_t(*keys)[3] = calloc(count, sizeof *keys);
    if (keys == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        triangle_key(mesh->indices + 3 * i, facing, keys[i]);
    }
    uint32_t *firsts = firsts_find(keys, sizeof *keys, count);
    free(keys);
    if (firsts == NULL) {
        return false;
    }
    mesh->triangle_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Point corners[3];
        indexed_mesh_corners(mesh, i, corners);
        if (triangle_is_degenerate(corners)) {
            mesh->degenerate++;
        } else if (firsts[i] != i) {
            mesh->duplicate++;
        } else {
            memmove(mesh->indices + 3 * mesh->triangle_count++, mesh->indices + 3 * i, 3 * sizeof(uint32_t));
        }
    }
    free(firsts);
    return true;
}

static bool edges_link(IndexedMesh *mesh) {
    uint32_t count = 3 * mesh->triangle_count;
    uint64_t *keys = calloc((size_t)count + 1, sizeof *keys);
    if (keys == NULL) {
        return false;
    }
    for (uint32_t edge = 0; edge < count; edge++) {
        uint64_t from = mesh->indices[edge], to = mesh->indices[edge_next(edge)];
        keys[edge] = from < to ? from << 32 | to : to << 32 | from;
    }
    uint32_t *rings = mesh->rings = firsts_find(keys, sizeof *keys, count);
    free(keys);
    // Each edge joins the cycle just after the first of its kind, which is a cycle of one to begin with.
    for (uint32_t edge = 0; rings != NULL && edge < count; edge++) {
        uint32_t first = rings[edge];
        rings[edge] = rings[first];
        rings[first] = edge;
    }
    return rings != NULL;
}

bool indexed_mesh_build(IndexedMesh *mesh, const PhysdGeometrySource *source, MeshCleaning cleaning) {
    size_t index_count = 3 * (size_t)source->triangle_count;
    *mesh = (IndexedMesh){.vertices = source->vertices,
                          .indices = malloc(index_count * sizeof(uint32_t)),
                          .triangle_count = source->triangle_count,
                          .extent = EXTENT_EMPTY};
    if (mesh->indices == NULL) {
        return false;
    }
    for (size_t i = 0; i < index_count; i++) {
        mesh->indices[i] = source->indices[i];
        mesh->extent = extent_include(mesh->extent, source->vertices[source->indices[i]]);
    }
    return (cleaning == CLEAN_UNWELDED || vertices_weld(mesh, source->vertex_count)) &&
           triangles_filter(mesh, cleaning != CLEAN_SURFACE) && edges_link(mesh);
}

bool indexed_mesh_accept(const IndexedMesh *mesh, PhysdGeometryReport *report, PhysdError *error) {
    report->degenerate_triangles = mesh->degenerate;
    report->duplicate_triangles = mesh->duplicate;
    if (mesh->triangle_count == 0) {
        return error_set(error, PHYSD_INVALID, "triangles",
                         "none has any area: each needs three corners that are not in a line");
    }
    return extent_check(mesh->extent, "vertices", error);
}

void indexed_mesh_free(IndexedMesh *mesh) {
    free(mesh->indices);
    free(mesh->welds);
    free(mesh->rings);
    *mesh = (IndexedMesh){0};
}
