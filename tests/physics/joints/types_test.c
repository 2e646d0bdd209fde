// Each type of joint against a closed form.
#include "tests/physics/joints/rig.h"

TestSuite(joint_types, .timeout = 60);

typedef struct Swing {
    double period, amplitude;
} Swing;

// From the times at which x falls through zero, over ten swings.
static Swing watch_swing(PhysdWorld *world, PhysdBodyId bob) {
    double crossings[11];
    Swing swing = {0};
    for (int tick = 0, count = 0; count < 11; tick++) {
        cr_assert(tick < 20000, "it has stopped swinging");
        double before = position_of(world, bob).x;
        run_ticks(world, 1);
        double after = position_of(world, bob).x;
        if (before > 0.0 && after <= 0.0) {
            crossings[count++] = (tick + before / (before - after)) * TICK;
        }
        swing.amplitude = count == 10 ? fmax(swing.amplitude, after) : swing.amplitude;
    }
    swing.period = (crossings[10] - crossings[0]) / 10.0;
    return swing;
}

// By the arithmetic-geometric mean, which is exact at any amplitude.
static double pendulum_period(double length, double angle) {
    double arithmetic = 1.0;
    double geometric = cos(0.5 * angle);
    for (int i = 0; i < 8; i++) {
        double mean = 0.5 * (arithmetic + geometric);
        geometric = sqrt(arithmetic * geometric);
        arithmetic = mean;
    }
    return 2.0 * PI * sqrt(length / GRAVITY) / arithmetic;
}

static void check_pendulum(PhysdJointType type, double length, double radius, double angle) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId bob = rig_ball(world, (Point){length * sin(angle), -length * cos(angle), 0.0}, radius, 1.0);
    double equivalent = length;
    if (physd_joint_kind(type)->has_length) {
        rig_tether(world, type, bob, length);
    } else {
        rig_join(world, type, bob, THE_WORLD, ORIGIN, type == PHYSD_JOINT_UNIVERSAL ? ALONG_Y : ALONG_Z);
        equivalent += 0.4 * radius * radius / length;
    }
    Swing swing = watch_swing(world, bob);
    const char *name = physd_joint_kind(type)->name;
    cr_expect(fabs(swing.period / pendulum_period(equivalent, angle) - 1.0) < 1e-3, "%s: period %g, not %g",
              name, swing.period, pendulum_period(equivalent, angle));
    cr_expect(fabs(swing.amplitude / (length * sin(angle)) - 1.0) < 5e-3, "%s: amplitude %g, not %g", name,
              swing.amplitude, length * sin(angle));
}

Test(joint_types, pendulums_keep_period_and_amplitude) {
    const PhysdJointType types[] = {PHYSD_JOINT_HINGE,       PHYSD_JOINT_BALL, PHYSD_JOINT_UNIVERSAL,
                                    PHYSD_JOINT_CYLINDRICAL, PHYSD_JOINT_ROD,  PHYSD_JOINT_ROPE};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        check_pendulum(types[i], 2.0, 0.5, 0.1);
        check_pendulum(types[i], 2.0, 0.5, 1.0);
        check_pendulum(types[i], 10.0, 0.005, 0.5); // its inertia is a ten-millionth of that about the pivot
    }
}

Test(joint_types, a_weld_reads_weight_and_bending_moment) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId hung = rig_cube(world, (Point){0.0, 4.0, 0.0}, 10.0);
    PhysdBodyId held_out = rig_cube(world, (Point){13.0, 0.0, 0.0}, 100.0);
    PhysdJointId hanger =
        rig_join(world, PHYSD_JOINT_FIXED, hung, THE_WORLD, (Point){0.0, 5.0, 0.0}, ALONG_Z);
    PhysdJointId bracket =
        rig_join(world, PHYSD_JOINT_FIXED, held_out, THE_WORLD, (Point){10.0, 0.0, 0.0}, ALONG_Z);
    for (int round = 0; round < 2; round++) {
        run_ticks(world, round == 0 ? 1 : 120);
        EXPECT_NEAR(physd_joint_state(world, hanger).force.y, 98.1, 0.01);
        EXPECT_NEAR(rig_torque(world, hanger), 0.0, 0.01);
        EXPECT_NEAR(rig_force(world, bracket), 981.0, 0.1);
        EXPECT_NEAR(physd_joint_state(world, bracket).torque.z, 2943.0, 1.0);
    }
    EXPECT_NEAR(position_of(world, held_out).y, 0.0, 1e-3);
    cr_expect(is_sleeping(world, hung) && is_sleeping(world, held_out));
}

