// The readings of a vehicle and of its wheels.
#include "protocol/observe/body_view.h"
#include "protocol/vehicle/vehicle.h"

#define WHEEL(member) AT(PhysdWheelState, member)
#define STATE(member) AT(PhysdVehicleState, member)

static const Field wheel_fields[] = {
    {"contact", &type_bool, "Its tyre is on the ground", WHEEL(contact)},
    {"normal", &type_vec3, "Of the ground; zero in the air", WHEEL(normal)},
    {"center", &type_point, "Of its hub, in the world", "m", WHEEL(center)},
    {"rotation", &type_quat, "Steered and spun, with its axle along X", WHEEL(rotation)},
    {"point", &type_point, "The foot of its tyre", "m", WHEEL(point)},
    {"compression", &type_float, "From hanging unloaded", "m", WHEEL(compression)},
    {"steering", &type_float, "How far it is turned to the right", "rad", WHEEL(steer_angle)},
    {"spin", &type_float, "Positive rolling forward", "rad/s", WHEEL(spin)},
    {"angle", &type_float, "That it has spun to, from -pi to pi", "rad", WHEEL(angle)},
    {"skid", &type_bool, "It was asked for more than its grip", WHEEL(skid)},
    {"slip", &type_float, "How fast its tread slides", "m/s", WHEEL(slip)},
    {"suspension_impulse", &type_float, "Of spring and damper, over the last tick", "N s",
     WHEEL(suspension_impulse)},
    {"stop_impulse", &type_float, "Of the bump stop", "N s", WHEEL(stop_impulse)},
    {"forward_impulse", &type_float, "Of the tyre, along the way it rolls", "N s", WHEEL(forward_impulse)},
    {"side_impulse", &type_float, "And to its right", "N s", WHEEL(side_impulse)},
    {"more",
     OBJECT_OF(
         ((const Field[]){{"ground", &type_name, "The body that it stands on", .flags = FIELD_NULLABLE},
                          {"radius", &type_float,
                           .about = "As given, like the other fields of describe \"wheel\"", .unit = "m"},
                          {0}})),
     .flags = FIELD_INLINE},
    {0},
};

static const Field view_fields[] = {
    {"speed", &type_float, "Forward; negative in reverse", "m/s", STATE(speed)},
    {"ground_speed", &type_float, "The same, over what its wheels stand on", "m/s", STATE(ground_speed)},
    {"wheels_on_ground", &type_u32, "How many", STATE(wheels_on_ground)},
    {"steering", &type_float, "The controller's angle, as speed has narrowed it", "rad", STATE(steer_angle)},
    {"air_seconds", &type_float, "How long it has been falling freely", "s", STATE(air_seconds)},
    {"upturned", &type_bool, "It is on its roof or side", STATE(upturned)},
    {"recovering", &type_bool, "It is being righted", STATE(recovering)},
    {"wheels", LIST_OF(OBJECT_OF(wheel_fields)), .about = "In the order given"},
    {"more",
     OBJECT_OF(((const Field[]){
         {"throttle", &type_float, .about = "As given, like the other fields of describe \"vehicle\""},
         {0}})),
     .flags = FIELD_INLINE},
    {0},
};

bool vehicle_look(const PhysdWorld *physics, PhysdBodyId id, void *view) {
    PhysdVehicleDef def;
    if (!physd_vehicle_get(physics, id, &def)) {
        return false;
    }
    *(PhysdVehicleState *)view = physd_vehicle_state(physics, id);
    return true;
}

static void write_view(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    PhysdVehicleDef def;
    if (!physd_vehicle_get(source->physics, source->id, &def)) {
        return;
    }
    PhysdVehicleState state = physd_vehicle_state(source->physics, source->id);
    json_begin_object(json, key);
    record_write(json, view_fields, &state, NULL);
    vehicle_write_settings(json, &def, true);
    json_begin_array(json, "wheels");
    for (uint32_t i = 0; i < def.wheel_count; i++) {
        PhysdWheelState wheel = physd_wheel_state(source->physics, source->id, i);
        json_begin_object(json, NULL);
        json_string(json, "ground", wheel.contact ? physd_body_name(source->physics, wheel.ground) : NULL);
        record_write(json, wheel_fields, &wheel, NULL);
        wheel_write_settings(json, &def.wheels[i], true);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

const Type vehicle_view_type = {.label = "object", .fields = view_fields, .write = write_view};
