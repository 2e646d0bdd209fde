// The fields of a vehicle and of its wheels.
#include "protocol/vehicle/vehicle.h"

#include <math.h>
#include <string.h>

typedef struct WheelSpec {
    Given given;
    PhysdWheel def;
} WheelSpec;

typedef struct WheelChange {
    Given given;
    uint32_t wheel;
    WheelSpec spec;
} WheelChange;

typedef struct VehicleSpec {
    Given given;
    PhysdVehicleDef def;
    List wheels;  // of WheelSpec
    List changes; // of WheelChange
    bool recover;
} VehicleSpec;

#define WHEEL(member) AT(WheelSpec, def.member)
#define CONTROL(member) AT(VehicleSpec, def.controls.member)
#define TUNING(member) AT(VehicleSpec, def.tuning.member)
#define WITHIN(limit) .min = -(limit), .max = (limit)
#define OPTIONAL_LOAD .flags = FIELD_OPTIONAL, .max = PHYSD_MAX_WHEEL_LOAD
#define FACTOR .min = PHYSD_MIN_VEHICLE_FACTOR, .max = PHYSD_MAX_VEHICLE_FACTOR

static const Field wheel_fields[] = {
    {"position", &type_vec3, "Of the mount, local to the body; each of `wheels` needs it", "m",
     WHEEL(position), .flags = FIELD_OPTIONAL, WITHIN(PHYSD_MAX_WHEEL_SIZE)},
    {"radius", &type_float, "Of the tyre", "m", WHEEL(radius), .min = PHYSD_MIN_SIZE,
     .max = PHYSD_MAX_WHEEL_SIZE},
    {"suspension_distance", &type_float, "The travel from hanging unloaded to the bump stop", "m",
     WHEEL(suspension_distance), .max = PHYSD_MAX_WHEEL_SIZE},
    {"target_position", &type_float, "Unloaded, the hub hangs this share of the travel below the mount",
     WHEEL(target_position), .max = 1},
    {"spring_rate", &type_float, "Left out, the body's weight takes a quarter of the travel", "N/m",
     WHEEL(spring_rate), OPTIONAL_LOAD},
    {"damper_rate", &type_float, "Left out, half of critical damping", "N s/m", WHEEL(damper_rate),
     OPTIONAL_LOAD},
    {"max_suspension_force", &type_float, "Of spring and damper together; left out, unlimited", "N",
     WHEEL(max_suspension_force), OPTIONAL_LOAD},
    {"friction_slip", &type_float,
     "The tyre's friction; its grip is the geometric mean of this and the ground's", WHEEL(friction_slip),
     .max = PHYSD_MAX_VEHICLE_FACTOR},
    {"forward_friction", &type_float, "Multiplies the grip along the way it rolls", WHEEL(forward_friction),
     FACTOR},
    {"side_friction_stiffness", &type_float,
     "It gives its whole side grip at a slip angle of 0.05 rad over this", WHEEL(side_friction_stiffness),
     FACTOR},
    {"steers", &type_flag, "The vehicle's `steer` turns it", WHEEL(steers)},
    {"drives", &type_flag, "The vehicle's `throttle` drives it", WHEEL(drives)},
    {"motor_torque", &type_float, "Its own, added to the throttle's; positive drives forward", "N m",
     WHEEL(motor_torque), WITHIN(PHYSD_MAX_WHEEL_LOAD)},
    {"brake_torque", &type_float, "Its own, which acts while its own motor_torque is 0", "N m",
     WHEEL(brake_torque), .max = PHYSD_MAX_WHEEL_LOAD},
    {"steer_angle", &type_float, "Its own, added to the steering's; positive is right", "rad",
     WHEEL(steer_angle), WITHIN(PHYSD_MAX_WHEEL_ANGLE)},
    {0},
};

static void set_wheel_defaults(void *record) {
    ((WheelSpec *)record)->def = physd_wheel_default();
}

static bool finish_wheel(Reader *reader, void *record) {
    const WheelSpec *spec = record;
    return is_given(spec, &spec->def.position) ||
           fault_set(reader->fault, FAULT_INVALID, "position", "is required: the mount, local to the body");
}

const Type wheel_type = {
    RECORD(WheelSpec, wheel_fields),
    .defaults = set_wheel_defaults,
    .finish = finish_wheel,
    .topic = "wheel",
    .about = "One of a vehicle's `wheels`: a ray down the body's Y axis, with a spring, a damper, a bump "
             "stop and a tyre.",
    .example = "{\"tool\":\"body_set\",\"arguments\":{\"body\":\"crate\",\"vehicle\":{\"wheels\":["
               "{\"position\":[0,-0.4,-0.7],\"radius\":0.25,\"steer_angle\":0.3},"
               "{\"position\":[-0.6,-0.4,0.5],\"motor_torque\":100},"
               "{\"position\":[0.6,-0.4,0.5],\"motor_torque\":100}]}}}",
};

