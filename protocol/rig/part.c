// Reading and writing a part of any kind, by its section's fields.
#include "protocol/base/names.h"
#include "protocol/json/reader.h"
#include "protocol/rig/document.h"

#include <stdio.h>
#include <string.h>

static bool read_names(Reader *reader, const Field *field, cJSON *json, void *value) {
    Field plain = *field;
    plain.type = &type_names;
    List list;
    if (!type_names.read(reader, &plain, json, &list)) {
        return false;
    }
    *(PhysdNames *)value = (PhysdNames){(const char *const *)list.items, list.count};
    return true;
}

static void write_names(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const PhysdNames *names = value;
    json_begin_array(json, key);
    for (uint32_t i = 0; i < names->count; i++) {
        json_string(json, NULL, names->items[i]);
    }
    json_end_array(json);
}

const Type rig_names_type = {.label = "array",
                             .size = sizeof(PhysdNames),
                             .read = read_names,
                             .write = write_names,
                             .element = &type_name};

static const char *const layer_names[] = {"body", "world", "other", "players", "mobs", "limb", NULL};
const Type rig_layer_type = {CHOICE(layer_names)};

static bool read_layers(Reader *reader, const Field *field, cJSON *json, void *value) {
    List list;
    if (!list_read(reader, field, json, &list)) {
        return false;
    }
    uint32_t *layers = value;
    *layers = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        *layers |= 1U << ((const int *)list.items)[i];
    }
    return true;
}

static void write_layers(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    json_begin_array(json, key);
    for (int layer = 0; layer < PHYSD_LAYER_COUNT; layer++) {
        if (*(const uint32_t *)value >> layer & 1) {
            json_string(json, NULL, layer_names[layer]);
        }
    }
    json_end_array(json);
}

const Type rig_layers_type = {.label = "array",
                              .size = sizeof(uint32_t),
                              .read = read_layers,
                              .write = write_layers,
                              .element = &rig_layer_type};

static bool is_group(const RigSection *section, const cJSON *member) {
    for (const char *const *group = section->groups; group && *group; group++) {
        if (name_equals(*group, member->string) && cJSON_IsObject(member)) {
            return true;
        }
    }
    return false;
}

// A key that is there already stays twice, for whoever reads the copy to refuse.
static bool add_respelled(const RigSection *section, cJSON *part, const char *key, const cJSON *member) {
    const Field *field = field_find(section->type->fields, name_equals(key, "bone") ? "bones" : key, NULL);
    cJSON *copy = cJSON_Duplicate(member, true);
    if (!cJSON_AddItemToObject(part, field ? field->name : key, copy)) {
        cJSON_Delete(copy);
        return false;
    }
    if (field && field->offset == offsetof(RigPartSpec, part.preset) && cJSON_IsString(copy)) {
        for (char *hyphen = copy->valuestring; (hyphen = strchr(hyphen, '-'));) {
            *hyphen = '_';
        }
    }
    return true;
}

cJSON *rig_part_respell(Reader *reader, const RigSection *section, const cJSON *part) {
    if (!cJSON_IsObject(part)) {
        schema_refuse(reader, "an object", part);
        return NULL;
    }
    cJSON *copy = schema_keep_tree(reader, cJSON_CreateObject());
    bool whole = copy != NULL;
    for (const cJSON *member = part->child; whole && member; member = member->next) {
        if (!is_group(section, member)) {
            whole = add_respelled(section, copy, member->string, member);
            continue;
        }
        for (const cJSON *inner = member->child; whole && inner; inner = inner->next) {
            char key[128];
            snprintf(key, sizeof key, "%.60s_%.60s", member->string, inner->string);
            whole = add_respelled(section, copy, key, inner);
        }
    }
    return whole || fault_no_memory(reader->fault) ? copy : NULL;
}

static bool read_member(Reader *reader, const Field *field, cJSON *member, RigPartSpec *spec) {
    void *value = (char *)spec + field->offset;
    mark_given(spec, value);
    return cJSON_IsNull(member) || field->type->read(reader, field, member, value) ||
           fault_in_key(reader->fault, field->name);
}

bool rig_part_check_member(Reader *reader, const RigSection *section, const cJSON *part, cJSON *member) {
    const Field *field = field_find(section->type->fields, member->string, reader->fault);
    if (field && json_member(part, field->name) != member) {
        return fault_set(reader->fault, FAULT_INVALID, field->name, "given twice");
    }
    return field && read_member(reader, field, member, &(RigPartSpec){0});
}

bool rig_part_read(Reader *reader, const RigSection *section, cJSON *json, PhysdRigPart *part) {
    const Field *fields = section->type->fields;
    RigPartSpec spec = {0};
    cJSON *preset = json_member(json, "preset");
    if (preset && !read_member(reader, field_find(fields, "preset", NULL), preset, &spec)) {
        return false;
    }
    spec.part = physd_rig_part_default(section->kind, spec.part.preset);
    spec.part.name = json->string;
    if (section->kind == PHYSD_RIG_SPRING) {
        spec.part.bones = (PhysdNames){(const char *const *)&json->string, 1};
    }
    for (const Field *field = fields; field->name; field++) {
        cJSON *member = json_member(json, field->name);
        if (!member && field->flags & FIELD_REQUIRED) {
            return fault_set(reader->fault, FAULT_INVALID, field->name, "is required (%s)",
                             field->type->label);
        }
        if (member && !read_member(reader, field, member, &spec)) {
            return false;
        }
    }
    bool finished = !section->type->finish || section->type->finish(reader, &spec);
    *part = spec.part;
    return finished;
}

static bool names_equal(const PhysdNames *a, const PhysdNames *b) {
    bool equal = a->count == b->count;
    for (uint32_t i = 0; equal && i < a->count; i++) {
        equal = strcmp(a->items[i], b->items[i]) == 0;
    }
    return equal;
}

void rig_part_write(JsonWriter *json, const PhysdRigPart *part) {
    const Field *fields = rig_sections[part->kind]->type->fields;
    RigPartSpec spec = {.part = *part}, usual = {.part = physd_rig_part_default(part->kind, part->preset)};
    usual.part.preset = 0;
    usual.part.links = part->link_count == 0 ? part->links : NULL;
    for (const Field *field = fields; field->name; field++) {
        void *own = (char *)&spec + field->offset, *other = (char *)&usual + field->offset;
        if (field->type == &rig_names_type && names_equal(own, other)) {
            memcpy(other, own, field->size);
        }
    }
    json_begin_object(json, part->kind == PHYSD_RIG_RAGDOLL ? ragdoll_section.key : part->name);
    record_write(json, fields, &spec, &usual);
    json_end_object(json);
}
