// What the rest of the library needs of joints: the stages of a tick, and the consequences of body edits.
#ifndef PHYSICS_JOINTS_JOINTS_H
#define PHYSICS_JOINTS_JOINTS_H

#include "physics/solver/solver.h"

// Input: wakes the bodies that are jointed to awake ones.
void joints_spread_waking(PhysdWorld *world);

// Resolve: lists and colours the links of the joints with an awake dynamic end, and then tells their islands.
void joints_link(PhysdWorld *world);
void joints_mark_islands(PhysdWorld *world);

// Fills the scratch's joint plans for a group.
void joints_plan(PhysdWorld *world, const Group *group);

typedef enum JointPass {
    JOINTS_PREPARE,
    JOINTS_WARM_START,
    JOINTS_PRESS,
    JOINTS_RELAX,
    JOINTS_STORE
} JointPass;

// One pass over the planned joints.
typedef void JointPassRunner(PhysdWorld *world, const Substeps *substeps, JointPass pass);
ISA_DECLARE(JointPassRunner, joints_pass);

// React: breaks the joints that carried too much.
void joints_break(PhysdWorld *world);

// The body has just woken.
void joints_stir(PhysdWorld *world, uint32_t body);

// The body's definition or pose has changed. A `displaced` one's joints forget what they carried.
void joints_follow_body(PhysdWorld *world, uint32_t body, bool displaced);

// An end on a region now has `count` particles of this body, and its anchor is `shift` further from their
// centre. An edge is twice the joint's index, plus the end.
void joint_move_end(PhysdWorld *world, uint32_t edge, uint32_t body, Vec3 shift, uint32_t count);

// Removes the joints of a body that is about to go.
void joints_clear(PhysdWorld *world, uint32_t body);

// What the body's joints add to the resting hash, which holds every joint, awake or not.
uint64_t joints_hash(const PhysdWorld *world, uint32_t body);

uint32_t joints_count_active(const PhysdWorld *world, uint32_t body);

#endif
