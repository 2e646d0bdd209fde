// Laying a group out for the lanes, and taking the results back.

#include "physics/body/motion.h"
#include "physics/joints/movers.h"

#include "physics/soft/softs.h"
#include "physics/solver/slender.h"
#include "physics/solver/solver.h"
#include "physics/vehicle/vehicles.h"

static uint32_t add_slot(PhysdWorld *world) {
    *array_push(world, world->scratch.solver_bodies) = (SolverBody){.turn = QUAT_IDENTITY};
    *array_push(world, world->scratch.solver_traits) =
        (SolverTraits){.linear_decay = 1.0f, .angular_decay = 1.0f, .principal_axes = QUAT_IDENTITY};
    return world->scratch.solver_bodies.count - 1;
}

static void pack_bodies(PhysdWorld *world, const Group *group, float substep) {
    world->scratch.solver_bodies.count = world->scratch.solver_traits.count = 0;
    while (world->scratch.solver_bodies.count < FIRST_BODY_SLOT) {
        add_slot(world);
    }
    ISA_CHOOSE(bodies_pack, world->runtime.isa)(world, group, substep);
}

// A contact keeps its arms for the whole tick, so a rider on a turntable would follow the tangent and creep
// outward. Its copy of the table gets the velocity of the chord instead.
static uint32_t add_driver(PhysdWorld *world, const Link *link, int end, LinkKind kind) {
    const Motion *driver = world_awake_motion(world, link->ends[end]);
    uint32_t slot = add_slot(world);
    SolverBody *body = &world->scratch.solver_bodies.items[slot];
    body->velocity = driver->now.velocity;
    body->angular_velocity = driver->now.angular_velocity;
    if (kind == LINK_CONTACT) {
        const Motion *rider = world_awake_motion(world, link->ends[1 - end]);
        Vec3 arm = vec3_from(
            point_sub(world_body_center(world, rider->body), world_body_center(world, driver->body)));
        Vec3 inward = vec3_cross(driver->now.angular_velocity, vec3_cross(driver->now.angular_velocity, arm));
        body->velocity = vec3_add_scaled(driver->now.velocity, inward, 0.5f * world_tick_seconds(world));
    }
    return slot;
}

void plan_place_link(PhysdWorld *world, LanePlan *plan, const Link *link, LinkKind kind) {
    uint32_t lane = plan->count++;
    plan->indices[lane] = link->index;
    for (int end = 0; end < 2; end++) {
        uint32_t member = link->ends[end];
        bool dynamic = link_end_is_dynamic(world->scratch.members.items, link, end);
        uint32_t slot = FIXED_SLOT;
        if (dynamic) {
            slot = world->scratch.members.items[member].slot;
        } else if (member != NONE) {
            // A kinematic body may drive islands of several tiers, so each link has its own copy.
            slot = add_driver(world, link, end, kind);
        }
        plan->reads[end][lane] = slot;
        plan->writes[end][lane] = dynamic ? slot : DISCARD_SLOT;
    }
}

void plan_fill_spare_lanes(LanePlan *plan, uint32_t lane_count) {
    for (uint32_t lane = plan->count; lane < lane_count; lane++) {
        plan->indices[lane] = plan->indices[0];
        plan->reads[0][lane] = plan->reads[1][lane] = FIXED_SLOT;
        plan->writes[0][lane] = plan->writes[1][lane] = DISCARD_SLOT;
    }
}

// Plans come out in the order of colours.
static void plan_lanes(PhysdWorld *world, const Link *links, const Group *group, LinkKind kind,
                       LanePlans *plans) {
    Span span = group->links[kind];
    uint32_t lane_count = isa_lane_count(world->runtime.isa);
    uint32_t next[COLOR_COUNT] = {0};
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        next[links[i].color]++;
    }
    uint32_t total = 0;
    for (int color = 0; color < COLOR_COUNT; color++) {
        uint32_t needed =
            color == OVERFLOW_COLOR || next[color] == 0 ? next[color] : (next[color] - 1) / lane_count + 1;
        next[color] = total;
        total += needed;
    }
    LanePlan *items = array_resize(world, *plans, total);
    for (uint32_t i = 0; i < total; i++) {
        items[i].count = 0;
    }
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        uint8_t color = links[i].color;
        LanePlan *plan = &items[next[color]];
        plan_place_link(world, plan, &links[i], kind);
        next[color] += color == OVERFLOW_COLOR || plan->count == lane_count;
    }
    for (uint32_t i = 0; i < total; i++) {
        plan_fill_spare_lanes(&items[i], lane_count);
    }
}

// A body that nothing pushed is left to the exact path of free flight.
static void unpack_bodies(PhysdWorld *world, const Group *group, const uint32_t *pushed) {
    Scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < group->members.count; i++) {
        uint32_t member = scratch->grouped_members.items[group->members.first + i];
        Motion *motion = world_awake_motion(world, member);
        if (i + PREFETCH_AHEAD < group->members.count) {
            prefetch(world_awake_motion(
                         world, scratch->grouped_members.items[group->members.first + i + PREFETCH_AHEAD]),
                     offsetof(Motion, local_center));
        }
        SolverBody *body = &scratch->solver_bodies.items[FIRST_BODY_SLOT + i];
        motion->tier = group->tier;
        motion->tier_hold = scratch->islands.items[scratch->members.items[member].island].tier_hold;
        motion->solved = pushed[FIRST_BODY_SLOT + i] || group->jointed || !world->state.settings.free_fall;
        if (!motion->solved) {
            continue;
        }
        if (!group->jointed && motion_is_slender(motion)) {
            slender_finish(body, motion);
        }
        if (motion_is_deflected(motion, body->shift, body->angle)) {
            *array_push(world, scratch->deflected) = world->state.awake_motions.items[member];
        }
        motion->travel = body->shift;
        scratch->members.items[member].turn = body->turn;
        motion->now.velocity = body->velocity;
        motion->now.angular_velocity = body->angular_velocity;
    }
}

static void group_solve(PhysdWorld *world, const Group *group) {
    Scratch *scratch = &world->scratch;
    uint32_t count = world->state.settings.substeps << group->tier;
    count = count > group->soft_substeps ? count : group->soft_substeps;
    double per_second = world->state.settings.tick_rate * count;
    Substeps substeps = {count, (float)(1.0 / per_second), (float)per_second, group->jointed,
                         group->soft_substeps > 0};
    pack_bodies(world, group, substeps.seconds);
    plan_lanes(world, scratch->grouped_contact_links.items, group, LINK_CONTACT, &scratch->contact_plans);
    slenders_list(world, group);
    joints_plan(world, group);
    softs_load(world, group, &substeps);
    drives_plan(world, group);
    vehicles_load(world, group, &substeps);
    while (scratch->solver_bodies.count % isa_lane_count(world->runtime.isa) != 0) {
        add_slot(world);
    }
    uint32_t *pushed = array_resize(world, scratch->indices, scratch->solver_bodies.count);
    ISA_CHOOSE(substeps_run, world->runtime.isa)(world, &substeps, pushed);
    unpack_bodies(world, group, pushed);
}

void groups_solve(PhysdWorld *world) {
    world->scratch.deflected.count = 0;
    for (uint32_t i = 0; i < world->scratch.groups.count; i++) {
        group_solve(world, &world->scratch.groups.items[i]);
    }
}
