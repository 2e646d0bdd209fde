// A car and what it stands on: slopes, decks, lifts, light bodies, and ground that changes while it sleeps.
#include "tests/physics/soft/jellies.h"
#include "tests/physics/vehicle/cars.h"

#include <criterion/criterion.h>

static PhysdWorld *world;

static void open_world(void) {
    world = world_plain();
}

static void close_world(void) {
    physd_world_destroy(world);
}

TestSuite(wheel_ground, .init = open_world, .fini = close_world, .timeout = 60);

// Its top is at y.
static Prop prop_deck(double y, PhysdBodyType type) {
    return prop_typed(prop_box(0, y - 0.1, 0, vec3(30.0f, 0.2f, 30.0f)), type);
}

static Car car_braked(double x, double y, double z) {
    Car car = car_at(x, y, z);
    car.vehicle.controls.brake = 1.0f;
    return car;
}

static PhysdBodyId add_on_slope(Car car, double slope, double heading) {
    car.chassis = prop_tilted(car.chassis, slope);
    car.chassis.body.rotation =
        quat_mul(car.chassis.body.rotation, physd_quat_from_axis_angle((Point){0, 1, 0}, heading));
    car.chassis.body.can_sleep = false;
    return add_car(world, car);
}

Test(wheel_ground, a_braked_car_holds_on_a_slope_and_a_free_one_rolls) {
    const double slope = 0.45;
    add_prop(world, prop_tilted(prop_plain(), slope));
    PhysdBodyId ids[4];
    Point parked[4];
    for (int i = 0; i < 3; i++) {
        ids[i] = add_on_slope(car_braked(0, 0, 10.0 * i), slope, 0.25 * PI * i);
    }
    Car car = car_at(0, 0, 30);
    car.vehicle.controls.handbrake = true;
    ids[3] = add_on_slope(car, slope, -0.5 * PI);
    PhysdBodyId rolling = add_on_slope(car_at(0, 0, 40), slope, 0.5 * PI);
    run_ticks(world, 240);
    EXPECT_NEAR(speed_of(world, rolling), 4.0 * GRAVITY * (sin(slope) - 0.01 * cos(slope)), 0.05);
    remove_body(world, rolling);
    for (int i = 0; i < 4; i++) {
        parked[i] = position_of(world, ids[i]);
    }
    run_ticks(world, 3600);
    for (int i = 0; i < 4; i++) {
        EXPECT_NEAR(distance_from(world, ids[i], parked[i]), 0.0, 1e-4);
    }
}

Test(wheel_ground, a_floating_deck_is_pushed_back_with_the_momentum_that_the_car_gains) {
    add_prop(world, prop_slick(prop_plain()));
    PhysdBodyId deck = add_prop(world, prop_weighing(prop_deck(0.2, PHYSD_DYNAMIC), 1200.0f));
    Car car = car_at(0, 0.2, 8);
    car.vehicle.controls = (PhysdVehicleControls){.throttle = 0.5f, .steer = 0.1f};
    PhysdBodyId id = add_car(world, car);
    run_ticks(world, 120);
    cr_expect_lt(velocity_of(world, id).z, -5.0f);
    EXPECT_NEAR(velocity_of(world, deck).z, -0.5 * velocity_of(world, id).z, 1e-3);
    EXPECT_NEAR(velocity_of(world, deck).x, -0.5 * velocity_of(world, id).x, 1e-3);
    DRIVE(world, id, .brake = 1.0f);
    run_ticks(world, 180);
    EXPECT_NEAR(vec3_length(velocity_of(world, deck)), 0.0, 5e-3);
}

Test(wheel_ground, a_parked_car_weighs_on_the_car_that_carries_it) {
    add_prop(world, prop_plain());
    PhysdBodyId lower = add_car(world, car_braked(0, 0, 0));
    PhysdBodyId upper = add_car(world, car_braked(0, CAR_RIDE_HEIGHT + 0.3, 0));
    run_ticks(world, 400);
    EXPECT_NEAR(position_of(world, lower).y,
                CAR_HANGING_HEIGHT - 2.0 * (CAR_HANGING_HEIGHT - CAR_RIDE_HEIGHT), 1e-3);
    cr_assert(is_sleeping(world, lower) && is_sleeping(world, upper));
    DRIVE(world, lower, .throttle = 0.3f);
    run_ticks(world, 120);
    EXPECT_NEAR(speed_of(world, lower), 2.0 * 0.3 * 4.0 * 300.0 / (CAR_RADIUS * 2.0 * CAR_MASS), 0.03);
    EXPECT_NEAR(physd_vehicle_state(world, upper).ground_speed, 0.0, 0.02);
}

Test(wheel_ground, it_rides_a_lift_that_starts_while_it_sleeps) {
    PhysdBodyId lift = add_prop(world, prop_deck(0.0, PHYSD_KINEMATIC));
    PhysdBodyId id = add_car(world, car_braked(0, 0, 0));
    run_ticks(world, 60);
    cr_assert(is_sleeping(world, id));
    SET_BODY(world, lift, def.velocity = vec3(0.5f, -0.5f, 0.5f));
    run_ticks(world, 240);
    Point offset = point_sub(position_of(world, id), position_of(world, lift));
    EXPECT_NEAR(offset.y, CAR_RIDE_HEIGHT + 0.1, 1e-3);
    run_ticks(world, 600);
    EXPECT_NEAR(distance_from(world, id, point_add(position_of(world, lift), offset)), 0.0, 1e-3);
    EXPECT_NEAR(physd_vehicle_state(world, id).ground_speed, 0.0, 1e-3);
    EXPECT_NEAR(physd_wheel_state(world, id, 0).spin, 0.0, 1e-3);
}

