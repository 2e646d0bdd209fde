// Random solids and slow, plain answers about them, for the tests of queries.
#ifndef TESTS_PHYSICS_QUERY_SOLIDS_H
#define TESTS_PHYSICS_QUERY_SOLIDS_H

#include "physd/body.h"
#include "physd/query.h"
#include "physd/world.h"
#include "physics/geometry/compound.h"
#include "tests/physics/random.h"

#define SOLID_KINDS (PHYSD_HULL + 1)

// A convex collider, placed in the world.
typedef struct Solid {
    Compound *compound;
    Pose pose;
} Solid;

// About a metre across, and with `offset` not at its body's origin.
Solid solid_random(Random *random, PhysdShapeKind kind, Point near, bool offset);
Point solid_center(const Solid *solid);

// A convex function that is negative inside, and near the boundary is about the distance to it.
double solid_level(const Solid *solid, Point point);

// The greatest value of dot(direction, p) over the solid.
double solid_extent(const Solid *solid, Point direction);

// By searching along a ray of unit direction: the lowest level, and where the ray enters, if it does.
double solid_search_ray(const Solid *solid, const PhysdRay *ray, double *entry);

PhysdWorld *query_world_create(PhysdIsa isa);
PhysdBodyId query_world_add(PhysdWorld *world, const PhysdCollider *colliders, uint32_t count, Pose pose,
                            PhysdBodyType type);
PhysdBodyId query_world_add_solid(PhysdWorld *world, const Solid *solid, PhysdBodyType type);

// Hills on cells of 1 m, centred on the origin: a heightfield, or an exact mesh with the same vertices.
#define TERRAIN_SIDE 13
Point terrain_vertex(uint32_t index);
PhysdBodyId query_world_add_terrain(PhysdWorld *world, PhysdShapeKind kind, Pose pose);

static inline Pose pose_at(double x, double y, double z) {
    return (Pose){{x, y, z}, QUAT_IDENTITY};
}

#endif
