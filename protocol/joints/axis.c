// Reading, merging and writing the settings of axes.
#include "protocol/joints/axis.h"

#include <string.h>

#define POSITIONS .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE

static const Field motor_fields[] = {
    {"speed", &type_float, "To keep; 0 makes it a brake", "m/s or rad/s", AT(MotorSpec, speed),
     .flags = FIELD_OPTIONAL},
    {"target", &type_double, "Or a position to go to and hold", "m or rad", AT(MotorSpec, target),
     .flags = FIELD_OPTIONAL, POSITIONS},
    {"max_force", &type_float, "A torque on an angular axis; left out, unlimited", "N or N m",
     AT(MotorSpec, max_force), .flags = FIELD_OPTIONAL, .max = PHYSD_MAX_FORCE},
    {"max_speed", &type_float, "On the way to a target", "m/s or rad/s", AT(MotorSpec, max_speed),
     .flags = FIELD_OPTIONAL, .max = PHYSD_MAX_SPEED},
    {0},
};

static void set_motor_defaults(void *record) {
    MotorSpec *motor = record;
    motor->max_force = motor->max_speed = PHYSD_UNSET;
}

static bool finish_motor(Reader *reader, void *record) {
    MotorSpec *motor = record;
    motor->present = true;
    return !is_given(motor, &motor->speed) || !is_given(motor, &motor->target) ||
           fault_set(reader->fault, FAULT_INVALID, "speed",
                     "cannot be given with target; max_speed limits the way there");
}

static const Type motor_type = {RECORD(MotorSpec, motor_fields), .defaults = set_motor_defaults,
                                .finish = finish_motor};

static bool read_limits(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != 2) {
        return schema_refuse(reader, "[lower, upper]", json);
    }
    Limits *limits = value;
    limits->present = true;
    return (schema_read_number(reader, field, json->child, &limits->lower) ||
            fault_in_index(reader->fault, 0)) &&
           (schema_read_number(reader, field, json->child->next, &limits->upper) ||
            fault_in_index(reader->fault, 1));
}

static bool read_turns(Reader *reader, const Field *field, cJSON *json, void *value) {
    double number = 0;
    if (!schema_read_number(reader, field, json, &number)) {
        return false;
    }
    *(int32_t *)value = (int32_t)number;
    return *(int32_t *)value == number || schema_refuse(reader, "a whole number", json);
}

static const Type limits_type = {.label = "[lower, upper]",
                                 .schema = "\"type\":\"array\",\"items\":{\"type\":\"number\"}",
                                 .size = sizeof(Limits),
                                 .read = read_limits};
static const Type turns_type = {
    .label = "integer", .schema = "\"type\":\"integer\"", .size = sizeof(int32_t), .read = read_turns};

static const Field axis_fields[] = {
    {"limits", &limits_type, "On the position; an angle's may pass half a turn", "m or rad",
     AT(AxisSpec, limits), POSITIONS},
    {"stiffness", &type_float, "Of a spring on the axis", "N/m or N m/rad", AT(AxisSpec, stiffness),
     .max = PHYSD_MAX_FORCE},
    {"damping", &type_float, "Of a damper on the axis", "N s/m or N m s/rad", AT(AxisSpec, damping),
     .max = PHYSD_MAX_FORCE},
    {"rest", &type_double, "The position that the spring pulls to", "m or rad", AT(AxisSpec, rest),
     POSITIONS},
    {"motor", &motor_type, "{speed or target, max_force}", AT(AxisSpec, motor)},
    {"turns", &turns_type, "Whole turns to add to the angle that the poses show; scene_save writes it",
     AT(AxisSpec, turns), .min = INT32_MIN, .max = INT32_MAX},
    {0},
};

const Type axis_type = {
    RECORD(AxisSpec, axis_fields),
    .topic = "joint_axis",
    .about = "What acts along one free axis of a joint. A joint with one axis takes these fields among its "
             "own; one "
             "with several takes them under `axes`, by name.",
    .example = "{\"tool\":\"joint_add\",\"arguments\":{\"joints\":[{\"type\":\"cylindrical\",\"a\":\"crate\","
               "\"axis\":[0,1,0],"
               "\"axes\":{\"travel\":{\"stiffness\":20000,\"damping\":2000,\"limits\":[-1,1]},"
               "\"angle\":{\"motor\":{\"speed\":2,\"max_force\":500}}}}]}}",
};

