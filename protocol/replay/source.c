// From a name on the command line to a world, or to a report.
#include "protocol/host/host_state.h"
#include "protocol/replay/recording.h"
#include "protocol/replay/replay.h"

const char *const replay_status_names[] = {"passed", "failed", "error", NULL};

World *world_from_scene(Host *host, const Scene *scene, Fault *fault) {
    PhysdRuntime runtime = host_runtime(host, host->config.limits.world_bytes);
    WorldImage image;
    if (!scene_build(scene, &runtime, &image, fault)) {
        return NULL;
    }
    World *world = world_create(host, HOST_MAIN_WORLD, WORLD_SCRATCH, fault);
    if (world) {
        world_replace(world, &image, "scene_load");
    }
    world_image_free(&image);
    return world;
}

World *world_from_source(Host *host, const Files *files, const char *source, Fault *fault) {
    Arena arena = {0};
    Reader reader = host_reader(host, &arena, fault);
    reader.files = files;
    Scene scene;
    World *world = scene_read_source(&reader, source, &scene) ? world_from_scene(host, &scene, fault) : NULL;
    arena_free(&arena);
    return world;
}

// A scene with no text is a built-in one.
static ReplayStatus replay_scene(Replay *replay, const char *name, const Buffer *text) {
    Arena arena = {0};
    Reader reader = host_reader(replay->host, &arena, &replay->fault);
    reader.files = replay->files;
    Scene scene;
    bool valid =
        text ? scene_read_contents(&reader, name, text, &scene) : scene_read_builtin(&reader, name, &scene);
    ReplayStatus status = valid ? replay_expectations(replay, &scene) : REPLAY_ERROR;
    arena_free(&arena);
    return status;
}

ReplayStatus replay_source(Replay *replay, const char *source) {
    Buffer text = {0};
    ReplayStatus status = REPLAY_ERROR;
    if (!scene_source_is_file(source)) {
        status = replay_scene(replay, source, NULL);
    } else if (files_read(replay->files, source, &text, &replay->fault)) {
        Span contents = {text.data, text.size};
        status = recording_is_one(contents) ? replay_recording(replay, contents)
                                            : replay_scene(replay, source, &text);
    }
    buffer_free(&text);
    json_string(replay->json, "status", replay_status_names[status]);
    if (status == REPLAY_ERROR) {
        json_string(replay->json, "error", fault_message(&replay->fault).text);
    }
    return status;
}
