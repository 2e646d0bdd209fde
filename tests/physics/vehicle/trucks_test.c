// The trucks of the Zero engine's physics manual: a monster truck, and four whose shells dent in a crash.
#include "tests/physics/soft/jellies.h"
#include "tests/physics/vehicle/cars.h"

#include <criterion/criterion.h>

TestSuite(trucks, .timeout = 60);

#define MONSTER_RIDE_HEIGHT (1.4 - 2000.0 * GRAVITY / (4.0 * 25000.0))
#define DEGREE (PI / 180.0)

static Car monster_at(double y, double z) {
    PhysdWheel wheel = physd_wheel_default();
    wheel.radius = wheel.suspension_distance = 0.8f;
    wheel.spring_rate = 25000.0f;
    wheel.damper_rate = 5000.0f;
    wheel.max_suspension_force = 40000.0f;
    Car truck =
        car_built(prop_weighing(prop_box(0, y + MONSTER_RIDE_HEIGHT, z, vec3(2.6f, 0.8f, 4.4f)), 2000.0f),
                  vec3(1.5f, -0.2f, 1.7f), wheel);
    truck.vehicle.tuning.motor_torque = 4000.0f;
    return truck;
}

static bool is_on_stops(const PhysdWorld *world, PhysdBodyId id, uint32_t first) {
    return physd_wheel_state(world, id, first).stop_impulse > 0.0f &&
           physd_wheel_state(world, id, first + 1).stop_impulse > 0.0f;
}

typedef struct Jump {
    double speed, rise, free_rise; // as it leaves, what it then rises, and what a free body would
    double length, pitch;
} Jump;

// At the manual's 30 ticks a second. It gives no run-up, so this one reaches the lip at the speed that it
// states. Leaves the truck as it lands.
static Jump jump(PhysdWorld **made, PhysdBodyId *truck, double sunk, double run_up) {
    PhysdSettings settings = physd_settings_default();
    settings.tick_rate = 30.0;
    PhysdWorld *world = *made = world_on(physd_isa_best(), settings);
    add_prop(world, prop_plain());
    const double slope = 18.0 * DEGREE, lip_y = 12.0 * sin(slope), lip_z = -12.0 * cos(slope);
    Prop ramp = prop_typed(prop_box(0, 0.5 * lip_y - 0.1 * cos(slope) - sunk, 0.5 * lip_z - 0.1 * sin(slope),
                                    vec3(8.0f, 0.2f, 12.0f)),
                           PHYSD_STATIC);
    ramp.body.rotation = physd_quat_from_axis_angle((Point){1, 0, 0}, slope);
    add_prop(world, ramp);
    PhysdBodyId id = *truck = add_car(world, monster_at(0, run_up));
    DRIVE(world, id, .throttle = 1.0f);
    for (int tick = 0; grounded(world, id) > 0; tick++) {
        cr_assert_lt(tick, 150);
        run_ticks(world, 1);
    }
    Point start = position_of(world, id);
    Vec3 launch = velocity_of(world, id);
    Jump jump = {.speed = vec3_length(launch),
                 .free_rise = start.y - MONSTER_RIDE_HEIGHT + launch.y * launch.y / (2.0 * GRAVITY)};
    while (grounded(world, id) == 0) {
        jump.rise = fmax(jump.rise, position_of(world, id).y - MONSTER_RIDE_HEIGHT);
        jump.pitch = asin((double)roof_of(world, id).z);
        run_ticks(world, 1);
    }
    jump.length = start.z - position_of(world, id).z;
    return jump;
}

Test(trucks, the_monster_truck_jumps_a_ramp_and_lands_on_its_rear_stops) {
    PhysdWorld *world;
    PhysdBodyId id;
    Jump flight = jump(&world, &id, 0.0, 13.0);
    EXPECT_NEAR(flight.speed, 17.0, 0.5);
    EXPECT_NEAR(flight.rise, flight.free_rise, 0.01);
    EXPECT_NEAR(flight.pitch / DEGREE, 16.0, 1.0);
    cr_expect(physd_wheel_state(world, id, 2).contact && !physd_wheel_state(world, id, 0).contact);
    bool stopped = false;
    for (int tick = 0; tick < 75; tick++) {
        run_ticks(world, 1);
        stopped |= is_on_stops(world, id, 2);
        cr_assert_eq(physd_body_state(world, id).touching, 0);
    }
    cr_expect(stopped && grounded(world, id) == 4);
    EXPECT_NEAR(speed_of(world, id), 25.0, 0.3);
    EXPECT_NEAR(position_of(world, id).x, 0.0, 0.5);
    physd_world_destroy(world);
}

