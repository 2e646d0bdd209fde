// From a rig's definition to a tree, changes to that tree, and back.
#include "protocol/rig/document.h"

#include "protocol/base/names.h"
#include "protocol/json/reader.h"

#include <string.h>

#define FOR_EACH_SECTION(kind) for (PhysdRigPartKind kind = 0; (kind) < PHYSD_RIG_KIND_COUNT; (kind)++)

void rig_warn(RigWarnings *warnings, const char *format, ...) {
    if (warnings->count++ < MAX_RIG_WARNINGS) {
        va_list values;
        va_start(values, format);
        buffer_vprintf(&warnings->lines, format, values);
        va_end(values);
        buffer_append(&warnings->lines, "", 1);
    }
}

bool tree_put(Reader *reader, cJSON *object, const char *key, cJSON *member) {
    cJSON *old = json_member(object, key);
    if (!cJSON_AddItemToObject(object, key, member)) {
        cJSON_Delete(member);
        return fault_no_memory(reader->fault);
    }
    if (old) { // in the old one's place, since the order of parts is part of a rig
        cJSON_ReplaceItemViaPointer(object, old, cJSON_DetachItemViaPointer(object, member));
    }
    return true;
}

static void write_section(JsonWriter *json, const PhysdRigDef *def, PhysdRigPartKind kind) {
    bool open = false;
    for (uint32_t i = 0; i < def->part_count; i++) {
        if (def->parts[i].kind != kind) {
            continue;
        }
        if (!open && kind != PHYSD_RIG_RAGDOLL) {
            json_begin_object(json, rig_sections[kind]->key);
            open = true;
        }
        rig_part_write(json, &def->parts[i]);
    }
    if (open) {
        json_end_object(json);
    }
}

void document_write(JsonWriter *json, const PhysdRigDef *def) {
    FOR_EACH_SECTION(kind) {
        write_section(json, def, kind);
    }
    if (def->collider_count > 0) {
        rig_colliders_write(json, def);
    }
    bool usual = def->made_shapes && def->max_cubes == physd_rig_default().max_cubes;
    for (uint32_t i = 0; i < def->bone_count; i++) {
        usual &= def->bones[i].made == PHYSD_MADE_AUTO;
    }
    if (!usual) {
        auto_colliders_write(json, def);
    }
}

static cJSON *take_or_make(Reader *reader, cJSON *tree, const char *key, cJSON *(*make)(void)) {
    cJSON *member = cJSON_DetachItemFromObjectCaseSensitive(tree, key);
    return schema_keep_tree(reader, member ? member : make());
}

bool document_start(RigDocument *document, const PhysdRigDef *def) {
    Reader *reader = &document->reader;
    Buffer text = {0};
    JsonWriter json = {.buffer = &text};
    json_begin_object(&json, NULL);
    if (def) {
        document_write(&json, def);
    }
    json_end_object(&json);
    cJSON *tree =
        schema_keep_tree(reader, text.failed ? NULL : json_parse(text.data, text.size, reader->fault));
    buffer_free(&text);
    if (!tree || !(document->colliders = take_or_make(reader, tree, "colliders", cJSON_CreateArray)) ||
        !(document->auto_colliders = take_or_make(reader, tree, "auto_colliders", cJSON_CreateObject))) {
        return false;
    }
    FOR_EACH_SECTION(kind) {
        document->sections[kind] =
            kind == PHYSD_RIG_RAGDOLL
                ? tree
                : take_or_make(reader, tree, rig_sections[kind]->key, cJSON_CreateObject);
        if (!document->sections[kind]) {
            return false;
        }
    }
    return true;
}

// Objects merge, null removes, and anything else replaces. The limit keeps the search by key short.
static bool merge_member(Reader *reader, cJSON *object, const char *key, const cJSON *patch) {
    if (cJSON_IsNull(patch)) {
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
        return true;
    }
    if (!cJSON_IsObject(patch)) {
        return tree_put(reader, object, key, cJSON_Duplicate(patch, true));
    }
    if (cJSON_GetArraySize(patch) > PHYSD_MAX_BONES) {
        return fault_set(reader->fault, FAULT_LIMIT, key, "must have at most %d keys", PHYSD_MAX_BONES);
    }
    if (!cJSON_IsObject(json_member(object, key)) && !tree_put(reader, object, key, cJSON_CreateObject())) {
        return false;
    }
    cJSON *inner = json_member(object, key);
    for (const cJSON *member = patch->child; member; member = member->next) {
        if (!merge_member(reader, inner, member->string, member)) {
            return false;
        }
    }
    return true;
}

