// From a ragdoll's bones, parents and tips to its tree of joints.
#include "physics/base/error.h"
#include "physics/rig/ragdoll.h"

// By bone.
typedef struct Member {
    bool listed, linked;
    uint32_t parent; // a bone
    Vec3 tip;
} Member;

static bool check_ragdoll(const PhysdRagdoll *def, PhysdError *error) {
    return error_check_range(error, "radius", def->radius, 0.0, PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, "gravity", def->gravity, -PHYSD_MAX_RIG_RATE, PHYSD_MAX_RIG_RATE) &&
           error_check_range(error, "friction", def->friction, 0.0, PHYSD_MAX_RIG_SCALE) &&
           error_check_range(error, "damping", def->damping, 0.0, PHYSD_MAX_RIG_RATE) &&
           error_check_range(error, "min_joint_angle", def->min_joint_angle, 0.0, (float)PI);
}

// A bone that a link names is a joint too, listed or not.
static bool read_links(const RigModel *model, const PhysdRigPart *def, Member *members, PhysdError *error) {
    for (uint32_t i = 0; i < def->link_count; i++) {
        const PhysdRagdollLink *link = &def->links[i];
        uint32_t bone = rig_bone_need(model, link->bone, link->parent != NULL ? "parents" : "tips", error);
        if (bone == NONE || !error_check_vector(error, "tips", point_from(link->tip), PHYSD_MAX_RIG_LENGTH)) {
            return false;
        }
        Member *member = &members[bone];
        member->listed = true;
        member->tip = vec3_is_zero(link->tip) ? member->tip : link->tip;
        if (link->parent != NULL) {
            member->linked = true;
            if ((member->parent = rig_bone_need(model, link->parent, "parents", error)) == NONE) {
                return false;
            }
            members[member->parent].listed = true;
        }
    }
    return true;
}

// Those with no ancestor in the ragdoll hang from the first of them, so that the body stays in one piece.
static void find_parents(const RigModel *model, Member *members, const uint32_t *bones, uint32_t count) {
    uint32_t root = NONE;
    for (uint32_t i = 0; i < count; i++) {
        Member *member = &members[bones[i]];
        if (!member->linked) {
            uint32_t above = model->bones[bones[i]].parent;
            while (above != NONE && !members[above].listed) {
                above = model->bones[above].parent;
            }
            member->parent = above != NONE ? above : root;
            root = member->parent == NONE ? bones[i] : root;
        }
    }
}

static void add_joint(RagdollData *data, RagdollJoint *joints, RagdollJoint joint) {
    joints[data->count++] = joint;
    if (joint.parent != NONE) {
        joints[joint.parent].children++;
    }
}

// A last bone with no tip gets one that reaches through its geometry.
static Vec3 tip_of(const RigModel *model, const RigPart *part, const RagdollJoint *joint, Vec3 given) {
    const Compound *geometry = model->bones[joint->bone].geometry;
    if (!vec3_is_zero(given) || joint->children > 0 || geometry == NULL) {
        return given;
    }
    Vec3 far = vec3_scale(bounds_center(geometry->bounds), 2.0f);
    float length = vec3_length(far);
    return length > 2.0f * part->radius ? vec3_scale(far, 1.0f - part->radius / length) : given;
}

// Breadth first from the root. What is not reached is in a loop.
static bool build_joints(RigModel *model, RigPart *part, Member *members, PhysdError *error) {
    RagdollData *data = rig_model_alloc(model, 1, sizeof *data, error);
    RagdollJoint *joints = rig_model_alloc(model, 2 * (size_t)part->bone_count, sizeof *joints, error);
    if (data == NULL || joints == NULL) {
        return false;
    }
    for (uint32_t parent = NONE; parent == NONE || parent < data->count; parent++) {
        for (uint32_t i = 0; i < part->bone_count; i++) {
            if (members[part->bones[i]].parent == (parent != NONE ? joints[parent].bone : NONE)) {
                add_joint(data, joints, (RagdollJoint){.bone = part->bones[i], .parent = parent});
            }
        }
    }
    if (data->count < part->bone_count) {
        return error_set(error, PHYSD_INVALID, "parents", "go round in a loop");
    }
    for (uint32_t i = 0; i < part->bone_count; i++) {
        Vec3 tip = tip_of(model, part, &joints[i], members[joints[i].bone].tip);
        if (!vec3_is_zero(tip)) {
            add_joint(data, joints, (RagdollJoint){.bone = joints[i].bone, .parent = i, .offset = tip});
            part->reach = float_max(part->reach, vec3_length(tip) + part->radius);
        }
    }
    data->joints = joints;
    data->fold_cosine = (float)physd_cos(part->def->ragdoll.min_joint_angle);
    part->data = data;
    part->state_size = sizeof(RagdollState) + data->count * sizeof(JointState);
    part->work = data->count * (20 + data->count / 4);
    return true;
}

bool ragdoll_build(RigModel *model, RigPart *part, PhysdError *error) {
    Member members[PHYSD_MAX_BONES] = {0};
    uint32_t *bones = rig_model_alloc(model, model->def.bone_count, sizeof *bones, error);
    if (bones == NULL || !check_ragdoll(&part->def->ragdoll, error) ||
        !read_links(model, part->def, members, error)) {
        return false;
    }
    for (uint32_t i = 0; i < part->bone_count; i++) {
        members[part->bones[i]].listed = true;
    }
    uint32_t count = 0;
    for (uint32_t place = 0; place < model->def.bone_count; place++) {
        if (members[model->order[place]].listed) {
            bones[count++] = model->order[place];
            model->bones[model->order[place]].in_ragdoll = true;
        }
    }
    if (count > PHYSD_MAX_RAGDOLL_BONES) {
        return error_set(error, PHYSD_LIMIT, "bones", "must be at most %d, got %u", PHYSD_MAX_RAGDOLL_BONES,
                         count);
    }
    find_parents(model, members, bones, count);
    part->bones = bones;
    part->bone_count = count;
    part->reach = part->radius = float_max(part->def->ragdoll.radius, SMALLEST_RADIUS);
    return build_joints(model, part, members, error);
}
