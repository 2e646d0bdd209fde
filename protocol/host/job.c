// What handlers share: stepping a job, its memory, and commands inside other commands.
#include "protocol/host/host_state.h"
#include "protocol/host/tool.h"
#include "protocol/world/world.h"

#include <string.h>

static const Field target_fields[] = {WORLD_FIELD, {0}};
const Type target_type = {RECORD(Target, target_fields)};

const Field stamp_fields[] = {
    {"tick", &type_u64, .about = "Ticks that the world has run"},
    {"epoch", &type_u64, .about = "Rises whenever the state is replaced: on load, stop and restore"},
    {0},
};

CallStatus job_step(Job *job) {
    if (job->tool->run) {
        return job->tool->run(job);
    }
    Command command = {job->tool, job->tree, (void *)job->arguments};
    bool done = job->tool->kind == TOOL_EDIT
                    ? world_edit(job->world, &command, job->caller, job->json, job->fault)
                    : job->tool->handle(job);
    return done ? CALL_DONE : CALL_FAILED;
}

static void take_stamp(Job *job) {
    if (job->world) {
        job->tick = physd_world_tick(job->world->physics);
        job->epoch = job->world->epoch;
    }
}

void job_end_result(Job *job) {
    if (!(job->tool->flags & TOOL_NO_WORLD)) {
        take_stamp(job);
        json_uint(job->json, "tick", job->tick);
        json_uint(job->json, "epoch", job->epoch);
    }
    json_end_object(job->json);
}

void job_leave_world(Job *job) {
    take_stamp(job);
    if (job->world && job->world->owner == job) {
        job->world->owner = NULL;
        world_account(job->world);
    }
    job->world = NULL;
}

bool job_slice_is_over(const Job *job) {
    return host_now(job->host) >= job->deadline;
}

Reader job_reader(Job *job) {
    return host_reader(job->host, job->arena, job->fault);
}

void *job_alloc(Job *job, size_t count, size_t size) {
    Reader reader = job_reader(job);
    return schema_alloc(&reader, count, size);
}

void *job_begin_state(Job *job, size_t size, void (*release)(void *state)) {
    void *state = job_alloc(job, 1, size);
    if (state && release && !arena_defer(job->arena, release, state)) {
        fault_no_memory(job->fault);
        return NULL;
    }
    job->state = state;
    return state;
}

bool command_read(Reader *reader, const Tool *tool, cJSON *tree, Command *command) {
    *command = (Command){tool, tree, schema_alloc(reader, 1, tool->arguments->size)};
    return command->arguments && schema_read(reader, tool->arguments, tree, command->arguments);
}

void command_write_arguments(Buffer *text, const Command *command) {
    if (command->tree) {
        json_tree(&(JsonWriter){.buffer = text}, NULL, command->tree);
    } else {
        buffer_append_text(text, "{}");
    }
}

static bool finish_subcall(Reader *reader, void *record) {
    Subcall *call = record;
    const Tool *tool = tool_find(call->tool, reader->fault);
    if (!tool) {
        return fault_in_key(reader->fault, "tool");
    }
    return command_read(reader, tool, call->arguments, &call->command) ||
           fault_in_key(reader->fault, "arguments");
}

static const Field subcall_fields[] = {
    {"tool", &type_name, "A tool's name", AT(Subcall, tool), .flags = FIELD_REQUIRED},
    {"arguments", &type_object, "That tool's arguments", AT(Subcall, arguments)},
    {0},
};
const Type subcall_type = {RECORD(Subcall, subcall_fields), .finish = finish_subcall};

bool command_check_world(const Command *command, const char *world, Fault *fault) {
    const char *named =
        command->tool->flags & TOOL_NO_WORLD ? NULL : ((const Target *)command->arguments)->world;
    return !named || strcmp(named, world) == 0 ||
           fault_set(fault, FAULT_INVALID, "arguments.world",
                     "must be left out or be the outer call's, \"%s\"", world);
}
