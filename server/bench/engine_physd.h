// The benchmarks' view of physd: its public interface, at default settings, hashed on every tick.
#ifndef SERVER_BENCH_ENGINE_PHYSD_H
#define SERVER_BENCH_ENGINE_PHYSD_H

#include "physd/world.h"
#include "server/bench/engine.h"

typedef struct BenchPhysdOptions {
    PhysdRuntime runtime; // with a clock, stages are timed too
    bool no_free_fall, no_adaptive;
} BenchPhysdOptions;

// The actors of a scene that has them. `add` makes one body for each, in order. `direct` is called before
// every tick, counted from 0, and its time is part of the tick's.
typedef struct BenchActors {
    bool (*add)(PhysdWorld *world, BenchScene scene, PhysdError *error);
    bool (*direct)(PhysdWorld *world, BenchScene scene, uint32_t tick, PhysdError *error);
} BenchActors;

extern const BenchActors bench_cars, bench_characters;

// A scene's size is about how many vertices its flesh has. The second has settled, and needs no `direct`.
extern const BenchActors bench_figure, bench_resting_figure;

// The options must outlast the engine.
BenchEngine bench_physd_engine(const BenchPhysdOptions *options);

#endif
