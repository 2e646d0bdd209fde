// Limits, springs and motors against closed forms.
#include "tests/physics/joints/rig.h"

TestSuite(joint_axes, .timeout = 60);

// A 6 kg cube, of 1 kg m^2, at the origin on a joint along Z.
static PhysdJointId mount(PhysdWorld *world, PhysdJointType type, int axis, PhysdJointAxis settings,
                          PhysdBodyId *cube) {
    *cube = rig_cube(world, ORIGIN, 6.0);
    PhysdJointDef def = rig_joint(world, type, *cube, THE_WORLD, ORIGIN, ALONG_Z);
    def.axes[axis] = settings;
    return rig_add(world, def);
}

typedef struct Freedom {
    PhysdJointType type;
    int axis;
    double inertia;
} Freedom;

static const Freedom FREEDOMS[] = {{PHYSD_JOINT_HINGE, 0, 1.0},       {PHYSD_JOINT_BALL, 1, 1.0},
                                   {PHYSD_JOINT_PRISMATIC, 0, 6.0},   {PHYSD_JOINT_CYLINDRICAL, 0, 6.0},
                                   {PHYSD_JOINT_CYLINDRICAL, 1, 1.0}, {PHYSD_JOINT_UNIVERSAL, 0, 1.0},
                                   {PHYSD_JOINT_UNIVERSAL, 1, 1.0},   {PHYSD_JOINT_PLANE, 0, 6.0},
                                   {PHYSD_JOINT_PLANE, 1, 6.0},       {PHYSD_JOINT_PLANE, 2, 1.0}};

#define EACH_FREEDOM()                                                                               \
    for (const Freedom *freedom = FREEDOMS; freedom < FREEDOMS + sizeof FREEDOMS / sizeof *FREEDOMS; \
         freedom++)

Test(joint_axes, a_motor_accelerates_at_its_force_limit_and_stops_at_a_limit_past_half_a_turn) {
    EACH_FREEDOM() {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId cube;
        PhysdJointAxis settings = {.limited = true,
                                   .lower = -8.0,
                                   .upper = 1.5 * PI,
                                   .motor = {PHYSD_MOTOR_SPEED, 3.0f, 0.0, (float)(2.0 * freedom->inertia)}};
        PhysdJointId joint = mount(world, freedom->type, freedom->axis, settings, &cube);
        run_ticks(world, 60);
        EXPECT_NEAR(rig_axis(world, joint, freedom->axis).speed, 2.0, 1e-3);
        EXPECT_NEAR(rig_axis(world, joint, freedom->axis).motor_force, 2.0 * freedom->inertia, 1e-3);
        run_ticks(world, 45);
        EXPECT_NEAR(rig_axis(world, joint, freedom->axis).speed, 3.0, 1e-3);
        run_ticks(world, 120);
        EXPECT_NEAR(rig_axis(world, joint, freedom->axis).position, 1.5 * PI, 1e-3);
        cr_expect(!is_sleeping(world, cube));
        SET_JOINT(world, joint, def.axes[freedom->axis].motor.speed = -9.0f,
                  def.axes[freedom->axis].motor.max_force = PHYSD_UNSET);
        run_ticks(world, 120);
        EXPECT_NEAR(rig_axis(world, joint, freedom->axis).position, -8.0, 1e-3);
    }
}

Test(joint_axes, a_damped_spring_follows_its_closed_form) {
    const double omega = 8.0;
    const double ratio = 0.1;
    EACH_FREEDOM() {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId cube;
        PhysdJointAxis settings = {.stiffness = (float)(freedom->inertia * omega * omega),
                                   .damping = (float)(2.0 * ratio * omega * freedom->inertia),
                                   .rest = 1.0};
        PhysdJointId joint = mount(world, freedom->type, freedom->axis, settings, &cube);
        double ringing = omega * sqrt(1.0 - ratio * ratio);
        for (int tick = 20; tick <= 180; tick += 20) {
            run_ticks(world, 20);
            double t = tick * TICK;
            double left =
                exp(-ratio * omega * t) * (cos(ringing * t) + ratio * omega / ringing * sin(ringing * t));
            EXPECT_NEAR(rig_axis(world, joint, freedom->axis).position, 1.0 - left, 0.015);
        }
    }
}

Test(joint_axes, an_undamped_spring_keeps_its_amplitude) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId weight = rig_ball(world, (Point){0.0, -2.0, 0.0}, 0.2, 2.0);
    PhysdJointId spring = rig_tether(world, PHYSD_JOINT_SPRING, weight, 2.0);
    SET_JOINT(world, spring, def.axes[0].stiffness = 50.0f);
    run_ticks(world, (int)lround(20.5 * (2.0 * PI / 5.0) / TICK));
    EXPECT_NEAR(rig_axis(world, spring, 0).position, 2.0 + 2.0 * (2.0 * GRAVITY / 50.0), 2e-3);
}

Test(joint_axes, springs_of_any_stiffness_settle_at_the_right_sag) {
    for (int power = 2; power <= 14; power += 2) {
        double stiffness = pow(10.0, power);
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId weight = rig_ball(world, (Point){0.0, -2.0, 0.0}, 0.2, 2.0);
        SET_BODY(world, weight, def.can_sleep = false);
        PhysdJointId spring = rig_tether(world, PHYSD_JOINT_SPRING, weight, 2.0);
        SET_JOINT(world, spring, def.axes[0].stiffness = (float)stiffness, def.axes[0].damping = 20.0f);
        run_ticks(world, 240);
        EXPECT_NEAR(rig_axis(world, spring, 0).position, 2.0 + 2.0 * GRAVITY / stiffness, 1e-4);
        EXPECT_NEAR(rig_force(world, spring), 2.0 * GRAVITY, 0.05);
    }
}

