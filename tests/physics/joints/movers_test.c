// Movers against closed forms.
#include "tests/physics/joints/rig.h"

TestSuite(movers, .timeout = 60);

static PhysdMover mover_of(PhysdMoverType type, Vec3 vector, float max_force) {
    PhysdMover mover = physd_mover_default(type);
    mover.vector = vector;
    mover.max_force = max_force;
    return mover;
}

Test(movers, a_force_and_a_torque_last_until_they_are_taken_away) {
    PhysdWorld *world = rig_world(0.0);
    PhysdBodyId cube = rig_cube(world, ORIGIN, 6.0);
    PhysdMover movers[] = {mover_of(PHYSD_MOVER_FORCE, vec3(12.0f, 0.0f, 0.0f), PHYSD_UNSET),
                           mover_of(PHYSD_MOVER_TORQUE, vec3(0.0f, 3.0f, 0.0f), PHYSD_UNSET)};
    cr_assert(physd_body_set_movers(world, cube, movers, 2, NULL));
    run_ticks(world, 120);
    EXPECT_NEAR(position_of(world, cube).x, 4.0, 1e-4);
    cr_assert(physd_body_set_movers(world, cube, NULL, 0, NULL));
    run_ticks(world, 60);
    EXPECT_NEAR(rig_velocity(world, cube).x, 4.0, 1e-4);
    EXPECT_NEAR(rig_spin(world, cube).y, 6.0, 1e-4);
}

Test(movers, a_local_force_turns_with_the_body_and_a_point_gives_it_leverage) {
    PhysdWorld *world = rig_world(0.0);
    PhysdBodyId spinning = rig_cube(world, ORIGIN, 6.0);
    PhysdBodyId levered = rig_cube(world, (Point){0.0, 50.0, 0.0}, 6.0);
    SET_BODY(world, spinning, def.angular_velocity.z = (float)PI);
    PhysdMover thruster = mover_of(PHYSD_MOVER_FORCE, vec3(6.0f, 0.0f, 0.0f), PHYSD_UNSET);
    thruster.local = true;
    rig_move(world, spinning, thruster);
    thruster.at_point = true;
    thruster.point.y = 0.5f;
    rig_move(world, levered, thruster);
    run_ticks(world, 60);
    EXPECT_NEAR(point_length(point_sub(rig_velocity(world, spinning), (Point){0.0, 2.0 / PI, 0.0})), 0.0,
                1e-3);
    EXPECT_NEAR(rig_spin(world, levered).z, -3.0, 1e-3);
}

Test(movers, a_hovering_body_sleeps_and_still_hovers_when_it_is_hit) {
    PhysdWorld *world = rig_world(8.0);
    PhysdBodyId balloon = add_prop(world, prop_slick(prop_weighing(prop_cube(0.0, 0.0, 0.0), 2.0f)));
    rig_move(world, balloon, mover_of(PHYSD_MOVER_FORCE, vec3(0.0f, 16.0f, 0.0f), PHYSD_UNSET));
    PhysdBodyId dart = rig_ball(world, (Point){-4.0, 0.0, 0.0}, 0.5, 2.0);
    SET_BODY(world, dart, (def.gravity_scale = 0.0f, def.velocity.x = 2.0f));
    run_ticks(world, 60);
    cr_assert(is_sleeping(world, balloon));
    run_ticks(world, 60);
    EXPECT_NEAR(rig_velocity(world, balloon).x, 1.0, 0.01);
    EXPECT_NEAR(rig_velocity(world, balloon).y, 0.0, 1e-3);
}

