// The plain ball joint, of which chains are made: three locked axes, solved by one small inverse.
#ifndef PHYSICS_JOINTS_BALL_LANES_H
#define PHYSICS_JOINTS_BALL_LANES_H

#include "physics/joints/end_lanes.h"

typedef struct BallLanes {
    Symmetrics mass; // the impulse that changes the anchors' relative velocity by one
    Vec3s impulse, total;
    Ends ends;
} BallLanes;

// K = the sum over the ends of 1/m + [r]^T W [r], where [r] v = r x v.
LANES_INLINE Symmetrics ball_response(const Ends *ends) {
    Floats linear = ends->at[0].inverse.linear.x + ends->at[1].inverse.linear.x;
    Symmetrics k = {.xx = linear, .yy = linear, .zz = linear};
    EACH_END(end) {
        const Symmetrics *w = &ends->at[end].inverse.angular;
        Vec3s r = ends->at[end].arm;
        Vec3s x = vec3s_cross(r, (Vec3s){w->xx, w->xy, w->xz});
        Vec3s y = vec3s_cross(r, (Vec3s){w->xy, w->yy, w->yz});
        Vec3s z = vec3s_cross(r, (Vec3s){w->xz, w->yz, w->zz});
        k.xx += r.y * z.x - r.z * y.x;
        k.xy += r.z * x.x - r.x * z.x;
        k.xz += r.x * y.x - r.y * x.x;
        k.yy += r.z * x.y - r.x * z.y;
        k.yz += r.x * y.y - r.y * x.y;
        k.zz += r.x * y.z - r.y * x.z;
    }
    return k;
}

// By cofactors, scaled first so that the determinant of no accepted mass leaves the range of floats.
LANES_INLINE Symmetrics symmetrics_invert(Symmetrics m) {
    Floats scale = lanes_inverse_or_zero(m.xx + m.yy + m.zz);
    m = symmetrics_scale(m, scale);
    Symmetrics cofactors = {m.yy * m.zz - m.yz * m.yz, m.xz * m.yz - m.xy * m.zz, m.xy * m.yz - m.xz * m.yy,
                            m.xx * m.zz - m.xz * m.xz, m.xy * m.xz - m.xx * m.yz, m.xx * m.yy - m.xy * m.xy};
    Floats determinant = m.xx * cofactors.xx + m.xy * cofactors.xy + m.xz * cofactors.xz;
    return symmetrics_scale(cofactors, scale * lanes_inverse_or_zero(determinant));
}

LANES_INLINE void ball_apply(const BallLanes *ball, Velocities v[2], Vec3s impulse) {
    const EndLanes *at = ball->ends.at;
    velocities_push(&v[0], &at[0].inverse, impulse, vec3s_cross(at[0].arm, impulse));
    velocities_pull(&v[1], &at[1].inverse, impulse, vec3s_cross(at[1].arm, impulse));
}

static inline void ball_prepare(BallLanes *ball, const LanePlan *plan, const JointStep *step) {
    ends_prepare(&ball->ends, plan, step);
    Vec3s force = row_vector(bonds_gather(step, plan, offsetof(Bond, load.locked_force)));
    ball->mass = symmetrics_invert(ball_response(&ball->ends));
    ball->impulse = vec3s_scale(force, lanes_splat(step->substeps->seconds));
    ball->total = (Vec3s){0};
}

static inline void ball_warm_start(BallLanes *ball, const LanePlan *plan, const JointStep *step) {
    Velocities v[2];
    ends_gather(v, plan, step->slots);
    ball_apply(ball, v, ball->impulse);
    ends_scatter(v, plan, step->slots);
}

static inline void ball_press(BallLanes *ball, const LanePlan *plan, const JointStep *step) {
    const SoftLanes *softness = &ball->ends.softness;
    Velocities v[2];
    ends_gather(v, plan, step->slots);
    Vec3s gap = vec3s_shorten(ball->ends.gap, ball->ends.pull);
    Vec3s error = vec3s_add_scaled(ends_slip(&ball->ends, v), gap, softness->bias_rate);
    error = vec3s_add_scaled(error, ball->ends.drift, lanes_splat(0.5f * step->substeps->seconds));
    Vec3s gained = vec3s_scale(symmetrics_apply(&ball->mass, error), -softness->mass_scale);
    gained = vec3s_add_scaled(gained, ball->impulse, -softness->impulse_scale);
    ball->impulse = vec3s_add(ball->impulse, gained);
    ball_apply(ball, v, gained);
    ends_scatter(v, plan, step->slots);
}

static inline void ball_relax(BallLanes *ball, const LanePlan *plan, const JointStep *step) {
    Velocities v[2];
    ends_gather(v, plan, step->slots);
    ends_follow(&ball->ends, plan, step->slots, v, true);

    ball->mass = symmetrics_invert(ball_response(&ball->ends));
    Vec3s gained = vec3s_negate(symmetrics_apply(&ball->mass, ends_slip(&ball->ends, v)));
    ball->impulse = vec3s_add(ball->impulse, gained);
    ball->total = vec3s_add(ball->total, ball->impulse);
    ball_apply(ball, v, gained);
    ends_calm(&ball->ends, v);
    ends_ease(&ball->ends, ball->impulse);
    ends_keep_drift(&ball->ends, ends_drift(&ball->ends, v), step->substeps);
    ends_scatter(v, plan, step->slots);
}

typedef struct BallLoad {
    Vec3s mean, last; // forces
    Vec3s drift;
    Floats hertz;
} BallLoad;

// Nothing acts on the twist, so it is looked at once in a tick, only to count its turns.
LANES_INLINE void ball_store_load(const BallLoad *carried, const Quats first_frames[2], const LanePlan *plan,
                                  const JointStep *step) {
    Quats frames[2];
    Vec3s angles[2];
    EACH_END(end) {
        frames[end] = quats_mul(turns_gather(step->slots, plan->reads[end]), first_frames[end]);
        angles[end] = row_vector(
            lanes_gather(LANE_RECORDS(step->slots, plan->reads[end]), offsetof(SolverBody, angle)));
    }
    Floats advance = vec3s_dot(vec3s_sub(angles[0], angles[1]), mat3s_from_quats(frames[0]).z);
    Floats twist = frames_twist(frames[0], frames[1]);
    for (uint32_t lane = 0; lane < plan->count; lane++) {
        JointLoad *load = &joint_bond(step->world, plan->indices[lane])->load;
        double turns = whole_turns_of(load->positions[BALL_TWIST] + advance[lane] - twist[lane]);
        joint_set_angle(step->world, plan->indices[lane], BALL_TWIST, twist[lane] + turns);
        load->locked_force = vec3s_lane(carried->last, lane);
        load->hertz = carried->hertz[lane];
        load->drift = vec3s_lane(carried->drift, lane);
        load->force = vec3s_lane(carried->mean, lane);
    }
}

static inline void ball_store(BallLanes *ball, const LanePlan *plan, const JointStep *step) {
    float per_second = step->substeps->per_second;
    BallLoad load = {vec3s_scale(ball->total, lanes_splat(per_second / (float)step->substeps->count)),
                     vec3s_scale(ball->impulse, lanes_splat(per_second)), ball->ends.drift, ball->ends.hertz};
    ball_store_load(&load, (Quats[]){ball->ends.at[0].first_frame, ball->ends.at[1].first_frame}, plan, step);
}

#endif
