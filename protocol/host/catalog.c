// Finding and listing tools, and their help.
#include "protocol/host/catalog.h"

#include "protocol/base/names.h"
#include "protocol/host/image.h"
#include "protocol/host/tool.h"
#include "protocol/schema/publish.h"

#include <ctype.h>
#include <string.h>

const Tool *tool_find(const char *name, Fault *fault) {
    for (const Tool *const *tool = tool_table; *tool; tool++) {
        if (name_equals((*tool)->name, name)) {
            return *tool;
        }
    }
    if (fault) {
        Suggestion suggestion = {.wanted = name};
        for (const Tool *const *tool = tool_table; *tool; tool++) {
            suggestion_offer(&suggestion, (*tool)->name);
        }
        fault_set(fault, FAULT_NOT_FOUND, NULL, "no tool is named \"%.64s\"", name);
        suggestion_append(&suggestion, fault);
    }
    return NULL;
}

const char *tool_name(const Tool *tool) {
    return tool->name;
}

void tool_publish_result(JsonWriter *json, const char *key, const Tool *tool, unsigned style) {
    // The stamp is the same for every tool, so tools/list leaves it to describe.
    bool stamped = !(tool->flags & TOOL_NO_WORLD) && !(style & SCHEMA_BRIEF);
    schema_publish(json, key, &(Type){.fields = tool->result}, stamped ? stamp_fields : NULL,
                   style | SCHEMA_RESULT);
}

void catalog_write_list(JsonWriter *json, const char *key, bool all) {
    json_begin_array(json, key);
    for (const Tool *const *row = tool_table; *row; row++) {
        const Tool *tool = *row;
        if (tool->flags & TOOL_RARE && !all) {
            continue;
        }
        json_begin_object(json, NULL);
        json_string(json, "name", tool->name);
        json_string(json, "description", tool->about);
        schema_publish(json, "inputSchema", tool->arguments, NULL, SCHEMA_BRIEF);
        bool pictures = tool->result->name && strcmp(tool->result->name, IMAGE_KEY) == 0;
        // A schema promises structuredContent, beside which some hosts drop an image.
        if (!pictures) {
            tool_publish_result(json, "outputSchema", tool, SCHEMA_BRIEF);
        }
        json_begin_object(json, "annotations");
        // Hosts run read-only tools unasked, and a picture can replace a file.
        json_bool(json, "readOnlyHint", tool->kind == TOOL_READ && !pictures);
        if (tool->flags & TOOL_ADDITIVE) {
            json_bool(json, "destructiveHint", false);
        }
        json_bool(json, "openWorldHint", false);
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
}

const char *catalog_instructions(void) {
    return "physd simulates 3D rigid and soft bodies, joints, vehicles, characters, rigs and liquids, "
           "deterministically: the same calls always give the same bits, and equal hashes mean equal "
           "worlds. Units are metres, kilograms, seconds and radians. Y is up. A vector is [x,y,z], and a "
           "rotation is [x,y,z,w] or {axis, angle}. Bodies are addressed by name.\n"
           "Build a world with scene_load (name \"demo\" is an example) or body_add. There is no ground "
           "until you add a static body. A body with no material or mass has density 1 kg/m^3, so give it a "
           "material such as \"wood\". Nothing moves until sim_step, where 60 ticks are one second. One "
           "sim_step can push bodies at set ticks (actions), stop on a condition (until) and trace bodies "
           "(watch), which is cheaper than many calls.\n"
           "Look with scene_capture, bodyState, body_list, scene_raycast and events_read. When something "
           "does not move or collide, ask whyStill or why_no_contact: they name the cause and give a fix, a "
           "call to make as it stands. scene_check finds the mistakes in a scene before it runs.\n"
           "To experiment, sim_try runs and ranks variants without touching the world, sim_restore rewinds "
           "to any recent tick, and sim_control stop goes back to the scene as it was built.\n"
           "A failed call changes nothing, and its message names the field at fault. describe gives every "
           "field, and a working example, for any tool or for a part such as \"scene\", \"body\" or "
           "\"condition\".";
}

static void write_summary_lines(Buffer *text) {
    for (const Tool *const *tool = tool_table; *tool; tool++) {
        const char *about = (*tool)->about;
        const char *stop = strstr(about, ". ");
        buffer_printf(text, "  %-16s %.*s\n", (*tool)->name,
                      (int)(stop ? (size_t)(stop - about) + 1 : strlen(about)), about);
    }
}

void catalog_write_help(Buffer *text, const Tool *tool) {
    if (!tool) {
        write_summary_lines(text);
        return;
    }
    buffer_printf(text, "%s\n  %s\n", tool->name, tool->about);
    if (tool->details) {
        buffer_printf(text, "  %s\n", tool->details);
    }
    buffer_append_text(text, "\nArguments:\n");
    schema_publish_rows(text, tool->arguments, 0, false);
    buffer_append_text(text, "\nResult:\n");
    schema_publish_rows(text, &(Type){.fields = tool->result}, SCHEMA_RESULT, false);
    buffer_printf(text, "\nExample:\n  physd call %s '%s'\n", tool->name, tool->example);
}

static void write_tool_section(Buffer *text, const Tool *tool) {
    static const char *const kinds[] = {
        [TOOL_READ] = "Changes nothing.",
        [TOOL_EDIT] = "An edit, so it can be an action.",
        [TOOL_CONTROL] = "",
    };
    buffer_printf(text, "\n### %s\n\n%s", tool->name, tool->about);
    const char *notes[] = {tool->details, kinds[tool->kind],
                           tool->flags & TOOL_RARE ? "Listed only with `--tools all`." : NULL};
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++) {
        if (notes[i] && notes[i][0]) {
            buffer_printf(text, " %s", notes[i]);
        }
    }
    buffer_printf(text, "\n\n```sh\nphysd call %s '%s'\n```\n\n", tool->name, tool->example);
    if (tool->arguments->fields->name) {
        buffer_append_text(text, "Arguments:\n\n");
        schema_publish_rows(text, tool->arguments, 0, true);
        buffer_append_text(text, "\n");
    }
    buffer_append_text(text, "Result:\n\n");
    schema_publish_rows(text, &(Type){.fields = tool->result}, SCHEMA_RESULT, true);
}

