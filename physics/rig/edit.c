// Giving a body a rig, and changing its definition and its controls.
#include "physics/body/edit.h"
#include "physics/base/error.h"
#include "physics/rig/rig.h"

#include <string.h>

// A crowd is added figure by figure, so a new rig looks for its model among this many of the latest.
#define RECENT_MODELS 8

PhysdRigControls physd_rig_controls_default(void) {
    return (PhysdRigControls){.enabled = 1, .firmness = 1.0f, .softness = 1.0f, .clip_speed = 1.0f};
}

const Rig *rig_for_edit(const PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    if (!body_check_id(world, id, error)) {
        return NULL;
    }
    const Rig *rig = world_rig(world, id.index);
    if (rig == NULL) {
        error_set(error, PHYSD_INVALID, "", "\"%s\" has no rig", physd_body_name(world, id));
    }
    return rig;
}

static RigModel *build_model(const PhysdWorld *world, uint32_t body, const PhysdRigDef *def,
                             PhysdError *error) {
    RigModel *known[RECENT_MODELS + 1];
    uint32_t count = 0;
    for (uint32_t place = parts_count(world, PART_RIG); place > 0 && count < RECENT_MODELS; place--) {
        known[count++] = world_rig(world, parts_body(world, PART_RIG, place - 1))->model;
    }
    if (world_rig(world, body) != NULL) {
        known[count++] = world_rig(world, body)->model;
    }
    return rig_model_build(def, known, count, error);
}

static void start_skeleton(PhysdWorld *world, Rig *rig, const PhysdRigDef *def) {
    uint32_t count = def->bone_count;
    BoneMotion *bones = array_resize(world, rig->bones, count);
    for (uint32_t i = 0; i < count; i++) {
        bones[i] = (BoneMotion){def->bones[i].rest, def->bones[i].rest, FRAME_IDENTITY, vec3_splat(1.0f)};
    }
    (void)array_resize(world, rig->shown, count);
    (void)array_resize(world, rig->before, count);
    rig->parts.count = 0;
    raw_array_release(&rig->keys.raw, NULL);
    raw_array_release(&rig->tracks.raw, NULL);
    raw_array_release(&rig->impulses.raw, NULL);
    rig->clip_duration = 0.0f;
    rig->clip_loops = false;
    rig->clip_hash = 0;
    rig->status.clip_time = 0.0;
}

static uint32_t find_like(const RigModel *model, const RigPart *part) {
    for (uint32_t i = 0; i < model->def.part_count; i++) {
        if (model->parts[i].identity == part->identity && model->parts[i].state_size == part->state_size) {
            return i;
        }
    }
    return NONE;
}

// Lays the parts' states out for the new model, keeping those that mean what they did.
static void carry_parts(PhysdWorld *world, Rig *rig, const RigModel *old) {
    const RigModel *model = rig->model;
    size_t old_bytes = rig->states.count * sizeof(uint32_t);
    RigScratch *scratch = part_scratch(world, PART_RIG);
    char *states = array_resize(world, scratch->bytes, old_bytes + 1);
    if (old_bytes > 0) {
        memcpy(states, rig->states.items, old_bytes);
    }
    PartStatus parts[PHYSD_MAX_RIG_PARTS];
    memset(array_resize(world, rig->states, model->state_size / sizeof(uint32_t) + 1), 0,
           model->state_size + sizeof(uint32_t));
    for (uint32_t i = 0; i < model->def.part_count; i++) {
        const RigPart *part = &model->parts[i];
        uint32_t like = old != NULL && rig->parts.count > 0 ? find_like(old, part) : NONE;
        parts[i] = like != NONE ? rig->parts.items[like] : (PartStatus){.weight = 1.0f};
        if (like != NONE) {
            memcpy(rig_part_state(rig, part), states + old->parts[like].state_offset, part->state_size);
        }
    }
    array_reserve(world, rig->parts, 1);
    memcpy(array_resize(world, rig->parts, model->def.part_count), parts,
           model->def.part_count * sizeof *parts);
}

static void replace_model(PhysdWorld *world, Rig *rig, RigModel *model, Quat rotation) {
    RigModel *old = rig->model;
    bool same_skeleton = old != NULL && old->skeleton_hash == model->skeleton_hash;
    for (uint32_t i = 0; same_skeleton && i < old->def.part_count; i++) {
        if (find_like(model, &old->parts[i]) == NONE) {
            rig_part_stop(rig, i);
        }
    }
    rig->model = model;
    if (!same_skeleton) {
        start_skeleton(world, rig, &model->def);
    }
    carry_parts(world, rig, old);
    rig_model_release(old);
    if (model->ragdoll == NONE) {
        rig->status.ragdoll = PHYSD_RAGDOLL_OFF;
    }
    (same_skeleton ? rig_show : rig_restart)(rig, rotation);
    rig_stir(rig);
}

typedef struct RigEdit {
    PhysdBodyId id;
    const PhysdRigDef *def;
    const PhysdRigControls *controls;
    uint32_t part, bone;
    float weight;
    Vec3 velocity;
} RigEdit;

