// A joint on its way from input to the physics: whole but for what depends on where its bodies stand.
#ifndef PROTOCOL_JOINTS_DRAFT_H
#define PROTOCOL_JOINTS_DRAFT_H

#include "physd/soft.h"
#include "protocol/base/arena.h"
#include "protocol/base/fault.h"

// What the input says in world space. A direction that was not given is zero.
typedef struct Placing {
    PhysdPoint anchor, axis, cross_axis, axis_b;
    bool has_anchor;
} Placing;

typedef struct JointDraft {
    PhysdJointDef def;             // its length may be PHYSD_UNSET
    const char *bodies[2];         // by name; the second is NULL for the world
    const PhysdRegion *regions[2]; // to select, in place of the lists in `def`
    Placing placing;
    bool knows_anchor[2], knows_rotation[2]; // the local ones in `def` stand
} JointDraft;

// Finds the bodies, and works out the local frames and the length that were left out. The
// particles of regions are listed in the arena.
bool joint_draft_resolve(const JointDraft *draft, const PhysdWorld *physics, PhysdJointDef *def, Arena *arena,
                         Fault *fault);

// Gives one end another body, or with NULL the world, and leaves its frame where it is now.
bool joint_draft_move_end(JointDraft *draft, int end, const char *body, const PhysdWorld *physics,
                          Fault *fault);

// Likewise another region, or with NULL the whole body.
bool joint_draft_reseat(JointDraft *draft, int end, const PhysdRegion *region, const PhysdWorld *physics,
                        Arena *arena, Fault *fault);

#endif
