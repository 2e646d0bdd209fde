// A car on level ground, against closed forms.
#include "tests/physics/vehicle/cars.h"

#include <criterion/criterion.h>

static PhysdWorld *world;

static void open_world(void) {
    world = world_plain();
    add_prop(world, prop_plain());
}

static void close_world(void) {
    physd_world_destroy(world);
}

TestSuite(driving, .init = open_world, .fini = close_world, .timeout = 60);

static PhysdBodyId add_rolling(Car car, float speed) {
    car.chassis.body.velocity = vec3(0.0f, 0.0f, -speed);
    return add_car(world, car);
}

Test(driving, the_springs_carry_the_weight_and_the_car_sleeps) {
    Car car = car_at(0, 0.3, 0);
    PhysdBodyId id = add_car(world, car);
    car.chassis.body.position.x = 10.0;
    EACH_WHEEL(car, wheel->spring_rate = wheel->damper_rate = PHYSD_UNSET);
    PhysdBodyId usual = add_car(world, car);
    cr_expect_eq(grounded(world, id), 0);
    run_ticks(world, 180);
    cr_expect(is_sleeping(world, id) && is_sleeping(world, usual));
    EXPECT_NEAR(position_of(world, id).y, CAR_RIDE_HEIGHT, 2e-4);
    EXPECT_NEAR(position_of(world, usual).y, CAR_HANGING_HEIGHT - 0.3 / 4.0, 2e-4);
    for (uint32_t i = 0; i < 4; i++) {
        PhysdWheelState wheel = physd_wheel_state(world, id, i);
        EXPECT_NEAR(wheel.suspension_impulse, CAR_MASS * GRAVITY * TICK / 4.0, 0.05);
        EXPECT_NEAR(wheel.center.y, CAR_RADIUS, 1e-4);
        cr_expect(wheel.contact && wheel.stop_impulse == 0.0f);
    }
    DRIVE(world, id, .throttle = 0.0f);
    cr_expect(is_sleeping(world, id), "controls that change nothing wake nothing");
    DRIVE(world, id, .throttle = 0.01f);
    run_ticks(world, 60);
    cr_expect(!is_sleeping(world, id) && speed_of(world, id) > 0.05f);
}

Test(driving, it_bounces_at_the_frequency_of_its_springs) {
    Car car = car_at(0, 0.05, 0);
    EACH_WHEEL(car, wheel->damper_rate = 0.0f);
    PhysdBodyId id = add_car(world, car);
    double crossings[5];
    double last = 0.05;
    for (int tick = 0, found = 0; found < 5; tick++) {
        cr_assert_lt(tick, 300);
        run_ticks(world, 1);
        double offset = position_of(world, id).y - CAR_RIDE_HEIGHT;
        if (last > 0.0 && offset <= 0.0) {
            crossings[found++] = TICK * (tick + last / (last - offset));
        }
        last = offset;
    }
    EXPECT_NEAR((crossings[4] - crossings[0]) / 4.0, 2.0 * PI * sqrt(CAR_MASS / (4.0 * CAR_SPRING)), 0.002);
}

Test(driving, a_weak_suspension_rests_on_its_stops) {
    Car car = car_at(0, 0, 0);
    EACH_WHEEL(car, wheel->max_suspension_force = 1000.0f);
    PhysdBodyId id = add_car(world, car);
    run_ticks(world, 180);
    EXPECT_NEAR(position_of(world, id).y, CAR_HANGING_HEIGHT - 0.3, 1e-3);
    double stops = 0.0;
    for (uint32_t i = 0; i < 4; i++) {
        stops += physd_wheel_state(world, id, i).stop_impulse;
    }
    EXPECT_NEAR(stops / TICK, CAR_MASS * GRAVITY - 4000.0, 20.0);
    cr_expect(is_sleeping(world, id));
}

Test(driving, torque_accelerates_it_to_its_top_speed_and_boost_past_it) {
    Car car = car_at(0, 0, 0);
    car.vehicle.tuning.top_speed = 15.0f;
    PhysdBodyId id = add_car(world, car);
    DRIVE(world, id, .throttle = 1.0f);
    run_ticks(world, 120);
    EXPECT_NEAR(speed_of(world, id), 2.0 * 4.0 * 300.0 / (CAR_RADIUS * CAR_MASS), 0.05);
    EXPECT_NEAR(physd_wheel_state(world, id, 0).spin, speed_of(world, id) / CAR_RADIUS, 0.1);
    cr_expect_gt(physd_wheel_state(world, id, 2).compression,
                 physd_wheel_state(world, id, 0).compression + 0.03f);
    run_ticks(world, 180);
    EXPECT_NEAR(speed_of(world, id), 15.0, 0.1);
    EXPECT_NEAR(position_of(world, id).x, 0.0, 0.02);
    DRIVE(world, id, .throttle = 1.0f, .boost = true);
    run_ticks(world, 120);
    EXPECT_NEAR(speed_of(world, id), 22.5, 0.1);
}