static bool read_named_axis(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    AxisSpec *spec = schema_alloc(reader, 1, sizeof *spec);
    *(const AxisSpec **)value = spec;
    return spec && schema_read(reader, &axis_type, json, spec);
}

static const Type named_axis_type = {
    .label = "object", .schema = "\"type\":\"object\"", .size = sizeof(AxisSpec *), .read = read_named_axis};

static const Field axes_fields[] = {
    {"angle", &named_axis_type, "Hinge, cylindrical, plane: about the axis", AT(AxesSpec, angle)},
    {"travel", &named_axis_type, "Prismatic, cylindrical: along the axis", AT(AxesSpec, travel)},
    {"swing", &named_axis_type, "Ball: away from the axis, from 0 to pi", AT(AxesSpec, swing)},
    {"twist", &named_axis_type, "Ball: about the axis", AT(AxesSpec, twist)},
    {"x", &named_axis_type, "Plane: along cross_axis. Universal: about it", AT(AxesSpec, x)},
    {"y", &named_axis_type, "Likewise, for axis x cross_axis", AT(AxesSpec, y)},
    {"distance", &named_axis_type, "Spring: between the anchors", AT(AxesSpec, distance)},
    {0},
};

static bool finish_axes(Reader *reader, void *record) {
    (void)reader;
    ((AxesSpec *)record)->present = true;
    return true;
}

const Type axes_type = {RECORD(AxesSpec, axes_fields), .finish = finish_axes};

static bool apply_motor(const MotorSpec *spec, PhysdMotor *motor, Fault *fault) {
    if (!spec->present || motor->mode == PHYSD_MOTOR_OFF) {
        *motor = (PhysdMotor){.max_force = PHYSD_UNSET};
    }
    if (is_given(spec, &spec->speed)) {
        motor->mode = PHYSD_MOTOR_SPEED;
        motor->speed = spec->speed;
    } else if (is_given(spec, &spec->target)) {
        motor->speed = motor->mode == PHYSD_MOTOR_TARGET ? motor->speed : PHYSD_UNSET;
        motor->mode = PHYSD_MOTOR_TARGET;
        motor->target = spec->target;
    } else if (spec->present && motor->mode == PHYSD_MOTOR_OFF) {
        return fault_set(fault, FAULT_INVALID, "motor", "needs speed or target");
    }
    if (is_given(spec, &spec->max_force)) {
        motor->max_force = spec->max_force;
    }
    if (is_given(spec, &spec->max_speed) && motor->mode != PHYSD_MOTOR_TARGET) {
        return fault_set(fault, FAULT_INVALID, "motor.max_speed", "is for a motor with a target");
    }
    motor->speed = is_given(spec, &spec->max_speed) ? spec->max_speed : motor->speed;
    return true;
}

static bool apply_axis(const AxisSpec *spec, const PhysdJointKind *kind, PhysdJointAxis *axis, Fault *fault) {
    if (kind->has_length && is_given(spec, &spec->rest)) {
        return fault_set(fault, FAULT_INVALID, "rest",
                         "is not for a spring joint, which rests at its length");
    }
    if (is_given(spec, &spec->limits)) {
        axis->limited = spec->limits.present;
        axis->lower = spec->limits.lower;
        axis->upper = spec->limits.upper;
    }
    axis->stiffness = is_given(spec, &spec->stiffness) ? spec->stiffness : axis->stiffness;
    axis->damping = is_given(spec, &spec->damping) ? spec->damping : axis->damping;
    axis->rest = is_given(spec, &spec->rest) ? spec->rest : axis->rest;
    axis->turns = is_given(spec, &spec->turns) ? spec->turns : axis->turns;
    return !is_given(spec, &spec->motor) || apply_motor(&spec->motor, &axis->motor, fault);
}

static bool refuse_settings(const PhysdJointKind *kind, const char *field, Fault *fault) {
    fault_set(fault, FAULT_INVALID, field, "is not for a %s joint", kind->name);
    return kind->has_length &&
           fault_append(fault, "; a spring joint takes limits, stiffness, damping and a motor on its length");
}

