// Reading, merging and writing records and lists.
#include "protocol/schema/schema.h"

#include "protocol/base/names.h"
#include "protocol/json/reader.h"

#include <string.h>

static void *member_of(const void *record, const Field *field) {
    return (char *)record + field->offset;
}

bool is_given(const void *record, const void *member) {
    size_t offset = (size_t)((const char *)member - (const char *)record);
    return ((const Given *)record)->bits[offset / 8] >> offset % 8 & 1;
}

static bool has(const void *record, const Field *field) {
    return is_given(record, member_of(record, field));
}

void mark_given(void *record, const void *member) {
    size_t offset = (size_t)((const char *)member - (const char *)record);
    ((Given *)record)->bits[offset / 8] |= (uint8_t)(1U << offset % 8);
}

void record_init(const Type *type, void *record) {
    memset(record, 0, type->size);
    if (type->defaults) {
        type->defaults(record);
    }
    for (const Field *field = type->fields; field->name; field++) {
        if (field->flags & FIELD_INLINE) {
            record_init(field->type, member_of(record, field));
        } else if (field->initial != 0) {
            field->type->set(member_of(record, field), field->initial);
        }
    }
}

// The field that a key goes to: a record's own hide those of the records inline in it.
static const Field *field_reached(const Field *fields, const char *name) {
    const Field *found = field_find(fields, name, NULL);
    for (const Field *field = fields; !found && field->name; field++) {
        found = field->flags & FIELD_INLINE ? field_reached(field->type->fields, name) : NULL;
    }
    return found;
}

static void offer_names(Suggestion *suggestion, const Field *outermost, const Field *fields) {
    for (const Field *field = fields; field->name; field++) {
        if (field->flags & FIELD_INLINE) {
            offer_names(suggestion, outermost, field->type->fields);
        } else if (field_reached(outermost, field->name) == field) {
            suggestion_offer(suggestion, field->name);
        }
    }
}

static bool refuse_unknown(const Field *fields, const char *name, const char *path, Fault *fault) {
    Suggestion suggestion = {.wanted = name};
    offer_names(&suggestion, fields, fields);
    fault_set(fault, FAULT_INVALID, NULL, path ? "unknown field" : "unknown field \"%.64s\"", name);
    suggestion_append(&suggestion, fault);
    return path && fault_in_key(fault, path);
}

const Field *field_find(const Field *fields, const char *name, Fault *fault) {
    // Declared names start with a letter, so most are ruled out by the first.
    char first = (char)(name[strspn(name, "_")] | 0x20);
    for (const Field *field = fields; field->name; field++) {
        if (field->name[0] == first && !(field->flags & FIELD_INLINE) && name_equals(field->name, name)) {
            return field;
        }
    }
    if (fault) {
        refuse_unknown(fields, name, NULL, fault);
    }
    return NULL;
}

static bool read_field(Reader *reader, const Field *field, cJSON *json, void *record) {
    if (has(record, field)) {
        return fault_set(reader->fault, FAULT_INVALID, field->name,
                         "given twice, the second time as \"%.64s\"", json->string);
    }
    mark_given(record, member_of(record, field));
    if (reader->patch && cJSON_IsNull(json) && !(field->flags & FIELD_REQUIRED)) {
        return true;
    }
    Reader inner = *reader;
    inner.patch |= (field->flags & FIELD_PATCH) != 0;
    return field->type->read(&inner, field, json, member_of(record, field)) ||
           fault_in_key(reader->fault, field->name);
}

typedef enum Outcome { MEMBER_UNKNOWN, MEMBER_READ, MEMBER_REFUSED } Outcome;

static Outcome read_member(Reader *reader, const Field *fields, cJSON *json, void *record) {
    const Field *own = field_find(fields, json->string, NULL);
    if (own) {
        return read_field(reader, own, json, record) ? MEMBER_READ : MEMBER_REFUSED;
    }
    for (const Field *field = fields; field->name; field++) {
        if (field->flags & FIELD_INLINE) {
            Reader inner = *reader;
            inner.patch |= (field->flags & FIELD_PATCH) != 0;
            Outcome outcome = read_member(&inner, field->type->fields, json, member_of(record, field));
            if (outcome != MEMBER_UNKNOWN) {
                mark_given(record, member_of(record, field));
                return outcome;
            }
        }
    }
    return MEMBER_UNKNOWN;
}

