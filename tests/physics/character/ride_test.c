// Characters among bodies that move: platforms, seats, loose things and each other.
#include "tests/physics/character/walkers.h"
#include "tests/physics/joints/rig.h"

TestSuite(character_ride, .timeout = 60);

#define STILL vec3(0, 0, 0)

// Its top is at y = 0.
static Prop prop_platform(PhysdBodyType type, Vec3 velocity, float spin) {
    Prop prop = prop_moving(prop_typed(prop_box(0, -0.1, 0, vec3(10, 0.2f, 10)), type), velocity);
    prop.body.angular_velocity = vec3(0, spin, 0);
    prop.body.gravity_scale = 0;
    return prop_weighing(prop, 1e9f);
}

static Point place_on(const PhysdWorld *world, PhysdBodyId id, PhysdBodyId platform) {
    PhysdBodyDef def = physd_body_get(world, platform);
    return pose_unapply((Pose){def.position, def.rotation}, position_of(world, id));
}

Test(character_ride, a_turntable_keeps_its_radius_over_a_hundred_turns) {
    PhysdWorld *world = world_plain();
    PhysdBodyId table = add_prop(world, prop_platform(PHYSD_KINEMATIC, STILL, (float)(2 * PI)));
    PhysdBodyId id = add_walker(world, 4, 0, 0, STILL);
    Point start = place_on(world, id, table);
    Quat facing =
        quat_mul(quat_conjugate(physd_body_get(world, table).rotation), physd_body_get(world, id).rotation);
    run_ticks(world, 6000);
    EXPECT_NEAR(hypot(position_of(world, id).x, position_of(world, id).z), 4, 1e-6);
    EXPECT_NEAR(point_length(point_sub(place_on(world, id, table), start)), 0, 1e-6);
    EXPECT_NEAR(vec3_length(velocity_of(world, id)), 8 * PI, 1e-3);
    EXPECT_NEAR(fabsf(quat_dot(quat_mul(physd_body_get(world, table).rotation, facing),
                               physd_body_get(world, id).rotation)),
                1, 1e-5);
    physd_world_destroy(world);
}

Test(character_ride, lifts_carry_it_and_a_jump_comes_down_on_the_same_spot) {
    const Vec3 velocities[] = {{0, 3, 0}, {0, -8, 0}, {20, 1, -5}};
    for (int i = 0; i < 6; i++) {
        PhysdWorld *world = world_plain();
        PhysdBodyId lift = add_prop(world, prop_platform(i < 3 ? PHYSD_KINEMATIC : PHYSD_DYNAMIC, STILL, 0));
        PhysdBodyId id = add_walker(world, 1, 0, 0, STILL);
        run_ticks(world, 60);
        cr_expect_eq(physd_world_awake_count(world), i < 3 ? 0 : 2); // nothing holds the loose one up
        SET_BODY(world, lift, def.velocity = velocities[i % 3]);
        run_ticks(world, 200);
        EXPECT_NEAR(point_length(point_sub(place_on(world, id, lift), (Point){1, 1, 0})), 0, 1e-3);
        EXPECT_NEAR(vec3_length(vec3_sub(velocity_of(world, lift), velocities[i % 3])), 0, 1e-4);
        CONTROL(world, id, def.jump = true);
        run_ticks(world, 26);
        EXPECT_NEAR(place_on(world, id, lift).y, 1.9, 5e-3);
        run_ticks(world, 40);
        EXPECT_NEAR(point_length(point_sub(place_on(world, id, lift), (Point){1, 1, 0})), 0, 2e-3);
        EXPECT_NEAR(vec3_length(vec3_sub(velocity_of(world, lift), velocities[i % 3])), 0, 1e-4);
        physd_world_destroy(world);
    }
}

