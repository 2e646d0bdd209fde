// A joint as up to six rows, the locked ones first. Each is made independent of the locked rows before it
// (Gram-Schmidt, weighted by mass), so one sweep solves the locked block exactly, and a motor, spring or
// limit moves the bodies only as the joint allows. Unlike an inverse, this stays accurate in floats for a
// small body on a long arm.
#ifndef PHYSICS_JOINTS_ROW_LANES_H
#define PHYSICS_JOINTS_ROW_LANES_H

#include "physics/joints/end_lanes.h"

#define MAX_ROWS 6

typedef struct RowLanes {
    // Its speed is linear . (v_a - v_b) + angular[0] . w_a - angular[1] . w_b.
    Vec3s linear, angular[2];
    Vec3s spins[2];        // what a unit impulse adds to w_a and takes from w_b
    Floats response, mass; // the speed that a unit impulse gives, and its inverse; zero for a repeated row
    Floats error, impulse; // of a locked row
    Vec3s direction;       // of the force or torque that it first stood for
    Floats shares[MAX_ROWS - 1]; // of each locked row that was taken out of it
} RowLanes;

typedef struct Rows {
    uint32_t count, locked_count;
    bool is_torque[MAX_ROWS];
    RowLanes at[MAX_ROWS];
} Rows;

// A force along a direction, through a's anchor and through the end of `arm_b`.
LANES_INLINE void rows_add_force(Rows *rows, const Ends *ends, Vec3s direction, Vec3s arm_b, Floats error) {
    RowLanes *row = &rows->at[rows->count];
    rows->is_torque[rows->count++] = false;
    row->direction = row->linear = direction;
    row->angular[0] = vec3s_cross(ends->at[0].arm, direction);
    row->angular[1] = vec3s_cross(arm_b, direction);
    row->error = error;
}

LANES_INLINE RowLanes *rows_add_torque(Rows *rows, Vec3s direction, Floats error) {
    RowLanes *row = &rows->at[rows->count];
    rows->is_torque[rows->count++] = true;
    row->direction = row->angular[0] = row->angular[1] = direction;
    row->linear = (Vec3s){0};
    row->error = error;
    return row;
}

LANES_INLINE Floats row_speed(const RowLanes *row, const Velocities v[2]) {
    return vec3s_dot(row->linear, vec3s_sub(v[0].linear, v[1].linear)) +
           (vec3s_dot(row->angular[0], v[0].angular) - vec3s_dot(row->angular[1], v[1].angular));
}

LANES_INLINE void row_apply(const RowLanes *row, const Ends *ends, Velocities v[2], Floats impulse) {
    Vec3s linear = vec3s_scale(row->linear, impulse);
    v[0].linear = vec3s_add(v[0].linear, vec3s_mul(ends->at[0].inverse.linear, linear));
    v[1].linear = vec3s_sub(v[1].linear, vec3s_mul(ends->at[1].inverse.linear, linear));
    v[0].angular = vec3s_add_scaled(v[0].angular, row->spins[0], impulse);
    v[1].angular = vec3s_add_scaled(v[1].angular, row->spins[1], -impulse);
}

// The speed along `row` that a unit impulse along `other` gives.
LANES_INLINE Floats rows_coupling(const RowLanes *row, const RowLanes *other, Vec3s inverse_mass) {
    return vec3s_dot(row->linear, vec3s_mul(inverse_mass, other->linear)) +
           (vec3s_dot(row->angular[0], other->spins[0]) + vec3s_dot(row->angular[1], other->spins[1]));
}

// About the most response that a row of this size could have, whichever way it pointed.
LANES_INLINE Floats row_scale(const RowLanes *row, const Ends *ends, Vec3s inverse_mass) {
    Floats scale = vec3s_dot(row->linear, row->linear) * (inverse_mass.x + inverse_mass.y + inverse_mass.z);
    EACH_END(end) {
        const Symmetrics *w = &ends->at[end].inverse.angular;
        scale += vec3s_dot(row->angular[end], row->angular[end]) * (w->xx + w->yy + w->zz);
    }
    return scale;
}

// How many locked rows come before a row.
LANES_INLINE uint32_t rows_before(const Rows *rows, uint32_t row) {
    return row < rows->locked_count ? row : rows->locked_count;
}

