// Strut's own JSON, laid over a rig part by part. As in Strut, what cannot be used is a warning.
#include "protocol/base/names.h"
#include "protocol/json/reader.h"
#include "protocol/rig/document.h"

#include <stdio.h>
#include <string.h>

#define MODEL_UNIT (1.0 / 16.0)                 // m
#define DEGREE (3.14159265358979323846 / 180.0) // rad

// In a model's file, the section that holds its physics.
#define MODEL_SECTION "strut_physics:physics"

enum {
    MAX_FILES = 16,
    MAX_DEPTH = 16,             // so that a file still nests within the limit once it is in the journal
    MAX_KEYS = PHYSD_MAX_BONES, // of one object, which keeps the searches by key short
};

static bool check_size(Reader *reader, const cJSON *json, int depth) {
    if (depth > MAX_DEPTH) {
        return fault_set(reader->fault, FAULT_LIMIT, NULL, "must nest at most %d deep", MAX_DEPTH);
    }
    int most = cJSON_IsObject(json) ? MAX_KEYS : PHYSD_MAX_RIG_SHAPES;
    if (cJSON_GetArraySize(json) > most) {
        return fault_set(reader->fault, FAULT_LIMIT, json->string, "must have at most %d members, got %d",
                         most, cJSON_GetArraySize(json));
    }
    for (const cJSON *member = json->child; member; member = member->next) {
        if (!check_size(reader, member, depth + 1)) {
            return false;
        }
    }
    return true;
}

static cJSON *physics_of(const cJSON *json) {
    cJSON *section = json_member(json, MODEL_SECTION);
    section = section ? section : json_member(json_member(json, "extensions"), MODEL_SECTION);
    return section ? section : (cJSON *)json;
}

// The journal holds the tree, so the path becomes what the file holds.
static bool read_file(Reader *reader, cJSON *json) {
    Buffer path = {0}, text = {0};
    files_beside(reader->origin, json->valuestring, &path);
    bool found = files_read(reader->files, buffer_text(&path), &text, reader->fault);
    cJSON *file = found ? json_read(text.data, text.size, reader->fault) : NULL;
    buffer_free(&path);
    buffer_free(&text);
    cJSON *contents = physics_of(file);
    bool valid = file && (cJSON_IsObject(contents) || schema_refuse(reader, "an object", contents));
    if (valid) {
        cJSON_free(json->valuestring);
        json->valuestring = NULL;
        json->type = cJSON_Object | (json->type & cJSON_StringIsConst);
        json->child = contents->child;
        contents->child = NULL;
    }
    cJSON_Delete(file);
    return valid || (found && fault_append(reader->fault, " (in \"%.200s\")", json->valuestring));
}

static bool read_layer(Reader *reader, cJSON *json) {
    return (!cJSON_IsString(json) || read_file(reader, json)) &&
           (cJSON_IsObject(physics_of(json)) || schema_refuse(reader, "an object or a path", json)) &&
           check_size(reader, physics_of(json), 0);
}

static bool read_strut(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    *(cJSON **)value = json;
    if (!cJSON_IsArray(json)) {
        return read_layer(reader, json);
    }
    uint32_t count, index = 0;
    if (!schema_check_length(reader, &(Field){.max = MAX_FILES}, json, &count)) {
        return false;
    }
    for (cJSON *layer = json->child; layer; layer = layer->next, index++) {
        if (!read_layer(reader, layer)) {
            return fault_in_index(reader->fault, index);
        }
    }
    return true;
}

const Type strut_type = {.label = "object, path or array",
                         .schema = "\"type\":[\"object\",\"string\",\"array\"]",
                         .size = sizeof(cJSON *),
                         .read = read_strut};

// Where a value is in the file.
typedef struct Place {
    char text[FAULT_PATH_BYTES];
} Place;

static Place place_in(const Place *outer, const char *key) {
    Place place;
    snprintf(place.text, sizeof place.text, "%.170s.%.80s", outer->text, key);
    return place;
}

