// The shapes that a part feels, and keeping a ball or a rod out of them.
#ifndef PHYSICS_RIG_SHAPES_H
#define PHYSICS_RIG_SHAPES_H

#include "physics/rig/kind.h"

// Where it is at the end of the step, in the step's space.
typedef struct RigShape {
    uint64_t key;       // orders them
    const Shape *shape; // convex, or a surface
    Pose pose;
    Bounds bounds;
    Vec3 velocity, spin; // of its origin, relative to the rig's, and about it
    PhysdRigLayer layer;
    uint32_t body;
    uint32_t bone;           // of the part's own rig; NONE for any other shape
    PhysdGeometry *geometry; // of a hull or a mesh on a bone of any rig; else NULL
} RigShape;

typedef struct RigShapes {
    const RigShape *items;
    uint32_t count;
    PhysdIsa isa;
} RigShapes;

// Those that `step->part` feels and that may meet `bounds`, by its layers and lists, in a fixed order. They
// last until the next call.
RigShapes rig_shapes_near(const RigStep *step, Bounds bounds);

// From a point to the shape, negative inside, and the way out. If that is past `reach`, it returns `reach`
// or more, and no normal. A triangle mesh has no inside.
float rig_shape_distance(const RigShape *shape, PhysdIsa isa, Vec3 point, float reach, Vec3 *normal);

// Of the point that moves with the shape.
Vec3 rig_shape_velocity(const RigShape *shape, Vec3 point);

typedef struct RigTouch {
    float depth;   // how far the ball was moved; 0 if it met nothing
    Vec3 normal;   // of that move
    Vec3 velocity; // of the surface there
    bool trapped;  // it is still inside something
} RigTouch;

// Moves a ball out of all the shapes.
RigTouch rig_shapes_expel(const RigShapes *shapes, Vec3 *center, float radius);

// Likewise for one that came from `from` over `seconds`, and may not have passed through anything.
RigTouch rig_shapes_stop(const RigShapes *shapes, Vec3 from, float seconds, Vec3 *center, float radius);

// Swings a ball that is held `length` from a pivot out of all the shapes. `direction` is a unit vector.
// Returns PART_TOUCHING and PART_TRAPPED bits; a trapped ball stays where it was.
uint32_t rig_shapes_swing(const RigShapes *shapes, Vec3 pivot, float length, Vec3 *direction, float radius);

// Likewise, with the core of the bone between the pivot and the ball. If only the ball can get out, it does.
uint32_t rig_shapes_swing_bone(const RigShapes *shapes, Vec3 pivot, float length, Vec3 *direction,
                               float radius);

typedef struct RodTouch {
    const RigShape *shape; // NULL if there is none
    float gap;
    float along; // from 0 to 1
    Vec3 normal;
} RodTouch;

// The nearest shape that a rod could meet between its ends by going `travel`, as the shapes were `seconds`
// ago. Those that its axis is in are passed over.
RodTouch rig_shapes_near_rod(const RigShapes *shapes, Vec3 from, Vec3 to, float radius, float travel,
                             float seconds);

// How far Coulomb friction moves back a ball that has travelled so over `seconds`, and been expelled.
Vec3 rig_touch_grip(const RigTouch *touch, Vec3 travel, float seconds, float friction);

#endif
