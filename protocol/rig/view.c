// The readings of a rig, and finding its bones and parts by name.
#include "protocol/base/names.h"
#include "protocol/observe/body_view.h"
#include "protocol/rig/animation.h"
#include "protocol/rig/document.h"
#include "protocol/rig/mesh.h"

#include <math.h>
#include <string.h>

bool rig_need(const PhysdWorld *physics, PhysdBodyId id, const char *path, Fault *fault) {
    return physd_rig_get(physics, id) ||
           fault_set(fault, FAULT_INVALID, path, "\"%s\" has no rig; see describe \"rig\"",
                     physd_body_name(physics, id));
}

bool bone_refuse(const PhysdBone *bones, uint32_t count, const char *name, const char *path, Fault *fault) {
    Suggestion suggestion = {.wanted = name};
    for (uint32_t i = 0; i < count && suggestion_offer(&suggestion, bones[i].name);) {
        i++;
    }
    fault_set(fault, FAULT_NOT_FOUND, path, "the skeleton has no bone \"%.64s\"", name);
    return suggestion_append(&suggestion, fault);
}

bool bone_need(const PhysdWorld *physics, PhysdBodyId id, const char *name, const char *path, uint32_t *bone,
               Fault *fault) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    *bone = physd_rig_find_bone(physics, id, name);
    return *bone != PHYSD_NO_BONE || bone_refuse(def->bones, def->bone_count, name, path, fault);
}

