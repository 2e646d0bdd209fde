// A vehicle's defaults, and the values that are accepted.
#include "physics/base/error.h"
#include "physics/vehicle/records.h"

#include <stdio.h>

PhysdWheel physd_wheel_default(void) {
    return (PhysdWheel){.radius = 0.35f,
                        .suspension_distance = 0.3f,
                        .target_position = 0.5f,
                        .spring_rate = PHYSD_UNSET,
                        .damper_rate = PHYSD_UNSET,
                        .max_suspension_force = PHYSD_UNSET,
                        .friction_slip = 2.0f,
                        .forward_friction = 1.0f,
                        .side_friction_stiffness = 1.0f};
}

PhysdVehicleDef physd_vehicle_default(void) {
    return (PhysdVehicleDef){.tuning = {.motor_torque = PHYSD_UNSET,
                                        .brake_torque = PHYSD_UNSET,
                                        .top_speed = 25.0f,
                                        .reverse_speed = PHYSD_UNSET,
                                        .boost_scale = 1.5f,
                                        .max_steer_angle = 0.6f,
                                        .steer_speed = 8.0f,
                                        .steer_rate = 5.0f,
                                        .rolling_resistance = 0.01f,
                                        .roll_influence = 0.5f,
                                        .air_leveling = 3.0f,
                                        .air_pitch = 0.28f,
                                        .auto_recover = 1,
                                        .recover_delay = 1.5f}};
}

// A number of a record, and what it may be. A list of these ends with {0}.
typedef struct Range {
    const char *name;
    double value, low, high;
    bool optional;
} Range;

#define RANGE(record, member, ...) \
    { #member, (record)->member, __VA_ARGS__ }

#define SMALL PHYSD_MIN_VEHICLE_FACTOR
#define FACTOR PHYSD_MAX_VEHICLE_FACTOR
#define LOAD PHYSD_MAX_WHEEL_LOAD

// The limits are met as floats, which the values are.
static bool check_ranges(const Range *ranges, uint32_t wheel, PhysdError *error) {
    for (const Range *range = ranges; range->name != NULL; range++) {
        bool unset = range->optional && range->value == PHYSD_UNSET;
        if (!unset && !(range->value >= (float)range->low && range->value <= (float)range->high)) {
            char field[sizeof error->field];
            (void)snprintf(field, sizeof field, "wheels[%u].%s", wheel, range->name);
            return error_check_range(error, wheel != NONE ? field : range->name, range->value, range->low,
                                     range->high);
        }
    }
    return true;
}

bool vehicle_check_controls(const PhysdVehicleControls *controls, PhysdError *error) {
    const Range ranges[] = {
        RANGE(controls, throttle, -1, 1, false), RANGE(controls, steer, -1, 1, false),
        RANGE(controls, brake, 0, 1, false),     RANGE(controls, handbrake, 0, 1, false),
        RANGE(controls, boost, 0, 1, false),     {0},
    };
    return check_ranges(ranges, NONE, error);
}

static bool check_tuning(const PhysdVehicleTuning *tuning, PhysdError *error) {
    const Range ranges[] = {
        RANGE(tuning, motor_torque, 0, LOAD, true),
        RANGE(tuning, brake_torque, 0, LOAD, true),
        RANGE(tuning, top_speed, SMALL, FACTOR, false),
        RANGE(tuning, reverse_speed, SMALL, FACTOR, true),
        RANGE(tuning, boost_scale, 1, FACTOR, false),
        RANGE(tuning, max_steer_angle, 0, PHYSD_MAX_STEER_ANGLE, false),
        RANGE(tuning, steer_speed, SMALL, FACTOR, false),
        RANGE(tuning, steer_rate, 0, FACTOR, false),
        RANGE(tuning, rolling_resistance, 0, 1, false),
        RANGE(tuning, roll_influence, 0, 1, false),
        RANGE(tuning, air_leveling, 0, FACTOR, false),
        RANGE(tuning, air_pitch, 0, 1, false),
        RANGE(tuning, auto_recover, 0, 1, false),
        RANGE(tuning, recover_delay, 0, FACTOR, false),
        {0},
    };
    return check_ranges(ranges, NONE, error);
}

static bool check_wheel(const PhysdWheel *wheel, uint32_t index, PhysdError *error) {
    const Range ranges[] = {
        RANGE(wheel, position.x, -PHYSD_MAX_WHEEL_SIZE, PHYSD_MAX_WHEEL_SIZE, false),
        RANGE(wheel, position.y, -PHYSD_MAX_WHEEL_SIZE, PHYSD_MAX_WHEEL_SIZE, false),
        RANGE(wheel, position.z, -PHYSD_MAX_WHEEL_SIZE, PHYSD_MAX_WHEEL_SIZE, false),
        RANGE(wheel, radius, PHYSD_MIN_SIZE, PHYSD_MAX_WHEEL_SIZE, false),
        RANGE(wheel, suspension_distance, 0, PHYSD_MAX_WHEEL_SIZE, false),
        RANGE(wheel, target_position, 0, 1, false),
        RANGE(wheel, spring_rate, 0, LOAD, true),
        RANGE(wheel, damper_rate, 0, LOAD, true),
        RANGE(wheel, max_suspension_force, 0, LOAD, true),
        RANGE(wheel, friction_slip, 0, FACTOR, false),
        RANGE(wheel, forward_friction, SMALL, FACTOR, false),
        RANGE(wheel, side_friction_stiffness, SMALL, FACTOR, false),
        RANGE(wheel, steers, 0, 1, false),
        RANGE(wheel, drives, 0, 1, false),
        RANGE(wheel, motor_torque, -LOAD, LOAD, false),
        RANGE(wheel, brake_torque, 0, LOAD, false),
        RANGE(wheel, steer_angle, -PHYSD_MAX_WHEEL_ANGLE, PHYSD_MAX_WHEEL_ANGLE, false),
        {0},
    };
    return check_ranges(ranges, index, error);
}

bool vehicle_check(const PhysdVehicleDef *def, PhysdError *error) {
    if (def->wheel_count < 1 || def->wheel_count > PHYSD_MAX_WHEELS || def->wheels == NULL) {
        return error_set(error, PHYSD_INVALID, "wheels", "a vehicle needs from 1 to %d, got %u",
                         PHYSD_MAX_WHEELS, def->wheels != NULL ? def->wheel_count : 0);
    }
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        if (!check_wheel(&def->wheels[i], i, error)) {
            return false;
        }
    }
    return vehicle_check_controls(&def->controls, error) && check_tuning(&def->tuning, error);
}
