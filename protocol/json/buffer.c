// A growable run of bytes.
#include "protocol/json/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 }; // bytes: holds most replies

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (buffer->data && extra <= buffer->capacity - buffer->size) {
        return buffer->data + buffer->size;
    }
    size_t doubled = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
    size_t capacity = buffer->size + extra > doubled ? buffer->size + extra : doubled;
    char *data = buffer->failed || extra > SIZE_MAX / 4 ? NULL : realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

bool buffer_grow(Buffer *buffer, size_t size) {
    char *room = size > buffer->size ? buffer_reserve(buffer, size - buffer->size) : NULL;
    if (room) {
        memset(room, 0, size - buffer->size);
        buffer->size = size;
    }
    return buffer->size >= size;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    char *end = size ? buffer_reserve(buffer, size) : NULL;
    if (end) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    buffer_vprintf(buffer, format, values);
    va_end(values);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list values) {
    char *text = NULL;
    int size = vasprintf(&text, format, values);
    if (size < 0) {
        buffer->failed = true;
        return;
    }
    buffer_append(buffer, text, (size_t)size);
    free(text);
}

void buffer_truncate(Buffer *buffer, size_t size) {
    buffer->size = size;
    buffer->failed = false;
}

void buffer_consume(Buffer *buffer, size_t size) {
    buffer->size -= size;
    if (size > 0 && buffer->size > 0) {
        memmove(buffer->data, buffer->data + size, buffer->size);
    }
}

const char *buffer_text(Buffer *buffer) {
    char *end = buffer_reserve(buffer, 1);
    if (!end || buffer->failed) {
        return "";
    }
    *end = '\0';
    return buffer->data;
}
