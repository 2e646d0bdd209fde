// Writing remedies.
#include "protocol/tools/fix.h"

#include <string.h>

static const Field fix_fields[] = {
    {"tool", &type_string, .about = "To call"},
    {"arguments", &type_object, .about = "For it"},
    {0},
};
const Type fix_type = {.label = "object", .fields = fix_fields};

void fix_begin(JsonWriter *json, const char *key, const World *world, const char *tool, const char *body) {
    fix_begin_in(json, key, world->name, tool, body);
}

void fix_begin_in(JsonWriter *json, const char *key, const char *world, const char *tool, const char *body) {
    json_begin_object(json, key);
    json_string(json, "tool", tool);
    json_begin_object(json, "arguments");
    if (strcmp(world, HOST_MAIN_WORLD) != 0) {
        json_string(json, "world", world);
    }
    if (body) {
        json_string(json, "body", body);
    }
}

void fix_end(JsonWriter *json) {
    json_end_object(json);
    json_end_object(json);
}

void fix_write(JsonWriter *json, const World *world, const char *tool, const char *body, const char *field,
               const char *value) {
    fix_begin(json, "fix", world, tool, body);
    json_raw(json, field, value, strlen(value));
    fix_end(json);
}

void fix_make_dynamic(JsonWriter *json, const World *world, const PhysdBodyDef *def) {
    for (uint32_t i = 0; i < def->collider_count; i++) {
        const PhysdGeometry *geometry = def->colliders[i].shape.geometry;
        if (geometry && physd_geometry_is_surface(geometry)) {
            json_null(json, "fix");
            return;
        }
    }
    fix_write(json, world, "body_set", def->name, "type", "\"dynamic\"");
}
