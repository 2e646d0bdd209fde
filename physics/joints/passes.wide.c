// The passes over a group's joints. Each vector holds one pattern, so no lane's arithmetic depends on
// another.
#include "physics/joints/ball_lanes.h"
#include "physics/joints/layout_lanes.h"

static double zero_of(const Bond *bond, uint32_t axis) {
    return kind_counts_turns(pattern_kind(bond->pattern), axis) ? whole_turns_of(bond->load.positions[axis])
                                                                : 0.0;
}

static void prepare_axis(JointLanes *joint, const LanePlan *plan, const JointStep *step, uint32_t index) {
    AxisLanes *axis = &joint->axes[index];
    unsigned features = pattern_features(joint->pattern, index);
    *axis = (AxisLanes){0};
    joint->axis_directions[index] = row_vector(bonds_gather(step, plan, offsetof(Bond, load.swing_axis)));
    for (uint32_t lane = 0; lane < plan->count; lane++) {
        const Bond *bond = joint_bond(step->world, plan->indices[lane]);
        double zero = zero_of(bond, index);
        axis->position[lane] = (float)(bond->load.positions[index] - zero);
        if (features != 0) {
            PhysdJointAxis settings = joint_axis_settings(joint_def(step->world, plan->indices[lane]), index);
            axis_fill_lane(axis, lane, &settings, zero);
        }
    }
    static const unsigned needs[EFFORT_COUNT] = {FEATURE_MOTOR, FEATURE_SPRING, FEATURE_LIMITS,
                                                 FEATURE_LIMITS};
    Row efforts =
        bonds_gather(step, plan, offsetof(Bond, load.efforts) + index * sizeof(float[EFFORT_COUNT]));
    for (int effort = 0; effort < EFFORT_COUNT; effort++) {
        if (features & needs[effort]) {
            axis->impulses[effort] = efforts.at[effort] * step->substeps->seconds;
        }
    }
}

static void joint_prepare(JointLanes *joint, const LanePlan *plan, const JointStep *step) {
    joint->pattern = joint_bond(step->world, plan->indices[0])->pattern;
    ends_prepare(&joint->ends, plan, step);
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        prepare_axis(joint, plan, step, axis);
    }
    joint->size = (Floats){0};
    for (uint32_t lane = 0; lane < plan->count; lane++) {
        const PhysdJointDef *def = joint_def(step->world, plan->indices[lane]);
        joint->size[lane] = def->type == PHYSD_JOINT_GEAR ? def->ratio : def->length;
    }
    joint->slip = joint->axes[0].position;
    joint->redundancy = bonds_gather(step, plan, offsetof(Bond, redundancy)).at[0];
    joint->total = (Wrench){0};
    Floats seconds = lanes_splat(step->substeps->seconds);
    Wrench locked = {
        vec3s_scale(row_vector(bonds_gather(step, plan, offsetof(Bond, load.locked_force))), seconds),
        vec3s_scale(row_vector(bonds_gather(step, plan, offsetof(Bond, load.locked_torque))), seconds)};
    joint_lay_out(joint, plan, step->slots, &locked);
}

static void joint_warm_start(JointLanes *joint, const LanePlan *plan, const JointStep *step) {
    Velocities v[2];
    ends_gather(v, plan, step->slots);
    for (uint32_t i = 0; i < joint->rows.count; i++) {
        row_apply(&joint->rows.at[i], &joint->ends, v, joint->rows.at[i].impulse);
    }
    ends_scatter(v, plan, step->slots);
}

// The acceleration of the gap along the rows' directions, which may themselves be turning.
static Vec3s joint_drift(const JointLanes *joint, const Velocities v[2], float per_second) {
    const JointKind *kind = pattern_kind(joint->pattern);
    const Ends *ends = &joint->ends;
    Vec3s drift = ends_drift(ends, v);
    if (kind->anchor_lock == ANCHOR_ON_POINT) {
        return drift;
    }
    Vec3s slip = ends_slip(ends, v);
    if (!kind->shown.has_length) {
        Vec3s coriolis = vec3s_scale(vec3s_cross(v[1].angular, slip), lanes_splat(2.0f));
        return vec3s_add(vec3s_sub(drift, coriolis), centripetal(v[1].angular, ends->gap));
    }
    // Going round at the rate gap x slip / gap^2, which has no meaning once a substep's slip is longer.
    Floats squared = vec3s_dot(ends->gap, ends->gap);
    Vec3s rate = vec3s_scale(vec3s_cross(ends->gap, slip), lanes_inverse_or_zero(squared));
    return vec3s_add_scaled(drift, ends->gap,
                            lanes_min(vec3s_dot(rate, rate), lanes_splat(per_second * per_second)));
}

