// Checking a joint's definition.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/joints/bonds.h"
#include "physics/soft/clusters.h"

#include <stdio.h>

// An axis of a joint that is being checked.
typedef struct AxisCheck {
    const JointKind *kind;
    uint32_t axis;
    PhysdError *error;
    char field[sizeof((PhysdError *)NULL)->field];
} AxisCheck;

// A field's path as a scene file has it.
static const char *field_of(AxisCheck *check, const char *name) {
    if (check->kind->shown.axis_count == 1) {
        return name;
    }
    snprintf(check->field, sizeof check->field, "axes.%s.%s", check->kind->shown.axis_names[check->axis],
             name);
    return check->field;
}

static bool check_number(AxisCheck *check, const char *name, double value, double low, double high) {
    return error_check_range(check->error, field_of(check, name), value, low, high);
}

// Somewhere that the axis can be.
static bool check_position(AxisCheck *check, const char *name, double value) {
    Measure measure = check->kind->measures[check->axis];
    double low = measure == MEASURE_SWING || measure == MEASURE_DISTANCE ? 0.0 : -PHYSD_MAX_COORDINATE;
    return check_number(check, name, value, low, measure == MEASURE_SWING ? (float)PI : PHYSD_MAX_COORDINATE);
}

static bool check_limits(AxisCheck *check, const PhysdJointAxis *axis) {
    if (!check_number(check, "limits[0]", axis->lower, -PHYSD_MAX_COORDINATE, PHYSD_MAX_COORDINATE) ||
        !check_position(check, "limits[1]", axis->upper)) {
        return false;
    }
    return axis->lower <= axis->upper ||
           error_set(check->error, PHYSD_INVALID, field_of(check, "limits"),
                     "must be [lower, upper] with lower no more than upper, got [%g, %g]", axis->lower,
                     axis->upper);
}

static bool check_motor(AxisCheck *check, const PhysdMotor *motor) {
    double fastest = measure_is_angle(check->kind->measures[check->axis]) ? PHYSD_MAX_SPIN : PHYSD_MAX_SPEED;
    if (motor->max_force != PHYSD_UNSET &&
        !check_number(check, "motor.max_force", motor->max_force, 0.0, (float)PHYSD_MAX_FORCE)) {
        return false;
    }
    if (motor->mode == PHYSD_MOTOR_SPEED) {
        return check_number(check, "motor.speed", motor->speed, -fastest, fastest);
    }
    if (motor->mode != PHYSD_MOTOR_TARGET) {
        return error_set(check->error, PHYSD_INVALID, field_of(check, "motor"), "has an unknown mode");
    }
    return check_position(check, "motor.target", motor->target) &&
           (motor->speed == PHYSD_UNSET ||
            check_number(check, "motor.max_speed", motor->speed, 0.0, fastest));
}

static bool check_axis(const PhysdJointDef *def, uint32_t index, PhysdError *error) {
    const PhysdJointAxis *axis = &def->axes[index];
    AxisCheck check = {.kind = &joint_kinds[def->type], .axis = index, .error = error};
    const PhysdJointKind *shown = &check.kind->shown;
    if (!shown->has_settings || index >= shown->axis_count) {
        bool blank = !axis->limited && axis->stiffness == 0.0f && axis->damping == 0.0f &&
                     axis->motor.mode == PHYSD_MOTOR_OFF && axis->turns == 0;
        return blank || error_set(error, PHYSD_INVALID, "axes",
                                  "a %s joint has no axis %u to limit, spring or drive", shown->name, index);
    }
    if (axis->turns != 0 && !kind_counts_turns(check.kind, index)) {
        return error_set(error, PHYSD_INVALID, field_of(&check, "turns"),
                         "is for an angle that can go round, which a %s joint's %s is not", shown->name,
                         shown->axis_names[index]);
    }
    return (!axis->limited || check_limits(&check, axis)) &&
           check_number(&check, "stiffness", axis->stiffness, 0.0, (float)PHYSD_MAX_FORCE) &&
           check_number(&check, "damping", axis->damping, 0.0, (float)PHYSD_MAX_FORCE) &&
           check_position(&check, "rest", axis->rest) &&
           (axis->motor.mode == PHYSD_MOTOR_OFF || check_motor(&check, &axis->motor));
}

static bool check_bodies(const PhysdWorld *world, const PhysdJointDef *def, PhysdError *error) {
    bool has_b = def->b.generation != 0;
    if (!physd_body_exists(world, def->a) || (has_b && !physd_body_exists(world, def->b))) {
        return error_set(error, PHYSD_NOT_FOUND, physd_body_exists(world, def->a) ? "b" : "a",
                         "is not a body of this world");
    }
    if (has_b && def->a.index == def->b.index) {
        return error_set(error, PHYSD_INVALID, "b",
                         "is \"%s\", the same body as a; leave b out to join a to the world",
                         physd_body_name(world, def->a));
    }
    return has_b || !joint_has_ratio(def->type) ||
           error_set(error, PHYSD_INVALID, "b", "is needed: a %s couples the %s of two bodies",
                     joint_kinds[def->type].shown.name, def->type == PHYSD_JOINT_GEAR ? "turning" : "joints");
}

