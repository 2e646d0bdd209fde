// A body's part in the world's lists, counts and hash.
#include "physics/body/edit.h"
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/vehicle/vehicles.h"
#include "physics/world/hash.h"

Body body_record(const PhysdBodyDef *def, uint32_t compound, const Body *like) {
    Body body = *like;
    body.compound = compound;
    body.pinned_mass = def->mass + 0.0f; // without the sign of a zero, which would reach the hash
    body.gravity_scale = def->gravity_scale + 0.0f;
    body.linear_damping = def->linear_damping + 0.0f;
    body.angular_damping = def->angular_damping + 0.0f;
    body.drag = def->drag + 0.0f;
    body.type = (uint8_t)def->type;
    body.locks = 0;
    for (int axis = 0; axis < 3; axis++) {
        body.locks |= (uint8_t)(def->lock_translation[axis] << (LOCK_TRANSLATION_SHIFT + axis) |
                                def->lock_rotation[axis] << (LOCK_ROTATION_SHIFT + axis));
    }
    body.ccd = def->ccd;
    body.can_sleep = def->can_sleep;
    body.enabled = def->enabled;
    return body;
}

static void count_body(PhysdWorld *world, uint32_t index, int change) {
    const Body *body = world_body(world, index);
    PhysdCounts *counts = &world->state.counts;
    uint32_t *by_type[] = {[PHYSD_DYNAMIC] = &counts->dynamic,
                           [PHYSD_STATIC] = &counts->static_bodies,
                           [PHYSD_KINEMATIC] = &counts->kinematic,
                           [PHYSD_BODILESS] = &counts->bodiless};
    *by_type[body->type] += change;
    counts->bodies += change;
    world->state.drag_bodies += body->drag > 0.0f ? change : 0;
    counts->disabled += body->enabled ? 0 : change;
    counts->sleeping += body->enabled && body->motion != NONE ? change : 0;
    counts->colliders += (int64_t)change * world_body_compound(world, index)->collider_count;
}

void body_suspend(PhysdWorld *world, uint32_t body) {
    uint32_t index = world_body(world, body)->motion;
    count_body(world, body, -1);
    if (index != NONE && world_motion(world, index)->awake != NONE) {
        motion_deactivate(world, index);
        return;
    }
    world->state.resting_hash -= body_hash(world, body);
    if (index != NONE && motion_is_asleep(world_motion(world, index))) {
        motion_leave_island(world, index);
    }
}

void body_resume(PhysdWorld *world, uint32_t body, bool asleep) {
    const Body *record = world_body(world, body);
    count_body(world, body, 1);
    if (record->motion != NONE) {
        world_motion(world, record->motion)->definition_hash = body_definition_hash(world, body);
    }
    if (record->motion == NONE || !record->enabled) {
        world->state.resting_hash += body_hash(world, body);
        return;
    }
    motion_activate(world, record->motion);
    if (asleep && record->type == PHYSD_DYNAMIC) {
        motion_fall_asleep(world, record->motion, record->motion);
    }
}

void body_drop_motion(PhysdWorld *world, uint32_t body) {
    Body *record = world_body(world, body);
    if (record->motion != NONE) {
        world_motion(world, record->motion)->body = NONE;
        *array_push(world, world->state.spare_motions) = record->motion;
        record->motion = NONE;
    }
}

static void add_motion(PhysdWorld *world, uint32_t body) {
    State *state = &world->state;
    if (state->spare_motions.count == 0) {
        *array_push(world, state->vicinities) = (Vicinity){0};
    }
    uint32_t index = array_take(world, state->motions, state->spare_motions);
    Motion *motion = world_motion(world, index);
    *motion = (Motion){.body = body, .awake = NONE, .first_edge = NONE, .next_asleep = NONE, .target = NONE};
    world_body(world, body)->motion = index;
}

void body_place(PhysdWorld *world, uint32_t body, const PhysdBodyDef *def) {
    Pose pose = {def->position, def->rotation};
    quat_accept(&pose.rotation);
    if (def->type == PHYSD_STATIC || def->type == PHYSD_BODILESS) {
        body_drop_motion(world, body);
        world_body(world, body)->pose = pose;
        return;
    }
    if (world_body(world, body)->motion == NONE) {
        add_motion(world, body);
    }
    Motion *motion = world_body_motion(world, body);
    motion->now.pose = pose;
    motion_derive(motion, world_body(world, body), world_body_compound(world, body));
    vehicle_widen(world, body);
    motion->now.velocity = motion_unlocked(motion, def->velocity, LOCK_TRANSLATION_SHIFT);
    motion->now.angular_velocity = motion_unlocked(motion, def->angular_velocity, LOCK_ROTATION_SHIFT);
}
