// The shapes that collision and queries work on: convex solids, and surfaces made of triangles.
#ifndef PHYSICS_GEOMETRY_SHAPE_H
#define PHYSICS_GEOMETRY_SHAPE_H

#include "physics/math/bounds.h"

typedef struct Plane {
    Vec3 normal;  // unit, outward
    float offset; // dot(normal, point) on the plane
} Plane;

typedef struct HullFace {
    uint32_t first, count; // in `corners`, counter-clockwise from outside
} HullFace;

typedef struct HullEdge {
    uint16_t from, to;    // vertices
    uint16_t left, right; // faces; `left` runs from `from` to `to`
} HullEdge;

// A convex polyhedron whose coplanar triangles are merged into faces. The origin is well inside it.
typedef struct Hull {
    const Vec3 *vertices;
    const Plane *planes; // by face
    const HullFace *faces;
    const uint16_t *corners;
    const HullEdge *edges; // each once
    uint32_t vertex_count, face_count, edge_count;
} Hull;

// A triangle mesh or a heightfield: see surface.h.
typedef struct Surface Surface;

typedef enum ShapeKind {
    SHAPE_SPHERE,
    SHAPE_CAPSULE,
    SHAPE_BOX,
    SHAPE_CYLINDER,
    SHAPE_CONE, // apex at +half_height, base at -half_height
    SHAPE_HULL, // wedges too
    SHAPE_SURFACE,
} ShapeKind;

typedef struct Shape {
    ShapeKind kind;
    Vec3 half;          // half extents of a box about the origin that holds the shape; a box's own
    float radius;       // sphere, capsule, cylinder, cone
    float half_height;  // along Y; for a capsule, of the segment between its caps
    float inner_radius; // of a sphere about the origin that lies inside; 0 for a surface
    float outer_radius; // of a sphere about the origin that holds the shape
    union {
        const Hull *hull;
        const Surface *surface;
    };
} Shape;

// The point of a convex shape that is furthest along `direction`, which need not be unit.
Vec3 shape_support(const Shape *shape, Vec3 direction);

#endif
