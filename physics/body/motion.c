// One motion at a time: what edits need, and what the lanes of a tick leave aside as rare.
#include "physics/body/motion.h"

#include "physics/body/inertia.h"
#include "physics/body/motion_lanes.h"
#include "physics/contact/pairs.h"
#include "physics/math/decay.h"
#include "physics/world/trees.h"

#include <float.h>

// Contacts are made this far ahead of touching, in m, or for a small body this share of its radius.
#define CONTACT_MARGIN 0.02f
#define CONTACT_MARGIN_SHARE 0.25f

// With more pairs than this a body looks less far ahead: it will be deflected, and each step finds many more.
#define CROWD_PAIRS 3
#define CROWDED_FAT_TICKS 1.5f

void motion_derive(Motion *motion, const Body *body, const Compound *compound) {
    const MassProperties *properties = &compound->mass;
    double mass = body_mass(body, compound);
    Point gyration = point_from(body_gyration(compound));
    motion->dynamic = body->type == PHYSD_DYNAMIC;
    double inverse_mass = motion->dynamic && mass > 0.0 ? 1.0 / mass : 0.0;
    motion->inverse_mass = (float)inverse_mass;
    motion->inverse_inertia =
        vec3_from((Point){inverse_mass / gyration.x, inverse_mass / gyration.y, inverse_mass / gyration.z});
    motion->inertia_axes = properties->axes;
    motion->local_center = properties->center;
    motion->local_middle = bounds_center(compound->bounds);
    motion->local_half = bounds_half(compound->bounds);
    motion->turn_radius = compound->turn_radius;
    motion->outer_radius = compound->outer_radius;
    motion->inner_radius = compound->inner_radius;
    motion->margin = float_min(CONTACT_MARGIN, CONTACT_MARGIN_SHARE * compound->outer_radius);
    motion->gravity_scale = body->gravity_scale;
    motion->linear_damping = motion->dynamic ? body->linear_damping : 0.0f;
    motion->angular_damping = motion->dynamic ? body->angular_damping : 0.0f;
    motion->locks = motion->dynamic ? body->locks : 0;
    motion->ccd = body->ccd;
    motion->can_sleep = body->can_sleep;
    motion_orient(motion);
}

void motion_orient(Motion *motion) {
    static const uint32_t same[LANE_COUNT] = {0};
    LaneRecords records = LANE_RECORDS(motion, same);
    motions_orient(records, row_quats(MOTION_ROW(records, now.pose.rotation)));
}

void motion_restrain(Motion *motion, float seconds) {
    Decay decay = decay_over(motion->linear_damping, seconds);
    motion->acceleration = motion_unlocked(motion, motion->acceleration, LOCK_TRANSLATION_SHIFT);
    motion->travel =
        vec3_add_scaled(vec3_scale(motion->now.velocity, decay.first), motion->acceleration, decay.second);
}

void motion_fatten(PhysdWorld *world, uint32_t index, Bounds needed) {
    Motion *motion = world_motion(world, index);
    float ticks = motion_vicinity(world, index)->pair_count > CROWD_PAIRS ? CROWDED_FAT_TICKS : FAT_TICKS;
    Vec3 limit = vec3_splat(FAT_RADII * motion->outer_radius);
    Vec3 ahead = vec3_min(vec3_max(vec3_scale(motion->travel, ticks), vec3_negate(limit)), limit);
    motion->fat = bounds_grow(bounds_sweep(needed, ahead), FAT_MARGINS * motion->margin);
    tree_update(world_tree(&world->state.moving_tree), index, motion->fat);
    pairs_note_move(world, index);
}

void motion_refit(PhysdWorld *world, uint32_t index) {
    const Motion *motion = world_motion(world, index);
    Bounds bounds = motion_bounds(motion);
    if (!bounds_contain(motion->fat, bounds) && motion->outer_radius > 0.0f) {
        motion_fatten(world, index, bounds);
    }
}

void motion_enforce_limits(PhysdWorld *world, Motion *motion, Quat *turn) {
    Kinematics *now = &motion->now;
    float spin = vec3_largest(vec3_abs(now->angular_velocity));
    if (!point_within(point_offset(now->pose.position, motion->travel), PHYSD_MAX_COORDINATE) ||
        !vec3_within(now->velocity, PHYSD_MAX_SPEED) || !vec3_within(now->angular_velocity, FLT_MAX) ||
        !(fabsf(turn->w) <= 2.0f)) {
        motion->travel = now->velocity = now->angular_velocity = vec3_splat(0.0f);
        *turn = QUAT_IDENTITY;
        *array_push(world, world->scratch.runaways) = motion->body;
    } else if (spin > PHYSD_MAX_SPIN) {
        now->angular_velocity = vec3_scale(now->angular_velocity, 0.999f * (float)PHYSD_MAX_SPIN / spin);
    }
}
