// The fields of poses, clips and a ragdoll's state.
#include "protocol/rig/animation.h"

#include "protocol/json/reader.h"
#include "protocol/rig/document.h"

#include <math.h>
#include <string.h>

// As Strut's clips name an impulse.
#define STRUT_IMPULSE "strut_physics:impulse"

// A bone of a pose, or a key of a track.
typedef struct KeySpec {
    Given given;
    const char *name;
    float time;
    PhysdFrame frame;
} KeySpec;

#define FRAME_FIELDS                                                                             \
    {"position",                                                                                 \
     &type_vec3,                                                                                 \
     "Local to the parent; default as at rest",                                                  \
     "m",                                                                                        \
     AT(KeySpec, frame.position),                                                                \
     .flags = FIELD_OPTIONAL,                                                                    \
     .min = -PHYSD_MAX_RIG_LENGTH,                                                               \
     .max = PHYSD_MAX_RIG_LENGTH},                                                               \
    {                                                                                            \
        "rotation", &type_quat, "Likewise", AT(KeySpec, frame.rotation), .flags = FIELD_OPTIONAL \
    }
#define TIME_FIELD(Struct)                                                                         \
    {                                                                                              \
        "time", &type_float, "From the start", "s", AT(Struct, time), .flags = FIELD_REQUIRED,     \
                                                                      .max = PHYSD_MAX_RIG_SECONDS \
    }

static const Field posed_fields[] = {
    {"name", &type_name, "A bone's", AT(KeySpec, name), .flags = FIELD_REQUIRED}, FRAME_FIELDS, {0}};
static const Field key_fields[] = {TIME_FIELD(KeySpec), FRAME_FIELDS, {0}};

static const Type posed_type = {RECORD(KeySpec, posed_fields)}, key_type = {RECORD(KeySpec, key_fields)};
const Type pose_type = {LIST(&posed_type)};

static PhysdBoneKey key_of(const PhysdRigDef *def, uint32_t bone, const KeySpec *spec) {
    PhysdFrame rest = def->bones[bone].rest;
    return (PhysdBoneKey){bone,
                          spec->time,
                          {is_given(spec, &spec->frame.position) ? spec->frame.position : rest.position,
                           is_given(spec, &spec->frame.rotation) ? spec->frame.rotation : rest.rotation}};
}

// With `whole`, the bones at rest come first, so that those which the pose leaves out go back there.
static bool read_pose(Reader *reader, const PhysdWorld *physics, PhysdBodyId id, List pose, bool whole,
                      List *keys) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    PhysdBoneKey *items = schema_alloc(reader, (size_t)def->bone_count + pose.count, sizeof *items);
    *keys = (List){items, 0};
    for (uint32_t bone = 0; items && whole && bone < def->bone_count; bone++) {
        items[keys->count++] = (PhysdBoneKey){bone, 0, def->bones[bone].rest};
    }
    bool posed[PHYSD_MAX_BONES] = {false};
    for (uint32_t i = 0; items && i < pose.count; i++) {
        const KeySpec *spec = (const KeySpec *)pose.items + i;
        uint32_t bone;
        if (!bone_need(physics, id, spec->name, "name", &bone, reader->fault) ||
            (posed[bone] &&
             !fault_set(reader->fault, FAULT_DUPLICATE, "name", "\"%s\" is posed twice", spec->name))) {
            return fault_in_index(reader->fault, i);
        }
        posed[bone] = true;
        items[keys->count++] = key_of(def, bone, spec);
    }
    return items != NULL;
}

bool pose_apply_to(Reader *reader, PhysdWorld *physics, PhysdBodyId id, List pose) {
    List keys;
    PhysdError error;
    return read_pose(reader, physics, id, pose, true, &keys) &&
           (physd_rig_set_pose(physics, id, keys.items, keys.count, &error) ||
            fault_from_physics(reader->fault, &error));
}

typedef struct TrackSpec {
    const char *bone;
    List keys;
} TrackSpec;

static bool read_tracks(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    if (!cJSON_IsObject(json)) {
        return schema_refuse(reader, "an object with a list of keys for each bone", json);
    }
    List *list = value;
    TrackSpec *tracks = list->items = schema_alloc(reader, (size_t)cJSON_GetArraySize(json), sizeof *tracks);
    Field keys = {.type = LIST_OF(&key_type), .max = PHYSD_MAX_CLIP_KEYS};
    for (cJSON *member = json->child; tracks && member; member = member->next) {
        TrackSpec *track = &tracks[list->count++];
        track->bone = member->string;
        if (!list_read(reader, &keys, member, &track->keys)) {
            return fault_in_key(reader->fault, member->string);
        }
    }
    return tracks != NULL;
}

typedef struct ImpulseSpec {
    Given given;
    float time;
    const char *bone;
    PhysdVec3 velocity;
} ImpulseSpec;

static const Field impulse_fields[] = {
    TIME_FIELD(ImpulseSpec),
    {"bone", &type_name, "Every part on it is kicked", AT(ImpulseSpec, bone), .flags = FIELD_REQUIRED},
    {"impulse", &type_vec3, "In the body's frame", "m/s", AT(ImpulseSpec, velocity), .flags = FIELD_REQUIRED,
     .min = -PHYSD_MAX_RIG_SPEED, .max = PHYSD_MAX_RIG_SPEED},
    {0},
};

