// Which joints a tick solves, and in what order. They are coloured anew in the order of their indices, so
// the order within an island depends on nothing outside it.
#include "physics/body/sleep.h"
#include "physics/joints/bonds.h"
#include "physics/joints/mimics.h"
#include "physics/joints/strands.h"

// At the bottom of a swing from the horizontal, a body pulls with this many times its weight.
#define SWING_WEIGHTS 3.0f

// Two equal bodies give a ratio of 2, and loads that build up gently.
#define FORESEEN_RATIO 4.0f

// In m: more than a joint gives under any ordinary load.
#define CLOSED_SEPARATION 0.02f

static const Motion *bond_motion(const PhysdWorld *world, const Bond *bond, uint32_t end) {
    return bond->ends[end].motion != NONE ? world_motion(world, bond->ends[end].motion) : NULL;
}

static uint32_t bond_member(const PhysdWorld *world, const Bond *bond, uint32_t end) {
    const Motion *motion = bond->active ? bond_motion(world, bond, end) : NULL;
    return motion != NULL ? motion->awake : NONE;
}

// The first stirring joint from `joint` on, or NONE.
static inline uint32_t next_stirring(const State *state, uint32_t joint) {
    for (uint32_t word = joint / 64; word < state->stirring_joints.count; word++, joint = 0) {
        uint64_t bits = state->stirring_joints.items[word] & (UINT64_MAX << joint % 64);
        if (bits != 0) {
            return 64 * word + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return NONE;
}

static void wake_across(PhysdWorld *world, uint32_t joint) {
    const Bond *bond = joint_bond(world, joint);
    for (uint32_t end = 0; end < 2 && bond->active; end++) {
        const Motion *near = bond_motion(world, bond, end);
        const Motion *far = bond_motion(world, bond, 1 - end);
        if (near != NULL && far != NULL && near->awake != NONE && far->dynamic && motion_is_asleep(far)) {
            motion_wake(world, bond->ends[1 - end].motion);
        }
    }
}

// Jointed bodies fall asleep together, but a kinematic body, or one that was put to sleep, does so alone.
void joints_spread_waking(PhysdWorld *world) {
    State *state = &world->state;
    if (!state->joints_stirred) {
        return;
    }
    uint32_t woken = state->awake_motions.count;
    for (uint32_t joint = next_stirring(state, 0); joint != NONE; joint = next_stirring(state, joint + 1)) {
        wake_across(world, joint);
    }
    for (; woken < state->awake_motions.count; woken++) {
        EACH_JOINT_EDGE(world, world_awake_motion(world, woken)->body, edge) {
            wake_across(world, edge >> 1);
        }
    }
    state->joints_stirred = false;
}

// As a force: what makes the joint yield. Springs and motors are meant to, so only limits count of the axes.
static float strain_of(const Bond *bond) {
    const JointLoad *load = &bond->load;
    if (bond->breakable && load->hertz == 0.0f) {
        return UNBOUNDED; // a structure that sagged, and was then stiffened, would snap
    }
    float force = vec3_length(load->locked_force);
    if (bond->pattern == PATTERN_PLAIN_BALL) {
        return force * bond->tenderness;
    }
    float torque = vec3_length(load->locked_torque);
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        float *sum = measure_is_angle(pattern_kind(bond->pattern)->measures[axis]) ? &torque : &force;
        *sum += fabsf(load->efforts[axis][EFFORT_LOWER] + load->efforts[axis][EFFORT_UPPER]);
    }
    return force * bond->tenderness + torque * bond->leverage;
}

// Joints are solved in passes of their own, so contacts may use the same colours again.
static void color_links(Member *members, Link *links, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        links[i].color = color_claim(members, &links[i]);
    }
    colors_release(members, links, count);
}

static void note_closing(PhysdWorld *world, uint32_t joint) {
    JointLoad *load = &joint_bond(world, joint)->load;
    if (load->reopened != 0.0f &&
        physd_joint_state(world, physd_joint_from(world, joint)).separation < CLOSED_SEPARATION) {
        load->reopened = 0.0f;
    }
}

