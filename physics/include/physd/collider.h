// Colliders: the shapes of a body, with their materials and filters.
#ifndef PHYSD_COLLIDER_H
#define PHYSD_COLLIDER_H

#include "physd/base.h"
#include "physd/material.h"

#define PHYSD_MAX_COLLIDERS 100000 // on one body

typedef enum PhysdShapeKind {
    PHYSD_BOX,
    PHYSD_SPHERE,
    PHYSD_CAPSULE,
    PHYSD_CYLINDER,
    PHYSD_CONE,
    PHYSD_WEDGE,
    PHYSD_CORNER_WEDGE,
    PHYSD_HULL,
    PHYSD_MESH,
    PHYSD_HEIGHTFIELD,
} PhysdShapeKind;

// The immutable, shared data of a hull, mesh or heightfield: see physd/geometry.h.
typedef struct PhysdGeometry PhysdGeometry;

typedef struct PhysdShape {
    PhysdShapeKind kind;
    PhysdVec3 size;          // box, wedge, corner wedge: full extents
    float radius;            // sphere, capsule, cylinder, cone
    float height;            // capsule, cylinder, cone: the total, along Y
    PhysdGeometry *geometry; // hull, mesh, heightfield; a world takes a reference of its own
} PhysdShape;

typedef struct PhysdCollider {
    const char *name; // may be NULL
    PhysdShape shape;
    PhysdVec3 position; // local to the body
    PhysdQuat rotation;
    PhysdMaterial material;
    // Each wins over the material's value unless it is PHYSD_UNSET.
    float density, friction_static, friction_kinetic, restitution;
    // Two colliders meet when each one's group shares a bit with the other's mask.
    uint32_t group, mask;
    bool trigger;     // reports what overlaps it, blocks nothing and weighs nothing
    bool can_collide; // false: keeps its mass, but bodies and queries pass through
    bool can_touch;   // false: raises no touch or trigger event
} PhysdCollider;

// A 1 m box with no material, in group 1, that meets every group.
PhysdCollider physd_collider_default(void);

// The collider's material with its own density, friction and restitution put in.
PhysdMaterial physd_collider_material(const PhysdCollider *collider);

// Volume times density, in kg; 0 for a trigger or a surface.
double physd_collider_mass(const PhysdCollider *collider);

#endif