// Turns the fault into a warning, unless memory has run out.
static bool forgive(RigDocument *document, const Place *place, const char *outcome) {
    const Fault *fault = document->reader.fault;
    const char *dot = fault->path[0] && fault->path[0] != '[' ? "." : "";
    rig_warn(document->warnings, "%s%s%s: %s (%s)", place->text, dot, fault->path, fault->reason, outcome);
    return fault->kind != FAULT_NO_MEMORY;
}

static bool forgive_kind(RigDocument *document, const Place *place, const char *expected, const cJSON *json) {
    schema_refuse(&document->reader, expected, json);
    return forgive(document, place, "ignored");
}

static bool has_bone(RigDocument *document, const Place *place, const char *name) {
    if (document_bone(document, name) != PHYSD_NO_BONE) {
        return true;
    }
    bone_refuse(document->bones, document->warnings->count < MAX_RIG_WARNINGS ? document->bone_count : 0,
                name, NULL, document->reader.fault);
    forgive(document, place, "ignored");
    return false;
}

static void drop(cJSON *tree, cJSON *member) {
    cJSON_Delete(cJSON_DetachItemViaPointer(tree, member));
}

static void scale_numbers(cJSON *json, double factor) {
    if (cJSON_IsNumber(json)) {
        cJSON_SetNumberHelper(json, json->valuedouble * factor);
    }
    for (cJSON *member = json->child; member; member = member->next) {
        scale_numbers(member, factor);
    }
}

// Of a list of bones, or of an object whose keys are bones and whose values may be.
static void drop_unknown_bones(RigDocument *document, const Place *place, cJSON *tree, bool values) {
    for (cJSON *item = tree ? tree->child : NULL, *next; item; item = next) {
        next = item->next;
        if ((item->string && !has_bone(document, place, item->string)) ||
            (values && cJSON_IsString(item) && !has_bone(document, place, item->valuestring))) {
            drop(tree, item);
        }
    }
}

static const StrutKey *strut_key(const RigSection *section, const char *name) {
    for (const StrutKey *key = section->strut_keys; key && key->name; key++) {
        if (name_equals(key->name, name)) {
            return key;
        }
    }
    return NULL;
}

// Converts the part's units, and drops what its fields refuse.
static bool convert_part(RigDocument *document, const RigSection *section, const Place *place, cJSON *part) {
    Buffer obsolete = {0};
    bool going = true;
    for (cJSON *member = part->child, *next; going && member; member = next) {
        next = member->next;
        const StrutKey *key = strut_key(section, member->string);
        if (key && key->unit == STRUT_OBSOLETE) {
            buffer_printf(&obsolete, "%s%.64s", obsolete.size > 0 ? ", " : "", member->string);
            drop(part, member);
            continue;
        }
        if (key) {
            scale_numbers(member, key->unit == STRUT_DEGREES ? DEGREE : MODEL_UNIT);
        }
        if (!rig_part_check_member(&document->reader, section, part, member)) {
            going = forgive(document, place, key ? "in SI units; ignored" : "ignored");
            drop(part, member);
        }
    }
    if (obsolete.size > 0) {
        rig_warn(document->warnings, "%s: keys of an older kind are ignored: %s", place->text,
                 buffer_text(&obsolete));
    }
    buffer_free(&obsolete);
    return going;
}

// A ragdoll or a flesh does without a bone that is missing. A chain cannot.
static bool keep_known_bones(RigDocument *document, const RigSection *section, const Place *place,
                             cJSON *part, const char *name) {
    if (section->kind == PHYSD_RIG_SPRING) {
        return has_bone(document, place, name);
    }
    static const char *const lists[] = {"carry", "parents", "tips"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        Place inner = place_in(place, lists[i]);
        drop_unknown_bones(document, &inner, json_member(part, lists[i]), true);
    }
    cJSON *bones = json_member(part, "bones");
    if (cJSON_IsString(bones)) {
        return has_bone(document, place, bones->valuestring);
    }
    int listed = cJSON_GetArraySize(bones);
    drop_unknown_bones(document, place, bones, true);
    int known = cJSON_GetArraySize(bones);
    if (known == 0 || (known < listed && section->kind == PHYSD_RIG_CHAIN)) {
        rig_warn(document->warnings, "%s: is left out for want of its bones", place->text);
        return false;
    }
    return true;
}

