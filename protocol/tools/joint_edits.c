// joint_add, joint_set and joint_remove.
#include "protocol/base/names.h"
#include "protocol/joints/joint.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

typedef struct AddArguments {
    Target target;
    List joints;
} AddArguments;

static const Field add_fields[] = {
    WORLD_FIELD,
    {"joints", &new_joints_type, "Each like {name, type, a, b, anchor, axis, limits, motor, break_force}",
     AT(AddArguments, joints), .flags = FIELD_REQUIRED, .max = PHYSD_MAX_JOINTS},
    {0},
};

static bool add_joints(Job *job) {
    List drafts = ((const AddArguments *)job->arguments)->joints;
    PhysdJointId *ids = job_alloc(job, drafts.count, sizeof *ids);
    if (!ids) {
        return false;
    }
    if (!new_joints_add(job->world->physics, drafts, ids, job->fault)) {
        return fault_in_key(job->fault, "joints");
    }
    json_begin_array(job->json, "names");
    for (uint32_t i = 0; i < drafts.count; i++) {
        json_string(job->json, NULL, physd_joint_name(job->world->physics, ids[i]));
    }
    json_end_array(job->json);
    json_begin_array(job->json, "warnings");
    joints_write_warnings(job->json, job->world->physics, ids, drafts.count);
    json_end_array(job->json);
    return true;
}

#define WARNINGS_RESULT \
    { "warnings", LIST_OF(&type_string), .about = "On joints that start open, or do nothing" }

const Tool joint_add_tool = {
    .name = "joint_add",
    .about = "Join body a to body b, or to the world; all or none. type is fixed, hinge, ball, prismatic, "
             "cylindrical, "
             "universal, plane, rod, rope, spring or gear. anchor and axis are in world space, as the bodies "
             "stand now. "
             "A rope, rod or spring takes length.",
    .kind = TOOL_EDIT,
    .flags = TOOL_ADDITIVE,
    .arguments = &(const Type){RECORD(AddArguments, add_fields)},
    .result = (const Field[]){{"names", LIST_OF(&type_name), .about = "Given or generated, in order"},
                              WARNINGS_RESULT,
                              {0}},
    .example = "{\"joints\":[{\"name\":\"hoist\",\"type\":\"rope\",\"a\":\"crate\",\"anchor\":[0,11,0],"
               "\"length\":4}]}",
    .handle = add_joints,
};

typedef struct SetArguments {
    Target target;
    const char *joint;
    JointSpec patch;
} SetArguments;

static const Field set_fields[] = {
    WORLD_FIELD,
    JOINT_FIELD(SetArguments),
    {"patch", &joint_type, AT(SetArguments, patch), .flags = FIELD_INLINE | FIELD_PATCH},
    {0},
};

static bool set_joint(Job *job) {
    const SetArguments *arguments = job->arguments;
    PhysdWorld *physics = job->world->physics;
    PhysdJointId id;
    if (!joint_need(physics, arguments->joint, &id, job->fault) ||
        !joint_change(physics, id, &arguments->patch, job->fault)) {
        return false;
    }
    json_string(job->json, "name", physd_joint_name(physics, id));
    json_begin_array(job->json, "warnings");
    joints_write_warnings(job->json, physics, &id, 1);
    json_end_array(job->json);
    return true;
}

const Tool joint_set_tool = {
    .name = "joint_set",
    .about = "Change any fields of a joint, live: drive its motor, reel a rope by length, or attach it again "
             "with broken "
             "false. Only those given change, and null resets one. describe \"joint\" explains each field.",
    .details = "Objects merge, so a motor keeps its max_force when given a new speed. A new anchor or axis "
               "is placed as "
               "the bodies stand now, and a new axis makes that the zero. An end that is given another body "
               "stays where it "
               "is. A new type drops the limits, springs and motors. `name` renames.",
    .kind = TOOL_EDIT,
    .arguments = &(const Type){RECORD(SetArguments, set_fields)},
    .result =
        (const Field[]){{"name", &type_name, .about = "The joint's, after the change"}, WARNINGS_RESULT, {0}},
    .setup = JOINT_SETUP,
    .example = "{\"joint\":\"flap\",\"motor\":{\"target\":1.2,\"max_force\":9000}}",
    .handle = set_joint,
};

typedef struct RemoveArguments {
    Target target;
    const char *joint, *match;
} RemoveArguments;

static const Field remove_fields[] = {
    WORLD_FIELD,
    {"joint", &type_name, "A joint's name", AT(RemoveArguments, joint)},
    {"match", &type_name, "Or a glob, such as \"weld*\"", AT(RemoveArguments, match)},
    {0},
};

static bool finish_remove(Reader *reader, void *record) {
    const RemoveArguments *remove = record;
    return !remove->joint != !remove->match ||
           fault_set(reader->fault, FAULT_INVALID, "joint",
                     remove->joint ? "cannot be given with match" : "is required, or else match");
}

static bool remove_joint(Job *job, PhysdJointId id) {
    PhysdError error;
    return physd_joint_remove(job->world->physics, id, &error) || fault_from_physics(job->fault, &error);
}

static bool remove_matches(Job *job, const char *glob) {
    const PhysdWorld *physics = job->world->physics;
    FOR_EACH_JOINT(physics, id) {
        if (name_matches(glob, physd_joint_name(physics, id)) &&
            !(world_guard(job->world, job->fault) && remove_joint(job, id))) {
            return false;
        }
    }
    return true;
}

static bool remove_joints(Job *job) {
    const RemoveArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    uint32_t before = physd_world_joint_counts(physics).joints;
    PhysdJointId id;
    bool done = arguments->match
                    ? remove_matches(job, arguments->match)
                    : joint_need(physics, arguments->joint, &id, job->fault) && remove_joint(job, id);
    json_uint(job->json, "removed", before - physd_world_joint_counts(physics).joints);
    return done;
}

const Tool joint_remove_tool = {
    .name = "joint_remove",
    .about = "Remove a joint, or all that match a glob. Their bodies wake.",
    .kind = TOOL_EDIT,
    .arguments = &(const Type){RECORD(RemoveArguments, remove_fields), .finish = finish_remove},
    .result = (const Field[]){{"removed", &type_u32, .about = "How many joints"}, {0}},
    .setup = JOINT_SETUP,
    .example = "{\"joint\":\"flap\"}",
    .handle = remove_joints,
};
