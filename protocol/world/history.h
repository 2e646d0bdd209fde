// What a world keeps in order to rewind: keyframes, and the edits made between them.
#ifndef PROTOCOL_WORLD_HISTORY_H
#define PROTOCOL_WORLD_HISTORY_H

#include "physd/world.h"
#include "protocol/host/journal.h"
#include "protocol/json/buffer.h"

enum { HISTORY_MAX_KEYFRAMES = 128 };

// A moment of a world's history.
typedef struct Moment {
    uint64_t timeline; // 0: of no history
    uint64_t tick;
    uint64_t edits; // how many had been made
} Moment;

typedef struct Keyframe {
    PhysdWorld *physics;
    Moment moment;
    size_t bytes; // that the next keyframe does not share
} Keyframe;

// Empty in edit mode.
typedef struct History {
    uint64_t timeline; // rises whenever the history starts afresh
    Keyframe keyframes[HISTORY_MAX_KEYFRAMES];
    uint32_t keyframe_count;
    Buffer edits;        // of HistoryEdit
    uint64_t first_edit; // how many came before those
    size_t bytes;        // of edits and keyframes
    uint64_t credit;     // bytes of copying that the ticks since the last keyframe have paid for
} History;

void history_clear(History *history);

// Called for each entry that the world commits.
void history_note(World *world, const JournalEntry *entry);

Moment history_now(const World *world);

// Forgets what came after a moment whose state the world is about to take. If the moment is not of this
// history, forgets everything.
void history_cut(World *world, Moment moment);

// The earliest tick that can be restored. Meaningful only if there is a keyframe.
uint64_t history_first_tick(const History *history);

// The edit that this many came before, which lasts until the history changes. False past the last.
bool history_edit(const History *history, uint64_t serial, JournalEntry *entry);

// Gives an empty history the edits from that one on, and no keyframe. False when memory runs out.
bool history_copy_edits(History *copy, const History *history, uint64_t serial);

// Rebuilds the state in which a past tick ended, on a scratch world. The origin must not change meanwhile.
typedef struct Rewind {
    World *scratch;
    const History *history;
    Moment moment; // that the scratch world has reached
    uint64_t target;
} Rewind;

bool rewind_begin(Rewind *rewind, World *world, uint64_t tick, Fault *fault);
bool rewind_is_done(const Rewind *rewind);

// Repeats one edit or one tick.
bool rewind_step(Rewind *rewind, Fault *fault);
void rewind_free(Rewind *rewind);

// The exact present, rebuilt for a world that a failed allocation left half changed. NULL if it cannot be.
PhysdWorld *history_rebuild(World *world, Moment present);

#endif