Test(movers, a_velocity_is_reached_at_the_force_limit_and_held_on_its_axes) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId cube = rig_cube(world, ORIGIN, 6.0);
    PhysdMover movers[] = {mover_of(PHYSD_MOVER_VELOCITY, vec3(3.0f, 0.0f, 4.0f), 15.0f),
                           mover_of(PHYSD_MOVER_ANGULAR_VELOCITY, vec3(0.0f, 3.0f, 0.0f), 2.0f)};
    movers[0].axes[1] = false;
    cr_assert(physd_body_set_movers(world, cube, movers, 2, NULL));
    run_ticks(world, 60);
    EXPECT_NEAR(point_length(point_sub(rig_velocity(world, cube), (Point){1.5, -GRAVITY, 2.0})), 0.0, 1e-3);
    EXPECT_NEAR(rig_spin(world, cube).y, 2.0, 1e-3);
    run_ticks(world, 120);
    EXPECT_NEAR(rig_velocity(world, cube).z, 4.0, 1e-5);
    EXPECT_NEAR(rig_spin(world, cube).y, 3.0, 1e-5);
}

Test(movers, a_velocity_drags_a_body_only_if_it_can_beat_friction) {
    for (int strong = 0; strong < 2; strong++) {
        PhysdWorld *world = rig_world(10.0);
        add_prop(world, prop_floor());
        PhysdBodyId slab = rig_body(world, (PhysdShape){.kind = PHYSD_BOX, .size = {2.0f, 0.2f, 2.0f}},
                                    (Point){0.0, 0.1, 0.0}, 10.0);
        PhysdMover mover = mover_of(PHYSD_MOVER_VELOCITY, vec3(1.0f, 0.0f, 0.0f), strong ? 70.0f : 45.0f);
        mover.axes[1] = false;
        rig_move(world, slab, mover);
        run_ticks(world, 120);
        EXPECT_NEAR(rig_velocity(world, slab).x, strong, 0.01);
        cr_expect(!is_sleeping(world, slab));
    }
}

Test(movers, a_position_is_reached_against_gravity_only_with_enough_force) {
    for (int strong = 0; strong < 2; strong++) {
        PhysdWorld *world = rig_world(10.0);
        PhysdBodyId cube = rig_cube(world, ORIGIN, 2.0);
        PhysdMover mover = physd_mover_default(PHYSD_MOVER_ALIGN_POSITION);
        mover.position = (Point){strong ? 6.0 : 0.0, 3.0, 0.0};
        mover.max_force = strong ? 60.0f : 19.0f;
        mover.max_speed = 4.0f;
        rig_move(world, cube, mover);
        double fastest = 0.0;
        for (int tick = 0; tick < 240; tick++) {
            run_ticks(world, 1);
            fastest = fmax(fastest, point_length(rig_velocity(world, cube)));
        }
        EXPECT_NEAR(fastest, strong ? 4.0 : 2.0, 1e-3);
        cr_expect_eq(distance_from(world, cube, mover.position) < 1e-3, strong);
        cr_expect_eq(is_sleeping(world, cube), strong);
    }
}

Test(movers, an_orientation_is_reached_or_only_one_axis_of_it) {
    for (int one_axis = 0; one_axis < 2; one_axis++) {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId plank =
            rig_body(world, (PhysdShape){.kind = PHYSD_BOX, .size = {1.0f, 3.0f, 1.0f}}, ORIGIN, 6.0);
        SET_BODY(world, plank, def.angular_velocity.y = 2.0f);
        PhysdMover mover = physd_mover_default(PHYSD_MOVER_ALIGN_ORIENTATION);
        mover.rotation = physd_quat_from_axis_angle((Point){1.0, 0.5, 2.0}, 2.8);
        mover.axis.y = (float)one_axis;
        mover.max_force = 100.0f;
        rig_move(world, plank, mover);
        run_ticks(world, 240);
        Quat left = quat_mul(quat_conjugate(mover.rotation), physd_body_get(world, plank).rotation);
        EXPECT_NEAR(hypotf(left.x, left.z), 0.0, 1e-3);
        EXPECT_NEAR(point_length(rig_spin(world, plank)), 2.0 * one_axis, 0.1);
        cr_expect(one_axis || (fabsf(left.y) < 1e-3f && is_sleeping(world, plank)));
    }
}
