// Running a recording again, up to the first tick at which it comes out differently.
#include "protocol/replay/replay.h"

#include "protocol/host/host_state.h"
#include "protocol/replay/comparison.h"
#include "protocol/replay/scene_diff.h"

#include <inttypes.h>

typedef struct Rerun {
    Replay *replay;
    Recording recording;
    World *world;
    uint64_t tick; // as the recording counts; another scene may have started at another
    bool framed;   // the last line was a frame
    Tracker tracker;
    Comparison comparison;

    // A hash also covers what poses do not show. Motion says more, so the run goes on past a wrong one.
    bool checks_hashes;
    bool hash_differs;
    uint64_t hash_tick, expected_hash, actual_hash;
} Rerun;

static Reader rerun_reader(const Rerun *rerun, Arena *arena) {
    Reader reader = host_reader(rerun->replay->host, arena, &rerun->replay->fault);
    reader.files = rerun->replay->files;
    return reader;
}

static bool load_recorded_scene(Rerun *rerun) {
    Replay *replay = rerun->replay;
    Arena arena = {0};
    Reader reader = rerun_reader(rerun, &arena);
    Span text = rerun->recording.scene;
    Scene scene;
    if (scene_read_text(&reader, text.text, text.size, &scene)) {
        rerun->world = world_from_scene(replay->host, &scene, &replay->fault);
    }
    arena_free(&arena);
    return rerun->world || fault_append(&replay->fault, " (in the recorded scene)");
}

static bool swap_scene(Rerun *rerun) {
    Replay *replay = rerun->replay;
    World *given = world_from_source(replay->host, replay->files, replay->scene, &replay->fault);
    if (!given) {
        return fault_append(&replay->fault, " (--scene)");
    }
    World *recorded = rerun->world;
    rerun->world = given;
    rerun->checks_hashes &= physd_world_hash(given->physics) == physd_world_hash(recorded->physics);
    bool compared = scene_diff_write(replay->json, recorded->physics, given->physics, &replay->fault);
    world_destroy(recorded);
    return compared;
}

static void write_notes(const Rerun *rerun) {
    JsonWriter *json = rerun->replay->json;
    const RecordingHeader *header = &rerun->recording.header;
    uint64_t tick = physd_world_tick(rerun->world->physics);
    json_begin_array(json, "notes");
    if (header->revision != PHYSD_SOLVER_REVISION) {
        json_format(json, NULL, "recorded with solver revision %u, and this is revision %d: %s",
                    header->revision, PHYSD_SOLVER_REVISION,
                    rerun->replay->tolerant
                        ? "poses are compared, and hashes are not"
                        : "motion need not match bit for bit; compare it with --tolerance, "
                          "or record it again");
    }
    if (tick != header->first_tick) {
        json_format(json, NULL, "the recording starts at tick %" PRIu64 ", and the scene at tick %" PRIu64,
                    header->first_tick, tick);
    }
    json_end_array(json);
}

static void begin_divergence(const Rerun *rerun, uint64_t tick) {
    json_begin_object(rerun->replay->json, "divergence");
    json_uint(rerun->replay->json, "tick", tick);
}

static ReplayStatus repeat_edit(Rerun *rerun, const Command *command) {
    Replay *replay = rerun->replay;
    rerun->framed = false;
    tracker_note_edit(&rerun->tracker);
    if (world_edit(rerun->world, command, NULL, NULL, &replay->fault)) {
        return REPLAY_PASSED;
    }
    if (replay->fault.kind == FAULT_NO_MEMORY) {
        return REPLAY_ERROR;
    }
    begin_divergence(rerun, rerun->tick);
    json_string(replay->json, "tool", command->tool->name);
    json_string(replay->json, "error", fault_message(&replay->fault).text);
    json_end_object(replay->json);
    return REPLAY_FAILED;
}

// A frame follows one tick, except for the first and for one that follows the last edits.
static bool reach_frame(Rerun *rerun, uint64_t tick) {
    Replay *replay = rerun->replay;
    const RecordingHeader *header = &rerun->recording.header;
    if (tick == rerun->tick) {
        return true;
    }
    if (tick != rerun->tick + 1 || tick > header->last_tick) {
        return fault_set(&replay->fault, FAULT_INVALID, NULL,
                         "line %zu of the recording: tick %" PRIu64 " is out of turn", rerun->recording.line,
                         tick);
    }
    if (!world_tick(rerun->world, &replay->fault)) {
        return false;
    }
    rerun->tick = tick;
    tracker_note_tick(&rerun->tracker, rerun->world->physics);
    if (replay->progress) {
        replay->progress(replay->context, tick - header->first_tick, header->last_tick - header->first_tick);
    }
    return true;
}

