// Random changes to a daemon, and a summary by which two daemons are compared.
#ifndef TESTS_SERVER_WORKLOAD_H
#define TESTS_SERVER_WORKLOAD_H

#include "tests/physics/random.h"
#include "tests/server/harness.h"

typedef struct Move {
    const char *tool;
    const char *world;
    char params[512];
} Move;

// Any kind of change but play mode. It may well be refused, as for a snapshot that does not exist.
Move move_random(Random *random);

// Every world with its mode, tick, epoch and hash, and its snapshots. False if the daemon refuses to say.
bool summarize(Peer *peer, char summary[TEXT_BYTES]);

// Waits until a replica's summary is its leader's, which it must reach with no mismatch.
void await_copy(Peer *leader, const Daemon *replica);

void daemon_kill(Daemon *daemon);

// Reads the daemon's log up to a line that has `part`.
void daemon_await_log(Daemon *daemon, const char *part);

#endif