void catalog_write_manual(Buffer *text) {
    buffer_append_text(
        text,
        "# Tool reference\n\n"
        "This page is made from the tool table; `PHYSD_UPDATE_DOCS=1 make test` rewrites it.\n"
        "[Conventions](conventions.md) gives the rules that all tools share. Every tool that works on a\n"
        "world also returns `tick` and `epoch`. The examples work on the built-in scene `demo`.\n\nTools:");
    for (const Tool *const *tool = tool_table; *tool; tool++) {
        buffer_printf(text, "\n[%s](#", (*tool)->name);
        for (const char *letter = (*tool)->name; *letter; letter++) {
            buffer_printf(text, "%c", tolower((unsigned char)*letter));
        }
        buffer_append_text(text, tool[1] ? ")," : ").\n\nParts:");
    }
    for (const Type *const *part = part_table; *part; part++) {
        buffer_printf(text, "\n[%s](#%s)%s", (*part)->topic, (*part)->topic,
                      part[1] ? "," : ".\n\n## Tools\n");
    }
    for (const Tool *const *tool = tool_table; *tool; tool++) {
        write_tool_section(text, *tool);
    }
    buffer_append_text(text, "\n## Parts\n");
    for (const Type *const *part = part_table; *part; part++) {
        buffer_printf(text, "\n### %s\n\n%s\n\n```json\n%s\n```\n\n", (*part)->topic, (*part)->about,
                      (*part)->example);
        schema_publish_rows(text, *part, 0, true);
    }
}