static bool check_frames(const PhysdJointDef *def, PhysdError *error) {
    Quat rotations[2] = {def->rotation_a, def->rotation_b};
    double b_range = def->b.generation != 0 ? PHYSD_MAX_SIZE : PHYSD_MAX_COORDINATE;
    return error_check_vector(error, "anchor_a", def->anchor_a, PHYSD_MAX_SIZE) &&
           error_check_vector(error, "anchor_b", def->anchor_b, b_range) &&
           body_check_rotation(&rotations[0], "rotation_a", error) &&
           body_check_rotation(&rotations[1], "rotation_b", error);
}

static bool check_sizes(const PhysdJointDef *def, PhysdError *error) {
    if (def->type == PHYSD_JOINT_MIMIC && def->regions[0].count + def->regions[1].count > 0) {
        return error_set(error, PHYSD_INVALID, def->regions[0].count > 0 ? "region" : "remote_region",
                         "is not for a mimic joint");
    }
    if (def->type == PHYSD_JOINT_MIMIC &&
        !error_check_range(error, "offset", def->offset, -PHYSD_MAX_SIZE, PHYSD_MAX_SIZE)) {
        return false;
    }
    if (joint_has_ratio(def->type)) {
        float size = fabsf(def->ratio);
        return (size >= (float)PHYSD_MIN_GEAR_RATIO && size <= (float)PHYSD_MAX_GEAR_RATIO) ||
               error_set(error, PHYSD_INVALID, "ratio", "must be from %g to %g, of either sign, got %g",
                         PHYSD_MIN_GEAR_RATIO, PHYSD_MAX_GEAR_RATIO, def->ratio);
    }
    if (def->type == PHYSD_JOINT_ROD && def->length >= 0.0f && def->length < (float)PHYSD_MIN_SIZE) {
        return error_set(error, PHYSD_INVALID, "length",
                         "must be at least %g, got %g; a ball joint holds two anchors together",
                         PHYSD_MIN_SIZE, def->length);
    }
    return !joint_kinds[def->type].shown.has_length ||
           error_check_range(error, "length", def->length, 0.0, PHYSD_MAX_SIZE);
}

static bool check_threshold(float value, const char *field, PhysdError *error) {
    return value == PHYSD_UNSET || error_check_range(error, field, value, 0.0, (float)PHYSD_MAX_FORCE);
}

bool joint_check(const PhysdWorld *world, const PhysdJointDef *def, uint32_t joint, PhysdError *error) {
    if ((unsigned)def->type >= PHYSD_JOINT_TYPE_COUNT) {
        return error_set(error, PHYSD_INVALID, "type", "is not a type of joint");
    }
    return (def->name == NULL || names_check(&world->state.joint_names, def->name, joint, "joint", error)) &&
           check_bodies(world, def, error) && check_frames(def, error) && check_sizes(def, error) &&
           cluster_check(world, def->a, def->regions[0], "region", error) &&
           cluster_check(world, def->b, def->regions[1], "remote_region", error) &&
           check_threshold(def->break_force, "break_force", error) &&
           check_threshold(def->break_torque, "break_torque", error) && check_axis(def, 0, error) &&
           check_axis(def, 1, error) && check_axis(def, 2, error);
}

static PhysdJointAxis canonical_axis(const PhysdJointAxis *given, bool has_rest) {
    PhysdJointAxis axis = {
        .stiffness = given->stiffness, .damping = given->damping, .rest = has_rest ? given->rest : 0.0};
    if (given->limited) {
        axis.limited = true;
        axis.lower = given->lower;
        axis.upper = given->upper;
    }
    if (given->motor.mode != PHYSD_MOTOR_OFF) {
        axis.motor = given->motor;
        axis.motor.target = given->motor.mode == PHYSD_MOTOR_TARGET ? given->motor.target : 0.0;
    }
    return axis;
}

PhysdJointDef joint_canonical(const PhysdJointDef *def) {
    const PhysdJointKind *kind = physd_joint_kind(def->type);
    PhysdJointDef stored = *def;
    stored.name = NULL;
    stored.regions[0].indices = stored.regions[1].indices = NULL;
    stored.b.index = def->b.generation != 0 ? def->b.index : 0;
    quat_accept(&stored.rotation_a);
    quat_accept(&stored.rotation_b);
    stored.length = kind->has_length ? def->length : 0.0f;
    stored.ratio = joint_has_ratio(def->type) ? def->ratio : 1.0f;
    stored.offset = def->type == PHYSD_JOINT_MIMIC ? def->offset : 0.0f;
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        stored.axes[axis] = canonical_axis(&def->axes[axis], axis < kind->axis_count && !kind->has_length);
    }
    return stored;
}
