// The `cars` scene on physd.
#include "physd/body.h"
#include "physd/vehicle.h"
#include "server/bench/cars.h"
#include "server/bench/engine_physd.h"

static bool cars_add(PhysdWorld *world, BenchScene scene, PhysdError *error) {
    PhysdWheel wheels[BENCH_CAR_WHEELS];
    for (uint32_t i = 0; i < BENCH_CAR_WHEELS; i++) {
        wheels[i] = physd_wheel_default();
        wheels[i].position = bench_wheel_mount(i);
        wheels[i].radius = BENCH_WHEEL_RADIUS;
        wheels[i].suspension_distance = BENCH_WHEEL_TRAVEL;
        wheels[i].target_position = 1.0f;
        wheels[i].spring_rate = BENCH_WHEEL_SPRING;
        wheels[i].damper_rate = BENCH_WHEEL_DAMPER;
        wheels[i].friction_slip = BENCH_WHEEL_FRICTION;
        wheels[i].steers = i < 2;
        wheels[i].drives = true;
    }
    PhysdVehicleDef vehicle = physd_vehicle_default();
    vehicle.wheels = wheels;
    vehicle.wheel_count = BENCH_CAR_WHEELS;
    vehicle.tuning.top_speed = BENCH_CAR_SPEED;
    vehicle.tuning.max_steer_angle = BENCH_CAR_STEER_ANGLE;
    vehicle.tuning.steer_speed = PHYSD_MAX_VEHICLE_FACTOR; // the peer's steering does not narrow

    PhysdCollider collider = physd_collider_default();
    collider.shape = (PhysdShape){.kind = PHYSD_BOX, .size = bench_car_size};
    PhysdBodyDef chassis = physd_body_default();
    chassis.mass = BENCH_CAR_MASS;
    chassis.colliders = &collider;
    chassis.collider_count = 1;
    for (uint32_t i = 0; i < scene.size; i++) {
        PhysdBodyId id;
        chassis.position = bench_actor_start(scene, i, BENCH_CAR_START_HEIGHT);
        if (!physd_bodies_add(world, &chassis, 1, &id, error) ||
            !physd_vehicle_set(world, id, &vehicle, error)) {
            return false;
        }
    }
    return true;
}

static bool cars_direct(PhysdWorld *world, BenchScene scene, uint32_t tick, PhysdError *error) {
    for (uint32_t i = 0; i < scene.size && tick % BENCH_STEER_TICKS == 0; i++) {
        PhysdVehicleControls controls = {.throttle = 1.0f, .steer = bench_car_steer(i, tick)};
        if (!physd_vehicle_control(world, physd_body_from(world, 1 + i), controls, error)) {
            return false;
        }
    }
    return true;
}

const BenchActors bench_cars = {cars_add, cars_direct};