static ReplayStatus check_frame(Rerun *rerun, const RecordedLine *frame) {
    if (!reach_frame(rerun, frame->tick)) {
        return REPLAY_ERROR;
    }
    rerun->framed = true;
    const PhysdWorld *physics = rerun->world->physics;
    if (!tracker_update(&rerun->tracker, physics) ||
        !comparison_update(&rerun->comparison, frame, &rerun->tracker, physics)) {
        fault_no_memory(&rerun->replay->fault);
        return REPLAY_ERROR;
    }
    if (rerun->comparison.differing > 0) {
        begin_divergence(rerun, rerun->tick);
        comparison_write(rerun->replay->json, &rerun->comparison);
        json_end_object(rerun->replay->json);
        return REPLAY_FAILED;
    }
    if (rerun->checks_hashes && !rerun->hash_differs) {
        rerun->hash_tick = rerun->tick;
        rerun->expected_hash = frame->hash;
        rerun->actual_hash = physd_world_hash(physics);
        rerun->hash_differs = rerun->actual_hash != frame->hash;
    }
    return REPLAY_PASSED;
}

static ReplayStatus conclude(Rerun *rerun) {
    JsonWriter *json = rerun->replay->json;
    if (!rerun->framed || rerun->tick != rerun->recording.header.last_tick) {
        fault_set(&rerun->replay->fault, FAULT_INVALID, NULL,
                  "the recording does not end with its last tick");
        return REPLAY_ERROR;
    }
    if (!rerun->hash_differs) {
        return REPLAY_PASSED;
    }
    begin_divergence(rerun, rerun->hash_tick);
    json_string(json, "field", "hash");
    json_hash(json, "expected", rerun->expected_hash);
    json_hash(json, "actual", rerun->actual_hash);
    json_end_object(json);
    return REPLAY_FAILED;
}

static ReplayStatus run_lines(Rerun *rerun) {
    ReplayStatus status = REPLAY_PASSED;
    while (status == REPLAY_PASSED && rerun->recording.rest.size > 0) {
        Arena arena = {0};
        Reader reader = rerun_reader(rerun, &arena);
        RecordedLine line;
        if (!recording_read_line(&rerun->recording, &reader, &line)) {
            status = REPLAY_ERROR;
        } else {
            status = is_given(&line, &line.edit) ? repeat_edit(rerun, &line.edit.command)
                                                 : check_frame(rerun, &line);
        }
        arena_free(&arena);
    }
    return status == REPLAY_PASSED ? conclude(rerun) : status;
}

ReplayStatus replay_recording(Replay *replay, Span text) {
    JsonWriter *json = replay->json;
    json_string(json, "kind", "recording");
    Rerun rerun = {.replay = replay,
                   .tracker = {.movers_only = true},
                   .comparison = {.tolerant = replay->tolerant, .tolerance = replay->tolerance}};
    if (!recording_open(&rerun.recording, text, &replay->fault)) {
        return REPLAY_ERROR;
    }
    const RecordingHeader *header = &rerun.recording.header;
    json_uint(json, "revision", header->revision);
    rerun.tick = header->first_tick;
    rerun.checks_hashes = !replay->tolerant && header->revision == PHYSD_SOLVER_REVISION;
    ReplayStatus status = REPLAY_ERROR;
    if (load_recorded_scene(&rerun) && (!replay->scene || swap_scene(&rerun))) {
        write_notes(&rerun);
        status = run_lines(&rerun);
        json_uint(json, "ticks", rerun.tick - header->first_tick);
        if (status != REPLAY_ERROR) {
            json_hash(json, "hash", physd_world_hash(rerun.world->physics));
        }
        json_double(json, "deviation", rerun.comparison.deviation);
    }
    comparison_free(&rerun.comparison);
    tracker_forget(&rerun.tracker);
    world_destroy(rerun.world);
    return status;
}