static bool is_on_bone(const PhysdRigPart *part, const char *name) {
    for (uint32_t i = 0; i < part->bones.count && part->kind != PHYSD_RIG_RAGDOLL; i++) {
        if (strcmp(part->bones.items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

bool rig_parts_need(const PhysdRigDef *def, const char *name, bool marked[PHYSD_MAX_RIG_PARTS],
                    Fault *fault) {
    bool any = false;
    for (int by_bone = 0; by_bone < 2 && !any; by_bone++) {
        for (uint32_t i = 0; i < def->part_count; i++) {
            marked[i] = by_bone ? is_on_bone(&def->parts[i], name) : strcmp(def->parts[i].name, name) == 0;
            any |= marked[i];
        }
    }
    if (any) {
        return true;
    }
    Suggestion suggestion = {.wanted = name};
    for (uint32_t i = 0; i < def->part_count; i++) {
        suggestion_offer(&suggestion, def->parts[i].name);
    }
    fault_set(fault, FAULT_NOT_FOUND, NULL, "no part is named \"%.64s\", or is on such a bone", name);
    return suggestion_append(&suggestion, fault);
}

typedef struct RigReadings {
    PhysdRigState state;
    bool resting;
    PhysdPoint min, max;
    RigMeshReadings meshes;
} RigReadings;

#define STATE(member) AT(RigReadings, state.member)

static const char *const activity_names[] = {"moving",       "resting",  "waiting",
                                             "out_of_range", "disabled", NULL};
static const char *const kind_names[] = {"ragdoll", "spring_bone", "chain", "cloth", "flesh", NULL};

static const Field bone_fields[] = {
    {"name", &type_name, .about = "The bone's"},
    {"position", &type_point, "Of its pivot", .unit = "m"},
    {"rotation", &type_quat, .about = "A unit quaternion"},
    {"scale", &type_vec3, "Along its own axes, while it is squished", .flags = FIELD_OPTIONAL},
    {0},
};

#define PART(member) AT(PhysdRigPartState, member)

static const Field part_fields[] = {
    {"weight", &type_float, "As `weights` left it", PART(weight)},
    {"active", &type_bool, "It is being simulated", PART(active)},
    {"moving", &type_bool, "In its last step", PART(moving)},
    {"touching", &type_bool, "A shape", PART(touching)},
    {"trapped", &type_bool, "It is inside a shape, since it could not also keep its lengths", PART(trapped)},
    {"more",
     OBJECT_OF(((const Field[]){
         {"name", &type_name, .about = "The part's"},
         {"kind", &(const Type){CHOICE(kind_names)}, .about = "Cloth and flesh add readings of their own"},
         {"tip", &type_point, "A spring's mass or a chain's end", .flags = FIELD_OPTIONAL},
         {"particles", &type_u32, "Of cloth; 0 if it is left as modelled", .flags = FIELD_OPTIONAL},
         {"pinned", &type_u32, "Among those", .flags = FIELD_OPTIONAL},
         {"stretch", &type_float, "Of its most stretched edge, as a share", .flags = FIELD_OPTIONAL},
         {"lobes", LIST_OF(OBJECT_OF(lobe_fields)), "Of flesh: one for each cage", .flags = FIELD_OPTIONAL},
         {"volume_ratio", &type_float, "Their mean", .flags = FIELD_OPTIONAL},
         {"dent", &type_float, "Their deepest", "m", .flags = FIELD_OPTIONAL},
         {"resting", &type_bool, "It has been still for 0.5 s", .flags = FIELD_OPTIONAL},
         {0}})),
     .flags = FIELD_INLINE},
    {0},
};

static const Field bounds_fields[] = {
    {"min", &type_point, "The lowest corner", "m", AT(RigReadings, min)},
    {"max", &type_point, "The highest corner", "m", AT(RigReadings, max)},
    {0},
};

static const Field ragdoll_fields[] = {
    {"mode", &ragdoll_mode_type, "As rig_edit left it", STATE(ragdoll)},
    {"muscle", &type_float, "0 is limp", STATE(muscle)},
    {"seconds", &type_float, "Left of a recovery or a fade", "s", STATE(ragdoll_seconds)},
    {0},
};

static const Field diagnostics_fields[] = {
    {"work", &type_u32, "Of one step, against the world's budget", STATE(work)},
    {"period", &type_u32, "Ticks between its steps", STATE(period)},
    {"shapes", &type_u32, "On its bones, authored and made", STATE(shapes)},
    {0},
};

static const Field view_fields[] = {
    {"pose", LIST_OF(OBJECT_OF(bone_fields)), .about = "Every bone in world space, with secondary motion"},
    {"activity", &(const Type){CHOICE(activity_names)}, "What the last tick did with it", STATE(activity)},
    {"resting", &type_bool, "Still for 0.5 s, and not being simulated", AT(RigReadings, resting)},
    {"trapped", &type_bool, "Some part is", STATE(trapped)},
    {"clip_time", &type_double, "Where its clip is", "s", STATE(clip_time)},
    {"clip_speed", &type_float, "As given", STATE(controls.clip_speed)},
    {"enabled", &type_flag, "As given", STATE(controls.enabled)},
    {"firmness", &type_float, "As given", STATE(controls.firmness)},
    {"softness", &type_float, "As given", STATE(controls.softness)},
    {"dressed", &type_flag, "As given", STATE(controls.dressed)},
    {"wind", &type_vec3, "As given", "m/s", STATE(controls.wind)},
    {"stretch", &type_float, "Of its cloth's most stretched edge, as a share",
     AT(RigReadings, meshes.stretch)},
    {"dent", &type_float, "The deepest in its flesh", "m", AT(RigReadings, meshes.dent)},
    {"volume_ratio", &type_float, "Of the flesh that has changed most", AT(RigReadings, meshes.volume_ratio)},
    {"bounds", OBJECT_OF(bounds_fields), .about = "Around its pivots, tips, cloth and flesh, in world axes"},
    {"ragdoll", OBJECT_OF(ragdoll_fields), .about = "Off for a rig that has none"},
    {"parts", LIST_OF(OBJECT_OF(part_fields)), .about = "Each of them"},
    {"diagnostics", OBJECT_OF(diagnostics_fields), .about = "Which may change between releases"},
    {0},
};

static void include(RigReadings *readings, PhysdPoint point) {
    PhysdPoint min = readings->min, max = readings->max;
    readings->min = (PhysdPoint){fmin(min.x, point.x), fmin(min.y, point.y), fmin(min.z, point.z)};
    readings->max = (PhysdPoint){fmax(max.x, point.x), fmax(max.y, point.y), fmax(max.z, point.z)};
}

bool rig_look(const PhysdWorld *physics, PhysdBodyId id, void *view) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    if (!def) {
        return false;
    }
    RigReadings *readings = view;
    readings->state = physd_rig_state(physics, id);
    readings->resting = readings->state.activity == PHYSD_RIG_RESTING;
    readings->min = readings->max = physd_rig_bone_state(physics, id, 0).position;
    for (uint32_t i = 1; i < def->bone_count; i++) {
        include(readings, physd_rig_bone_state(physics, id, i).position);
    }
    for (uint32_t i = 0; i < def->part_count; i++) {
        PhysdRigPartState part = physd_rig_part_state(physics, id, i);
        include(readings, part.has_tip ? part.tip : readings->min);
    }
    readings->meshes = rig_mesh_look(physics, id, &readings->min, &readings->max);
    return true;
}

void rig_write_pose(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    json_begin_array(json, key);
    for (uint32_t i = 0; i < def->bone_count; i++) {
        PhysdBoneState bone = physd_rig_bone_state(physics, id, i);
        json_begin_object(json, NULL);
        json_string(json, "name", def->bones[i].name);
        json_point(json, "position", bone.position);
        json_quat(json, "rotation", bone.rotation);
        if (bone.scale.x != 1 || bone.scale.y != 1 || bone.scale.z != 1) {
            json_vec3(json, "scale", bone.scale);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_parts(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    json_begin_array(json, "parts");
    for (uint32_t i = 0; i < def->part_count; i++) {
        PhysdRigPartState state = physd_rig_part_state(physics, id, i);
        const RigSection *section = rig_sections[def->parts[i].kind];
        json_begin_object(json, NULL);
        json_string(json, "name", def->parts[i].name);
        json_string(json, "kind", kind_names[section->kind]);
        record_write(json, part_fields, &state, NULL);
        if (state.has_tip) {
            json_point(json, "tip", state.tip);
        }
        if (section->write_state) {
            section->write_state(json, physics, id, i);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_view(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    RigReadings readings;
    if (!rig_look(source->physics, source->id, &readings)) {
        return;
    }
    json_begin_object(json, key);
    rig_write_pose(json, "pose", source->physics, source->id);
    record_write(json, view_fields, &readings, NULL);
    record_write_object(json, "bounds", bounds_fields, &readings);
    record_write_object(json, "ragdoll", ragdoll_fields, &readings);
    write_parts(json, source->physics, source->id);
    record_write_object(json, "diagnostics", diagnostics_fields, &readings);
    json_end_object(json);
}

const Type rig_view_type = {.label = "object", .fields = view_fields, .write = write_view};

void rig_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id) {
    static const char *const sentences[] = {
        [PHYSD_RIG_MOVING] = "is awake, and nothing in it moves",
        [PHYSD_RIG_RESTING] = "has settled, and rests until the body, the pose or something near it moves",
        [PHYSD_RIG_WAITING] = "waits its turn, since the crowd costs more than the world's rigs.budget",
        [PHYSD_RIG_OUT_OF_RANGE] =
            "is as animated, since it is past the world's rigs.range from the viewpoint",
        [PHYSD_RIG_DISABLED] =
            "is as animated, since `enabled` is false for it, its body or the world's rigs",
    };
    const PhysdRigDef *def = physd_rig_get(physics, id);
    if (!def) {
        return;
    }
    PhysdRigState state = physd_rig_state(physics, id);
    bool moves = state.activity == PHYSD_RIG_MOVING && !state.still;
    buffer_printf(text, "; its rig %s", moves ? "is moving" : sentences[state.activity]);
    for (uint32_t i = 0; i < def->part_count; i++) {
        PhysdRigPartState part = physd_rig_part_state(physics, id, i);
        bool off = def->parts[i].kind == PHYSD_RIG_RAGDOLL && state.ragdoll == PHYSD_RAGDOLL_OFF;
        const char *why = part.trapped                              ? "is trapped in a shape"
                          : part.weight * def->parts[i].weight == 0 ? "is held by a weight of 0"
                          : off                                     ? "is off until rig_edit lets it go"
                                                                    : NULL;
        if (why) {
            buffer_printf(text, "; \"%s\" %s", def->parts[i].name, why);
        }
    }
}