// Strut's form has the bone and the impulse one level down.
static bool read_impulse(Reader *reader, const Field *field, cJSON *json, void *value) {
    cJSON *inner = json_member(json, STRUT_IMPULSE);
    if (cJSON_IsObject(inner)) {
        while (inner->child) {
            cJSON_AddItemToArray(json, cJSON_DetachItemViaPointer(inner, inner->child));
        }
        cJSON_DeleteItemFromObjectCaseSensitive(json, STRUT_IMPULSE);
    }
    return record_read(reader, field, json, value);
}

static const Type impulse_type = {
    .label = "object", .size = sizeof(ImpulseSpec), .read = read_impulse, .fields = impulse_fields};

static const Field clip_fields[] = {
    {"tracks", &(const Type){OBJECT_SCHEMA, .size = sizeof(List), .read = read_tracks},
     "By bone: keys {time, position, rotation} with rising times, local to the parent", AT(ClipSpec, tracks)},
    {"duration", &type_float, "Default: until the last key or impulse", "s", AT(ClipSpec, duration),
     .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = PHYSD_MAX_RIG_SECONDS},
    {"loop", &type_bool, "False: it holds its end", AT(ClipSpec, loop), .initial = 1},
    {"impulses", LIST_OF(&impulse_type), "Kicks that it gives each time round", AT(ClipSpec, impulses),
     .max = PHYSD_MAX_CLIP_IMPULSES},
    {0},
};

static bool finish_clip(Reader *reader, void *record) {
    ClipSpec *clip = record;
    float last = 0;
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        List keys = ((const TrackSpec *)clip->tracks.items)[i].keys;
        float time = keys.count > 0 ? ((const KeySpec *)keys.items)[keys.count - 1].time : 0;
        last = time > last ? time : last;
    }
    for (uint32_t i = 0; i < clip->impulses.count; i++) {
        float time = ((const ImpulseSpec *)clip->impulses.items)[i].time;
        last = time > last ? time : last;
    }
    clip->duration = clip->duration > 0 ? clip->duration : last;
    return clip->duration > 0 || fault_set(reader->fault, FAULT_INVALID, "duration",
                                           "is required, since no key comes after the start");
}

const Type clip_type = {
    RECORD(ClipSpec, clip_fields),
    .finish = finish_clip,
    .topic = "clip",
    .about = "The `clip` of a rig: keyframes that move its bones, evenly between keys. A new one replaces "
             "the old, and "
             "plays from the start. Bones that it has no track for keep their `pose`.",
    .example = RIG_EXAMPLE("\"clip\":{\"duration\":1,\"tracks\":{\"upper\":[{\"time\":0},"
                           "{\"time\":0.5,\"rotation\":{\"axis\":[1,0,0],\"angle\":0.6}}]}}"),
};

// The physics wants the keys in the order of their bones.
static bool gather_keys(Reader *reader, const PhysdWorld *physics, PhysdBodyId id, List tracks,
                        PhysdClip *clip) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    List by_bone[PHYSD_MAX_BONES] = {0};
    size_t total = 0;
    for (uint32_t i = 0; i < tracks.count; i++) {
        const TrackSpec *track = (const TrackSpec *)tracks.items + i;
        uint32_t bone;
        if (!bone_need(physics, id, track->bone, "tracks", &bone, reader->fault)) {
            return false;
        }
        by_bone[bone] = track->keys;
        total += track->keys.count;
    }
    PhysdBoneKey *keys = schema_alloc(reader, total, sizeof *keys);
    for (uint32_t bone = 0; keys && bone < def->bone_count; bone++) {
        for (uint32_t i = 0; i < by_bone[bone].count; i++) {
            keys[clip->key_count++] = key_of(def, bone, (const KeySpec *)by_bone[bone].items + i);
        }
    }
    clip->keys = keys;
    return keys != NULL;
}

bool clip_apply(Reader *reader, PhysdWorld *physics, PhysdBodyId id, const ClipSpec *spec) {
    PhysdClipImpulse *impulses = schema_alloc(reader, spec->impulses.count, sizeof *impulses);
    PhysdClip clip = {spec->duration, spec->loop, .impulses = impulses,
                      .impulse_count = spec->impulses.count};
    if (!impulses || !gather_keys(reader, physics, id, spec->tracks, &clip)) {
        return false;
    }
    for (uint32_t i = 0; i < clip.impulse_count; i++) {
        const ImpulseSpec *impulse = (const ImpulseSpec *)spec->impulses.items + i;
        impulses[i] = (PhysdClipImpulse){.time = impulse->time, .velocity = impulse->velocity};
        if (!bone_need(physics, id, impulse->bone, "bone", &impulses[i].bone, reader->fault)) {
            return fault_in_item(reader->fault, "impulses", i);
        }
    }
    PhysdError error;
    return physd_rig_set_clip(physics, id, &clip, &error) || fault_from_physics(reader->fault, &error);
}