static bool merge_part(RigDocument *document, const RigSection *section, const char *name,
                       const cJSON *patch) {
    Reader *reader = &document->reader;
    const cJSON *respelled = cJSON_IsNull(patch) ? patch : rig_part_respell(reader, section, patch);
    if (!respelled || !merge_member(reader, document->sections[section->kind], name, respelled)) {
        return false;
    }
    cJSON *part = json_member(document->sections[section->kind], name);
    if (part && !part_is_lenient(part)) {
        part_set_layer(part, LAYER_OWN);
    }
    return true;
}

static void clear(cJSON *tree) {
    while (tree->child) {
        cJSON_DeleteItemFromArray(tree, 0);
    }
}

bool document_merge(RigDocument *document, const RigSection *section, cJSON *patch) {
    if (!patch) {
        clear(document->sections[section->kind]);
        return true;
    }
    if (section->kind == PHYSD_RIG_RAGDOLL) {
        return merge_part(document, section, section->key, patch);
    }
    for (const cJSON *part = patch->child; part; part = part->next) {
        if (!merge_part(document, section, part->string, part)) {
            return false;
        }
    }
    return true;
}

bool document_merge_auto_colliders(RigDocument *document, cJSON *patch) {
    Reader *reader = &document->reader;
    if (!patch) {
        clear(document->auto_colliders);
        return true;
    }
    if (cJSON_IsBool(patch)) {
        return merge_member(reader, document->auto_colliders, "enabled", patch);
    }
    for (const cJSON *member = patch->child; member; member = member->next) {
        const Field *field = field_find(auto_colliders_type.fields, member->string, reader->fault);
        if (!field || !merge_member(reader, document->auto_colliders, field->name, member)) {
            return fault_in_key(reader->fault, "auto_colliders");
        }
    }
    return true;
}

uint32_t document_bone(const RigDocument *document, const char *name) {
    for (uint32_t i = 0; i < document->bone_count; i++) {
        if (strcmp(document->bones[i].name, name) == 0) {
            return i;
        }
    }
    return PHYSD_NO_BONE;
}

static bool read_made_shapes(RigDocument *document, PhysdRigDef *def) {
    Reader *reader = &document->reader;
    AutoColliders settings;
    if (!schema_read(reader, &auto_colliders_type, document->auto_colliders, &settings)) {
        return false;
    }
    def->made_shapes = settings.enabled;
    def->max_cubes = settings.max_cubes;
    for (uint32_t i = 0; i < document->bone_count; i++) {
        document->bones[i].made = PHYSD_MADE_AUTO;
    }
    for (cJSON *member = settings.bones ? settings.bones->child : NULL; member; member = member->next) {
        uint32_t bone = document_bone(document, member->string);
        if (bone == PHYSD_NO_BONE) {
            return bone_refuse(document->bones, document->bone_count, member->string, "bones", reader->fault);
        }
        if (!schema_read(reader, &made_shapes_type, member, &document->bones[bone].made)) {
            fault_in_key(reader->fault, member->string);
            return fault_in_key(reader->fault, "bones");
        }
    }
    return true;
}

// A bone that is both is flesh.
static void drop_springs_on_flesh(RigDocument *document) {
    cJSON *springs = document->sections[PHYSD_RIG_SPRING];
    const cJSON *part, *bone;
    cJSON_ArrayForEach (part, document->sections[PHYSD_RIG_FLESH]) {
        const cJSON *bones = json_member(part, "bones");
        for (bone = cJSON_IsArray(bones) ? bones->child : bones; bone;
             bone = bone == bones ? NULL : bone->next) {
            if (cJSON_IsString(bone) && json_member(springs, bone->valuestring)) {
                rig_warn(document->warnings, "bones.%s: is flesh too, so it is not a spring bone",
                         bone->valuestring);
                cJSON_DeleteItemFromObjectCaseSensitive(springs, bone->valuestring);
            }
        }
    }
}

