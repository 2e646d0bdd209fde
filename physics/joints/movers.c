// A body's list of movers, and those that are plain forces.
#include "physics/joints/movers.h"

#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/body/sleep.h"
#include "physics/joints/bonds.h"
#include "physics/world/hash.h"

// In 1/s: to within a hundredth of the way in half a second.
#define DEFAULT_RESPONSIVENESS 10.0f

PhysdMover physd_mover_default(PhysdMoverType type) {
    return (PhysdMover){.type = type,
                        .rotation = QUAT_IDENTITY,
                        .axes = {true, true, true},
                        .max_force = PHYSD_UNSET,
                        .max_speed = PHYSD_UNSET,
                        .responsiveness = DEFAULT_RESPONSIVENESS};
}

static bool check_goal(const PhysdMover *mover, PhysdError *error) {
    Point vector = point_from(mover->vector);
    Quat rotation = mover->rotation;
    switch (mover->type) {
    case PHYSD_MOVER_FORCE:
        return error_check_vector(error, "force", vector, (float)PHYSD_MAX_FORCE) &&
               error_check_vector(error, "point", point_from(mover->point), PHYSD_MAX_SIZE);
    case PHYSD_MOVER_TORQUE:
        return error_check_vector(error, "torque", vector, (float)PHYSD_MAX_FORCE);
    case PHYSD_MOVER_VELOCITY:
        return error_check_vector(error, "velocity", vector, PHYSD_MAX_SPEED);
    case PHYSD_MOVER_ANGULAR_VELOCITY:
        return error_check_vector(error, "angular_velocity", vector, PHYSD_MAX_SPIN);
    case PHYSD_MOVER_ALIGN_POSITION:
        return error_check_vector(error, "position", mover->position, PHYSD_MAX_COORDINATE);
    case PHYSD_MOVER_ALIGN_ORIENTATION:
        return body_check_rotation(&rotation, "rotation", error) &&
               error_check_vector(error, "axis", point_from(mover->axis), PHYSD_MAX_COORDINATE);
    default:
        return error_set(error, PHYSD_INVALID, "type", "is not a type of mover");
    }
}

static bool check_mover(const PhysdMover *mover, PhysdError *error) {
    return check_goal(mover, error) &&
           (mover->max_force == PHYSD_UNSET ||
            error_check_range(error, "max_force", mover->max_force, 0.0, (float)PHYSD_MAX_FORCE)) &&
           (mover->max_speed == PHYSD_UNSET ||
            error_check_range(error, "max_speed", mover->max_speed, 0.0, PHYSD_MAX_SPEED)) &&
           error_check_range(error, "responsiveness", mover->responsiveness, 0.0, PHYSD_MAX_RESPONSIVENESS);
}

bool physd_movers_check(const PhysdMover *movers, uint32_t count, PhysdError *error) {
    if (count > PHYSD_MAX_MOVERS) {
        return error_set(error, PHYSD_LIMIT, "", "a body has at most %d movers, got %u", PHYSD_MAX_MOVERS,
                         count);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!check_mover(&movers[i], error)) {
            return error_at_item(error, i);
        }
    }
    return true;
}

// With defaults in the fields that its type does not use.
static PhysdMover canonical(const PhysdMover *given) {
    PhysdMover mover = physd_mover_default(given->type);
    bool seeks = given->type == PHYSD_MOVER_ALIGN_POSITION || given->type == PHYSD_MOVER_ALIGN_ORIENTATION;
    if (seeks) {
        mover.max_speed = given->max_speed;
        mover.responsiveness = given->responsiveness;
    } else {
        mover.vector = given->vector;
        mover.local = given->local;
    }
    if (given->type == PHYSD_MOVER_FORCE && given->at_point) {
        mover.at_point = true;
        mover.point = given->point;
    }
    if (given->type == PHYSD_MOVER_ALIGN_POSITION) {
        mover.position = given->position;
    }
    if (given->type == PHYSD_MOVER_ALIGN_ORIENTATION) {
        mover.rotation = given->rotation;
        mover.axis = given->axis;
        quat_accept(&mover.rotation);
    }
    for (int axis = 0; axis < 3 && mover_is_drive(given); axis++) {
        mover.axes[axis] = given->axes[axis] || given->type == PHYSD_MOVER_ALIGN_ORIENTATION;
        mover.max_force = given->max_force;
    }
    return mover;
}

static uint64_t mover_hash(const PhysdMover *mover, uint64_t seed) {
    double numbers[] = {
        mover->type,       mover->vector.x,   mover->vector.y,   mover->vector.z,   mover->local,
        mover->at_point,   mover->point.x,    mover->point.y,    mover->point.z,    mover->position.x,
        mover->position.y, mover->position.z, mover->rotation.x, mover->rotation.y, mover->rotation.z,
        mover->rotation.w, mover->axis.x,     mover->axis.y,     mover->axis.z,     mover->axes[0],
        mover->axes[1],    mover->axes[2],    mover->max_force,  mover->max_speed,  mover->responsiveness};
    return hash_numbers(numbers, sizeof numbers / sizeof *numbers, seed);
}