static bool lay_part(RigDocument *document, const RigSection *section, const Place *place, const char *name,
                     const cJSON *json) {
    cJSON *part = rig_part_respell(&document->reader, section, json);
    if (!part) {
        return forgive(document, place, "ignored");
    }
    if (!convert_part(document, section, place, part)) {
        return false;
    }
    if (!keep_known_bones(document, section, place, part, name)) {
        return true;
    }
    cJSON *copy = cJSON_Duplicate(part, true);
    if (copy) {
        part_set_layer(copy, document->files);
    }
    return tree_put(&document->reader, document->sections[section->kind], name, copy);
}

static bool lay_section(RigDocument *document, const RigSection *section, const Place *place,
                        const cJSON *json) {
    if (section->kind == PHYSD_RIG_RAGDOLL) {
        return lay_part(document, section, place, section->key, json);
    }
    if (!cJSON_IsObject(json)) {
        return forgive_kind(document, place, "an object", json);
    }
    for (const cJSON *part = json->child; part; part = part->next) {
        Place inner = place_in(place, part->string);
        if (!lay_part(document, section, &inner, part->string, part)) {
            return false;
        }
    }
    return true;
}

// Degrees about X, then Y, then Z, as Blockbench turns a cube.
static cJSON *quaternion_of(PhysdPoint degrees) {
    double x = 0.5 * DEGREE * degrees.x, y = 0.5 * DEGREE * degrees.y, z = 0.5 * DEGREE * degrees.z;
    double sx = physd_sin(x), sy = physd_sin(y), sz = physd_sin(z);
    double cx = physd_cos(x), cy = physd_cos(y), cz = physd_cos(z);
    double q[] = {sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz,
                  cx * cy * cz + sx * sy * sz};
    return cJSON_CreateDoubleArray(q, 4);
}

static bool convert_collider(RigDocument *document, const Place *place, const cJSON *json, cJSON *collider) {
    static const Field angles = {.type = &type_point, .min = -1e6, .max = 1e6};
    Reader *reader = &document->reader;
    for (cJSON *member = json->child; member; member = member->next) {
        const Field *field = field_find(rig_collider_type.fields, member->string, reader->fault);
        PhysdPoint degrees;
        if (!field || (field->type == &type_quat && !type_point.read(reader, &angles, member, &degrees))) {
            Place inner = field ? place_in(place, field->name) : *place;
            forgive(document, &inner, "ignored");
            continue;
        }
        cJSON *copy = field->type == &type_quat ? quaternion_of(degrees) : cJSON_Duplicate(member, true);
        if (!tree_put(reader, collider, field->name, copy)) {
            return false;
        }
        scale_numbers(copy, field->type == &type_quat ? 1.0 : MODEL_UNIT);
    }
    return true;
}

// Appends it to `colliders`, and marks its bone, if it can be used.
static bool lay_collider(RigDocument *document, const Place *place, const cJSON *json, cJSON *colliders,
                         bool *laid) {
    if (!cJSON_IsObject(json)) {
        return forgive_kind(document, place, "an object", json);
    }
    cJSON *collider = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(colliders, collider)) {
        return fault_no_memory(document->reader.fault);
    }
    if (!convert_collider(document, place, json, collider)) {
        return false;
    }
    PhysdRigCollider read;
    bool valid = schema_read(&document->reader, rig_colliders_type.element, collider, &read);
    if (valid && has_bone(document, place, read.bone)) {
        laid[document_bone(document, read.bone)] = true;
        return true;
    }
    drop(colliders, collider);
    return valid || forgive(document, place, "the collider is left out");
}

