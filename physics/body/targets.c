// Driving a kinematic body to a pose. It gets the velocity that the move implies, so that it pushes and
// carries others truly, and keeps it until the next tick, so that it can be read.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"

static Kinematics heading_for(const PhysdWorld *world, const Motion *motion, Pose target) {
    double rate = world->state.settings.tick_rate;
    Kinematics heading = motion->now;
    Vec3 swing = vec3_sub(mat3_apply(mat3_from_quat(target.rotation), motion->local_center), motion->center);
    heading.velocity =
        vec3_from(point_scale(point_offset(point_sub(target.position, heading.pose.position), swing), rate));
    Vec3 turn = quat_equal(target.rotation, heading.pose.rotation)
                    ? vec3_splat(0.0f)
                    : quat_to_turn(quat_mul(target.rotation, quat_conjugate(heading.pose.rotation)));
    heading.angular_velocity = vec3_scale(turn, (float)rate);
    return heading;
}

void target_withdraw(PhysdWorld *world, Motion *motion) {
    if (motion->target != NONE) {
        State *state = &world->state;
        Target last = state->targets.items[--state->targets.count];
        state->targets.items[motion->target] = last;
        world_motion(world, last.motion)->target = motion->target;
        motion->target = NONE;
    }
}

void targets_aim(PhysdWorld *world) {
    for (uint32_t i = world->state.targets.count; i-- > 0;) {
        const Target *target = &world->state.targets.items[i];
        Motion *motion = world_motion(world, target->motion);
        if (target->reached) {
            motion->now.velocity = motion->now.angular_velocity = vec3_splat(0.0f);
            target_withdraw(world, motion);
        } else {
            motion->now = heading_for(world, motion, target->pose);
        }
    }
}

// Integration has brought each to within rounding of its target.
void targets_reach(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->state.targets.count; i++) {
        Target *target = &world->state.targets.items[i];
        Motion *motion = world_motion(world, target->motion);
        motion->now.pose = target->pose;
        motion_orient(motion);
        motion_refit(world, target->motion);
        target->reached = true;
    }
}

typedef struct MoveCall {
    PhysdBodyId id;
    Pose pose;
} MoveCall;

static bool move_to(PhysdWorld *world, const void *arguments, PhysdError *error) {
    MoveCall call = *(const MoveCall *)arguments;
    if (!body_check_id(world, call.id, error) ||
        !error_check_vector(error, "move_to", call.pose.position, PHYSD_MAX_COORDINATE) ||
        !body_check_rotation(&call.pose.rotation, "move_to", error)) {
        return false;
    }
    const Body *body = world_body(world, call.id.index);
    if (body->type != PHYSD_KINEMATIC || !body->enabled) {
        return error_set(
            error, PHYSD_INVALID, "move_to",
            "needs an enabled kinematic body, which \"%s\" is not; `position` teleports any body",
            physd_body_name(world, call.id));
    }
    Motion *motion = world_motion(world, body->motion);
    Kinematics heading = heading_for(world, motion, call.pose);
    if (!vec3_within(heading.velocity, PHYSD_MAX_SPEED) ||
        !vec3_within(heading.angular_velocity, PHYSD_MAX_SPIN)) {
        return error_set(error, PHYSD_INVALID, "move_to",
                         "is too far for one tick, at up to %g m/s and %g rad/s; `position` teleports",
                         PHYSD_MAX_SPEED, PHYSD_MAX_SPIN);
    }
    motion_wake(world, body->motion);
    target_withdraw(world, motion);
    motion->target = world->state.targets.count;
    *array_push(world, world->state.targets) = (Target){.pose = call.pose, .motion = body->motion};
    return true;
}

bool physd_body_move_to(PhysdWorld *world, PhysdBodyId id, PhysdPoint position, PhysdQuat rotation,
                        PhysdError *error) {
    return world_change(world, move_to, &(MoveCall){id, {position, rotation}}, error);
}
