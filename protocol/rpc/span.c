// Finds values in the text of valid JSON.
#include "protocol/rpc/span.h"

#include <stdbool.h>

static bool is_blank(char byte) {
    return (unsigned char)byte <= ' ';
}

Span span_inside(Span container) {
    size_t at = 0;
    while (container.text[at] != '{' && container.text[at] != '[') {
        at++;
    }
    return (Span){container.text + at + 1, container.size - at - 1};
}

// Where the comma, colon or closing bracket after the first value is.
static size_t span_find_separator(Span rest) {
    int depth = 0;
    bool quoted = false;
    for (size_t at = 0; at < rest.size; at++) {
        char byte = rest.text[at];
        if (quoted) {
            at += byte == '\\';
            quoted = byte != '"';
        } else if (depth == 0 && (byte == ',' || byte == ':' || byte == '}' || byte == ']')) {
            return at;
        } else {
            quoted = byte == '"';
            depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        }
    }
    return rest.size;
}

Span span_next(Span *rest) {
    Span value = {rest->text, span_find_separator(*rest)};
    size_t taken = value.size + (value.size < rest->size);
    *rest = (Span){rest->text + taken, rest->size - taken};
    while (value.size > 0 && is_blank(value.text[0])) {
        value = (Span){value.text + 1, value.size - 1};
    }
    while (value.size > 0 && is_blank(value.text[value.size - 1])) {
        value.size--;
    }
    return value;
}

Span span_of_member(Span object_text, const cJSON *object, const cJSON *member) {
    Span rest = span_inside(object_text);
    for (const cJSON *before = object->child; before != member; before = before->next) {
        span_next(&rest);
        span_next(&rest);
    }
    span_next(&rest);
    return span_next(&rest);
}