// With all 12 m of the ramp above ground, anything that leaves along it at 17 m/s rises 3.7 + 1.4 m, so the
// manual's, with a rise of 4.8 m, has a lower lip. The depth here is fitted to that rise; the length is not.
Test(trucks, the_monster_truck_flies_22_m_from_a_lip_that_lifts_it_4_8_m) {
    PhysdWorld *world;
    PhysdBodyId id;
    Jump flight = jump(&world, &id, 0.55, 11.5);
    EXPECT_NEAR(flight.speed, 17.0, 0.5);
    EXPECT_NEAR(flight.rise, 4.8, 0.1);
    EXPECT_NEAR(flight.length, 22.0, 1.0);
    physd_world_destroy(world);
}

Test(trucks, the_monster_truck_lands_a_12_m_drop_on_its_stops) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_plain());
    PhysdBodyId id = add_car(world, monster_at(12, 0));
    double fastest = 0.0, clearance = INFINITY, lowest_tyre = INFINITY;
    bool stopped = false;
    for (int tick = 0; tick < 360; tick++) {
        run_ticks(world, 1);
        fastest = fmax(fastest, -velocity_of(world, id).y);
        clearance = fmin(clearance, physd_body_state(world, id).bounds_min.y);
        lowest_tyre = fmin(lowest_tyre, physd_wheel_state(world, id, 0).point.y);
        stopped |= is_on_stops(world, id, 0) && is_on_stops(world, id, 2);
    }
    EXPECT_NEAR(fastest, 15.0, 0.4);
    EXPECT_NEAR(clearance, 0.2, 0.02);
    EXPECT_NEAR(lowest_tyre, 0.0, 0.005);
    cr_expect(stopped && grounded(world, id) == 4);
    EXPECT_NEAR(distance_from(world, id, (Point){0, MONSTER_RIDE_HEIGHT, 0}), 0.0, 0.01);
    physd_world_destroy(world);
}

// The manual's meet after about 35 ticks of 1/30 s, which takes twice the grip of the default tyre.
Test(trucks, four_trucks_dent_their_shells_in_a_crash) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_plain());
    PhysdBodyId trucks[4], shells[4];
    for (int i = 0; i < 4; i++) {
        Quat facing = physd_quat_from_axis_angle((Point){0, 1, 0}, 0.5 * PI * i);
        Point place = quat_rotate_point(facing, (Point){0, 0, 14});
        Car truck = car_at(place.x, 0, place.z);
        Jelly shell =
            jelly_of(PHYSD_SOFT_BOX, place.x, CAR_RIDE_HEIGHT + 0.8, place.z, vec3(1.8f, 0.8f, 4.0f));
        truck.chassis.body.rotation = shell.prop.body.rotation = facing;
        truck.vehicle.tuning.motor_torque = 1500.0f;
        truck.vehicle.controls.throttle = 1.0f;
        EACH_WHEEL(truck, wheel->friction_slip = 8.0f);
        shell.prop.body.mass = 40.0f;
        shell.soft.resolution = 8;
        shell.soft.stiffness = 20000.0f;
        shell.soft.plastic_yield = 0.02f;
        trucks[i] = add_car(world, truck);
        shells[i] = add_jelly(world, shell);
        hold_region(world, shells[i], region_face(1, -1.0), trucks[i]);
        cr_assert(physd_body_set_ignored(world, shells[i], &trucks[i], 1, NULL));
    }
    cr_assert_eq(physd_soft_state(world, shells[0]).particle_count, 64);
    int ticks = 0;
    for (; position_of(world, trucks[0]).z > 3.3 && ticks < 150; ticks++) {
        run_ticks(world, 1);
    }
    EXPECT_NEAR(ticks / 60.0, 35 / 30.0, 0.1);
    for (int i = 0; i < 4; i++) {
        cr_expect_lt(physd_soft_state(world, shells[i]).plastic, 0.005f, "driving dents nothing");
        DRIVE(world, trucks[i], .throttle = 0.0f);
    }
    run_ticks(world, 150);
    // The manual has 0.11 to 0.14 m. Four corners that meet at once are chaotic: small changes to this set-up
    // give 0.12 to 0.20 m, so it is their mean that is held to within half of the manual's.
    double mean = 0.0;
    for (int i = 0; i < 4; i++) {
        float dent = physd_soft_state(world, shells[i]).plastic;
        mean += dent / 4.0;
        cr_expect(dent > 0.04f && dent < 0.35f, "shell %d kept %g m", i, dent);
        EXPECT_NEAR(distance_from(world, shells[i], position_of(world, trucks[i])), 0.8, 0.1);
        cr_expect_eq(grounded(world, trucks[i]), 4);
    }
    EXPECT_NEAR(mean, 0.125, 0.0625);
    physd_world_destroy(world);
}
