// Shapes for the collision tests, and slow, plain geometry to judge the results by.
#ifndef TESTS_PHYSICS_COLLIDE_ORACLE_H
#define TESTS_PHYSICS_COLLIDE_ORACLE_H

#include "physd/geometry.h"
#include "physics/collide/collide.h"
#include "physics/geometry/compound.h"
#include "tests/physics/random.h"

#define CONVEX_KINDS 6 // SHAPE_SPHERE to SHAPE_HULL

// A compound of one piece. It takes over the shape's reference to its geometry.
Compound *specimen_build(PhysdShape shape);
Compound *specimen_box(float x, float y, float z);
Compound *specimen_round(PhysdShapeKind kind, float radius, float height);

// Between about half of `scale` and twice it across.
Compound *specimen_random(Random *random, ShapeKind kind, double scale);

static inline const Shape *specimen_shape(const Compound *specimen) {
    return &specimen->pieces[0].shape;
}

PhysdShape hull_of_box(Vec3 size);

// Of `count` points on an ellipsoid.
PhysdShape hull_on_ellipsoid(Random *random, uint32_t count, Point radii);

// A square of `cells` by `cells` about the origin, as a heightfield or as an exact mesh.
typedef double Elevation(double x, double z);
PhysdShape terrain_shape(PhysdShapeKind kind, uint32_t cells, double pitch, Elevation *elevation);
PhysdShape mesh_shape(const Point *vertices, uint32_t vertex_count, const uint32_t *indices,
                      uint32_t triangle_count);
double elevation_flat(double x, double z);
double elevation_hills(double x, double z);

// Any rotation, or as often one that lines faces and edges up, exactly or nearly.
Quat rotation_awkward(Random *random);

static inline Pose pose_at(double x, double y, double z) {
    return (Pose){{x, y, z}, QUAT_IDENTITY};
}

static inline Quat turn_about(double x, double y, double z, double angle) {
    return physd_quat_from_axis_angle((Point){x, y, z}, angle);
}

// How far a convex shape reaches from its origin along a unit direction.
double oracle_reach(const Shape *shape, Quat rotation, Point direction);

// Zero on a convex shape's surface, negative inside, and never more than the distance outside.
double oracle_outside(const Shape *shape, Point p);

double oracle_separation_along(const Shape *a, const Shape *b, const Pose *b_in_a, Point normal);

// The best separation found by sampling directions and refining the best. Never above the true one.
double oracle_separation(const Shape *a, const Shape *b, const Pose *b_in_a, Random *random);

#endif
