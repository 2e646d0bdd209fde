// A rig's animation: the pose that it holds, its clip, and how its ragdoll stands.
#ifndef PROTOCOL_RIG_ANIMATION_H
#define PROTOCOL_RIG_ANIMATION_H

#include "protocol/rig/rig.h"

typedef struct ClipSpec {
    Given given;
    float duration;
    bool loop;
    List tracks, impulses;
} ClipSpec;

typedef struct RagdollStateSpec {
    Given given;
    PhysdRagdollMode mode;
    float muscle, seconds;
    List pose;
} RagdollStateSpec;

extern const Type pose_type; // a List
extern const Type ragdoll_state_type, ragdoll_mode_type;

// Each takes a zeroed spec for none. A fault's path starts inside it.
bool pose_apply_to(Reader *reader, PhysdWorld *physics, PhysdBodyId id, List pose);
bool clip_apply(Reader *reader, PhysdWorld *physics, PhysdBodyId id, const ClipSpec *clip);
bool ragdoll_state_apply(Reader *reader, PhysdWorld *physics, PhysdBodyId id, const RagdollStateSpec *state);

// Into an open object: those of the three that the rig has.
void animation_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id);

#endif