Test(driving, grip_limits_the_drive) {
    Car car = car_at(0, 0, 0);
    EACH_WHEEL(car, wheel->friction_slip = 0.08f); // 0.2 with the ground's 0.5
    car.vehicle.controls.throttle = 1.0f;
    PhysdBodyId id = add_car(world, car);
    run_ticks(world, 120);
    EXPECT_NEAR(speed_of(world, id), 2.0 * 0.2 * GRAVITY, 0.04);
    cr_expect(physd_wheel_state(world, id, 0).skid);
}

Test(driving, it_stops_in_the_distance_that_brakes_or_grip_allow) {
    Car car = car_at(0, 0, 0);
    car.vehicle.controls.brake = 1.0f;
    PhysdBodyId gripping = add_rolling(car, 20.0f);
    car.chassis.body.position.x = 10.0;
    car.vehicle.tuning.brake_torque = 210.0f;
    PhysdBodyId braking = add_rolling(car, 20.0f);
    car = car_at(20, 0, 0);
    PhysdBodyId coasting = add_rolling(car, 0.5f);
    run_ticks(world, 420);
    EXPECT_NEAR(-position_of(world, gripping).z, 400.0 / (2.0 * GRAVITY), 0.3);
    EXPECT_NEAR(position_of(world, gripping).x, 0.0, 0.05);
    EXPECT_NEAR(-position_of(world, braking).z,
                400.0 / (2.0 * (4.0 * 210.0 / (CAR_RADIUS * CAR_MASS) + 0.01 * GRAVITY)), 0.2);
    EXPECT_NEAR(-position_of(world, coasting).z, 0.25 / (2.0 * 0.01 * GRAVITY), 0.02);
    cr_expect(is_sleeping(world, gripping) && is_sleeping(world, braking) && is_sleeping(world, coasting));
}

Test(driving, throttle_pulled_back_brakes_and_then_reverses) {
    Car car = car_at(0, 0, 0);
    car.vehicle.controls.throttle = -1.0f;
    PhysdBodyId id = add_rolling(car, 15.0f);
    run_ticks(world, 60);
    EXPECT_NEAR(speed_of(world, id), 15.0 - GRAVITY, 0.3);
    run_ticks(world, 240);
    EXPECT_NEAR(speed_of(world, id), -12.5, 0.1);
}

Test(driving, it_turns_about_the_point_where_its_axles_meet) {
    Car car = car_at(0, 0, 0);
    car.vehicle.tuning.top_speed = 2.0f;
    car.vehicle.controls = (PhysdVehicleControls){.throttle = 0.2f, .steer = 0.5f};
    PhysdBodyId id = add_car(world, car);
    run_ticks(world, 300);
    PhysdVehicleState state = physd_vehicle_state(world, id);
    EXPECT_NEAR(state.steer_angle, 0.5 * 0.6 / (1.0 + state.speed * state.speed / 64.0), 1e-3);
    double radius = CAR_WHEELBASE / tan((double)state.steer_angle);
    EXPECT_NEAR(state.speed / -spin_of(world, id).y, radius, 0.01 * radius);
    EXPECT_NEAR(physd_wheel_state(world, id, 1).steer_angle, atan(CAR_WHEELBASE / (radius - 0.85)), 1e-4);
    cr_expect_gt(position_of(world, id).x, 1.0);
}

Test(driving, full_lock_at_top_speed_neither_rolls_nor_spins_it) {
    for (int layout = 0; layout < 3; layout++) {
        Car car = car_at(300.0 * layout, 0, 0);
        EACH_WHEEL(car, wheel->drives = layout == 0 || wheel->steers == (layout == 1));
        car.vehicle.controls = (PhysdVehicleControls){.throttle = 1.0f, .steer = 1.0f};
        PhysdBodyId id = add_rolling(car, 25.0f);
        double least_upright = 1.0, least_ahead = 1.0;
        for (int tick = 0; tick < 300; tick++) {
            run_ticks(world, 1);
            least_upright = fmin(least_upright, roof_of(world, id).y);
            least_ahead = fmin(least_ahead, speed_of(world, id) / vec3_length(velocity_of(world, id)));
        }
        cr_expect(least_upright > 0.98 && least_ahead > 0.95, "layout %d: %g, %g", layout, least_upright,
                  least_ahead);
        cr_expect_lt(spin_of(world, id).y, -0.2f);
    }
}

Test(driving, the_handbrake_locks_the_rear_wheels_and_swings_the_tail_out) {
    Car car = car_at(0, 0, 0);
    car.vehicle.controls = (PhysdVehicleControls){.steer = 0.5f, .handbrake = true};
    PhysdBodyId id = add_rolling(car, 15.0f);
    run_ticks(world, 10);
    PhysdWheelState rear = physd_wheel_state(world, id, 3);
    cr_expect(rear.spin == 0.0f && rear.skid && rear.slip > 13.0f);
    cr_expect_gt(physd_wheel_state(world, id, 0).spin, 13.0f / CAR_RADIUS);
    run_ticks(world, 50);
    cr_expect_lt(speed_of(world, id), 0.8f * vec3_length(velocity_of(world, id)));
}