Test(character_ride, a_thin_wall_sweeps_it_off_a_fast_platform_and_a_moving_wall_shoves_it) {
    PhysdWorld *world = world_plain();
    PhysdBodyId belt = add_prop(world, prop_platform(PHYSD_KINEMATIC, STILL, 0));
    add_prop(world, prop_block(1, 1.01, 0.1, 3));
    PhysdBodyId id = add_walker(world, 0, 0, 0, STILL);
    run_ticks(world, 5);
    SET_BODY(world, belt, def.velocity.x = 60);
    run_ticks(world, 4);
    EXPECT_NEAR(position_of(world, id).x, 0.7, 1e-3);
    SET_BODY(world, belt, def.velocity.x = 0);
    add_prop(world, prop_moving(prop_typed(prop_box(0, 1, -1, vec3(1.9f, 1.9f, 0.2f)), PHYSD_KINEMATIC),
                                vec3(0, 0, 2)));
    run_ticks(world, 120);
    EXPECT_NEAR(position_of(world, id).z, 3.4, 1e-3);
    physd_world_destroy(world);
}

Test(character_ride, at_rest_it_is_not_awake_until_its_ground_or_its_way_changes) {
    PhysdWorld *world = world_with_floor();
    PhysdBodyId stage = add_prop(world, prop_block(-2, 9, 0, 1));
    PhysdBodyId door = add_prop(world, prop_block(1, 2, 1, 4));
    PhysdBodyId id = add_walker(world, 0, 1, 0, vec3(2, 0, 0));
    PhysdBodyId follower = add_walker(world, -1, 1, 0, vec3(2, 0, 0));
    run_ticks(world, 60);
    EXPECT_NEAR(position_of(world, follower).x, 0.1, 2e-3);
    cr_expect_eq(physd_world_awake_count(world), 0);
    remove_body(world, door);
    run_ticks(world, 60);
    EXPECT_NEAR(position_of(world, follower).x, 2.1, 0.04);
    CONTROL(world, id, def.move = STILL);
    run_ticks(world, 10);
    EXPECT_NEAR(position_of(world, id).x, 2.7, 2e-3);
    cr_expect_eq(physd_world_awake_count(world), 0);
    SET_BODY(world, stage, def.enabled = false);
    run_ticks(world, 60);
    EXPECT_NEAR(sole_of(world, id), 0, 1e-3);
    EXPECT_NEAR(sole_of(world, follower), 0, 1e-3);
    physd_world_destroy(world);
}

Test(character_ride, it_pushes_only_what_is_light_enough_and_only_if_asked) {
    const float limits[] = {0, 20, 20}, masses[] = {1, 10, 21};
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_with_floor();
        PhysdBodyId crate = add_prop(world, prop_weighing(prop_cube(1.5, 0.5, 0), masses[i]));
        PhysdBodyId id = add_walker(world, 0, 0, 0, vec3(1.5f, 0, 0));
        CONTROL(world, id, def.push_mass = limits[i]);
        run_ticks(world, 180);
        EXPECT_NEAR(position_of(world, crate).x - position_of(world, id).x, 0.8, 5e-3);
        EXPECT_NEAR(position_of(world, crate).x, i == 1 ? 5.1 : 1.5, i == 1 ? 0.2 : 1e-3);
        cr_expect_eq(physd_world_awake_count(world), i == 1 ? 2 : 0);
        physd_world_destroy(world);
    }
}