PREFETCHER void prefetch_bonds(const PhysdWorld *world, uint32_t joint) {
    if (joint + 2 * PREFETCH_AHEAD < world->state.bonds.count) {
        prefetch(joint_bond(world, joint + 2 * PREFETCH_AHEAD), offsetof(Bond, load.hertz));
    }
}

void joints_link(PhysdWorld *world) {
    State *state = &world->state;
    Scratch *scratch = &world->scratch;
    Member *members = scratch->members.items;
    scratch->joint_links.count = scratch->breakable_joints.count = 0;
    for (uint32_t joint = next_stirring(state, 0); joint != NONE; joint = next_stirring(state, joint + 1)) {
        prefetch_bonds(world, joint);
        const Bond *bond = joint_bond(world, joint);
        uint32_t ends[2] = {bond_member(world, bond, 0), bond_member(world, bond, 1)};
        if (!(ends[0] != NONE && members[ends[0]].dynamic) &&
            !(ends[1] != NONE && members[ends[1]].dynamic)) {
            if (ends[0] == NONE && ends[1] == NONE) {
                state->stirring_joints.items[joint / 64] &= ~(1ull << joint % 64);
            }
            continue;
        }
        note_closing(world, joint);
        bool plain = bond->pattern == PATTERN_PLAIN_BALL && bond->load.reopened == 0.0f;
        *array_push(world, scratch->joint_links) =
            (Link){joint, {ends[0], ends[1]}, strain_of(bond), plain ? STRAND_COLOR : 0, bond->pattern};
        if (bond->breakable) {
            *array_push(world, scratch->breakable_joints) = joint;
        }
    }
    color_links(members, scratch->joint_links.items, strands_find(world));
}

static bool is_driving(const PhysdWorld *world, uint32_t joint, uint32_t axis) {
    const PhysdJointDef *def = joint_def(world, joint);
    PhysdJointAxis settings = joint_axis_settings(def, axis);
    const PhysdMotor *motor = &settings.motor;
    bool able = motor->max_force != 0.0f && motor->speed != 0.0f;
    if (!able || motor->mode == PHYSD_MOTOR_SPEED) {
        return able;
    }
    double goal =
        settings.limited ? double_clamp(motor->target, settings.lower, settings.upper) : motor->target;
    return fabs(goal - joint_bond(world, joint)->load.positions[axis]) > ARRIVAL_TOLERANCE;
}

static float end_inverse_mass(const Scratch *scratch, const Link *link, int end) {
    return link->ends[end] != NONE ? scratch->members.items[link->ends[end]].inverse_mass : 0.0f;
}

// An island that is given more substeps only once it has sagged is stiffened while stretched, and so gains
// energy. Where light bodies are jointed to a heavy one, it gets them for the load that is likely to come.
static void foresee_loads(PhysdWorld *world) {
    const Scratch *scratch = &world->scratch;
    float gravity = vec3_length(world->state.settings.gravity);
    for (uint32_t i = 0; i < scratch->joint_links.count; i++) {
        const Link *link = &scratch->joint_links.items[i];
        Island *island = link_island(scratch, link);
        float inverse_mass = end_inverse_mass(scratch, link, 0) + end_inverse_mass(scratch, link, 1);
        if (inverse_mass > FORESEEN_RATIO * island->least_inverse_mass) {
            float ratio = inverse_mass / island->least_inverse_mass;
            float load = SWING_WEIGHTS * gravity * ratio * joint_bond(world, link->index)->tenderness;
            island->foreseen_load = float_max(island->foreseen_load, load);
        }
    }
}

