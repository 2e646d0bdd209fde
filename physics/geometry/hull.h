// Building the hull that collision uses from any cloud of points.
#ifndef PHYSICS_GEOMETRY_HULL_H
#define PHYSICS_GEOMETRY_HULL_H

#include "physics/geometry/geometry.h"
#include "physics/geometry/quickhull.h"

typedef struct BuiltHull {
    Part part; // its hull is one allocation, which the caller frees
    size_t bytes;
    Moments moments;      // before it was simplified
    double simplified_by; // m; 0 unless the vertex limit left points outside
} BuiltHull;

// `vertex_limit` is from 4 to PHYSD_MAX_HULL_VERTICES.
HullStatus hull_build(BuiltHull *built, const Point *points, uint32_t count, uint32_t vertex_limit);

#endif
