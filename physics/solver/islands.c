// Islands are found anew each tick, by union-find over what is awake.
#include "physics/joints/movers.h"
#include "physics/soft/softs.h"
#include "physics/solver/solver.h"
#include "physics/vehicle/vehicles.h"

// Above this speed, in m/s, a body counts as flying about rather than as part of a structure.
#define FAST_SPEED 1.0f

// More than any load that matters, in m/s^2, and small enough to sum in 64 bits.
#define LOAD_LIMIT 1e9f

// An island keeps a tier that one in this many of its bodies had.
#define TIER_QUORUM 16

static void list_members(PhysdWorld *world) {
    uint32_t count = world->state.awake_motions.count;
    Member *members = array_resize(world, world->scratch.members, count);
    float fast_travel = FAST_SPEED * world_tick_seconds(world);
    // Backwards, to start with what the prediction left in the cache.
    for (uint32_t i = count; i-- > 0;) {
        if (i >= 2 * PREFETCH_AHEAD) {
            prefetch(&world_awake_motion(world, i - 2 * PREFETCH_AHEAD)->travel, CACHE_LINE);
        }
        const Motion *motion = world_awake_motion(world, i);
        members[i] = (Member){.parent = i,
                              .island = NONE,
                              .inverse_mass = motion->inverse_mass,
                              .tier = motion->tier,
                              .dynamic = motion->dynamic,
                              .fast = vec3_length_squared(motion->travel) > fast_travel * fast_travel};
    }
}

static uint32_t root_of(Member *members, uint32_t member) {
    while (members[member].parent != member) {
        members[member].parent = members[members[member].parent].parent;
        member = members[member].parent;
    }
    return member;
}

static void join_links(Member *members, const Link *links, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        const Link *link = &links[index];
        if (link_end_is_dynamic(members, link, 0) && link_end_is_dynamic(members, link, 1)) {
            uint32_t a = root_of(members, link->ends[0]);
            uint32_t b = root_of(members, link->ends[1]);
            members[a > b ? a : b].parent = a > b ? b : a;
        }
    }
}

static inline void inherit_tier(const PhysdWorld *world, Island *island, uint32_t member) {
    uint8_t tier = world->scratch.members.items[member].tier;
    if (tier > 0 && tier >= island->tier) {
        float hold = world_awake_motion(world, member)->tier_hold;
        island->tier_hold = tier > island->tier ? hold : float_max(hold, island->tier_hold);
        island->tier_bodies = tier > island->tier ? 1 : island->tier_bodies + 1;
        island->tier = tier;
    }
}

static bool tier_is_borrowed(const Island *island) {
    return island->tier > 0 && island->tier_bodies * TIER_QUORUM < island->body_count;
}

// A pile would otherwise take on the effort of every small collision that falls into it.
static void drop_borrowed_tiers(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    for (bool dropped = true; dropped;) {
        dropped = false;
        for (uint32_t i = 0; i < scratch->members.count; i++) {
            Member *member = &scratch->members.items[i];
            const Island *island =
                member->tier > 0 && member->dynamic ? &scratch->islands.items[member->island] : NULL;
            if (island != NULL && member->tier == island->tier && tier_is_borrowed(island)) {
                member->tier--;
                dropped = true;
            }
        }
        for (uint32_t i = 0; i < scratch->islands.count && dropped; i++) {
            scratch->islands.items[i].tier = 0;
        }
        for (uint32_t i = 0; i < scratch->members.count && dropped; i++) {
            if (scratch->members.items[i].dynamic) {
                inherit_tier(world, &scratch->islands.items[scratch->members.items[i].island], i);
            }
        }
    }
}

// A parent always comes before its child, so one pass in order numbers them all.
static void number_islands(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    bool mixed = false; // some island has bodies of several tiers
    scratch->islands.count = 0;
    for (uint32_t i = 0; i < scratch->members.count; i++) {
        Member *member = &scratch->members.items[i];
        if (!member->dynamic) {
            continue;
        }
        if (member->parent == i) {
            member->island = scratch->islands.count;
            *array_push(world, scratch->islands) = (Island){.group = NONE, .ring = NONE};
        } else {
            member->island = scratch->members.items[member->parent].island;
        }
        Island *island = &scratch->islands.items[member->island];
        island->body_count++;
        island->fast_bodies += member->fast;
        mixed |= member->parent != i && member->tier != island->tier;
        inherit_tier(world, island, i);
    }
    if (mixed) {
        drop_borrowed_tiers(world);
    }
}

static void weigh_links(const Scratch *scratch, const Link *links, uint32_t count) {
    const Member *members = scratch->members.items;
    for (uint32_t index = 0; index < count; index++) {
        const Link *link = &links[index];
        Island *island = link_island(scratch, link);
        float inverse_mass = 0.0f;
        for (int end = 0; end < 2; end++) {
            if (link->ends[end] != NONE) {
                inverse_mass += members[link->ends[end]].inverse_mass;
                island->restless |= !members[link->ends[end]].dynamic; // an awake kinematic body is moving
            }
        }
        float load = float_clamp(link->force * inverse_mass, 0.0f, LOAD_LIMIT);
        island->peak_load = float_max(island->peak_load, load);
        island->total_load += (uint32_t)load;
        island->link_count++;
        island->ground_links +=
            !link_end_is_dynamic(members, link, 0) || !link_end_is_dynamic(members, link, 1);
    }
}

void islands_build(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    list_members(world);
    joints_link(world);
    softs_link(world);
    WheelLinks wheels = vehicles_link(world);
    join_links(scratch->members.items, wheels.items, wheels.count);
    join_links(scratch->members.items, scratch->soft.links.items, scratch->soft.links.count);
    join_links(scratch->members.items, scratch->contact_links.items, scratch->contact_links.count);
    join_links(scratch->members.items, scratch->joint_links.items, scratch->joint_links.count);
    number_islands(world);

    weigh_links(scratch, scratch->contact_links.items, scratch->contact_links.count);
    weigh_links(scratch, scratch->joint_links.items, scratch->joint_links.count);
    weigh_links(scratch, wheels.items, wheels.count);
    joints_mark_islands(world);
    drives_mark_islands(world);
    weigh_links(scratch, scratch->soft.links.items, scratch->soft.links.count);
    softs_mark_islands(world);
    world->cost.islands = scratch->islands.count;
    world->cost.contacts = scratch->contact_links.count;
}