// `drifts` add to the rows' speeds.
static void joint_solve(JointLanes *joint, Velocities v[2], const Floats drifts[MAX_ROWS],
                        const JointStep *step, bool pressing) {
    const SoftLanes rigid = {.mass_scale = lanes_splat(1.0f)};
    const SoftLanes *softness = pressing ? &joint->ends.softness : &rigid;
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        unsigned features = pattern_features(joint->pattern, axis);
        if (features == 0) {
            continue;
        }
        uint32_t index = joint->axis_rows[axis];
        RowLanes *row = &joint->rows.at[index];
        Floats reach = joint->rows.is_torque[index] ? lanes_splat(ANGULAR_REACH) : joint->ends.pull;
        AxisSolve solve = {
            .axis = &joint->axes[axis], .row = row, .speed = row_speed(row, v) + drifts[index]};
        row_apply(row, &joint->ends, v,
                  axis_solve(&solve, features, reach, step->substeps, softness, pressing));
        row->impulse = axis_impulse(&joint->axes[axis]);
    }
    rows_solve_locked(&joint->rows, &joint->ends, v, drifts, softness);
}

static void joint_press(JointLanes *joint, const LanePlan *plan, const JointStep *step) {
    Velocities v[2];
    ends_gather(v, plan, step->slots);
    Floats drifts[MAX_ROWS];
    rows_resolve(&joint->rows, vec3s_scale(joint->ends.drift, lanes_splat(0.5f * step->substeps->seconds)),
                 drifts);
    joint_solve(joint, v, drifts, step, true);
    ends_scatter(v, plan, step->slots);
}

// Adds the substep's turning to what cannot be told from the poses alone.
static void joint_advance(JointLanes *joint, const Velocities v[2], float seconds) {
    const JointKind *kind = pattern_kind(joint->pattern);
    if (kind->frame_lock == FRAME_GEARED) {
        joint->slip += row_speed(&joint->rows.at[0], v) * seconds;
    }
    Vec3s spin = vec3s_sub(v[0].angular, v[1].angular);
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        if (kind_counts_turns(kind, axis)) {
            joint->axes[axis].position += vec3s_dot(spin, joint->axis_directions[axis]) * seconds;
        }
    }
}

// A pass of its own, because it needs the velocities at which the bodies have just moved.
static void joint_follow(JointLanes *joint, const LanePlan *plan, const JointStep *step) {
    Velocities v[2];
    ends_gather(v, plan, step->slots);
    joint_advance(joint, v, step->substeps->seconds);
    Wrench locked = rows_unload(&joint->rows, NULL);
    ends_follow(&joint->ends, plan, step->slots, v, false);
    joint_lay_out(joint, plan, step->slots, &locked);
}

static void joint_relax(JointLanes *joint, const LanePlan *plan, const JointStep *step) {
    static const Floats no_drifts[MAX_ROWS];
    Velocities v[2];
    ends_gather(v, plan, step->slots);
    joint_solve(joint, v, no_drifts, step, false);
    if (pattern_kind(joint->pattern)->anchor_lock == ANCHOR_ON_POINT) {
        ends_calm(&joint->ends, v);
    }
    ends_scatter(v, plan, step->slots);
    ends_keep_drift(&joint->ends, joint_drift(joint, v, step->substeps->per_second), step->substeps);
    Vec3s earlier = joint->total.linear;
    rows_unload(&joint->rows, &joint->total);
    ends_ease(&joint->ends, vec3s_sub(joint->total.linear, earlier));
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        joint->axes[axis].motor_total += joint->axes[axis].impulses[EFFORT_MOTOR];
    }
}

