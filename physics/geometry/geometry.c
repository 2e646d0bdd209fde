// Creating, sharing and releasing geometry.
#include "physics/geometry/geometry.h"

#include "physics/base/error.h"
#include "physics/geometry/compound.h"
#include "physics/geometry/decompose/decompose.h"
#include "physics/geometry/hull.h"
#include "physics/geometry/library.h"
#include "physics/geometry/source.h"
#include "physics/geometry/surface_data.h"

#include <stdlib.h>

bool geometry_out_of_memory(PhysdError *error) {
    return error_set(error, PHYSD_NO_MEMORY, "shape", "out of memory while building it");
}

static bool convex_build(PhysdGeometry *geometry, const Point *points, uint32_t count, PhysdError *error) {
    bool is_mesh = geometry->source.kind == PHYSD_MESH;
    const char *field = is_mesh ? "vertices" : "points";
    if (!extent_check(extent_of(points, count), field, error)) {
        return false;
    }
    geometry->parts = calloc(1, sizeof(Part));
    BuiltHull built;
    HullStatus status =
        geometry->parts == NULL ? HULL_NO_MEMORY : hull_build(&built, points, count, PHYSD_MAX_HULL_VERTICES);
    if (status == HULL_FLAT) {
        return error_set(error, PHYSD_INVALID, field,
                         "lie in one plane or too nearly so, and a hull needs volume; %s",
                         is_mesh ? "for a flat mesh use fit \"exact\"" : "add a point off that plane");
    }
    if (status == HULL_NO_MEMORY) {
        return geometry_out_of_memory(error);
    }
    geometry->parts[geometry->part_count++] = built.part;
    geometry->bytes += built.bytes;
    geometry->moments = built.moments;
    geometry->report.simplified_by = built.simplified_by;
    return true;
}

// Vertices that no triangle uses are no part of a mesh, or of its hull.
static bool mesh_wrap(PhysdGeometry *geometry, PhysdError *error) {
    const PhysdGeometrySource *source = &geometry->source;
    Point *points = calloc(source->vertex_count, sizeof(Point) + sizeof(bool));
    if (points == NULL) {
        return geometry_out_of_memory(error);
    }
    bool *seen = (bool *)(points + source->vertex_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3 * source->triangle_count; i++) {
        uint32_t vertex = source->indices[i];
        if (!seen[vertex]) {
            seen[vertex] = true;
            points[count++] = source->vertices[vertex];
        }
    }
    bool built = convex_build(geometry, points, count, error);
    free(points);
    return built;
}

static bool parts_build(PhysdGeometry *geometry, PhysdError *error) {
    const PhysdGeometrySource *source = &geometry->source;
    if (source->kind == PHYSD_HULL) {
        return convex_build(geometry, source->vertices, source->vertex_count, error);
    }
    if (source->kind == PHYSD_HEIGHTFIELD) {
        return heightfield_build(geometry, error);
    }
    if (source->fit == PHYSD_FIT_DECOMPOSE) {
        return decomposition_build(geometry, error);
    }
    return source->fit == PHYSD_FIT_EXACT ? mesh_build(geometry, error) : mesh_wrap(geometry, error);
}

static void parts_summarize(PhysdGeometry *geometry) {
    PhysdGeometryReport *report = &geometry->report;
    Extent extent = EXTENT_EMPTY;
    for (uint32_t i = 0; i < geometry->part_count; i++) {
        const Part *part = &geometry->parts[i];
        extent = extent_include(extent, point_offset(point_from(part->center), part->bounds.min));
        extent = extent_include(extent, point_offset(point_from(part->center), part->bounds.max));
        if (part->shape.kind == SHAPE_HULL) {
            report->pieces++;
            report->vertices += part->shape.hull->vertex_count;
            report->faces += part->shape.hull->face_count;
        }
    }
    report->volume = geometry->moments.weight;
    report->bounds_min = extent.min;
    report->bounds_max = extent.max;
    geometry->bytes += geometry->part_count * sizeof(Part);
}

PhysdGeometry *physd_geometry_create(PhysdGeometryLibrary *library, const PhysdGeometrySource *source,
                                     PhysdError *error) {
    if (!source_check(source, error)) {
        return NULL;
    }
    PhysdGeometry *fresh = source_adopt(source);
    if (fresh == NULL) {
        geometry_out_of_memory(error);
        return NULL;
    }
    PhysdGeometry *result = library == NULL ? NULL : library_find(library, fresh);
    if (result == NULL && parts_build(fresh, error)) {
        parts_summarize(fresh);
        result = library == NULL ? fresh : library_add(library, fresh);
    }
    if (result != fresh) {
        physd_geometry_release(fresh);
    }
    return result;
}

void physd_geometry_retain(PhysdGeometry *geometry) {
    if (geometry != NULL) {
        atomic_fetch_add_explicit(&geometry->references, 1, memory_order_relaxed);
    }
}

void physd_geometry_release(PhysdGeometry *geometry) {
    if (geometry == NULL || atomic_fetch_sub_explicit(&geometry->references, 1, memory_order_acq_rel) != 1) {
        return;
    }
    if (geometry->library != NULL) {
        library_remove(geometry);
    }
    for (uint32_t i = 0; i < geometry->part_count; i++) {
        const Shape *shape = &geometry->parts[i].shape;
        if (shape->kind == SHAPE_SURFACE) {
            surface_free((Surface *)shape->surface);
        } else {
            free((Hull *)shape->hull);
        }
    }
    for (int i = 0; i < KEPT_CAGES; i++) {
        free(geometry->cages[i]);
    }
    free(geometry->field);
    free(geometry->parts);
    free(geometry);
}

const PhysdGeometrySource *physd_geometry_source(const PhysdGeometry *geometry) {
    return &geometry->source;
}

const PhysdGeometryReport *physd_geometry_report(const PhysdGeometry *geometry) {
    return &geometry->report;
}

bool physd_geometry_is_surface(const PhysdGeometry *geometry) {
    return geometry->parts[0].shape.kind == SHAPE_SURFACE;
}

size_t geometry_bytes(const PhysdGeometry *geometry) {
    return geometry->bytes;
}

uint64_t geometry_hash(const PhysdGeometry *geometry) {
    return geometry->hash[0];
}
