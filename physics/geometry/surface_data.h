// What a Surface holds, and what its two kinds provide.
#ifndef PHYSICS_GEOMETRY_SURFACE_DATA_H
#define PHYSICS_GEOMETRY_SURFACE_DATA_H

#include "physics/geometry/geometry.h"
#include "physics/geometry/surface.h"

// How a neighbour stands to a triangle: see Triangle.
typedef struct Fold {
    float sine, cosine;
} Fold;

#define FOLD_OPEN ((Fold){0.0f, -1.0f})

typedef struct MeshTriangle {
    uint32_t corners[3];
    Vec3 normal;
    Fold folds[3];
} MeshTriangle;

typedef struct Mesh {
    Vec3 *vertices;
    MeshTriangle *triangles;
    Tree tree;
} Mesh;

typedef struct HeightRange {
    float low, high;
} HeightRange;

// Cell c holds triangles 2 c and 2 c + 1. Axis 0 is X, along a row, and axis 1 is Z.
typedef struct Heightfield {
    const float *heights; // the source's
    HeightRange *blocks;  // of squares of cells, row by row
    uint32_t cells[2];
    double half[2], pitch[2]; // m
} Heightfield;

struct Surface {
    bool is_mesh;
    union {
        Mesh mesh;
        Heightfield field;
    };
};

// Gives the geometry its one part, an empty surface within `bounds` of `center`. NULL when memory runs out.
Surface *surface_attach(PhysdGeometry *geometry, Vec3 center, Bounds bounds);
void surface_free(Surface *surface);

Vec3 surface_normal(const Vec3 vertices[3]);

// The fold across a triangle's edge to a neighbour that has `apex` off that edge, however it is wound.
Fold fold_towards(const Vec3 vertices[3], Vec3 normal, int edge, Vec3 apex);

// These two build geometry from its checked source.
bool mesh_build(PhysdGeometry *geometry, PhysdError *error);
bool heightfield_build(PhysdGeometry *geometry, PhysdError *error);

void heightfield_vertices(const Heightfield *field, uint32_t index, Vec3 vertices[3]);
Triangle heightfield_triangle(const Heightfield *field, uint32_t index);
void heightfield_overlap(const Heightfield *field, Bounds bounds, TreeVisitor *visit, void *context);
double heightfield_cast(const Heightfield *field, const TreeCast *cast, TreeCastVisitor *visit,
                        void *context);

#endif
