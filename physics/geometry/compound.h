// All of a body's colliders, built once into an immutable object that equal bodies and copies share.
#ifndef PHYSICS_GEOMETRY_COMPOUND_H
#define PHYSICS_GEOMETRY_COMPOUND_H

#include "physd/body.h"
#include "physics/geometry/shape.h"
#include "physics/spatial/tree.h"

#include <stdatomic.h>

// A collider is one piece, or several when it is decomposed.
typedef struct Piece {
    Shape shape;
    Vec3 position; // in the body's frame
    Quat rotation;
    uint32_t collider;
    // The collider's values, resolved.
    float friction_static, friction_kinetic, restitution;
    uint32_t group, mask;
    bool trigger, can_collide, can_touch;
    bool at_origin; // the position is zero and the rotation is none
} Piece;

typedef struct MassProperties {
    double mass;   // kg; 0 when no collider is solid
    Vec3 center;   // in the body's frame
    Vec3 gyration; // principal moments of inertia for each kg, m^2; equal moments have equal bits
    Quat axes;     // of those moments, in the body's frame; none when the tensor is diagonal
} MassProperties;

typedef struct Compound {
    uint32_t piece_count, collider_count;
    Bounds bounds;      // in the body's frame; a point at the origin when there is no piece
    float outer_radius; // of a sphere about the centre of mass that holds every piece
    float turn_radius;  // how far a turn of one radian can bring the outline; 0 for a centred sphere
    float inner_radius; // the smallest of the convex pieces' inner radii; 0 when there is none
    bool has_solid;     // some piece can collide and is no trigger
    bool has_sensor;    // some piece is a trigger, or can touch but not collide
    bool has_surface;
    MassProperties mass;
    PhysdCenter given_center; // these two are already part of `mass` and `hash`
    PhysdInertia given_inertia;
    uint64_t hash; // compound_hash of the colliders
    size_t bytes;  // held, apart from shared geometry
    const PhysdCollider
        *colliders; // as given, with normalised rotations and with names and geometry kept alive
    Tree tree;      // over the pieces, when there are several
    atomic_uint references;
    Piece pieces[];
} Compound;

// Checks every field. On failure `error->collider` says which.
bool compound_check(const PhysdCollider *colliders, uint32_t count, PhysdError *error);

// Of everything that defines checked colliders, the same on every machine, and the same before and after
// their rotations are normalised. Fields that a shape does not use are left out.
uint64_t compound_hash(const PhysdCollider *colliders, uint32_t count);

// From checked colliders, of which there may be none. Has one reference. NULL when memory runs out.
Compound *compound_build(const PhysdCollider *colliders, uint32_t count);

// Moves the centre of mass of one that is not yet shared.
void compound_recenter(Compound *compound, Vec3 center);

void compound_retain(Compound *compound);
void compound_release(Compound *compound);

// Visits, in no fixed order, the pieces whose bounds may meet `bounds`, given in the body's frame.
void compound_overlap(const Compound *compound, PhysdIsa isa, Bounds bounds, TreeVisitor *visit,
                      void *context);

// Bytes held by a hull, mesh or heightfield, and the hash of what it was built from.
size_t geometry_bytes(const PhysdGeometry *geometry);
uint64_t geometry_hash(const PhysdGeometry *geometry);

static inline Pose piece_pose(const Piece *piece) {
    return (Pose){point_from(piece->position), piece->rotation};
}
static inline bool piece_is_solid(const Piece *piece) {
    return piece->can_collide && !piece->trigger;
}

#endif
