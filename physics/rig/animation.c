// A rig's animated pose: bones that are held, and a clip of keyframes.
#include "physics/base/error.h"
#include "physics/rig/rig.h"
#include "physics/world/hash.h"

#include <string.h>

bool rig_is_playing(const Rig *rig) {
    return rig->controls.clip_speed > 0.0f && rig->status.clip_time < rig->clip_duration;
}

// A clip that loops runs from its last key to its first across the seam. One that does not holds them.
static Frame sample_track(const Rig *rig, Track track) {
    const PhysdBoneKey *keys = rig->keys.items + track.first;
    double time = rig->status.clip_time;
    uint32_t next = 0;
    for (uint32_t high = track.count; next < high;) {
        uint32_t middle = (next + high) / 2;
        if (keys[middle].time <= time) {
            next = middle + 1;
        } else {
            high = middle;
        }
    }
    if (track.count < 2 || (!rig->clip_loops && (next == 0 || next == track.count))) {
        return keys[next == 0 ? 0 : next - 1].frame;
    }
    const PhysdBoneKey *from = &keys[(next + track.count - 1) % track.count], *to = &keys[next % track.count];
    double start = from->time - (next == 0 ? (double)rig->clip_duration : 0.0);
    double end = to->time + (next == track.count ? (double)rig->clip_duration : 0.0);
    return frame_between(from->frame, to->frame, (float)((time - start) / (end - start)));
}

void rig_animate(Rig *rig) {
    for (uint32_t i = 0; i < rig->bones.count; i++) {
        BoneMotion *bone = &rig->bones.items[i];
        bool keyed = i < rig->tracks.count && rig->tracks.items[i].count > 0;
        bone->animated = keyed ? sample_track(rig, rig->tracks.items[i]) : bone->held;
    }
}

static void kick_bone(Rig *rig, uint32_t bone, Vec3 velocity) {
    for (uint32_t i = 0; i < rig->parts.count; i++) {
        bool off = i == rig->model->ragdoll && rig->status.ragdoll == PHYSD_RAGDOLL_OFF;
        if (!off && rig_part_place(&rig->model->parts[i], bone) != NONE) {
            rig_part_kick(rig, i, bone, velocity);
        }
    }
}

void rig_play(Rig *rig, Quat rotation, double seconds) {
    double duration = rig->clip_duration;
    double start = rig->status.clip_time, end = start + seconds * rig->controls.clip_speed;
    bool ended = end >= duration;
    bool simulated = rig->status.activity < PHYSD_RIG_OUT_OF_RANGE;
    for (uint32_t i = 0; simulated && i < rig->impulses.count; i++) {
        const PhysdClipImpulse *impulse = &rig->impulses.items[i];
        double time = impulse->time;
        if ((time >= start && (time < end || ended)) || (rig->clip_loops && time + duration < end)) {
            kick_bone(rig, impulse->bone, quat_rotate(rotation, impulse->velocity));
        }
    }
    rig->status.clip_time = !ended ? end : rig->clip_loops ? fmod(end, duration) : duration;
    rig_animate(rig);
}

typedef struct AnimationEdit {
    PhysdBodyId id;
    PhysdClip clip;
    double time;
} AnimationEdit;

static bool check_bone(const Rig *rig, uint32_t bone, PhysdError *error) {
    return error_check_range(error, "bone", bone, 0, rig->bones.count - 1);
}

bool rig_check_keys(const Rig *rig, const PhysdBoneKey *keys, uint32_t count, const char *list,
                    PhysdError *error) {
    for (uint32_t i = 0; i < count; i++) {
        Frame frame = keys[i].frame;
        if (!check_bone(rig, keys[i].bone, error) || !rig_frame_accept(&frame, error)) {
            return rig_error_in(error, list, i);
        }
    }
    return true;
}

static bool finish_edit(const PhysdWorld *world, uint32_t body, Rig *rig) {
    rig_animate(rig);
    bool left_out = rig->status.activity >= PHYSD_RIG_OUT_OF_RANGE; // so that it comes back with no jolt
    (left_out ? rig_restart : rig_show)(rig, world_body_pose(world, body)->rotation);
    rig_stir(rig);
    return true;
}

static bool set_pose(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const AnimationEdit *edit = arguments;
    const PhysdBoneKey *keys = edit->clip.keys;
    const Rig *found = rig_for_edit(world, edit->id, error);
    if (found == NULL || !rig_check_keys(found, keys, edit->clip.key_count, "pose", error)) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    for (uint32_t i = 0; i < edit->clip.key_count; i++) {
        Frame *held = &rig->bones.items[keys[i].bone].held;
        *held = keys[i].frame;
        quat_accept(&held->rotation);
    }
    return finish_edit(world, edit->id.index, rig);
}

bool physd_rig_set_pose(PhysdWorld *world, PhysdBodyId id, const PhysdBoneKey *keys, uint32_t count,
                        PhysdError *error) {
    return world_change(world, set_pose,
                        &(AnimationEdit){.id = id, .clip = {.keys = keys, .key_count = count}}, error);
}