static uint64_t list_hash(const PhysdWorld *world, uint32_t body, const PhysdMover *movers, uint32_t count) {
    uint64_t hash = count > 0 ? name_hash(names_get(&world->state.body_names, body)) : 0;
    for (uint32_t i = 0; i < count; i++) {
        hash = mover_hash(&movers[i], hash);
    }
    return hash;
}

uint32_t physd_body_movers(const PhysdWorld *world, PhysdBodyId id, PhysdMover movers[PHYSD_MAX_MOVERS]) {
    uint32_t count = 0;
    EACH_MOVER(world, id.index, mover) {
        movers[count++] = world_mover(world, mover)->def;
    }
    return count;
}

uint64_t movers_hash(const PhysdWorld *world, uint32_t body) {
    PhysdMover movers[PHYSD_MAX_MOVERS];
    uint32_t count = physd_body_movers(world, world_body_id(world, body), movers);
    return list_hash(world, body, movers, count);
}

// A mover that keeps its place and type keeps its load. Only a list's first link is among the definitions.
void movers_replace(PhysdWorld *world, uint32_t body, const PhysdMover *movers, uint32_t count) {
    State *state = &world->state;
    state->resting_hash += list_hash(world, body, movers, count) - movers_hash(world, body);
    array_reserve(world, state->movers, (uint64_t)state->movers.count + count); // `link` points into them
    uint32_t first = world_body(world, body)->first_mover;
    uint32_t *link = &first;
    for (uint32_t i = 0; i < count; i++) {
        if (*link == NONE) {
            *link = array_take(world, state->movers, state->spare_movers);
            *world_mover(world, *link) = (Mover){.next = NONE};
        }
        Mover *mover = world_mover(world, *link);
        mover->force = mover->def.type == movers[i].type ? mover->force : vec3_splat(0.0f);
        mover->def = movers[i];
        link = &mover->next;
    }
    for (uint32_t unused = *link; unused != NONE; unused = world_mover(world, unused)->next) {
        *array_push(world, state->spare_movers) = unused;
    }
    *link = NONE;
    if (first != world_body(world, body)->first_mover) {
        world_own_definitions(world);
        world_body(world, body)->first_mover = first;
    }
    state->joint_counts.movers = state->movers.count - state->spare_movers.count;
}

typedef struct MoversCall {
    PhysdBodyId id;
    const PhysdMover *movers;
    uint32_t count;
} MoversCall;

static bool set_movers(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const MoversCall *call = arguments;
    uint32_t body = call->id.index;
    if (!body_check_id(world, call->id, error) || !physd_movers_check(call->movers, call->count, error) ||
        !world_check_room(world, call->count * sizeof(Mover), error)) {
        return false;
    }
    PhysdMover movers[PHYSD_MAX_MOVERS];
    for (uint32_t i = 0; i < call->count; i++) {
        movers[i] = canonical(&call->movers[i]);
    }
    if (list_hash(world, body, movers, call->count) == movers_hash(world, body)) {
        return true;
    }
    movers_replace(world, body, movers, call->count);
    if (world_body(world, body)->type == PHYSD_DYNAMIC) {
        Motion *motion = world_body_motion(world, body);
        motion_wake(world, world_body(world, body)->motion);
        motion->force = motion->torque = vec3_splat(0.0f);
    }
    return true;
}

bool physd_body_set_movers(PhysdWorld *world, PhysdBodyId id, const PhysdMover *movers, uint32_t count,
                           PhysdError *error) {
    return world_change(world, set_movers, &(MoversCall){id, movers, count}, error);
}

// What turns with the body is taken half way through the tick, so that a spinning thruster does not lag.
void movers_sum(const PhysdWorld *world, uint32_t body, Vec3 *force, Vec3 *torque) {
    *force = *torque = vec3_splat(0.0f);
    const Body *record = world_body(world, body);
    if (record->first_mover == NONE || record->type != PHYSD_DYNAMIC) {
        return;
    }
    const Motion *motion = world_motion(world, record->motion);
    Quat ahead = quat_from_turn(vec3_scale(motion->now.angular_velocity, 0.5f * world_tick_seconds(world)));
    Quat rotation = quat_mul(ahead, motion->now.pose.rotation);
    EACH_MOVER(world, body, index) {
        const PhysdMover *mover = &world_mover(world, index)->def;
        Vec3 vector = mover->local ? quat_rotate(rotation, mover->vector) : mover->vector;
        if (mover->type == PHYSD_MOVER_TORQUE) {
            *torque = vec3_add(*torque, vector);
        } else if (mover->type == PHYSD_MOVER_FORCE) {
            *force = vec3_add(*force, vector);
        }
        if (mover->at_point) {
            Vec3 arm = quat_rotate(rotation, vec3_sub(mover->point, motion->local_center));
            *torque = vec3_add(*torque, vec3_cross(arm, vector));
        }
    }
}

void movers_gather(PhysdWorld *world) {
    const State *state = &world->state;
    for (uint32_t i = 0; state->joint_counts.movers > 0 && i < state->awake_motions.count; i++) {
        Motion *motion = world_awake_motion(world, i);
        if (world_body(world, motion->body)->first_mover != NONE) {
            movers_sum(world, motion->body, &motion->force, &motion->torque);
        }
    }
}
