// The types that hold one value: booleans, numbers, strings and choices.
#include "protocol/schema/schema.h"

#include "protocol/base/names.h"
#include "protocol/json/number.h"
#include "protocol/json/reader.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MAX_EXACT_INTEGER 9007199254740991.0 // 2^53 - 1: beyond it, JSON numbers skip integers

typedef struct NumberText {
    char text[NUMBER_BYTES + 1];
} NumberText;

static NumberText spell(double number) {
    NumberText spelled = {"infinity"};
    if (isfinite(number)) {
        spelled.text[number_format_double(spelled.text, number)] = '\0';
    }
    return spelled;
}

bool schema_refuse(Reader *reader, const char *expected, const cJSON *json) {
    Fault *fault = reader->fault;
    fault_set(fault, FAULT_INVALID, NULL, "must be %s, got ", expected);
    if (cJSON_IsString(json)) {
        return fault_append(fault, "the string \"%.64s\"", json->valuestring);
    }
    if (cJSON_IsArray(json)) {
        return fault_append(fault, "an array of %d", cJSON_GetArraySize(json));
    }
    return fault_append(fault, "%s",
                        cJSON_IsNumber(json) ? spell(json->valuedouble).text : json_kind_name(json));
}

static bool refuse_range(Reader *reader, const Field *field, double number) {
    Fault *fault = reader->fault;
    fault_set(fault, FAULT_INVALID, NULL, "must be ");
    if (!(field->flags & FIELD_ABOVE_MIN)) {
        fault_append(fault, "from %s to %s", spell(field->min).text, spell(field->max).text);
    } else if (number <= field->min) {
        fault_append(fault, "above %s", spell(field->min).text);
    } else {
        fault_append(fault, "at most %s", spell(field->max).text);
    }
    return fault_append(fault, ", got %s", spell(number).text);
}

bool schema_read_number(Reader *reader, const Field *field, const cJSON *json, double *number) {
    if (!cJSON_IsNumber(json) || !isfinite(json->valuedouble)) {
        return schema_refuse(reader, "a finite number", json);
    }
    *number = json->valuedouble;
    bool low = field->flags & FIELD_ABOVE_MIN ? *number <= field->min : *number < field->min;
    return field->min == field->max || (!low && *number <= field->max) ||
           refuse_range(reader, field, *number);
}

static void set_bool(void *value, double number) {
    *(bool *)value = number != 0;
}

static void set_u32(void *value, double number) {
    *(uint32_t *)value = (uint32_t)(int64_t)number;
}

static void set_u64(void *value, double number) {
    *(uint64_t *)value = (uint64_t)number;
}

static void set_float(void *value, double number) {
    *(float *)value = (float)number;
}

static void set_double(void *value, double number) {
    *(double *)value = number;
}

void choice_set(void *value, double number) {
    *(int *)value = (int)number;
}

static bool read_bool(Reader *reader, const Field *field, cJSON *json, void *value) {
    field->type->set(value, cJSON_IsTrue(json));
    return cJSON_IsBool(json) || schema_refuse(reader, "true or false", json);
}

// A field with no range of its own has that of its C type.
static bool read_within(Reader *reader, const Field *field, cJSON *json, void *value, double min,
                        double max) {
    Field bounded = *field;
    if (field->min == field->max) {
        bounded.min = min;
        bounded.max = max;
    }
    double number = 0;
    if (!schema_read_number(reader, &bounded, json, &number)) {
        return false;
    }
    field->type->set(value, number);
    return true;
}

static bool read_whole(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (!cJSON_IsNumber(json) || floor(json->valuedouble) != json->valuedouble) {
        return schema_refuse(reader, "a whole number", json);
    }
    return read_within(reader, field, json, value, field->type == &type_bits ? -1 : 0,
                       field->type == &type_u64 ? MAX_EXACT_INTEGER : UINT32_MAX);
}

static bool read_float(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (!read_within(reader, field, json, value, -FLT_MAX, FLT_MAX)) {
        return false;
    }
    bool vanished = field->flags & FIELD_ABOVE_MIN && *(float *)value <= field->min;
    return !vanished || schema_refuse(reader, "large enough for a 32-bit float", json);
}

static bool read_double(Reader *reader, const Field *field, cJSON *json, void *value) {
    return schema_read_number(reader, field, json, value);
}

