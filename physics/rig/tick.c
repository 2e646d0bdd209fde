// Which rigs a tick steps: rest, range, and taking turns in a crowd.
#include "physics/rig/rig.h"
#include "physics/rig/rigs.h"

#include <string.h>

// A rig whose parts have been still for this long rests, in s.
#define REST_SECONDS 0.5f

// This many rigs never wait, whatever they cost.
#define FEW_RIGS 4

// By quality: the work that a tick pays for, and the share of the range that it keeps.
static const uint32_t budgets[] = {15000, 30000, 60000};
static const double range_shares[] = {0.6, 1.0, 1.0};

double rig_distance(const PhysdWorld *world, uint32_t body) {
    const PhysdRigSettings *settings = &world->state.settings.rigs;
    Point away = point_sub(world_body_pose(world, body)->position, settings->viewpoint);
    return settings->has_viewpoint ? point_length(away) : 0.0;
}

double rig_range(const PhysdRigSettings *settings, bool flesh) {
    return (flesh ? settings->flesh_range : settings->range) * range_shares[settings->quality];
}

uint32_t rig_work(const Rig *rig) {
    const RigModel *model = rig->model;
    bool loose = rig->status.ragdoll != PHYSD_RAGDOLL_OFF && model->ragdoll != NONE;
    return model->work + (loose ? model->parts[model->ragdoll].work : 0);
}

// PHYSD_RIG_MOVING if nothing keeps its parts from being simulated.
static PhysdRigActivity standing(const PhysdWorld *world, uint32_t body, const Rig *rig) {
    const PhysdRigSettings *settings = &world->state.settings.rigs;
    if (!settings->enabled || !rig->controls.enabled || !world_body(world, body)->enabled) {
        return PHYSD_RIG_DISABLED;
    }
    return rig_distance(world, body) > rig_range(settings, false) ? PHYSD_RIG_OUT_OF_RANGE : PHYSD_RIG_MOVING;
}

static bool has_moved(const PhysdWorld *world, uint32_t body, const Rig *rig) {
    const Pose *pose = world_body_pose(world, body);
    const RigStatus *status = &rig->status;
    return !point_equal(pose->position, status->seen.position) ||
           !quat_equal(pose->rotation, status->seen.rotation) || !vec3_is_zero(status->velocity);
}

static bool is_timed(const PhysdWorld *world, uint32_t body, const Rig *rig) {
    return world_body(world, body)->enabled &&
           (rig_is_playing(rig) || rig->status.ragdoll >= PHYSD_RAGDOLL_RECOVERING);
}

// Moves the animation on and shows it, with the parts as they last were. Returns whether it wrote anything.
static bool animate(PhysdWorld *world, uint32_t body) {
    const Rig *old = world_rig(world, body);
    PhysdRigActivity activity = standing(world, body, old);
    bool left_out = activity != PHYSD_RIG_MOVING;
    bool timed = is_timed(world, body, old), moved = has_moved(world, body, old);
    if (!timed && !moved && old->status.activity == (left_out ? activity : PHYSD_RIG_RESTING)) {
        return false;
    }
    Rig *rig = rig_write(world, body);
    RigStatus *status = &rig->status;
    const Pose *pose = world_body_pose(world, body);
    status->activity = activity;
    if (timed) {
        ragdoll_pass_time(status, world_tick_seconds(world));
    }
    if (timed && rig_is_playing(rig)) {
        rig_play(rig, pose->rotation, 1.0 / world->state.settings.tick_rate);
    }
    if (timed || moved) {
        rig_stir(rig);
    }
    if (left_out) {
        rig_restart(rig, pose->rotation);
        status->seen = *pose;
        status->velocity = rig_body_velocity(world, body);
        status->waited = 0;
        status->still = !is_timed(world, body, rig);
        rig_stir(rig);
    } else {
        rig_show(rig, pose->rotation);
    }
    return true;
}

// Lists the rigs that want a step, and returns their work. A resting one does if what is around it has
// changed.
static uint64_t list_stepping(PhysdWorld *world, IndexArray *stepping) {
    uint64_t work = 0;
    stepping->count = 0;
    for (uint32_t place = 0; place < parts_count(world, PART_RIG); place++) {
        uint32_t body = parts_body(world, PART_RIG, place);
        const Rig *rig = world_rig(world, body);
        if (rig->status.activity == PHYSD_RIG_MOVING ||
            (rig->status.activity == PHYSD_RIG_RESTING &&
             rig->status.surroundings != rig_surroundings(world, body))) {
            *array_push(world, *stepping) = body;
            work += rig_work(rig);
        }
    }
    return work;
}

