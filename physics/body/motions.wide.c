// Predicting and carrying out the awake bodies' moves, in lanes. What is rare is left to scalar code.
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/body/motion_lanes.h"
#include "physics/body/sleep.h"

LANES_INLINE Floats bounds_girth(LaneBounds bounds) {
    Vec3s size = vec3s_sub(bounds.max, bounds.min);
    return size.x + size.y + size.z;
}

// Bounds left over from a fast move would keep needless pairs alive.
LANES_INLINE Mask is_baggy(LaneBounds fat, LaneBounds needed, Vec3s travel, Floats margin) {
    Vec3s way = vec3s_abs(travel);
    Floats fresh_slack = 6.0f * FAT_MARGINS * margin + FAT_TICKS * (way.x + way.y + way.z);
    return bounds_girth(fat) - bounds_girth(needed) > 2.0f * fresh_slack;
}

LANES_INLINE Mask vec3s_differ_in_bits(Vec3s a, Vec3s b) {
    return ((Mask)a.x != (Mask)b.x) | ((Mask)a.y != (Mask)b.y) | ((Mask)a.z != (Mask)b.z);
}

// x = v t + a t^2 / 2
static void predict_travel(LaneRecords records, Vec3 gravity, float seconds) {
    Row radii = MOTION_ROW(records, turn_radius);
    Floats inverse_mass = radii.at[2];
    Floats weight = lanes_where(inverse_mass > 0.0f, MOTION_ROW(records, gravity_scale).at[0]);
    Vec3s force = row_vector(MOTION_ROW(records, force));
    Vec3s acceleration = vec3s_add_scaled((Vec3s){weight * gravity.x, weight * gravity.y, weight * gravity.z},
                                          force, inverse_mass);
    Vec3s travel = vec3s_scale(row_vector(MOTION_ROW(records, now.velocity)), lanes_splat(seconds));
    travel = vec3s_add_scaled(travel, acceleration, lanes_splat(0.5f * seconds * seconds));
    Vec3s spin = row_vector(MOTION_ROW(records, now.angular_velocity));
    Floats angle = lanes_min(lanes_sqrt(vec3s_dot(spin, spin)) * seconds, lanes_splat(1.0f));
    lanes_scatter(records, offsetof(Motion, travel), row_of(travel, angle * radii.at[0]));
    // It seldom changes, and a cache line that stays clean need not be written back.
    if (lanes_any(vec3s_differ_in_bits(acceleration, row_vector(MOTION_ROW(records, acceleration))))) {
        lanes_scatter(records, offsetof(Motion, acceleration), row_of(acceleration, force.x));
    }
}

static void predict_bounds(PhysdWorld *world, const MotionBatch *batch) {
    LaneRecords records = LANE_RECORDS(world->state.motions.items, batch->indices);
    Row moving = MOTION_ROW(records, travel);
    Vec3s travel = row_vector(moving);
    Floats margin = MOTION_ROW(records, center).at[3];
    LaneBounds extent = lane_bounds_gather(records, offsetof(Motion, extent));
    LaneBounds swept = {vec3s_add(extent.min, vec3s_min(travel, VEC3S_ZERO)),
                        vec3s_add(extent.max, vec3s_max(travel, VEC3S_ZERO))};
    LaneBounds needed = lane_bounds_at(swept, margin + moving.at[3], positions_gather(records));
    LaneBounds fat = lane_bounds_gather(records, offsetof(Motion, fat));
    // A body with no collider has no margin, and no leaf.
    Mask outgrown =
        (lane_bounds_escape(fat, needed) | is_baggy(fat, needed, travel, margin)) & (margin > 0.0f);
    for (uint32_t lane = 0; lane < batch->count && lanes_any(outgrown); lane++) {
        if (outgrown[lane]) {
            motion_fatten(world, batch->indices[lane],
                          (Bounds){vec3s_lane(needed.min, lane), vec3s_lane(needed.max, lane)});
        }
    }
}

void ISA_SYMBOL(motions_predict)(PhysdWorld *world) {
    float seconds = world_tick_seconds(world);
    for (uint32_t first = 0; first < world->state.awake_motions.count; first += LANE_COUNT) {
        MotionBatch batch;
        motion_batch_take(&batch, world, first, offsetof(Motion, local_center));
        predict_travel(LANE_RECORDS(world->state.motions.items, batch.indices), world->state.settings.gravity,
                       seconds);
        for (uint32_t lane = 0; lane < batch.count; lane++) {
            Motion *motion = world_motion(world, batch.indices[lane]);
            motion->solved = false;
            if ((motion->locks & LOCK_TRANSLATION) != 0 || motion->linear_damping > 0.0f) {
                motion_restrain(motion, seconds);
            }
        }
        predict_bounds(world, &batch);
    }
}

