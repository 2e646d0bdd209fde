// A joint, as a scene, joint_add and joint_set give it, and as scene_save writes it.
#ifndef PROTOCOL_JOINTS_JOINT_H
#define PROTOCOL_JOINTS_JOINT_H

#include "protocol/joints/axis.h"
#include "protocol/joints/draft.h"

// Visits every joint in the world's own order.
#define FOR_EACH_JOINT(physics, id)                                        \
    for (PhysdJointId(id) = physd_joint_from(physics, 0); (id).generation; \
         (id) = physd_joint_from(physics, (id).index + 1))

typedef struct JointSpec {
    Given given;
    const char *a, *b;
    const PhysdRegion *regions[2];
    Placing placing;
    PhysdJointDef def;
    AxesSpec axes;
    AxisSpec axis;
} JointSpec;

extern const Type joint_type;      // a JointSpec
extern const Type joint_kind_type; // a PhysdJointType
extern const Type new_joints_type; // a List of JointDraft

// Fills `ids`, which may be NULL. A fault's path starts with the joint's index.
bool new_joints_add(PhysdWorld *physics, List drafts, PhysdJointId *ids, Fault *fault);

bool joint_change(PhysdWorld *physics, PhysdJointId id, const JointSpec *patch, Fault *fault);

// For an unknown name the fault suggests the nearest, under the path "joint".
bool joint_need(const PhysdWorld *physics, const char *name, PhysdJointId *id, Fault *fault);

// A body's joints, by index, which the caller frees. NULL when memory runs out.
PhysdJointId *joints_of_body(const PhysdWorld *physics, PhysdBodyId body, uint32_t *count);

// As an object that reads back as the same joint.
void joint_write(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdJointId id, bool exact);

// Sentences, into an open array, on joints that are probably not what was meant. With no `ids`, on the
// world's first `count`.
void joints_write_warnings(JsonWriter *json, const PhysdWorld *physics, const PhysdJointId *ids,
                           uint32_t count);

#endif