// Puts the fault inside a part. Returns whether that was one of Strut's, which has been dropped instead.
static bool blame_part(RigDocument *document, PhysdRigPartKind kind, cJSON *json) {
    Fault *fault = document->reader.fault;
    if (kind != PHYSD_RIG_RAGDOLL) {
        fault_in_key(fault, json->string);
    }
    fault_in_key(fault, rig_sections[kind]->key);
    if (!part_is_lenient(json) || fault->kind == FAULT_NO_MEMORY) {
        return false;
    }
    rig_warn(document->warnings, "strut.%s; the part is left out", fault_message(fault).text);
    return schema_keep_tree(&document->reader, cJSON_DetachItemViaPointer(document->sections[kind], json));
}

typedef struct Parts {
    PhysdRigPart defs[PHYSD_MAX_RIG_PARTS];
    cJSON *trees[PHYSD_MAX_RIG_PARTS];
    uint32_t count;
} Parts;

static bool check_bones(const RigDocument *document, const PhysdRigPart *part) {
    for (uint32_t i = 0; i < part->bones.count; i++) {
        if (document_bone(document, part->bones.items[i]) == PHYSD_NO_BONE) {
            return bone_refuse(document->bones, document->bone_count, part->bones.items[i],
                               part->kind == PHYSD_RIG_SPRING ? NULL : "bones", document->reader.fault);
        }
    }
    return true;
}

static bool read_parts(RigDocument *document, Parts *parts) {
    FOR_EACH_SECTION(kind) {
        for (cJSON *json = document->sections[kind]->child, *next; json; json = next) {
            next = json->next;
            if (parts->count == PHYSD_MAX_RIG_PARTS) {
                return fault_set(document->reader.fault, FAULT_LIMIT, rig_sections[kind]->key,
                                 "a rig may have at most %d parts", PHYSD_MAX_RIG_PARTS);
            }
            PhysdRigPart *part = &parts->defs[parts->count];
            if (rig_part_read(&document->reader, rig_sections[kind], json, part) &&
                check_bones(document, part)) {
                parts->trees[parts->count++] = json;
            } else if (!blame_part(document, kind, json)) {
                return false;
            }
        }
    }
    return true;
}

static void parts_remove(Parts *parts, uint32_t index) {
    for (parts->count--; index < parts->count; index++) {
        parts->defs[index] = parts->defs[index + 1];
        parts->trees[index] = parts->trees[index + 1];
    }
}

// Whether two parts cannot share a bone.
static bool are_rivals(const PhysdRigPart *a, const PhysdRigPart *b) {
    if (a->kind == PHYSD_RIG_CLOTH && b->kind == PHYSD_RIG_CLOTH) {
        return a->cloth.mesh == b->cloth.mesh || a->cloth.mesh == PHYSD_EVERY_MESH ||
               b->cloth.mesh == PHYSD_EVERY_MESH;
    }
    return (a->kind == PHYSD_RIG_CHAIN ? PHYSD_RIG_SPRING : a->kind) ==
           (b->kind == PHYSD_RIG_CHAIN ? PHYSD_RIG_SPRING : b->kind);
}

typedef struct BoneSet {
    uint64_t words[PHYSD_MAX_BONES / 64];
} BoneSet;

static bool bone_sets_meet(const BoneSet *a, const BoneSet *b) {
    uint64_t common = 0;
    for (size_t i = 0; i < PHYSD_MAX_BONES / 64; i++) {
        common |= a->words[i] & b->words[i];
    }
    return common != 0;
}

