// A benchmark's world on Jolt Physics, as the peer's files share it.
#ifndef TOOLS_BENCH_JOLT_PEER_H
#define TOOLS_BENCH_JOLT_PEER_H

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <memory>
#include <vector>

extern "C" {
#include "server/bench/bench.h"
}

enum Layer { FIXED, MOVING, LAYER_COUNT };

// Only the pages that are used count towards the peak memory.
constexpr size_t TEMPORARY_BYTES = size_t{1} << 30;

// The actors of a scene that has them. `direct` is called before every tick, counted from 0.
struct Actors {
    virtual ~Actors() = default;
    virtual void direct(BenchWorld &world, uint32_t tick) = 0;
    virtual JPH::RMat44 transform(uint32_t actor) const = 0;
};

struct BenchWorld {
    JPH::BroadPhaseLayerInterfaceTable layers{LAYER_COUNT, LAYER_COUNT};
    JPH::ObjectLayerPairFilterTable layer_pairs{LAYER_COUNT};
    std::unique_ptr<JPH::ObjectVsBroadPhaseLayerFilterTable> layer_filter;
    JPH::TempAllocatorImpl temporary{TEMPORARY_BYTES};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    JPH::PhysicsSystem system;
    std::vector<JPH::BodyID> bodies;
    std::unique_ptr<Actors> actors;
    uint32_t tick = 0;
};

std::unique_ptr<Actors> cars_create(BenchWorld &world, BenchScene scene);
std::unique_ptr<Actors> characters_create(BenchWorld &world, BenchScene scene);

inline JPH::Vec3 to_jolt(PhysdPoint point) {
    return JPH::Vec3(float(point.x), float(point.y), float(point.z));
}

#endif
