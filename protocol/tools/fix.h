// A remedy in a result: a whole call, as {"tool", "arguments"}, that a client can make as it stands.
#ifndef PROTOCOL_TOOLS_FIX_H
#define PROTOCOL_TOOLS_FIX_H

#include "protocol/world/world.h"

extern const Type fix_type;
#define FIX_RESULT \
    { "fix", &fix_type, "A call that removes the cause, if there is one", .flags = FIELD_NULLABLE }

// Leaves the arguments open. `body` may be NULL. The key is NULL inside a batch's calls.
void fix_begin(JsonWriter *json, const char *key, const World *world, const char *tool, const char *body);
void fix_begin_in(JsonWriter *json, const char *key, const char *world, const char *tool, const char *body);
void fix_end(JsonWriter *json);

// A whole "fix", with one more argument whose value is JSON text.
void fix_write(JsonWriter *json, const World *world, const char *tool, const char *body, const char *field,
               const char *value);

// The fix that makes a body dynamic, or null if its shapes do not allow that.
void fix_make_dynamic(JsonWriter *json, const World *world, const PhysdBodyDef *def);

#endif
