// What keeps a vehicle from driving, in words and as a call that removes it.
#include "protocol/tools/fix.h"
#include "protocol/vehicle/vehicle.h"

#include <string.h>

typedef struct Hindrance {
    const char *words;
    const char *field, *value; // of the fix, as JSON; NULL for none
    bool of_wheels;            // the field is each wheel's
} Hindrance;

static const Hindrance hindrances[] = {
    [PHYSD_VEHICLE_UPTURNED] = {"it lies on its roof or side", "recover", "true", false},
    [PHYSD_VEHICLE_OFF_GROUND] =
        {"no wheel reaches the ground: lower the mounts, enlarge the wheels, or move it", NULL, NULL, false},
    [PHYSD_VEHICLE_BRAKED] = {"its brake is on", "brake", "0", false},
    [PHYSD_VEHICLE_HANDBRAKED] = {"its handbrake is on", "handbrake", "false", false},
    [PHYSD_VEHICLE_NO_DRIVEN_WHEEL] = {"no wheel drives, and none has a motor_torque of its own", "drives",
                                       "true", true},
    [PHYSD_VEHICLE_NO_THROTTLE] = {"its throttle is 0", "throttle", "1", false},
    [PHYSD_VEHICLE_NO_TORQUE] = {"its motor_torque is 0", "motor_torque", "null", false},
    [PHYSD_VEHICLE_DRIVE_OFF_GROUND] = {"its driven wheels are off the ground", "drives", "true", true},
    [PHYSD_VEHICLE_NO_GRIP] =
        {"its driven wheels have no grip: their friction_slip or the ground's friction is 0", NULL, NULL,
         false},
    [PHYSD_VEHICLE_WHEEL_BRAKED] = {"a wheel's own brake_torque holds it", "brake_torque", "0", true},
    [PHYSD_VEHICLE_UNHINDERED] =
        {"its wheels drive, so it is just starting, or is blocked, or lacks the torque or the grip", NULL,
         NULL, false},
};

void vehicle_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id) {
    PhysdVehicleDef def;
    if (physd_vehicle_get(physics, id, &def)) {
        PhysdVehicleState state = physd_vehicle_state(physics, id);
        buffer_printf(text, "; %u of its %u wheels are on the ground, and %s", state.wheels_on_ground,
                      def.wheel_count, hindrances[state.hindrance].words);
    }
}

bool vehicle_write_fix(JsonWriter *json, const World *world, PhysdBodyId id) {
    PhysdVehicleDef def;
    if (!physd_vehicle_get(world->physics, id, &def)) {
        return false;
    }
    const Hindrance *hindrance = &hindrances[physd_vehicle_state(world->physics, id).hindrance];
    if (!hindrance->field) {
        return false;
    }
    fix_begin(json, "fix", world, "body_set", physd_body_name(world->physics, id));
    json_begin_object(json, "vehicle");
    if (hindrance->of_wheels) {
        json_begin_array(json, "set_wheels");
        for (uint32_t i = 0; i < def.wheel_count; i++) {
            json_begin_object(json, NULL);
            json_uint(json, "wheel", i);
            json_raw(json, hindrance->field, hindrance->value, strlen(hindrance->value));
            json_end_object(json);
        }
        json_end_array(json);
    } else {
        json_raw(json, hindrance->field, hindrance->value, strlen(hindrance->value));
    }
    json_end_object(json);
    fix_end(json);
    return true;
}