static bool check_times(const Rig *rig, const PhysdClip *clip, PhysdError *error) {
    for (const PhysdBoneKey *key = clip->keys; key < clip->keys + clip->key_count; key++) {
        const char *name = rig->model->def.bones[key->bone].name;
        if (!(key->time >= 0.0f && key->time <= clip->duration)) {
            return error_set(error, PHYSD_INVALID, "tracks",
                             "a key of \"%s\" is at %g s, and must be from 0 to the duration, %g", name,
                             key->time, clip->duration);
        }
        if (key > clip->keys &&
            (key->bone < key[-1].bone || (key->bone == key[-1].bone && key->time <= key[-1].time))) {
            return error_set(error, PHYSD_INVALID, "tracks",
                             "the keys of \"%s\" must come together with rising times, got %g s after %g s",
                             name, key->time, key[-1].time);
        }
    }
    return true;
}

static bool check_clip(const Rig *rig, const PhysdClip *clip, PhysdError *error) {
    if (!error_check_range(error, "duration", clip->duration, 0.0, PHYSD_MAX_RIG_SECONDS) ||
        !error_check_range(error, "tracks", clip->key_count, 0, PHYSD_MAX_CLIP_KEYS) ||
        !error_check_range(error, "impulses", clip->impulse_count, 0, PHYSD_MAX_CLIP_IMPULSES) ||
        !rig_check_keys(rig, clip->keys, clip->key_count, "tracks", error) ||
        (clip->key_count > 0 && !check_times(rig, clip, error))) {
        return false;
    }
    for (uint32_t i = 0; i < clip->impulse_count; i++) {
        const PhysdClipImpulse *impulse = &clip->impulses[i];
        if (!check_bone(rig, impulse->bone, error) ||
            !error_check_range(error, "time", impulse->time, 0.0, clip->duration) ||
            !error_check_vector(error, "impulse", point_from(impulse->velocity), PHYSD_MAX_RIG_SPEED)) {
            return rig_error_in(error, "impulses", i);
        }
    }
    return clip->duration > 0.0f || clip->key_count + clip->impulse_count == 0 ||
           error_set(error, PHYSD_INVALID, "duration", "must be above 0");
}

static void store_clip(PhysdWorld *world, Rig *rig, const PhysdClip *clip) {
    Rig fresh = {0};
    Track *tracks = array_resize(world, fresh.tracks, rig->bones.count);
    memset(tracks, 0, rig->bones.count * sizeof *tracks);
    PhysdBoneKey *keys = array_resize(world, fresh.keys, clip->key_count);
    for (uint32_t i = clip->key_count; i-- > 0;) {
        keys[i] = clip->keys[i];
        quat_accept(&keys[i].frame.rotation);
        tracks[keys[i].bone] = (Track){i, tracks[keys[i].bone].count + 1};
    }
    PhysdClipImpulse *impulses = array_resize(world, fresh.impulses, clip->impulse_count);
    for (uint32_t i = 0; i < clip->impulse_count; i++) {
        impulses[i] = clip->impulses[i];
    }
    // The clip may have pointed into the arrays that go now.
    raw_array_release(&rig->tracks.raw, NULL);
    raw_array_release(&rig->keys.raw, NULL);
    raw_array_release(&rig->impulses.raw, NULL);
    rig->tracks = fresh.tracks;
    rig->keys = fresh.keys;
    rig->impulses = fresh.impulses;
    rig->clip_duration = clip->duration;
    rig->clip_loops = clip->loop;
    uint64_t hash = hash_bytes(&clip->duration, sizeof clip->duration, clip->loop);
    hash = hash_bytes(keys, clip->key_count * sizeof *keys, hash);
    rig->clip_hash =
        clip->duration > 0.0f ? hash_bytes(impulses, clip->impulse_count * sizeof *impulses, hash) : 0;
}

static bool set_clip(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const AnimationEdit *edit = arguments;
    const Rig *found = rig_for_edit(world, edit->id, error);
    if (found == NULL || !check_clip(found, &edit->clip, error) ||
        !world_check_room(world, edit->clip.key_count * sizeof(PhysdBoneKey), error)) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    store_clip(world, rig, &edit->clip);
    rig->status.clip_time = 0.0;
    return finish_edit(world, edit->id.index, rig);
}

bool physd_rig_set_clip(PhysdWorld *world, PhysdBodyId id, const PhysdClip *clip, PhysdError *error) {
    return world_change(world, set_clip, &(AnimationEdit){.id = id, .clip = *clip}, error);
}

static bool seek(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const AnimationEdit *edit = arguments;
    const Rig *found = rig_for_edit(world, edit->id, error);
    // A duration is a float, so the time that it was given as may lie just past it.
    if (found == NULL ||
        !error_check_range(error, "clip_time", (float)edit->time, 0.0, found->clip_duration)) {
        return false;
    }
    Rig *rig = rig_write(world, edit->id.index);
    double end = rig->clip_loops ? 0.0 : rig->clip_duration;
    rig->status.clip_time = edit->time < rig->clip_duration ? double_max(edit->time, 0.0) : end;
    return finish_edit(world, edit->id.index, rig);
}

bool physd_rig_seek(PhysdWorld *world, PhysdBodyId id, double time, PhysdError *error) {
    return world_change(world, seek, &(AnimationEdit){.id = id, .time = time}, error);
}
