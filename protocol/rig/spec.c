// The fields of a rig, and how they are applied and saved.
#include "protocol/base/names.h"
#include "protocol/json/reader.h"
#include "protocol/rig/animation.h"
#include "protocol/rig/document.h"

#include <string.h>

typedef struct RigSpec {
    Given given;
    PhysdRigControls controls;
    double clip_time;
    List skeleton, pose;
    cJSON *sections[PHYSD_RIG_KIND_COUNT];
    cJSON *strut, *colliders, *auto_colliders, *weights;
    RigWarnings *warnings; // of the last time that it was applied
    ClipSpec clip;
    RagdollStateSpec ragdoll_state;
} RigSpec;

static bool check_part(Reader *reader, const RigSection *section, const cJSON *json) {
    cJSON *part = rig_part_respell(reader, section, json);
    for (cJSON *member = part ? part->child : NULL; member; member = member->next) {
        if (!rig_part_check_member(reader, section, part, member)) {
            return false;
        }
    }
    return part != NULL;
}

// A part is checked here field by field, and read once it has been merged with the one that the rig has.
static bool read_section(Reader *reader, const Field *field, cJSON *json, void *value) {
    const RigSection *section = rig_sections[(field->offset - offsetof(RigSpec, sections)) / sizeof(cJSON *)];
    *(cJSON **)value = json;
    if (section->kind == PHYSD_RIG_RAGDOLL) {
        return check_part(reader, section, json);
    }
    if (!cJSON_IsObject(json)) {
        return schema_refuse(reader, "an object with a key for each part", json);
    }
    if (cJSON_GetArraySize(json) > PHYSD_MAX_RIG_PARTS) {
        return fault_set(reader->fault, FAULT_LIMIT, NULL, "a rig may have at most %d parts",
                         PHYSD_MAX_RIG_PARTS);
    }
    for (const cJSON *part = json->child; part; part = part->next) {
        if (!cJSON_IsNull(part) && !check_part(reader, section, part)) {
            return fault_in_key(reader->fault, part->string);
        }
    }
    return true;
}

static bool read_colliders(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    *(cJSON **)value = json;
    return list_read(reader, &(Field){.type = &rig_colliders_type, .max = PHYSD_MAX_RIG_SHAPES}, json,
                     &(List){0});
}

static bool read_auto_colliders(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    *(cJSON **)value = json;
    return cJSON_IsBool(json) || schema_read(reader, &auto_colliders_type, json, &(AutoColliders){0});
}

static const Type section_type = {OBJECT_SCHEMA, .size = sizeof(cJSON *), .read = read_section};

#define SECTION(kind) AT(RigSpec, sections[PHYSD_RIG_##kind])
#define SCALE(member) AT(RigSpec, controls.member), .max = PHYSD_MAX_RIG_SCALE

static const Field rig_fields[] = {
    {"skeleton", &skeleton_type, "Its bones at rest; required for a new rig", AT(RigSpec, skeleton), .min = 1,
     .max = PHYSD_MAX_BONES},
    {"bones", &section_type, "Spring bones, by bone: see describe \"spring_bone\"", SECTION(SPRING)},
    {"chains", &section_type, "By name: see describe \"chain\"", SECTION(CHAIN)},
    {"cloth", &section_type, "By name: see describe \"cloth\"", SECTION(CLOTH)},
    {"flesh", &section_type, "By name: see describe \"flesh\"", SECTION(FLESH)},
    {"ragdoll", &section_type, "See describe \"ragdoll\"", SECTION(RAGDOLL)},
    {"colliders",
     &(const Type){
         .label = "array", .size = sizeof(cJSON *), .read = read_colliders, .element = &rig_collider_type},
     "Shapes on bones", AT(RigSpec, colliders)},
    {"auto_colliders",
     &(const Type){.label = "boolean or object",
                   .schema = "\"type\":[\"boolean\",\"object\"]",
                   .size = sizeof(cJSON *),
                   .read = read_auto_colliders},
     "Shapes made from geometry: false, or {max_cubes, bones: {name: auto, exact, simple or off}}",
     AT(RigSpec, auto_colliders)},
    {"strut", &strut_type,
     "Strut's own JSON or a file of it, or a list of those. Each replaces parts whole, and the fields beside "
     "it "
     "come last. What cannot be used is a warning",
     AT(RigSpec, strut)},
    {"pose", &pose_type, "The animated pose, local to each parent. Bones left out are at rest",
     AT(RigSpec, pose), .max = PHYSD_MAX_BONES},
    {"clip", &clip_type, "Keyframes, which win over the pose", AT(RigSpec, clip)},
    {"clip_time", &type_double, "Where the clip is", "s", AT(RigSpec, clip_time),
     .max = PHYSD_MAX_RIG_SECONDS},
    {"clip_speed", &type_float, "0 holds the clip", SCALE(clip_speed)},
    {"enabled", &type_flag, "False: exactly the animation", AT(RigSpec, controls.enabled)},
    {"firmness", &type_float, "Scales every part's frequency", SCALE(firmness)},
    {"softness", &type_float, "Scales that of its flesh", SCALE(softness)},
    {"dressed", &type_flag, "Its flesh is firmer, and travels less", AT(RigSpec, controls.dressed)},
    {"wind", &type_vec3, "On top of the world's", "m/s", AT(RigSpec, controls.wind),
     .min = -PHYSD_MAX_RIG_SPEED, .max = PHYSD_MAX_RIG_SPEED},
    {"weights", &type_object, "By part or bone: scales the part's weight; 0 holds it still",
     AT(RigSpec, weights)},
    {"ragdoll_state", &ragdoll_state_type, "As scene_save writes a ragdoll that is not off",
     AT(RigSpec, ragdoll_state)},
    {0},
};

