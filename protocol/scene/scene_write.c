// Writing a world as a scene.
#include "protocol/joints/joint.h"
#include "protocol/scene/lookup.h"
#include "protocol/scene/scene.h"

#include <stdlib.h>
#include <string.h>

static void begin_line(JsonWriter *json, unsigned style, int indent) {
    if (style & SCENE_LINES) {
        json_new_line(json, indent);
    }
}

static void write_exact(JsonWriter *json, const PhysdWorld *physics) {
    size_t size = 0;
    uint8_t *bytes = physd_world_export_exact(physics, &size);
    if (!bytes) {
        json->buffer->failed = true;
        return;
    }
    json_begin_object(json, "exact");
    json_uint(json, "revision", PHYSD_SOLVER_REVISION);
    json_uint(json, "tick", physd_world_tick(physics));
    json_base64(json, "state", bytes, size);
    json_end_object(json);
    free(bytes);
}

void scene_write(JsonWriter *json, const char *key, const WorldImage *image, unsigned style) {
    json_begin_object(json, key);
    json_uint(json, "physd", SCENE_FORMAT);
    if (image->notes) {
        begin_line(json, style, 1);
        json_raw(json, NULL, image->notes, strlen(image->notes));
    }
    begin_line(json, style, 1);
    settings_write(json, "settings", image->physics);

    begin_line(json, style, 1);
    json_begin_array(json, "bodies");
    FOR_EACH_BODY(image->physics, id) {
        begin_line(json, style, 2);
        body_write(json, image->physics, id, style & SCENE_EXACT);
    }
    json_end_array(json);

    if (physd_world_joint_counts(image->physics).joints > 0) {
        begin_line(json, style, 1);
        json_begin_array(json, "joints");
        FOR_EACH_JOINT(image->physics, id) {
            begin_line(json, style, 2);
            joint_write(json, NULL, image->physics, id, style & SCENE_EXACT);
        }
        json_end_array(json);
    }

    if (style & SCENE_EXACT) {
        begin_line(json, style, 1);
        write_exact(json, image->physics);
    }
    json_end_object(json);
}