void joints_mark_islands(PhysdWorld *world) {
    const Scratch *scratch = &world->scratch;
    bool uneven = false;
    for (uint32_t i = 0; i < scratch->joint_links.count; i++) {
        const Link *link = &scratch->joint_links.items[i];
        Island *island = link_island(scratch, link);
        for (int end = 0; end < 2; end++) {
            float inverse_mass = end_inverse_mass(scratch, link, end);
            float *least = &island->least_inverse_mass;
            if (inverse_mass != *least && inverse_mass > 0.0f) {
                uneven |= *least > 0.0f;
                *least = *least > 0.0f ? float_min(*least, inverse_mass) : inverse_mass;
            }
        }
        island->jointed = true;
        if (link->pattern == PHYSD_JOINT_MIMIC) {
            float load = mimic_foreseen_load(&joint_bond(world, link->index)->load);
            island->foreseen_load = float_max(island->foreseen_load, load);
        }
        for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES && link->pattern != PATTERN_PLAIN_BALL; axis++) {
            if (pattern_features(link->pattern, axis) & FEATURE_MOTOR) {
                island->restless |= is_driving(world, link->index, axis);
            }
        }
    }
    if (uneven) {
        foresee_loads(world);
    }
}

// Lists a group's links in the scratch's indices, by colour and otherwise as they come.
static const uint32_t *order_by_color(PhysdWorld *world, const Link *links, uint32_t count) {
    uint32_t next[COLOR_COUNT + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        next[links[i].color + 1]++;
    }
    for (int color = 0; color < COLOR_COUNT; color++) {
        next[color + 1] += next[color];
    }
    uint32_t *order = array_resize(world, world->scratch.indices, count);
    for (uint32_t i = 0; i < count; i++) {
        order[next[links[i].color]++] = i;
    }
    return order;
}

// The place, among the plans that still have a free lane, of the one for a pattern. Starts one if need be.
static uint32_t open_plan(PhysdWorld *world, uint16_t pattern) {
    Scratch *scratch = &world->scratch;
    uint32_t place = 0;
    while (place < scratch->keyed.count && scratch->keyed.items[place].key != pattern) {
        place++;
    }
    if (place == scratch->keyed.count) {
        *array_push(world, scratch->keyed) = (Keyed){.key = pattern, .index = scratch->joint_plans.count};
        array_push(world, scratch->joint_plans)->count = 0;
    }
    return place;
}

static void plan_by_color(PhysdWorld *world, const Link *links, uint32_t count) {
    Scratch *scratch = &world->scratch;
    uint32_t lane_count = isa_lane_count(world->runtime.isa);
    const uint32_t *order = order_by_color(world, links, count);
    for (uint32_t i = 0; i < count; i++) {
        const Link *link = &links[order[i]];
        if (i == 0 || link->color != links[order[i - 1]].color || link->color == OVERFLOW_COLOR) {
            scratch->keyed.count = 0;
        }
        if (link->pattern == PHYSD_JOINT_MIMIC) {
            mimic_plan(world, link);
            continue;
        }
        uint32_t place = open_plan(world, link->pattern);
        LanePlan *plan = &scratch->joint_plans.items[scratch->keyed.items[place].index];
        plan_place_link(world, plan, link, LINK_JOINT);
        if (plan->count == lane_count) {
            scratch->keyed.items[place] = scratch->keyed.items[--scratch->keyed.count];
        }
    }
    for (uint32_t i = 0; i < scratch->joint_plans.count; i++) {
        plan_fill_spare_lanes(&scratch->joint_plans.items[i], lane_count);
    }
}

void joints_plan(PhysdWorld *world, const Group *group) {
    Scratch *scratch = &world->scratch;
    Span span = group->links[LINK_JOINT];
    scratch->joint_plans.count = scratch->mimics.count = 0;
    scratch->strand_plans.count = scratch->strand_bundles.count = 0;
    if (span.count == 0) {
        return;
    }
    const Link *links = scratch->grouped_joint_links.items + span.first;
    uint32_t colored = 0;
    while (colored < span.count && !link_is_strand(&links[colored])) {
        colored++;
    }
    plan_by_color(world, links, colored);
    strands_plan(world, links + colored, span.count - colored);
}
