// The triangle meshes of one drawing. Equal shapes share one.
#ifndef PROTOCOL_PICTURE_MESH_H
#define PROTOCOL_PICTURE_MESH_H

#include "physd/collider.h"
#include "protocol/json/buffer.h"
#include "protocol/picture/space.h"

typedef struct MeshVertex {
    PhysdVec3 position, normal; // a crease has a vertex for each side
} MeshVertex;

typedef struct Mesh {
    struct Mesh *next;
    uint64_t id; // a hash of the vertices and indices
    MeshVertex *vertices;
    uint32_t *indices;
    uint32_t vertex_count, triangle_count;
    Xyz center; // taken off its vertices, which so stay small enough for floats
    Xyz half;   // of the box that holds them
    bool two_sided;
} Mesh;

// Zeroed but for `max_triangles`, it is ready.
typedef struct MeshStore {
    uint32_t max_triangles; // of one mesh, and roughly of all
    uint64_t triangles;
    uint32_t max_vertices; // of any mesh so far
    Mesh *first, *last;
    void *by_shape; // a tsearch tree
} MeshStore;

// A mesh, stretched along its own axes.
typedef struct Model {
    const Mesh *mesh; // NULL when memory ran out
    Xyz center, scale;
    bool simplified; // coarser than the shape, or only its box
} Model;

typedef struct MeshSource {
    const Xyz *points;
    const uint32_t *indices;
    uint32_t point_count, triangle_count;
    bool two_sided;
    bool supple; // it is shaded smooth across sharper folds
} MeshSource;

Model model_of_shape(MeshStore *store, const PhysdShape *shape);
Model model_of_triangles(MeshStore *store, const MeshSource *source);
void mesh_store_free(MeshStore *store);

#endif
