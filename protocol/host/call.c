// The life of a call: read the arguments, claim the world, run the handler, stamp the result.
#include "protocol/host/call.h"

#include "protocol/base/names.h"
#include "protocol/host/host_state.h"
#include "protocol/host/tool.h"
#include "protocol/world/world.h"

#include <stdlib.h>
#include <string.h>

// Arguments with more values than this take about a slice to read, so they are read as work.
enum { MANY_VALUES = 10000 };

// Set aside before a call runs, so that a change is not made and then left without its reply.
enum { USUAL_RESULT_BYTES = 1000 };

typedef enum CallPhase { PHASE_NEW, PHASE_READ, PHASE_RUNNING, PHASE_FAILED } CallPhase;

struct Call {
    Job job;
    CallPhase phase;
    Caller caller;
    Arena arena;
    JsonWriter json;
    size_t result_start;
    Fault fault;
};

Call *call_create(Host *host, const Tool *tool, cJSON *arguments, const Caller *caller, Buffer *result) {
    Call *call = calloc(1, sizeof *call);
    if (call) {
        call->caller = caller ? *caller : (Caller){0};
        call->json.buffer = result;
        call->job = (Job){.host = host,
                          .tool = tool,
                          .caller = &call->caller,
                          .tree = cJSON_IsNull(arguments) ? NULL : arguments,
                          .json = &call->json,
                          .fault = &call->fault,
                          .arena = &call->arena};
    }
    return call;
}

void call_destroy(Call *call) {
    if (call) {
        job_leave_world(&call->job);
        arena_free(&call->arena);
        free(call);
    }
}

const Fault *call_fault(const Call *call) {
    return &call->fault;
}

// Counts values down from `*allowance`. Importing or decomposing a mesh is slow however short its
// description.
static bool is_slow_to_read(const cJSON *value, int *allowance) {
    for (const cJSON *item = value ? value->child : NULL; item; item = item->next) {
        bool geometry = cJSON_IsString(item) && item->string &&
                        (name_equals("decompose", item->valuestring) || name_equals("path", item->string));
        if (--*allowance < 0 || geometry || is_slow_to_read(item, allowance)) {
            return true;
        }
    }
    return false;
}

static bool read_arguments(Job *job) {
    Reader reader = job_reader(job);
    Command command;
    bool valid = command_read(&reader, job->tool, job->tree, &command);
    job->arguments = command.arguments;
    return valid;
}

// Every tool accepts `key`. It says who is calling, so it is no part of the command or of the journal.
static bool take_key(Call *call) {
    Job *job = &call->job;
    cJSON *key = cJSON_IsObject(job->tree) ? cJSON_GetObjectItem(job->tree, "key") : NULL;
    if (!key || field_find(job->tool->arguments->fields, "key", NULL)) {
        return true;
    }
    Reader reader = job_reader(job);
    return schema_keep_tree(&reader, cJSON_DetachItemViaPointer(job->tree, key)) &&
           (schema_read(&reader, &type_name, key, (void *)&call->caller.key) ||
            fault_in_key(job->fault, "key"));
}

static CallStatus begin_reading(Call *call) {
    Job *job = &call->job;
    if (job->host->leader && job->tool->kind != TOOL_READ) {
        fault_set(job->fault, FAULT_FORBIDDEN, NULL,
                  "%s changes things, and this is a read-only replica; call its leader at %s",
                  job->tool->name, job->host->leader->address);
        return CALL_FAILED;
    }
    if (call->caller.read_only && job->tool->kind != TOOL_READ) {
        fault_set(job->fault, FAULT_FORBIDDEN, NULL, "%s changes things, and this client may only read",
                  job->tool->name);
        return CALL_FAILED;
    }
    if (!take_key(call)) {
        return CALL_FAILED;
    }
    if (!buffer_reserve(call->json.buffer, USUAL_RESULT_BYTES)) {
        fault_no_memory(job->fault);
        return CALL_FAILED;
    }
    call->phase = PHASE_READ;
    int allowance = MANY_VALUES;
    if (is_slow_to_read(job->tree, &allowance)) {
        job->work = read_arguments;
        return CALL_WORK;
    }
    return read_arguments(job) ? CALL_RUNNING : CALL_FAILED;
}

