// Vehicles: a body on ray-cast wheels, with a controller that drives them. Forward is the body's local -Z, up
// is +Y and right is +X. The wheels act while the body is dynamic and enabled.
#ifndef PHYSD_VEHICLE_H
#define PHYSD_VEHICLE_H

#include "physd/base.h"

#define PHYSD_MAX_WHEELS 32
#define PHYSD_MAX_WHEEL_SIZE 1e3      // m, of a radius, a travel or a mount's coordinate
#define PHYSD_MAX_WHEEL_LOAD 1e24     // of a spring's or damper's rate, a force or a torque
#define PHYSD_MIN_VEHICLE_FACTOR 1e-3 // of a coefficient or a speed that cannot be 0
#define PHYSD_MAX_VEHICLE_FACTOR 1e3  // of a coefficient, a speed, a rate or a delay
#define PHYSD_MAX_WHEEL_ANGLE 6.3     // rad, of a wheel's own steering: a whole turn
#define PHYSD_MAX_STEER_ANGLE 1.4     // rad, of the controller

typedef struct PhysdWheel {
    PhysdVec3 position; // of the mount, local to the body
    float radius;

    // Unloaded, the hub hangs suspension_distance * target_position below the mount. It rises from there by
    // up to suspension_distance, to the bump stop.
    float suspension_distance, target_position;
    float spring_rate;          // N/m; unset, the body's weight on Earth takes a quarter of the travel
    float damper_rate;          // N s/m; unset, half of critical
    float max_suspension_force; // of spring and damper together; unset, unlimited

    float friction_slip;           // the tyre's coefficient; grip is its geometric mean with the ground's
    float forward_friction;        // multiplies the grip along the way it rolls
    float side_friction_stiffness; // divides the slip angle at which it gives its whole grip

    uint32_t steers, drives; // 0 or 1: whether the controller does

    // These add to what the controller asks. The brake acts only while this motor_torque is 0.
    float motor_torque, brake_torque, steer_angle;
} PhysdWheel;

// Each holds until it is changed.
typedef struct PhysdVehicleControls {
    float throttle;            // -1 to 1; against the motion it brakes, and then drives the other way
    float steer;               // -1 to 1; positive is right
    float brake;               // 0 to 1; takes that share off the throttle too
    uint32_t handbrake, boost; // 0 or 1
} PhysdVehicleControls;

typedef struct PhysdVehicleTuning {
    float motor_torque;  // for each driven wheel; unset, what accelerates the body at 4 m/s^2
    float brake_torque;  // for each wheel; unset, all that its tyre can pass on
    float top_speed;     // past which no motor drives
    float reverse_speed; // unset, half of that
    float boost_scale;   // multiplies the torque and both speeds

    float max_steer_angle; // at a standstill
    float steer_speed;     // the speed at which that is halved
    float steer_rate;      // full locks a second; 0 is at once

    float rolling_resistance; // the share of its load with which an undriven wheel drags
    float roll_influence;     // 1: side forces act at the ground; 0: level with the centre of mass

    float air_leveling; // 1/s; 0 lets it tumble
    float air_pitch;    // how far full throttle lifts the nose in the air
    uint32_t auto_recover;
    float recover_delay; // how long it lies on its roof or side first
} PhysdVehicleTuning;

typedef struct PhysdVehicleDef {
    PhysdVehicleControls controls;
    PhysdVehicleTuning tuning;
    const PhysdWheel *wheels;
    uint32_t wheel_count;
} PhysdVehicleDef;

PhysdWheel physd_wheel_default(void);
PhysdVehicleDef physd_vehicle_default(void); // with no wheels

// Makes a rigid body with a solid collider a vehicle, or changes it; NULL takes the wheels off. A change
// wakes the body. An error about a wheel has a field such as "wheels[2].radius".
bool physd_vehicle_set(PhysdWorld *world, PhysdBodyId id, const PhysdVehicleDef *def, PhysdError *error);

// False for a body that is no vehicle. The wheels last until the world next changes.
bool physd_vehicle_get(const PhysdWorld *world, PhysdBodyId id, PhysdVehicleDef *def);

// Changes the controls alone.
bool physd_vehicle_control(PhysdWorld *world, PhysdBodyId id, PhysdVehicleControls controls,
                           PhysdError *error);

// Has it lifted and turned back onto its wheels over the next second or so.
bool physd_vehicle_recover(PhysdWorld *world, PhysdBodyId id, PhysdError *error);

// What keeps a vehicle from driving off, nearest cause first.
typedef enum PhysdVehicleHindrance {
    PHYSD_VEHICLE_UPTURNED,
    PHYSD_VEHICLE_OFF_GROUND,
    PHYSD_VEHICLE_BRAKED,
    PHYSD_VEHICLE_HANDBRAKED,
    PHYSD_VEHICLE_NO_DRIVEN_WHEEL,
    PHYSD_VEHICLE_NO_THROTTLE,
    PHYSD_VEHICLE_NO_TORQUE,
    PHYSD_VEHICLE_DRIVE_OFF_GROUND,
    PHYSD_VEHICLE_NO_GRIP,
    PHYSD_VEHICLE_WHEEL_BRAKED,
    PHYSD_VEHICLE_UNHINDERED, // it drives, so it is held by something else
} PhysdVehicleHindrance;

typedef struct PhysdVehicleState {
    float speed;        // forward, in the world; negative in reverse
    float ground_speed; // the same, over what its wheels stand on
    float steer_angle;  // of the controller, as speed has narrowed it
    float air_seconds;  // how long it has been falling freely
    uint32_t wheels_on_ground;
    bool upturned, recovering;
    PhysdVehicleHindrance hindrance;
} PhysdVehicleState;

typedef struct PhysdWheelState {
    bool contact;
    bool skid;          // it was asked for more than its grip
    PhysdBodyId ground; // or none
    PhysdPoint center;  // of the hub
    PhysdQuat rotation; // steered and spun, with the axle along X
    PhysdPoint point;   // of the tyre, furthest along the suspension
    PhysdVec3 normal;   // of the ground
    float compression;  // m, from hanging unloaded
    float steer_angle;
    float spin, angle; // rad/s and rad, positive rolling forward
    float slip;        // m/s at which the tread slides
    float suspension_impulse, stop_impulse, forward_impulse, side_impulse; // on the body, over the last tick
} PhysdWheelState;

// These need a vehicle. Where no tick has seen it yet, its wheels look for the ground as it stands.
PhysdVehicleState physd_vehicle_state(const PhysdWorld *world, PhysdBodyId id);
PhysdWheelState physd_wheel_state(const PhysdWorld *world, PhysdBodyId id, uint32_t wheel);

#endif
