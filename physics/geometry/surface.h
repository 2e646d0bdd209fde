// Triangle meshes and heightfields, seen alike: as triangles that know their neighbours.
#ifndef PHYSICS_GEOMETRY_SURFACE_H
#define PHYSICS_GEOMETRY_SURFACE_H

#include "physics/geometry/shape.h"
#include "physics/spatial/tree.h"

typedef struct Triangle {
    Vec3 vertices[3]; // counter-clockwise from the front; shared vertices have the same bits
    Vec3 normal;      // unit
    // Edge i runs from vertex i to the next. This is the sine of the angle by which the neighbour across it
    // falls away behind the plane, and its cosine: (0, 1) is flat, a negative sine is a valley, and an
    // edge with no neighbour is (0, -1).
    float edge_sine[3], edge_cosine[3];
    uint32_t index;
} Triangle;

// A mesh is solid from both sides. A heightfield pushes bodies up only.
bool surface_is_two_sided(const Surface *surface);

Triangle surface_triangle(const Surface *surface, uint32_t index);

// The cheap part of surface_triangle.
void surface_vertices(const Surface *surface, uint32_t index, Vec3 vertices[3]);

// These visit triangles by index, in no fixed order, as their counterparts in tree.h do.
void surface_overlap(const Surface *surface, PhysdIsa isa, Bounds bounds, TreeVisitor *visit, void *context);
double surface_cast(const Surface *surface, PhysdIsa isa, const TreeCast *cast, TreeCastVisitor *visit,
                    void *context);

#endif
