// Liquids: volumes in which bodies float, are slowed and are carried along.
#ifndef PHYSD_LIQUID_H
#define PHYSD_LIQUID_H

#include "physd/base.h"

#define PHYSD_MAX_LIQUID_DENSITY 1e5 // kg/m^3
#define PHYSD_MAX_LIQUID_DRAG 1e4    // 1/s
#define PHYSD_MAX_CURRENT 1e3        // m/s along an axis

typedef enum PhysdLiquidPreset { PHYSD_WATER, PHYSD_LAVA } PhysdLiquidPreset;

// Every field takes four bytes, so that it has no padding.
typedef struct PhysdLiquid {
    PhysdLiquidPreset preset; // that it started from
    float density;            // kg/m^3
    float drag;               // 1/s: the force on a slow body is drag x displaced mass x speed
    PhysdVec3 current;        // m/s along world axes, on top of its body's own motion
} PhysdLiquid;

PhysdLiquid physd_liquid_preset(PhysdLiquidPreset preset);

// Fills a body's trigger colliders with liquid, or with NULL empties them. The body must not be dynamic.
bool physd_liquid_set(PhysdWorld *world, PhysdBodyId id, const PhysdLiquid *liquid, PhysdError *error);

// NULL for a body that holds none. It lasts until the world's next edit.
const PhysdLiquid *physd_liquid_get(const PhysdWorld *world, PhysdBodyId id);

// How a body stands in liquids now.
typedef struct PhysdImmersion {
    float submerged;    // the share of its solid volume, from 0 to 1; NaN if memory ran out
    float displaced;    // kg of liquid
    PhysdBodyId liquid; // the one that it displaces most of, or none
} PhysdImmersion;

PhysdImmersion physd_body_immersion(const PhysdWorld *world, PhysdBodyId id);

#endif