Test(joint_axes, a_servo_arrives_without_overshoot_and_then_sleeps) {
    EACH_FREEDOM() {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId cube;
        PhysdJointAxis settings = {
            .motor = {PHYSD_MOTOR_TARGET, 4.0f, 10.0, (float)(10.0 * freedom->inertia)}};
        PhysdJointId joint = mount(world, freedom->type, freedom->axis, settings, &cube);
        double furthest = 0.0;
        double fastest = 0.0;
        for (int tick = 0; tick < 300; tick++) {
            run_ticks(world, 1);
            furthest = fmax(furthest, rig_axis(world, joint, freedom->axis).position);
            fastest = fmax(fastest, rig_axis(world, joint, freedom->axis).speed);
        }
        EXPECT_NEAR(furthest, 10.0, 1e-3);
        EXPECT_NEAR(fastest, 4.0, 1e-3);
        cr_expect(is_sleeping(world, cube));
    }
}

Test(joint_axes, a_motor_holds_a_load_only_within_its_torque) {
    for (int strong = 0; strong < 2; strong++) {
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId arm = rig_ball(world, (Point){2.0, 0.0, 0.0}, 0.1, 5.0);
        PhysdJointId hinge = rig_join(world, PHYSD_JOINT_HINGE, arm, THE_WORLD, ORIGIN, ALONG_Z);
        SET_JOINT(world, hinge,
                  def.axes[0].motor = (PhysdMotor){PHYSD_MOTOR_SPEED, 0.0f, 0.0, strong ? 99.0f : 97.0f});
        run_ticks(world, 30);
        EXPECT_NEAR(rig_axis(world, hinge, 0).speed, strong ? 0.0 : 0.5 * (97.0 - 98.1) / 20.02, 1e-3);
        EXPECT_NEAR(rig_torque(world, hinge), strong ? 98.1 : 97.0, 0.01);
    }
}

Test(joint_axes, the_slowest_motor_never_sleeps) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId cube;
    PhysdJointId hinge = mount(world, PHYSD_JOINT_HINGE, 0,
                               (PhysdJointAxis){.motor = {PHYSD_MOTOR_SPEED, 5e-4f, 0.0, 1.0f}}, &cube);
    run_ticks(world, 600);
    EXPECT_NEAR(rig_axis(world, hinge, 0).position, 5e-3, 1e-5);
}

Test(joint_axes, a_cone_limit_holds_a_circling_body) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId bob = rig_ball(world, ALONG_Y, 0.3, 1.0);
    SET_BODY(world, bob,
             (def.velocity = vec3(2.0f, 0.0f, 1.0f), def.angular_velocity = vec3(1.0f, 6.0f, -2.0f)));
    PhysdJointId ball = rig_join(world, PHYSD_JOINT_BALL, bob, THE_WORLD, ORIGIN, ALONG_Y);
    SET_JOINT(world, ball, def.axes[0] = (PhysdJointAxis){.limited = true, .upper = 0.5},
              def.axes[1] = (PhysdJointAxis){.limited = true, .lower = -0.3, .upper = 0.3});
    double swing = 0.0;
    double twist = 0.0;
    for (int tick = 0; tick < 300; tick++) {
        run_ticks(world, 1);
        swing = fmax(swing, rig_axis(world, ball, 0).position);
        twist = fmax(twist, fabs(rig_axis(world, ball, 1).position));
    }
    EXPECT_NEAR(swing, 0.5, 2e-3);
    EXPECT_NEAR(twist, 0.3, 2e-3);
}

Test(joint_axes, a_swing_spring_or_servo_keeps_a_body_upright) {
    const PhysdJointAxis keepers[] = {{.stiffness = 60.0f, .damping = 6.0f},
                                      {.motor = {PHYSD_MOTOR_TARGET, PHYSD_UNSET, 0.0, 20.0f}}};
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId bob = rig_ball(world, ALONG_Y, 0.3, 1.0);
        PhysdJointId ball = rig_join(world, PHYSD_JOINT_BALL, bob, THE_WORLD, ORIGIN, ALONG_Y);
        SET_JOINT(world, ball, def.axes[0] = keepers[i]);
        SET_BODY(world, bob, def.velocity.x = 3.0f);
        run_ticks(world, 5);
        SET_BODY(world, bob, def.velocity.z = 3.0f);
        run_ticks(world, 300);
        EXPECT_NEAR(rig_axis(world, ball, 0).position, 0.0, 2e-3);
        cr_expect(is_sleeping(world, bob));
    }
}

Test(joint_axes, turns_are_counted_at_any_speed) {
    const PhysdJointType types[] = {PHYSD_JOINT_HINGE, PHYSD_JOINT_BALL};
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId cube;
        PhysdJointId joint = mount(world, types[i], 0, (PhysdJointAxis){0}, &cube);
        SET_BODY(world, cube, def.angular_velocity.z = -200.0f);
        run_ticks(world, 600);
        EXPECT_NEAR(rig_axis(world, joint, i).position, -2000.0, 0.5 * PI); // not a turn is lost
        cr_expect_eq(physd_joint_get(world, joint).axes[i].turns, -318);
    }
}
