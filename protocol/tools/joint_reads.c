// joint_state and joint_list.
#include "protocol/base/names.h"
#include "protocol/joints/joint.h"
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <math.h>
#include <stdlib.h>

typedef struct JointView {
    PhysdJointDef def;
    PhysdJointState state;
    const char *a, *b;
    float force, torque;
    PhysdPoint anchor;
} JointView;

#define STATE(member) AT(JointView, state.member)

static const Field summary_fields[] = {
    {"name", &type_name, "Unique among joints", AT(JointView, def.name)},
    {"type", &joint_kind_type, "As given", AT(JointView, def.type)},
    {"a", &type_name, "A body", AT(JointView, a)},
    {"b", &type_name, "Null for the world", AT(JointView, b), .flags = FIELD_NULLABLE},
    {"position", &type_double, "Of its first axis: an angle, a travel or a distance; 0 if it has none",
     "m or rad", STATE(axes[0].position)},
    {"speed", &type_float, "Of its first axis", "m/s or rad/s", STATE(axes[0].speed)},
    {"force", &type_float, "That it carried over the last tick that solved it", "N", AT(JointView, force)},
    {"torque", &type_float, "Likewise, about its anchor; a motor's, spring's or limit's included", "N m",
     AT(JointView, torque)},
    {"broken", &type_bool, "It holds nothing until joint_set clears this", AT(JointView, def.broken)},
    {0},
};

static const Field detail_fields[] = {
    {"active", &type_bool, "Whole, with both bodies enabled and one of them dynamic", STATE(active)},
    {"motor_force", &type_float, "That the first axis's motor gave, with its sign", "N or N m",
     STATE(axes[0].motor_force)},
    {"force_on_a", &type_vec3, "The force as a vector; b feels the opposite", "N", STATE(force)},
    {"torque_on_a", &type_vec3, "The torque as a vector", "N m", STATE(torque)},
    {"anchor", &type_point, "Where a's end is in the world", "m", AT(JointView, anchor)},
    {"separation", &type_float, "How far its anchors are from where it would have them", "m",
     STATE(separation)},
    {"misalignment", &type_float, "And its frames", "rad", STATE(misalignment)},
    {0},
};

static const Field axis_fields[] = {
    {"position", &type_double, AT(PhysdAxisState, position)},
    {"speed", &type_float, AT(PhysdAxisState, speed)},
    {"motor_force", &type_float, AT(PhysdAxisState, motor_force)},
    {0},
};

static float magnitude(PhysdVec3 load) {
    return (float)sqrt((double)load.x * load.x + (double)load.y * load.y + (double)load.z * load.z);
}

static JointView joint_view(const PhysdWorld *physics, PhysdJointId id) {
    JointView view = {.def = physd_joint_get(physics, id), .state = physd_joint_state(physics, id)};
    view.a = physd_body_name(physics, view.def.a);
    view.b = view.def.b.generation ? physd_body_name(physics, view.def.b) : NULL;
    view.force = magnitude(view.state.force);
    view.torque = magnitude(view.state.torque);
    view.anchor = physd_joint_world_frame(physics, &view.def, 0).anchor;
    return view;
}

typedef struct StateArguments {
    Target target;
    const char *joint;
} StateArguments;

static const Field state_fields[] = {WORLD_FIELD, JOINT_FIELD(StateArguments), {0}};

static bool read_joint(Job *job) {
    const PhysdWorld *physics = job->world->physics;
    PhysdJointId id;
    if (!joint_need(physics, ((const StateArguments *)job->arguments)->joint, &id, job->fault)) {
        return false;
    }
    JointView view = joint_view(physics, id);
    const PhysdJointKind *kind = physd_joint_kind(view.def.type);
    record_write(job->json, summary_fields, &view, NULL);
    record_write(job->json, detail_fields, &view, NULL);
    json_begin_object(job->json, "axes");
    for (uint32_t i = 0; i < kind->axis_count; i++) {
        record_write_object(job->json, kind->axis_names[i], axis_fields, &view.state.axes[i]);
    }
    json_end_object(job->json);
    joint_write(job->json, "definition", physics, id, false);
    return true;
}

const Tool joint_state_tool = {
    .name = "joint_state",
    .about = "One joint: its angle, travel or distance, its speed, the force and torque it carries, and "
             "whether it broke.",
    .details = "To size break_force, read force with the assembly at rest and allow for what may land on it. "
               "A sleeping "
               "joint reports the last tick that solved it.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(StateArguments, state_fields)},
    .result = (const Field[]){{"summary", OBJECT_OF(summary_fields), .flags = FIELD_INLINE},
                              {"detail", OBJECT_OF(detail_fields), .flags = FIELD_INLINE},
                              {"axes", &type_object,
                               .about = "Each free axis by name, as {position, speed, motor_force}"},
                              {"definition", &type_object, .about = "As scene_save writes it"},
                              {0}},
    .setup = JOINT_SETUP,
    .example = "{\"joint\":\"flap\"}",
    .handle = read_joint,
};

typedef struct ListArguments {
    Target target;
    const char *match, *body;
    Page page;
} ListArguments;

static const Field list_fields[] = {
    WORLD_FIELD,
    {"match", &type_name, "A glob on joints' names", AT(ListArguments, match)},
    {"body", &type_name, "Only this body's joints", AT(ListArguments, body)},
    {"page", &page_type, AT(ListArguments, page), .flags = FIELD_INLINE},
    {0},
};

typedef struct Listing {
    uint32_t total, listed;
    PhysdJointId next;
} Listing;

// The cursor is a joint's index, so that adding or removing others between pages skips and repeats none.
static void offer(Job *job, PhysdJointId id, Listing *listing) {
    const ListArguments *arguments = job->arguments;
    if (!name_matches(arguments->match, physd_joint_name(job->world->physics, id))) {
        return;
    }
    listing->total++;
    if (id.index < arguments->page.cursor || listing->next.generation) {
        return;
    }
    if (listing->listed++ == arguments->page.limit) {
        listing->next = id;
        return;
    }
    JointView view = joint_view(job->world->physics, id);
    record_write_object(job->json, NULL, summary_fields, &view);
}

static bool offer_of_body(Job *job, const char *name, Listing *listing) {
    PhysdBodyId body;
    if (!body_need(job->world->physics, name, "body", &body, job->fault)) {
        return false;
    }
    uint32_t count = 0;
    PhysdJointId *joints = joints_of_body(job->world->physics, body, &count);
    if (!joints) {
        return fault_no_memory(job->fault);
    }
    for (uint32_t i = 0; i < count; i++) {
        offer(job, joints[i], listing);
    }
    free(joints);
    return true;
}

static bool list_joints(Job *job) {
    const char *body = ((const ListArguments *)job->arguments)->body;
    Listing listing = {0};
    json_begin_array(job->json, "joints");
    if (!body) {
        FOR_EACH_JOINT(job->world->physics, id) {
            offer(job, id, &listing);
        }
    } else if (!offer_of_body(job, body, &listing)) {
        return false;
    }
    json_end_array(job->json);
    page_write(job->json, listing.total, listing.next.generation != 0, listing.next.index);
    return true;
}

const Tool joint_list_tool = {
    .name = "joint_list",
    .about = "List joints, each with its bodies, position and load.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(ListArguments, list_fields)},
    .result =
        (const Field[]){{"joints", LIST_OF(OBJECT_OF(summary_fields)), .about = "In the world's own order"},
                        {"page", &page_result_type, .flags = FIELD_INLINE},
                        {0}},
    .setup = JOINT_SETUP,
    .example = "{\"body\":\"crate\"}",
    .handle = list_joints,
};
