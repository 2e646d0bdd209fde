// The inputs file: timed edits, or the requests of a session, as JSON values one after another or in an
// array.
#include "protocol/json/reader.h"
#include "protocol/replay/script.h"
#include "protocol/tools/tools.h"
#include "protocol/world/run.h"

#include <inttypes.h>
#include <string.h>

typedef struct Input {
    Given given;
    uint64_t at;
    const char *tool, *method;
    cJSON *arguments, *params, *envelope[2];
} Input;

static const Field input_fields[] = {
    {"at", &type_u64, AT(Input, at)},
    {"tick", &type_u64, AT(Input, at)},
    {"tool", &type_name, AT(Input, tool)},
    {"arguments", &type_object, AT(Input, arguments)},
    {"method", &type_name, AT(Input, method)},
    {"params", &type_object, AT(Input, params)},
    {"jsonrpc", &type_any, AT(Input, envelope[0])},
    {"id", &type_any, AT(Input, envelope[1])},
    {0},
};

static bool finish_input(Reader *reader, void *record) {
    Input *input = record;
    if (!input->tool == !input->method || (input->tool ? input->params : input->arguments)) {
        return fault_set(reader->fault, FAULT_INVALID, NULL,
                         "must be {at, tool, arguments}, or a request with method and params");
    }
    if (input->method && strcmp(input->method, "tools/call") == 0) {
        input->tool = cJSON_GetStringValue(json_member(input->params, "name"));
        input->arguments = json_member(input->params, "arguments");
        return input->tool || fault_set(reader->fault, FAULT_INVALID, "params.name", "must name a tool");
    }
    if (input->method) {
        cJSON_DeleteItemFromObjectCaseSensitive(input->params, "_meta");
        input->tool = input->method;
        input->arguments = input->params;
    }
    return true;
}

static const Type input_type = {RECORD(Input, input_fields), .finish = finish_input};

typedef struct Inputs {
    Script *script;
    Reader reader;
    uint64_t first_tick, ticks;
    uint64_t stepped; // by the sim_step calls so far: where a call with no `at` falls
    size_t line;
} Inputs;

static bool add_edit(Inputs *inputs, const Command *command, uint64_t at) {
    if (at > inputs->ticks) {
        return fault_set(inputs->reader.fault, FAULT_INVALID, NULL,
                         "comes after tick %" PRIu64 ", and the run has only %" PRIu64 " (--ticks)", at,
                         inputs->ticks);
    }
    Buffer text = {0};
    command_write_arguments(&text, command);
    JournalEntry edit = {JOURNAL_EDIT, command->tool->name, text.data, text.size,
                         .tick = inputs->first_tick + at};
    bool added = !text.failed && script_add(inputs->script, &edit, inputs->line);
    buffer_free(&text);
    return added || fault_no_memory(inputs->reader.fault);
}

static bool add_step(Inputs *inputs, const Command *command, uint64_t at) {
    const StepArguments *step = command->arguments;
    Fault *fault = inputs->reader.fault;
    if (step->plan.until.kind != CONDITION_NONE) {
        return fault_set(fault, FAULT_INVALID, "until",
                         "cannot be an input, whose ticks must be known beforehand");
    }
    if (!run_plan_check_actions(&step->plan, step->actions, HOST_MAIN_WORLD, fault)) {
        return false;
    }
    for (uint32_t i = 0; i < step->actions.count; i++) {
        const Action *action = (const Action *)step->actions.items + i;
        if (!add_edit(inputs, &action->call.command, at + action->at)) {
            return fault_in_item(fault, "actions", i);
        }
    }
    inputs->stepped = at + step->plan.ticks;
    return true;
}

