// Records on their way to a disk or a replica. Adding one is quick, since a world's state is only shared;
// writing that state out is left to outbox_take, which any thread may call.
#ifndef PROTOCOL_JOURNAL_OUTBOX_H
#define PROTOCOL_JOURNAL_OUTBOX_H

#include "protocol/journal/change.h"

// A zeroed one is empty and ready.
typedef struct Outbox {
    Buffer text;        // a line for each record, without its state
    Buffer states;      // of PendingState
    size_t state_bytes; // of memory that those may keep alive
    size_t text_taken, states_taken;
} Outbox;

void outbox_add_entry(Outbox *outbox, const World *world, const JournalEntry *entry);

// The first record of a journal.
void outbox_add_preface(Outbox *outbox, Preface preface);

// Every world with its snapshots. Refused while a world is spoiled; never call it from an observer.
bool outbox_add_checkpoint(Outbox *outbox, const Host *host, Preface preface, Fault *fault);

// Appends the next record as JSON on one line, with no line end. Running out of memory fails the buffer.
void outbox_take(Outbox *outbox, Buffer *output);

bool outbox_is_empty(const Outbox *outbox);
size_t outbox_bytes(const Outbox *outbox);

// Whether a record was lost for want of memory.
bool outbox_has_failed(const Outbox *outbox);

void outbox_free(Outbox *outbox);

#endif
