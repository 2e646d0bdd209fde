// Vehicles that drive over a seesaw and a turntable, land on their stops, and get off their roofs.
#include "tests/golden/golden.h"
#include "tests/physics/vehicle/cars.h"

#define CARS 5

static void build(PhysdWorld *world) {
    for (int i = 0; i < CARS; i++) {
        Car car = car_at(8.0 * i, i == 3 ? 4.0 : i == 4 ? 0.0 : 0.4, 0.0);
        car.chassis.body.rotation =
            physd_quat_from_axis_angle((Point){0.1, 0.0, 1.0}, i == 4 ? 3.0 : 0.02 * i);
        car.vehicle.tuning.recover_delay = 0.2f;
        add_car(world, car);
    }
    add_prop(world, prop_floor());
    add_prop(world, prop_typed(prop_box(0.0, 0.05, -2.5, vec3(3.0f, 0.1f, 0.2f)), PHYSD_STATIC));
    add_prop(world, prop_weighing(prop_box(0.0, 0.2, -2.0, vec3(3.0f, 0.1f, 8.0f)), 200.0f));
    Prop table = prop_typed(prop_box(8.0, 0.1, 0.0, vec3(6.0f, 0.2f, 6.0f)), PHYSD_KINEMATIC);
    table.body.angular_velocity = vec3(0.0f, 0.7f, 0.0f);
    add_prop(world, table);
}

static void before_tick(PhysdWorld *world) {
    uint32_t tick = (uint32_t)physd_world_tick(world);
    for (uint32_t i = 0; i < CARS && tick % 40 == 0; i++) {
        uint32_t phase = (i + tick / 40) % 5;
        DRIVE(world, physd_body_from(world, i), .throttle = phase < 3 ? 1.0f : -0.5f,
              .steer = 0.3f * (float)phase - 0.3f, .handbrake = phase == 2, .boost = phase == 1);
    }
}

const GoldenScene golden_vehicles = {"vehicles", 200, build, before_tick};
