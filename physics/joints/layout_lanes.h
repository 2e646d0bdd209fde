// The geometry of each type of joint: its rows and the positions of its axes, as the bodies stand.
#ifndef PHYSICS_JOINTS_LAYOUT_LANES_H
#define PHYSICS_JOINTS_LAYOUT_LANES_H

#include "physics/joints/axis_lanes.h"

// A vector shorter than this, in m or as a sine, has no direction that rounding has not decided.
#define MIN_DIRECTION 1e-6f

// Within about 11 degrees of a swing of half a turn, where twist has no meaning, its row stops growing.
#define MIN_HALF_SWING_COSINE 0.1f

// Joints of one pattern.
typedef struct JointLanes {
    unsigned pattern;
    uint32_t axis_rows[PHYSD_MAX_JOINT_AXES]; // for the axes that have a feature
    Ends ends;
    Rows rows;
    AxisLanes axes[PHYSD_MAX_JOINT_AXES];
    Vec3s axis_directions[PHYSD_MAX_JOINT_AXES];
    Floats size; // a rod's length or a gear's ratio
    Floats slip; // of a gear, in radians of a
    Floats redundancy;
    Wrench total;
} JointLanes;

// The two frames, and what several rows take from them.
typedef struct Layout {
    Quats frames[2];
    Mat3s a, b;
    Vec3s middle;      // half way between the two Z
    Vec3s sliding_arm; // from b's centre to a's anchor, for what slides along b
} Layout;

LANES_INLINE Vec3s vec3s_direction(Vec3s v, Vec3s fallback) {
    Floats length = lanes_sqrt(vec3s_dot(v, v));
    return vec3s_select(length > MIN_DIRECTION, vec3s_scale(v, 1.0f / length), fallback);
}

LANES_INLINE Mat3s world_axes(void) {
    Floats one = lanes_splat(1.0f);
    return (Mat3s){{.x = one}, {.y = one}, {.z = one}};
}

static void lock_anchor(JointLanes *joint, const Layout *layout, AnchorLock lock) {
    const Ends *ends = &joint->ends;
    if (lock == ANCHOR_AT_LENGTH) {
        Vec3s direction = vec3s_direction(ends->gap, layout->b.z);
        Floats error = lanes_clamp(vec3s_dot(ends->gap, direction) - joint->size, -ends->pull, ends->pull);
        rows_add_force(&joint->rows, ends, direction, ends->at[1].arm, error);
        return;
    }
    Mat3s axes = lock == ANCHOR_ON_POINT ? world_axes() : layout->b;
    Vec3s arm = lock == ANCHOR_ON_POINT ? ends->at[1].arm : layout->sliding_arm;
    Vec3s errors = {0};
    if (lock != ANCHOR_ON_PLANE) {
        errors.x = vec3s_dot(ends->gap, axes.x);
        errors.y = vec3s_dot(ends->gap, axes.y);
    }
    if (lock != ANCHOR_ON_LINE) {
        errors.z = vec3s_dot(ends->gap, axes.z);
    }
    errors = vec3s_shorten(errors, ends->pull);
    if (lock != ANCHOR_ON_PLANE) {
        rows_add_force(&joint->rows, ends, axes.x, arm, errors.x);
        rows_add_force(&joint->rows, ends, axes.y, arm, errors.y);
    }
    if (lock != ANCHOR_ON_LINE) {
        rows_add_force(&joint->rows, ends, axes.z, arm, errors.z);
    }
}

// Twice a quaternion's vector is its turn, while that is small.
static void lock_whole_frame(Rows *rows, const Layout *layout) {
    Quats turn = quats_mul(layout->frames[0], quats_conjugate(layout->frames[1]));
    Floats scale = lanes_select(turn.w < 0.0f, lanes_splat(-2.0f), lanes_splat(2.0f));
    Vec3s error = vec3s_shorten(vec3s_scale(turn.vector, scale), lanes_splat(ANGULAR_REACH));
    Mat3s axes = world_axes();
    rows_add_torque(rows, axes.x, error.x);
    rows_add_torque(rows, axes.y, error.y);
    rows_add_torque(rows, axes.z, error.z);
}

// The rows turn with neither body, so it does not matter which of them is the wheel.
static void lock_axis(Rows *rows, const Layout *layout) {
    Vec3s tilt = vec3s_scale(vec3s_cross(layout->b.z, layout->middle), lanes_splat(2.0f));
    Vec3s error = vec3s_shorten(tilt, lanes_splat(ANGULAR_REACH));
    Vec3s first = vec3s_perpendicular(layout->middle);
    Vec3s second = vec3s_cross(layout->middle, first);
    rows_add_torque(rows, first, vec3s_dot(error, first));
    rows_add_torque(rows, second, vec3s_dot(error, second));
}

static void lock_frame(JointLanes *joint, const Layout *layout, FrameLock lock) {
    Rows *rows = &joint->rows;
    Floats reach = lanes_splat(ANGULAR_REACH);
    if (lock == FRAME_WHOLE) {
        lock_whole_frame(rows, layout);
    } else if (lock == FRAME_AXIS) {
        lock_axis(rows, layout);
    } else if (lock == FRAME_CROSS) {
        Vec3s normal = vec3s_direction(vec3s_cross(layout->a.y, layout->b.x), layout->b.z);
        rows_add_torque(rows, normal, lanes_clamp(vec3s_dot(layout->a.y, layout->b.x), -reach, reach));
    } else {
        RowLanes *row = rows_add_torque(rows, layout->a.z, lanes_clamp(joint->slip, -reach, reach));
        row->angular[1] = vec3s_scale(layout->b.z, -joint->size);
    }
}

