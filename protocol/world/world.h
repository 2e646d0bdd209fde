// A named world: its physics, and all that the service keeps around it.
#ifndef PROTOCOL_WORLD_WORLD_H
#define PROTOCOL_WORLD_WORLD_H

#include "protocol/host/tool.h"
#include "protocol/scene/lookup.h"
#include "protocol/world/claims.h"
#include "protocol/world/drawn.h"
#include "protocol/world/event_log.h"
#include "protocol/world/snapshots.h"

enum { WORLD_RECENT_STEPS = 64 };

#define WORLD_MIN_TIME_SCALE 1e-3
#define WORLD_MAX_TIME_SCALE 1e3

typedef enum WorldMode { WORLD_EDIT, WORLD_PLAY, WORLD_PAUSE } WorldMode;
extern const char *const world_mode_names[];
extern const Type world_mode_type;

// Rows that many results share.
#define MODE_RESULT \
    { "mode", &world_mode_type, .about = "Edit until the world first runs, then play or pause" }
#define HASH_RESULT \
    { "hash", &type_hash, .about = "Of the state: equal hashes mean equal worlds" }

typedef enum WorldRole {
    WORLD_LIVE,    // one of the host's
    WORLD_SCRATCH, // a fork that nobody observes, for a trial or a rewind
    WORLD_DRAFT,   // a fork that holds its journal back, until its origin adopts it
} WorldRole;

struct World {
    Host *host;
    WorldRole role;
    char name[PHYSD_MAX_NAME_BYTES + 1];
    union {
        WorldImage image;
        PhysdWorld *physics; // the image's first member, which is what most code wants
    };
    uint64_t epoch;   // rises whenever the state is replaced
    uint64_t changes; // rises with every journal entry
    const Job *owner; // the call that is changing it

    WorldMode mode;
    double time_scale;
    uint64_t next_tick_at; // in play mode, by the host's clock
    bool left_edit_mode;   // the JOURNAL_MODE entry being committed is the one that ends edit mode

    EventLog events;
    History history;
    Snapshots snapshots;
    Claims claims;
    Drawn drawn;
    PhysdStepCost costs[WORLD_RECENT_STEPS]; // a ring
    uint64_t cost_count;
    size_t held_bytes; // as last accounted

    PhysdWorld *undo; // see world_guard
    Buffer held_back; // a draft's journal
};

// world.c: lives and images

// It has no state until world_replace gives it one.
World *world_create(Host *host, const char *name, WorldRole role, Fault *fault);
void world_destroy(World *world);

// A scratch or draft world with a copy of the image, and the origin's name, epoch and mode.
World *world_branch(const World *origin, const WorldImage *image, WorldRole role, Fault *fault);

// Takes the image and starts a new epoch, paused or in edit mode. `cause` is a tool's name.
void world_replace(World *world, WorldImage *image, const char *cause);

// Likewise for an image of this world's own past, whose earlier history is kept.
void world_return(World *world, WorldImage *image, Moment moment, const char *cause);

// Where the ring of step costs starts, counting as `cost_count` does.
uint64_t world_oldest_cost(const World *world);

// Swaps in other physics, and destroys the old.
void world_set_physics(World *world, PhysdWorld *physics);

// door.c: every change to a world's state goes through one of these, and so reaches the journal

// `json` is the open result object, or NULL; `caller` is NULL for an edit that is being repeated.
bool world_edit(World *world, const Command *command, const Caller *caller, JsonWriter *json, Fault *fault);

// For an edit that makes several changes: if it fails from here on, the door undoes them.
bool world_guard(World *world, Fault *fault);

// Leaves edit mode first, if need be.
bool world_tick(World *world, Fault *fault);

// WORLD_EDIT is `stop`: it goes back to the state in which edit mode ended.
bool world_set_mode(World *world, WorldMode mode, double time_scale, Fault *fault);

// Wall-clock nanoseconds from one tick to the next in play mode.
uint64_t world_tick_interval(const World *world);

// Takes over all that was done to a draft of this world, as one group of the journal.
bool world_adopt(World *world, World *draft, Fault *fault);

// Fills in the tick and hash, and tells the history and the observers.
void world_commit(World *world, JournalEntry *entry);

// Refuses a world that a failed allocation left half changed.
bool world_check_whole(const World *world, Fault *fault);

// budget.c: memory

// What the live physics may hold, given the snapshots and the other worlds.
size_t world_memory_budget(const World *world);
size_t world_history_budget(const World *world);

// Whichever of the two limits on memory leaves this world less.
typedef struct MemoryLimit {
    size_t bytes;
    const char *scope;
} MemoryLimit;
MemoryLimit world_memory_limit(const World *world);

// The physics knows only its budget. If that is what the fault is about, adds the limit behind it. Returns
// false.
bool memory_limit_explain(MemoryLimit limit, Fault *fault);

// Refuses an image that the budget has no room for, naming the limit.
bool world_check_fit(const World *world, const WorldImage *image, Fault *fault);

// Brings the host's total, and the physics' own budget, up to date.
void world_account(World *world);

#endif