static void store_lane(const JointLanes *joint, const Wrench *locked, uint32_t lane, uint32_t index,
                       const JointStep *step) {
    const JointKind *kind = pattern_kind(joint->pattern);
    float per_substep = step->substeps->per_second;
    float per_tick = per_substep / (float)step->substeps->count;
    Bond *bond = joint_bond(step->world, index);
    JointLoad *load = &bond->load;
    load->hertz = joint->ends.hertz[lane];
    load->drift = vec3s_lane(joint->ends.drift, lane);
    load->force = vec3_scale(vec3s_lane(joint->total.linear, lane), per_tick);
    load->torque = vec3_scale(vec3s_lane(joint->total.angular, lane), per_tick);
    load->locked_force = vec3_scale(vec3s_lane(locked->linear, lane), per_substep);
    load->locked_torque = vec3_scale(vec3s_lane(locked->angular, lane), per_substep);
    load->swing_axis = vec3s_lane(joint->axis_directions[BALL_SWING], lane);
    for (uint32_t i = 0; i < PHYSD_MAX_JOINT_AXES; i++) {
        const AxisLanes *axis = &joint->axes[i];
        if (kind_counts_turns(kind, i)) {
            joint_set_angle(step->world, index, i, zero_of(bond, i) + axis->position[lane]);
        } else {
            load->positions[i] = axis->position[lane];
        }
        load->motor_forces[i] = axis->motor_total[lane] * per_tick;
        for (int effort = 0; effort < EFFORT_COUNT; effort++) {
            load->efforts[i][effort] = axis->impulses[effort][lane] * per_substep;
        }
    }
    if (kind->frame_lock == FRAME_GEARED) {
        load->positions[0] = joint->slip[lane];
    }
}

static void joint_store(JointLanes *joint, const LanePlan *plan, const JointStep *step) {
    Wrench locked = rows_unload(&joint->rows, NULL);
    for (uint32_t lane = 0; lane < plan->count; lane++) {
        store_lane(joint, &locked, lane, plan->indices[lane], step);
    }
}

typedef void BallPass(BallLanes *ball, const LanePlan *plan, const JointStep *step);
typedef void GeneralPass(JointLanes *joint, const LanePlan *plan, const JointStep *step);

static bool is_plain_ball(const PhysdWorld *world, const LanePlan *plan) {
    return joint_bond(world, plan->indices[0])->pattern == PATTERN_PLAIN_BALL;
}

// The lanes lie one after another in the order of their plans. `on_ball` may be NULL.
LANES_INLINE void each_plan(const JointStep *step, BallPass *on_ball, GeneralPass *on_joint) {
    const LanePlans *plans = &step->world->scratch.joint_plans;
    char *lanes = step->world->scratch.joint_lanes.items;
    for (const LanePlan *plan = plans->items; plan < plans->items + plans->count; plan++) {
        if (!is_plain_ball(step->world, plan)) {
            on_joint((JointLanes *)lanes, plan, step);
            lanes += sizeof(JointLanes);
            continue;
        }
        if (on_ball != NULL) {
            on_ball((BallLanes *)lanes, plan, step);
        }
        lanes += sizeof(BallLanes);
    }
}

static void make_room(PhysdWorld *world) {
    const LanePlans *plans = &world->scratch.joint_plans;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < plans->count; i++) {
        bytes += is_plain_ball(world, &plans->items[i]) ? sizeof(BallLanes) : sizeof(JointLanes);
    }
    world->scratch.joint_lanes.count = 0;
    array_resize(world, world->scratch.joint_lanes, bytes);
}

void ISA_SYMBOL(joints_pass)(PhysdWorld *world, const Substeps *substeps, JointPass pass) {
    if (world->scratch.joint_plans.count == 0) {
        return;
    }
    JointStep step = {world, world->scratch.solver_bodies.items, substeps};
    switch (pass) {
    case JOINTS_PREPARE:
        make_room(world);
        each_plan(&step, ball_prepare, joint_prepare);
        break;
    case JOINTS_WARM_START:
        each_plan(&step, ball_warm_start, joint_warm_start);
        break;
    case JOINTS_PRESS:
        each_plan(&step, ball_press, joint_press);
        break;
    case JOINTS_RELAX:
        each_plan(&step, NULL, joint_follow);
        each_plan(&step, ball_relax, joint_relax);
        break;
    case JOINTS_STORE:
        each_plan(&step, ball_store, joint_store);
        break;
    }
}
