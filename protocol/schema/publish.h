// Tables of fields as clients read them: JSON Schema, Markdown and terminal text.
#ifndef PROTOCOL_SCHEMA_PUBLISH_H
#define PROTOCOL_SCHEMA_PUBLISH_H

#include "protocol/schema/schema.h"

typedef enum SchemaStyle {
    SCHEMA_RESULT = 1 << 0, // fields are required unless optional, and have no defaults
    // For tools/list, where each token is paid for on every turn: no result is explained, and nested parts
    // only name their topic.
    SCHEMA_BRIEF = 1 << 1,
    // For validating files: unknown fields are refused, every spelling of a vector is allowed, and each part
    // is defined once.
    SCHEMA_DOCUMENT = 1 << 2,
} SchemaStyle;

// The schema of a record. `extra` fields, which may be NULL, follow its own.
void schema_publish(JsonWriter *json, const char *key, const Type *type, const Field *extra, unsigned style);

// A whole JSON Schema document for a part, with a field to a line.
void schema_publish_document(Buffer *text, const Type *type);

// One row for each field: of a Markdown table, or of text for a terminal.
void schema_publish_rows(Buffer *text, const Type *type, unsigned style, bool markdown);

#endif
