// Sharing memory among a world's physics, its snapshots, its history and the other worlds.
#include "protocol/host/host_state.h"
#include "protocol/world/world.h"

#include <string.h>

static size_t less(size_t bytes, size_t taken) {
    return bytes > taken ? bytes - taken : 0;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// What the process's limit leaves to this world.
static size_t share_of_total(const World *world) {
    const Host *host = world->host;
    return less(host->config.limits.total_bytes, host->held_bytes - world->held_bytes);
}

size_t world_memory_budget(const World *world) {
    return less(smaller(world->host->config.limits.world_bytes, share_of_total(world)),
                world->snapshots.bytes);
}

size_t world_history_budget(const World *world) {
    size_t spare = less(share_of_total(world), less(world->held_bytes, world->history.bytes));
    return smaller(world->host->config.limits.history_bytes, spare);
}

MemoryLimit world_memory_limit(const World *world) {
    const HostLimits *limits = &world->host->config.limits;
    return limits->world_bytes <= share_of_total(world)
               ? (MemoryLimit){limits->world_bytes, "for one world (--max-world-memory)"}
               : (MemoryLimit){limits->total_bytes, "for all worlds together (--max-memory)"};
}

bool memory_limit_explain(MemoryLimit limit, Fault *fault) {
    return fault->kind == FAULT_LIMIT && strstr(fault->reason, "memory budget") &&
           fault_append(fault, ". That budget is its part of the limit of %zu bytes %s", limit.bytes,
                        limit.scope);
}

bool world_check_fit(const World *world, const WorldImage *image, Fault *fault) {
    size_t bytes = physd_world_memory(image->physics, NULL);
    if (bytes <= world_memory_budget(world)) {
        return true;
    }
    MemoryLimit limit = world_memory_limit(world);
    return fault_set(
        fault, FAULT_LIMIT, NULL,
        "the world and its snapshots would need %zu bytes, which passes the memory limit of %zu bytes %s",
        bytes + world->snapshots.bytes, limit.bytes, limit.scope);
}

void world_account(World *world) {
    if (world->role != WORLD_LIVE) {
        return;
    }
    const PhysdWorld *start = world->image.start;
    size_t held = physd_world_memory(world->physics, NULL) +
                  (start ? physd_world_memory(start, world->physics) : 0) + world->snapshots.bytes +
                  world->history.bytes + event_log_bytes(&world->events) + world->claims.slots.capacity +
                  world->drawn.poses.capacity;
    world->host->held_bytes += held - world->held_bytes;
    world->held_bytes = held;
    physd_world_set_memory_budget(world->physics, world_memory_budget(world));
}
