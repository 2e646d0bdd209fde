// What the benchmarks need of a physics engine. A function that fails says why on stderr.
#ifndef SERVER_BENCH_ENGINE_H
#define SERVER_BENCH_ENGINE_H

#include "server/bench/scenes.h"

#define BENCH_RAY_BATCH 4096

typedef struct BenchWorld BenchWorld;

typedef struct BenchPose {
    PhysdPoint position;
    PhysdQuat rotation;
} BenchPose;

typedef struct BenchEngine {
    const void *options; // for `create`
    BenchWorld *(*create)(BenchScene scene, const void *options);
    void (*destroy)(BenchWorld *world);
    BenchWorld *(*copy)(const BenchWorld *world); // NULL if the engine cannot
    bool (*step)(BenchWorld *world);
    BenchPose (*pose)(const BenchWorld *world, uint32_t body);
    uint32_t (*awake_count)(const BenchWorld *world);
    // For up to BENCH_RAY_BATCH rays. The distance to the nearest hit, or -1.
    void (*cast)(const BenchWorld *world, const PhysdRay *rays, uint32_t count, double *distances);
    // The time that all ticks so far spent in a stage, and its name, which is NULL past the last stage.
    // NULL itself if stages are not timed.
    const char *(*stage)(const BenchWorld *world, uint32_t stage, double *milliseconds);
} BenchEngine;

#endif
