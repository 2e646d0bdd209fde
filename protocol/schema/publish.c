// JSON Schema and documentation, made from tables of fields.
#include "protocol/schema/publish.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FIELDS = 128, // of one record, with its inline ones
    MAX_TYPES = 256,  // of record, in one document
};

// A record's fields with those of its inline records, each with its default.
typedef struct Rows {
    struct Row {
        const Field *field;
        const void *initial; // NULL if it has none
        bool required;
        bool patch;
    } rows[MAX_FIELDS];
    size_t count;
    void *defaults;
} Rows;

static bool is_listed(const Rows *rows, const char *name) {
    for (size_t i = 0; i < rows->count; i++) {
        if (strcmp(rows->rows[i].field->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_default(const Field *field, const char *record) {
    if (!record || !field->type->write || field->flags & (FIELD_REQUIRED | FIELD_OPTIONAL)) {
        return false;
    }
    bool text = field->type == &type_string || field->type == &type_name;
    return !text || *(const char *const *)(record + field->offset);
}

// `flags` are those of the inline field that holds these.
static void gather(Rows *rows, const Field *fields, const char *record, unsigned flags, unsigned style) {
    for (const Field *field = fields; field && field->name && rows->count < MAX_FIELDS; field++) {
        if (!(field->flags & FIELD_INLINE) && !is_listed(rows, field->name)) {
            bool required = style & SCHEMA_RESULT ? !((field->flags | flags) & FIELD_OPTIONAL)
                                                  : field->flags & flags & FIELD_REQUIRED;
            rows->rows[rows->count++] =
                (struct Row){field, has_default(field, record) ? record + field->offset : NULL, required,
                             flags & FIELD_PATCH};
        }
    }
    for (const Field *field = fields; field && field->name; field++) {
        if (field->flags & FIELD_INLINE) {
            unsigned inner = (field->flags & flags & FIELD_REQUIRED) |
                             ((field->flags | flags) & (FIELD_PATCH | FIELD_OPTIONAL));
            gather(rows, field->type->fields,
                   record && !(inner & FIELD_PATCH) ? record + field->offset : NULL, inner, style);
        }
    }
}

static void rows_init(Rows *rows, const Type *type, unsigned style, Buffer *output) {
    rows->count = 0;
    rows->defaults = NULL;
    if (!(style & SCHEMA_RESULT) && type->read == record_read) {
        rows->defaults = malloc(type->size);
        output->failed |= !rows->defaults;
    }
    if (rows->defaults) {
        record_init(type, rows->defaults);
    }
    gather(rows, type->fields, rows->defaults, FIELD_REQUIRED, style);
}

static const char *topic_of(const Type *type) {
    return type->element ? type->element->topic : type->topic;
}

static void publish_record(JsonWriter *json, const Type *type, const Field *extra, unsigned style);

// The forms that a type is read from beyond its usual one. Returns false for one that has no others.
static bool publish_all_forms(JsonWriter *json, const Type *type) {
    bool triple = type == &type_vec3 || type == &type_point || type == &type_direction || type == &type_axes;
    bool vector = triple || type == &type_quat || strcmp(type->label, type_vec3.label) == 0;
    if (!vector && type != &type_names) {
        return false;
    }
    json_begin_array(json, "type");
    json_string(json, NULL, "array");
    json_string(json, NULL, vector ? "object" : "string");
    json_end_array(json);
    json_begin_object(json, "items");
    json_string(json, "type", !vector ? "string" : type == &type_axes ? "boolean" : "number");
    json_end_object(json);
    if (triple || type == &type_quat) {
        json_uint(json, "minItems", triple ? 3 : 4);
        json_uint(json, "maxItems", triple ? 3 : 4);
    }
    return true;
}

// The members that say what a value is. A record that holds its own kind is not spelled out again.
static void publish_type(JsonWriter *json, const Type *type, const Type *holder, unsigned style) {
    bool outline = style & SCHEMA_BRIEF && style & SCHEMA_RESULT;
    if (style & SCHEMA_DOCUMENT && publish_all_forms(json, type)) {
        return;
    }
    static const char array[] = "\"type\":\"array\"";
    if (outline && (type->element || (type->schema && strncmp(type->schema, array, strlen(array)) == 0))) {
        json_string(json, "type", "array");
    } else if (type->schema) {
        if (type->schema[0]) {
            json_raw(json, NULL, type->schema, strlen(type->schema));
        }
    } else if (type->choices) {
        json_string(json, "type", "string");
        if (!outline) {
            json_begin_array(json, "enum");
            for (const char *const *choice = type->choices; *choice; choice++) {
                json_string(json, NULL, *choice);
            }
            json_end_array(json);
        }
    } else if (type->element) {
        json_string(json, "type", "array");
        json_begin_object(json, "items");
        publish_type(json, type->element, holder, style);
        json_end_object(json);
    } else if (type->topic && style & SCHEMA_DOCUMENT) {
        json_format(json, "$ref", "#/$defs/%s", type->topic);
    } else if (outline || type == holder || (type->topic && style & SCHEMA_BRIEF)) {
        json_string(json, "type", "object");
    } else {
        publish_record(json, type, NULL, style);
    }
}

static void publish_description(JsonWriter *json, const struct Row *row, unsigned style) {
    const Field *field = row->field;
    const char *topic = style & (SCHEMA_RESULT | SCHEMA_DOCUMENT) ? NULL : topic_of(field->type);
    if (!field->about || (style & SCHEMA_BRIEF && (style & SCHEMA_RESULT || row->patch))) {
        return;
    }
    Buffer text = {0};
    buffer_printf(&text, field->unit ? "%s (%s)" : "%s%s", field->about, field->unit ? field->unit : "");
    if (topic) {
        buffer_printf(&text, "; see describe \"%s\"", topic);
    }
    json_take_string(json, "description", &text);
}

static void publish_range(JsonWriter *json, const Field *field) {
    if (field->type->element) {
        if (field->min > 0) {
            json_double(json, "minItems", field->min);
        }
        if (field->max > 0) {
            json_double(json, "maxItems", field->max);
        }
    } else if (field->type->set && field->min != field->max) {
        json_double(json, field->flags & FIELD_ABOVE_MIN ? "exclusiveMinimum" : "minimum", field->min);
        json_double(json, "maximum", field->max);
    }
}

static void publish_field(JsonWriter *json, const struct Row *row, const Type *holder, unsigned style) {
    const Field *field = row->field;
    if (style & SCHEMA_DOCUMENT) {
        json_new_line(json, 2);
    }
    json_begin_object(json, field->name);
    if (field->flags & FIELD_NULLABLE && style & SCHEMA_RESULT) {
        json_begin_array(json, "anyOf");
        json_begin_object(json, NULL);
        publish_type(json, field->type, holder, style);
        json_end_object(json);
        json_raw(json, NULL, "{\"type\":\"null\"}", 15);
        json_end_array(json);
    } else {
        publish_type(json, field->type, holder, style);
    }
    publish_description(json, row, style);
    if (!(style & SCHEMA_RESULT) && !(style & SCHEMA_BRIEF && row->patch)) {
        publish_range(json, field);
    }
    if (row->initial) {
        field->type->write(json, "default", field, row->initial);
    }
    json_end_object(json);
}

static void publish_record(JsonWriter *json, const Type *type, const Field *extra, unsigned style) {
    Rows rows;
    rows_init(&rows, type, style, json->buffer);
    gather(&rows, extra, NULL, FIELD_REQUIRED, style);
    json_string(json, "type", "object");
    if (style & SCHEMA_DOCUMENT) {
        json_bool(json, "additionalProperties", false);
    }
    json_begin_object(json, "properties");
    bool any_required = false;
    for (size_t i = 0; i < rows.count; i++) {
        publish_field(json, &rows.rows[i], type, style);
        any_required |= rows.rows[i].required;
    }
    json_end_object(json);
    if (any_required && !(style & SCHEMA_BRIEF && style & SCHEMA_RESULT)) {
        json_begin_array(json, "required");
        for (size_t i = 0; i < rows.count; i++) {
            if (rows.rows[i].required) {
                json_string(json, NULL, rows.rows[i].field->name);
            }
        }
        json_end_array(json);
    }
    free(rows.defaults);
}

void schema_publish(JsonWriter *json, const char *key, const Type *type, const Field *extra, unsigned style) {
    json_begin_object(json, key);
    publish_record(json, type, extra, style);
    json_end_object(json);
}

// The types that a document reaches.
typedef struct Reached {
    const Type *types[MAX_TYPES];
    size_t count;
} Reached;

// Only records are listed, and a part once, though it may have several types.
static void reach(Reached *reached, const Type *type, bool inlined) {
    type = type->element ? type->element : type;
    if (!type->fields || type->schema) {
        return;
    }
    for (size_t i = 0; i < reached->count && !inlined; i++) {
        const char *topic = reached->types[i]->topic;
        if (reached->types[i] == type || (topic && type->topic && strcmp(topic, type->topic) == 0)) {
            return;
        }
    }
    if (!inlined && reached->count < MAX_TYPES) {
        reached->types[reached->count++] = type;
    }
    for (const Field *field = type->fields; field->name; field++) {
        reach(reached, field->type, field->flags & FIELD_INLINE);
    }
}

void schema_publish_document(Buffer *text, const Type *type) {
    JsonWriter json = {.buffer = text};
    Reached reached = {0};
    reach(&reached, type, false);
    json_begin_object(&json, NULL);
    json_string(&json, "$schema", "https://json-schema.org/draft/2020-12/schema");
    json_format(&json, "title", "physd %s", type->topic);
    json_format(&json, "$ref", "#/$defs/%s", type->topic);
    json_begin_object(&json, "$defs");
    for (size_t i = 0; i < reached.count; i++) {
        if (reached.types[i]->topic) {
            json_new_line(&json, 1);
            schema_publish(&json, reached.types[i]->topic, reached.types[i], NULL, SCHEMA_DOCUMENT);
        }
    }
    json_end_object(&json);
    json_end_object(&json);
    buffer_append_text(text, "\n");
}

static void put_type(Buffer *text, const Type *type, unsigned style, bool markdown) {
    if (type->element) {
        buffer_append_text(text, "array of ");
        put_type(text, type->element, style, markdown);
    } else if (type->topic && !(style & SCHEMA_RESULT)) {
        buffer_printf(text, markdown ? "[%s](#%s)" : "%s", type->topic, type->topic);
    } else if (type->choices) {
        for (const char *const *choice = type->choices; *choice; choice++) {
            buffer_printf(text, markdown ? "%s`%s`" : "%s%s", choice == type->choices ? "" : ", ", *choice);
        }
    } else {
        buffer_append_text(text, type->label);
    }
}

static void put_number(Buffer *text, const char *before, double number) {
    buffer_append_text(text, before);
    json_double(&(JsonWriter){.buffer = text}, NULL, number);
}

static void put_meaning(Buffer *text, const struct Row *row, unsigned style) {
    const Field *field = row->field;
    buffer_append_text(text, field->about ? field->about : "");
    if (field->unit) {
        buffer_printf(text, " (%s)", field->unit);
    }
    if (style & SCHEMA_RESULT) {
        return;
    }
    if (field->max > field->min) {
        put_number(text, field->flags & FIELD_ABOVE_MIN ? "; above " : "; ", field->min);
        put_number(text, field->flags & FIELD_ABOVE_MIN ? ", at most " : " to ", field->max);
        buffer_append_text(text, field->type->element ? " items" : "");
    }
    if (row->initial) {
        buffer_append_text(text, "; default ");
        field->type->write(&(JsonWriter){.buffer = text}, NULL, field, row->initial);
    }
    buffer_append_text(text, row->required ? "; required" : "");
}

static void put_rows(Buffer *text, const Type *type, const char *parent, unsigned style, bool markdown) {
    Rows rows;
    rows_init(&rows, type, style, text);
    for (size_t i = 0; i < rows.count; i++) {
        const Field *field = rows.rows[i].field;
        buffer_printf(text, markdown ? "| `%s%s` | " : "  %s%s: ", parent, field->name);
        put_type(text, field->type, style, markdown);
        buffer_append_text(text, markdown ? " | " : "\n      ");
        put_meaning(text, &rows.rows[i], style);
        buffer_append_text(text, markdown ? " |\n" : "\n");

        const Type *nested = field->type->element ? field->type->element : field->type;
        if (nested->fields && (!nested->topic || style & SCHEMA_RESULT)) {
            Buffer path = {0};
            buffer_printf(&path, "%s%s%s.", parent, field->name, field->type->element ? "[]" : "");
            put_rows(text, nested, buffer_text(&path), style, markdown);
            buffer_free(&path);
        }
    }
    free(rows.defaults);
}

void schema_publish_rows(Buffer *text, const Type *type, unsigned style, bool markdown) {
    buffer_append_text(text, markdown ? "| Field | Type | Meaning |\n|---|---|---|\n" : "");
    put_rows(text, type, "", style, markdown);
}
