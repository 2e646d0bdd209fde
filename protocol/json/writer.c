// Writing JSON into a buffer.
#include "protocol/json/writer.h"

#include "protocol/json/number.h"
#include "protocol/json/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <resolv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_char(Buffer *buffer, char character) {
    if (buffer->size < buffer->capacity || buffer_reserve(buffer, 1)) {
        buffer->data[buffer->size++] = character;
    }
}

static void put_escape(Buffer *buffer, unsigned char byte) {
    if (byte == '"' || byte == '\\') {
        put_char(buffer, '\\');
        put_char(buffer, (char)byte);
    } else if (byte == '\n') {
        buffer_append_text(buffer, "\\n");
    } else {
        buffer_printf(buffer, "\\u%04x", byte < 0x80 ? byte : 0xFFFDU);
    }
}

static void put_quoted(Buffer *buffer, const char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    put_char(buffer, '"');
    size_t start = 0;
    for (size_t i = 0; i < size;) {
        size_t plain = bytes[i] < 0x80
                           ? bytes[i] >= ' ' && bytes[i] != '"' && bytes[i] != '\\' && bytes[i] != 0x7F
                           : utf8_sequence_length(bytes + i, size - i);
        i += plain;
        if (plain == 0) {
            buffer_append(buffer, text + start, i - start);
            put_escape(buffer, bytes[i]);
            start = ++i;
        }
    }
    buffer_append(buffer, text + start, size - start);
    put_char(buffer, '"');
}

static void begin_value(JsonWriter *json, const char *key) {
    if (json->after_value) {
        put_char(json->buffer, ',');
    }
    if (key) {
        put_quoted(json->buffer, key, strlen(key));
        put_char(json->buffer, ':');
    }
    json->after_value = true;
}

static void open_bracket(JsonWriter *json, const char *key, char bracket) {
    begin_value(json, key);
    put_char(json->buffer, bracket);
    json->after_value = false;
}

void json_begin_object(JsonWriter *json, const char *key) {
    open_bracket(json, key, '{');
}

void json_end_object(JsonWriter *json) {
    put_char(json->buffer, '}');
    json->after_value = true;
}

void json_begin_array(JsonWriter *json, const char *key) {
    open_bracket(json, key, '[');
}

void json_end_array(JsonWriter *json) {
    put_char(json->buffer, ']');
    json->after_value = true;
}

void json_raw(JsonWriter *json, const char *key, const char *text, size_t size) {
    begin_value(json, key);
    buffer_append(json->buffer, text, size);
}

void json_null(JsonWriter *json, const char *key) {
    json_raw(json, key, "null", 4);
}

void json_bool(JsonWriter *json, const char *key, bool value) {
    json_raw(json, key, value ? "true" : "false", value ? 4 : 5);
}

void json_int(JsonWriter *json, const char *key, int64_t value) {
    char text[NUMBER_BYTES + 1] = "-";
    size_t sign = value < 0;
    uint64_t magnitude = sign ? 0 - (uint64_t)value : (uint64_t)value;
    json_raw(json, key, text, sign + number_format_uint(text + sign, magnitude));
}

void json_uint(JsonWriter *json, const char *key, uint64_t value) {
    char text[NUMBER_BYTES];
    json_raw(json, key, text, number_format_uint(text, value));
}

void json_double(JsonWriter *json, const char *key, double value) {
    char text[NUMBER_BYTES] = "null";
    json_raw(json, key, text, isfinite(value) ? number_format_double(text, value) : 4);
}

void json_float(JsonWriter *json, const char *key, float value) {
    char text[NUMBER_BYTES] = "null";
    json_raw(json, key, text, isfinite(value) ? number_format_float(text, value) : 4);
}

void json_string_sized(JsonWriter *json, const char *key, const char *text, size_t size) {
    begin_value(json, key);
    put_quoted(json->buffer, text, size);
}

void json_string(JsonWriter *json, const char *key, const char *text) {
    if (text) {
        json_string_sized(json, key, text, strlen(text));
    } else {
        json_null(json, key);
    }
}

void json_format(JsonWriter *json, const char *key, const char *format, ...) {
    va_list values;
    va_start(values, format);
    Buffer text = {0};
    buffer_vprintf(&text, format, values);
    va_end(values);
    json_take_string(json, key, &text);
}

void json_take_string(JsonWriter *json, const char *key, Buffer *text) {
    json_string(json, key, buffer_text(text));
    json->buffer->failed |= text->failed;
    buffer_free(text);
}

void json_hash(JsonWriter *json, const char *key, uint64_t hash) {
    char text[NUMBER_BYTES];
    json_raw(json, key, text, (size_t)snprintf(text, sizeof text, "\"%016" PRIx64 "\"", hash));
}

void json_base64(JsonWriter *json, const char *key, const void *bytes, size_t size) {
    json_raw(json, key, "\"", 1);
    size_t length = (size + 2) / 3 * 4;
    char *text = buffer_reserve(json->buffer, length + 1);
    if (text) {
        b64_ntop(bytes, size, text, length + 1);
        json->buffer->size += length;
    }
    put_char(json->buffer, '"');
}

static void write_floats(JsonWriter *json, const char *key, const float *values, int count) {
    json_begin_array(json, key);
    for (int i = 0; i < count; i++) {
        json_float(json, NULL, values[i]);
    }
    json_end_array(json);
}

void json_vec3(JsonWriter *json, const char *key, PhysdVec3 vector) {
    write_floats(json, key, (float[]){vector.x, vector.y, vector.z}, 3);
}

void json_quat(JsonWriter *json, const char *key, PhysdQuat rotation) {
    write_floats(json, key, (float[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
}

void json_point(JsonWriter *json, const char *key, PhysdPoint point) {
    json_begin_array(json, key);
    json_double(json, NULL, point.x);
    json_double(json, NULL, point.y);
    json_double(json, NULL, point.z);
    json_end_array(json);
}

void json_array_of(JsonWriter *json, const char *key, const Buffer *elements) {
    json_begin_array(json, key);
    buffer_append(json->buffer, elements->data, elements->size);
    json->buffer->failed |= elements->failed;
    json_end_array(json);
}

void json_tree(JsonWriter *json, const char *key, const cJSON *value) {
    bool object = cJSON_IsObject(value);
    if (object || cJSON_IsArray(value)) {
        open_bracket(json, key, object ? '{' : '[');
        for (const cJSON *item = value->child; item; item = item->next) {
            json_tree(json, object ? item->string : NULL, item);
        }
        (object ? json_end_object : json_end_array)(json);
    } else if (cJSON_IsNumber(value)) {
        json_double(json, key, value->valuedouble);
    } else if (cJSON_IsString(value)) {
        json_string(json, key, value->valuestring);
    } else if (cJSON_IsBool(value)) {
        json_bool(json, key, cJSON_IsTrue(value));
    } else {
        json_null(json, key);
    }
}

void json_new_line(JsonWriter *json, int indent) {
    begin_value(json, NULL);
    put_char(json->buffer, '\n');
    for (int i = 0; i < indent; i++) {
        put_char(json->buffer, ' ');
    }
    json->after_value = false;
}
