// A tick, phase by phase.
#include "physics/body/edit.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/character/characters.h"
#include "physics/contact/pairs.h"
#include "physics/damage/damage.h"
#include "physics/joints/movers.h"
#include "physics/liquid/liquids.h"
#include "physics/rig/rigs.h"
#include "physics/soft/softs.h"
#include "physics/soft/tear.h"
#include "physics/solver/solver.h"
#include "physics/vehicle/vehicles.h"

// Gives the time since the last call to a stage.
static void charge(PhysdWorld *world, uint64_t *last, PhysdStage stage) {
    uint64_t now = world->runtime.clock != NULL ? world->runtime.clock() : 0;
    world->cost.stage_nanoseconds[stage] += now - *last;
    world->cost.nanoseconds += now - *last;
    *last = now;
}

static void input(PhysdWorld *world, uint64_t *time) {
    movers_gather(world);
    pushes_gather(world);
    targets_aim(world);
    liquids_stir(world);
    softs_stir(world);
    joints_spread_waking(world);
    wind_blow(world);
    characters_weigh(world);
    liquids_lift(world);
    charge(world, time, PHYSD_STAGE_INPUT);
}

static void advance(PhysdWorld *world, uint64_t *time) {
    ISA_CHOOSE(motions_predict, world->runtime.isa)(world);
    charge(world, time, PHYSD_STAGE_ADVANCE);
}

static bool detect(PhysdWorld *world, uint64_t *time, PhysdError *error) {
    if (!pairs_search(world, error)) {
        return false;
    }
    charge(world, time, PHYSD_STAGE_BROAD_PHASE);
    vehicles_sense(world);
    characters_brace(world);
    pairs_collide(world);
    contacts_mend_seams(world);
    liquids_lift_woken(world);
    softs_meet_themselves(world);
    charge(world, time, PHYSD_STAGE_NARROW_PHASE);
    return true;
}

static void resolve(PhysdWorld *world, uint64_t *time) {
    world->cost.awake_bodies = world->state.awake_motions.count;
    islands_build(world);
    islands_choose_tiers(world);
    contacts_color(world);
    groups_build(world);
    softs_group(world);
    vehicles_group(world);
    charge(world, time, PHYSD_STAGE_ISLANDS);
    groups_solve(world);
    charge(world, time, PHYSD_STAGE_SOLVER);
    motions_sweep(world);
    charge(world, time, PHYSD_STAGE_CONTINUOUS);
    liquids_release(world, true);
    ISA_CHOOSE(motions_integrate, world->runtime.isa)(world);
    softs_arrive(world);
    charge(world, time, PHYSD_STAGE_SOLVER);
}

static void react(PhysdWorld *world, uint64_t *time) {
    vehicles_react(world);
    targets_reach(world);
    characters_move(world);
    pairs_report(world);
    blows_gather(world);
    islands_sleep(world);
    softs_rest(world);
    softs_tear(world);
    joints_break(world);
    pushes_expire(world);
    wind_calm(world);
    runaways_disable(world);
    world->state.tick++;
    blows_deal(world);
    rigs_step(world);
    charge(world, time, PHYSD_STAGE_REACT);
}

static bool run_tick(PhysdWorld *world, const void *arguments, PhysdError *error) {
    uint64_t time = *(const uint64_t *)arguments;
    world->cost = (PhysdStepCost){0};
    input(world, &time);
    advance(world, &time);
    if (!detect(world, &time, error)) {
        liquids_release(world, false);
        pushes_clear_forces(world);
        wind_calm(world);
        characters_lift(world);
        return false;
    }
    resolve(world, &time);
    react(world, &time);
    return true;
}

bool physd_world_step(PhysdWorld *world, PhysdError *error) {
    uint64_t start = world->runtime.clock != NULL ? world->runtime.clock() : 0;
    if (!world_change(world, run_tick, &start, error)) {
        return false;
    }
    uint64_t time = start + world->cost.nanoseconds;
    charge(world, &time, PHYSD_STAGE_REACT); // delivering the events
    return true;
}

uint64_t physd_world_tick(const PhysdWorld *world) {
    return world->state.tick;
}

void physd_world_set_tick(PhysdWorld *world, uint64_t tick) {
    world->state.tick = tick;
}

PhysdStepCost physd_world_step_cost(const PhysdWorld *world) {
    return world->cost;
}

const char *physd_stage_name(PhysdStage stage) {
    static const char *const names[PHYSD_STAGE_COUNT] = {"input",   "advance", "broad_phase", "narrow_phase",
                                                         "islands", "solver",  "continuous",  "react"};
    return names[stage];
}