static void rows_separate(Rows *rows, const Ends *ends, Floats redundancy) {
    Vec3s inverse_mass = vec3s_add(ends->at[0].inverse.linear, ends->at[1].inverse.linear);
    for (uint32_t i = 0; i < rows->count; i++) {
        RowLanes *row = &rows->at[i];
        Floats least = redundancy * row_scale(row, ends, inverse_mass);
        for (uint32_t j = 0; j < rows_before(rows, i); j++) {
            const RowLanes *locked = &rows->at[j];
            Floats share = row->shares[j] = rows_coupling(row, locked, inverse_mass) * locked->mass;
            row->linear = vec3s_add_scaled(row->linear, locked->linear, -share);
            row->angular[0] = vec3s_add_scaled(row->angular[0], locked->angular[0], -share);
            row->angular[1] = vec3s_add_scaled(row->angular[1], locked->angular[1], -share);
            row->error -= locked->error * share;
        }
        EACH_END(end) {
            row->spins[end] = symmetrics_apply(&ends->at[end].inverse.angular, row->angular[end]);
        }
        Floats response = rows_coupling(row, row, inverse_mass);
        row->response = lanes_where(response > least, response);
        row->mass = lanes_inverse_or_zero(row->response);
    }
}

// An impulse at the anchor, and an angular impulse.
typedef struct Wrench {
    Vec3s linear, angular;
} Wrench;

// Spreads a wrench over the locked rows. The free rows must have their impulses already.
static void rows_load(Rows *rows, const Wrench *locked) {
    for (uint32_t i = 0; i < rows->count; i++) {
        RowLanes *row = &rows->at[i];
        if (i < rows->locked_count) {
            row->impulse = vec3s_dot(row->direction, rows->is_torque[i] ? locked->angular : locked->linear);
        }
        for (uint32_t j = 0; j < rows_before(rows, i); j++) {
            rows->at[j].impulse += row->shares[j] * row->impulse;
        }
    }
    for (uint32_t i = 0; i < rows->locked_count; i++) {
        rows->at[i].impulse = lanes_where(rows->at[i].mass > 0.0f, rows->at[i].impulse);
    }
}

LANES_INLINE void wrench_add_row(Wrench *wrench, const Rows *rows, uint32_t row, Floats impulse) {
    Vec3s *sum = rows->is_torque[row] ? &wrench->angular : &wrench->linear;
    *sum = vec3s_add_scaled(*sum, rows->at[row].direction, impulse);
}

// The reverse: returns what the locked rows carry, and adds what every row carries to `total`, if there is
// one.
static Wrench rows_unload(const Rows *rows, Wrench *total) {
    Floats taken[MAX_ROWS] = {0};
    Wrench locked = {0};
    for (uint32_t i = rows->count; i-- > 0;) {
        const RowLanes *row = &rows->at[i];
        Floats impulse = row->impulse - taken[i];
        for (uint32_t j = 0; j < rows_before(rows, i); j++) {
            taken[j] += row->shares[j] * impulse;
        }
        if (i < rows->locked_count) {
            wrench_add_row(&locked, rows, i, impulse);
        }
        if (total != NULL) {
            wrench_add_row(total, rows, i, impulse);
        }
    }
    return locked;
}

// Each row's share of a velocity of a's anchor.
LANES_INLINE void rows_resolve(const Rows *rows, Vec3s velocity, Floats speeds[MAX_ROWS]) {
    for (uint32_t i = 0; i < rows->count; i++) {
        speeds[i] = rows->is_torque[i] ? (Floats){0} : vec3s_dot(rows->at[i].direction, velocity);
        for (uint32_t j = 0; j < rows_before(rows, i); j++) {
            speeds[i] -= rows->at[i].shares[j] * speeds[j];
        }
    }
}

// `drifts` add to the rows' speeds.
LANES_INLINE void rows_solve_locked(Rows *rows, const Ends *ends, Velocities v[2],
                                    const Floats drifts[MAX_ROWS], const SoftLanes *softness) {
    for (uint32_t i = 0; i < rows->locked_count; i++) {
        RowLanes *row = &rows->at[i];
        Floats error = row_speed(row, v) + drifts[i] + row->error * softness->bias_rate;
        Floats gained = -(row->mass * softness->mass_scale * error + row->impulse * softness->impulse_scale);
        row->impulse += gained;
        row_apply(row, ends, v, gained);
    }
}

#endif
