// Strict JSON reading. cJSON builds the tree; this refuses what cJSON would silently accept or alter.
#ifndef PROTOCOL_JSON_READER_H
#define PROTOCOL_JSON_READER_H

#include "protocol/base/fault.h"

#include <cJSON.h>

enum { JSON_MAX_DEPTH = 64 };

// The size of the byte order mark that starts a text, or 0.
size_t json_mark_size(const char *text, size_t size);

// One value of RFC 8259 in UTF-8, after an optional byte order mark. `text` needs no terminator. A fault
// gives the line and column. Any thread may call it. The caller frees the tree with cJSON_Delete.
cJSON *json_parse(const char *text, size_t size, Fault *fault);

// Refuses, by path, a repeated key and a number too large for a double. It is apart from json_parse so that
// the refusal of a request can carry the request's id.
bool json_check(const cJSON *value, Fault *fault);

// Both of the above.
cJSON *json_read(const char *text, size_t size, Fault *fault);

// The member with exactly this key, or NULL. `object` may be anything, NULL too.
cJSON *json_member(const cJSON *object, const char *key);

// For messages: "a string", "an array" and so on.
const char *json_kind_name(const cJSON *value);

#endif
