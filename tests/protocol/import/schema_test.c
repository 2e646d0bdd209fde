// The JSON Schema of scenes is current, and a real validator agrees with physd about them.
#include "protocol/scene/scene.h"
#include "protocol/schema/publish.h"
#include "tests/protocol/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define SCHEMA "docs/scene.schema.json"

// With the rest of what is made from the tool table, so that one run rewrites it all.
Test(catalog, the_scene_schema_is_current) {
    Buffer fresh = {0}, stored = {0};
    Files anywhere = {.max_bytes = 1 << 24};
    Fault fault;
    schema_publish_document(&fresh, &scene_type);
    cr_assert(
        (!getenv("PHYSD_UPDATE_DOCS") || files_replace(&anywhere, SCHEMA, fresh.data, fresh.size, &fault)) &&
            files_read(&anywhere, SCHEMA, &stored, &fault),
        "%s", fault.reason);
    cr_assert(strcmp(buffer_text(&fresh), buffer_text(&stored)) == 0,
              SCHEMA " is stale: run this test with PHYSD_UPDATE_DOCS=1");
    buffer_free(&fresh);
    buffer_free(&stored);
}

HOST_SUITE(scene_schema);

// Returns how many of the files Python's jsonschema finds valid. A file's mistakes go to standard error.
static int count_valid(const char *pattern, bool quiet) {
    Buffer command = {0};
    buffer_printf(&command, "/usr/bin/python3 tests/protocol/import/validate.py " SCHEMA " %s%s", pattern,
                  quiet ? " 2>/dev/null" : "");
    FILE *output = popen(buffer_text(&command), "r"); // NOLINT(cert-env33-c): the shell expands the pattern
    char line[32] = "";
    cr_assert(output && fgets(line, sizeof line, output) && pclose(output) == 0, "%s failed", command.data);
    buffer_free(&command);
    return (int)strtol(line, NULL, 10);
}

Test(scene_schema, built_in_scenes_and_their_saves_are_valid) {
    const cJSON *names = find(call("describe", "{}"), "scenes"), *name;
    cJSON_ArrayForEach (name, names) {
        call("scene_load", "{'name':'%s'}", name->valuestring);
        step(1);
        call("scene_save", "{'path':'%s.json'}", name->valuestring);
    }
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "scenes/*.json %s/*.json", fixture_root());
    cr_assert_eq(count_valid(pattern, false), 2 * cJSON_GetArraySize(names));
}

Test(scene_schema, mistakes_are_invalid) {
    write_file("0.json",
               "{\"$schema\":\"x\",\"robots\":[{\"path\":\"a.urdf\"}],\"bodies\":[{\"radius\":1}]}");
    write_file("1.json", "{\"bodies\":[{\"radius\":-1}]}");
    write_file("2.json", "{\"bodies\":[{\"radios\":1}]}");
    write_file("3.json", "{\"bodies\":[{\"position\":[1,2]}]}");
    write_file("4.json", "{\"joints\":[{\"type\":\"screw\"}]}");
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*.json", fixture_root());
    cr_assert_eq(count_valid(pattern, true), 1);
}
