// Predicting and carrying out each awake body's move.
#include "physics/body/motion.h"

#include "physics/body/inertia.h"
#include "physics/contact/pairs.h"
#include "physics/math/decay.h"
#include "physics/world/trees.h"

// Contacts are made this far ahead of touching, in m, or for a small body this share of its radius.
#define CONTACT_MARGIN 0.02f
#define CONTACT_MARGIN_SHARE 0.25f

// Fat bounds reach this many margins further, and this many ticks ahead up to this many radii, so that the
// tree is searched only now and then.
#define FAT_MARGINS 2.0f
#define FAT_TICKS 4.0f
#define FAT_RADII 3.0f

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

static float bounds_girth(Bounds bounds) {
    return (bounds.max.x - bounds.min.x) + (bounds.max.y - bounds.min.y) + (bounds.max.z - bounds.min.z);
}

static void fatten(PhysdWorld *world, uint32_t index, Bounds needed) {
    Motion *motion = world_motion(world, index);
    Vec3 limit = vec3_splat(FAT_RADII * motion->outer_radius);
    Vec3 ahead = vec3_min(vec3_max(vec3_scale(motion->travel, FAT_TICKS), vec3_negate(limit)), limit);
    motion->fat = bounds_grow(bounds_sweep(needed, ahead), FAT_MARGINS * motion->margin);
    tree_update(world_tree(&world->state.moving_tree), index, motion->fat);
    pairs_request_search(world, index);
}

// Bounds left over from a fast move would keep needless pairs alive.
static bool is_baggy(const Motion *motion, Bounds needed) {
    Vec3 travel = vec3_abs(motion->travel);
    float fresh_slack = 6.0f * FAT_MARGINS * motion->margin + FAT_TICKS * (travel.x + travel.y + travel.z);
    return bounds_girth(motion->fat) - bounds_girth(needed) > 2.0f * fresh_slack;
}

void motions_predict(PhysdWorld *world) {
    const State *state = &world->state;
    float seconds = world_tick_seconds(world);
    for (uint32_t i = 0; i < state->awake_motions.count; i++) {
        world_prefetch_motion(world, i, 0, offsetof(Motion, local_center));
        Motion *motion = world_awake_motion(world, i);
        Decay decay = decay_over(motion->linear_damping, seconds);
        motion->acceleration =
            motion_unlocked(motion, motion_acceleration(motion, state->settings.gravity, motion->force),
                            LOCK_TRANSLATION_SHIFT);
        motion->travel = vec3_add_scaled(vec3_scale(motion->now.velocity, decay.first), motion->acceleration,
                                         decay.second);
        motion->turn_reach =
            float_min(vec3_length(motion->now.angular_velocity) * seconds, 1.0f) * motion->turn_radius;
        motion->solved = false;
        if (motion->outer_radius == 0.0f) {
            continue; // it has no collider, and so no leaf
        }
        Bounds swept =
            bounds_grow(bounds_sweep(motion->extent, motion->travel), motion->margin + motion->turn_reach);
        Bounds needed = bounds_at(swept, motion->now.pose.position);
        if (!bounds_contain(motion->fat, needed) || is_baggy(motion, needed)) {
            fatten(world, state->awake_motions.items[i], needed);
        }
    }
}

void motion_refit(PhysdWorld *world, uint32_t index) {
    const Motion *motion = world_motion(world, index);
    Bounds bounds = motion_bounds(motion);
    if (!bounds_contain(motion->fat, bounds) && motion->outer_radius > 0.0f) {
        fatten(world, index, bounds);
    }
}

static bool is_in_range(const Motion *motion, Quat turn) {
    return point_within(point_offset(motion->now.pose.position, motion->travel), PHYSD_MAX_COORDINATE) &&
           vec3_within(motion->now.velocity, PHYSD_MAX_SPEED) &&
           vec3_within(motion->now.angular_velocity, 1e18f) && fabsf(turn.w) <= 2.0f;
}

// The body turns about its centre of mass, which is what travels.
static void carry_out(Motion *motion, Quat turn) {
    Pose *pose = &motion->now.pose;
    Vec3 shift = motion->travel;
    if (!vec3_is_zero(quat_vector(turn))) {
        Vec3 old_center = motion->center;
        pose->rotation = quat_normalize(quat_mul(turn, pose->rotation));
        motion_orient(motion);
        shift = vec3_add(shift, vec3_sub(old_center, motion->center));
        float spin = vec3_largest(vec3_abs(motion->now.angular_velocity));
        if (spin > PHYSD_MAX_SPIN) {
            motion->now.angular_velocity =
                vec3_scale(motion->now.angular_velocity, 0.999f * (float)PHYSD_MAX_SPIN / spin);
        }
    }
    pose->position = point_offset(pose->position, shift);
}

void motions_integrate(PhysdWorld *world) {
    const State *state = &world->state;
    float seconds = world_tick_seconds(world);
    world->scratch.runaways.count = 0;
    for (uint32_t i = 0; i < state->awake_motions.count; i++) {
        uint32_t index = state->awake_motions.items[i];
        Motion *motion = world_motion(world, index);
        world_prefetch_motion(world, i, 0, sizeof(Motion));
        Quat turn = motion->solved ? world->scratch.members.items[i].turn : motion_fly(motion, seconds);
        world->cost.free_bodies += !motion->solved;
        motion->simulated = true;
        if (is_in_range(motion, turn)) {
            carry_out(motion, turn);
            motion_refit(world, index);
        } else {
            motion->travel = motion->now.velocity = motion->now.angular_velocity = vec3_splat(0.0f);
            *array_push(world, world->scratch.runaways) = motion->body;
        }
    }
}
