// One record of a data folder or of a leader's feed, read and made ready to apply. See docs/durability.md.
#ifndef PROTOCOL_JOURNAL_CHANGE_H
#define PROTOCOL_JOURNAL_CHANGE_H

#include "protocol/world/world.h"

enum { JOURNAL_FORMAT = 1 };

// The kinds of record that frame the journal's own, which are numbered as in JournalKind.
enum { CHANGE_JOURNAL = JOURNAL_DROP + 1, CHANGE_CHECKPOINT, CHANGE_END };
extern const char *const change_kind_names[];

// What the first record of a journal or a checkpoint says.
typedef struct Preface {
    uint32_t revision;   // of the solver that wrote the records
    uint64_t generation; // of the file, or of the feed
    uint64_t position;   // in the feed, at which the checkpoint was taken
} Preface;

typedef struct Change {
    int kind;
    Preface preface;
    char world[PHYSD_MAX_NAME_BYTES + 1];
    char name[PHYSD_MAX_NAME_BYTES + 1]; // of a snapshot, or of the tool behind a reset
    uint64_t tick, hash, epoch;
    bool more;
    WorldMode mode;
    double time_scale;

    Command command;  // of an edit
    Arena arena;      // that holds it
    WorldImage image; // of a reset, or of a checkpoint's snapshot
    bool approximate; // the image had to do without the solver's caches
} Change;

// Any thread may call it. An edit points into `tree`. Free the change whether or not this succeeds.
bool change_read(const Host *host, cJSON *tree, Change *change, Fault *fault);
void change_free(Change *change);

#endif