Test(wheel_ground, it_rides_a_turntable) {
    Prop table = prop_deck(0.0, PHYSD_KINEMATIC);
    table.body.angular_velocity = vec3(0.0f, 0.5f, 0.0f);
    PhysdBodyId ground = add_prop(world, table);
    PhysdBodyId id = add_car(world, car_braked(6, 0, 0));
    run_ticks(world, 240);
    Point before = quat_unrotate_point(physd_body_get(world, ground).rotation, position_of(world, id));
    run_ticks(world, 1200);
    Point after = quat_unrotate_point(physd_body_get(world, ground).rotation, position_of(world, id));
    EXPECT_NEAR(point_length(point_sub(after, before)), 0.0, 0.01);
}

Test(wheel_ground, a_sleeping_car_wakes_when_its_ground_goes_or_more_comes) {
    for (int change = 0; change < 5; change++) {
        PhysdBodyId ground = add_prop(world, prop_deck(0.0, PHYSD_STATIC));
        PhysdBodyId id = add_car(world, car_at(0, 0, 0));
        run_ticks(world, 60);
        cr_assert(is_sleeping(world, id));
        if (change == 0) {
            remove_body(world, ground);
            cr_expect_eq(grounded(world, id), 0);
            ground = add_prop(world, prop_deck(-50.0, PHYSD_STATIC));
        } else if (change == 1) {
            SET_BODY(world, ground, def.enabled = false);
        } else if (change == 2) {
            SET_COLLIDER(world, ground, collider.mask = 0);
        } else if (change == 3) {
            cr_assert(physd_body_set_ignored(world, ground, &id, 1, NULL));
        } else {
            add_prop(world, prop_deck(0.1, PHYSD_KINEMATIC));
        }
        run_ticks(world, 60);
        EXPECT_NEAR(position_of(world, id).y - CAR_RIDE_HEIGHT, change < 4 ? -0.5 * GRAVITY : 0.1, 0.005);
        remove_body(world, id);
        remove_body(world, ground);
    }
}

Test(wheel_ground, it_drives_through_triggers_and_over_light_bodies) {
    add_prop(world, prop_plain());
    Prop zone = prop_typed(prop_box(0, 0.1, -4, vec3(4.0f, 0.2f, 2.0f)), PHYSD_STATIC);
    zone.collider.trigger = true;
    add_prop(world, zone);
    Prop tile = prop_weighing(prop_box(0.85, 0.05, -10, vec3(0.5f, 0.1f, 0.5f)), 0.5f);
    tile.body.sleeping = true;
    PhysdBodyId crate = add_prop(world, tile);
    Car car = car_at(0, 0, 0);
    car.vehicle.tuning.top_speed = 4.0f;
    car.vehicle.controls.throttle = 1.0f;
    PhysdBodyId id = add_car(world, car);
    double fastest = 0.0;
    int ticks_on_crate = 0;
    for (int tick = 0; tick < 300; tick++) {
        run_ticks(world, 1);
        PhysdWheelState wheel = physd_wheel_state(world, id, 1);
        ticks_on_crate += wheel.contact && wheel.ground.index == crate.index;
        cr_assert(position_of(world, id).z < -8.0 || wheel.center.y < CAR_RADIUS + 0.01);
        fastest = fmax(fastest, vec3_length(velocity_of(world, crate)));
    }
    cr_expect(ticks_on_crate > 2 && fastest < 4.0, "%d ticks, %g m/s", ticks_on_crate, fastest);
    cr_expect_lt(position_of(world, id).z, -17.0);
    EXPECT_NEAR(position_of(world, crate).y, 0.05, 0.005);
}

Test(wheel_ground, a_light_mat_that_the_floor_holds_passes_the_grip_on) {
    add_prop(world, prop_plain());
    PhysdBodyId mat = add_prop(world, prop_weighing(prop_box(0, 0.05, 0, vec3(3.0f, 0.1f, 12.0f)), 5.0f));
    PhysdBodyId id = add_car(world, car_at(0, 0.1, 3));
    run_ticks(world, 60);
    DRIVE(world, id, .throttle = 0.5f);
    run_ticks(world, 60);
    EXPECT_NEAR(speed_of(world, id), 0.5 * 4.0 * 300.0 / (CAR_RADIUS * CAR_MASS), 0.1);
    EXPECT_NEAR(position_of(world, mat).z, 0.0, 0.05);
}

Test(wheel_ground, it_pushes_a_soft_body_back_as_a_whole) {
    add_prop(world, prop_slick(prop_plain()));
    Jelly jelly = jelly_of(PHYSD_SOFT_BOX, 0, 0.5, 0, vec3(6.0f, 1.0f, 10.0f));
    jelly.soft.resolution = 4;
    jelly.soft.stiffness = 2e5f;
    jelly.prop.body.mass = 1200.0f;
    PhysdBodyId raft = add_jelly(world, jelly);
    PhysdBodyId id = add_car(world, car_at(0, 1.0, 2));
    run_ticks(world, 60);
    DRIVE(world, id, .throttle = 0.3f);
    run_ticks(world, 60);
    cr_expect(grounded(world, id) == 4 && velocity_of(world, id).z < -1.5f);
    EXPECT_NEAR(velocity_of(world, raft).z, -0.5 * velocity_of(world, id).z, 0.02);
}