// They replace the colliders on the same bones.
static bool lay_colliders(RigDocument *document, const Place *place, const cJSON *json) {
    if (!cJSON_IsArray(json)) {
        return forgive_kind(document, place, "an array", json);
    }
    cJSON *colliders = document->colliders;
    int earlier = cJSON_GetArraySize(colliders), index = 0;
    bool laid[PHYSD_MAX_BONES] = {false};
    for (const cJSON *item = json->child; item; item = item->next) {
        Place inner;
        snprintf(inner.text, sizeof inner.text, "%.200s[%d]", place->text, index++);
        if (!lay_collider(document, &inner, item, colliders, laid)) {
            return false;
        }
    }
    for (cJSON *item = colliders->child, *next; earlier-- > 0; item = next) {
        next = item->next;
        uint32_t bone = document_bone(document, json_member(item, "bone")->valuestring);
        if (bone != PHYSD_NO_BONE && laid[bone]) {
            drop(colliders, item);
        }
    }
    return true;
}

static void keep_known_modes(RigDocument *document, const Place *place, cJSON *bones) {
    drop_unknown_bones(document, place, bones, false);
    for (cJSON *item = bones->child, *next; item; item = next) {
        next = item->next;
        PhysdMadeShapes made;
        if (!schema_read(&document->reader, &made_shapes_type, item, &made)) {
            Place inner = place_in(place, item->string);
            forgive(document, &inner, "ignored");
            drop(bones, item);
        }
    }
}

static bool lay_auto_colliders(RigDocument *document, const Place *place, const cJSON *json) {
    Reader *reader = &document->reader;
    if (!cJSON_IsBool(json) && !cJSON_IsObject(json)) {
        return forgive_kind(document, place, "false or an object", json);
    }
    cJSON *copy = schema_keep_tree(reader, cJSON_Duplicate(json, true));
    for (cJSON *member = copy ? copy->child : NULL, *next; member; member = next) {
        next = member->next;
        const Field *field = field_find(auto_colliders_type.fields, member->string, reader->fault);
        Place inner = field ? place_in(place, field->name) : *place;
        AutoColliders unused;
        if (!field || !field->type->read(reader, field, member, (char *)&unused + field->offset)) {
            forgive(document, &inner, "ignored");
            drop(copy, member);
        } else if (field->type == &type_object) {
            keep_known_modes(document, &inner, member);
        }
    }
    return copy && document_merge_auto_colliders(document, copy);
}

// The first are in the order of the kinds.
static const Field file_keys[] = {{.name = "ragdoll"},   {.name = "bones"},          {.name = "chains"},
                                  {.name = "cloth"},     {.name = "flesh"},          {.name = "soft"},
                                  {.name = "colliders"}, {.name = "auto_colliders"}, {0}};
enum { KEY_SOFT = PHYSD_RIG_KIND_COUNT, KEY_COLLIDERS, KEY_AUTO_COLLIDERS };

static bool lay_member(RigDocument *document, const Place *file, const cJSON *member) {
    const Field *known = field_find(file_keys, member->string, document->reader.fault);
    if (!known) {
        return forgive(document, file, "ignored");
    }
    Place place = place_in(file, member->string);
    switch (known - file_keys) {
    case KEY_COLLIDERS:
        return lay_colliders(document, &place, member);
    case KEY_AUTO_COLLIDERS:
        return lay_auto_colliders(document, &place, member);
    case KEY_SOFT:
        rig_warn(document->warnings, "%s: is the old name of \"flesh\", and is read as that", place.text);
        return lay_section(document, rig_sections[PHYSD_RIG_FLESH], &place, member);
    default:
        return lay_section(document, rig_sections[known - file_keys], &place, member);
    }
}

bool strut_apply(RigDocument *document, const cJSON *strut) {
    bool listed = cJSON_IsArray(strut);
    int index = 0;
    for (const cJSON *file = listed ? strut->child : strut; file; file = listed ? file->next : NULL) {
        Place place = {"strut"};
        document->files++;
        if (listed) {
            snprintf(place.text, sizeof place.text, "strut[%d]", index++);
        }
        for (const cJSON *member = physics_of(file)->child; member; member = member->next) {
            if (!lay_member(document, &place, member)) {
                return false;
            }
        }
    }
    return true;
}
