// A ragdoll's joints, as they are built.
#ifndef PHYSICS_RIG_RAGDOLL_H
#define PHYSICS_RIG_RAGDOLL_H

#include "physics/rig/particle.h"

// A ball at a bone's pivot, or at its tip. Parents come first, and the first is the root of all.
typedef struct RagdollJoint {
    uint32_t bone;
    uint32_t parent; // among the joints
    Vec3 offset;     // in the bone's frame; zero unless it is a tip
    uint32_t children;
} RagdollJoint;

typedef struct RagdollData {
    const RagdollJoint *joints;
    uint32_t count;
    float fold_cosine; // of the least angle at a joint
} RagdollData;

typedef struct JointState {
    RigParticle ball;
    Quat rotation; // of its bone
} JointState;

typedef struct RagdollState {
    float lain; // how long it has only crept on what it touches, s
    JointState joints[];
} RagdollState;

bool ragdoll_build(RigModel *model, RigPart *part, PhysdError *error);

#endif