Test(driving, wheels_take_their_own_torque_and_angle) {
    Car car = car_at(0, 0, 0);
    EACH_WHEEL(car, (wheel->steers = wheel->drives = false, wheel->motor_torque = 105.0f,
                     wheel->brake_torque = 1000.0f, wheel->steer_angle = 0.5f));
    PhysdBodyId id = add_car(world, car);
    run_ticks(world, 60);
    EXPECT_NEAR(velocity_of(world, id).x, 2.0 * sin(0.5), 0.03);
    EXPECT_NEAR(velocity_of(world, id).z, -2.0 * cos(0.5), 0.03);
    EXPECT_NEAR(physd_wheel_state(world, id, 0).steer_angle, 0.5, 1e-6);
}

static PhysdBodyId add_turned(Car car, Point axis, double angle) {
    car.chassis.body.rotation = physd_quat_from_axis_angle(axis, angle);
    return add_car(world, car);
}

Test(driving, it_is_levelled_in_the_air_unless_told_not_to_be) {
    Car car = car_at(0, 40, 0);
    PhysdBodyId level = add_turned(car, (Point){1, 0, 1}, 1.0);
    car.chassis.body.position.x = 10.0;
    car.vehicle.tuning.air_leveling = 0.0f;
    PhysdBodyId loose = add_turned(car, (Point){1, 0, 1}, 1.0);
    run_ticks(world, 120);
    EXPECT_NEAR(roof_of(world, level).y, 1.0, 1e-4);
    EXPECT_NEAR(roof_of(world, loose).y, cos(1.0), 1e-5);
    EXPECT_NEAR(position_of(world, level).y, 40.0 + CAR_RIDE_HEIGHT - 0.5 * GRAVITY * 4.0, 1e-3);
    EXPECT_NEAR(physd_vehicle_state(world, level).air_seconds, 2.0, 0.02);
}

Test(driving, it_recovers_from_its_roof_its_side_and_its_nose) {
    PhysdBodyId roof = add_turned(car_at(0, -0.4, 0), (Point){0, 0, 1}, PI);
    PhysdBodyId side = add_turned(car_at(10, 0.18, 0), (Point){0, 0, 1}, 0.5 * PI);
    PhysdBodyId nose = add_turned(car_at(20, 1.28, 0), (Point){1, 0, 0}, -0.5 * PI);
    Car car = car_at(30, -0.4, 0);
    car.vehicle.tuning.auto_recover = false;
    PhysdBodyId left = add_turned(car, (Point){0, 0, 1}, PI);
    run_ticks(world, 60);
    cr_expect(physd_vehicle_state(world, roof).upturned && physd_vehicle_state(world, side).upturned);
    run_ticks(world, 180);
    cr_expect(grounded(world, roof) == 4 && grounded(world, side) == 4 && grounded(world, nose) == 4);
    cr_expect(is_sleeping(world, left) &&
              physd_vehicle_state(world, left).hindrance == PHYSD_VEHICLE_UPTURNED);
    cr_assert(physd_vehicle_recover(world, left, NULL));
    run_ticks(world, 150);
    EXPECT_NEAR(position_of(world, left).y, CAR_RIDE_HEIGHT, 0.01);
    EXPECT_NEAR(roof_of(world, left).y, 1.0, 1e-3);
}

// Scaled so that each must do the same: 2 s at 2 m/s^2, and then stand at its ride height.
Test(driving, tick_rates_and_masses_change_nothing) {
    static const double rates[] = {10.0, 30.0, 240.0};
    static const float scales[] = {1e-6f, 1.0f, 1e9f};
    for (int i = 0; i < 9; i++) {
        PhysdSettings settings = physd_settings_default();
        settings.tick_rate = rates[i % 3];
        PhysdWorld *own = world_on(physd_isa_best(), settings);
        add_prop(own, prop_plain());
        Car car = car_at(0, 0, 0);
        float scale = scales[i / 3];
        car.chassis.body.mass *= scale;
        car.vehicle.tuning.motor_torque = 105.0f * scale;
        car.vehicle.controls.throttle = 1.0f;
        EACH_WHEEL(car, (wheel->spring_rate *= scale, wheel->damper_rate *= scale));
        PhysdBodyId id = add_car(own, car);
        run_ticks(own, (int)(2.0 * settings.tick_rate));
        EXPECT_NEAR(speed_of(own, id), 4.0, 0.05);
        DRIVE(own, id, .brake = 1.0f);
        run_ticks(own, (int)(4.0 * settings.tick_rate));
        EXPECT_NEAR(position_of(own, id).y, CAR_RIDE_HEIGHT, 1e-3);
        cr_expect(is_sleeping(own, id), "at %g Hz and %g kg", settings.tick_rate, car.chassis.body.mass);
        physd_world_destroy(own);
    }
}

Test(driving, springs_far_too_stiff_for_the_body_stay_calm) {
    Car car = car_at(0, 0.2, 0);
    car.chassis.body.mass = 0.01f;
    PhysdBodyId id = add_car(world, car);
    run_ticks(world, 120);
    EXPECT_NEAR(position_of(world, id).y, CAR_HANGING_HEIGHT, 1e-3);
    cr_expect(is_sleeping(world, id) && grounded(world, id) == 4);
}
