// A rig's record: its storage, hash and exact state, and the pose that it shows.
#include "physics/rig/rig.h"
#include "physics/world/hash.h"

#include <string.h>

// A body that is turned by an edit further than this, as the cosine of half the angle (45 degrees), has cut
// to a new view rather than moved.
#define CUT_COSINE 0.924f

_Static_assert(sizeof(RigStatus) == 144, "hashed records have no padding");

// Those that a tick writes.
#define MOVING(X) \
    X(bones)      \
    X(shown)      \
    X(before)     \
    X(parts)      \
    X(states)

Rig *rig_write(PhysdWorld *world, uint32_t body) {
    Rig *rig = part_write(world, PART_RIG, body);
#define OWN(array) array_own(world, rig->array);
    MOVING(OWN)
    return rig;
}

Vec3 rig_body_velocity(const PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    return motion != NULL
               ? vec3_sub(motion->now.velocity, vec3_cross(motion->now.angular_velocity, motion->center))
               : vec3_splat(0.0f);
}

void rig_show_some(Rig *rig, Quat rotation, uint32_t first, uint32_t end) {
    for (uint32_t place = first; place < end; place++) {
        uint32_t bone = rig->model->order[place];
        Frame frame = frame_compose(rig_bone_base(rig, rotation, bone), rig->bones.items[bone].offset);
        rig->shown.items[bone] = (Frame){frame.position, quat_normalize(frame.rotation)};
    }
}

void rig_show(Rig *rig, Quat rotation) {
    rig_show_some(rig, rotation, 0, rig->shown.count);
    rig_bound(rig);
}

void rig_bound(Rig *rig) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t bone = 0; bone < rig->shown.count; bone++) {
        bounds = bounds_include(bounds, rig->shown.items[bone].position);
    }
    rig->status.bounds = bounds_grow(bounds, rig->model->reach);
}

void rig_stir(Rig *rig) {
    RigStatus *status = &rig->status;
    status->activity = status->activity == PHYSD_RIG_RESTING ? PHYSD_RIG_MOVING : status->activity;
    status->still_seconds = 0.0f;
    status->stirs++;
}

void rig_part_stop(Rig *rig, uint32_t index) {
    const RigPart *part = &rig->model->parts[index];
    PartStatus *status = &rig->parts.items[index];
    for (uint32_t i = 0; status->active && rig_part_stage(part) != STAGE_MESHES && i < part->bone_count;
         i++) {
        rig->bones.items[part->bones[i]].offset = FRAME_IDENTITY;
        rig->bones.items[part->bones[i]].scale = vec3_splat(1.0f);
    }
    status->active = status->result = 0;
}

void rig_restart(Rig *rig, Quat rotation) {
    for (uint32_t i = 0; i < rig->parts.count; i++) {
        rig_part_stop(rig, i);
    }
    rig_show(rig, rotation);
    memcpy(rig->before.items, rig->shown.items, rig->shown.count * sizeof(Frame));
    rig->status.seen.rotation = rotation;
}

// It starts from where the last step left the bones, so that it feels their first move.
void rig_part_start(Rig *rig, uint32_t index) {
    const RigPart *part = &rig->model->parts[index];
    if (!rig->parts.items[index].active) {
        rig->parts.items[index].active = 1;
        RigStep step = {.rig = rig,
                        .model = rig->model,
                        .controls = &rig->controls,
                        .origin = rig->status.seen.position,
                        .turn = QUAT_IDENTITY,
                        .frames = rig->before.items,
                        .before = rig->before.items,
                        .part = part,
                        .weight = 1.0f};
        rig_kinds[part->def->kind]->start(&step, memset(rig_part_state(rig, part), 0, part->state_size));
    }
}

void rig_part_kick(Rig *rig, uint32_t index, uint32_t bone, Vec3 velocity) {
    const RigPart *part = &rig->model->parts[index];
    rig_part_start(rig, index);
    rig_kinds[part->def->kind]->kick(part, rig_part_state(rig, part), bone, velocity);
}

#define BYTES_OF(array) (array).items, (array).count * sizeof *(array).items

static uint64_t hash_rig(const void *record) {
    const Rig *rig = record;
    uint64_t hash = hash_bytes(&rig->controls, sizeof rig->controls, rig->model->hash + rig->clip_hash);
    hash = hash_bytes(&rig->status, offsetof(RigStatus, surroundings), hash);
#define HASH(array) hash = hash_bytes(BYTES_OF(rig->array), hash);
    MOVING(HASH)
    return hash;
}

static void exact_rig(Codec *codec, PhysdWorld *world, uint32_t body, void *record) {
    Rig *rig = codec->input != NULL ? rig_write(world, body) : record;
    const RigStatus *status = &rig->status;
    codec_bytes(codec, &rig->status, sizeof rig->status);
#define CODE(array) codec_bytes(codec, BYTES_OF(rig->array));
    MOVING(CODE)
    codec_require(codec, status->activity <= PHYSD_RIG_DISABLED && status->ragdoll <= PHYSD_RAGDOLL_FADING &&
                             status->waited < LONGEST_TURN && status->clip_time >= 0.0 &&
                             status->clip_time <= rig->clip_duration);
}

// A teleport carries the parts along, and gives them no jolt.
static void follow_body(PhysdWorld *world, uint32_t body, bool displaced) {
    if (!displaced) {
        return;
    }
    Rig *rig = rig_write(world, body);
    RigStatus *status = &rig->status;
    Pose pose = *world_body_pose(world, body);
    double waited = status->waited / world->state.settings.tick_rate;
    status->seen.position = point_add_scaled(pose.position, point_from(status->velocity), -waited);
    if (fabsf(quat_dot(pose.rotation, status->seen.rotation)) < CUT_COSINE) {
        rig_restart(rig, pose.rotation);
    }
    rig_show(rig, pose.rotation);
    rig_stir(rig);
}

static void retain_rig(void *record) {
    atomic_fetch_add(&((Rig *)record)->model->references, 1);
}

static void release_rig(void *record) {
    rig_model_release(((Rig *)record)->model);
}

static size_t rig_bytes(const void *record) {
    return ((const Rig *)record)->model->bytes;
}

#define PLACE(array) ARRAY_PLACE(Rig, array),
#define SCRATCH(array) ARRAY_PLACE(RigScratch, array)

const PartClass rig_class = {
    .size = sizeof(Rig),
    .arrays = (const ArrayPlace[]){MOVING(PLACE) PLACE(keys) PLACE(tracks) PLACE(impulses){0}},
    .scratch_size = sizeof(RigScratch),
    .scratch_arrays = (const ArrayPlace[]){SCRATCH(shapes),
                                           SCRATCH(bytes),
                                           SCRATCH(placed),
                                           SCRATCH(stepping),
                                           SCRATCH(nodes),
                                           SCRATCH(leaves),
                                           SCRATCH(building),
                                           {0}},
    .hash = hash_rig,
    .retain = retain_rig,
    .release = release_rig,
    .bytes = rig_bytes,
    .follow = follow_body,
    .exact = exact_rig,
};