static uint32_t turn_period(const PhysdRigSettings *settings, uint32_t rigs, uint64_t work) {
    uint64_t budget = settings->budget > 0 ? settings->budget : budgets[settings->quality];
    uint64_t period = (work + budget - 1) / budget;
    return rigs <= FEW_RIGS || period == 0 ? 1 : period < LONGEST_TURN ? (uint32_t)period : LONGEST_TURN;
}

static void take_turns(PhysdWorld *world, const IndexArray *stepping, uint64_t work) {
    const PhysdRigSettings *settings = &world->state.settings.rigs;
    uint32_t period = turn_period(settings, stepping->count, work);
    for (uint32_t i = 0; i < stepping->count; i++) {
        uint32_t body = stepping->items[i];
        Rig *rig = rig_write(world, body);
        RigStatus *status = &rig->status;
        status->still_seconds = status->activity == PHYSD_RIG_RESTING ? 0.0f : status->still_seconds;
        status->period = settings->has_viewpoint && rig_distance(world, body) <= NEAR_RANGE ? 1 : period;
        bool due = (world->state.tick + i) % status->period == 0 || status->waited + 1 == LONGEST_TURN;
        status->activity = due ? PHYSD_RIG_MOVING : PHYSD_RIG_WAITING;
        if (!due) {
            ragdoll_wait(rig, world_body_pose(world, body));
        }
    }
}

// Every rig takes a stage before any takes the next, so a part meets other rigs' bones where they end the
// tick.
static void step_stages(PhysdWorld *world, RigScratch *scratch) {
    for (RigStage stage = 0; stage < STAGE_COUNT; stage++) {
        for (uint32_t i = 0; i < scratch->stepping.count; i++) {
            uint32_t body = scratch->stepping.items[i];
            if (world_rig(world, body)->status.activity == PHYSD_RIG_MOVING) {
                rig_step_stage(world, body, stage);
            }
        }
        scratch->has_tree = false;
    }
}

// Apart from the steps, which read from each other's `before` how fast their shapes move.
static void end_turn(PhysdWorld *world, uint32_t body) {
    Rig *rig = rig_write(world, body);
    RigStatus *status = &rig->status;
    if (status->activity == PHYSD_RIG_WAITING) {
        status->waited++;
        return;
    }
    rig_step_end(world, body);
    status->waited = 0;
    memcpy(rig->before.items, rig->shown.items, rig->shown.count * sizeof(Frame));
}

// Once every turn has ended, since a rig's surroundings take in how the others stirred.
static void rest_if_still(PhysdWorld *world, uint32_t body) {
    RigStatus *status = &rig_write(world, body)->status;
    if (status->activity == PHYSD_RIG_MOVING && status->still_seconds >= REST_SECONDS &&
        world->state.settings.sleep) {
        status->activity = PHYSD_RIG_RESTING;
        status->surroundings = rig_surroundings(world, body);
    }
}

void rigs_step(PhysdWorld *world) {
    if (parts_count(world, PART_RIG) == 0) {
        return;
    }
    RigScratch *scratch = part_scratch(world, PART_RIG);
    const State *state = &world->state;
    if (scratch->quiet && scratch->quiet_hash == state->resting_hash &&
        memcmp((const char *)&scratch->quiet_settings, (const char *)&state->settings,
               sizeof state->settings) == 0 &&
        !rigs_near_awake_bodies(world)) {
        return;
    }
    bool written = false;
    for (uint32_t place = 0; place < parts_count(world, PART_RIG); place++) {
        written |= animate(world, parts_body(world, PART_RIG, place));
    }
    scratch->has_tree = false;
    IndexArray *stepping = &scratch->stepping;
    take_turns(world, stepping, list_stepping(world, stepping));
    step_stages(world, scratch);
    for (uint32_t i = 0; i < stepping->count; i++) {
        end_turn(world, stepping->items[i]);
    }
    for (uint32_t i = 0; i < stepping->count; i++) {
        rest_if_still(world, stepping->items[i]);
    }
    scratch->quiet = !written && stepping->count == 0 && !rigs_near_awake_bodies(world);
    scratch->quiet_hash = state->resting_hash;
    memcpy(&scratch->quiet_settings, &state->settings, sizeof state->settings);
}
