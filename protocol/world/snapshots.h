// A world's named snapshots. They last until they are dropped, across loads and stops.
#ifndef PROTOCOL_WORLD_SNAPSHOTS_H
#define PROTOCOL_WORLD_SNAPSHOTS_H

#include "protocol/world/history.h"
#include "protocol/world/image.h"

typedef struct Snapshot {
    char name[PHYSD_MAX_NAME_BYTES + 1];
    WorldImage image;
    Moment moment;
    size_t bytes; // that the next snapshot does not share
} Snapshot;

typedef struct Snapshots {
    Snapshot *items; // oldest first
    uint32_t count;
    size_t bytes;
} Snapshots;

void snapshots_free(Snapshots *snapshots);

// Replaces a snapshot of the same name.
bool snapshot_take(World *world, const char *name, Fault *fault);

// Takes the image of a snapshot that was made elsewhere, as part of a checkpoint. The journal is not told.
bool snapshot_adopt(World *world, const char *name, WorldImage *image, Fault *fault);

// The fault suggests the nearest name.
Snapshot *snapshot_need(const World *world, const char *name, Fault *fault);

bool snapshot_drop(World *world, const char *name, Fault *fault);
bool snapshot_restore(World *world, const char *name, Fault *fault);

#endif
