// Recording a run.
#include "protocol/replay/recorder.h"

#include "protocol/replay/recording.h"
#include "protocol/world/world.h"

#include <inttypes.h>

void recorder_free(Recorder *recorder) {
    world_destroy(recorder->world);
    script_free(&recorder->script);
    tracker_forget(&recorder->tracker);
    buffer_free(&recorder->text);
}

static bool add_frame(Recorder *recorder, Fault *fault) {
    const PhysdWorld *physics = recorder->world->physics;
    if (!tracker_update(&recorder->tracker, physics)) {
        return fault_no_memory(fault);
    }
    recording_write_frame(&recorder->text, physics, &recorder->tracker);
    recorder->edited = false;
    if (recorder->text.size > recorder->max_bytes) {
        return fault_set(fault, FAULT_LIMIT, NULL,
                         "the recording passes the limit of %zu bytes (--max-file) at tick %" PRIu64
                         "; record fewer ticks",
                         recorder->max_bytes, physd_world_tick(physics));
    }
    return !recorder->text.failed || fault_no_memory(fault);
}

static bool make_edit(Recorder *recorder, const Cue *cue, Fault *fault) {
    JournalEntry edit = script_edit(&recorder->script, cue);
    if (!journal_apply(recorder->world, &edit, fault)) {
        fault_append(fault, " (%s after tick %" PRIu64, cue->tool, cue->tick);
        return cue->line ? fault_append(fault, ", line %zu of the inputs)", cue->line)
                         : fault_append(fault, ")");
    }
    if (recorder->begun) {
        recording_write_edit(&recorder->text, &edit);
        tracker_note_edit(&recorder->tracker);
        recorder->edits++;
        recorder->edited = true;
    }
    return true;
}

bool recorder_advance(Recorder *recorder, Fault *fault) {
    World *world = recorder->world;
    uint64_t tick = physd_world_tick(world->physics);
    if (!recorder->begun && tick == recorder->first_tick) {
        recorder->begun = true;
        recorder->tracker.movers_only = true;
        recording_write_start(&recorder->text, &world->image, recorder->last_tick);
        return add_frame(recorder, fault);
    }
    const Script *script = &recorder->script;
    if (recorder->next_cue < script_count(script) && script_cue(script, recorder->next_cue)->tick == tick) {
        return make_edit(recorder, script_cue(script, recorder->next_cue++), fault);
    }
    if (tick == recorder->last_tick) {
        recorder->done = true;
        return !recorder->edited || add_frame(recorder, fault);
    }
    if (!world_tick(world, fault)) {
        return false;
    }
    tracker_note_tick(&recorder->tracker, world->physics);
    return !recorder->begun || add_frame(recorder, fault);
}
