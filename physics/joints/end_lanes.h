// The two ends of joints in lanes, followed exactly as their bodies move and turn within a tick.
#ifndef PHYSICS_JOINTS_END_LANES_H
#define PHYSICS_JOINTS_END_LANES_H

#include "physics/joints/bonds.h"
#include "physics/soft/clusters.h"
#include "physics/solver/body_lanes.h"

// Stiffening a stretched joint gives it energy, so with more substeps its frequency grows only at this rate,
// in 1/s, by when a jerk has passed.
#define STIFFENING_RATE 6.0f

// In m/s: a contact can hold out against a joint that asks for no more than this.
#define RESISTED_CLOSING_SPEED 2.0f

// It gives up this much closing speed for each m/s that is being resisted in a substep.
#define EASING 10.0f

// What every pass over a group's joints shares.
typedef struct JointStep {
    PhysdWorld *world;
    SolverBody *slots;
    const Substeps *substeps;
} JointStep;

// As Softness.
typedef struct SoftLanes {
    Floats bias_rate, mass_scale, impulse_scale;
} SoftLanes;

typedef struct EndLanes {
    InverseMasses inverse;
    Vec3s arm; // from the centre of mass to the anchor
    // As the tick began.
    Vec3s first_arm;
    Symmetrics first_inertia;
    Mask inertia_turns; // it does not once an axis is locked
    Quats first_frame;
} EndLanes;

typedef struct Ends {
    EndLanes at[2];
    Vec3s gap;          // from b's anchor to a's
    Vec3s first_offset; // from b's centre to a's
    Vec3s drift;        // see ends_drift
    Floats reach, hertz;
    Floats pull; // the part of the reach that counts now
    Mask reopened;
    SoftLanes softness;
} Ends;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define EACH_END(end) _Pragma("GCC unroll 2") for (int end = 0; (end) < 2; (end)++)

LANES_INLINE Row bonds_gather(const JointStep *step, const LanePlan *plan, size_t offset) {
    return lanes_gather(LANE_RECORDS(step->world->state.bonds.items, plan->indices), offset);
}

// The quadrant, then the octant, then a Taylor series within a sixteenth of a turn.
LANES_INLINE Floats lanes_atan2(Floats y, Floats x) {
    Floats across = lanes_abs(x);
    Floats up = lanes_abs(y);
    Floats small = lanes_min(across, up);
    Floats large = lanes_max(lanes_max(across, up), lanes_splat(1e-30f));
    Mask past_half = small > 0.41421356f * large;
    Floats ratio =
        lanes_select(past_half, small - large, small) / lanes_select(past_half, small + large, large);
    Floats sum = {0};
    _Pragma("GCC unroll 8") for (int n = 15; n >= 1; n -= 2) {
        sum = 1.0f / (float)n - sum * (ratio * ratio);
    }
    Floats angle = ratio * sum + lanes_where(past_half, lanes_splat((float)(0.25 * PI)));
    angle = lanes_select(up > across, (float)(0.5 * PI) - angle, angle);
    angle = lanes_select(x < 0.0f, (float)PI - angle, angle);
    return lanes_select(y < 0.0f, -angle, angle);
}

// The measured angle, plus the whole turns that bring it nearest to the expected one.
LANES_INLINE Floats lanes_unwrap(Floats measured, Floats expected) {
    const float rounder = 0x1.8p23f; // adding it leaves a float no bits for a fraction
    Floats turns = ((expected - measured) * (float)(1.0 / FULL_TURN) + rounder) - rounder;
    return measured + turns * (float)FULL_TURN;
}

// Of frame a about Z, once the swing between the two Z is taken out. It may be a turn off.
LANES_INLINE Floats frames_twist(Quats a, Quats b) {
    Quats relative = quats_mul(quats_conjugate(b), a);
    return 2.0f * lanes_atan2(relative.vector.z, relative.w);
}

// R M R^T, given the rows of R.
LANES_INLINE Symmetrics symmetrics_turn(const Symmetrics *m, const Mat3s *rows) {
    Vec3s x = symmetrics_apply(m, rows->x);
    Vec3s y = symmetrics_apply(m, rows->y);
    Vec3s z = symmetrics_apply(m, rows->z);
    return (Symmetrics){vec3s_dot(rows->x, x), vec3s_dot(rows->x, y), vec3s_dot(rows->x, z),
                        vec3s_dot(rows->y, y), vec3s_dot(rows->y, z), vec3s_dot(rows->z, z)};
}

// No longer than `reach`.
LANES_INLINE Vec3s vec3s_shorten(Vec3s v, Floats reach) {
    Floats squared = vec3s_dot(v, v);
    Mask too_long = squared > reach * reach;
    return lanes_any(too_long) ? vec3s_select(too_long, vec3s_scale(v, reach / lanes_sqrt(squared)), v) : v;
}

// The doubles of a joint's bodies, brought down to floats.
typedef struct Placement {
    Quat rotations[2];
    Vec3 offset;
    float rigidity;
} Placement;

