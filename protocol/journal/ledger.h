// Records as a file holds them: one to a line, behind a checksum that covers all the lines so far.
#ifndef PROTOCOL_JOURNAL_LEDGER_H
#define PROTOCOL_JOURNAL_LEDGER_H

#include "protocol/journal/outbox.h"
#include "protocol/rpc/span.h"

// Appends the outbox's next record as a line. `chain` is the last line's checksum, and 0 before the first.
void ledger_write(Outbox *outbox, Buffer *lines, uint64_t *chain);

// What reading a file found.
typedef struct Ledger {
    Preface preface;
    uint64_t records;          // applied, apart from the preface
    size_t whole_bytes;        // up to the end of the last whole group; what follows is a torn tail
    uint64_t chain;            // there
    bool differs;              // some world did not come out as it was written
    uint64_t refusals;         // edits that did not apply for that reason
    Fault difference, refusal; // the first of each
} Ledger;

// Applies a file of `kind` CHANGE_CHECKPOINT or CHANGE_JOURNAL. A fault gives the line; its kind is
// FAULT_SYNTAX if the bytes are not those that were written.
bool ledger_read(Host *host, Span text, int kind, Ledger *ledger, Fault *fault);

#endif
