// Solver bodies in lanes: fetching them for a constraint, and integrating them through a substep.
#ifndef PHYSICS_SOLVER_BODY_LANES_H
#define PHYSICS_SOLVER_BODY_LANES_H

#include "physics/math/lane_vectors.h"
#include "physics/solver/solver.h"

#define ROW_BYTES (ROW_FLOATS * sizeof(float))

typedef struct Velocities {
    Vec3s linear, angular;
    Floats shift_x, shift_y; // they share a row with the angular velocity, and go back with it
} Velocities;

typedef struct Displacements {
    Vec3s shift, angle;
} Displacements;

typedef struct InverseMasses {
    Vec3s linear;
    Symmetrics angular;
} InverseMasses;

LANES_INLINE Velocities velocities_gather(SolverBody *bodies, const uint32_t *slots) {
    Row first = lanes_gather(LANE_RECORDS(bodies, slots), 0);
    Row second = lanes_gather(LANE_RECORDS(bodies, slots), ROW_BYTES);
    return (Velocities){
        row_vector(first), {first.at[3], second.at[0], second.at[1]}, second.at[2], second.at[3]};
}

LANES_INLINE void velocities_scatter(SolverBody *bodies, const uint32_t *slots, const Velocities *v) {
    lanes_scatter(LANE_RECORDS(bodies, slots), 0, row_of(v->linear, v->angular.x));
    lanes_scatter(LANE_RECORDS(bodies, slots), ROW_BYTES,
                  (Row){{v->angular.y, v->angular.z, v->shift_x, v->shift_y}});
}

LANES_INLINE Displacements displacements_gather(SolverBody *bodies, const uint32_t *slots,
                                                const Velocities *v) {
    Row third = lanes_gather(LANE_RECORDS(bodies, slots), 2 * ROW_BYTES);
    return (Displacements){{v->shift_x, v->shift_y, third.at[0]}, {third.at[1], third.at[2], third.at[3]}};
}

LANES_INLINE Quats turns_gather(SolverBody *bodies, const uint32_t *slots) {
    return row_quats(lanes_gather(LANE_RECORDS(bodies, slots), offsetof(SolverBody, turn)));
}

LANES_INLINE InverseMasses inverse_masses_gather(SolverTraits *traits, const uint32_t *slots,
                                                 Vec3s *acceleration) {
    Row first = lanes_gather(LANE_RECORDS(traits, slots), 0);
    Row second = lanes_gather(LANE_RECORDS(traits, slots), ROW_BYTES);
    Row third = lanes_gather(LANE_RECORDS(traits, slots), 2 * ROW_BYTES);
    *acceleration = (Vec3s){third.at[1], third.at[2], third.at[3]};
    return (InverseMasses){{second.at[2], second.at[3], third.at[0]},
                           {first.at[0], first.at[1], first.at[2], first.at[3], second.at[0], second.at[1]}};
}

// An impulse, and an angular impulse about the centre of mass.
LANES_INLINE void velocities_push(Velocities *v, const InverseMasses *inverse, Vec3s impulse,
                                  Vec3s angular_impulse) {
    v->linear = vec3s_add(v->linear, vec3s_mul(inverse->linear, impulse));
    v->angular = vec3s_add(v->angular, symmetrics_apply(&inverse->angular, angular_impulse));
}

// The opposite of that, for the other end of a constraint.
LANES_INLINE void velocities_pull(Velocities *v, const InverseMasses *inverse, Vec3s impulse,
                                  Vec3s angular_impulse) {
    v->linear = vec3s_sub(v->linear, vec3s_mul(inverse->linear, impulse));
    v->angular = vec3s_sub(v->angular, symmetrics_apply(&inverse->angular, angular_impulse));
}

// LANE_COUNT consecutive solver bodies.
typedef struct BodyLanes {
    Vec3s linear_gain, angular_gain; // what forces add in a substep
    Floats linear_decay, angular_decay;
    Vec3s free_linear, free_angular; // the velocities of this substep before any constraint
    Mask pushed;
    Vec3s imbalance;
    Quats principal_axes;
} BodyLanes;

static const uint32_t CONSECUTIVE[MAX_LANE_COUNT] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

