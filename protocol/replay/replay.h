// Checking one file: a recording against its replay, or a scene against its `expect`.
#ifndef PROTOCOL_REPLAY_REPLAY_H
#define PROTOCOL_REPLAY_REPLAY_H

#include "protocol/rpc/span.h"
#include "protocol/scene/scene.h"
#include "protocol/world/world.h"

// From best to worst, as the exit status of `physd replay` has them.
typedef enum ReplayStatus { REPLAY_PASSED, REPLAY_FAILED, REPLAY_ERROR } ReplayStatus;
extern const char *const replay_status_names[];

typedef struct Replay {
    Host *host;
    const Files *files; // that scenes may be read from
    const char *scene;  // a file or a built-in name to run in place of the recorded scene, or NULL
    bool tolerant;
    double tolerance;                                               // m
    void (*progress)(void *context, uint64_t done, uint64_t total); // after each tick; may be NULL
    void *context;

    JsonWriter *json; // an open object, for the report that docs/replay.md describes
    Fault fault;      // REPLAY_ERROR
} Replay;

// Each adds to the report. replay_source takes a file or a built-in scene's name, and adds `status`.
ReplayStatus replay_source(Replay *replay, const char *source);
ReplayStatus replay_recording(Replay *replay, Span text);
ReplayStatus replay_expectations(Replay *replay, const Scene *scene);

// A world that nobody observes, built from a scene.
World *world_from_scene(Host *host, const Scene *scene, Fault *fault);

// Likewise from a file or a built-in name.
World *world_from_source(Host *host, const Files *files, const char *source, Fault *fault);

#endif
