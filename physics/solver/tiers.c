// Adaptive effort. A soft constraint yields by its load times the square of the substep, so doubling the
// substeps quarters the sag: an island takes the lowest tier at which its own would be small.
#include "physics/solver/solver.h"

// The load times the squared substep, in m, above which an island moves up a tier.
#define SAG_LIMIT 2.5e-3f

// It moves down a tier only after this long without need, in s. A stack that bounces is unloaded half the
// time, and changing its stiffness in step with that would pump it higher.
#define HOLD_SECONDS 1.0f

// The most that a load on joints grows by as it rebounds.
#define JOINTED_REBOUND 2.0f

// One hard-pressed link raises an island as if every link had a share of its load: one in this many, or in
// the square root of their count, since all of them then pay for it.
#define PEAK_DILUTION 16.0f

// In an island of more bodies than this, with over a quarter of them flying about, loads come from impacts
// that pass before they can be seen to sag.
#define DEBRIS_BODIES 64

// Tiers above this one are for islands of so few links that they can afford them. Joints that pull
// against each other would climb to the top, where rounding in their forces keeps them from sleeping.
#define LARGE_ISLAND_TIER 3
#define SMALL_ISLAND_LINKS 256

// A stack with about one link for each body has nothing to brace it. From this height, in bodies, it would
// buckle at the base tier, and the stiffness that it needs grows with the cube of its height (Greenhill).
#define BUCKLING_HEIGHT 15.0f
#define UNBRACED_LINKS 1.25f

// In m/s^2: what its links carry, or by its shape are about to.
static float island_load(const Island *island, float gravity) {
    float links = (float)island->link_count;
    float load = float_max((float)island->total_load / links,
                           island->peak_load / float_max(PEAK_DILUTION, sqrtf(links)));
    load = float_max(load, island->foreseen_load);
    bool unbraced = links <= UNBRACED_LINKS * (float)island->body_count;
    if (!unbraced || island->jointed || island->ground_links == 0) {
        return load;
    }
    float height = (float)island->body_count / (float)island->ground_links;
    float slenderness = float_max(height / BUCKLING_HEIGHT, 1.0f);
    return float_max(load, height * gravity) * slenderness * slenderness;
}

static void choose_tier(Island *island, const PhysdSettings *settings, float seconds) {
    bool debris = !island->jointed && island->body_count > DEBRIS_BODIES &&
                  island->fast_bodies > island->body_count / 4;
    if (island->link_count == 0 || debris || !settings->adaptive) {
        island->tier = 0;
        island->tier_hold = 0.0f;
        return;
    }
    float substep = seconds / (float)settings->substeps;
    float sag = island_load(island, vec3_length(settings->gravity)) * substep * substep;
    // A tier down, what hangs from joints sags and rebounds, which must not bring it straight back up.
    bool rebounds = island->jointed && island->tier > 0 &&
                    JOINTED_REBOUND * sag > SAG_LIMIT * (float)(1 << 2 * (island->tier - 1));
    int highest = island->link_count <= SMALL_ISLAND_LINKS && !island->jointed ? PHYSD_TIER_COUNT - 1
                                                                               : LARGE_ISLAND_TIER;
    uint8_t needed = 0;
    for (; needed < highest && sag > SAG_LIMIT; needed++) {
        sag *= 0.25f;
    }
    needed = rebounds && needed < island->tier ? island->tier : needed;
    island->tier_hold -= seconds;
    if (needed >= island->tier || island->tier_hold <= 0.0f) {
        island->tier = needed >= island->tier ? needed : island->tier - 1;
        // A lone body has no stack to bounce.
        island->tier_hold = island->body_count > 1 || island->jointed ? HOLD_SECONDS : 0.0f;
    }
}

void islands_choose_tiers(PhysdWorld *world) {
    float seconds = world_tick_seconds(world);
    for (uint32_t i = 0; i < world->scratch.islands.count; i++) {
        choose_tier(&world->scratch.islands.items[i], &world->state.settings, seconds);
    }
}
