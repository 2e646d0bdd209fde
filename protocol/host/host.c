// The host's worlds and observers.
#include "protocol/host/host_state.h"

#include "protocol/base/names.h"
#include "protocol/import/importer.h"
#include "protocol/scene/scene.h"
#include "protocol/stream/stream.h"
#include "protocol/world/world.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static uint64_t stopped_clock(void) {
    return 0;
}

HostConfig host_config_default(void) {
    const size_t mebibyte = (size_t)1 << 20;
    HostLimits limits = {.world_bytes = 4096 * mebibyte,
                         .history_bytes = 256 * mebibyte,
                         .total_bytes = 8192 * mebibyte,
                         .file_bytes = 512 * mebibyte,
                         .import_bytes = IMPORT_DEFAULT_BYTES,
                         .import_seconds = IMPORT_DEFAULT_SECONDS,
                         .worlds = 64,
                         .snapshots = 256,
                         .streams = 1024,
                         .try_ticks = 1000000};
    return (HostConfig){.limits = limits, .root = ".", .clock = stopped_clock, .isa = physd_isa_best()};
}

static bool open_root(Host *host, Fault *fault) {
    const char *root = host->config.root ? host->config.root : ".";
    host->files = (Files){.root = realpath(root, NULL),
                          .max_bytes = host->config.limits.file_bytes,
                          .import_seconds = host->config.limits.import_seconds,
                          .import_bytes = host->config.limits.import_bytes};
    host->config.root = host->files.root;
    struct stat status;
    bool found = host->files.root && stat(host->files.root, &status) == 0;
    return (found && S_ISDIR(status.st_mode)) ||
           fault_set(fault, FAULT_FILE, NULL, "cannot use \"%.300s\" as the root: %s", root,
                     strerror(found ? ENOTDIR : errno));
}

Host *host_create(const HostConfig *config, Fault *fault) {
    Host *host = calloc(1, sizeof *host);
    if (!host) {
        fault_no_memory(fault);
        return NULL;
    }
    host->config = *config;
    host->geometry = physd_geometry_library_create();
    if (!(host->geometry || fault_no_memory(fault)) || !open_root(host, fault) ||
        !host_world_create(host, HOST_MAIN_WORLD, NULL, fault)) {
        host_destroy(host);
        return NULL;
    }
    return host;
}

void host_destroy(Host *host) {
    if (!host) {
        return;
    }
    streams_free(host);
    for (uint32_t i = 0; i < host->world_count; i++) {
        world_destroy(host->worlds[i]);
    }
    if (host->geometry) {
        physd_geometry_library_destroy(host->geometry);
    }
    free((void *)host->worlds);
    free((void *)host->files.root);
    free(host);
}

uint64_t host_now(const Host *host) {
    return host->config.clock();
}

Reader host_reader(const Host *host, Arena *arena, Fault *fault) {
    return (Reader){.arena = arena, .fault = fault, .files = &host->files, .geometry = host->geometry};
}

PhysdRuntime host_runtime(const Host *host, size_t memory_budget) {
    return (PhysdRuntime){
        .isa = host->config.isa, .memory_budget = memory_budget, .clock = host->config.clock};
}

void host_reserve_files(Host *host, const char *prefix) {
    host->files.reserved = prefix;
}

void host_follow(Host *host, const HostLeader *leader) {
    host->leader = leader;
}

bool host_check_current(const Host *host, Fault *fault) {
    return !host->leader || host->leader->copied ||
           fault_set(fault, FAULT_CONFLICT, NULL, "this replica has no copy yet of its leader at %s",
                     host->leader->address);
}

uint32_t host_world_count(const Host *host) {
    return host->world_count;
}

World *host_world_at(const Host *host, uint32_t index) {
    return host->worlds[index];
}

World *host_world_find(const Host *host, const char *name) {
    for (uint32_t i = 0; i < host->world_count; i++) {
        if (strcmp(host->worlds[i]->name, name ? name : HOST_MAIN_WORLD) == 0) {
            return host->worlds[i];
        }
    }
    return NULL;
}

