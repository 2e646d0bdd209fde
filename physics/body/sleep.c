// Waking and falling asleep.
#include "physics/body/sleep.h"

#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/character/characters.h"
#include "physics/contact/pairs.h"
#include "physics/joints/movers.h"
#include "physics/world/events.h"
#include "physics/world/hash.h"

// An island sleeps once every outline in it has moved slower than this, in m/s, for this many seconds.
#define REST_SPEED 0.02f
#define REST_SECONDS 0.5f

// Below this, in m/s, a supported body's movement is the solver's error rather than its own.
#define CREEP_SPEED 4e-3f

// Above that, a lone body's time counts only while it loses this share of its speed each second, so
// that a slow drift never sleeps. In a pile, where something round is always creeping, it counts unless the
// body gains that share, as at the start of a topple.
#define SLOWING_RATE 0.05f
#define PILE_BODIES 4

void motion_activate(PhysdWorld *world, uint32_t index) {
    State *state = &world->state;
    Motion *motion = world_motion(world, index);
    motion->awake = state->awake_motions.count;
    *array_push(world, state->awake_motions) = index;
    motion->next_asleep = NONE;
    motion->rest_seconds = 0.0f;
    motion->simulated = false;
    // It may be woken after Advance, and must still feel its weight and its movers in that tick.
    movers_sum(world, motion->body, &motion->force, &motion->torque);
    motion->acceleration = motion_unlocked(
        motion, motion_acceleration(motion, state->settings.gravity, motion->force), LOCK_TRANSLATION_SHIFT);
    pairs_activate(world, motion);
    joints_stir(world, motion->body);
}

void motion_deactivate(PhysdWorld *world, uint32_t index) {
    IndexArray *awake = &world->state.awake_motions;
    Motion *motion = world_motion(world, index);
    uint32_t last = awake->items[--awake->count];
    awake->items[motion->awake] = last;
    world_motion(world, last)->awake = motion->awake;
    motion->awake = NONE;
    motion->travel = motion->acceleration = motion->force = motion->torque = vec3_splat(0.0f);
    motion->turn_reach = motion->last_speed = 0.0f;
    motion->simulated = motion->solved = false;
    pairs_deactivate(world, motion);
}

// Returns the next of its ring.
static uint32_t wake_one(PhysdWorld *world, uint32_t index) {
    Motion *motion = world_motion(world, index);
    uint32_t next = motion->next_asleep;
    world->state.resting_hash -= body_hash(world, motion->body);
    motion_activate(world, index);
    if (motion->dynamic) {
        event_raise(world, PHYSD_EVENT_WAKE, motion->body, NONE);
    }
    return next;
}

void motion_wake(PhysdWorld *world, uint32_t index) {
    world_motion(world, index)->rest_seconds = 0.0f;
    while (motion_is_asleep(world_motion(world, index))) {
        index = wake_one(world, index);
    }
}

void motion_leave_island(PhysdWorld *world, uint32_t index) {
    Motion *motion = world_motion(world, index);
    uint32_t next = motion->next_asleep;
    motion->next_asleep = NONE;
    motion_wake(world, next);
}

typedef struct Nearby {
    PhysdWorld *world;
    Bounds bounds;
} Nearby;

static bool wake_if_near(void *context, uint32_t index) {
    const Nearby *nearby = context;
    pairs_request_search(nearby->world, index);
    if (bounds_overlap(nearby->bounds, motion_bounds(world_motion(nearby->world, index)))) {
        motion_wake(nearby->world, index);
    }
    return true;
}

void motions_wake_near(PhysdWorld *world, Bounds bounds) {
    Nearby nearby = {world, bounds};
    tree_overlap(world_tree(&world->state.moving_tree), world->runtime.isa, bounds, wake_if_near, &nearby);
}

void motions_wake_all(PhysdWorld *world) {
    for (uint32_t index = 0; index < world->state.motions.count; index++) {
        if (world_motion(world, index)->body != NONE) {
            motion_wake(world, index);
        }
    }
}

void motion_fall_asleep(PhysdWorld *world, uint32_t index, uint32_t ring) {
    Motion *motion = world_motion(world, index);
    motion_deactivate(world, index);
    motion->now.velocity = motion->now.angular_velocity = vec3_splat(0.0f);
    motion->next_asleep = index;
    Motion *first = world_motion(world, ring);
    motion->next_asleep = first->next_asleep;
    first->next_asleep = index;
    world->state.resting_hash += body_hash(world, motion->body);
}

bool motion_has_rested(Motion *motion, float seconds, const Island *island) {
    // The travel shows what the velocity does not: being pushed out of an overlap.
    float squared = float_max(vec3_length_squared(motion->now.velocity),
                              vec3_length_squared(motion->travel) / (seconds * seconds));
    bool unsupported = !motion->solved && !vec3_is_zero(motion->acceleration);
    if (squared > REST_SPEED * REST_SPEED || unsupported || !motion->can_sleep) {
        motion->rest_seconds = 0.0f;
        motion->last_speed = REST_SPEED;
        return false;
    }
    bool supported = motion->solved && !island->jointed; // what hangs swings truly, however slowly
    bool in_pile = supported && island->body_count > PILE_BODIES;
    float spin = vec3_length(motion->now.angular_velocity);
    float speed = sqrtf(squared) + spin * float_max(motion->outer_radius, motion->solved ? 0.0f : 1.0f);
    if (speed > REST_SPEED) {
        motion->rest_seconds = 0.0f;
    } else if (speed < (supported ? CREEP_SPEED : STILL_SPEED) ||
               speed < motion->last_speed * (1.0f + (in_pile ? SLOWING_RATE : -SLOWING_RATE) * seconds)) {
        motion->rest_seconds += seconds;
    }
    motion->last_speed = float_min(speed, PHYSD_MAX_SPEED);
    return motion->rest_seconds + 0.5f * seconds >= REST_SECONDS;
}

static bool is_idle(const PhysdWorld *world, const Motion *motion) {
    return vec3_is_zero(motion->now.velocity) && vec3_is_zero(motion->now.angular_velocity) &&
           motion->target == NONE && !character_is_busy(world, motion->body);
}

void islands_sleep(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    const Member *members = scratch->members.items;
    bool may_sleep = world->state.settings.sleep;
    // Backward, because falling asleep moves the last awake motion into the gap.
    for (uint32_t i = scratch->members.count; i-- > 0;) {
        uint32_t index = world->state.awake_motions.items[i];
        if (!members[i].dynamic) {
            if (is_idle(world, world_motion(world, index))) {
                motion_fall_asleep(world, index, index);
            }
            continue;
        }
        Island *island = &scratch->islands.items[members[i].island];
        if (may_sleep && !island->restless) {
            island->ring = island->ring == NONE ? index : island->ring;
            motion_fall_asleep(world, index, island->ring);
            event_raise(world, PHYSD_EVENT_SLEEP, world_motion(world, index)->body, NONE);
        }
    }
}
