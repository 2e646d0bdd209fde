// batch: several calls on a draft of the world, which the world adopts only if all succeed.
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

enum {
    MAX_TICKS = 1000000,         // the draft holds a journal entry for each
    MAX_RESULT_BYTES = 64 << 20, // a message's limit
};

static const Field batch_fields[] = {
    WORLD_FIELD,
    {"calls", LIST_OF(&subcall_type), "Edits, reads and sim_step, in order", AT(BatchArguments, calls),
     .flags = FIELD_REQUIRED, .max = BATCH_MAX_CALLS},
    {0},
};

static bool finish_batch(Reader *reader, void *record) {
    const BatchArguments *batch = record;
    uint64_t ticks = 0;
    for (uint32_t i = 0; i < batch->calls.count; i++) {
        const Command *command = &((const Subcall *)batch->calls.items)[i].command;
        bool allowed =
            command->tool->kind != TOOL_CONTROL || command->tool->flags & TOOL_BATCHES ||
            fault_set(reader->fault, FAULT_INVALID, "tool",
                      "%s cannot be in a batch, which holds edits, reads and sim_step", command->tool->name);
        if (!allowed ||
            !command_check_world(command, batch->target.world ? batch->target.world : HOST_MAIN_WORLD,
                                 reader->fault)) {
            return fault_in_item(reader->fault, "calls", i);
        }
        ticks += command->tool == &sim_step_tool ? sim_step_ticks(command) : 0;
    }
    return ticks <= MAX_TICKS || fault_set(reader->fault, FAULT_LIMIT, "calls",
                                           "their steps pass the limit of %d ticks in all", MAX_TICKS);
}

typedef struct Batch {
    World *draft;
    Job inner; // its tool is NULL between calls
    Arena arena;
    size_t result_start;
} Batch;

static void batch_release(void *state) {
    Batch *batch = state;
    arena_free(&batch->arena);
    world_destroy(batch->draft);
}

static bool blame_call(Job *job) {
    fault_in_key(job->fault, "arguments");
    return fault_in_item(job->fault, "calls", job->done);
}

static bool work_for_inner(Job *job) {
    Job *inner = &((Batch *)job->state)->inner;
    return inner->work(inner) || blame_call(job);
}

static CallStatus step_inner(Job *job, Batch *batch) {
    Job *inner = &batch->inner;
    if (!inner->tool) {
        const Command *command =
            &((const Subcall *)((const BatchArguments *)job->arguments)->calls.items)[job->done].command;
        *inner = (Job){.host = job->host,
                       .tool = command->tool,
                       .caller = job->caller,
                       .world = batch->draft,
                       .arguments = command->arguments,
                       .tree = command->tree,
                       .json = job->json,
                       .fault = job->fault,
                       .arena = &batch->arena,
                       .batched = true};
        json_begin_object(job->json, NULL);
    }
    inner->deadline = job->deadline;
    CallStatus status = job_step(inner);
    if (status == CALL_DONE) {
        job_end_result(inner);
        arena_free(&batch->arena);
        inner->tool = NULL;
        job->done++;
    } else if (status == CALL_FAILED) {
        blame_call(job);
    }
    return status;
}

static CallStatus run_batch(Job *job) {
    Batch *batch = job->state;
    if (!batch) {
        batch = job_begin_state(job, sizeof *batch, batch_release);
        if (!batch ||
            !(batch->draft = world_branch(job->world, &job->world->image, WORLD_DRAFT, job->fault))) {
            return CALL_FAILED;
        }
        job->total = ((const BatchArguments *)job->arguments)->calls.count;
        job->work = work_for_inner;
        batch->result_start = job->json->buffer->size;
        json_begin_array(job->json, "results");
    }
    while (job->done < job->total) {
        CallStatus status = step_inner(job, batch);
        if (status != CALL_DONE) {
            return status;
        }
        if (job->json->buffer->size - batch->result_start > MAX_RESULT_BYTES) {
            fault_set(job->fault, FAULT_LIMIT, "calls", "their results pass the limit of %d bytes",
                      MAX_RESULT_BYTES);
            return CALL_FAILED;
        }
        if (job->done < job->total && job_slice_is_over(job)) {
            return CALL_RUNNING;
        }
    }
    json_end_array(job->json);
    json_hash(job->json, "hash", physd_world_hash(batch->draft->physics));
    bool reportable = !job->json->buffer->failed || fault_no_memory(job->fault);
    return reportable && world_adopt(job->world, batch->draft, job->fault) ? CALL_DONE : CALL_FAILED;
}

const Tool batch_tool = {
    .name = "batch",
    .about = "Make several calls on one world, all or nothing: if one fails, none has happened.",
    .details = "Each call sees what the earlier ones did. Other clients see the world as it was until the "
               "whole batch is done.",
    .kind = TOOL_CONTROL,
    .arguments = &(const Type){RECORD(BatchArguments, batch_fields), .finish = finish_batch},
    .result = (const Field[]){{"results", LIST_OF(&type_object), .about = "Of each call, in order"},
                              HASH_RESULT,
                              {0}},
    .example =
        "{\"calls\":[{\"tool\":\"body_push\",\"arguments\":{\"body\":\"crate\",\"impulse\":[1400,0,0]}},"
        "{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":30}},{\"tool\":\"whyStill\",\"arguments\":{\"body\":"
        "\"crate\"}}]}",
    .run = run_batch,
};
