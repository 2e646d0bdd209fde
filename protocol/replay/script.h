// The edits of a run, in order, each with the tick after which it is made.
#ifndef PROTOCOL_REPLAY_SCRIPT_H
#define PROTOCOL_REPLAY_SCRIPT_H

#include "protocol/host/journal.h"
#include "protocol/schema/schema.h"

typedef struct Cue {
    uint64_t tick;
    const char *tool;
    size_t offset, size; // of its arguments in the script's text
    size_t line;         // of the inputs file; 0 if it came from none
} Cue;

// A zeroed one is empty and ready.
typedef struct Script {
    Buffer cues;
    Buffer text;
} Script;

void script_free(Script *script);

// Copies an edit, which is made at the entry's tick. False when memory runs out.
bool script_add(Script *script, const JournalEntry *edit, size_t line);

size_t script_count(const Script *script);
const Cue *script_cue(const Script *script, size_t position);
JournalEntry script_edit(const Script *script, const Cue *cue);

// By tick, and within one in the order in which they were added.
void script_sort(Script *script);

// inputs.c: reads the calls of `physd record --inputs`, for a run of `ticks` ticks from `first_tick`.
bool script_read_inputs(Script *script, const Reader *reader, const Buffer *text, uint64_t first_tick,
                        uint64_t ticks);

#endif