Test(joint_types, an_orbit_on_a_rope_keeps_its_speed) {
    for (int speed = 3; speed <= 30; speed *= 10) {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId ball = rig_ball(world, (Point){3.0, 0.0, 0.0}, 0.1, 2.0);
        SET_BODY(world, ball, def.velocity.z = (float)speed);
        PhysdJointId rope = rig_tether(world, PHYSD_JOINT_ROPE, ball, 3.0);
        run_ticks(world, 600);
        EXPECT_NEAR(point_length(rig_velocity(world, ball)) / speed, 1.0, 2e-3);
        EXPECT_NEAR(rig_axis(world, rope, 0).position, 3.0, 5e-3);
        EXPECT_NEAR(rig_force(world, rope) / (2.0 * speed * speed / 3.0), 1.0, 0.01);
    }
}

Test(joint_types, a_rope_is_slack_until_taut_and_reels_in) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId weight = rig_ball(world, (Point){0.0, -1.0, 0.0}, 0.2, 5.0);
    PhysdJointId rope = rig_tether(world, PHYSD_JOINT_ROPE, weight, 4.0);
    run_ticks(world, 30);
    EXPECT_NEAR(rig_velocity(world, weight).y, -0.5 * GRAVITY, 1e-3);
    EXPECT_NEAR(rig_force(world, rope), 0.0, 0.0);
    run_ticks(world, 120);
    EXPECT_NEAR(position_of(world, weight).y, -4.0, 1e-3);
    cr_assert(is_sleeping(world, weight));
    for (int tick = 1; tick <= 120; tick++) {
        SET_JOINT(world, rope, def.length = 4.0f - (float)tick / 60.0f);
        run_ticks(world, 1);
    }
    run_ticks(world, 30);
    EXPECT_NEAR(position_of(world, weight).y, -2.0, 1e-3);
    EXPECT_NEAR(rig_force(world, rope), 5.0 * GRAVITY, 0.01);
}

Test(joint_types, a_slider_and_a_plane_are_frictionless_slopes) {
    const PhysdJointType types[] = {PHYSD_JOINT_PRISMATIC, PHYSD_JOINT_CYLINDRICAL, PHYSD_JOINT_PLANE};
    Point downhill = {0.8, -0.6, 0.0};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId cube = rig_cube(world, ORIGIN, 2.0);
        Point axis = types[i] == PHYSD_JOINT_PLANE ? (Point){0.6, 0.8, 0.0} : downhill;
        PhysdJointId joint = rig_join(world, types[i], cube, THE_WORLD, (Point){0.0, 1.0, 0.0}, axis);
        run_ticks(world, 120);
        EXPECT_NEAR(
            point_length(point_sub(rig_velocity(world, cube), point_scale(downhill, 2.0 * 0.6 * GRAVITY))),
            0.0, 0.1);
        EXPECT_NEAR(rig_axis(world, joint, 0).position, 2.0 * 0.6 * GRAVITY, 0.04);
        EXPECT_NEAR(rig_axis(world, joint, 0).speed, 2.0 * 0.6 * GRAVITY, 0.01);
        EXPECT_NEAR(physd_joint_state(world, joint).separation, 0.0, 1e-3);
        EXPECT_NEAR(physd_joint_state(world, joint).misalignment, 0.0, 1e-3);
    }
}

// The angular momentum about the origin, for bodies whose inertia is the same about every axis.
static Point momentum_about_origin(const PhysdWorld *world, PhysdBodyId body) {
    PhysdBodyState state = physd_body_state(world, body);
    Point orbital = point_scale(point_cross(state.center_of_mass, rig_velocity(world, body)), state.mass);
    return point_add_scaled(orbital, rig_spin(world, body), state.inertia.x);
}

Test(joint_types, every_type_holds_two_tumbling_bodies_and_keeps_their_momentum) {
    for (PhysdJointType type = 0; type < PHYSD_JOINT_GEAR; type++) {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId a = rig_cube(world, (Point){1.0, 0.2, 0.0}, 1.0);
        PhysdBodyId b = rig_cube(world, (Point){-1.0, 0.0, 0.3}, 3.0);
        PhysdJointDef def = rig_joint(world, type, a, b, (Point){0.1, 0.5, 0.0}, (Point){1.0, 2.0, 3.0});
        if (physd_joint_kind(type)->has_length) {
            def.anchor_a.x += 1.0;
            def.length = 1.0f;
            def.axes[0].stiffness = type == PHYSD_JOINT_SPRING ? 50.0f : 0.0f;
        }
        PhysdJointId joint = rig_add(world, def);
        PhysdPush kick = {.impulse = {1.0f, 2.0f, -1.0f}, .angular_impulse = {0.5f, -0.3f, 0.8f}};
        cr_assert(physd_body_push(world, a, &kick, NULL));
        Point before = momentum_about_origin(world, a);
        double worst = 0.0;
        for (int tick = 0; tick < 300; tick++) {
            run_ticks(world, 1);
            PhysdJointState state = physd_joint_state(world, joint);
            worst = fmax(worst, fmaxf(state.separation, state.misalignment));
        }
        Point after = point_add(momentum_about_origin(world, a), momentum_about_origin(world, b));
        Point linear = point_add_scaled(rig_velocity(world, a), rig_velocity(world, b), 3.0);
        const char *name = physd_joint_kind(type)->name;
        cr_expect(worst < 2e-3, "%s opens by %g", name, worst);
        cr_expect(point_length(point_sub(linear, point_from(kick.impulse))) < 1e-3, "%s changes momentum",
                  name);
        double change = point_length(point_sub(after, before));
        cr_expect(change < 5e-3, "%s changes angular momentum by %g", name, change);
    }
}

