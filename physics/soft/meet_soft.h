// What the two searches between soft skins share: that of points against faces, and that of edges.
#ifndef PHYSICS_SOFT_MEET_SOFT_H
#define PHYSICS_SOFT_MEET_SOFT_H

#include "physics/soft/skin.h"
#include "physics/soft/tick.h"

// Both skins are measured from the first one's origin. They may be the same body's.
typedef struct SkinPair {
    PhysdWorld *world;
    Skin own, other;
    bool itself;
    bool kin;               // one body, or pieces that may have been: where they were built can be compared
    float skins;            // the sum of their radii
    float reach;            // contacts are made up to this separation
    SoftProbe *probes;      // by own point: its nearest contact
    const uint32_t *folded; // by point, with itself: 1 if it has come near another part. Else NULL
} SkinPair;

// Only elements with such a point are looked at.
static inline bool point_may_meet(const SkinPair *pair, uint32_t point) {
    return pair->folded == NULL || pair->folded[point];
}

// Two places on one body meet only if they were built more than this many spacings apart, and are now within
// the last share of that. An open sheet can be creased flat, so nearer places meet.
#define NEIGHBOUR_SPACINGS 1.1f
#define SHEET_NEIGHBOUR_SPACINGS 0.3f
#define FOLDED_SHARE 0.7f

static inline bool skin_has_folded(const Soft *soft, float built, float distance) {
    float neighbourhood =
        (soft->facts.closed ? NEIGHBOUR_SPACINGS : SHEET_NEIGHBOUR_SPACINGS) * soft->facts.spacing;
    return built > neighbourhood && distance < FOLDED_SHARE * built;
}

// A skin thins toward a crease or a cut, to this share of how far apart its two places were built. So the
// halves of a body that is cut do not spring apart.
#define CREASE_SHARE 0.15f

static inline float skins_between(const SkinPair *pair, float built) {
    return pair->kin ? float_min(pair->skins, CREASE_SHARE * built) : pair->skins;
}

// Builds a tree over the scratch's leaves, and returns the box around them.
Bounds leaves_build(PhysdWorld *world, Tree *tree);

// A contact at a point of the own skin, with no particles yet.
SoftContact *skin_pair_contact(const SkinPair *pair, Vec3 point, Vec3 normal, float separation);

// Adds the contacts that lead points back through the other skin's `faces`, and gives those points their
// probes. Returns whether there were any.
bool contacts_of_tangles(const SkinPair *pair, Tree faces, Bounds near);

// Adds the contacts where edges cross each other between the points. `near` holds all that can meet.
void contacts_of_edges(const SkinPair *pair, Bounds near);

#endif
