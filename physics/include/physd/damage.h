// Destructible parts: bodies that impacts dent, or split in two. And the surface of any rigid body.
#ifndef PHYSD_DAMAGE_H
#define PHYSD_DAMAGE_H

#include "physd/base.h"

#define PHYSD_MAX_DENTS 64       // permanent ones on one part; a deeper one then replaces the shallowest
#define PHYSD_MAX_FADING_DENTS 8 // elastic ones
#define PHYSD_MAX_DENT_SCALE 1e4
#define PHYSD_MAX_DENTED_TRIANGLES 8000     // that refining brings one part's surface to
#define PHYSD_MAX_SURFACE_TRIANGLES 1000000 // of one body's surface, before it is refined

// The imprint of a ball. It changes the surface that is read, never the colliders.
typedef struct PhysdDent {
    PhysdVec3 point;  // its centre on the surface, local to the body
    PhysdVec3 normal; // of that surface, outward and local
    float depth;      // m
    float radius;     // of the crater, m
} PhysdDent;

typedef struct PhysdDestructible {
    bool can_dent, can_fracture;
    bool broken;            // it has split, and takes no more damage
    float dent_scale;       // multiplies depths in its surface, and nowhere else
    float crack_share;      // of an impact's energy that drives a crack, from 0 to 1
    const PhysdDent *dents; // the permanent ones
    uint32_t dent_count;
} PhysdDestructible;

PhysdDestructible physd_destructible_default(void);

// Makes a rigid body with solid, convex pieces destructible, or with NULL an ordinary body again. The
// material is that of the collider that is struck.
bool physd_destructible_set(PhysdWorld *world, PhysdBodyId id, const PhysdDestructible *def,
                            PhysdError *error);

// False for a body that is not destructible. The dents last until the world's next edit or tick.
bool physd_destructible_get(const PhysdWorld *world, PhysdBodyId id, PhysdDestructible *def);

typedef struct PhysdDamageState {
    float crack_energy;       // J that a crack through its weakest piece takes
    PhysdBodyId fragments[2]; // those that replaced it and still exist, or none
    uint32_t fading_count;
    PhysdDent fading[PHYSD_MAX_FADING_DENTS]; // the elastic dents, as deep as they are now
} PhysdDamageState;

// For a destructible body.
PhysdDamageState physd_damage_state(const PhysdWorld *world, PhysdBodyId id);

// One closed surface for each convex piece.
typedef struct PhysdSurface {
    const PhysdPoint *vertices; // in the world
    const uint32_t *indices;    // three for each triangle, counter-clockwise from outside
    uint32_t vertex_count, triangle_count;
} PhysdSurface;

// The solid colliders of a rigid body, or its triggers if it has nothing else, refined and pressed in where
// it is dented. A heightfield or an exact mesh is refused. NULL on failure; else the caller frees it with
// free().
PhysdSurface *physd_body_surface(const PhysdWorld *world, PhysdBodyId id, PhysdError *error);

#endif
