// The life of shared geometry.
#include "physics/geometry/geometry.h"

#include "physics/geometry/compound.h"
#include "physics/geometry/library.h"

#include <stdlib.h>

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
