// Assemblies that are hard on a solver: heavy loads on light links, fast wheels, long arms.
#include "tests/physics/joints/rig.h"

TestSuite(joint_structures, .timeout = 60);

// Links of 0.5 m from the origin along a direction. Returns the last.
static PhysdBodyId hang_chain(PhysdWorld *world, int links, Point direction, double last_mass) {
    PhysdBodyId before = THE_WORLD;
    for (int i = 0; i < links; i++) {
        PhysdBodyId link =
            rig_ball(world, point_scale(direction, 0.5 * i + 0.25), 0.2, i == links - 1 ? last_mass : 1.0);
        rig_join(world, PHYSD_JOINT_BALL, link, before, point_scale(direction, 0.5 * i), direction);
        before = link;
    }
    return before;
}

Test(joint_structures, a_wrecking_ball_neither_stretches_its_chain_nor_gains_energy) {
    for (int mass = 1; mass <= 1000; mass *= 10) {
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId ball = hang_chain(world, 10, ALONG_X, mass);
        double longest = 0.0;
        double most_energy = 0.0;
        for (int tick = 0; tick < 600; tick++) {
            run_ticks(world, 1);
            longest = fmax(longest, point_length(position_of(world, ball)));
            most_energy = fmax(most_energy, rig_energy(world));
        }
        double drop_energy = GRAVITY * (4.75 * mass + 20.25);
        cr_expect(longest < 4.75 * 1.02, "%d kg stretches it to %g m", mass, longest);
        cr_expect(most_energy < 0.01 * drop_energy, "%d kg gains %g J", mass, most_energy);
        cr_expect(mass < 100 || rig_energy(world) > -0.1 * drop_energy, "%d kg loses %g J of %g", mass,
                  -rig_energy(world), drop_energy);
    }
}

Test(joint_structures, a_hanging_chain_falls_asleep_carrying_its_weight) {
    for (int mass = 1; mass <= 100; mass *= 10) {
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId last = hang_chain(world, 25, (Point){0.0, -1.0, 0.0}, mass);
        run_ticks(world, 300);
        cr_expect(is_sleeping(world, last), "under %d kg", mass);
        EXPECT_NEAR(position_of(world, last).y, -12.25, 0.01 * 12.25);
        EXPECT_NEAR(rig_force(world, physd_joint_from(world, 0)) / ((24 + mass) * GRAVITY), 1.0, 0.01);
    }
}

// Cubes welded in a row from the origin. Returns the last.
static PhysdBodyId weld_row(PhysdWorld *world, int count, Point direction, double last_mass) {
    PhysdBodyId before = THE_WORLD;
    for (int i = 0; i < count; i++) {
        PhysdBodyId cube = rig_cube(world, point_scale(direction, i + 0.5), i == count - 1 ? last_mass : 1.0);
        rig_join(world, PHYSD_JOINT_FIXED, cube, before, point_scale(direction, i), direction);
        before = cube;
    }
    return before;
}

Test(joint_structures, a_welded_tower_stands_under_a_heavy_top) {
    for (int mass = 1; mass <= 1000; mass *= 10) {
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId top = weld_row(world, 10, ALONG_Y, mass);
        SET_BODY(world, top, def.velocity.x = 0.1f);
        double furthest = 0.0;
        for (int tick = 0; tick < 900; tick++) {
            run_ticks(world, 1);
            furthest =
                fmax(furthest, point_length(point_sub(position_of(world, top), (Point){0.0, 9.5, 0.0})));
        }
        cr_expect(furthest < 0.1, "under %d kg it moves %g m", mass, furthest);
    }
}

Test(joint_structures, a_welded_cantilever_barely_droops) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId tip = weld_row(world, 10, ALONG_X, 1.0);
    run_ticks(world, 900);
    EXPECT_NEAR(position_of(world, tip).y, 0.0, 0.03);
    EXPECT_NEAR(rig_torque(world, physd_joint_from(world, 0)), 50.0 * GRAVITY, 10.0);
    cr_expect(is_sleeping(world, tip));
}

static PhysdBodyId add_wheel(PhysdWorld *world, Point position, double mass) {
    PhysdBodyId wheel =
        rig_body(world, (PhysdShape){.kind = PHYSD_CYLINDER, .radius = 0.4f, .height = 0.2f}, position, mass);
    SET_BODY(world, wheel, def.rotation = physd_quat_from_axis_angle(ALONG_X, 0.5 * PI));
    return wheel;
}

Test(joint_structures, a_fast_wheel_stays_on_its_hinge_whichever_end_it_is) {
    for (int end = 0; end < 2; end++) {
        for (int speed = 100; speed <= 1000; speed += 450) {
            PhysdWorld *world = rig_world(GRAVITY);
            PhysdBodyId bodies[2] = {add_wheel(world, ALONG_Z, 10.0), rig_cube(world, ORIGIN, 0.0)};
            PhysdJointId axle =
                rig_join(world, PHYSD_JOINT_HINGE, bodies[end], bodies[1 - end], ORIGIN, ALONG_Z);
            SET_BODY(world, bodies[0], def.angular_velocity = vec3(1.0f, 0.0f, (float)speed));
            run_ticks(world, 600);
            EXPECT_NEAR(fabsf(rig_axis(world, axle, 0).speed) / (double)speed, 1.0, 1e-3);
            EXPECT_NEAR(physd_joint_state(world, axle).misalignment, 0.0, 1e-3);
            EXPECT_NEAR(physd_joint_state(world, axle).separation, 0.0, 1e-3);
        }
    }
}

