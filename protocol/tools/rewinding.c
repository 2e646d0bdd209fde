// sim_snapshot, sim_restore, snapshot_list and snapshot_drop.
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

static const Field retained_fields[] = {
    {"first_tick", &type_u64, .about = "The earliest"},
    {"last_tick", &type_u64, .about = "The present"},
    {0},
};
const Type retained_type = {.label = "object", .fields = retained_fields};

void retained_write(JsonWriter *json, const World *world) {
    if (world->history.keyframe_count == 0) {
        json_null(json, "retained");
        return;
    }
    json_begin_object(json, "retained");
    json_uint(json, "first_tick", history_first_tick(&world->history));
    json_uint(json, "last_tick", physd_world_tick(world->physics));
    json_end_object(json);
}

typedef struct NameArguments {
    Target target;
    const char *name;
} NameArguments;

static const Field name_fields[] = {
    WORLD_FIELD,
    {"name", &type_name, "Of the snapshot", AT(NameArguments, name), .flags = FIELD_REQUIRED},
    {0},
};
static const Type name_arguments_type = {RECORD(NameArguments, name_fields)};

static bool take_snapshot(Job *job) {
    const char *name = ((const NameArguments *)job->arguments)->name;
    json_string(job->json, "name", name);
    json_hash(job->json, "hash", physd_world_hash(job->world->physics));
    return snapshot_take(job->world, name, job->fault);
}

const Tool sim_snapshot_tool = {
    .name = "sim_snapshot",
    .about = "Keep the world's exact state in memory under a name, for sim_restore.",
    .details =
        "It replaces a snapshot of the same name. Snapshots last across loads and stops, share what has not "
        "changed, and count toward the world's memory limit.",
    .kind = TOOL_CONTROL,
    .arguments = &name_arguments_type,
    .result = (const Field[]){{"name", &type_name, .about = "As given"}, HASH_RESULT, {0}},
    .example = "{\"name\":\"before\"}",
    .handle = take_snapshot,
};

typedef struct RestoreArguments {
    Target target;
    const char *name;
    uint64_t tick;
} RestoreArguments;

static const Field restore_fields[] = {
    WORLD_FIELD,
    {"name", &type_name, "Of a snapshot", AT(RestoreArguments, name)},
    {"tick", &type_u64, "Or an earlier tick, with no snapshot needed", AT(RestoreArguments, tick),
     .flags = FIELD_OPTIONAL},
    {0},
};

static bool finish_restore(Reader *reader, void *record) {
    const RestoreArguments *restore = record;
    return !restore->name == is_given(restore, &restore->tick) ||
           fault_set(reader->fault, FAULT_INVALID, NULL, "give exactly one of name and tick");
}

static void rewind_release(void *state) {
    rewind_free(state);
}

static CallStatus rewind_to(Job *job, uint64_t tick) {
    Rewind *rewind = job->state;
    if (!rewind) {
        rewind = job_begin_state(job, sizeof *rewind, rewind_release);
        if (!rewind || !rewind_begin(rewind, job->world, tick, job->fault)) {
            return CALL_FAILED;
        }
        job->total = tick - rewind->moment.tick;
    }
    while (!rewind_is_done(rewind)) {
        if (!rewind_step(rewind, job->fault)) {
            return CALL_FAILED;
        }
        job->done = job->total - (tick - rewind->moment.tick);
        if (job_slice_is_over(job)) {
            return CALL_RUNNING;
        }
    }
    world_return(job->world, &rewind->scratch->image, rewind->moment, job->tool->name);
    return CALL_DONE;
}

static CallStatus run_restore(Job *job) {
    const RestoreArguments *arguments = job->arguments;
    CallStatus status = CALL_FAILED;
    if (!arguments->name) {
        status = rewind_to(job, arguments->tick);
    } else if (snapshot_restore(job->world, arguments->name, job->fault)) {
        status = CALL_DONE;
    }
    if (status == CALL_DONE) {
        json_string(job->json, "mode", world_mode_names[job->world->mode]);
        json_hash(job->json, "hash", physd_world_hash(job->world->physics));
        retained_write(job->json, job->world);
    }
    return status;
}

const Tool sim_restore_tool = {
    .name = "sim_restore",
    .about = "Go back to a snapshot, or rewind to any recent tick. Stepping on gives the same bits as the "
             "first time.",
    .details =
        "A tick is restored as it ended, before the edits made after it. The later history is discarded, "
        "while snapshots stay. The world is then paused, or in edit mode if the snapshot was taken there.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_REPAIRS | TOOL_REPLACES,
    .arguments = &(const Type){RECORD(RestoreArguments, restore_fields), .finish = finish_restore},
    .result = (const Field[]){MODE_RESULT, HASH_RESULT, RETAINED_RESULT, {0}},
    .setup = "[{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":100}}]",
    .example = "{\"tick\":77}",
    .run = run_restore,
};

static const Field snapshot_fields[] = {
    {"name", &type_name, .about = "As given"},
    {"tick", &type_u64, .about = "At which it was taken"},
    HASH_RESULT,
    {"bytes", &type_u64, .about = "Charged for it"},
    {0},
};

static bool list_snapshots(Job *job) {
    const Snapshots *snapshots = &job->world->snapshots;
    json_begin_array(job->json, "snapshots");
    for (uint32_t i = 0; i < snapshots->count; i++) {
        const Snapshot *snapshot = &snapshots->items[i];
        json_begin_object(job->json, NULL);
        json_string(job->json, "name", snapshot->name);
        json_uint(job->json, "tick", physd_world_tick(snapshot->image.physics));
        json_hash(job->json, "hash", physd_world_hash(snapshot->image.physics));
        json_uint(job->json, "bytes", snapshot->bytes);
        json_end_object(job->json);
    }
    json_end_array(job->json);
    retained_write(job->json, job->world);
    return true;
}

const Tool snapshot_list_tool = {
    .name = "snapshot_list",
    .about = "List the world's snapshots, and the ticks that it can rewind to.",
    .kind = TOOL_READ,
    .flags = TOOL_RARE | TOOL_REPAIRS,
    .arguments = &target_type,
    .result = (const Field[]){{"snapshots", LIST_OF(OBJECT_OF(snapshot_fields)), .about = "Oldest first"},
                              RETAINED_RESULT,
                              {0}},
    .setup = "[{\"tool\":\"sim_step\"},{\"tool\":\"sim_snapshot\",\"arguments\":{\"name\":\"before\"}}]",
    .example = "{}",
    .handle = list_snapshots,
};

static bool drop_snapshot(Job *job) {
    const char *name = ((const NameArguments *)job->arguments)->name;
    json_string(job->json, "name", name);
    return snapshot_drop(job->world, name, job->fault);
}

const Tool snapshot_drop_tool = {
    .name = "snapshot_drop",
    .about = "Delete a snapshot, and free its memory.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_RARE | TOOL_REPAIRS,
    .arguments = &name_arguments_type,
    .result = (const Field[]){{"name", &type_name, .about = "Of the one that was dropped"}, {0}},
    .setup = "[{\"tool\":\"sim_snapshot\",\"arguments\":{\"name\":\"before\"}}]",
    .example = "{\"name\":\"before\"}",
    .handle = drop_snapshot,
};