Test(character_ride, a_ball_bounces_off_it_and_its_weight_bears_on_what_it_stands_on) {
    PhysdWorld *world = world_plain();
    PhysdBodyId plank = add_prop(world, prop_weighing(prop_box(0, -0.1, 0, vec3(4, 0.2f, 1)), 30));
    PhysdJointId weld = rig_join(world, PHYSD_JOINT_FIXED, plank, THE_WORLD, (Point){0, -0.1, 0}, ALONG_Z);
    PhysdBodyId id = add_walker(world, 1.5, 0, 0, STILL);
    SET_BODY(world, id, def.mass = 70);
    run_ticks(world, 120);
    EXPECT_NEAR(rig_force(world, weld), 100 * GRAVITY, 2);
    EXPECT_NEAR(rig_torque(world, weld), 70 * GRAVITY * 1.5, 10);
    cr_expect_eq(physd_world_awake_count(world), 0);
    Point stood = position_of(world, id);
    PhysdBodyId ball =
        add_prop(world, prop_bouncing(prop_moving(prop_ball(1.5, 1.2, -1, 0.2f), vec3(0, 0, 6)), 0.5f));
    run_ticks(world, 12);
    EXPECT_NEAR(velocity_of(world, ball).z, -3, 0.05);
    EXPECT_NEAR(distance_from(world, id, stood), 0, 1e-3);
    physd_world_destroy(world);
}

Test(character_ride, a_heavier_body_shares_its_momentum_unless_a_wall_is_behind) {
    const float speeds[] = {2, 10, 60};
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_with_floor();
        PhysdBodyId id = add_walker(world, 0, 0, 0, STILL);
        SET_BODY(world, id, def.mass = 70);
        run_ticks(world, 5);
        PhysdBodyId crate = add_prop(
            world,
            prop_moving(prop_slick(prop_weighing(prop_cube(-0.8 - 1.5 * speeds[i] / 60, 0.5, 0), 1000)),
                        vec3(speeds[i], 0, 0)));
        PhysdWorld *walled = physd_world_copy(world);
        run_ticks(world, 2);
        double shared = speeds[i] * 1000 / 1070.0;
        EXPECT_NEAR(velocity_of(world, crate).x, shared, 0.002 * shared);
        run_ticks(world, 12); // in which its shoes brake both
        EXPECT_NEAR(velocity_of(world, crate).x, shared - 12 * 0.2 * 70 / 1070, 0.03);
        EXPECT_NEAR(position_of(world, id).x - position_of(world, crate).x, 0.8, 0.035);
        add_prop(walled, prop_block(0.35, 2, 0, 3));
        run_ticks(walled, 20);
        cr_expect(position_of(walled, id).x <= 0.05 && position_of(walled, crate).x < -0.7, "at %g m/s",
                  speeds[i]);
        physd_world_destroy(world);
        physd_world_destroy(walled);
    }
}

Test(character_ride, a_seat_holds_it_until_it_jumps_or_the_seat_goes) {
    PhysdWorld *world = world_with_floor();
    PhysdBodyId cart = add_prop(world, prop_slick(prop_cube(0, 0.5, 0)));
    PhysdBodyId id = add_walker(world, 5, 0, 0, vec3(0, 0, 3));
    cr_assert(physd_character_seat(world, id, &(PhysdSeat){cart, {0, 0.8f, 0}, QUAT_IDENTITY}, NULL));
    run_ticks(world, 60);
    cr_expect_eq(physd_world_awake_count(world), 0);
    SET_BODY(world, cart, (def.sleeping = false, def.velocity.x = 4, def.angular_velocity.y = 1));
    run_ticks(world, 60);
    EXPECT_NEAR(position_of(world, cart).x, 4, 1e-3);
    EXPECT_NEAR(point_length(point_sub(place_on(world, id, cart), (Point){0, 0.8, 0})), 0, 1e-6);
    PhysdWorld *fork = physd_world_copy(world);
    CONTROL(world, id, (def.jump = true, def.move = STILL));
    run_ticks(world, 20);
    EXPECT_NEAR(velocity_of(world, id).x, 4, 1e-3);
    EXPECT_NEAR(velocity_of(world, cart).x, 4, 1e-3);
    cr_expect_gt(sole_of(world, id), 1.2);
    remove_body(fork, cart);
    cr_expect_gt(run_until_mode(fork, id, PHYSD_CHARACTER_GROUNDED, 30), 0);
    physd_world_destroy(world);
    physd_world_destroy(fork);
}
