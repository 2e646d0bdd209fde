// Vehicles for tests.
#ifndef TESTS_PHYSICS_VEHICLE_CARS_H
#define TESTS_PHYSICS_VEHICLE_CARS_H

#include "physd/vehicle.h"
#include "tests/physics/props.h"

#define CAR_MASS 600.0f
#define CAR_SPRING 20000.0f
#define CAR_RADIUS 0.35f
#define CAR_WHEELBASE 2.6

// Of its origin above the ground: unloaded, and standing.
#define CAR_HANGING_HEIGHT 0.8
#define CAR_RIDE_HEIGHT (CAR_HANGING_HEIGHT - CAR_MASS * GRAVITY / (4.0 * CAR_SPRING))

// The wheels are front left, front right, rear left, rear right.
typedef struct Car {
    Prop chassis;
    PhysdVehicleDef vehicle;
    PhysdWheel wheels[4];
} Car;

static inline Car car_built(Prop chassis, Vec3 mount, PhysdWheel wheel) {
    Car car = {.chassis = chassis, .vehicle = physd_vehicle_default()};
    for (int i = 0; i < 4; i++) {
        car.wheels[i] = wheel;
        car.wheels[i].position = vec3(i % 2 ? mount.x : -mount.x, mount.y, i < 2 ? -mount.z : mount.z);
        car.wheels[i].steers = i < 2;
        car.wheels[i].drives = true;
    }
    return car;
}

// Standing on ground at height y.
static inline Car car_at(double x, double y, double z) {
    PhysdWheel wheel = physd_wheel_default();
    wheel.spring_rate = CAR_SPRING;
    wheel.damper_rate = 2000.0f;
    Car car = car_built(prop_weighing(prop_box(x, y + CAR_RIDE_HEIGHT, z, vec3(1.8f, 0.6f, 4.0f)), CAR_MASS),
                        vec3(0.85f, -0.3f, 1.3f), wheel);
    car.vehicle.tuning.motor_torque = 300.0f;
    return car;
}

#define EACH_WHEEL(car, change)                                                 \
    for (PhysdWheel *wheel = (car).wheels; wheel < (car).wheels + 4; wheel++) { \
        (void)(change);                                                         \
    }

static inline PhysdBodyId add_car(PhysdWorld *world, Car car) {
    PhysdBodyId id = add_prop(world, car.chassis);
    PhysdError error;
    car.vehicle.wheels = car.wheels;
    car.vehicle.wheel_count = 4;
    must(physd_vehicle_set(world, id, &car.vehicle, &error), &error);
    return id;
}

// DRIVE(world, id, .throttle = 1.0f); the other controls are released.
#define DRIVE(world, id, ...) drive(world, id, (PhysdVehicleControls){__VA_ARGS__})

static inline void drive(PhysdWorld *world, PhysdBodyId id, PhysdVehicleControls controls) {
    PhysdError error;
    must(physd_vehicle_control(world, id, controls, &error), &error);
}

// Its top is at y = 0. The default tyre grips it with a coefficient of 1.
static inline Prop prop_plain(void) {
    return prop_typed(prop_box(0.0, -0.5, 0.0, vec3(2000.0f, 1.0f, 2000.0f)), PHYSD_STATIC);
}

static inline float speed_of(const PhysdWorld *world, PhysdBodyId id) {
    return physd_vehicle_state(world, id).speed;
}

static inline uint32_t grounded(const PhysdWorld *world, PhysdBodyId id) {
    return physd_vehicle_state(world, id).wheels_on_ground;
}

static inline Vec3 roof_of(const PhysdWorld *world, PhysdBodyId id) {
    return quat_rotate(physd_body_get(world, id).rotation, vec3(0.0f, 1.0f, 0.0f));
}

#endif
