// The host owns the worlds that calls work on. One thread uses it.
#ifndef PROTOCOL_HOST_HOST_H
#define PROTOCOL_HOST_HOST_H

#include "physd/base.h"
#include "protocol/base/fault.h"

#define HOST_MAIN_WORLD "main"
#define HOST_NO_DEADLINE UINT64_MAX

typedef struct Host Host;
typedef struct World World;

typedef struct HostLimits {
    size_t world_bytes;    // one world with its snapshots
    size_t history_bytes;  // what one world keeps for rewinding; it evicts rather than fails
    size_t total_bytes;    // all worlds, snapshots and histories
    size_t file_bytes;     // a file that a request reads
    size_t import_bytes;   // of memory, for the importer to read one mesh or URDF file
    double import_seconds; // likewise
    uint32_t worlds;
    uint32_t snapshots; // of one world
    uint32_t streams;
    uint64_t try_ticks; // variants times ticks, in one sim_try
} HostLimits;

typedef struct HostConfig {
    HostLimits limits;
    const char *root;        // paths in requests stay inside this folder
    uint64_t (*clock)(void); // monotonic nanoseconds
    PhysdIsa isa;
} HostConfig;

// The documented limits, the working directory and the best instruction set. The caller sets the clock.
HostConfig host_config_default(void);

// Starts with an empty world named "main". Destroy every call before its host.
Host *host_create(const HostConfig *config, Fault *fault);
void host_destroy(Host *host);

// For the command line: loads a file, inside the root or not, or else a built-in scene. It blocks.
bool host_load_scene(Host *host, const char *world, const char *path_or_name, Fault *fault);

// Refuses requests to write a file whose resolved path starts with `prefix`, which must last. NULL undoes it.
void host_reserve_files(Host *host, const char *prefix);

// What a replica knows of its leader.
typedef struct HostLeader {
    const char *address;
    bool copied; // the worlds are what the leader's were, not long ago
    bool linked;
    uint32_t mismatches;
} HostLeader;

// Makes the host a replica, which takes no changes from calls and runs no ticks by the clock. The caller
// keeps `leader` up to date.
void host_follow(Host *host, const HostLeader *leader);

// Refuses a replica whose worlds are not to be trusted.
bool host_check_current(const Host *host, Fault *fault);

// In the order of their creation. A pointer lasts until the next call runs.
uint32_t host_world_count(const Host *host);
World *host_world_at(const Host *host, uint32_t index);
World *host_world_find(const Host *host, const char *name);
const char *world_name(const World *world);

// The clock reading at which a playing world next needs a tick, or HOST_NO_DEADLINE. Any call may change it.
uint64_t host_next_deadline(const Host *host);

// Runs the ticks that are due in playing worlds, for about one slice at most.
void host_advance(Host *host);

#endif
