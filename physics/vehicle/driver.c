// The controller: from throttle, steer and brake to what each wheel does.
#include "physics/vehicle/records.h"

// With no motor_torque, full throttle accelerates the body at this, in m/s^2.
#define USUAL_ACCELERATION 4.0f

// Throttle against the motion brakes until it is slower than this, in m/s.
#define TURNABOUT_SPEED 0.5f

// With no reverse_speed, it is this share of the top speed.
#define REVERSE_SHARE 0.5f

static float full_torque(const Vehicle *vehicle, const PhysdWheel *wheel, float mass) {
    if (!wheel->drives) {
        return 0.0f;
    }
    return vehicle->tuning.motor_torque >= 0.0f
               ? vehicle->tuning.motor_torque
               : mass * USUAL_ACCELERATION * wheel->radius / (float)vehicle->layout.driven;
}

static float speed_over_ground(const VehicleScratch *scratch, const VehicleRun *run, const Motion *motion) {
    Vec3 velocity = motion->now.velocity;
    for (uint32_t i = 0; i < run->tyres.count; i++) {
        velocity = vec3_add_scaled(velocity, run_tyre(scratch, run, i)->ground_velocity,
                                   -1.0f / (float)run->tyres.count);
    }
    return -quat_unrotate(motion->now.pose.rotation, velocity).z;
}

// Ackermann's rule: every axle points at the same centre of the turn, so no tyre scrubs.
static void steer_wheel(const WheelLayout *layout, const PhysdWheel *wheel, float tangent,
                        WheelState *state) {
    Vec3 heading = {0.0f, 0.0f, 1.0f}; // x to the right, z ahead
    if (wheel->steers && layout->wheelbase > 0.0f) {
        float curvature = tangent / layout->wheelbase;
        heading.x = curvature * (layout->pivot_z - wheel->position.z);
        heading.z = 1.0f - curvature * (wheel->position.x - layout->middle_x);
    } else if (wheel->steers) {
        heading.x = tangent;
    }
    heading = vec3_normalize_or(heading, vec3(0.0f, 0.0f, 1.0f));
    if (wheel->steer_angle != 0.0f) {
        heading = quat_rotate(quat_from_turn(vec3(0.0f, wheel->steer_angle, 0.0f)), heading);
    }
    state->steer_sine = heading.x;
    state->steer_cosine = heading.z;
}

// The lock narrows with the square of the speed, as the sideways acceleration that it asks for grows.
static void steer(Vehicle *vehicle, float speed, float seconds) {
    const PhysdVehicleTuning *tuning = &vehicle->tuning;
    DriverState *driver = &vehicle->driver;
    float step = tuning->steer_rate > 0.0f ? tuning->steer_rate * seconds : 2.0f;
    driver->steering = float_clamp(vehicle->controls.steer, driver->steering - step, driver->steering + step);
    float pace = speed / tuning->steer_speed;
    float angle = driver->steer_angle = driver->steering * tuning->max_steer_angle / (1.0f + pace * pace);
    float tangent = angle != 0.0f ? (float)(physd_sin(angle) / physd_cos(angle)) : 0.0f;
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        steer_wheel(&vehicle->layout, &vehicle->wheels.items[i], tangent, &vehicle->states.items[i]);
    }
}

WheelOrder driver_order(const Vehicle *vehicle, const PhysdWheel *wheel, float mass) {
    const PhysdVehicleTuning *tuning = &vehicle->tuning;
    const PhysdVehicleControls *controls = &vehicle->controls;
    float speed = vehicle->driver.ground_speed;
    bool against = controls->throttle * speed < 0.0f && fabsf(speed) > TURNABOUT_SPEED;
    float brake = against ? float_max(controls->brake, fabsf(controls->throttle)) : controls->brake;
    float throttle = against ? 0.0f : controls->throttle * (1.0f - brake);
    float boost = controls->boost ? tuning->boost_scale : 1.0f;
    if (controls->handbrake && wheel->position.z >= vehicle->layout.middle_z) {
        return (WheelOrder){.locked = true};
    }
    float motor_torque = throttle * boost * full_torque(vehicle, wheel, mass) + wheel->motor_torque;
    float brake_torque = brake * float_max(tuning->brake_torque, 0.0f) +
                         (wheel->motor_torque == 0.0f ? wheel->brake_torque : 0.0f);
    float reverse_speed =
        tuning->reverse_speed >= 0.0f ? tuning->reverse_speed : REVERSE_SHARE * tuning->top_speed;
    return (WheelOrder){.motor = motor_torque / wheel->radius,
                        .brake = brake_torque / wheel->radius,
                        .brake_share = tuning->brake_torque < 0.0f ? brake : 0.0f,
                        .drag_share = motor_torque == 0.0f ? tuning->rolling_resistance : 0.0f,
                        .top_speed = boost * (motor_torque < 0.0f ? -reverse_speed : tuning->top_speed)};
}

void driver_command(const PhysdWorld *world, VehicleScratch *scratch, VehicleRun *run) {
    Vehicle *vehicle = run->vehicle;
    const Motion *motion = world_body_motion(world, run->body);
    vehicle->driver.ground_speed = speed_over_ground(scratch, run, motion);
    steer(vehicle, vehicle->driver.ground_speed, world_tick_seconds(world));
    for (uint32_t i = 0; i < run->tyres.count; i++) {
        Tyre *tyre = run_tyre(scratch, run, i);
        tyre->order = driver_order(vehicle, &vehicle->wheels.items[tyre->wheel], 1.0f / motion->inverse_mass);
    }
}