static bool add_command(Inputs *inputs, const Command *command, uint64_t at) {
    const Tool *tool = command->tool;
    if (!command_check_world(command, HOST_MAIN_WORLD, inputs->reader.fault)) {
        return false;
    }
    if (tool == &batch_tool) {
        const List *calls = &((const BatchArguments *)command->arguments)->calls;
        for (uint32_t i = 0; i < calls->count; i++) {
            const Command *inner = &((const Subcall *)calls->items)[i].command;
            if (!add_command(inputs, inner, at)) {
                return fault_in_item(inputs->reader.fault, "calls", i);
            }
            at = inner->tool == &sim_step_tool ? inputs->stepped : at;
        }
        return true;
    }
    if (tool->kind == TOOL_CONTROL) {
        return tool == &sim_step_tool
                   ? add_step(inputs, command, at)
                   : fault_set(inputs->reader.fault, FAULT_INVALID, NULL,
                               "%s cannot be an input; edits, reads, sim_step and batch can", tool->name);
    }
    return tool->kind == TOOL_READ || add_edit(inputs, command, at);
}

static bool read_call(Inputs *inputs, const char *text, size_t size) {
    Arena arena = {0};
    Reader *reader = &inputs->reader;
    reader->arena = &arena;
    cJSON *tree = json_read(text, size, reader->fault);
    Input input;
    const Tool *tool = NULL;
    Command command;
    bool valid = tree && schema_read(reader, &input_type, tree, &input) &&
                 (tool = tool_find(input.tool, reader->fault)) &&
                 command_read(reader, tool, input.arguments, &command) &&
                 add_command(inputs, &command, is_given(&input, &input.at) ? input.at : inputs->stepped);
    reader->arena = NULL;
    arena_free(&arena);
    cJSON_Delete(tree);
    return valid;
}

// The size of the object that starts the text. Where there is none, enough for the parser to say what is
// wrong.
static size_t measure_object(const char *text, size_t size) {
    int depth = 0;
    bool quoted = false;
    for (size_t at = 0; at < size; at++) {
        if (text[at] == '\n' && (quoted || depth == 0)) {
            return at;
        }
        if (quoted && text[at] == '\\') {
            at++;
        } else if (text[at] == '"') {
            quoted = !quoted;
        } else if (!quoted && text[at] == '{') {
            depth++;
        } else if (!quoted && text[at] == '}' && --depth == 0) {
            return at + 1;
        }
    }
    return size;
}

// A syntax error is found again with blanks in place of what comes before the call, so that its
// line and column are the file's.
static bool blame_call(Fault *fault, const char *text, size_t start, size_t size, size_t line) {
    FaultMessage cause = fault_message(fault);
    if (fault->kind != FAULT_SYNTAX) {
        return fault_set(fault, fault->kind, NULL, "line %zu: %s", line, cause.text);
    }
    Buffer padded = {0};
    for (size_t at = json_mark_size(text, start); at < start; at++) {
        bool continues = (text[at] & 0xC0) == 0x80; // a character of several bytes is one column
        buffer_append(&padded, text[at] == '\n' ? "\n" : " ", !continues);
    }
    buffer_append(&padded, text + start, size);
    cJSON_Delete(json_parse(padded.data, padded.size, fault));
    buffer_free(&padded);
    return false;
}

bool script_read_inputs(Script *script, const Reader *reader, const Buffer *text, uint64_t first_tick,
                        uint64_t ticks) {
    Inputs inputs = {script, *reader, first_tick, ticks, .line = 1};
    bool in_array = false;
    for (size_t at = json_mark_size(text->data, text->size), size = 0; at < text->size; at += size) {
        const char *rest = text->data + at;
        bool bracket = *rest == (in_array ? ']' : '[');
        bool between = bracket || (*rest && strchr(" \t\r\n,", *rest));
        in_array ^= bracket;
        size = between ? 1 : measure_object(rest, text->size - at);
        if (!between && !read_call(&inputs, rest, size)) {
            return blame_call(reader->fault, text->data, at, size, inputs.line);
        }
        for (size_t i = 0; i < size; i++) {
            inputs.line += rest[i] == '\n';
        }
    }
    script_sort(script);
    return !in_array || fault_set(reader->fault, FAULT_SYNTAX, NULL, "the array of calls has no closing ]");
}