LANES_INLINE void placement_fill(Placement *placement, const PhysdWorld *world, uint32_t joint) {
    const Bond *bond = joint_bond(world, joint);
    Point centers[2];
    EACH_END(end) {
        if (bond->ends[end].motion == NONE) {
            centers[end] = bond->fixed_anchor;
            placement->rotations[end] = QUAT_IDENTITY;
        } else if (bond->clustered[end]) {
            Pose pose = cluster_placement(world, 2 * joint + (uint32_t)end);
            centers[end] = pose.position;
            placement->rotations[end] = pose.rotation;
        } else {
            const Motion *motion = world_motion(world, bond->ends[end].motion);
            centers[end] = point_offset(motion->now.pose.position, motion->center);
            placement->rotations[end] = motion->now.pose.rotation;
        }
    }
    placement->offset = vec3_from(point_sub(centers[0], centers[1]));
    placement->rigidity = bond->rigidity;
}

LANES_INLINE void ends_soften(Ends *ends, Floats last_hertz, Floats rigidity, const Substeps *substeps) {
    Floats full = rigidity * (substeps->per_second / JOINT_PERIOD);
    Floats grown = last_hertz * (1.0f + STIFFENING_RATE * substeps->seconds * (float)substeps->count);
    ends->hertz = lanes_select(last_hertz > 0.0f, lanes_min(grown, full), full);
    Floats omega = (float)FULL_TURN * ends->hertz;
    Floats damping = 2.0f * JOINT_DAMPING_RATIO + substeps->seconds * omega;
    Floats compliance = 1.0f / (1.0f + substeps->seconds * omega * damping);
    ends->softness = (SoftLanes){omega / damping, 1.0f - compliance, compliance};
}

// A joint that an edit has opened closes quickly until it meets resistance, and then pulls too gently to drag
// a body through a wall. `impulse` is what it carried in the last substep.
LANES_INLINE void ends_ease(Ends *ends, Vec3s impulse) {
    ends->pull = ends->reach;
    if (lanes_any(ends->reopened)) {
        Vec3s speed = vec3s_mul(impulse, vec3s_add(ends->at[0].inverse.linear, ends->at[1].inverse.linear));
        Floats gentle = RESISTED_CLOSING_SPEED / ends->softness.bias_rate;
        Floats left = ends->reach - EASING * lanes_sqrt(vec3s_dot(speed, speed)) / ends->softness.bias_rate;
        ends->pull =
            lanes_select(ends->reopened, lanes_min(lanes_max(left, gentle), ends->reach), ends->reach);
    }
}

LANES_INLINE void ends_prepare(Ends *ends, const LanePlan *plan, const JointStep *step) {
    Placement placements[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        placement_fill(&placements[lane], step->world, plan->indices[lane]);
    }
    LaneRecords placed = LANE_RECORDS(placements, CONSECUTIVE);
    EACH_END(end) {
        EndLanes *at = &ends->at[end];
        size_t start = offsetof(Bond, ends[1]) * (size_t)end;
        Quats rotation = row_quats(lanes_gather(placed, sizeof(Quat) * (size_t)end));
        Vec3s acceleration;
        at->inverse =
            inverse_masses_gather(step->world->scratch.solver_traits.items, plan->reads[end], &acceleration);
        at->arm = at->first_arm = quats_rotate(rotation, row_vector(bonds_gather(step, plan, start)));
        at->first_frame =
            quats_mul(rotation, row_quats(bonds_gather(step, plan, start + offsetof(Bond, ends[0].frame))));
        at->first_inertia = at->inverse.angular;
        at->inertia_turns =
            (at->first_inertia.xx > 0.0f) & (at->first_inertia.yy > 0.0f) & (at->first_inertia.zz > 0.0f);
    }
    Row offset = lanes_gather(placed, offsetof(Placement, offset));
    ends->first_offset = row_vector(offset);
    ends->gap = vec3s_add(ends->first_offset, vec3s_sub(ends->at[0].arm, ends->at[1].arm));
    ends_soften(ends, bonds_gather(step, plan, offsetof(Bond, load.hertz)).at[0], offset.at[3],
                step->substeps);
    ends->drift = row_vector(bonds_gather(step, plan, offsetof(Bond, load.drift)));
    ends->reach = bonds_gather(step, plan, offsetof(Bond, reach)).at[0];
    ends->reopened = bonds_gather(step, plan, offsetof(Bond, load.reopened)).at[0] != 0.0f;
    Vec3s force = row_vector(bonds_gather(step, plan, offsetof(Bond, load.force)));
    ends_ease(ends, vec3s_scale(force, lanes_splat(step->substeps->seconds)));
}