static bool append_axis_names(const PhysdJointKind *kind, Fault *fault) {
    for (uint32_t i = 0; i < kind->axis_count; i++) {
        fault_append(fault, "%s%s", i == 0 ? " " : ", ", kind->axis_names[i]);
    }
    return false;
}

bool axis_apply_only(const AxisSpec *spec, PhysdJointDef *def, Fault *fault) {
    const PhysdJointKind *kind = physd_joint_kind(def->type);
    const char *first = record_first_given(axis_fields, spec)->name;
    if (!kind->has_settings) {
        return refuse_settings(kind, first, fault);
    }
    if (kind->axis_count > 1) {
        fault_set(fault, FAULT_INVALID, first,
                  "belongs under `axes`, since a %s joint has several:", kind->name);
        return append_axis_names(kind, fault);
    }
    return apply_axis(spec, kind, &def->axes[0], fault);
}

static bool apply_named(const char *name, const AxisSpec *spec, PhysdJointDef *def, Fault *fault) {
    const PhysdJointKind *kind = physd_joint_kind(def->type);
    for (uint32_t i = 0; i < kind->axis_count; i++) {
        if (strcmp(kind->axis_names[i], name) != 0) {
            continue;
        }
        if (!spec) {
            def->axes[i] = (PhysdJointAxis){.turns = def->axes[i].turns};
        }
        return !spec || apply_axis(spec, kind, &def->axes[i], fault);
    }
    fault_set(fault, FAULT_INVALID, NULL, "is not an axis of a %s joint, which has:", kind->name);
    return append_axis_names(kind, fault);
}

bool axes_apply(const AxesSpec *spec, PhysdJointDef *def, Fault *fault) {
    if (!physd_joint_kind(def->type)->has_settings) {
        return refuse_settings(physd_joint_kind(def->type), "axes", fault);
    }
    for (const Field *field = axes_fields; field->name; field++) {
        const AxisSpec *const *member = (const AxisSpec *const *)((const char *)spec + field->offset);
        if (is_given(spec, (const void *)member) && !apply_named(field->name, *member, def, fault)) {
            fault_in_key(fault, field->name);
            return fault_in_key(fault, "axes");
        }
    }
    return true;
}

static void write_motor(JsonWriter *json, const PhysdMotor *motor) {
    json_begin_object(json, "motor");
    if (motor->mode == PHYSD_MOTOR_SPEED) {
        json_float(json, "speed", motor->speed);
    } else {
        json_double(json, "target", motor->target);
    }
    if (motor->max_force != PHYSD_UNSET) {
        json_float(json, "max_force", motor->max_force);
    }
    if (motor->mode == PHYSD_MOTOR_TARGET && motor->speed != PHYSD_UNSET) {
        json_float(json, "max_speed", motor->speed);
    }
    json_end_object(json);
}

static void write_axis(JsonWriter *json, const PhysdJointAxis *axis) {
    if (axis->limited) {
        json_begin_array(json, "limits");
        json_double(json, NULL, axis->lower);
        json_double(json, NULL, axis->upper);
        json_end_array(json);
    }
    AxisSpec spec = {.stiffness = axis->stiffness, .damping = axis->damping, .rest = axis->rest};
    record_write(json, axis_fields, &spec, &(AxisSpec){0});
    if (axis->motor.mode != PHYSD_MOTOR_OFF) {
        write_motor(json, &axis->motor);
    }
    if (axis->turns != 0) {
        json_int(json, "turns", axis->turns);
    }
}

static bool is_free(const PhysdJointAxis *axis) {
    return !axis->limited && axis->stiffness == 0 && axis->damping == 0 && axis->rest == 0 &&
           axis->motor.mode == PHYSD_MOTOR_OFF && axis->turns == 0;
}

void axes_write(JsonWriter *json, const PhysdJointDef *def) {
    const PhysdJointKind *kind = physd_joint_kind(def->type);
    if (kind->axis_count == 1) {
        write_axis(json, &def->axes[0]);
    } else if (!is_free(&def->axes[0]) || !is_free(&def->axes[1]) || !is_free(&def->axes[2])) {
        json_begin_object(json, "axes");
        for (uint32_t i = 0; i < kind->axis_count; i++) {
            if (!is_free(&def->axes[i])) {
                json_begin_object(json, kind->axis_names[i]);
                write_axis(json, &def->axes[i]);
                json_end_object(json);
            }
        }
        json_end_object(json);
    }
}
