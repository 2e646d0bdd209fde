// The table of joint types.
#include "physics/joints/kinds.h"

const JointKind joint_kinds[PHYSD_JOINT_TYPE_COUNT] = {
    [PHYSD_JOINT_FIXED] = {{"fixed", 0, {NULL}, false, false}, ANCHOR_ON_POINT, FRAME_WHOLE, {0}},
    [PHYSD_JOINT_HINGE] = {{"hinge", 1, {"angle"}, false, true},
                           ANCHOR_ON_POINT,
                           FRAME_AXIS,
                           {MEASURE_TWIST}},
    [PHYSD_JOINT_BALL] = {{"ball", 2, {"swing", "twist"}, false, true},
                          ANCHOR_ON_POINT,
                          FRAME_FREE,
                          {MEASURE_SWING, MEASURE_TWIST, MEASURE_SWAY}},
    [PHYSD_JOINT_PRISMATIC] = {{"prismatic", 1, {"travel"}, false, true},
                               ANCHOR_ON_LINE,
                               FRAME_WHOLE,
                               {MEASURE_Z}},
    [PHYSD_JOINT_CYLINDRICAL] = {{"cylindrical", 2, {"travel", "angle"}, false, true},
                                 ANCHOR_ON_LINE,
                                 FRAME_AXIS,
                                 {MEASURE_Z, MEASURE_TWIST}},
    [PHYSD_JOINT_UNIVERSAL] = {{"universal", 2, {"x", "y"}, false, true},
                               ANCHOR_ON_POINT,
                               FRAME_CROSS,
                               {MEASURE_CROSS_X, MEASURE_CROSS_Y}},
    [PHYSD_JOINT_PLANE] = {{"plane", 3, {"x", "y", "angle"}, false, true},
                           ANCHOR_ON_PLANE,
                           FRAME_AXIS,
                           {MEASURE_X, MEASURE_Y, MEASURE_TWIST}},
    [PHYSD_JOINT_ROD] = {{"rod", 1, {"distance"}, true, false},
                         ANCHOR_AT_LENGTH,
                         FRAME_FREE,
                         {MEASURE_DISTANCE}},
    [PHYSD_JOINT_ROPE] = {{"rope", 1, {"distance"}, true, false},
                          ANCHOR_FREE,
                          FRAME_FREE,
                          {MEASURE_DISTANCE}},
    [PHYSD_JOINT_SPRING] = {{"spring", 1, {"distance"}, true, true},
                            ANCHOR_FREE,
                            FRAME_FREE,
                            {MEASURE_DISTANCE}},
    [PHYSD_JOINT_GEAR] = {{"gear", 0, {NULL}, false, false}, ANCHOR_FREE, FRAME_GEARED, {0}},
    [PHYSD_JOINT_MIMIC] = {{"mimic", 0, {NULL}, false, false}, ANCHOR_FREE, FRAME_FREE, {0}},
};

const PhysdJointKind *physd_joint_kind(PhysdJointType type) {
    return &joint_kinds[type].shown;
}

// The swing's damper and motor, with nowhere to go.
static PhysdJointAxis sway_settings(const PhysdJointAxis *swing) {
    PhysdJointAxis sway = {.stiffness = swing->stiffness, .damping = swing->damping};
    if (swing->motor.mode != PHYSD_MOTOR_OFF) {
        sway.motor = (PhysdMotor){.mode = PHYSD_MOTOR_SPEED, .max_force = swing->motor.max_force};
    }
    return sway;
}

PhysdJointAxis joint_axis_settings(const PhysdJointDef *def, uint32_t axis) {
    PhysdJointAxis settings = def->axes[axis];
    if (def->type == PHYSD_JOINT_BALL && axis == BALL_SWAY) {
        return sway_settings(&def->axes[BALL_SWING]);
    }
    if (def->type == PHYSD_JOINT_ROPE && axis == 0) {
        return (PhysdJointAxis){.limited = true, .lower = -UNBOUNDED, .upper = def->length};
    }
    Measure measure = joint_kinds[def->type].measures[axis];
    if (measure == MEASURE_DISTANCE) {
        settings.rest = def->length;
    }
    // These two are never negative, and pass through zero to the other side.
    if ((measure == MEASURE_DISTANCE || measure == MEASURE_SWING) && settings.lower <= 0.0) {
        settings.lower = -UNBOUNDED;
    }
    return settings;
}

uint16_t joint_pattern(const PhysdJointDef *def) {
    unsigned pattern = def->type;
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        PhysdJointAxis settings = joint_axis_settings(def, axis);
        unsigned features = (settings.motor.mode != PHYSD_MOTOR_OFF ? FEATURE_MOTOR : 0) |
                            (settings.stiffness > 0.0f || settings.damping > 0.0f ? FEATURE_SPRING : 0) |
                            (settings.limited ? FEATURE_LIMITS : 0);
        pattern |= features << (PATTERN_TYPE_BITS + FEATURE_BITS * axis);
    }
    return (uint16_t)pattern;
}
