// Letting a ragdoll go, and bringing it back.
#include "physics/base/error.h"
#include "physics/rig/rig.h"

#include <string.h>

// Over this last stretch of the muscle's strength, the pose blends into the animation.
#define BLEND_MUSCLE 0.2f

float ragdoll_share(const RigStatus *status) {
    float share = status->ragdoll_share * float_min((1.0f - status->muscle) / BLEND_MUSCLE, 1.0f);
    return status->ragdoll != PHYSD_RAGDOLL_OFF ? share : 0.0f;
}

void ragdoll_pass_time(RigStatus *status, float seconds) {
    if (status->ragdoll < PHYSD_RAGDOLL_RECOVERING) {
        return;
    }
    if (status->ragdoll_seconds < 1.5f * seconds) { // the nearest tick
        status->ragdoll = PHYSD_RAGDOLL_OFF;
        status->muscle = status->ragdoll_seconds = 0.0f;
        return;
    }
    float left = 1.0f - seconds / status->ragdoll_seconds;
    if (status->ragdoll == PHYSD_RAGDOLL_RECOVERING) {
        status->muscle = 1.0f - (1.0f - status->muscle) * left;
    } else {
        status->ragdoll_share *= left;
    }
    status->ragdoll_seconds -= seconds;
}

void ragdoll_wait(Rig *rig, const Pose *pose) {
    const RigModel *model = rig->model;
    const RigStatus *status = &rig->status;
    if (status->ragdoll != PHYSD_RAGDOLL_LOOSE || status->muscle > 0.0f || model->ragdoll == NONE ||
        !rig->parts.items[model->ragdoll].active) {
        return;
    }
    Vec3 back = vec3_from(point_sub(status->seen.position, pose->position));
    for (uint32_t place = 0; place < model->def.bone_count; place++) {
        uint32_t bone = model->order[place];
        if (model->bones[bone].in_ragdoll) {
            Frame lying = rig->before.items[bone];
            lying.position = vec3_add(lying.position, back);
            rig_bone_offset_to(rig, pose->rotation, bone, lying);
        }
        rig_show_some(rig, pose->rotation, place, place + 1);
    }
    rig_bound(rig);
}

typedef struct RagdollEdit {
    PhysdBodyId id;
    PhysdRagdollMode mode;
    float amount;
    const PhysdBoneKey *keys;
    uint32_t key_count;
} RagdollEdit;

static const Rig *ragdoll_need(const PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    const Rig *rig = rig_for_edit(world, id, error);
    if (rig != NULL && rig->model->ragdoll == NONE) {
        error_set(error, PHYSD_INVALID, "", "the rig of \"%s\" has no ragdoll; give it one under rig.ragdoll",
                  physd_body_name(world, id));
        return NULL;
    }
    return rig;
}

static bool set_ragdoll(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const RagdollEdit *edit = arguments;
    bool loose = edit->mode == PHYSD_RAGDOLL_LOOSE;
    if (ragdoll_need(world, edit->id, error) == NULL ||
        !error_check_range(error, "mode", edit->mode, 0, PHYSD_RAGDOLL_FADING) ||
        !error_check_range(error, loose ? "muscle" : "seconds", edit->amount, 0.0,
                           loose ? 1.0 : PHYSD_MAX_RIG_SECONDS)) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    RigStatus *status = &rig->status;
    if (loose) {
        status->ragdoll = PHYSD_RAGDOLL_LOOSE;
        status->muscle = edit->amount;
        status->ragdoll_seconds = 0.0f;
        status->ragdoll_share = 1.0f;
    } else if (edit->mode == PHYSD_RAGDOLL_OFF) {
        status->ragdoll = PHYSD_RAGDOLL_OFF;
        status->muscle = status->ragdoll_seconds = 0.0f;
        rig_part_stop(rig, rig->model->ragdoll);
        rig_show(rig, world_body_pose(world, edit->id.index)->rotation);
    } else if (status->ragdoll != PHYSD_RAGDOLL_OFF) {
        status->ragdoll = edit->mode;
        status->ragdoll_seconds = edit->amount;
    }
    rig_stir(rig);
    return true;
}

bool physd_rig_set_ragdoll(PhysdWorld *world, PhysdBodyId id, PhysdRagdollMode mode, float amount,
                           PhysdError *error) {
    return world_change(world, set_ragdoll, &(RagdollEdit){.id = id, .mode = mode, .amount = amount}, error);
}

static bool check_lying(const Rig *rig, const RagdollEdit *edit, PhysdError *error) {
    if (rig->status.ragdoll == PHYSD_RAGDOLL_OFF) {
        return error_set(error, PHYSD_INVALID, "pose", "the ragdoll is off; let it go first");
    }
    for (uint32_t i = 0; i < edit->key_count; i++) {
        if (edit->keys[i].bone >= rig->bones.count || !rig->model->bones[edit->keys[i].bone].in_ragdoll) {
            error_set(error, PHYSD_INVALID, "name", "is not a bone of the ragdoll");
            return rig_error_in(error, "pose", i);
        }
    }
    return rig_check_keys(rig, edit->keys, edit->key_count, "pose", error);
}

static bool lay_ragdoll(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const RagdollEdit *edit = arguments;
    const Rig *found = ragdoll_need(world, edit->id, error);
    if (found == NULL || !check_lying(found, edit, error)) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    Quat rotation = world_body_pose(world, edit->id.index)->rotation;
    rig_restart(rig, rotation);
    for (uint32_t i = 0; i < edit->key_count; i++) {
        BoneMotion *bone = &rig->bones.items[edit->keys[i].bone];
        Frame frame = edit->keys[i].frame;
        quat_accept(&frame.rotation);
        bone->offset = frame_relative(bone->animated, frame);
    }
    rig_show(rig, rotation);
    memcpy(rig->before.items, rig->shown.items, rig->shown.count * sizeof(Frame));
    rig_part_start(rig, rig->model->ragdoll);
    rig_stir(rig);
    return true;
}

bool physd_rig_lay_ragdoll(PhysdWorld *world, PhysdBodyId id, const PhysdBoneKey *keys, uint32_t count,
                           PhysdError *error) {
    return world_change(world, lay_ragdoll, &(RagdollEdit){.id = id, .keys = keys, .key_count = count},
                        error);
}