// Files layer bone by bone: a part takes its bones from its rivals of earlier layers, whatever their names.
// Where no file is involved, rivals are the caller's mistake, and are left for the build to refuse.
static void drop_overlaid(RigDocument *document, Parts *parts) {
    BoneSet bones[PHYSD_MAX_RIG_PARTS] = {0};
    for (uint32_t i = 0; i < parts->count; i++) {
        for (uint32_t name = 0; name < parts->defs[i].bones.count; name++) {
            uint32_t bone = document_bone(document, parts->defs[i].bones.items[name]);
            bones[i].words[bone / 64] |= (uint64_t)1 << bone % 64;
        }
    }
    bool overlaid[PHYSD_MAX_RIG_PARTS] = {false};
    for (uint32_t i = 0; i < parts->count; i++) {
        const PhysdRigPart *part = &parts->defs[i];
        for (uint32_t rival = 0; !overlaid[i] && rival < parts->count; rival++) {
            const PhysdRigPart *later = &parts->defs[rival];
            overlaid[i] = part_layer(parts->trees[rival]) > part_layer(parts->trees[i]) &&
                          (part_is_lenient(parts->trees[rival]) || part_is_lenient(parts->trees[i])) &&
                          are_rivals(part, later) && bone_sets_meet(&bones[i], &bones[rival]);
            if (overlaid[i]) {
                rig_warn(document->warnings, "%s.%s: is replaced by %s.%s, which takes a bone of it",
                         rig_sections[part->kind]->key, part->name, rig_sections[later->kind]->key,
                         later->name);
            }
        }
    }
    for (uint32_t i = parts->count; i-- > 0;) {
        if (overlaid[i]) {
            parts_remove(parts, i);
        }
    }
}

static bool build(RigDocument *document, PhysdWorld *physics, PhysdBodyId id, PhysdRigDef *def,
                  Parts *parts) {
    static const char prefix[] = "parts.";
    Fault *fault = document->reader.fault;
    PhysdError error;
    for (def->part_count = parts->count; !physd_rig_set(physics, id, def, &error);
         def->part_count = parts->count) {
        if (strncmp(error.field, prefix, strlen(prefix)) != 0) {
            return fault_from_physics(fault, &error);
        }
        memmove(error.field, error.field + strlen(prefix), sizeof error.field - strlen(prefix));
        fault_from_physics(fault, &error);
        if (!blame_part(document, parts->defs[error.item].kind, parts->trees[error.item])) {
            return false;
        }
        parts_remove(parts, error.item);
    }
    return true;
}

static void warn_of_patterns(RigDocument *document, const PhysdRigPart *part, const char *key,
                             PhysdNames names) {
    for (uint32_t i = 0; i < names.count; i++) {
        if (!strchr(names.items[i], '*') && document_bone(document, names.items[i]) == PHYSD_NO_BONE) {
            rig_warn(document->warnings, "%s.%s.%s: the skeleton has no bone \"%s\"",
                     rig_sections[part->kind]->key, part->name, key, names.items[i]);
        }
    }
}

bool document_apply(RigDocument *document, PhysdWorld *physics, PhysdBodyId id) {
    Reader *reader = &document->reader;
    PhysdRigDef def = physd_rig_default();
    if (!read_made_shapes(document, &def)) {
        return fault_in_key(reader->fault, "auto_colliders");
    }
    List colliders;
    if (!schema_read(reader, &rig_colliders_type, document->colliders, &colliders)) {
        return fault_in_key(reader->fault, "colliders");
    }
    drop_springs_on_flesh(document);
    Parts *parts = schema_alloc(reader, 1, sizeof *parts);
    if (!parts || !read_parts(document, parts)) {
        return false;
    }
    if (document->files > 0) {
        drop_overlaid(document, parts);
    }
    def.bones = document->bones;
    def.bone_count = document->bone_count;
    def.colliders = colliders.items;
    def.collider_count = colliders.count;
    def.parts = parts->defs;
    if (!build(document, physics, id, &def, parts)) {
        return false;
    }
    // The old definition, which the bones may have pointed into, is gone.
    document->bones = (PhysdBone *)physd_rig_get(physics, id)->bones;
    for (uint32_t i = 0; i < def.part_count; i++) {
        const PhysdRigPart *part = &def.parts[i];
        const char *warning = physd_rig_part_state(physics, id, i).warning;
        if (warning) {
            rig_warn(document->warnings, "%s.%s: %s", rig_sections[part->kind]->key, part->name, warning);
        }
        warn_of_patterns(document, part, "collide_bones", part->collide_bones);
        warn_of_patterns(document, part, "ignore_bones", part->ignore_bones);
    }
    return true;
}
