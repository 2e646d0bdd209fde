// Where bodies are drawn: between the poses that the last two ticks left.
#ifndef PROTOCOL_WORLD_DRAWN_H
#define PROTOCOL_WORLD_DRAWN_H

#include "physd/body.h"
#include "protocol/host/host.h"
#include "protocol/json/buffer.h"

// A zeroed one has no earlier poses.
typedef struct Drawn {
    Buffer poses;      // by body index
    double alpha_held; // how far into the gap the clock stood when it last stopped or changed its rate
} Drawn;

// Keeps the awake bodies' poses. It comes before a tick that may be drawn.
void drawn_keep(World *world);

// How far the clock is from the earlier tick, at 0, to the later, at 1.
double drawn_alpha(const World *world);

// Moves `position` and `rotation` of a body's definition back toward the earlier tick. False, leaving them
// alone, if the last tick did not move the body or it has been placed since.
bool drawn_blend(const World *world, PhysdBodyId id, double alpha, PhysdBodyDef *def);

#endif
