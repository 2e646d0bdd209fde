// Writes JSON on one line, straight into a buffer: `JsonWriter json = {.buffer = &buffer};`.
// Each function takes the member's key, or NULL for an array's element or the root, and places the commas.
#ifndef PROTOCOL_JSON_WRITER_H
#define PROTOCOL_JSON_WRITER_H

#include "physd/base.h"
#include "protocol/json/buffer.h"

#include <cJSON.h>

typedef struct JsonWriter {
    Buffer *buffer;
    bool after_value; // the next value needs a comma
} JsonWriter;

void json_begin_object(JsonWriter *json, const char *key);
void json_end_object(JsonWriter *json);
void json_begin_array(JsonWriter *json, const char *key);
void json_end_array(JsonWriter *json);

void json_null(JsonWriter *json, const char *key);
void json_bool(JsonWriter *json, const char *key, bool value);
void json_int(JsonWriter *json, const char *key, int64_t value);
void json_uint(JsonWriter *json, const char *key, uint64_t value);

// The shortest form that reads back to the same bits. What is not finite is written as null.
void json_double(JsonWriter *json, const char *key, double value);
void json_float(JsonWriter *json, const char *key, float value);

// NULL is written as null, and a byte that is not UTF-8 as U+FFFD.
void json_string(JsonWriter *json, const char *key, const char *text);
void json_string_sized(JsonWriter *json, const char *key, const char *text, size_t size);
__attribute__((format(printf, 3, 4))) void json_format(JsonWriter *json, const char *key, const char *format,
                                                       ...);

// A string that was put together in another buffer, which this frees. Its failure carries over.
void json_take_string(JsonWriter *json, const char *key, Buffer *text);

// A string of 16 hex digits.
void json_hash(JsonWriter *json, const char *key, uint64_t hash);
void json_base64(JsonWriter *json, const char *key, const void *bytes, size_t size);

void json_vec3(JsonWriter *json, const char *key, PhysdVec3 vector);
void json_point(JsonWriter *json, const char *key, PhysdPoint point);
void json_quat(JsonWriter *json, const char *key, PhysdQuat rotation);

// Text that is JSON already. With a size of 0 only the key is written, and the caller appends the value.
void json_raw(JsonWriter *json, const char *key, const char *text, size_t size);

// An array whose elements were written into another buffer. Its failure carries over.
void json_array_of(JsonWriter *json, const char *key, const Buffer *elements);

void json_tree(JsonWriter *json, const char *key, const cJSON *value);

// Starts the next value on a new, indented line: for files that people read.
void json_new_line(JsonWriter *json, int indent);

#endif
