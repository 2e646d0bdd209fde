// Finding strands among a tick's joints, and laying them side by side.
#include "physics/joints/strands.h"

#include <string.h>

// In joints. Shorter chains converge well enough by iteration, and a longer one would leave too many lanes
// idle for too long.
#define SHORTEST_STRAND 3
#define LONGEST_STRAND 1024

// A much heavier body snaps light links taut, which costs energy unless the joints give a little.
#define STRAND_MASS_RATIO 16.0f

// A strand does not stretch, so its load counts only toward the substeps that its sideways ripples need.
#define STRAND_TENDERNESS 0.25f

// While strands are sought, a member's colours hold how many joints it has and, in the low half, the
// exclusive or of their links' places, which leads from one of two links to the other.
#define ONE_JOINT (1ull << 32)
#define BRANCHED 3

static uint64_t joints_at(const Member *member) {
    return member->colors / ONE_JOINT;
}

// Whatever else acts within the substeps counts on the warm start that a strand does without.
static inline bool suits_strand(const PhysdWorld *world, uint32_t member) {
    const State *state = &world->state;
    if (state->movers.count + state->softs.count + state->part_bytes == 0) {
        return true;
    }
    const Body *body = world_body(world, world_awake_motion(world, member)->body);
    return body->first_mover == NONE && body->soft == 0 && body->parts == 0;
}

static void count_joints(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    Member *members = scratch->members.items;
    for (uint32_t i = 0; i < scratch->joint_links.count; i++) {
        const Link *link = &scratch->joint_links.items[i];
        bool plain = link->color == STRAND_COLOR;
        for (int end = 0; end < 2; end++) {
            if (link_end_is_dynamic(members, link, end)) {
                uint64_t *colors = &members[link->ends[end]].colors;
                *colors = (*colors ^ i) + (plain ? 1 : BRANCHED) * ONE_JOINT;
            }
        }
    }
}

// Copies links to `strand`, from the one at `place` whose end `free` has no other. Returns how many, or 0 if
// they make no strand.
static uint32_t follow(const PhysdWorld *world, uint32_t place, int free, Link *strand) {
    const Member *members = world->scratch.members.items;
    const Link *links = world->scratch.joint_links.items;
    uint32_t member = links[place].ends[free];
    float least = INFINITY; // of the inverse masses
    float most = 0.0f;
    uint32_t count = 0;
    while (member != NONE && members[member].dynamic) {
        if (joints_at(&members[member]) > 2 || !suits_strand(world, member)) {
            return 0;
        }
        least = float_min(least, members[member].inverse_mass);
        most = float_max(most, members[member].inverse_mass);
        if (count > 0 && joints_at(&members[member]) == 1) {
            break;
        }
        place ^= count > 0 ? (uint32_t)members[member].colors : 0;
        bool flipped = links[place].ends[1] == member;
        member = links[place].ends[!flipped];
        strand[count] = links[place];
        strand[count].color = flipped ? FLIPPED_STRAND_COLOR : STRAND_COLOR;
        strand[count++].force *= STRAND_TENDERNESS;
    }
    bool even = least > 0.0f && most <= STRAND_MASS_RATIO * least;
    return even && count >= SHORTEST_STRAND && count <= LONGEST_STRAND ? count : 0;
}

static const Member *dynamic_end(const Member *members, const Link *link) {
    return &members[link->ends[link_end_is_dynamic(members, link, 0) ? 0 : 1]];
}

uint32_t strands_find(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    Member *members = scratch->members.items;
    Link *links = scratch->joint_links.items;
    uint32_t count = scratch->joint_links.count;
    count_joints(world);
    Link *found = array_resize(world, scratch->grouped_joint_links, count);
    uint32_t taken = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (int end = 0; end < 2; end++) {
            if (links[i].ends[end] != NONE && joints_at(&members[links[i].ends[end]]) == 1) {
                uint32_t length = follow(world, i, end, found + taken);

                colors_release(members, found + taken, length); // which marks the links as taken
                taken += length;
            }
        }
    }
    uint32_t others = 0;
    for (uint32_t i = 0; i < count && others + taken < count; i++) {
        if (dynamic_end(members, &links[i])->colors != 0) {
            links[others++] = links[i];
        }
    }
    colors_release(members, links, others);
    if (taken > 0) {
        memcpy(links + others, found, taken * sizeof *found);
    }
    return others;
}

// Longest first.
static void list_strands(PhysdWorld *world, const Link *links, uint32_t count) {
    Scratch *scratch = &world->scratch;
    scratch->keyed.count = 0;
    for (uint32_t first = 0, next = 1; first < count; first = next++) {
        while (next < count && links[next].ends[links[next].color - STRAND_COLOR] ==
                                   links[next - 1].ends[FLIPPED_STRAND_COLOR - links[next - 1].color]) {
            next++;
        }
        uint64_t shortfall = LONGEST_STRAND - (next - first);
        *array_push(world, scratch->keyed) =
            (Keyed){.key = shortfall << 32 | first, .ordinal = next - first, .index = first};
    }
    array_sort(scratch->keyed, compare_keys);
}

// The strands end together, so a shorter one joins its lane at a later plan.
static void plan_bundle(PhysdWorld *world, const Link *links, const Keyed *strands, uint32_t count) {
    Scratch *scratch = &world->scratch;
    uint32_t length = strands[0].ordinal;
    *array_push(world, scratch->strand_bundles) = (Span){scratch->strand_plans.count, length};
    for (uint32_t left = length; left > 0; left--) {
        LanePlan *plan = array_push(world, scratch->strand_plans);
        plan->count = plan->flipped = 0;
        for (uint32_t lane = 0; lane < count && strands[lane].ordinal >= left; lane++) {
            const Link *link = &links[strands[lane].index + strands[lane].ordinal - left];
            plan->flipped |= (uint32_t)(link->color == FLIPPED_STRAND_COLOR) << lane;
            plan_place_link(world, plan, link, LINK_JOINT);
        }
        plan_fill_spare_lanes(plan, isa_lane_count(world->runtime.isa));
    }
}

void strands_plan(PhysdWorld *world, const Link *links, uint32_t count) {
    Scratch *scratch = &world->scratch;
    list_strands(world, links, count);
    uint32_t lane_count = isa_lane_count(world->runtime.isa);
    for (uint32_t first = 0; first < scratch->keyed.count; first += lane_count) {
        uint32_t left = scratch->keyed.count - first;
        plan_bundle(world, links, &scratch->keyed.items[first], left < lane_count ? left : lane_count);
    }
}
