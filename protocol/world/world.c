// Creating worlds, and replacing their state.
#include "protocol/world/world.h"

#include "protocol/host/host_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const world_mode_names[] = {"edit", "play", "pause", NULL};
const Type world_mode_type = {CHOICE(world_mode_names)};

bool world_image_copy(WorldImage *copy, const WorldImage *image, Fault *fault) {
    *copy = (WorldImage){.physics = physd_world_copy(image->physics),
                         .start = image->start ? physd_world_copy(image->start) : NULL,
                         .notes = image->notes ? strdup(image->notes) : NULL};
    if (!copy->physics || (image->start && !copy->start) || (image->notes && !copy->notes)) {
        world_image_free(copy);
        return fault_no_memory(fault);
    }
    return true;
}

void world_image_free(WorldImage *image) {
    if (image->physics) {
        physd_world_destroy(image->physics);
    }
    if (image->start) {
        physd_world_destroy(image->start);
    }
    free(image->notes);
    *image = (WorldImage){0};
}

World *world_create(Host *host, const char *name, WorldRole role, Fault *fault) {
    World *world = calloc(1, sizeof *world);
    if (!world) {
        fault_no_memory(fault);
        return NULL;
    }
    world->host = host;
    world->role = role;
    world->time_scale = 1;
    snprintf(world->name, sizeof world->name, "%s", name);
    return world;
}

void world_destroy(World *world) {
    if (world) {
        world->host->held_bytes -= world->held_bytes;
        world_image_free(&world->image);
        event_log_free(&world->events);
        history_clear(&world->history);
        snapshots_free(&world->snapshots);
        claims_free(&world->claims);
        buffer_free(&world->drawn.poses);
        buffer_free(&world->held_back);
        free(world);
    }
}

const char *world_name(const World *world) {
    return world->name;
}

World *world_branch(const World *origin, const WorldImage *image, WorldRole role, Fault *fault) {
    World *world = world_create(origin->host, origin->name, role, fault);
    if (!world || !world_image_copy(&world->image, image, fault)) {
        world_destroy(world);
        return NULL;
    }
    world->epoch = origin->epoch;
    world->mode = origin->mode;
    world->time_scale = origin->time_scale;
    physd_world_listen(world->physics, event_log_add, &world->events);
    return world;
}

void world_return(World *world, WorldImage *image, Moment moment, const char *cause) {
    history_cut(world, moment);
    claims_carry(world, image->physics);
    buffer_free(&world->drawn.poses);
    world->epoch += world->physics != NULL;
    world_image_free(&world->image);
    world->image = *image;
    *image = (WorldImage){0};
    world->mode = world->image.start ? WORLD_PAUSE : WORLD_EDIT;
    world->cost_count = 0;
    event_log_reset(&world->events);
    physd_world_listen(world->physics, event_log_add, &world->events);
    world_account(world);
    world_commit(world, &(JournalEntry){.kind = JOURNAL_RESET, .name = cause});
}

void world_replace(World *world, WorldImage *image, const char *cause) {
    world_return(world, image, (Moment){0}, cause);
}

uint64_t world_oldest_cost(const World *world) {
    return world->cost_count > WORLD_RECENT_STEPS ? world->cost_count - WORLD_RECENT_STEPS : 0;
}

void world_set_physics(World *world, PhysdWorld *physics) {
    physd_world_destroy(world->physics);
    world->physics = physics;
    physd_world_listen(physics, event_log_add, &world->events);
}