static const char *const mode_names[] = {"off", "loose", "recovering", "fading", NULL};
const Type ragdoll_mode_type = {CHOICE(mode_names)};

static const Field state_fields[] = {
    {"mode", &ragdoll_mode_type, "As rig_edit left it", AT(RagdollStateSpec, mode),
     .initial = PHYSD_RAGDOLL_LOOSE},
    {"muscle", &type_float, "0 is limp", AT(RagdollStateSpec, muscle), .max = 1},
    {"seconds", &type_float, "Left of a recovery or a fade", "s", AT(RagdollStateSpec, seconds),
     .max = PHYSD_MAX_RIG_SECONDS},
    {"pose", &pose_type, "How its bones lie", AT(RagdollStateSpec, pose), .max = PHYSD_MAX_RAGDOLL_BONES},
    {0},
};
const Type ragdoll_state_type = {RECORD(RagdollStateSpec, state_fields)};

bool ragdoll_state_apply(Reader *reader, PhysdWorld *physics, PhysdBodyId id, const RagdollStateSpec *state) {
    List keys;
    if (!read_pose(reader, physics, id, state->pose, false, &keys)) {
        return fault_in_key(reader->fault, "pose");
    }
    PhysdError error;
    bool set = physd_rig_set_ragdoll(physics, id, PHYSD_RAGDOLL_LOOSE, state->muscle, &error) &&
               (state->mode == PHYSD_RAGDOLL_LOOSE ||
                physd_rig_set_ragdoll(physics, id, state->mode, state->seconds, &error)) &&
               (keys.count == 0 || physd_rig_lay_ragdoll(physics, id, keys.items, keys.count, &error));
    return set || fault_from_physics(reader->fault, &error);
}

// What differs from the bone's rest.
static void write_key(JsonWriter *json, const Field *fields, const PhysdBone *bone, float time,
                      PhysdFrame frame) {
    json_begin_object(json, NULL);
    record_write(json, fields, &(KeySpec){.name = bone->name, .time = time, .frame = frame},
                 &(KeySpec){.time = -1, .frame = bone->rest});
    json_end_object(json);
}

static void write_pose(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    bool open = false;
    for (uint32_t bone = 0; bone < def->bone_count; bone++) {
        PhysdFrame held = physd_rig_bone_state(physics, id, bone).held;
        if (memcmp((const char *)&held, (const char *)&def->bones[bone].rest, sizeof held) != 0) {
            if (!open) {
                json_begin_array(json, "pose");
            }
            open = true;
            write_key(json, posed_fields, &def->bones[bone], 0, held);
        }
    }
    if (open) {
        json_end_array(json);
    }
}

static void write_clip(JsonWriter *json, const PhysdRigDef *def, const PhysdClip *clip) {
    json_begin_object(json, "clip");
    record_write(json, clip_fields, &(ClipSpec){.duration = clip->duration, .loop = clip->loop}, NULL);
    json_begin_object(json, "tracks");
    for (uint32_t i = 0; i < clip->key_count;) {
        uint32_t bone = clip->keys[i].bone;
        json_begin_array(json, def->bones[bone].name);
        for (; i < clip->key_count && clip->keys[i].bone == bone; i++) {
            write_key(json, key_fields, &def->bones[bone], clip->keys[i].time, clip->keys[i].frame);
        }
        json_end_array(json);
    }
    json_end_object(json);
    json_begin_array(json, "impulses");
    for (uint32_t i = 0; i < clip->impulse_count; i++) {
        const PhysdClipImpulse *impulse = &clip->impulses[i];
        ImpulseSpec spec = {
            .time = impulse->time, .bone = def->bones[impulse->bone].name, .velocity = impulse->velocity};
        record_write_object(json, NULL, impulse_fields, &spec);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_ragdoll(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id,
                          const PhysdRigState *state) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    json_begin_object(json, "ragdoll_state");
    record_write(json, state_fields,
                 &(RagdollStateSpec){
                     .mode = state->ragdoll, .muscle = state->muscle, .seconds = state->ragdoll_seconds},
                 NULL);
    json_begin_array(json, "pose");
    for (uint32_t bone = 0; bone < def->bone_count; bone++) {
        PhysdBoneState lying = physd_rig_bone_state(physics, id, bone);
        PhysdVec3 at = lying.local.position; // one that has fallen out of the world could not be read back
        if (lying.in_ragdoll && fmaxf(fabsf(at.x), fmaxf(fabsf(at.y), fabsf(at.z))) <= PHYSD_MAX_RIG_LENGTH) {
            write_key(json, posed_fields, &def->bones[bone], 0, lying.local);
        }
    }
    json_end_array(json);
    json_end_object(json);
}

void animation_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id) {
    PhysdRigState state = physd_rig_state(physics, id);
    PhysdClip clip = physd_rig_clip(physics, id);
    write_pose(json, physics, id);
    if (clip.duration > 0) {
        write_clip(json, physd_rig_get(physics, id), &clip);
        json_double(json, "clip_time", state.clip_time);
    }
    if (state.ragdoll != PHYSD_RAGDOLL_OFF) {
        write_ragdoll(json, physics, id, &state);
    }
}
