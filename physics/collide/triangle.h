// Contact between a convex shape and one triangle of a surface.
#ifndef PHYSICS_COLLIDE_TRIANGLE_H
#define PHYSICS_COLLIDE_TRIANGLE_H

#include "physics/collide/collide.h"
#include "physics/collide/convex.h"
#include "physics/geometry/surface.h"

// Of the shape's inner radius: an overlap this shallow is resting, so it needs no search for a shorter way
// out.
#define RESTING_DEPTH 0.01

// A convex shape near a surface.
typedef struct Visitor {
    const Surface *surface;
    Convex shape;
    Point position;
    float margin;
    float rough_reach; // its outer radius and the margin, with room for rounding the surface to floats
    bool two_sided;
} Visitor;

typedef enum TrianglePart { TRIANGLE_FACE, TRIANGLE_EDGE, TRIANGLE_CORNER } TrianglePart;

typedef struct TriangleContact {
    Manifold manifold;
    float deepest;
    TrianglePart part; // what gave the normal
    Point corners[3];  // from the shape's origin
} TriangleContact;

// False when there is no point, or the contact is a neighbour's to give.
bool triangle_collide(const Visitor *visitor, uint32_t index, TriangleContact *contact);

#endif
