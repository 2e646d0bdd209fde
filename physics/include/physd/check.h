// Finding what will make a scene misbehave, and working out cures. Nothing here changes a world.
#ifndef PHYSD_CHECK_H
#define PHYSD_CHECK_H

#include "physd/joint.h"

// Causes come before their effects. Each comment gives the two bodies; `measure` against `bound`; and `cure`.
typedef enum PhysdFindingKind {
    PHYSD_FINDING_MILLIMETRES,     // the largest, or the only one that is off; its length; a divisor; `top`
    PHYSD_FINDING_Z_UP,            // one that falls, and the floor; the strength of gravity as the cure
    PHYSD_FINDING_NO_COLLIDER,     // it; its mass; the radius of a ball that fits there
    PHYSD_FINDING_FALLS_THROUGH,   // it, and the floor; the drop, which is negative once it is through
    PHYSD_FINDING_UNDER_FLOOR,     // it, and the floor; the drop, which is negative; `top`
    PHYSD_FINDING_FLOOR_GAP,       // either side; the width against the thinnest body; `box`
    PHYSD_FINDING_OVER_NOTHING,    // the first; `box`. Or a floor that is dynamic, and a body over it
    PHYSD_FINDING_OVERLAP,         // the deepest two; the depth; see physd_check_part
    PHYSD_FINDING_JOINT_APART,     // its ends; the separation and the misalignment; see physd_joint_seated
    PHYSD_FINDING_JOINT_LIMIT,     // its ends; the position against the limit
    PHYSD_FINDING_DEFAULT_DENSITY, // one without a material, and one with; their masses; a density
    PHYSD_FINDING_MASS_RATIO,      // heavy and light; their masses; a mass for the members
    PHYSD_FINDING_TOO_SOFT,        // it; the pressure of its weight against its stiffness; a stiffness
    PHYSD_FINDING_WHEELS_BURIED,   // it; how far its tyres are above its underside; how far to lower them
    PHYSD_FINDING_BOTTOMED_OUT,    // it; its weight against what its springs bear; a force for each wheel
    PHYSD_FINDING_TUNNELLING,      // it, and what is ahead; a tick's travel against their thickness
    PHYSD_FINDING_WEAK_JOINT,      // its ends; the weight against the break force; a break force
    PHYSD_FINDING_KIND_COUNT,
} PhysdFindingKind;

typedef enum PhysdSeverity {
    PHYSD_SEVERITY_ERROR,   // it will go wrong
    PHYSD_SEVERITY_WARNING, // it is likely to
    PHYSD_SEVERITY_NOTE,    // it may well be meant
} PhysdSeverity;

// How a heavy body loads a light one.
typedef enum PhysdLoading { PHYSD_LOAD_RESTS, PHYSD_LOAD_LANDS, PHYSD_LOAD_JOINTED } PhysdLoading;

// A static box to add.
typedef struct PhysdFiller {
    PhysdPoint position;
    PhysdQuat rotation;
    PhysdVec3 size;
} PhysdFiller;

typedef struct PhysdFinding {
    PhysdFindingKind kind;
    PhysdSeverity severity;
    double badness;        // orders findings of one kind and severity
    PhysdBodyId bodies[2]; // the second may be none
    uint32_t colliders[2]; // of those, for an overlap, a gap or a fall through a floor
    PhysdJointId joint;    // or none
    uint32_t axis;         // of the joint
    PhysdLoading loading;  // of a mass ratio
    bool stuck;            // of an overlap: joints keep the two from being moved apart
    PhysdPoint point;
    double measure, bound, cure;
    PhysdFiller box;
    PhysdPoint top; // the position at which the first body would stand on the second, or belongs once scaled

    // Where it is about a group: all that overlap each other, are too light or too large, or fall.
    const PhysdBodyId *members;
    uint32_t member_count;
} PhysdFinding;

typedef struct PhysdCheck PhysdCheck;

// The world must outlive the check, unchanged. With `quick`, contacts, falls and gaps are looked for among an
// even sample of the bodies, at a bounded cost. NULL when memory runs out.
PhysdCheck *physd_check_create(const PhysdWorld *world, bool quick);
void physd_check_destroy(PhysdCheck *check);

// Worst first. They last as long as the check.
const PhysdFinding *physd_check_findings(const PhysdCheck *check, uint32_t *count);

typedef struct PhysdMove {
    PhysdBodyId body;
    PhysdPoint position;
} PhysdMove;

// The cure for an overlap. With neither moves nor `refit`, the two can only be told to ignore each other.
typedef struct PhysdParting {
    bool refit; // the second body is a mesh, and only its hull is in the way
    const PhysdMove *moves;
    uint32_t move_count;
} PhysdParting;

// Jointed bodies move as one, and take along what they would push into. The moves last until the next call.
// False when memory runs out.
bool physd_check_part(PhysdCheck *check, const PhysdFinding *overlap, PhysdParting *parting);

// The joint with the least change to b's frame, its length or its offset that the bodies satisfy as they
// stand.
PhysdJointDef physd_joint_seated(const PhysdWorld *world, PhysdJointId id);

#endif