// Hooke's coupling: with the shafts at an angle b, tan(out) = tan(in) cos(b).
Test(joint_types, a_universal_joint_turns_a_bent_shaft_unevenly) {
    const double bend = 0.6;
    Point out_axis = {0.0, -sin(bend), cos(bend)};
    PhysdWorld *world = rig_world(0.0);
    PhysdBodyId in = rig_ball(world, (Point){0.0, 0.0, -1.0}, 0.3, 1.0);
    PhysdBodyId out = rig_ball(world, ALONG_Z, 0.3, 1.0);
    PhysdJointId cross = rig_join(world, PHYSD_JOINT_UNIVERSAL, out, in, ORIGIN, ALONG_Z);
    SET_BODY(world, out, (def.position = out_axis, def.rotation = physd_quat_from_axis_angle(ALONG_X, bend)));
    EXPECT_NEAR(rig_axis(world, cross, 0).position, bend, 1e-6);
    PhysdJointId driver = rig_join(world, PHYSD_JOINT_HINGE, in, THE_WORLD, ORIGIN, ALONG_Z);
    PhysdJointId driven = rig_join(world, PHYSD_JOINT_HINGE, out, THE_WORLD, ORIGIN, out_axis);
    SET_JOINT(world, driver, def.axes[0].motor = (PhysdMotor){PHYSD_MOTOR_SPEED, 1.0f, 0.0, PHYSD_UNSET});
    run_ticks(world, 45);
    EXPECT_NEAR(tan(rig_axis(world, driven, 0).position),
                tan(rig_axis(world, driver, 0).position) * cos(bend), 2e-3);
    EXPECT_NEAR(rig_axis(world, driver, 0).position, 0.75, 0.01);
}

Test(joint_types, gears_keep_their_ratio_and_multiply_inertia) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId pinion = rig_cube(world, ORIGIN, 6.0); // 1 kg m^2
    PhysdBodyId wheel = rig_cube(world, (Point){2.0, 0.0, 0.0}, 54.0);
    PhysdJointId fast = rig_join(world, PHYSD_JOINT_HINGE, pinion, THE_WORLD, ORIGIN, ALONG_Z);
    PhysdJointId slow = rig_join(world, PHYSD_JOINT_HINGE, wheel, THE_WORLD, (Point){2.0, 0.0, 0.0}, ALONG_Z);
    PhysdJointDef mesh = rig_joint(world, PHYSD_JOINT_GEAR, pinion, wheel, ORIGIN, ALONG_Z);
    mesh.ratio = 3.0f;
    PhysdJointId gear = rig_add(world, mesh);
    SET_JOINT(world, fast, def.axes[0].motor = (PhysdMotor){PHYSD_MOTOR_SPEED, 100.0f, 0.0, 4.0f});
    run_ticks(world, 600);
    EXPECT_NEAR(rig_axis(world, fast, 0).speed, 10.0 * 4.0 / (1.0 + 9.0 / 9.0), 0.02);
    EXPECT_NEAR(rig_axis(world, fast, 0).position + 3.0 * rig_axis(world, slow, 0).position, 0.0, 2e-3);
    EXPECT_NEAR(rig_torque(world, gear), 2.0, 0.01);
}

Test(joint_types, a_hinge_works_between_bodies_locked_to_a_plane) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId bob = rig_ball(world, (Point){2.0 * sin(0.5), -2.0 * cos(0.5), 0.0}, 0.5, 1.0);
    SET_BODY(world, bob, def.lock_translation[2] = def.lock_rotation[0] = def.lock_rotation[1] = true);
    rig_join(world, PHYSD_JOINT_HINGE, bob, THE_WORLD, (Point){0.0, 0.0, 0.3}, (Point){1e-6, 0.0, 1.0});
    EXPECT_NEAR(watch_swing(world, bob).period, pendulum_period(2.05, 0.5), 3e-3);
    EXPECT_NEAR(position_of(world, bob).z, 0.0, 0.0);
}
