// Reading a rig.
#include "physics/rig/rig.h"
#include "physics/world/hash.h"

RigView rig_view(const PhysdWorld *world, uint32_t body) {
    const Rig *rig = world_rig(world, body);
    if (rig == NULL) {
        return (RigView){0};
    }
    return (RigView){
        rig->model, {world_body_pose(world, body)->position, QUAT_IDENTITY}, rig->shown.items, rig};
}

const void *rig_view_part(const RigView *view, uint32_t part, float *weight) {
    const PartStatus *status = &view->rig->parts.items[part];
    *weight = status->weight * view->model->def.parts[part].weight;
    return status->active ? rig_part_state(view->rig, &view->model->parts[part]) : NULL;
}

const PhysdRigDef *physd_rig_get(const PhysdWorld *world, PhysdBodyId id) {
    const Rig *rig = world_rig(world, id.index);
    return rig != NULL ? &rig->model->def : NULL;
}

uint32_t physd_rig_find_bone(const PhysdWorld *world, PhysdBodyId id, const char *name) {
    return rig_bone_find(world_rig(world, id.index)->model, name);
}

PhysdClip physd_rig_clip(const PhysdWorld *world, PhysdBodyId id) {
    const Rig *rig = world_rig(world, id.index);
    return (PhysdClip){rig->clip_duration,  rig->clip_loops, rig->keys.items,
                       rig->impulses.items, rig->keys.count, rig->impulses.count};
}

PhysdRigState physd_rig_state(const PhysdWorld *world, PhysdBodyId id) {
    const Rig *rig = world_rig(world, id.index);
    const RigStatus *status = &rig->status;
    PhysdRigState state = {.controls = rig->controls,
                           .activity = status->activity,
                           .still = status->still,
                           .clip_time = status->clip_time,
                           .ragdoll = status->ragdoll,
                           .muscle = status->muscle,
                           .ragdoll_seconds = status->ragdoll_seconds,
                           .work = rig_work(rig),
                           .period = status->period};
    for (uint32_t i = 0; i < rig->parts.count; i++) {
        state.trapped |= (rig->parts.items[i].result & PART_TRAPPED) != 0;
    }
    for (uint32_t i = 0; i < rig->model->shape_count; i++) {
        state.shapes += rig->model->shapes[i].source != SOURCE_GEOMETRY;
    }
    return state;
}

uint64_t physd_rig_stamp(const PhysdWorld *world, PhysdBodyId id) {
    const Rig *rig = world_rig(world, id.index);
    uint64_t seed = rig->model->hash + name_hash(physd_body_name(world, id));
    return hash_bytes(&rig->status.stirs, sizeof rig->status.stirs, seed + rig->status.steps);
}

uint32_t physd_world_rig_count(const PhysdWorld *world) {
    return parts_count(world, PART_RIG);
}

PhysdBodyId physd_world_rig_body(const PhysdWorld *world, uint32_t position) {
    return world_body_id(world, parts_body(world, PART_RIG, position));
}

PhysdBoneState physd_rig_bone_state(const PhysdWorld *world, PhysdBodyId id, uint32_t bone) {
    const Rig *rig = world_rig(world, id.index);
    const BoneMotion *motion = &rig->bones.items[bone];
    Frame frame = rig->shown.items[bone];
    return (PhysdBoneState){point_offset(world_body_pose(world, id.index)->position, frame.position),
                            frame.rotation,
                            motion->scale,
                            frame_compose(motion->animated, motion->offset),
                            motion->held,
                            rig->model->bones[bone].in_ragdoll &&
                                rig->parts.items[rig->model->ragdoll].active};
}

PhysdRigPartState physd_rig_part_state(const PhysdWorld *world, PhysdBodyId id, uint32_t part) {
    const Rig *rig = world_rig(world, id.index);
    const RigPart *built = &rig->model->parts[part];
    const PartStatus *status = &rig->parts.items[part];
    const RigKind *kind = rig_kinds[built->def->kind];
    PhysdRigPartState state = {.weight = status->weight,
                               .active = status->active,
                               .moving = status->result & PART_MOVING,
                               .touching = status->result & PART_TOUCHING,
                               .trapped = status->result & PART_TRAPPED,
                               .has_tip = kind->tip != NULL,
                               .warning = built->warning};
    if (state.has_tip) {
        Vec3 tip = frame_apply(rig->shown.items[built->bones[built->bone_count - 1]], kind->tip(built));
        state.tip = point_offset(world_body_pose(world, id.index)->position, tip);
    }
    return state;
}