static bool read_string(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (!cJSON_IsString(json)) {
        return schema_refuse(reader, "a string", json);
    }
    *(const char **)value = json->valuestring;
    size_t length = field->type == &type_name ? strlen(json->valuestring) : 1;
    return (length >= 1 && length <= PHYSD_MAX_NAME_BYTES) ||
           fault_set(reader->fault, FAULT_INVALID, NULL, "must be from 1 to %d bytes long, got %zu",
                     PHYSD_MAX_NAME_BYTES, length);
}

static bool read_names(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (!cJSON_IsString(json)) {
        return list_read(reader, field, json, value);
    }
    List *list = value;
    *list = (List){schema_alloc(reader, 1, sizeof(char *)), 1};
    return list->items && schema_read(reader, &type_name, json, list->items);
}

static bool read_tree(Reader *reader, const Field *field, cJSON *json, void *value) {
    *(cJSON **)value = json;
    return field->type == &type_any || cJSON_IsObject(json) || schema_refuse(reader, "an object", json);
}

bool choice_read(Reader *reader, const Field *field, cJSON *json, void *value) {
    const char *const *choices = field->type->choices;
    for (int i = 0; cJSON_IsString(json) && choices[i]; i++) {
        if (name_equals(choices[i], json->valuestring)) {
            choice_set(value, i);
            return true;
        }
    }
    Suggestion suggestion = {.wanted = cJSON_IsString(json) ? json->valuestring : ""};
    for (int i = 0; choices[i]; i++) {
        suggestion_offer(&suggestion, choices[i]);
    }
    Fault list;
    fault_set(&list, FAULT_INVALID, NULL, "one of %s", suggestion.known);
    schema_refuse(reader, list.reason, json);
    return suggestion.nearest && fault_append(reader->fault, "; did you mean \"%s\"?", suggestion.nearest);
}

void choice_write(JsonWriter *json, const char *key, const Field *field, const void *value) {
    json_string(json, key, field->type->choices[*(const int *)value]);
}

static void write_scalar(JsonWriter *json, const char *key, const Field *field, const void *value) {
    const Type *type = field->type;
    if (type == &type_bool) {
        json_bool(json, key, *(const bool *)value);
    } else if (type == &type_float) {
        json_float(json, key, *(const float *)value);
    } else if (type == &type_double) {
        json_double(json, key, *(const double *)value);
    } else if (type->read == read_string) {
        json_string(json, key, *(const char *const *)value);
    } else {
        json_uint(json, key, type == &type_u64 ? *(const uint64_t *)value : *(const uint32_t *)value);
    }
}

#define SCALAR(name, Value, reader, setter)                                                          \
    {                                                                                                \
        .label = (name), .schema = "\"type\":\"" name "\"", .size = sizeof(Value), .read = (reader), \
        .write = write_scalar, .set = (setter)                                                       \
    }

const Type type_bool = SCALAR("boolean", bool, read_bool, set_bool);
const Type type_u32 = SCALAR("integer", uint32_t, read_whole, set_u32);
const Type type_bits = SCALAR("integer", uint32_t, read_whole, set_u32);
const Type type_u64 = SCALAR("integer", uint64_t, read_whole, set_u64);
const Type type_float = SCALAR("number", float, read_float, set_float);
const Type type_double = SCALAR("number", double, read_double, set_double);
const Type type_string = SCALAR("string", char *, read_string, NULL);
const Type type_name = SCALAR("string", char *, read_string, NULL);
const Type type_names = {.label = "array", .size = sizeof(List), .read = read_names, .element = &type_name};
const Type type_any = {.label = "any", .schema = "", .size = sizeof(cJSON *), .read = read_tree};
const Type type_object = {
    .label = "object", .schema = "\"type\":\"object\"", .size = sizeof(cJSON *), .read = read_tree};
const Type type_hash = {.label = "16 hex digits", .schema = "\"type\":\"string\""};

static bool read_flag(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    *(uint32_t *)value = cJSON_IsTrue(json) ? 1 : 0;
    return cJSON_IsBool(json) || schema_refuse(reader, "true or false", json);
}

static void write_flag(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    json_bool(json, key, *(const uint32_t *)value != 0);
}

const Type type_flag = {.label = "boolean",
                        .schema = "\"type\":\"boolean\"",
                        .size = sizeof(uint32_t),
                        .read = read_flag,
                        .write = write_flag};
