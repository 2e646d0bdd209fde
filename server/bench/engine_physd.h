// The benchmarks' view of physd: its public interface, at default settings, hashed on every tick.
#ifndef SERVER_BENCH_ENGINE_PHYSD_H
#define SERVER_BENCH_ENGINE_PHYSD_H

#include "physd/world.h"
#include "server/bench/engine.h"

// The runtime must outlast the engine.
BenchEngine bench_physd_engine(const PhysdRuntime *runtime);

#endif