Test(joint_structures, a_gyroscope_precesses) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId wheel = add_wheel(world, (Point){0.0, 0.0, 0.3}, 10.0);
    rig_join(world, PHYSD_JOINT_BALL, wheel, THE_WORLD, ORIGIN, ALONG_Z);
    double rate = GRAVITY * 0.3 / (0.5 * 0.4 * 0.4 * 60.0);
    SET_BODY(world, wheel,
             (def.angular_velocity = vec3(0.0f, (float)rate, 60.0f), def.velocity.x = (float)(0.3 * rate)));
    double energy = rig_energy(world);
    run_ticks(world, 240);
    Point position = position_of(world, wheel);
    EXPECT_NEAR(atan2(position.x, position.z), 4.0 * rate, 0.05);
    EXPECT_NEAR(rig_energy(world) / energy, 0.9975,
                0.0025); // what it loses, in proportion to the substep, makes it sink
}

Test(joint_structures, a_cart_drives_straight_at_the_speed_of_its_wheels) {
    PhysdWorld *world = rig_world(GRAVITY);
    rig_body(world, (PhysdShape){.kind = PHYSD_BOX, .size = {400.0f, 1.0f, 400.0f}}, (Point){0.0, -0.5, 0.0},
             0.0);
    PhysdShape deck = {.kind = PHYSD_BOX, .size = {3.0f, 0.3f, 1.5f}};
    PhysdBodyId cart = rig_body(world, deck, (Point){-150.0, 0.5, 0.0}, 800.0);
    PhysdJointId axle;
    for (int i = 0; i < 4; i++) {
        Point hub = {i < 2 ? -151.2 : -148.8, 0.4, i % 2 ? 0.9 : -0.9};
        axle = rig_join(world, PHYSD_JOINT_HINGE, add_wheel(world, hub, 15.0), cart, hub, ALONG_Z);
        SET_JOINT(world, axle, def.axes[0].motor = (PhysdMotor){PHYSD_MOTOR_SPEED, -60.0f, 0.0, 300.0f});
    }
    run_ticks(world, 720);
    EXPECT_NEAR(rig_velocity(world, cart).x, 24.0, 0.2);
    EXPECT_NEAR(position_of(world, cart).y, 0.5, 0.01);
    EXPECT_NEAR(position_of(world, cart).z, 0.0, 1.0);
    EXPECT_NEAR(physd_joint_state(world, axle).misalignment, 0.0, 5e-3);
}

Test(joint_structures, an_arm_of_servos_lifts_a_load_and_settles) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId before = THE_WORLD;
    PhysdJointId joints[4];
    for (int i = 0; i < 4; i++) {
        PhysdShape bar = {.kind = PHYSD_BOX, .size = {1.0f, 0.15f, 0.15f}};
        PhysdBodyId link = rig_body(world, bar, (Point){i + 0.5, 0.0, 0.0}, i == 3 ? 10.0 : 2.0);
        joints[i] = rig_join(world, PHYSD_JOINT_HINGE, link, before, (Point){i, 0.0, 0.0},
                             i == 2 ? ALONG_Y : ALONG_Z);
        SET_JOINT(world, joints[i], def.axes[0].motor = (PhysdMotor){PHYSD_MOTOR_TARGET, 1.0f, 0.4, 2000.0f});
        before = link;
    }
    run_ticks(world, 480);
    for (int i = 0; i < 4; i++) {
        EXPECT_NEAR(rig_axis(world, joints[i], 0).position, 0.4, 2e-3);
    }
    cr_expect(is_sleeping(world, before));
}

Test(joint_structures, a_hub_with_more_joints_than_colours_holds_them_all) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId hub = rig_cube(world, ORIGIN, 100.0);
    PhysdJointId root = rig_join(world, PHYSD_JOINT_FIXED, hub, THE_WORLD, ORIGIN, ALONG_Y);
    for (int i = 0; i < 100; i++) {
        Point anchor = {cos(0.02 * PI * i), 0.0, sin(0.02 * PI * i)};
        rig_join(world, PHYSD_JOINT_BALL, rig_ball(world, (Point){anchor.x, -0.1, anchor.z}, 0.02, 1.0), hub,
                 anchor, ALONG_Y);
    }
    run_ticks(world, 60);
    EXPECT_NEAR(rig_force(world, root), 200.0 * GRAVITY, 1.0);
}

Test(joint_structures, a_chain_far_from_the_origin_moves_as_one_at_it) {
    Point ends[2];
    for (int far = 0; far < 2; far++) {
        PhysdWorld *world = rig_world(GRAVITY);
        Point root = {far * 5e5, 0.0, far * -5e5};
        PhysdBodyId link = THE_WORLD;
        for (int i = 0; i < 3; i++) {
            PhysdBodyId next = rig_ball(world, point_add_scaled(root, ALONG_X, i + 0.5), 0.2, 1.0);
            rig_join(world, PHYSD_JOINT_HINGE, next, link, point_add_scaled(root, ALONG_X, i), ALONG_Z);
            link = next;
        }
        run_ticks(world, 60);
        ends[far] = point_sub(position_of(world, link), root);
    }
    EXPECT_NEAR(point_length(point_sub(ends[0], ends[1])), 0.0, 1e-4);
}
