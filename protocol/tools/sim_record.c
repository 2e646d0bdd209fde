// sim_record: runs a world's retained history again on the side, and writes it as a recording.
#include "protocol/host/host_state.h"
#include "protocol/replay/recorder.h"
#include "protocol/replay/recording.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <inttypes.h>

typedef struct RecordArguments {
    Target target;
    const char *path;
    uint64_t first_tick, last_tick;
} RecordArguments;

static const Field record_fields[] = {
    WORLD_FIELD,
    {"path", &type_string, "A file inside the server's root folder", AT(RecordArguments, path),
     .flags = FIELD_REQUIRED},
    {"first_tick", &type_u64, "Where it starts; default the earliest retained",
     AT(RecordArguments, first_tick), .flags = FIELD_OPTIONAL},
    {"last_tick", &type_u64, "Where it ends; default the present", AT(RecordArguments, last_tick),
     .flags = FIELD_OPTIONAL},
    {0},
};

static void recorder_release(void *state) {
    recorder_free(state);
}

static bool begin_recording(Job *job, Recorder *recorder) {
    const RecordArguments *arguments = job->arguments;
    const History *history = &job->world->history;
    uint64_t now = physd_world_tick(job->world->physics);
    bool from_start = !is_given(arguments, &arguments->first_tick);
    recorder->first_tick = from_start ? history_first_tick(history) : arguments->first_tick;
    recorder->last_tick = is_given(arguments, &arguments->last_tick) ? arguments->last_tick : now;
    recorder->max_bytes = job->host->files.max_bytes;
    Rewind rewind;
    if (!rewind_begin(&rewind, job->world, recorder->first_tick, job->fault)) {
        job->fault->path[0] = '\0';
        return !from_start && fault_in_key(job->fault, "first_tick");
    }
    recorder->world = rewind.scratch;
    if (recorder->last_tick < recorder->first_tick || recorder->last_tick > now) {
        return fault_set(job->fault, FAULT_INVALID, "last_tick",
                         "must be from %" PRIu64 " to %" PRIu64 ", got %" PRIu64, recorder->first_tick, now,
                         recorder->last_tick);
    }
    JournalEntry edit;
    for (uint64_t serial = rewind.moment.edits;
         history_edit(history, serial, &edit) && edit.tick <= recorder->last_tick; serial++) {
        if (!script_add(&recorder->script, &edit, 0)) {
            return fault_no_memory(job->fault);
        }
    }
    job->total = recorder->last_tick - rewind.moment.tick;
    return true;
}

static bool write_recording(Job *job) {
    Buffer *text = &((Recorder *)job->state)->text;
    recording_seal(text);
    if (text->failed) {
        return fault_no_memory(job->fault);
    }
    const char *path = ((const RecordArguments *)job->arguments)->path;
    return files_replace(&job->host->files, path, text->data, text->size, job->fault) ||
           fault_in_key(job->fault, "path");
}

static CallStatus run_record(Job *job) {
    if (!job->state) {
        if (!job_begin_state(job, sizeof(Recorder), recorder_release) || !begin_recording(job, job->state)) {
            return CALL_FAILED;
        }
        job_leave_world(job);
    }
    Recorder *recorder = job->state;
    if (recorder->done) {
        json_string(job->json, "path", ((const RecordArguments *)job->arguments)->path);
        json_uint(job->json, "bytes", recorder->text.size);
        json_uint(job->json, "first_tick", recorder->first_tick);
        json_uint(job->json, "last_tick", recorder->last_tick);
        json_uint(job->json, "edits", recorder->edits);
        json_hash(job->json, "hash", physd_world_hash(recorder->world->physics));
        return CALL_DONE;
    }
    do {
        if (!recorder_advance(recorder, job->fault)) {
            return CALL_FAILED;
        }
    } while (!recorder->done && !job_slice_is_over(job));
    job->done = job->total - (recorder->last_tick - physd_world_tick(recorder->world->physics));
    job->work = write_recording;
    return recorder->done ? CALL_WORK : CALL_RUNNING;
}

const Tool sim_record_tool = {
    .name = "sim_record",
    .about = "Write what the world has done, with every edit, as a recording that `physd replay` checks.",
    .details =
        "Nothing has to be started beforehand: it covers the ticks that sim_restore can reach, and runs "
        "them again on a fork while the world goes on. The file is replaced atomically.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_RARE,
    .arguments = &(const Type){RECORD(RecordArguments, record_fields)},
    .result =
        (const Field[]){
            {"path", &type_string, .about = "As given"},
            {"bytes", &type_u64, .about = "Of the file"},
            {"first_tick", &type_u64, .about = "Where the recording starts"},
            {"last_tick", &type_u64, .about = "Where it ends"},
            {"edits", &type_u64, .about = "How many it holds"},
            {"hash", &type_hash, .about = "Of the state in which it ends"},
            {0},
        },
    .setup = "[{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":120}}]",
    .example = "{\"path\":\"run.rec\"}",
    .run = run_record,
};