static const Field change_fields[] = {
    {"wheel", &type_u32, "Its index in `wheels`; the other fields are those of describe \"wheel\"",
     AT(WheelChange, wheel), .flags = FIELD_REQUIRED},
    {"spec", &(const Type){RECORD(WheelSpec, wheel_fields), .defaults = set_wheel_defaults},
     AT(WheelChange, spec), .flags = FIELD_INLINE | FIELD_PATCH},
    {0},
};
static const Type change_type = {RECORD(WheelChange, change_fields)};

static const Field vehicle_fields[] = {
    {"wheels", LIST_OF(&wheel_type), "A new vehicle needs them", AT(VehicleSpec, wheels), .min = 1,
     .max = PHYSD_MAX_WHEELS},
    {"throttle", &type_float, "Against the motion it brakes, then drives the other way", CONTROL(throttle),
     WITHIN(1)},
    {"steer", &type_float, "Positive is right", CONTROL(steer), WITHIN(1)},
    {"brake", &type_float, "On every wheel; it takes the same share off the throttle", CONTROL(brake),
     .max = 1},
    {"handbrake", &type_flag, "Locks the rear wheels", CONTROL(handbrake)},
    {"boost", &type_flag, "Applies boost_scale", CONTROL(boost)},
    {"recover", &type_bool, "True lifts it and turns it onto its wheels, once", AT(VehicleSpec, recover),
     .flags = FIELD_INPUT_ONLY},
    {"set_wheels", LIST_OF(&change_type), "Changes to single wheels, which keep their other fields",
     AT(VehicleSpec, changes), .max = PHYSD_MAX_WHEELS},
    {"motor_torque", &type_float, "Of each driven wheel; left out, what gives the body 4 m/s^2", "N m",
     TUNING(motor_torque), OPTIONAL_LOAD},
    {"brake_torque", &type_float, "Of each wheel; left out, all that its tyre can pass on", "N m",
     TUNING(brake_torque), OPTIONAL_LOAD},
    {"top_speed", &type_float, "Past which no motor drives", "m/s", TUNING(top_speed), FACTOR},
    {"reverse_speed", &type_float, "The same backward; left out, half of top_speed", "m/s",
     TUNING(reverse_speed), .flags = FIELD_OPTIONAL, FACTOR},
    {"boost_scale", &type_float, "Multiplies motor_torque and both speeds", TUNING(boost_scale), .min = 1,
     .max = PHYSD_MAX_VEHICLE_FACTOR},
    {"max_steer_angle", &type_float, "Full lock, at a standstill", "rad", TUNING(max_steer_angle),
     .max = PHYSD_MAX_STEER_ANGLE},
    {"steer_speed", &type_float, "The lock is divided by 1 + (speed / steer_speed)^2", "m/s",
     TUNING(steer_speed), FACTOR},
    {"steer_rate", &type_float, "Full locks a second; 0 steers at once", "1/s", TUNING(steer_rate),
     .max = PHYSD_MAX_VEHICLE_FACTOR},
    {"rolling_resistance", &type_float,
     "The share of its load with which a wheel drags while no motor turns it", TUNING(rolling_resistance),
     .max = 1},
    {"roll_influence", &type_float,
     "1: side forces act at the ground, and can roll it over; 0: level with its centre of mass",
     TUNING(roll_influence), .max = 1},
    {"air_leveling", &type_float, "How briskly it is levelled in the air; 0 lets it tumble", "1/s",
     TUNING(air_leveling), .max = PHYSD_MAX_VEHICLE_FACTOR},
    {"air_pitch", &type_float, "How far full throttle lifts its nose there", "rad", TUNING(air_pitch),
     .max = 1},
    {"auto_recover", &type_flag, "On its roof or side, it rights itself", TUNING(auto_recover)},
    {"recover_delay", &type_float, "After lying this long", "s", TUNING(recover_delay),
     .max = PHYSD_MAX_VEHICLE_FACTOR},
    {0},
};

static void set_vehicle_defaults(void *record) {
    ((VehicleSpec *)record)->def = physd_vehicle_default();
}

