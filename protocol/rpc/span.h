// Finds values in the text of valid JSON, for what must be passed on exactly as it was written.
#ifndef PROTOCOL_RPC_SPAN_H
#define PROTOCOL_RPC_SPAN_H

#include <cJSON.h>
#include <stddef.h>

typedef struct Span {
    const char *text;
    size_t size;
} Span;

// What lies after the opening bracket of an array or object.
Span span_inside(Span container);

// Takes the next element, key or member value off the front of `rest`.
Span span_next(Span *rest);

// The text of `member`, given the text and the tree of the object that has it.
Span span_of_member(Span object_text, const cJSON *object, const cJSON *member);

#endif
