// Checks each file in a process of its own, several at a time. One that crashes spoils only its own report.
#ifndef SERVER_REPLAY_POOL_H
#define SERVER_REPLAY_POOL_H

#include "protocol/replay/replay.h"

typedef struct Pool {
    Replay replay; // without a report or a progress callback
    char **sources;
    uint32_t source_count;
    uint32_t processes;
    void (*deliver)(const cJSON *report); // in the order of the sources; may be NULL
} Pool;

// An array of the reports, which the caller deletes. NULL has been logged.
cJSON *pool_run(const Pool *pool);

#endif
