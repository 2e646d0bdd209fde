// The journal: every committed change to a world, in order, for whoever stores, streams or mirrors it.
#ifndef PROTOCOL_HOST_JOURNAL_H
#define PROTOCOL_HOST_JOURNAL_H

#include "protocol/host/host.h"

typedef enum JournalKind {
    JOURNAL_EDIT,          // the tool `name` was applied with `arguments`
    JOURNAL_TICK,          // one tick ran
    JOURNAL_MODE,          // the mode or the time scale changed
    JOURNAL_SNAPSHOT,      // the state was kept under `name`
    JOURNAL_SNAPSHOT_DROP, // the snapshot `name` was dropped
    JOURNAL_RESET,         // the tool `name` created the world or replaced its state: read it from the world
    JOURNAL_DROP,          // the world is about to go
} JournalKind;

// Its pointers last until the observer returns.
typedef struct JournalEntry {
    JournalKind kind;
    const char *name;
    const char *arguments; // JSON on one line, with resolved data and never a path
    size_t arguments_size;
    uint64_t tick, hash; // of the world once the entry is applied; an edit with `more` has no hash (0)
    // The entry stands or falls with the next one, as in a batch. The world is already in the state that the
    // group's last entry leaves.
    bool more;
} JournalEntry;

// Runs after the change and before its reply. It may read the world, and must not change it.
typedef void JournalObserver(void *context, World *world, const JournalEntry *entry);

// False when there are too many observers.
bool host_observe(Host *host, JournalObserver *observer, void *context);
void host_unobserve(Host *host, JournalObserver *observer, void *context);

// Repeats an edit, a tick, a snapshot or a snapshot's drop, through the same door as the original. It does
// not compare hashes. For the other kinds see world_set_mode, world_replace and host_world_drop.
bool journal_apply(World *world, const JournalEntry *entry, Fault *fault);

#endif
