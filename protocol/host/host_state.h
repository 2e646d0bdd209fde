// The inside of a host, for the rest of protocol/.
#ifndef PROTOCOL_HOST_HOST_STATE_H
#define PROTOCOL_HOST_HOST_STATE_H

#include "physd/world.h"
#include "protocol/host/journal.h"
#include "protocol/schema/schema.h"

enum { HOST_MAX_OBSERVERS = 8 };

// Long enough to make polling cheap, and short enough that other clients do not notice it.
#define HOST_SLICE_NANOSECONDS 2000000U

struct Host {
    HostConfig config;
    Files files;
    const HostLeader *leader; // NULL unless it is a replica
    PhysdGeometryLibrary *geometry;
    World **worlds;
    uint32_t world_count;
    uint32_t next_to_play; // so that an overloaded world cannot starve the others
    size_t held_bytes;     // by all worlds, when each was last accounted
    struct {
        JournalObserver *observe;
        void *context;
    } observers[HOST_MAX_OBSERVERS];
    uint32_t observer_count;
    struct Stream *streams; // a list, oldest first
};

uint64_t host_now(const Host *host);
Reader host_reader(const Host *host, Arena *arena, Fault *fault);
PhysdRuntime host_runtime(const Host *host, size_t memory_budget);

// NULL names the main world. The fault suggests the nearest name, under the path `field`.
World *host_world_need(const Host *host, const char *name, const char *field, Fault *fault);

typedef struct WorldImage WorldImage;

// Takes the image, even when it fails. NULL makes an empty world.
World *host_world_create(Host *host, const char *name, WorldImage *image, Fault *fault);
void host_world_drop(Host *host, World *world);

#endif