LANES_INLINE Symmetrics symmetrics_select(Mask mask, const Symmetrics *yes, const Symmetrics *no) {
    return (Symmetrics){lanes_select(mask, yes->xx, no->xx), lanes_select(mask, yes->xy, no->xy),
                        lanes_select(mask, yes->xz, no->xz), lanes_select(mask, yes->yy, no->yy),
                        lanes_select(mask, yes->yz, no->yz), lanes_select(mask, yes->zz, no->zz)};
}

// Inertia turns along with the arms: a thin body pushed across an axis that it has left would spin up.
// `unlocked` promises that no body has locks.
LANES_INLINE void ends_follow(Ends *ends, const LanePlan *plan, SolverBody *slots, const Velocities v[2],
                              bool unlocked) {
    Vec3s shifts[2];
    EACH_END(end) {
        EndLanes *at = &ends->at[end];
        Mat3s rows = mat3s_from_quats(quats_conjugate(turns_gather(slots, plan->reads[end])));
        Symmetrics turned = symmetrics_turn(&at->first_inertia, &rows);
        at->inverse.angular =
            unlocked ? turned : symmetrics_select(at->inertia_turns, &turned, &at->first_inertia);
        at->arm = (Vec3s){vec3s_dot(rows.x, at->first_arm), vec3s_dot(rows.y, at->first_arm),
                          vec3s_dot(rows.z, at->first_arm)};
        shifts[end] = displacements_gather(slots, plan->reads[end], &v[end]).shift;
    }
    Vec3s offset = vec3s_add(ends->first_offset, vec3s_sub(shifts[0], shifts[1]));
    ends->gap = vec3s_add(offset, vec3s_sub(ends->at[0].arm, ends->at[1].arm));
}

LANES_INLINE Vec3s ends_slip(const Ends *ends, const Velocities v[2]) {
    return vec3s_sub(vec3s_add(v[0].linear, vec3s_cross(v[0].angular, ends->at[0].arm)),
                     vec3s_add(v[1].linear, vec3s_cross(v[1].angular, ends->at[1].arm)));
}

LANES_INLINE Vec3s centripetal(Vec3s spin, Vec3s arm) {
    return vec3s_cross(spin, vec3s_cross(spin, arm));
}

// Anchors move on arcs, so even with no slip the gap accelerates. Pressing allows for that beforehand, as
// Andersen's RATTLE does, and a joint that whirls stays shut. It is taken from relaxed velocities, since a
// warm start can leave a small body spinning wildly until it is pressed.
LANES_INLINE Vec3s ends_drift(const Ends *ends, const Velocities v[2]) {
    return vec3s_sub(centripetal(v[0].angular, ends->at[0].arm), centripetal(v[1].angular, ends->at[1].arm));
}

// An arc that would open the gap by more than the reach within a substep is no longer a parabola.
LANES_INLINE void ends_keep_drift(Ends *ends, Vec3s drift, const Substeps *substeps) {
    ends->drift = vec3s_shorten(drift, ends->reach * (2.0f * substeps->per_second * substeps->per_second));
}

// Drawing in a body that is far from its anchor would whirl it, so until it is within reach the two keep
// no spin and no relative velocity. This comes last in a substep.
LANES_INLINE void ends_calm(const Ends *ends, Velocities v[2]) {
    Mask far = vec3s_dot(ends->gap, ends->gap) > ends->reach * ends->reach;
    if (!lanes_any(far)) {
        return;
    }
    Vec3s response = vec3s_add(ends->at[0].inverse.linear, ends->at[1].inverse.linear);
    Vec3s mass = {lanes_inverse_or_zero(response.x), lanes_inverse_or_zero(response.y),
                  lanes_inverse_or_zero(response.z)};
    Vec3s impulse = vec3s_mul(mass, vec3s_sub(v[1].linear, v[0].linear));
    EACH_END(end) {
        Vec3s change = vec3s_mul(ends->at[end].inverse.linear, end == 0 ? impulse : vec3s_negate(impulse));
        v[end].linear = vec3s_select(far, vec3s_add(v[end].linear, change), v[end].linear);
        v[end].angular = vec3s_select(far, (Vec3s){0}, v[end].angular);
    }
}

LANES_INLINE Quats end_frame(const Ends *ends, const LanePlan *plan, SolverBody *slots, int end) {
    return quats_mul(turns_gather(slots, plan->reads[end]), ends->at[end].first_frame);
}

LANES_INLINE void ends_gather(Velocities v[2], const LanePlan *plan, SolverBody *slots) {
    EACH_END(end) {
        v[end] = velocities_gather(slots, plan->reads[end]);
    }
}

LANES_INLINE void ends_scatter(const Velocities v[2], const LanePlan *plan, SolverBody *slots) {
    EACH_END(end) {
        velocities_scatter(slots, plan->writes[end], &v[end]);
    }
}

// Lanes hold an angle less its whole turns, which a float could not keep apart from the rest.
LANES_INLINE double whole_turns_of(double angle) {
    return fabs(angle) < PI ? 0.0 : FULL_TURN * turns_between(0.0, angle);
}

#endif
