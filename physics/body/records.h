// What a world stores about its bodies.
#ifndef PHYSICS_BODY_RECORDS_H
#define PHYSICS_BODY_RECORDS_H

#include "physics/base/array.h"
#include "physics/geometry/compound.h"

enum {
    LOCK_TRANSLATION_SHIFT = 0,
    LOCK_ROTATION_SHIFT = 3,
    LOCK_TRANSLATION = 7 << LOCK_TRANSLATION_SHIFT,
    LOCK_ROTATION = 7 << LOCK_ROTATION_SHIFT,
};

// A definition. Ticks only read these, so copies of a world go on sharing them.
typedef struct Body {
    Pose pose;         // of a fixed body; one that can move keeps it in its Motion
    uint32_t motion;   // NONE for a fixed body: a static or bodiless one
    uint32_t compound; // among the world's; NONE in a free slot
    uint32_t generation;
    uint32_t first_ignored, first_joint, first_mover; // of its lists
    float pinned_mass, gravity_scale, linear_damping, angular_damping;
    float drag;
    uint32_t soft; // its place among the world's soft bodies, from 1; 0 for a rigid body
    uint8_t type;  // PhysdBodyType
    uint8_t locks; // a bit for each axis
    uint8_t parts; // a bit for each PartKind that it has
    bool ccd, can_sleep, enabled;
} Body;

// What a tick changes about a body, and all that it hashes.
typedef struct Kinematics {
    Pose pose;
    Vec3 velocity, angular_velocity;
} Kinematics;

// A dynamic or kinematic body, with what the tick needs of its definition close at hand. Each paragraph is a
// cache line, so that a stage loads only those that it uses.
typedef struct Motion {
    _Alignas(CACHE_LINE) Kinematics now;

    Vec3 travel;      // of the centre of mass over this tick: predicted, then solved; zero asleep
    float turn_reach; // how far turning can bring the outline in this tick
    Vec3 center;      // of mass, from the origin, along world axes
    float margin;     // contacts are made this far ahead of touching
    float turn_radius, outer_radius; // as in Compound
    float inverse_mass;              // 0 unless forces can move it
    uint32_t body;                   // NONE in a free slot
    uint32_t awake;                  // its place in the world's list of awake motions, or NONE
    uint32_t first_edge;             // of its list of pairs
    uint8_t locks, tier;
    bool dynamic, ccd, can_sleep;
    bool simulated; // the last tick moved it, and it has not been woken or placed since
    bool solved;    // constraints changed its path in the last tick

    Bounds extent; // of the colliders, from the origin, along world axes
    Bounds fat;    // in the world: its leaf in the tree
    uint64_t definition_hash;
    float rest_seconds;
    float last_speed; // of the outline, in the tick before

    Vec3 acceleration;  // of this tick, from gravity and forces
    Vec3 force, torque; // gathered for this tick
    float gravity_scale, linear_damping, angular_damping;
    float inner_radius;
    float tier_hold;      // how much longer it keeps its tier without need, s
    uint32_t next_asleep; // a sleeping island is a ring; NONE when awake or disabled
    uint32_t target;      // its place among the world's targets, or NONE

    Vec3 local_center;
    Vec3 inverse_inertia; // principal
    Quat inertia_axes;
    Vec3 local_middle, local_half; // the box around the colliders, in the body's frame
} Motion;

// A force that lasts for some ticks.
typedef struct Push {
    uint32_t body, ticks;
    Vec3 force, torque;
    Vec3 local_point; // from the centre of mass
} Push;

// Where a kinematic body is to be after the next tick.
typedef struct Target {
    Pose pose;
    uint32_t motion;
    bool reached; // it got there in the last tick, and stops in the next
} Target;

// One direction of a mutual relation, in a body's list.
typedef struct Ignored {
    uint32_t other, next;
} Ignored;

// A compound, or with no compound the count of those that use one piece of geometry.
typedef struct Asset {
    Compound *compound;
    uint64_t hash;
    uint32_t uses;
} Asset;

#endif
