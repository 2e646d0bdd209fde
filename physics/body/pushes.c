// Forces and impulses.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/joints/movers.h"
#include "physics/soft/softs.h"
#include "physics/world/parts.h"

// In N, N m, N s or N m s: enough to move the heaviest body.
#define MAX_PUSH 1e30f

static void push_accumulate(const Push *push, const Motion *motion, Vec3 *force, Vec3 *torque) {
    Vec3 arm = quat_rotate(motion->now.pose.rotation, push->local_point);
    *force = vec3_add(*force, push->force);
    *torque = vec3_add(*torque, vec3_add(push->torque, vec3_cross(arm, push->force)));
}

void pushes_sum(const PhysdWorld *world, uint32_t body, Vec3 *force, Vec3 *torque) {
    movers_sum(world, body, force, torque);
    for (uint32_t i = 0; i < world->state.pushes.count; i++) {
        if (world->state.pushes.items[i].body == body) {
            push_accumulate(&world->state.pushes.items[i], world_body_motion(world, body), force, torque);
        }
    }
}

void pushes_clear_forces(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->state.pushes.count; i++) {
        Motion *motion = world_body_motion(world, world->state.pushes.items[i].body);
        motion->force = motion->torque = vec3_splat(0.0f);
    }
}

void pushes_gather(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->state.pushes.count; i++) {
        const Push *push = &world->state.pushes.items[i];
        uint32_t index = world_body(world, push->body)->motion;
        Motion *motion = world_motion(world, index);
        motion_wake(world, index);
        push_accumulate(push, motion, &motion->force, &motion->torque);
    }
}

// Keeps the order, which is the order in which forces are summed.
static void drop_spent(State *state) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->pushes.count; i++) {
        if (state->pushes.items[i].ticks > 0) {
            state->pushes.items[kept++] = state->pushes.items[i];
        }
    }
    state->pushes.count = kept;
}

void pushes_expire(PhysdWorld *world) {
    pushes_clear_forces(world);
    for (uint32_t i = 0; i < world->state.pushes.count; i++) {
        world->state.pushes.items[i].ticks--;
    }
    drop_spent(&world->state);
}

void pushes_withdraw(PhysdWorld *world, uint32_t body) {
    for (uint32_t i = 0; i < world->state.pushes.count; i++) {
        if (world->state.pushes.items[i].body == body) {
            world->state.pushes.items[i].ticks = 0;
        }
    }
    drop_spent(&world->state);
}

static Kinematics after_impulse(const Motion *motion, Vec3 impulse, Vec3 angular_impulse) {
    Symmetric inverse_inertia = motion_inverse_inertia(motion);
    Kinematics after = motion->now;
    after.velocity =
        vec3_add(after.velocity,
                 motion_unlocked(motion, vec3_scale(impulse, motion->inverse_mass), LOCK_TRANSLATION_SHIFT));
    after.angular_velocity =
        vec3_add(after.angular_velocity, symmetric_apply(&inverse_inertia, angular_impulse));
    return after;
}

static bool check_speeds(const PhysdWorld *world, const Motion *motion, Kinematics after,
                         const char *linear_field, const char *angular_field, PhysdError *error) {
    const char *name = names_get(&world->state.body_names, motion->body);
    if (!vec3_within(after.velocity, PHYSD_MAX_SPEED)) {
        return error_set(error, PHYSD_INVALID, linear_field,
                         "would take \"%s\", of %g kg, past the limit of %g m/s", name,
                         1.0 / motion->inverse_mass, PHYSD_MAX_SPEED);
    }
    return vec3_within(after.angular_velocity, PHYSD_MAX_SPIN) ||
           error_set(error, PHYSD_INVALID, angular_field,
                     "would spin \"%s\", of %g kg, past the limit of %g rad/s", name,
                     1.0 / motion->inverse_mass, PHYSD_MAX_SPIN);
}

static bool check_pushable(const PhysdWorld *world, uint32_t index, PhysdError *error) {
    const Body *body = world_body(world, index);
    const char *fault = body_has_part(world, index, PART_CHARACTER)
                            ? "is a character, which forces do not move; setting its velocity throws it"
                        : body->type != PHYSD_DYNAMIC
                            ? "is not dynamic, so forces do not move it; set its type to \"dynamic\""
                        : !body->enabled ? "is disabled; enable it first"
                        : world_motion(world, body->motion)->inverse_mass == 0.0f
                            ? "has no mass; give it a mass or a solid collider"
                            : NULL;
    return fault == NULL || error_set(error, PHYSD_INVALID, "body", "\"%s\" %s",
                                      names_get(&world->state.body_names, index), fault);
}