static void set_defaults(void *record) {
    ((RigSpec *)record)->controls = physd_rig_controls_default();
}

static void free_warnings(void *warnings) {
    buffer_free(&((RigWarnings *)warnings)->lines);
}

static bool finish_rig(Reader *reader, void *record) {
    RigSpec *spec = record;
    spec->warnings = schema_alloc(reader, 1, sizeof *spec->warnings);
    return spec->warnings &&
           (arena_defer(reader->arena, free_warnings, spec->warnings) || fault_no_memory(reader->fault));
}

#define RIG_TOPIC                                                                                            \
    .topic = "rig",                                                                                          \
    .about =                                                                                                 \
        "The `rig` of a body: a skeleton, its animation, and parts that add secondary motion. It feels the " \
        "world and never pushes back. In body_set, parts merge by name and null removes one; the rest keep " \
        "moving. bodyState reads `rig.pose` in world space, and rig_edit kicks parts and lets the ragdoll "  \
        "go.",                                                                                               \
    .example = RIG_EXAMPLE("\"chains\":{\"tail\":{\"bones\":[\"upper\",\"lower\"]}},\"wind\":[3,0,0]")

const Type rig_type = {RECORD(RigSpec, rig_fields), .defaults = set_defaults, .finish = finish_rig,
                       RIG_TOPIC};
const Type rig_pointer_type = {PART_POINTER(rig_fields), RIG_TOPIC};

static bool defines(const RigSpec *spec) {
    bool any = is_given(spec, &spec->skeleton) || spec->strut ||
               is_given(spec, (const void *)&spec->colliders) ||
               is_given(spec, (const void *)&spec->auto_colliders);
    for (int kind = 0; kind < PHYSD_RIG_KIND_COUNT; kind++) {
        any |= is_given(spec, (const void *)&spec->sections[kind]);
    }
    return any;
}

static bool define(Reader *reader, PhysdWorld *physics, PhysdBodyId id, const RigSpec *spec) {
    const PhysdRigDef *old = physd_rig_get(physics, id);
    List skeleton = old && !is_given(spec, &spec->skeleton) ? (List){(void *)old->bones, old->bone_count}
                                                            : spec->skeleton;
    if (skeleton.count == 0) {
        return fault_set(reader->fault, FAULT_INVALID, "skeleton",
                         "is required: a list of {name, parent, position}");
    }
    RigDocument document = {*reader, spec->warnings, schema_alloc(reader, skeleton.count, sizeof(PhysdBone)),
                            .bone_count = skeleton.count};
    if (!document.bones || !document_start(&document, old)) {
        return false;
    }
    memcpy(document.bones, skeleton.items, skeleton.count * sizeof(PhysdBone));
    if (spec->strut && !strut_apply(&document, spec->strut)) {
        return false;
    }
    for (int kind = 0; kind < PHYSD_RIG_KIND_COUNT; kind++) {
        if (is_given(spec, (const void *)&spec->sections[kind]) &&
            !document_merge(&document, rig_sections[kind], spec->sections[kind])) {
            return false;
        }
    }
    if (is_given(spec, (const void *)&spec->colliders) &&
        !(document.colliders =
              spec->colliders ? spec->colliders : schema_keep_tree(reader, cJSON_CreateArray()))) {
        return false;
    }
    return (!is_given(spec, (const void *)&spec->auto_colliders) ||
            document_merge_auto_colliders(&document, spec->auto_colliders)) &&
           document_apply(&document, physics, id);
}

// NULL resets them all.
static bool set_weights(Reader *reader, PhysdWorld *physics, PhysdBodyId id, const cJSON *weights) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    float wanted[PHYSD_MAX_RIG_PARTS];
    for (uint32_t i = 0; i < def->part_count; i++) {
        wanted[i] = weights ? physd_rig_part_state(physics, id, i).weight : 1;
    }
    for (cJSON *member = weights ? weights->child : NULL; member; member = member->next) {
        bool marked[PHYSD_MAX_RIG_PARTS];
        float weight = 1;
        if (!rig_parts_need(def, member->string, marked, reader->fault) ||
            !(cJSON_IsNull(member) ||
              type_float.read(reader, &(Field){.type = &type_float, .max = 1}, member, &weight))) {
            return fault_in_key(reader->fault, member->string);
        }
        for (uint32_t i = 0; i < def->part_count; i++) {
            wanted[i] = marked[i] ? weight : wanted[i];
        }
    }
    PhysdError error;
    for (uint32_t i = 0; i < def->part_count; i++) {
        if (wanted[i] != physd_rig_part_state(physics, id, i).weight &&
            !physd_rig_set_weight(physics, id, i, wanted[i], &error)) {
            return fault_from_physics(reader->fault, &error);
        }
    }
    return true;
}

