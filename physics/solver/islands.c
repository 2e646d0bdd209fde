// Islands are found anew each tick, by union-find over what is awake.
#include "physics/joints/movers.h"
#include "physics/solver/solver.h"

// Above this speed, in m/s, a body counts as flying about rather than as part of a structure.
#define FAST_SPEED 1.0f

// More than any load that matters, in m/s^2, and small enough to sum in 64 bits.
#define LOAD_LIMIT 1e9f

static void list_members(PhysdWorld *world) {
    uint32_t count = world->state.awake_motions.count;
    Member *members = array_resize(world, world->scratch.members, count);
    for (uint32_t i = 0; i < count; i++) {
        const Motion *motion = world_awake_motion(world, i);
        members[i] = (Member){
            .parent = i, .island = NONE, .inverse_mass = motion->inverse_mass, .dynamic = motion->dynamic};
    }
}

// A small body cannot afford to sag as far as a large one, so below this radius, in m, its load counts for
// more.
#define FULL_SIZE_RADIUS 0.5f

// Past this ratio of masses, a body could crush the other before the force between them has built up.
#define CRUSHING_RATIO 4.0f

// The time, in s, over which a heavy body's approach is reckoned to be stopped.
#define STOPPING_SECONDS 0.05f

// What the heavier body is about to ask of the contact.
static float coming_force(const Contact *contact, const Motion *const motions[2]) {
    int heavy = motions[1]->inverse_mass < motions[0]->inverse_mass;
    float inverse_mass = motions[heavy]->inverse_mass;
    if (inverse_mass == 0.0f || inverse_mass * CRUSHING_RATIO > motions[1 - heavy]->inverse_mass) {
        return 0.0f;
    }
    Vec3 approach = vec3_sub(motions[heavy]->now.velocity, motions[1 - heavy]->now.velocity);
    float closing = vec3_dot(vec3_add_scaled(motions[heavy]->acceleration, approach, 1.0f / STOPPING_SECONDS),
                             contact->normal);
    return (heavy == 0 ? closing : -closing) / inverse_mass;
}

static Link contact_link(const PhysdWorld *world, const Pair *pair, uint32_t index) {
    const Contact *contact = world_contact(world, index);
    const float *forces = contact->forces;
    Link link = {.index = index,
                 .ends = {NONE, NONE},
                 .force = (forces[0] + forces[1]) + (forces[2] + forces[3]),
                 .color = contact->color};
    const Motion *motions[2] = {NULL, NULL};
    float radius = FULL_SIZE_RADIUS;
    for (int end = 0; end < 2; end++) {
        if (pair->motions[end] != NONE) {
            motions[end] = world_motion(world, pair->motions[end]);
            link.ends[end] = motions[end]->awake;
            radius = float_min(radius, motions[end]->outer_radius);
        }
    }
    if (motions[0] != NULL && motions[1] != NULL) {
        link.force = float_max(link.force, coming_force(contact, motions));
    }
    link.force *= FULL_SIZE_RADIUS / radius;
    return link;
}

static void list_contact_links(PhysdWorld *world) {
    const State *state = &world->state;
    world->scratch.contact_links.count = 0;
    for (uint32_t i = 0; i < state->awake_pairs.count; i++) {
        const Pair *pair = world_pair(world, state->awake_pairs.items[i]);
        for (uint32_t index = pair->first_contact; index != NONE; index = world_contact(world, index)->next) {
            *array_push(world, world->scratch.contact_links) = contact_link(world, pair, index);
        }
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
    for (const Link *link = links; link < links + count; link++) {
        if (link_end_is_dynamic(members, link, 0) && link_end_is_dynamic(members, link, 1)) {
            uint32_t a = root_of(members, link->ends[0]);
            uint32_t b = root_of(members, link->ends[1]);
            members[a > b ? a : b].parent = a > b ? b : a;
        }
    }
}

// A parent always comes before its child, so one pass in order numbers them all.
static void number_islands(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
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
        const Motion *motion = world_awake_motion(world, i);
        Island *island = &scratch->islands.items[member->island];
        island->body_count++;
        island->fast_bodies += vec3_length_squared(motion->now.velocity) > FAST_SPEED * FAST_SPEED;
        if (motion->tier > island->tier ||
            (motion->tier == island->tier && motion->tier_hold > island->tier_hold)) {
            island->tier = motion->tier;
            island->tier_hold = motion->tier_hold;
        }
    }
}

static void weigh_links(const Scratch *scratch, const Link *links, uint32_t count) {
    const Member *members = scratch->members.items;
    for (const Link *link = links; link < links + count; link++) {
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
    list_contact_links(world);
    joints_link(world);
    join_links(scratch->members.items, scratch->contact_links.items, scratch->contact_links.count);
    join_links(scratch->members.items, scratch->joint_links.items, scratch->joint_links.count);
    number_islands(world);
    weigh_links(scratch, scratch->contact_links.items, scratch->contact_links.count);
    weigh_links(scratch, scratch->joint_links.items, scratch->joint_links.count);
    joints_mark_islands(world);
    drives_mark_islands(world);
    world->cost.islands = scratch->islands.count;
    world->cost.contacts = scratch->contact_links.count;
}
