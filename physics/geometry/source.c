// The sources of hulls, meshes and heightfields.
#include "physics/geometry/source.h"

#include "physics/base/error.h"
#include "physics/geometry/collider.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

// Samples along one side of a heightfield: few enough that floats keep its cells apart.
#define MAX_FIELD_SIDE 65537

// Turns the field of an error that has been set into one of its elements.
static bool element_blame(PhysdError *error, const char *field, uint32_t index) {
    if (error != NULL) {
        (void)snprintf(error->field, sizeof error->field, "%s[%u]", field, index);
    }
    return false;
}

static bool count_check(PhysdError *error, const char *field, uint32_t count, uint32_t least, uint32_t most) {
    if (count < least) {
        return error_set(error, PHYSD_INVALID, field, "needs at least %u, got %u", least, count);
    }
    return count <= most || error_set(error, PHYSD_LIMIT, field, "the limit is %u, got %u", most, count);
}

static bool vertices_check(const PhysdGeometrySource *source, const char *field, uint32_t least,
                           PhysdError *error) {
    if (!count_check(error, field, source->vertex_count, least, PHYSD_MAX_VERTICES)) {
        return false;
    }
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        if (!error_check_vector(error, field, source->vertices[i], PHYSD_MAX_SIZE)) {
            return element_blame(error, field, i);
        }
    }
    return true;
}

static bool mesh_check(const PhysdGeometrySource *source, PhysdError *error) {
    if ((unsigned)source->fit > PHYSD_FIT_DECOMPOSE) {
        return error_set(error, PHYSD_INVALID, "fit", "must be hull, exact or decompose");
    }
    uint32_t most = source->fit == PHYSD_FIT_DECOMPOSE ? PHYSD_MAX_DECOMPOSED_TRIANGLES : PHYSD_MAX_TRIANGLES;
    if (!vertices_check(source, "vertices", 3, error) ||
        !count_check(error, "triangles", source->triangle_count, 1, most)) {
        return false;
    }
    for (uint32_t i = 0; i < 3 * source->triangle_count; i++) {
        if (source->indices[i] >= source->vertex_count) {
            error_set(error, PHYSD_INVALID, "",
                      "each index must be from 0 to %u, the last of the vertices, got %u",
                      source->vertex_count - 1, source->indices[i]);
            return element_blame(error, "triangles", i / 3);
        }
    }
    return true;
}

static bool heightfield_check(const PhysdGeometrySource *source, PhysdError *error) {
    if (!count_check(error, "rows", source->rows, 2, MAX_FIELD_SIDE) ||
        !count_check(error, "cols", source->cols, 2, MAX_FIELD_SIDE) ||
        !length_check(error, "size[0]", source->size_x) || !length_check(error, "size[1]", source->size_z)) {
        return false;
    }
    unsigned long long wanted = (unsigned long long)source->rows * source->cols;
    if (wanted > PHYSD_MAX_HEIGHTS) {
        return error_set(error, PHYSD_LIMIT, "rows", "the limit of rows x cols is %d, got %llu",
                         PHYSD_MAX_HEIGHTS, wanted);
    }
    if (source->height_count != wanted) {
        return error_set(error, PHYSD_INVALID, "heights",
                         "needs rows x cols = %u x %u = %llu numbers, got %u", source->rows, source->cols,
                         wanted, source->height_count);
    }
    for (uint32_t i = 0; i < source->height_count; i++) {
        if (!error_check_range(error, "", source->heights[i], -PHYSD_MAX_SIZE, PHYSD_MAX_SIZE)) {
            return element_blame(error, "heights", i);
        }
    }
    return true;
}

bool source_check(const PhysdGeometrySource *source, PhysdError *error) {
    switch (source->kind) {
    case PHYSD_HULL:
        return vertices_check(source, "points", 4, error);
    case PHYSD_MESH:
        return mesh_check(source, error);
    case PHYSD_HEIGHTFIELD:
        return heightfield_check(source, error);
    default:
        return error_set(error, PHYSD_INVALID, "shape", "only a hull, a mesh or a heightfield has geometry");
    }
}

bool extent_check(Extent extent, const char *field, PhysdError *error) {
    // The margin forgives the rounding of a difference that should be exactly the smallest size.
    return extent_longest(extent) >= 0.999 * PHYSD_MIN_SIZE ||
           error_set(error, PHYSD_INVALID, field, "must span at least %g m, got %g", PHYSD_MIN_SIZE,
                     extent_longest(extent));
}

// The counts and sizes that the kind uses, with no arrays.
static PhysdGeometrySource source_outline(const PhysdGeometrySource *source) {
    PhysdGeometrySource outline = {.kind = source->kind};
    if (source->kind == PHYSD_HEIGHTFIELD) {
        outline.height_count = source->height_count;
        outline.rows = source->rows;
        outline.cols = source->cols;
        outline.size_x = source->size_x;
        outline.size_z = source->size_z;
    } else {
        outline.vertex_count = source->vertex_count;
    }
    if (source->kind == PHYSD_MESH) {
        outline.triangle_count = source->triangle_count;
        outline.fit = source->fit;
    }
    return outline;
}

PhysdGeometry *source_adopt(const PhysdGeometrySource *source) {
    PhysdGeometrySource kept = source_outline(source);
    size_t index_count = 3 * (size_t)kept.triangle_count;
    size_t bytes = kept.vertex_count * sizeof(Point) + index_count * sizeof(uint32_t) +
                   kept.height_count * sizeof(float);
    PhysdGeometry *geometry = malloc(sizeof *geometry + bytes);
    if (geometry == NULL) {
        return NULL;
    }
    // Adding zero drops the sign of a negative zero, which would otherwise change the hash.
    Point *vertices = (Point *)(geometry + 1);
    for (uint32_t i = 0; i < kept.vertex_count; i++) {
        vertices[i] = point_add(source->vertices[i], (Point){0});
    }
    uint32_t *indices = (uint32_t *)(vertices + kept.vertex_count);
    float *heights = (float *)(indices + index_count);
    for (uint32_t i = 0; i < kept.height_count; i++) {
        heights[i] = source->heights[i] + 0.0f;
    }
    kept.vertices = kept.vertex_count > 0 ? vertices : NULL;
    kept.indices = index_count > 0 ? memcpy(indices, source->indices, index_count * sizeof *indices) : NULL;
    kept.heights = kept.height_count > 0 ? heights : NULL;

    double outline[] = {kept.kind, kept.fit, kept.vertex_count, kept.rows, kept.size_x, kept.size_z};
    XXH128_hash_t hash = XXH3_128bits_withSeed(vertices, bytes, XXH3_64bits(outline, sizeof outline));
    *geometry =
        (PhysdGeometry){.source = kept, .bytes = sizeof *geometry + bytes, .hash = {hash.low64, hash.high64}};
    atomic_init(&geometry->references, 1);
    return geometry;
}
