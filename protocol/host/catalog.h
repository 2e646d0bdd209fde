// The tool table as clients see it: finding a tool, listing the tools, and their help.
#ifndef PROTOCOL_HOST_CATALOG_H
#define PROTOCOL_HOST_CATALOG_H

#include "protocol/base/fault.h"
#include "protocol/json/writer.h"

typedef struct Tool Tool;

// Ignores case and underscores. For an unknown name it returns NULL, and the fault suggests the nearest.
const Tool *tool_find(const char *name, Fault *fault);

const char *tool_name(const Tool *tool);

// The array of MCP's tools/list. `all` adds the rarer tools.
void catalog_write_list(JsonWriter *json, const char *key, bool all);

// MCP's `instructions`.
const char *catalog_instructions(void);

// Plain text for a terminal: one tool in full or, for NULL, a line on each.
void catalog_write_help(Buffer *text, const Tool *tool);

// The Markdown of docs/tools.md.
void catalog_write_manual(Buffer *text);

#endif
