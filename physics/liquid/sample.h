// What liquid is at a point, for whatever moves as particles.
#ifndef PHYSICS_LIQUID_SAMPLE_H
#define PHYSICS_LIQUID_SAMPLE_H

#include "physics/world/world.h"

typedef struct LiquidSample {
    float density; // kg/m^3: 1000 for water
    float drag;    // 1/s: how fast a thing as dense as the liquid takes up its velocity
    Vec3 velocity; // of the liquid there: its current, and the motion of its body
    float depth;   // m below the surface
} LiquidSample;

// Whether any liquid may be within `bounds`, given in the world. Ask it once before sampling many points.
bool liquids_near(const PhysdWorld *world, Bounds bounds);

// False where there is none. Where liquids overlap it gives the densest.
bool liquid_at(const PhysdWorld *world, Point point, LiquidSample *sample);

// The liquids along a short upright line, such as through the volume that a particle stands for.
typedef struct LiquidColumn {
    float share;         // of the line that is in liquid
    float density, drag; // means over that share
    Vec3 velocity;       // likewise
    uint32_t liquid;     // the body of the densest
} LiquidColumn;

// For the middle of the line. It heeds the filters of the first piece of `body`, and whom that ignores.
LiquidColumn liquid_column(const PhysdWorld *world, uint32_t body, Point point, float height);

// A number that changes whenever a liquid near `bounds` comes, goes, moves or is edited; 0 when none is near.
// What rests by its own rules keeps it, and stirs when it differs.
uint64_t liquids_stamp(const PhysdWorld *world, Bounds bounds);

#endif
