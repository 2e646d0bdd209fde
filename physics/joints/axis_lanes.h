// What acts along a free axis: a motor, a spring with its damper, and two limits.
#ifndef PHYSICS_JOINTS_AXIS_LANES_H
#define PHYSICS_JOINTS_AXIS_LANES_H

#include "physics/joints/row_lanes.h"

// Near its target a motor closes the way that is left at this rate, in 1/s: to a thousandth in 0.35 s.
#define SERVO_RATE 20.0f

// An angle further out than this, in rad, is corrected at a steady pace.
#define ANGULAR_REACH 0.5f

// A spring is integrated explicitly, which keeps its energy, and implicitly, which is stable, by this times
// the squared angle that it rings through in a substep.
#define SPRING_IMPLICIT_SHARE 2.0f

typedef struct AxisLanes {
    Floats position; // this and the next four are less the whole turns that the tick began with
    Floats lower, upper, rest, target;
    Mask seeks; // the motor has a target
    Floats speed, max_force;
    Floats stiffness, damping;
    Floats impulses[EFFORT_COUNT];
    Floats motor_total;
} AxisLanes;

LANES_INLINE Floats lanes_clamp(Floats value, Floats low, Floats high) {
    return lanes_min(lanes_max(value, low), high);
}

static void axis_fill_lane(AxisLanes *axis, uint32_t lane, const PhysdJointAxis *settings, double zero) {
    const PhysdMotor *motor = &settings->motor;
    axis->lower[lane] = settings->limited ? (float)(settings->lower - zero) : -UNBOUNDED;
    axis->upper[lane] = settings->limited ? (float)(settings->upper - zero) : UNBOUNDED;
    axis->rest[lane] = (float)(settings->rest - zero);
    axis->target[lane] = float_clamp((float)(motor->target - zero), axis->lower[lane], axis->upper[lane]);
    axis->seeks[lane] = motor->mode == PHYSD_MOTOR_TARGET ? -1 : 0;
    axis->speed[lane] = motor->mode == PHYSD_MOTOR_TARGET ? bound_or_none(motor->speed) : motor->speed;
    axis->max_force[lane] = bound_or_none(motor->max_force);
    axis->stiffness[lane] = settings->stiffness;
    axis->damping[lane] = settings->damping;
}

LANES_INLINE Floats axis_impulse(const AxisLanes *axis) {
    const Floats *impulses = axis->impulses;
    return (impulses[EFFORT_MOTOR] + impulses[EFFORT_SPRING]) +
           (impulses[EFFORT_LOWER] + impulses[EFFORT_UPPER]);
}

// An axis while it is being solved.
typedef struct AxisSolve {
    AxisLanes *axis;
    const RowLanes *row;
    Floats speed, gained;
} AxisSolve;

LANES_INLINE void axis_set_impulse(AxisSolve *solve, int effort, Floats impulse) {
    impulse = lanes_where(solve->row->mass > 0.0f, impulse);
    Floats change = impulse - solve->axis->impulses[effort];
    solve->axis->impulses[effort] = impulse;
    solve->speed += change * solve->row->response;
    solve->gained += change;
}

// The impulse is -h (k x + c v), with v the speed after it.
LANES_INLINE void axis_solve_spring(AxisSolve *solve, float seconds) {
    const AxisLanes *axis = solve->axis;
    Floats response = solve->row->response;
    Floats stiffness = axis->stiffness * seconds;
    Floats implicit = lanes_min(SPRING_IMPLICIT_SHARE * seconds * stiffness * response, lanes_splat(1.0f));
    Floats damping = (axis->damping + implicit * stiffness) * seconds;
    Floats yielding = 1.0f / (1.0f + damping * response);
    Floats unsprung = solve->speed - axis->impulses[EFFORT_SPRING] * response;
    axis_set_impulse(solve, EFFORT_SPRING,
                     (stiffness * yielding) * (axis->rest - axis->position) -
                         (damping * yielding) * unsprung);
}

// Toward a target it goes no faster than it could brake from: v^2 = 2 a x.
LANES_INLINE Floats axis_motor_speed(const AxisSolve *solve, float per_second) {
    const AxisLanes *axis = solve->axis;
    Floats way = axis->target - axis->position;
    Floats braking =
        lanes_min(BRAKING_SHARE * axis->max_force * solve->row->response, lanes_splat(UNBOUNDED));
    Floats fastest = lanes_min(axis->speed, lanes_sqrt(2.0f * lanes_abs(way) * braking));
    Floats seeking = lanes_clamp(way * float_min(SERVO_RATE, 0.5f * per_second), -fastest, fastest);
    return lanes_select(axis->seeks, seeking, axis->speed);
}

// How fast the axis may move toward a limit that is `room` away: it may arrive within the substep, and
// one that is past it must come back.
LANES_INLINE Floats limit_speed(Floats room, Floats reach, float per_second, const SoftLanes *softness) {
    return lanes_select(room > 0.0f, room * per_second, lanes_max(room, -reach) * softness->bias_rate);
}

// The impulse with which a limit holds the speed to `allowed`, before it is kept to one sign.
LANES_INLINE Floats limit_impulse(const AxisSolve *solve, int effort, Floats room, Floats allowed,
                                  const SoftLanes *softness) {
    Floats kept = 1.0f - lanes_where(room <= 0.0f, softness->impulse_scale);
    return kept * (solve->axis->impulses[effort] + solve->row->mass * (allowed - solve->speed));
}

// Returns the impulse that the row has gained. A spring acts once in a substep, while `pressing`.
static Floats axis_solve(AxisSolve *solve, unsigned features, Floats reach, const Substeps *substeps,
                         const SoftLanes *softness, bool pressing) {
    const AxisLanes *axis = solve->axis;
    Floats below = axis->position - axis->lower;
    Floats above = axis->upper - axis->position;
    Floats slowest = -limit_speed(below, reach, substeps->per_second, softness);
    Floats fastest = limit_speed(above, reach, substeps->per_second, softness);
    if ((features & FEATURE_SPRING) && pressing) {
        axis_solve_spring(solve, substeps->seconds);
    }
    if (features & FEATURE_MOTOR) {
        // It eases off at a limit, so that no motor is strong enough to drive through one.
        Floats wanted = lanes_clamp(axis_motor_speed(solve, substeps->per_second), slowest, fastest);
        Floats most = axis->max_force * substeps->seconds;
        Floats impulse = axis->impulses[EFFORT_MOTOR] + solve->row->mass * (wanted - solve->speed);
        axis_set_impulse(solve, EFFORT_MOTOR, lanes_clamp(impulse, -most, most));
    }
    if (features & FEATURE_LIMITS) {
        axis_set_impulse(
            solve, EFFORT_LOWER,
            lanes_max(limit_impulse(solve, EFFORT_LOWER, below, slowest, softness), (Floats){0}));
        axis_set_impulse(
            solve, EFFORT_UPPER,
            lanes_min(limit_impulse(solve, EFFORT_UPPER, above, fastest, softness), (Floats){0}));
    }
    return solve->gained;
}

#endif
