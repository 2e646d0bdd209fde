// A triangle mesh on its way to becoming a shape: cleaning it, and finding which triangles share an edge.
#ifndef PHYSICS_GEOMETRY_INDEXED_MESH_H
#define PHYSICS_GEOMETRY_INDEXED_MESH_H

#include "physd/geometry.h"
#include "physics/geometry/extent.h"

// Edge 3 t + i is the one from triangle t's corner i to its next.
typedef struct IndexedMesh {
    const Point *vertices; // the source's
    uint32_t *indices;
    uint32_t *welds; // by vertex: the first that it is welded to; NULL if they are kept apart
    uint32_t *rings; // by edge: the next edge between the same two vertices, in a cycle; itself if alone
    uint32_t triangle_count;
    uint32_t degenerate, duplicate; // triangles dropped
    Extent extent;                  // of the triangles
} IndexedMesh;

typedef enum MeshCleaning {
    CLEAN_SURFACE, // weld; a triangle repeats another whichever way it faces
    CLEAN_SOLID,   // weld; triangles that face opposite ways both stay, as where two solids touch
    CLEAN_UNWELDED // likewise, but keep the vertices apart that were given apart
} MeshCleaning;

// From a checked source. False when memory runs out. Either way the mesh must be freed.
bool indexed_mesh_build(IndexedMesh *mesh, const PhysdGeometrySource *source, MeshCleaning cleaning);
void indexed_mesh_free(IndexedMesh *mesh);

// Reports what was dropped, and fails if that was everything.
bool indexed_mesh_accept(const IndexedMesh *mesh, PhysdGeometryReport *report, PhysdError *error);

// The edge that starts where this one ends, in the same triangle.
static inline uint32_t edge_next(uint32_t edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline void indexed_mesh_corners(const IndexedMesh *mesh, uint32_t triangle, Point corners[3]) {
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] = mesh->vertices[mesh->indices[3 * triangle + i]];
    }
}

#endif