static bool check_push(const PhysdPush *push, PhysdError *error) {
    return error_check_vector(error, "force", point_from(push->force), MAX_PUSH) &&
           error_check_vector(error, "torque", point_from(push->torque), MAX_PUSH) &&
           error_check_vector(error, "impulse", point_from(push->impulse), MAX_PUSH) &&
           error_check_vector(error, "angular_impulse", point_from(push->angular_impulse), MAX_PUSH) &&
           (!push->at_point || error_check_vector(error, "point", push->point, PHYSD_MAX_COORDINATE));
}

typedef struct PushCall {
    PhysdBodyId id;
    const PhysdPush *push;
} PushCall;

static bool push_body(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const PushCall *call = arguments;
    const PhysdPush *push = call->push;
    uint32_t body = call->id.index;
    if (!body_check_id(world, call->id, error) || !check_pushable(world, body, error) ||
        !check_push(push, error)) {
        return false;
    }
    if (push->at_point && world_soft(world, body) != NULL) {
        return soft_push_at(world, body, push, error);
    }
    Motion *motion = world_body_motion(world, body);
    Vec3 arm =
        push->at_point ? vec3_from(point_sub(push->point, world_body_center(world, body))) : vec3_splat(0.0f);
    Kinematics after =
        after_impulse(motion, push->impulse, vec3_add(push->angular_impulse, vec3_cross(arm, push->impulse)));
    float seconds = world_tick_seconds(world);
    Kinematics forced =
        after_impulse(motion, vec3_scale(push->force, seconds),
                      vec3_scale(vec3_add(push->torque, vec3_cross(arm, push->force)), seconds));
    bool lasting = !vec3_is_zero(push->force) || !vec3_is_zero(push->torque);
    if (!check_speeds(world, motion, after, "impulse",
                      vec3_is_zero(push->angular_impulse) ? "impulse" : "angular_impulse", error) ||
        !check_speeds(world, motion, forced, "force", vec3_is_zero(push->torque) ? "force" : "torque",
                      error) ||
        (lasting && !(error_check_range(error, "ticks", push->ticks, 1, UINT32_MAX) &&
                      world_check_room(world, sizeof(Push), error)))) {
        return false;
    }
    motion_wake(world, world_body(world, body)->motion);
    motion->now = after;
    soft_follow(world, body, false);
    if (lasting) {
        *array_push(world, world->state.pushes) = (Push){body, push->ticks, push->force, push->torque,
                                                         quat_unrotate(motion->now.pose.rotation, arm)};
    }
    return true;
}

bool physd_body_push(PhysdWorld *world, PhysdBodyId id, const PhysdPush *push, PhysdError *error) {
    return world_change(world, push_body, &(PushCall){id, push}, error);
}

// False for a motion that the blast does not move.
static bool blast_reaches(const PhysdWorld *world, const Blast *blast, const Motion *motion,
                          Kinematics *after) {
    if (motion->body == NONE || motion->inverse_mass == 0.0f || !world_body(world, motion->body)->enabled ||
        world_soft(world, motion->body) != NULL) {
        return false;
    }
    Vec3 away = vec3_from(point_sub(world_body_center(world, motion->body), blast->center));
    float share = 1.0f - vec3_length(away) / blast->radius;
    if (share <= 0.0f) {
        return false;
    }
    *after = after_impulse(
        motion, vec3_scale(vec3_normalize_or(away, vec3(0.0f, 1.0f, 0.0f)), blast->impulse * share),
        vec3_splat(0.0f));
    return true;
}

static bool push_radially(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const Blast *blast = arguments;
    if (!error_check_vector(error, "center", blast->center, PHYSD_MAX_COORDINATE) ||
        !error_check_range(error, "radius", blast->radius, (float)PHYSD_MIN_SIZE, PHYSD_MAX_SIZE) ||
        !error_check_range(error, "impulse", blast->impulse, -MAX_PUSH, MAX_PUSH) ||
        !softs_check_blast(world, blast, error)) {
        return false;
    }
    Kinematics after;
    for (uint32_t index = 0; index < world->state.motions.count; index++) {
        const Motion *motion = world_motion(world, index);
        if (blast_reaches(world, blast, motion, &after) &&
            !check_speeds(world, motion, after, "impulse", "impulse", error)) {
            return false;
        }
    }
    *blast->pushed = 0;
    softs_blast(world, blast);
    for (uint32_t index = 0; index < world->state.motions.count; index++) {
        if (blast_reaches(world, blast, world_motion(world, index), &after)) {
            motion_wake(world, index);
            world_motion(world, index)->now = after;
            ++*blast->pushed;
        }
    }
    return true;
}

bool physd_world_push_radial(PhysdWorld *world, PhysdPoint center, float radius, float impulse,
                             uint32_t *pushed, PhysdError *error) {
    return world_change(world, push_radially, &(Blast){center, radius, impulse, pushed}, error);
}