World *host_world_need(const Host *host, const char *name, const char *field, Fault *fault) {
    World *world = host_world_find(host, name);
    if (!world) {
        Suggestion suggestion = {.wanted = name};
        for (uint32_t i = 0; i < host->world_count; i++) {
            suggestion_offer(&suggestion, host->worlds[i]->name);
        }
        fault_set(fault, FAULT_NOT_FOUND, field, "no world is named \"%s\" (world_create makes one)", name);
        suggestion_append(&suggestion, fault);
    }
    return world;
}

static bool make_room(Host *host, const char *name, Fault *fault) {
    if (host_world_find(host, name)) {
        return fault_set(fault, FAULT_DUPLICATE, "world", "a world is already named \"%s\"", name);
    }
    if (host->world_count >= host->config.limits.worlds) {
        return fault_set(fault, FAULT_LIMIT, NULL, "the limit of %u worlds is reached; world_drop frees one",
                         host->config.limits.worlds);
    }
    World **worlds = (World **)realloc((void *)host->worlds, (host->world_count + 1) * sizeof *worlds);
    host->worlds = worlds ? worlds : host->worlds;
    return worlds || fault_no_memory(fault);
}

static bool make_empty_image(const Host *host, WorldImage *image, Fault *fault) {
    PhysdSettings settings = physd_settings_default();
    PhysdRuntime runtime = host_runtime(host, host->config.limits.world_bytes);
    PhysdError error;
    image->physics = physd_world_create(&settings, &runtime, &error);
    return image->physics || fault_from_physics(fault, &error);
}

World *host_world_create(Host *host, const char *name, WorldImage *image, Fault *fault) {
    WorldImage empty = {0};
    image = image ? image : &empty;
    bool ready = make_room(host, name, fault) && (image->physics || make_empty_image(host, image, fault));
    World *world = ready ? world_create(host, name, WORLD_LIVE, fault) : NULL;
    if (!world || !world_check_fit(world, image, fault)) {
        world_image_free(image);
        world_destroy(world);
        return NULL;
    }
    host->worlds[host->world_count++] = world;
    world_replace(world, image, "world_create");
    return world;
}

void host_world_drop(Host *host, World *world) {
    world_commit(world, &(JournalEntry){.kind = JOURNAL_DROP});
    uint32_t kept = 0;
    for (uint32_t i = 0; i < host->world_count; i++) {
        if (host->worlds[i] != world) {
            host->worlds[kept++] = host->worlds[i];
        }
    }
    host->world_count = kept;
    world_destroy(world);
}

bool host_load_scene(Host *host, const char *world_name, const char *path_or_name, Fault *fault) {
    World *world = host_world_need(host, world_name, NULL, fault);
    if (!world) {
        return false;
    }
    Arena arena = {0};
    Reader reader = host_reader(host, &arena, fault);
    Files anywhere = host->files;
    anywhere.root = NULL;
    reader.files = &anywhere;
    PhysdRuntime runtime = host_runtime(host, world_memory_budget(world));
    Scene scene;
    WorldImage image;
    bool loaded =
        scene_read_source(&reader, path_or_name, &scene) && scene_build(&scene, &runtime, &image, fault);
    if (loaded) {
        world_replace(world, &image, "scene_load");
    }
    arena_free(&arena);
    return loaded || memory_limit_explain(world_memory_limit(world), fault);
}

bool host_observe(Host *host, JournalObserver *observer, void *context) {
    if (host->observer_count == HOST_MAX_OBSERVERS) {
        return false;
    }
    host->observers[host->observer_count].observe = observer;
    host->observers[host->observer_count++].context = context;
    return true;
}

void host_unobserve(Host *host, JournalObserver *observer, void *context) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < host->observer_count; i++) {
        if (host->observers[i].observe != observer || host->observers[i].context != context) {
            host->observers[kept++] = host->observers[i];
        }
    }
    host->observer_count = kept;
}