static CallStatus enter_world(Job *job) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): PHASE_READ is reached only with arguments
    const char *name = ((const Target *)job->arguments)->world;
    World *world = host_world_need(job->host, name, "world", job->fault);
    if (!host_check_current(job->host, job->fault) || !world) {
        return CALL_FAILED;
    }
    bool changes = job->tool->kind != TOOL_READ;
    if (changes && world->owner) {
        return CALL_WAITING;
    }
    if (!(job->tool->flags & TOOL_REPAIRS) && !world_check_whole(world, job->fault)) {
        return CALL_FAILED;
    }
    if (job->tool->flags & TOOL_REPLACES && !claims_check_all(world, job->caller, job->fault)) {
        return CALL_FAILED;
    }
    if (changes) {
        world->owner = job;
        physd_world_set_memory_budget(world->physics, world_memory_budget(world));
    }
    job->world = world;
    return CALL_RUNNING;
}

static CallStatus run_slice(Call *call) {
    Job *job = &call->job;
    uint64_t done_before = job->done;
    job->deadline = job->tool->run ? host_now(job->host) + HOST_SLICE_NANOSECONDS : 0;
    CallStatus status = job_step(job);
    if (status == CALL_DONE) {
        job_end_result(job);
    }
    if (status == CALL_DONE || job->tool->kind == TOOL_READ) {
        job_leave_world(job);
    }
    if (status == CALL_RUNNING && job->done > done_before && call->caller.progress) {
        call->caller.progress(call->caller.context, job->done, job->total);
    }
    if (status == CALL_DONE && call->json.buffer->failed) {
        fault_set(job->fault, FAULT_NO_MEMORY, NULL, "the call ran, but there was no memory for its result");
        return CALL_FAILED;
    }
    return status;
}

CallStatus call_run(Call *call) {
    Job *job = &call->job;
    CallStatus status = call->phase == PHASE_FAILED ? CALL_FAILED : CALL_RUNNING;
    if (call->phase == PHASE_NEW) {
        call->result_start = call->json.buffer->size;
        status = begin_reading(call);
    }
    if (call->phase == PHASE_READ && status == CALL_RUNNING) {
        status = job->tool->flags & TOOL_NO_WORLD ? CALL_RUNNING : enter_world(job);
        if (status == CALL_RUNNING) {
            call->phase = PHASE_RUNNING;
            json_begin_object(&call->json, NULL);
        }
    }
    if (status == CALL_RUNNING) {
        status = run_slice(call);
    }
    if (status == CALL_FAILED) {
        job_leave_world(job);
        buffer_truncate(call->json.buffer, call->result_start);
    }
    return status;
}

void call_work(Call *call) {
    if (!call->job.work(&call->job)) {
        call->phase = PHASE_FAILED;
    }
}

bool host_call(Host *host, const Tool *tool, cJSON *arguments, Buffer *result, Fault *fault) {
    return host_call_as(host, NULL, tool, arguments, result, fault);
}

bool host_call_as(Host *host, const Caller *caller, const Tool *tool, cJSON *arguments, Buffer *result,
                  Fault *fault) {
    Call *call = call_create(host, tool, arguments, caller, result);
    if (!call) {
        return fault_no_memory(fault);
    }
    CallStatus status;
    while ((status = call_run(call)) == CALL_RUNNING || status == CALL_WORK) {
        if (status == CALL_WORK) {
            call_work(call);
        }
    }
    if (status == CALL_WAITING) {
        fault_set(fault, FAULT_CONFLICT, NULL, "another call is changing the world");
    } else if (status == CALL_FAILED) {
        *fault = call->fault;
    }
    call_destroy(call);
    return status == CALL_DONE;
}