static bool set_rig(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const RigEdit *edit = arguments;
    uint32_t body = edit->id.index;
    if (!body_check_id(world, edit->id, error)) {
        return false;
    }
    if (edit->def == NULL) {
        part_remove(world, PART_RIG, body);
        return true;
    }
    RigModel *model = build_model(world, body, edit->def, error);
    if (model == NULL || !world_check_room(world, model->bytes + model->state_size, error)) {
        rig_model_release(model);
        return false;
    }
    Pose pose = *world_body_pose(world, body);
    if (world_rig(world, body) == NULL) {
        *(Rig *)part_add(world, PART_RIG, body) = (Rig){
            .controls = physd_rig_controls_default(),
            .status = {.seen = pose, .velocity = rig_body_velocity(world, body), .period = 1, .still = 1}};
    }
    replace_model(world, rig_write(world, body), model, pose.rotation);
    return true;
}

bool physd_rig_set(PhysdWorld *world, PhysdBodyId id, const PhysdRigDef *def, PhysdError *error) {
    return world_change(world, set_rig, &(RigEdit){.id = id, .def = def}, error);
}

static bool reset(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const RigEdit *edit = arguments;
    if (rig_for_edit(world, edit->id, error) == NULL) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    rig_restart(rig, world_body_pose(world, edit->id.index)->rotation);
    rig_stir(rig);
    return true;
}

bool physd_rig_reset(PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    return world_change(world, reset, &(RigEdit){.id = id}, error);
}

static bool set_controls(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const RigEdit *edit = arguments;
    const PhysdRigControls *controls = edit->controls;
    if (rig_for_edit(world, edit->id, error) == NULL ||
        !error_check_range(error, "firmness", controls->firmness, 0.0, PHYSD_MAX_RIG_SCALE) ||
        !error_check_range(error, "softness", controls->softness, 0.0, PHYSD_MAX_RIG_SCALE) ||
        !error_check_range(error, "clip_speed", controls->clip_speed, 0.0, PHYSD_MAX_RIG_SCALE) ||
        !error_check_vector(error, "wind", point_from(controls->wind), PHYSD_MAX_RIG_SPEED)) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    rig->controls = *controls;
    if (!controls->enabled) {
        rig_restart(rig, world_body_pose(world, edit->id.index)->rotation);
    }
    rig_stir(rig);
    return true;
}

bool physd_rig_set_controls(PhysdWorld *world, PhysdBodyId id, const PhysdRigControls *controls,
                            PhysdError *error) {
    return world_change(world, set_controls, &(RigEdit){.id = id, .controls = controls}, error);
}

static const RigPart *part_need(const PhysdWorld *world, const RigEdit *edit, PhysdError *error) {
    const Rig *rig = rig_for_edit(world, edit->id, error);
    if (rig != NULL && edit->part >= rig->parts.count) {
        error_set(error, PHYSD_NOT_FOUND, "part", "must be below %u, got %u", rig->parts.count, edit->part);
        return NULL;
    }
    return rig != NULL ? &rig->model->parts[edit->part] : NULL;
}

static bool set_weight(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const RigEdit *edit = arguments;
    if (part_need(world, edit, error) == NULL ||
        !error_check_range(error, "weight", edit->weight, 0.0, 1.0)) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    rig->parts.items[edit->part].weight = edit->weight;
    rig_stir(rig);
    return true;
}

bool physd_rig_set_weight(PhysdWorld *world, PhysdBodyId id, uint32_t part, float weight, PhysdError *error) {
    return world_change(world, set_weight, &(RigEdit){.id = id, .part = part, .weight = weight}, error);
}

static bool kick(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const RigEdit *edit = arguments;
    const RigPart *part = part_need(world, edit, error);
    if (part == NULL ||
        !error_check_vector(error, "velocity", point_from(edit->velocity), PHYSD_MAX_RIG_SPEED)) {
        return false;
    }
    if (edit->bone != NONE && rig_part_place(part, edit->bone) == NONE) {
        return error_set(error, PHYSD_NOT_FOUND, "bone", "is not one of the bones of \"%s\"",
                         part->def->name);
    }
    if (part->def->kind == PHYSD_RIG_RAGDOLL &&
        world_rig(world, edit->id.index)->status.ragdoll == PHYSD_RAGDOLL_OFF) {
        return error_set(error, PHYSD_INVALID, "", "the ragdoll is off; let it go first");
    }
    Rig *rig = rig_write(world, edit->id.index);
    rig_part_kick(rig, edit->part, edit->bone, edit->velocity);
    rig_stir(rig);
    return true;
}

bool physd_rig_kick(PhysdWorld *world, PhysdBodyId id, uint32_t part, uint32_t bone, PhysdVec3 velocity,
                    PhysdError *error) {
    return world_change(world, kick, &(RigEdit){.id = id, .part = part, .bone = bone, .velocity = velocity},
                        error);
}
