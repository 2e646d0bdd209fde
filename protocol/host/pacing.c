// Play mode: ticks at the rate of the wall clock.
#include "protocol/host/host_state.h"
#include "protocol/world/world.h"

// A world that has fallen further behind than this skips the rest, rather than spiral.
#define MAX_CATCH_UP_NANOSECONDS 33000000U

static bool is_playing(const World *world) {
    return world->mode == WORLD_PLAY && !world->owner && !world->host->leader;
}

uint64_t host_next_deadline(const Host *host) {
    uint64_t deadline = HOST_NO_DEADLINE;
    for (uint32_t i = 0; i < host->world_count; i++) {
        const World *world = host->worlds[i];
        deadline = is_playing(world) && world->next_tick_at < deadline ? world->next_tick_at : deadline;
    }
    return deadline;
}

static void play_tick(World *world, uint64_t now) {
    if (now - world->next_tick_at > MAX_CATCH_UP_NANOSECONDS) {
        world->next_tick_at = now - MAX_CATCH_UP_NANOSECONDS;
    }
    world->next_tick_at += world_tick_interval(world);
    Fault fault;
    if (!world_tick(world, &fault)) {
        // The next sim_step meets the same want of memory, and reports it.
        world_set_mode(world, WORLD_PAUSE, world->time_scale, &fault);
    }
    world_account(world);
}

void host_advance(Host *host) {
    uint64_t now = host_now(host);
    uint64_t slice_end = now + HOST_SLICE_NANOSECONDS;
    for (uint32_t idle = 0; idle < host->world_count && now < slice_end;) {
        World *world = host->worlds[host->next_to_play++ % host->world_count];
        idle++;
        if (is_playing(world) && world->next_tick_at <= now) {
            play_tick(world, now);
            now = host_now(host);
            idle = 0;
        }
    }
}
