// What a world stores about its joints and movers.
#ifndef PHYSICS_JOINTS_RECORDS_H
#define PHYSICS_JOINTS_RECORDS_H

#include "physd/joint.h"
#include "physd/mover.h"
#include "physics/solver/records.h"

// A definition, which a tick writes only to break it. The name and the turns are kept elsewhere.
typedef struct Joint {
    PhysdJointDef def;
    uint32_t generation;
} Joint;

// A joint's place in its bodies' lists, apart from the rest so that walking them is quick. An edge is twice
// the joint's index, plus the end.
typedef struct JointEdges {
    uint32_t bodies[2]; // the second is NONE for the world, and both in a free slot
    uint32_t next[2], previous[2];
    bool excludes; // it keeps the two from colliding
} JointEdges;

// What acts along a free axis.
enum { EFFORT_MOTOR, EFFORT_SPRING, EFFORT_LOWER, EFFORT_UPPER, EFFORT_COUNT };

// What a joint carries from one tick to the next. Forces are on body a, along world axes.
typedef struct JointLoad {
    double
        positions[PHYSD_MAX_JOINT_AXES]; // of the axes when last solved; a gear's slip; a mimic's imbalance
    Vec3 force, torque;                  // means over the last tick
    Vec3 locked_force, locked_torque;    // from the locked axes, in its last substep
    float reopened;                      // 1 from an edit until the joint has closed, else 0
    float hertz;                         // of its stiffness; zero until a tick has solved it
    Vec3 drift;                          // the acceleration of the gap that was then to come
    Vec3 swing_axis;                     // about which a ball's swing efforts act
    float motor_forces[PHYSD_MAX_JOINT_AXES];
    float efforts[PHYSD_MAX_JOINT_AXES][EFFORT_COUNT];
} JointLoad;

// A joint as a tick needs it. The solver fetches rows of four floats, so the order of fields matters.
typedef struct Bond {
    _Alignas(64) struct {
        Vec3 arm;        // from the centre of mass to the anchor, in the body's frame; zero at a fixed end
        uint32_t motion; // NONE at a fixed end
        Quat frame;      // in the body's frame, or at a fixed end in the world
    } ends[2];
    Point fixed_anchor;         // of the fixed end, if there is one
    float reach;                // the largest error that is corrected at full strength, m
    float redundancy;           // a row that keeps less than this share of its response repeats the others
    float tenderness, leverage; // how many N on a contact ask as much of the solver as one N, or N m, on it
    float rigidity;             // multiplies the frequency of its stiffness
    uint16_t pattern;           // joints are solved side by side only if theirs are equal
    bool active, breakable;
    bool clustered[2]; // the end is on a region of a soft body
    JointLoad load;
} Bond;

// One body's part in a mimic joint's row, whose speed is the sum of linear . v + angular . w.
typedef struct MimicTerm {
    uint32_t slot;
    bool moves;
    Vec3 first_linear, first_angular; // as the tick began
    Vec3 linear, angular;
    Vec3 push, spin; // what a unit impulse adds to v and w
} MimicTerm;

// The follower and its parent, then the leader and its parent.
enum { MIMIC_TERMS = 4 };

// A mimic joint through one group's substeps.
typedef struct Mimic {
    uint32_t joint;
    MimicTerm terms[MIMIC_TERMS];
    float error, mass, impulse, total;
} Mimic;

// One of a body's list of movers.
typedef struct Mover {
    PhysdMover def;
    Vec3 force; // or torque, that a drive applied in its last substep
    uint32_t next;
} Mover;

// A mover that holds a velocity or seeks a pose, through one group's substeps.
typedef struct Drive {
    uint32_t mover, motion, slot;
    Vec3 wanted;        // velocity, in this substep
    Symmetric response; // the change of velocity for an impulse
    Symmetric mass;     // the impulse for a change of velocity, along the directions that it holds
    Vec3 impulse;
} Drive;

#endif
