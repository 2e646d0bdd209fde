// Reading a mesh as matter: which way its triangles face, what they enclose, and what that weighs.
#ifndef PHYSICS_GEOMETRY_DECOMPOSE_SOLID_H
#define PHYSICS_GEOMETRY_DECOMPOSE_SOLID_H

#include "physd/geometry.h"
#include "physics/geometry/decompose/probe.h"

// The group of triangles that enclose nothing, and are given a thickness instead.
#define SHEET_GROUP UINT32_MAX

// With more separate solids than this, they are cut as one.
#define MAX_GROUPS 64

typedef struct Solid {
    Shard *shards; // facing outward
    uint32_t count;
    uint32_t group_count;   // of solids, which are numbered from 0 and can be cut independently
    double sheet_thickness; // m; 0 when there is no sheet
    Moments moments;
    Probe probe;
} Solid;

// Reports its repairs. Whether or not it fails, the solid must be freed.
bool solid_build(Solid *solid, const PhysdGeometrySource *source, PhysdGeometryReport *report,
                 PhysdError *error);
void solid_free(Solid *solid);

#endif
