// The `rig` of a body, as the rest of the protocol sees it.
#ifndef PROTOCOL_RIG_RIG_H
#define PROTOCOL_RIG_RIG_H

#include "physd/rig.h"
#include "protocol/scene/parts.h"

extern const PartFormat rig_format;
extern const Type rig_pointer_type, rig_view_type;

// The topics of `describe`.
extern const Type rig_type, bone_type, rig_collider_type, clip_type;
extern const Type spring_bone_type, chain_type, ragdoll_type, cloth_type, flesh_type;

// For examples: a body with three bones in a line, and these members in its rig.
#define RIG_EXAMPLE_BODY(members)                                                              \
    "{\"name\":\"doll\",\"type\":\"kinematic\",\"position\":[0,1.5,6],\"rig\":{\"skeleton\":[" \
    "{\"name\":\"hip\"},{\"name\":\"upper\",\"parent\":\"hip\",\"position\":[0.1,-0.1,0]},"    \
    "{\"name\":\"lower\",\"parent\":\"upper\",\"position\":[0,-0.4,0]}]," members "}}"
#define RIG_EXAMPLE(members) \
    "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[" RIG_EXAMPLE_BODY(members) "]}}"

// Refuses a body that has no rig.
bool rig_need(const PhysdWorld *physics, PhysdBodyId id, const char *path, Fault *fault);

// Refuses a name that no bone has, and suggests the nearest.
bool bone_need(const PhysdWorld *physics, PhysdBodyId id, const char *name, const char *path, uint32_t *bone,
               Fault *fault);
bool bone_refuse(const PhysdBone *bones, uint32_t count, const char *name, const char *path, Fault *fault);

// Marks the parts of this name, or if there are none, the parts on the bone of this name.
bool rig_parts_need(const PhysdRigDef *def, const char *name, bool marked[PHYSD_MAX_RIG_PARTS], Fault *fault);

bool rig_look(const PhysdWorld *physics, PhysdBodyId id, void *view);

// Every bone in the world, with secondary motion.
void rig_write_pose(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id);

// For whyStill: what its rig is doing, if it has one.
void rig_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id);

#endif
