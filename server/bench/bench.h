// Running benchmark scenes by name and printing their figures, for physd and for its peer.
#ifndef SERVER_BENCH_BENCH_H
#define SERVER_BENCH_BENCH_H

#include "server/bench/engine.h"

typedef struct BenchRequest {
    const char *const *scenes; // each NAME or NAME:SIZE; none means all
    uint32_t scene_count;
    uint32_t ticks;
    bool json; // one object to a line
} BenchRequest;

#define BENCH_DEFAULT_TICKS 600

// Returns the exit status: 0, or 2 if a scene is unknown or could not run.
int bench_run(const BenchEngine *engine, const BenchRequest *request);

#endif
