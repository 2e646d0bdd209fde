// The signed distance to a mesh, sampled on a grid, so that asking costs the same however dense the mesh is.
#ifndef PHYSICS_RIG_FIELD_H
#define PHYSICS_RIG_FIELD_H

#include "physd/geometry.h"
#include "physics/base/array.h"
#include "physics/math/bounds.h"

typedef struct DistanceField {
    Point origin; // of the first sample, in the mesh's frame
    float cell;   // between samples, m
    int32_t counts[3];
    float distances[]; // in cells, with X running fastest
} DistanceField;

// Made when it is first asked for, and then kept with the mesh. An open mesh has no inside.
const DistanceField *field_of(Escape *escape, PhysdGeometry *mesh);

// Negative inside. `normal` is the way out. Beyond the grid, both are from the point of the mesh that is
// nearest the grid's border there.
float field_distance(const DistanceField *field, Vec3 point, Vec3 *normal);

#endif
