// Runs a script on a world of its own, and writes what happens as a recording.
#ifndef PROTOCOL_REPLAY_RECORDER_H
#define PROTOCOL_REPLAY_RECORDER_H

#include "protocol/observe/tracker.h"
#include "protocol/replay/script.h"

typedef struct Recorder {
    // Set these, and zero the rest. The recorder owns the world and the script.
    World *world;
    Script script;
    uint64_t first_tick; // the world runs up to it unrecorded
    uint64_t last_tick;  // edits after it are recorded too
    size_t max_bytes;

    bool begun, done;
    size_t next_cue;
    uint64_t edits; // that were recorded
    bool edited;    // since the last frame
    Tracker tracker;
    Buffer text; // once done, it lacks only recording_seal
} Recorder;

// Makes one edit or runs one tick. Call it until `done`.
bool recorder_advance(Recorder *recorder, Fault *fault);

void recorder_free(Recorder *recorder);

#endif
