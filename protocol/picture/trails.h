// Where bodies have been, found by running the world's recent history again on a fork.
#ifndef PROTOCOL_PICTURE_TRAILS_H
#define PROTOCOL_PICTURE_TRAILS_H

#include "protocol/picture/drawing.h"
#include "protocol/world/world.h"

enum { TRAILS_MAX_BODIES = 256, TRAIL_MAX_POINTS = 128 };

typedef struct Trail {
    PhysdBodyId id;
    uint32_t count;
    Xyz points[TRAIL_MAX_POINTS + 1]; // oldest first
} Trail;

// A zeroed one has none, and is done.
typedef struct Trails {
    Rewind rewind;
    History edits; // a copy, since the world goes on meanwhile
    const char *match;
    uint64_t first_tick, ticks, stride;
    Buffer items; // of Trail
} Trails;

// Over the last `ticks` ticks, or as many of them as are retained.
bool trails_begin(Trails *trails, World *world, uint64_t ticks, const char *match, Fault *fault);
bool trails_are_done(const Trails *trails);

// Repeats one edit or tick, on the host's thread.
bool trails_step(Trails *trails, Fault *fault);

// Adds a body's trail, if it has one, to the figure being drawn.
void trails_draw(const Trails *trails, Drawing *drawing, PhysdBodyId id);

void trails_free(Trails *trails);

#endif