// Settles each body's turn, flying those that the solver left alone. Returns whether any of them turns.
static bool settle_turns(PhysdWorld *world, const MotionBatch *batch, Member *members, float seconds) {
    bool turns = false;
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        Motion *motion = world_motion(world, batch->indices[lane]);
        if (!motion->solved) {
            members[lane].turn = motion_fly(motion, seconds);
            world->cost.free_bodies++;
        }
        motion->simulated = true;
        turns |= !vec3_is_zero(quat_vector(members[lane].turn));
    }
    return turns;
}

LANES_INLINE Mask vec3s_within(Vec3s v, float limit) {
    return (lanes_abs(v.x) < limit) & (lanes_abs(v.y) < limit) & (lanes_abs(v.z) < limit);
}

// Anything near a limit, or not finite, is looked at exactly.
static void enforce_limits(PhysdWorld *world, const MotionBatch *batch, Member *members, Vec3s position,
                           Quats turn) {
    LaneRecords records = LANE_RECORDS(world->state.motions.items, batch->indices);
    Mask safe = vec3s_within(vec3s_add(position, row_vector(MOTION_ROW(records, travel))),
                             (float)(0.99 * PHYSD_MAX_COORDINATE)) &
                vec3s_within(row_vector(MOTION_ROW(records, now.velocity)), PHYSD_MAX_SPEED) &
                vec3s_within(row_vector(MOTION_ROW(records, now.angular_velocity)), PHYSD_MAX_SPIN) &
                (lanes_abs(turn.w) <= 2.0f);
    for (uint32_t lane = 0; lane < batch->count && lanes_any(~safe); lane++) {
        motion_enforce_limits(world, world_motion(world, batch->indices[lane]), &members[lane].turn);
    }
}

// A body turns about its centre of mass, which is what travels. Returns how far that swings its origin.
LANES_INLINE Vec3s turn_bodies(LaneRecords records, Quats turn) {
    Quats old = row_quats(MOTION_ROW(records, now.pose.rotation));
    Vec3s old_center = row_vector(MOTION_ROW(records, center));
    Quats turned = quats_normalize(quats_mul(turn, old));
    Mask turns = vec3s_differ(turn.vector, VEC3S_ZERO);
    Quats rotation = {vec3s_select(turns, turned.vector, old.vector), lanes_select(turns, turned.w, old.w)};
    lanes_scatter(records, offsetof(Motion, now.pose.rotation), row_of(rotation.vector, rotation.w));
    return vec3s_sub(old_center, motions_orient(records, rotation));
}

static void integrate_batch(PhysdWorld *world, const MotionBatch *batch, Member *members, float seconds) {
    LaneRecords records = LANE_RECORDS(world->state.motions.items, batch->indices);
    uint32_t places[LANE_COUNT];
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        places[lane] = lane < batch->count ? lane : batch->count - 1;
    }
    LaneRecords turns = LANE_RECORDS(members, places);
    bool any_turns = settle_turns(world, batch, members, seconds);
    Vec3s position = positions_gather(records);
    enforce_limits(world, batch, members, position, row_quats(lanes_gather(turns, offsetof(Member, turn))));

    Vec3s swing =
        any_turns ? turn_bodies(records, row_quats(lanes_gather(turns, offsetof(Member, turn)))) : VEC3S_ZERO;
    Vec3s shift = vec3s_add(row_vector(MOTION_ROW(records, travel)), swing);
    LaneBounds extent = lane_bounds_gather(records, offsetof(Motion, extent));
    LaneBounds moved = {vec3s_add(extent.min, shift), vec3s_add(extent.max, shift)};
    Mask near_edge = lane_bounds_escape(lane_bounds_gather(records, offsetof(Motion, fat)),
                                        lane_bounds_at(moved, MOTION_ROW(records, center).at[3], position));

    for (uint32_t lane = 0; lane < batch->count; lane++) {
        Motion *motion = world_motion(world, batch->indices[lane]);
        motion->now.pose.position = point_offset(motion->now.pose.position, vec3s_lane(shift, lane));
        if (near_edge[lane]) {
            motion_refit(world, batch->indices[lane]);
        }
        if (members[lane].dynamic && world->state.settings.sleep) {
            Island *island = &world->scratch.islands.items[members[lane].island];
            island->restless |= !motion_has_rested(motion, seconds, island);
        }
    }
}

void ISA_SYMBOL(motions_integrate)(PhysdWorld *world) {
    float seconds = world_tick_seconds(world);
    world->scratch.runaways.count = 0;
    for (uint32_t first = 0; first < world->state.awake_motions.count; first += LANE_COUNT) {
        MotionBatch batch;
        motion_batch_take(&batch, world, first, sizeof(Motion));
        integrate_batch(world, &batch, &world->scratch.members.items[first], seconds);
    }
}
