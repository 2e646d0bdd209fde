// Sorting islands into groups.
#include "physics/solver/solver.h"

// A group takes no more islands once it has this many bodies, so that its substeps run from the cache.
#define GROUP_BODIES 256

// Chains are solved one to a lane, so a group with joints waits up to this size for a count that fills them.
#define JOINTED_GROUP_BODIES 2048

static bool group_is_full(const Group *group, uint32_t lane_count) {
    return group->members.count >= GROUP_BODIES &&
           (!group->jointed || group->island_count % lane_count == 0 ||
            group->members.count >= JOINTED_GROUP_BODIES);
}

static void assign_islands(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    uint32_t open[PHYSD_TIER_COUNT][2];
    for (int tier = 0; tier < PHYSD_TIER_COUNT; tier++) {
        open[tier][0] = open[tier][1] = NONE;
    }
    scratch->groups.count = 0;
    for (uint32_t i = 0; i < scratch->islands.count; i++) {
        Island *island = &scratch->islands.items[i];
        if (island->link_count == 0 && world->state.settings.free_fall) {
            continue;
        }
        uint32_t alone = NONE;
        uint32_t *group = island->soft_substeps > 0 ? &alone : &open[island->tier][island->jointed];
        if (*group == NONE ||
            group_is_full(&scratch->groups.items[*group], isa_lane_count(world->runtime.isa))) {
            *group = scratch->groups.count;
            *array_push(world, scratch->groups) = (Group){
                .tier = island->tier, .jointed = island->jointed, .soft_substeps = island->soft_substeps};
        }
        island->group = *group;
        scratch->groups.items[*group].island_count++;
        scratch->groups.items[*group].members.count += island->body_count;
        world->cost.tier_bodies[island->tier] += island->body_count;
    }
}

// Turns a span's count into its start, leaving it empty to be filled.
static void span_open(Span *span, uint32_t *total) {
    span->first = *total;
    *total += span->count;
    span->count = 0;
}

static uint32_t span_take(Span *span) {
    return span->first + span->count++;
}

static void sort_members(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    uint32_t total = 0;
    for (uint32_t i = 0; i < scratch->groups.count; i++) {
        span_open(&scratch->groups.items[i].members, &total);
    }
    uint32_t *grouped = array_resize(world, scratch->grouped_members, total);
    for (uint32_t i = 0; i < scratch->members.count; i++) {
        Member *member = &scratch->members.items[i];
        uint32_t group = member->dynamic ? scratch->islands.items[member->island].group : NONE;
        if (group != NONE) {
            Span *span = &scratch->groups.items[group].members;
            member->slot = FIRST_BODY_SLOT + span->count;
            grouped[span_take(span)] = i;
        }
    }
}

static void sort_links(const Scratch *scratch, const Link *links, uint32_t count, LinkKind kind,
                       Link *grouped) {
    Group *groups = scratch->groups.items;
    for (uint32_t i = 0; i < count; i++) {
        groups[link_island(scratch, &links[i])->group].links[kind].count++;
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i < scratch->groups.count; i++) {
        span_open(&groups[i].links[kind], &total);
    }
    for (uint32_t i = 0; i < count; i++) {
        grouped[span_take(&groups[link_island(scratch, &links[i])->group].links[kind])] = links[i];
    }
}

void groups_build(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    assign_islands(world);
    sort_members(world);
    uint32_t contact_count = scratch->contact_links.count;
    sort_links(scratch, scratch->contact_links.items, contact_count, LINK_CONTACT,
               array_resize(world, scratch->grouped_contact_links, contact_count));
    uint32_t joint_count = scratch->joint_links.count;
    sort_links(scratch, scratch->joint_links.items, joint_count, LINK_JOINT,
               array_resize(world, scratch->grouped_joint_links, joint_count));
}
