// What the rest of the library needs of destructible parts, and what the files of this folder share.
#ifndef PHYSICS_DAMAGE_DAMAGE_H
#define PHYSICS_DAMAGE_DAMAGE_H

#include "physd/damage.h"
#include "physics/geometry/facets.h"
#include "physics/world/parts.h"

// A collision, as the part that it strikes has it.
typedef struct Blow {
    uint32_t body, other;
    uint32_t piece, other_piece;
    Vec3 point, normal; // local to the part; the normal is outward
    float speed;        // of closing, m/s
    float energy;       // J
    float driving;      // the part of that which drives a crack, J
} Blow;

typedef struct FadingDent {
    PhysdDent dent; // as deep as it was made
    uint64_t tick;
} FadingDent;

typedef struct Damage {
    float dent_scale, crack_share;
    bool can_dent, can_fracture, broken;
    bool cracking;       // `blow` will split it, once it has its turn
    uint64_t ready_tick; // before which it takes no impact
    Blow blow;
    PhysdBodyId fragments[2];
    ARRAY(PhysdDent) dents;
    ARRAY(FadingDent) fading; // the oldest first
} Damage;

typedef struct DamageScratch {
    ARRAY(Blow) blows;
    FacetPile pile;
    ARRAY(Point) points;
    ARRAY(PhysdCollider) colliders; // of both fragments; each holds a reference to its geometry
    IndexArray joints;
} DamageScratch;

extern const PartClass damage_class;

static inline const Damage *world_damage(const PhysdWorld *world, uint32_t body) {
    return part_read(world, PART_DAMAGE, body);
}

// React, while the tick's contacts are still listed: finds the hardest impact on each part.
void blows_gather(PhysdWorld *world);

// React, once the tick has been counted: dents and splits the parts.
void blows_deal(PhysdWorld *world);

// Raises an event about a blow. NULL when nobody is listening.
PhysdEvent *blow_announce(PhysdWorld *world, PhysdEventType type, const Blow *blow);

// The box that a piece is measured by, along axes given in its body's frame.
typedef struct Gauge {
    Quat axes;
    Vec3 size;
} Gauge;

Gauge piece_gauge(const Compound *compound, const Piece *piece);

// How far a piece reaches along a unit direction of its body's frame.
float piece_reach(const Piece *piece, Vec3 direction);

// J: the energy that runs a crack through a piece's smallest cross-section.
double piece_crack_energy(const Compound *compound, const Piece *piece);

void dent_make(PhysdWorld *world, const Blow *blow);

// False for one that has faded away.
bool dent_as_faded(const PhysdWorld *world, const FadingDent *fading, PhysdDent *dent);

// Whether the blow is hard enough to split its part, and both fragments would be large enough.
bool fracture_is_due(const PhysdWorld *world, const Blow *blow);

// False if it is not due, or the world has no room for the fragments.
bool fracture_make(PhysdWorld *world, const Blow *blow);

#endif