// An inline record is finished only if it is required, or some of it was given.
static bool finish_record(Reader *reader, const Type *type, void *record) {
    for (const Field *field = type->fields; field->name; field++) {
        bool required = field->flags & FIELD_REQUIRED;
        if (field->flags & FIELD_INLINE) {
            Reader inner = *reader;
            inner.patch |= (field->flags & FIELD_PATCH) != 0;
            if ((required || has(record, field)) &&
                !finish_record(&inner, field->type, member_of(record, field))) {
                return false;
            }
        } else if (required && !has(record, field)) {
            return fault_set(reader->fault, FAULT_INVALID, field->name, "is required (%s)",
                             field->type->label);
        }
    }
    return !type->finish || type->finish(reader, record);
}

bool record_read(Reader *reader, const Field *field, cJSON *json, void *value) {
    const Type *type = field->type;
    if (json && !cJSON_IsObject(json)) {
        return schema_refuse(reader, "an object", json);
    }
    record_init(type, value);
    Reader inner = *reader;
    inner.object = json;
    for (cJSON *member = json ? json->child : NULL; member; member = member->next) {
        Outcome outcome = read_member(&inner, type->fields, member, value);
        if (outcome != MEMBER_READ) {
            return outcome == MEMBER_UNKNOWN &&
                   refuse_unknown(type->fields, member->string, member->string, reader->fault);
        }
    }
    return finish_record(&inner, type, value);
}

bool schema_read(Reader *reader, const Type *type, cJSON *json, void *value) {
    return type->read(reader, &(Field){.type = type}, json, value);
}

void *schema_alloc(Reader *reader, size_t count, size_t size) {
    void *items = arena_alloc(reader->arena, count, size);
    if (!items) {
        fault_no_memory(reader->fault);
    }
    return items;
}

static void delete_tree(void *tree) {
    cJSON_Delete(tree);
}

cJSON *schema_keep_tree(Reader *reader, cJSON *tree) {
    if (!tree || !arena_defer(reader->arena, delete_tree, tree)) {
        fault_no_memory(reader->fault);
        return NULL;
    }
    return tree;
}

bool schema_check_length(Reader *reader, const Field *field, const cJSON *json, uint32_t *count) {
    if (!cJSON_IsArray(json)) {
        return schema_refuse(reader, "an array", json);
    }
    *count = (uint32_t)cJSON_GetArraySize(json);
    if (*count < field->min) {
        return fault_set(reader->fault, FAULT_INVALID, NULL, "must have at least %.0f item%s, got %u",
                         field->min, field->min == 1 ? "" : "s", *count);
    }
    return field->max == 0 || *count <= field->max ||
           fault_set(reader->fault, FAULT_LIMIT, NULL, "must have at most %.0f items, got %u", field->max,
                     *count);
}

bool list_read(Reader *reader, const Field *field, cJSON *json, void *value) {
    List *list = value;
    const Type *element = field->type->element;
    if (!schema_check_length(reader, field, json, &list->count) ||
        !(list->items = schema_alloc(reader, list->count, element->size))) {
        return false;
    }
    Reader inner = *reader;
    inner.patch = false; // an array replaces, so its items are whole
    size_t index = 0;
    for (cJSON *item = json->child; item; item = item->next, index++) {
        if (!schema_read(&inner, element, item, (char *)list->items + index * element->size)) {
            return fault_in_index(reader->fault, index);
        }
    }
    return true;
}

void record_merge(const Field *fields, void *record, const void *patch) {
    for (const Field *field = fields; field->name; field++) {
        if (!(field->flags & FIELD_INLINE) && has(patch, field)) {
            memcpy(member_of(record, field), member_of(patch, field), field->size);
        }
    }
}

const Field *record_first_given(const Field *fields, const void *record) {
    for (const Field *field = fields; field->name; field++) {
        if (has(record, field)) {
            return field->flags & FIELD_INLINE
                       ? record_first_given(field->type->fields, member_of(record, field))
                       : field;
        }
    }
    return NULL;
}

void record_write(JsonWriter *json, const Field *fields, const void *record, const void *usual) {
    for (const Field *field = fields; field->name; field++) {
        const void *value = member_of(record, field);
        if (field->type->write && !(field->flags & (FIELD_INLINE | FIELD_INPUT_ONLY)) &&
            (!usual || memcmp(value, member_of(usual, field), field->size) != 0)) {
            field->type->write(json, field->name, field, value);
        }
    }
}

void record_write_object(JsonWriter *json, const char *key, const Field *fields, const void *record) {
    json_begin_object(json, key);
    record_write(json, fields, record, NULL);
    json_end_object(json);
}
