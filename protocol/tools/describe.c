// describe: the overview, or the full schema and a working example of a tool or a part.
#include "protocol/base/names.h"
#include "protocol/builtin_scenes.h"
#include "protocol/host/host_state.h"
#include "protocol/schema/publish.h"
#include "protocol/tools/tools.h"

#include <string.h>

typedef struct DescribeArguments {
    Given given;
    const char *topic;
} DescribeArguments;

static const Field describe_fields[] = {
    {"topic", &type_name,
     "A tool, or a part such as \"scene\", \"body\" or \"condition\"; left out, the overview",
     AT(DescribeArguments, topic)},
    {0},
};

static void write_limits(JsonWriter *json, const HostLimits *limits) {
    json_begin_object(json, "limits");
    json_uint(json, "worlds", limits->worlds);
    json_uint(json, "bodies", PHYSD_MAX_BODIES);
    json_uint(json, "snapshots", limits->snapshots);
    json_uint(json, "world_bytes", limits->world_bytes);
    json_uint(json, "history_bytes", limits->history_bytes);
    json_uint(json, "total_bytes", limits->total_bytes);
    json_uint(json, "file_bytes", limits->file_bytes);
    json_uint(json, "try_ticks", limits->try_ticks);
    json_end_object(json);
}

static void write_overview(JsonWriter *json, const Host *host) {
    json_string(json, "description", catalog_instructions());
    json_begin_array(json, "tools");
    for (const Tool *const *tool = tool_table; *tool; tool++) {
        json_string(json, NULL, (*tool)->name);
    }
    json_end_array(json);
    json_begin_array(json, "parts");
    for (const Type *const *part = part_table; *part; part++) {
        json_string(json, NULL, (*part)->topic);
    }
    json_end_array(json);
    json_begin_array(json, "scenes");
    for (const BuiltinScene *scene = builtin_scenes; scene->name; scene++) {
        json_string(json, NULL, scene->name);
    }
    json_end_array(json);
    write_limits(json, &host->config.limits);
}

static void write_tool(JsonWriter *json, const Tool *tool) {
    json_string(json, "topic", tool->name);
    json_format(json, "description", "%s%s%s", tool->about, tool->details ? " " : "",
                tool->details ? tool->details : "");
    schema_publish(json, "schema", tool->arguments, NULL, 0);
    tool_publish_result(json, "result_schema", tool, 0);
    if (tool->setup) {
        json_raw(json, "setup", tool->setup, strlen(tool->setup));
    }
    json_begin_object(json, "example");
    json_string(json, "tool", tool->name);
    json_raw(json, "arguments", tool->example, strlen(tool->example));
    json_end_object(json);
}

static void write_part(JsonWriter *json, const Type *part) {
    json_string(json, "topic", part->topic);
    json_string(json, "description", part->about);
    schema_publish(json, "schema", part, NULL, 0);
    json_raw(json, "example", part->example, strlen(part->example));
}

static bool describe(Job *job) {
    const char *topic = ((const DescribeArguments *)job->arguments)->topic;
    if (!topic) {
        write_overview(job->json, job->host);
        return true;
    }
    Suggestion suggestion = {.wanted = topic};
    for (const Type *const *part = part_table; *part; part++) {
        if (name_equals((*part)->topic, topic)) {
            write_part(job->json, *part);
            return true;
        }
        suggestion_offer(&suggestion, (*part)->topic);
    }
    for (const Tool *const *tool = tool_table; *tool; tool++) {
        if (name_equals((*tool)->name, topic)) {
            write_tool(job->json, *tool);
            return true;
        }
        suggestion_offer(&suggestion, (*tool)->name);
    }
    fault_set(job->fault, FAULT_NOT_FOUND, "topic", "no tool or part is named \"%s\"", topic);
    return suggestion_append(&suggestion, job->fault);
}

const Tool describe_tool = {
    .name = "describe",
    .about = "Every field, unit and default of a tool or a part, with a working example. With no topic: all "
             "topics, "
             "the built-in scenes and the limits.",
    .kind = TOOL_READ,
    .flags = TOOL_NO_WORLD,
    .arguments = &(const Type){RECORD(DescribeArguments, describe_fields)},
    .result =
        (const Field[]){
            {"topic", &type_string, "As it is spelled", .flags = FIELD_OPTIONAL},
            {"description", &type_string, .about = "What it is or does"},
            {"schema", &type_object, "JSON Schema of the part, or of the tool's arguments",
             .flags = FIELD_OPTIONAL},
            {"result_schema", &type_object, "JSON Schema of the tool's result", .flags = FIELD_OPTIONAL},
            {"setup", LIST_OF(&type_object), "Calls that the example needs first", .flags = FIELD_OPTIONAL},
            {"example", &type_object,
             "A call, as {tool, arguments}, that works on the built-in scene \"demo\"",
             .flags = FIELD_OPTIONAL},
            {"tools", LIST_OF(&type_string), "Overview: every tool, unlisted ones too",
             .flags = FIELD_OPTIONAL},
            {"parts", LIST_OF(&type_string), "Overview: the other topics", .flags = FIELD_OPTIONAL},
            {"scenes", LIST_OF(&type_string), "Overview: the built-in scenes", .flags = FIELD_OPTIONAL},
            {"limits", &type_object, "Overview: this server's limits", .flags = FIELD_OPTIONAL},
            {0},
        },
    .example = "{\"topic\":\"body\"}",
    .handle = describe,
};
