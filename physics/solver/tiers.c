// Adaptive effort. A soft constraint yields by its load times the square of the substep, so doubling the
// substeps quarters the sag: an island takes the lowest tier at which its own would be small.
#include "physics/solver/solver.h"

// The load times the squared substep, in m, above which an island moves up a tier.
#define SAG_LIMIT 2.5e-3f

// It moves back down only when it would be this far under the limit there.
#define HYSTERESIS 0.5f

// One hard-pressed link raises an island as if every link had this share of its load.
#define PEAK_SHARE (1.0f / 16.0f)

// In an island of more bodies than this, with over a quarter of them flying about, loads come from impacts
// that pass before they can be seen to sag.
#define DEBRIS_BODIES 64

static uint8_t tier_for(float sag, float limit) {
    uint8_t tier = 0;
    while (tier + 1 < PHYSD_TIER_COUNT && sag > limit) {
        sag *= 0.25f;
        tier++;
    }
    return tier;
}

static uint8_t island_tier(const Island *island, float base_substep) {
    bool debris = !island->jointed && island->body_count > DEBRIS_BODIES &&
                  island->fast_bodies > island->body_count / 4;
    if (island->link_count == 0 || debris) {
        return 0;
    }
    float mean_load = (float)island->total_load / (float)island->link_count;
    float sag = float_max(mean_load, PEAK_SHARE * island->peak_load) * base_substep * base_substep;
    uint8_t needed = tier_for(sag, SAG_LIMIT);
    uint8_t kept = tier_for(sag, SAG_LIMIT * HYSTERESIS);
    return needed >= island->tier ? needed : kept < island->tier ? kept : island->tier;
}

void islands_choose_tiers(PhysdWorld *world) {
    const PhysdSettings *settings = &world->state.settings;
    float base_substep = world_tick_seconds(world) / (float)settings->substeps;
    for (uint32_t i = 0; i < world->scratch.islands.count; i++) {
        Island *island = &world->scratch.islands.items[i];
        island->tier = settings->adaptive ? island_tier(island, base_substep) : 0;
    }
}
