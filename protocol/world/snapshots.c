// Taking, restoring and dropping named snapshots.
#include "protocol/world/snapshots.h"

#include "protocol/base/names.h"
#include "protocol/host/host_state.h"
#include "protocol/world/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void snapshots_free(Snapshots *snapshots) {
    for (uint32_t i = 0; i < snapshots->count; i++) {
        world_image_free(&snapshots->items[i].image);
    }
    free(snapshots->items);
    *snapshots = (Snapshots){0};
}

static Snapshot *find(const Snapshots *snapshots, const char *name) {
    for (uint32_t i = 0; i < snapshots->count; i++) {
        if (strcmp(snapshots->items[i].name, name) == 0) {
            return &snapshots->items[i];
        }
    }
    return NULL;
}

Snapshot *snapshot_need(const World *world, const char *name, Fault *fault) {
    Snapshot *snapshot = find(&world->snapshots, name);
    if (!snapshot) {
        Suggestion suggestion = {.wanted = name};
        for (uint32_t i = 0; i < world->snapshots.count; i++) {
            suggestion_offer(&suggestion, world->snapshots.items[i].name);
        }
        fault_set(fault, FAULT_NOT_FOUND, "name", "no snapshot is named \"%s\"", name);
        suggestion_append(&suggestion, fault);
    }
    return snapshot;
}

// Each is charged for what the next does not share. The newest is charged whole, since the live world will
// move away from it, and must not then find its budget gone.
static size_t measure(Snapshots *snapshots, const Snapshot *without) {
    size_t total = 0;
    const WorldImage *next = &(WorldImage){0};
    for (uint32_t i = snapshots->count; i-- > 0;) {
        Snapshot *snapshot = &snapshots->items[i];
        const WorldImage *image = &snapshot->image;
        if (snapshot != without) {
            snapshot->bytes = physd_world_memory(image->physics, next->physics);
            snapshot->bytes +=
                image->start ? physd_world_memory(image->start, next->start ? next->start : image->physics)
                             : 0;
            total += snapshot->bytes;
            next = image;
        }
    }
    return total;
}

static void discard(Snapshots *snapshots, Snapshot *snapshot) {
    world_image_free(&snapshot->image);
    Snapshot *end = snapshots->items + --snapshots->count;
    memmove(snapshot, snapshot + 1, (size_t)(end - snapshot) * sizeof *snapshot);
    snapshots->bytes = measure(snapshots, NULL);
}

// The place after the last snapshot, with the name filled in.
static Snapshot *make_room(Snapshots *snapshots, const char *name, Fault *fault) {
    Snapshot *items = realloc(snapshots->items, (snapshots->count + 1) * sizeof *items);
    if (!items) {
        fault_no_memory(fault);
        return NULL;
    }
    snapshots->items = items;
    Snapshot *snapshot = &items[snapshots->count];
    *snapshot = (Snapshot){0};
    snprintf(snapshot->name, sizeof snapshot->name, "%s", name);
    return snapshot;
}

bool snapshot_adopt(World *world, const char *name, WorldImage *image, Fault *fault) {
    Snapshot *snapshot = make_room(&world->snapshots, name, fault);
    if (snapshot) {
        snapshot->image = *image;
        *image = (WorldImage){0};
        world->snapshots.count++;
        world->snapshots.bytes = measure(&world->snapshots, NULL);
    }
    return snapshot != NULL;
}

bool snapshot_take(World *world, const char *name, Fault *fault) {
    Snapshots *snapshots = &world->snapshots;
    Snapshot *snapshot = make_room(snapshots, name, fault);
    if (!snapshot) {
        return false;
    }
    Snapshot *replaced = find(snapshots, name);
    if (!replaced && snapshots->count >= world->host->config.limits.snapshots) {
        return fault_set(fault, FAULT_LIMIT, NULL,
                         "the limit of %u snapshots is reached; snapshot_drop frees one",
                         world->host->config.limits.snapshots);
    }
    snapshot->moment = history_now(world);
    if (!world_image_copy(&snapshot->image, &world->image, fault)) {
        return false;
    }
    snapshots->count++;
    snapshots->bytes = measure(snapshots, replaced);
    if (!world_check_fit(world, &world->image, fault)) {
        discard(snapshots, snapshot);
        return false;
    }
    if (replaced) {
        discard(snapshots, replaced);
    }
    world_commit(world, &(JournalEntry){.kind = JOURNAL_SNAPSHOT, .name = name});
    return true;
}

bool snapshot_drop(World *world, const char *name, Fault *fault) {
    Snapshot *snapshot = snapshot_need(world, name, fault);
    if (snapshot) {
        discard(&world->snapshots, snapshot);
        world_commit(world, &(JournalEntry){.kind = JOURNAL_SNAPSHOT_DROP, .name = name});
    }
    return snapshot != NULL;
}

bool snapshot_restore(World *world, const char *name, Fault *fault) {
    const Snapshot *snapshot = snapshot_need(world, name, fault);
    WorldImage image;
    if (!snapshot || !world_image_copy(&image, &snapshot->image, fault)) {
        return false;
    }
    world_return(world, &image, snapshot->moment, "sim_restore");
    return true;
}
