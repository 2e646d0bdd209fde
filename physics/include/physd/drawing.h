// What a picture needs beyond the other readings: the triangles of shapes, and the edges of soft bodies.
#ifndef PHYSD_DRAWING_H
#define PHYSD_DRAWING_H

#include "physd/collider.h"

// The corners are counter-clockwise from outside. Those that triangles share have the same bits.
typedef void PhysdTriangleVisitor(void *context, const PhysdPoint corners[3]);

// Of each convex piece of a valid shape, in its own frame. The corners of a round one lie on its surface. A
// heightfield or an exact mesh has none: see physd_geometry_source. False when memory runs out.
bool physd_shape_triangles(const PhysdShape *shape, PhysdTriangleVisitor *visit, void *context);

typedef struct PhysdSoftEdge {
    uint32_t particles[2];
    float strain; // its stretch, as a share of its length at rest
    float load;   // as a share of what tears it; 0 in a body that cannot tear
} PhysdSoftEdge;

// `edge` is below the `edge_count` of physd_soft_state.
PhysdSoftEdge physd_soft_edge(const PhysdWorld *world, PhysdBodyId id, uint32_t edge);

#endif