LANES_INLINE void body_lanes_prepare(BodyLanes *lanes, SolverTraits *traits, float substep) {
    LaneRecords records = LANE_RECORDS(traits, CONSECUTIVE);
    Row linear = lanes_gather(records, offsetof(SolverTraits, acceleration));
    Row angular = lanes_gather(records, offsetof(SolverTraits, angular_acceleration));
    Row imbalance = lanes_gather(records, offsetof(SolverTraits, imbalance));
    lanes->linear_gain = vec3s_scale(row_vector(linear), lanes_splat(substep));
    lanes->angular_gain = vec3s_scale(row_vector(angular), lanes_splat(substep));
    lanes->linear_decay = angular.at[3];
    lanes->angular_decay = imbalance.at[3];
    lanes->pushed = (Mask){0};
    lanes->imbalance = row_vector(imbalance);
    lanes->principal_axes = row_quats(lanes_gather(records, offsetof(SolverTraits, principal_axes)));
}

// Euler's equations by the implicit midpoint rule. Three iterations err on the side of losing energy.
LANES_INLINE Vec3s precess(Vec3s spin, Quats axes, Vec3s imbalance, float substep) {
    Floats step =
        lanes_min(lanes_splat(substep), 1.0f / lanes_sqrt(vec3s_dot(spin, spin))); // where they converge
    Vec3s start = quats_rotate(quats_conjugate(axes), spin);
    Vec3s change = {0};
    for (int i = 0; i < 3; i++) {
        Vec3s middle = vec3s_add_scaled(start, change, lanes_splat(0.5f));
        Vec3s products = {middle.y * middle.z, middle.z * middle.x, middle.x * middle.y};
        change = vec3s_scale(vec3s_mul(imbalance, products), step);
    }
    return vec3s_add(spin, quats_rotate(axes, change));
}

LANES_INLINE void body_lanes_note_pushes(BodyLanes *lanes, const Velocities *v) {
    lanes->pushed |=
        vec3s_differ(v->linear, lanes->free_linear) | vec3s_differ(v->angular, lanes->free_angular);
}

// With `repeat`, the constraints' impulses of the last substep are applied again. While those keep their
// directions, their sum is just what they did to the velocity, so warm starting needs no pass over them.
LANES_INLINE void body_lanes_accelerate(BodyLanes *lanes, SolverBody *bodies, float substep, bool repeat) {
    Velocities v = velocities_gather(bodies, CONSECUTIVE);
    if (repeat) {
        body_lanes_note_pushes(lanes, &v);
    }
    Vec3s linear = vec3s_scale(vec3s_add(v.linear, lanes->linear_gain), lanes->linear_decay);
    Vec3s angular = vec3s_scale(vec3s_add(v.angular, lanes->angular_gain), lanes->angular_decay);
    Mask gyroscopic = vec3s_differ(lanes->imbalance, (Vec3s){0});
    if (lanes_any(gyroscopic)) {
        Quats axes = quats_mul(turns_gather(bodies, CONSECUTIVE), lanes->principal_axes);
        angular = vec3s_select(gyroscopic, precess(angular, axes, lanes->imbalance, substep), angular);
    }
    v.linear = repeat ? vec3s_add(linear, vec3s_sub(v.linear, lanes->free_linear)) : linear;
    v.angular = repeat ? vec3s_add(angular, vec3s_sub(v.angular, lanes->free_angular)) : angular;
    lanes->free_linear = linear;
    lanes->free_angular = angular;
    velocities_scatter(bodies, CONSECUTIVE, &v);
}

LANES_INLINE void body_lanes_move(BodyLanes *lanes, SolverBody *bodies, float substep) {
    LaneRecords records = LANE_RECORDS(bodies, CONSECUTIVE);
    Velocities v = velocities_gather(bodies, CONSECUTIVE);
    Displacements moved = displacements_gather(bodies, CONSECUTIVE, &v);
    body_lanes_note_pushes(lanes, &v);
    Vec3s shift = vec3s_add_scaled(moved.shift, v.linear, lanes_splat(substep));
    Vec3s angle = vec3s_scale(v.angular, lanes_splat(substep));

    // The quaternion (axis tan(angle / 2), 1), with the tangent from its series.
    Floats squared = vec3s_dot(angle, angle);
    Floats tangent = 0.5f + squared * (1.0f / 24.0f + squared * (1.0f / 240.0f));
    Quats step = {vec3s_scale(angle, tangent), lanes_splat(1.0f)};
    Quats turn = quats_normalize(quats_mul(step, turns_gather(bodies, CONSECUTIVE)));

    angle = vec3s_add(moved.angle, angle);
    lanes_scatter(records, ROW_BYTES, (Row){{v.angular.y, v.angular.z, shift.x, shift.y}});
    lanes_scatter(records, 2 * ROW_BYTES, (Row){{shift.z, angle.x, angle.y, angle.z}});
    lanes_scatter(records, offsetof(SolverBody, turn), row_of(turn.vector, turn.w));
}

#endif
