// A growable run of bytes. A zeroed one is empty and ready.
#ifndef PROTOCOL_JSON_BUFFER_H
#define PROTOCOL_JSON_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Buffer {
    char *data; // from malloc; not terminated unless buffer_text says so
    size_t size, capacity;
    bool failed; // an append found no memory and was dropped; check once, after the last
} Buffer;

void buffer_free(Buffer *buffer);

// Room for `extra` more bytes, which the caller fills and adds to `size`. NULL when memory runs out.
char *buffer_reserve(Buffer *buffer, size_t extra);

// Appends zeroes until it has at least this size. False when memory runs out.
bool buffer_grow(Buffer *buffer, size_t size);

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(Buffer *buffer, const char *text);
__attribute__((format(printf, 2, 3))) void buffer_printf(Buffer *buffer, const char *format, ...);

__attribute__((format(printf, 2, 0))) void buffer_vprintf(Buffer *buffer, const char *format, va_list values);

// Goes back to an earlier size, and forgets a failure.
void buffer_truncate(Buffer *buffer, size_t size);

// Drops the first `size` bytes by moving the rest.
void buffer_consume(Buffer *buffer, size_t size);

// The contents with a terminator that `size` does not count; "" after a failure.
const char *buffer_text(Buffer *buffer);

#endif
