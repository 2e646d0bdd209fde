// The settings of a joint's free axes: limits, spring and motor, beside its other fields or under `axes`.
#ifndef PROTOCOL_JOINTS_AXIS_H
#define PROTOCOL_JOINTS_AXIS_H

#include "physd/joint.h"
#include "protocol/schema/schema.h"

typedef struct MotorSpec {
    Given given;
    float speed, max_force, max_speed;
    double target;
    bool present; // false when it was given as null
} MotorSpec;

typedef struct Limits {
    bool present;
    double lower, upper;
} Limits;

typedef struct AxisSpec {
    Given given;
    Limits limits;
    float stiffness, damping;
    double rest;
    int32_t turns;
    MotorSpec motor;
} AxisSpec;

// By name. One that was given as null stays NULL.
typedef struct AxesSpec {
    Given given;
    const AxisSpec *angle, *travel, *swing, *twist, *x, *y, *distance;
    bool present; // as for a motor
} AxesSpec;

extern const Type axis_type, axes_type;

// Change the axes of `def`, which has its type already.
bool axis_apply_only(const AxisSpec *spec, PhysdJointDef *def, Fault *fault);
bool axes_apply(const AxesSpec *spec, PhysdJointDef *def, Fault *fault);

// Into an open object; nothing for axes that are free.
void axes_write(JsonWriter *json, const PhysdJointDef *def);

#endif