#define VEHICLE_TOPIC                                                                                       \
    .topic = "vehicle",                                                                                     \
    .about = "A body's `vehicle`: ray-cast wheels and a controller. Forward is the body's local -Z. "       \
             "Controls hold until body_set changes them, and null takes the wheels off.",                   \
    .example =                                                                                              \
        "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"car\",\"shape\":\"box\","            \
        "\"size\":[1.8,0.6,4],\"position\":[10,1,10],\"mass\":600,\"vehicle\":{\"wheels\":["                \
        "{\"position\":[-0.85,-0.3,-1.3],\"steers\":true},{\"position\":[0.85,-0.3,-1.3],\"steers\":true}," \
        "{\"position\":[-0.85,-0.3,1.3],\"drives\":true},{\"position\":[0.85,-0.3,1.3],\"drives\":true}],"  \
        "\"top_speed\":5,\"throttle\":1,\"steer\":0.8}}]}}"

const Type vehicle_type = {RECORD(VehicleSpec, vehicle_fields), .defaults = set_vehicle_defaults,
                           VEHICLE_TOPIC};
const Type vehicle_pointer_type = {PART_POINTER(vehicle_fields), .defaults = set_vehicle_defaults,
                                   VEHICLE_TOPIC};

static bool change_wheels(PhysdWheel *wheels, uint32_t count, List changes, Fault *fault) {
    for (uint32_t i = 0; i < changes.count; i++) {
        const WheelChange *change = (const WheelChange *)changes.items + i;
        if (change->wheel >= count) {
            fault_set(fault, FAULT_NOT_FOUND, "wheel", "must be from 0 to %u, got %u", count - 1,
                      change->wheel);
            return fault_in_item(fault, "set_wheels", i);
        }
        WheelSpec merged = {.def = wheels[change->wheel]};
        record_merge(wheel_fields, &merged, &change->spec);
        wheels[change->wheel] = merged.def;
    }
    return true;
}

static bool apply(PhysdWorld *physics, PhysdBodyId id, const void *given, Fault *fault) {
    const VehicleSpec *spec = given;
    PhysdError error;
    if (!spec) {
        return physd_vehicle_set(physics, id, NULL, &error) || fault_from_physics(fault, &error);
    }
    VehicleSpec merged = {.def = physd_vehicle_default()};
    PhysdVehicleDef *def = &merged.def;
    physd_vehicle_get(physics, id, def);
    record_merge(vehicle_fields, &merged, spec);
    bool replaced = is_given(spec, &spec->wheels);
    PhysdWheel wheels[PHYSD_MAX_WHEELS];
    def->wheel_count = replaced ? spec->wheels.count : def->wheel_count;
    if (def->wheel_count == 0) {
        return fault_set(fault, FAULT_INVALID, "wheels",
                         "is required, since a vehicle needs at least one; see describe \"vehicle\"");
    }
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        wheels[i] = replaced ? ((const WheelSpec *)spec->wheels.items)[i].def : def->wheels[i];
    }
    def->wheels = wheels;
    if (!change_wheels(wheels, def->wheel_count, spec->changes, fault)) {
        return false;
    }
    return (physd_vehicle_set(physics, id, def, &error) &&
            (!spec->recover || physd_vehicle_recover(physics, id, &error))) ||
           fault_from_physics(fault, &error);
}

// Makes all differ from it but the optional fields, which are then left out while they are unset.
static void expect_only_unset(const Field *fields, void *usual) {
    for (const Field *field = fields; field->name; field++) {
        if (!(field->flags & FIELD_OPTIONAL)) {
            memset((char *)usual + field->offset, 0xff, field->size);
        }
    }
}

void wheel_write_settings(JsonWriter *json, const PhysdWheel *wheel, bool whole) {
    WheelSpec usual = {.def = physd_wheel_default()};
    usual.def.position.x = NAN;
    if (whole) {
        expect_only_unset(wheel_fields, &usual);
    }
    record_write(json, wheel_fields, &(WheelSpec){.def = *wheel}, &usual);
}

void vehicle_write_settings(JsonWriter *json, const PhysdVehicleDef *def, bool whole) {
    VehicleSpec usual = {.def = physd_vehicle_default()};
    if (whole) {
        expect_only_unset(vehicle_fields, &usual);
    }
    record_write(json, vehicle_fields, &(VehicleSpec){.def = *def}, &usual);
}

static void write_vehicle(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                          bool exact) {
    (void)exact;
    PhysdVehicleDef def;
    if (!physd_vehicle_get(physics, id, &def)) {
        return;
    }
    json_begin_object(json, key);
    vehicle_write_settings(json, &def, false);
    json_begin_array(json, "wheels");
    for (uint32_t i = 0; i < def.wheel_count; i++) {
        json_begin_object(json, NULL);
        wheel_write_settings(json, &def.wheels[i], false);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

const PartFormat vehicle_format = {.spec = &vehicle_type,
                                   .view = &vehicle_view_type,
                                   .apply = apply,
                                   .write = write_vehicle,
                                   .look = vehicle_look};
