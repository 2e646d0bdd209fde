// The latest lines of a feed, by number, within a fixed amount of memory.
#ifndef SERVER_REPLICA_BACKLOG_H
#define SERVER_REPLICA_BACKLOG_H

#include "protocol/json/buffer.h"
#include "protocol/rpc/span.h"

#include <stdint.h>

// A zeroed one is empty and ready.
typedef struct Backlog {
    uint64_t first; // the number of the oldest line that is kept
    Buffer text;
    Buffer ends; // of size_t: where each line ends in the text
} Backlog;

// Takes whole lines. False when memory has run out, here or in `lines`.
bool backlog_add(Backlog *backlog, const Buffer *lines);

// The number that the next line will have.
uint64_t backlog_end(const Backlog *backlog);

// Lines from one that is kept, until they pass `enough` bytes. Moves `position` past them.
Span backlog_read(const Backlog *backlog, uint64_t *position, size_t enough);

void backlog_free(Backlog *backlog);

#endif
