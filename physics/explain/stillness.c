// Why a body is not moving: the nearest cause, which is the thing to change.
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/explain/nearness.h"
#include "physics/joints/movers.h"
#include "physics/liquid/liquids.h"
#include "physics/soft/softs.h"
#include "physics/vehicle/vehicles.h"

// A surface supports a body if its normal opposes the acceleration by more than this cosine.
#define SUPPORT_COSINE 0.05f

static void note_contact(const PhysdWorld *world, PhysdStillness *stillness, uint32_t other,
                         float penetration) {
    if (stillness->contacts++ == 0 || penetration > stillness->penetration ||
        (penetration == stillness->penetration && other < stillness->deepest.index)) {
        stillness->deepest = world_body_id(world, other);
        stillness->penetration = penetration;
    }
}

static void note_last_contacts(const PhysdWorld *world, const Motion *motion, PhysdStillness *stillness) {
    for (uint32_t edge = motion->first_edge; edge != NONE; edge = edge_next(world, edge)) {
        const Pair *pair = edge_pair(world, edge);
        float penetration = 0.0f;
        for (uint32_t index = pair->first_contact; index != NONE; index = world_contact(world, index)->next) {
            penetration = float_max(-world_contact(world, index)->nearest, penetration);
        }
        if (pair->meeting & MEETING_CONTACT) {
            note_contact(world, stillness, edge_other_body(world, edge), penetration);
        }
    }
}

typedef struct SupportSearch {
    const PhysdWorld *world;
    uint32_t body;
    Vec3 down; // unit, or zero when no force acts
    PhysdStillness *stillness;
} SupportSearch;

static bool note_support(void *context, uint32_t other) {
    const SupportSearch *search = context;
    Nearness nearness;
    if (other != search->body && !bodies_are_excluded(search->world, search->body, other) &&
        bodies_distance(search->world, search->body, other, RELEASE_SLOP, &nearness) &&
        (vec3_is_zero(search->down) || vec3_dot(nearness.normal, search->down) > SUPPORT_COSINE)) {
        note_contact(search->world, search->stillness, other, 0.0f);
    }
    return true;
}

// For a body that no tick has seen where it is now.
static void note_supports(const PhysdWorld *world, const Motion *motion, PhysdStillness *stillness) {
    Vec3 down = vec3_normalize_or(motion_unlocked(motion, stillness->acceleration, LOCK_TRANSLATION_SHIFT),
                                  vec3_splat(0.0f));
    SupportSearch search = {world, motion->body, down, stillness};
    world_overlap(world, bounds_grow(motion_bounds(motion), RELEASE_SLOP), note_support, &search);
}

static PhysdStillReason dynamic_reason(const PhysdWorld *world, const Motion *motion,
                                       PhysdStillness *stillness) {
    Vec3 force;
    Vec3 torque;
    pushes_sum(world, motion->body, &force, &torque);
    force = vec3_add(force, soft_load_force(world, motion->body));
    stillness->acceleration = motion_acceleration(motion, world->state.settings.gravity, force);
    if (motion->simulated || motion_is_asleep(motion)) {
        note_last_contacts(world, motion, stillness);
    } else {
        note_supports(world, motion, stillness);
    }
    bool twisted = !vec3_is_zero(motion_unlocked(motion, torque, LOCK_ROTATION_SHIFT));
    bool pulled = !vec3_is_zero(stillness->acceleration);
    if (motion->inverse_mass == 0.0f) {
        return PHYSD_STILL_INFINITE_MASS;
    }
    bool pinned = (motion->locks & LOCK_TRANSLATION) == LOCK_TRANSLATION;
    if (!twisted && (pinned || (pulled && vec3_is_zero(motion_unlocked(motion, stillness->acceleration,
                                                                       LOCK_TRANSLATION_SHIFT))))) {
        return PHYSD_STILL_TRANSLATION_LOCKED;
    }
    if (!twisted && !pulled && vec3_is_zero(force)) {
        return PHYSD_STILL_GRAVITY_DISABLED;
    }
    if (motion_is_asleep(motion)) {
        return PHYSD_STILL_ASLEEP;
    }
    if (stillness->contacts == 0 && stillness->joints == 0 && stillness->holds == 0 &&
        vehicle_wheels_on_ground(world, motion->body) == 0 && !body_is_afloat(world, motion->body)) {
        return PHYSD_STILL_ABOUT_TO_MOVE;
    }
    return motion->simulated ? PHYSD_STILL_RESTING : PHYSD_STILL_OUTSIDE_ISLAND;
}

PhysdStillness physd_why_still(const PhysdWorld *world, PhysdBodyId id, bool stepping) {
    const Body *body = world_body(world, id.index);
    const Motion *motion = world_body_motion(world, id.index);
    PhysdStillness stillness = {0};
    if (motion != NULL) {
        stillness.speed = vec3_length(motion->now.velocity);
        stillness.spin = vec3_length(motion->now.angular_velocity);
    }
    stillness.joints = joints_count_active(world, id.index) + drives_count(world, id.index);
    softs_explain(world, id.index, &stillness);
    if (body->type == PHYSD_BODILESS) {
        stillness.reason = PHYSD_STILL_NO_BODY;
    } else if (!stepping) {
        stillness.reason = PHYSD_STILL_NOT_STEPPING;
    } else if (!body->enabled) {
        stillness.reason = PHYSD_STILL_DISABLED;
    } else if (motion == NULL) {
        stillness.reason = PHYSD_STILL_STATIC;
    } else if (stillness.speed >= STILL_SPEED || stillness.spin >= STILL_SPEED ||
               stillness.particle_speed >= STILL_SPEED) {
        stillness.reason = PHYSD_STILL_MOVING;
    } else if (!motion->dynamic) {
        bool driven = motion->target != NONE && !world->state.targets.items[motion->target].reached;
        stillness.reason = driven ? PHYSD_STILL_ABOUT_TO_MOVE : PHYSD_STILL_KINEMATIC;
    } else {
        stillness.reason = dynamic_reason(world, motion, &stillness);
    }
    return stillness;
}