static bool set_controls(PhysdWorld *physics, PhysdBodyId id, const RigSpec *spec, PhysdError *error) {
    PhysdRigControls old = physd_rig_state(physics, id).controls;
    RigSpec merged = {.controls = old};
    record_merge(rig_fields, &merged, spec);
    return memcmp((const char *)&old, (const char *)&merged.controls, sizeof old) == 0 ||
           physd_rig_set_controls(physics, id, &merged.controls, error);
}

// A new rig starts at rest in the pose that it is given, not in its skeleton's.
static bool change_rig(Reader *reader, PhysdWorld *physics, PhysdBodyId id, const RigSpec *spec) {
    Fault *fault = reader->fault;
    bool fresh = !physd_rig_get(physics, id);
    if ((fresh || defines(spec)) && !define(reader, physics, id, spec)) {
        return false;
    }
    if (is_given(spec, &spec->pose) && !pose_apply_to(reader, physics, id, spec->pose)) {
        return fault_in_key(fault, "pose");
    }
    if (is_given(spec, &spec->clip) && !clip_apply(reader, physics, id, &spec->clip)) {
        return fault_in_key(fault, "clip");
    }
    if (is_given(spec, (const void *)&spec->weights) && !set_weights(reader, physics, id, spec->weights)) {
        return fault_in_key(fault, "weights");
    }
    PhysdError error;
    if (!set_controls(physics, id, spec, &error) ||
        (is_given(spec, &spec->clip_time) && !physd_rig_seek(physics, id, spec->clip_time, &error)) ||
        (fresh && !physd_rig_reset(physics, id, &error))) {
        return fault_from_physics(fault, &error);
    }
    return !is_given(spec, &spec->ragdoll_state) ||
           ragdoll_state_apply(reader, physics, id, &spec->ragdoll_state) ||
           fault_in_key(fault, "ragdoll_state");
}

static bool apply_rig(PhysdWorld *physics, PhysdBodyId id, const void *record, Fault *fault) {
    const RigSpec *spec = record;
    if (!spec) {
        PhysdError error;
        return physd_rig_set(physics, id, NULL, &error) || fault_from_physics(fault, &error);
    }
    buffer_truncate(&spec->warnings->lines, 0);
    spec->warnings->count = 0;
    Arena arena = {0};
    bool changed = change_rig(&(Reader){.arena = &arena, .fault = fault}, physics, id, spec);
    arena_free(&arena);
    return changed && (!spec->warnings->lines.failed || fault_no_memory(fault));
}

static void write_warnings(JsonWriter *json, const void *record, const char *body) {
    const RigWarnings *warnings = ((const RigSpec *)record)->warnings;
    for (size_t at = 0; at < warnings->lines.size; at += strlen(warnings->lines.data + at) + 1) {
        json_format(json, NULL, "the rig of \"%s\": %s", body, warnings->lines.data + at);
    }
    if (warnings->count > MAX_RIG_WARNINGS) {
        json_format(json, NULL, "the rig of \"%s\" has %u more warnings", body,
                    warnings->count - MAX_RIG_WARNINGS);
    }
}

static void write_weights(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id) {
    const PhysdRigDef *def = physd_rig_get(physics, id);
    bool open = false;
    for (uint32_t i = 0; i < def->part_count; i++) {
        float weight = physd_rig_part_state(physics, id, i).weight;
        bool repeated = false; // parts of different kinds may share a name, and then a weight
        for (uint32_t earlier = 0; weight != 1 && earlier < i; earlier++) {
            repeated |= strcmp(def->parts[earlier].name, def->parts[i].name) == 0;
        }
        if (weight != 1 && !repeated) {
            if (!open) {
                json_begin_object(json, "weights");
            }
            open = true;
            json_float(json, def->parts[i].name, weight);
        }
    }
    if (open) {
        json_end_object(json);
    }
}

static void write_rig(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                      bool exact) {
    (void)exact;
    const PhysdRigDef *def = physd_rig_get(physics, id);
    if (!def) {
        return;
    }
    json_begin_object(json, key);
    skeleton_write(json, def);
    document_write(json, def);
    animation_write(json, physics, id);
    record_write(json, rig_fields, &(RigSpec){.controls = physd_rig_state(physics, id).controls},
                 &(RigSpec){.controls = physd_rig_controls_default()});
    write_weights(json, physics, id);
    json_end_object(json);
}

const PartFormat rig_format = {.spec = &rig_type,
                               .view = &rig_view_type,
                               .apply = apply_rig,
                               .warn = write_warnings,
                               .write = write_rig,
                               .look = rig_look};