// Returns the position, and the direction in which it grows.
static Floats measure_axis(const JointLanes *joint, const Layout *layout, Measure measure, Vec3s *direction) {
    const Mat3s *a = &layout->a;
    const Mat3s *b = &layout->b;
    switch (measure) {
    case MEASURE_SWING: {
        Vec3s normal = vec3s_cross(b->z, a->z);
        *direction = vec3s_direction(normal, b->x);
        return lanes_atan2(lanes_sqrt(vec3s_dot(normal, normal)), vec3s_dot(a->z, b->z));
    }
    case MEASURE_SWAY:
        *direction = vec3s_cross(a->z, joint->axis_directions[BALL_SWING]);
        return (Floats){0};
    case MEASURE_TWIST: {
        Floats cosine = lanes_max(vec3s_dot(layout->middle, b->z), lanes_splat(MIN_HALF_SWING_COSINE));
        *direction = vec3s_scale(layout->middle, 1.0f / cosine);
        return frames_twist(layout->frames[0], layout->frames[1]);
    }
    case MEASURE_CROSS_X:
        *direction = b->x;
        return lanes_atan2(vec3s_dot(a->y, b->z), vec3s_dot(a->y, b->y));
    case MEASURE_CROSS_Y:
        *direction = a->y;
        return lanes_atan2(vec3s_dot(b->x, a->z), vec3s_dot(b->x, a->x));
    case MEASURE_DISTANCE:
        *direction = vec3s_direction(joint->ends.gap, b->z);
        return vec3s_dot(joint->ends.gap, *direction);
    default:
        *direction = measure == MEASURE_X ? b->x : measure == MEASURE_Y ? b->y : b->z;
        return vec3s_dot(joint->ends.gap, *direction);
    }
}

// Near no swing its direction can jump, so what the motor and spring carry is handed between swing and sway.
static void carry_swing_over(JointLanes *joint, const Layout *layout, Vec3s old_direction) {
    Vec3s direction = joint->axis_directions[BALL_SWING];
    Floats cosine = vec3s_dot(old_direction, direction);
    Floats sine = vec3s_dot(vec3s_cross(layout->a.z, old_direction), direction);
    for (int effort = EFFORT_MOTOR; effort <= EFFORT_SPRING; effort++) {
        Floats *swing = &joint->axes[BALL_SWING].impulses[effort];
        Floats *sway = &joint->axes[BALL_SWAY].impulses[effort];
        Floats turned = cosine * *swing + sine * *sway;
        *sway = cosine * *sway - sine * *swing;
        *swing = turned;
    }
}

static void lay_out_axis(JointLanes *joint, const Layout *layout, uint32_t index) {
    const JointKind *kind = pattern_kind(joint->pattern);
    bool acts = pattern_features(joint->pattern, index) != 0;
    if (!acts && !kind_counts_turns(kind, index)) {
        return;
    }
    Measure measure = kind->measures[index];
    AxisLanes *axis = &joint->axes[index];
    Vec3s *direction = &joint->axis_directions[index];
    Vec3s old_direction = *direction;
    Floats measured = measure_axis(joint, layout, measure, direction);
    axis->position = measure_counts_turns(measure) ? lanes_unwrap(measured, axis->position) : measured;
    if (!acts) {
        return;
    }
    if (measure == MEASURE_SWING) {
        carry_swing_over(joint, layout, old_direction);
    }
    joint->axis_rows[index] = joint->rows.count;
    if (measure_is_angle(measure)) {
        rows_add_torque(&joint->rows, *direction, (Floats){0});
    } else {
        Vec3s arm = measure == MEASURE_DISTANCE ? joint->ends.at[1].arm : layout->sliding_arm;
        rows_add_force(&joint->rows, &joint->ends, *direction, arm, (Floats){0});
    }
    joint->rows.at[joint->axis_rows[index]].impulse = axis_impulse(axis);
}

// Builds the rows anew, and loads them with what the locked ones carried. An angle's position comes in as
// what is expected of it.
static void joint_lay_out(JointLanes *joint, const LanePlan *plan, SolverBody *slots, const Wrench *locked) {
    const JointKind *kind = pattern_kind(joint->pattern);
    Layout layout;
    layout.frames[0] = end_frame(&joint->ends, plan, slots, 0);
    layout.frames[1] = end_frame(&joint->ends, plan, slots, 1);
    layout.a = mat3s_from_quats(layout.frames[0]);
    layout.b = mat3s_from_quats(layout.frames[1]);
    layout.middle = vec3s_direction(vec3s_add(layout.a.z, layout.b.z), layout.b.x);
    layout.sliding_arm = vec3s_add(joint->ends.at[1].arm, joint->ends.gap);
    joint->rows.count = 0;
    if (kind->anchor_lock != ANCHOR_FREE) {
        lock_anchor(joint, &layout, kind->anchor_lock);
    }
    if (kind->frame_lock != FRAME_FREE) {
        lock_frame(joint, &layout, kind->frame_lock);
    }
    joint->rows.locked_count = joint->rows.count;
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        lay_out_axis(joint, &layout, axis);
    }
    rows_separate(&joint->rows, &joint->ends, joint->redundancy);
    rows_load(&joint->rows, locked);
}

#endif
