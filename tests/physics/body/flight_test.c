// Bodies that touch nothing, against closed forms.
#include "physd/observe.h"
#include "tests/physics/props.h"

#include <criterion/criterion.h>

Test(flight, a_throw_is_a_parabola) {
    PhysdWorld *world = world_plain();
    Prop prop = prop_moving(prop_cube(0, 100, 0), vec3(3, 4, 0));
    prop.body.gravity_scale = 0.5f;
    PhysdBodyId id = add_prop(world, prop);
    run_ticks(world, 180);
    EXPECT_NEAR(distance_from(world, id, (Point){9, 112 - 0.25 * GRAVITY * 9, 0}), 0.0, 1e-4);
    cr_expect(physd_body_state(world, id).free_falling);
    physd_world_destroy(world);
}

Test(flight, neighbours_that_never_press_fall_exactly) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id = add_prop(world, prop_cube(0, 0, 0));
    add_prop(world, prop_cube(1.005, 0, 0));
    run_ticks(world, 120);
    cr_expect_eq(physd_world_step_cost(world).contacts, 1);
    EXPECT_NEAR(position_of(world, id).y, -2 * GRAVITY, 1e-4);
    physd_world_destroy(world);
}

Test(flight, without_the_free_path_the_error_is_that_of_the_substeps) {
    PhysdSettings settings = physd_settings_default();
    settings.free_fall = false;
    PhysdWorld *world = world_on(physd_isa_best(), settings);
    PhysdBodyId id = add_prop(world, prop_cube(0, 0, 0));
    run_ticks(world, 60);
    EXPECT_NEAR(position_of(world, id).y, -0.5 * GRAVITY * (1 + TICK / 4), 1e-4);
    physd_world_destroy(world);
}

Test(flight, damping_is_exponential) {
    PhysdWorld *world = world_plain();
    Prop prop = prop_moving(prop_cube(0, 0, 0), vec3(10, 0, 0));
    prop.body.angular_velocity = vec3(0, 6, 0);
    prop.body.linear_damping = 2.0f;
    prop.body.angular_damping = 0.5f;
    PhysdBodyId id = add_prop(world, prop);
    run_ticks(world, 60);
    EXPECT_NEAR(position_of(world, id).x, 5 * (1 - exp(-2)), 1e-4);
    EXPECT_NEAR(velocity_of(world, id).y, -GRAVITY / 2 * (1 - exp(-2)), 1e-4);
    EXPECT_NEAR(spin_of(world, id).y, 6 * exp(-0.5), 1e-4);
    physd_world_destroy(world);
}

Test(flight, a_brick_flips_about_its_middle_axis_and_keeps_momentum_and_energy) {
    PhysdWorld *world = world_weightless();
    Prop brick = prop_box(0, 0, 0, vec3(1, 2, 3));
    brick.body.angular_velocity = vec3(0.05f, 10, 0);
    PhysdBodyId id = add_prop(world, brick);
    Vec3 momentum = angular_momentum_of(world, id);
    double energy = vec3_dot(momentum, spin_of(world, id));
    float lowest = 1.0f;
    for (int tick = 0; tick < 3600; tick++) {
        run_ticks(world, 1);
        lowest = float_min(lowest, quat_rotate(physd_body_get(world, id).rotation, vec3(0, 1, 0)).y);
    }
    cr_expect_lt(lowest, -0.99f);
    EXPECT_NEAR(vec3_length(vec3_sub(angular_momentum_of(world, id), momentum)) / vec3_length(momentum), 0.0,
                1e-3);
    EXPECT_NEAR(vec3_dot(angular_momentum_of(world, id), spin_of(world, id)) / energy, 1.0, 1e-3);
    physd_world_destroy(world);
}

Test(flight, a_symmetric_top_precesses_at_momentum_over_inertia) {
    PhysdWorld *world = world_weightless();
    Prop rod = prop_box(0, 0, 0, vec3(0.2f, 2, 0.2f));
    rod.body.angular_velocity = vec3(1, 20, 0);
    PhysdBodyId id = add_prop(world, rod);
    Vec3 momentum = angular_momentum_of(world, id);
    Vec3 turn = vec3_scale(momentum, 2.0f / physd_body_state(world, id).inertia.x);
    run_ticks(world, 120);
    Vec3 axis = quat_rotate(physd_body_get(world, id).rotation, vec3(0, 1, 0));
    EXPECT_NEAR(vec3_length(vec3_sub(axis, quat_rotate(quat_from_turn(turn), vec3(0, 1, 0)))), 0.0, 0.01);
    physd_world_destroy(world);
}

Test(flight, a_lopsided_body_turns_about_its_centre_of_mass) {
    PhysdWorld *world = world_weightless();
    Prop prop = prop_cube(0, 0, 0);
    prop.collider.position = vec3(2, 0, 0);
    prop.body.angular_velocity = vec3(0, 0, (float)PI);
    PhysdBodyId id = add_prop(world, prop);
    run_ticks(world, 60);
    EXPECT_NEAR(distance_from(world, id, (Point){4, 0, 0}), 0.0, 1e-4);
    physd_world_destroy(world);
}

Test(flight, forces_last_their_ticks_and_impulses_act_at_once) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId id = add_prop(world, prop_weighing(prop_cube(0, 0, 0), 2));
    push_body(world, id, (PhysdPush){.force = {4, 0, 0}, .torque = {0, 1, 0}, .ticks = 30});
    EXPECT_NEAR(physd_body_state(world, id).force.x, 4.0, 0.0);
    run_ticks(world, 60);
    EXPECT_NEAR(position_of(world, id).x, 0.25 + 0.5, 1e-5);
    EXPECT_NEAR(spin_of(world, id).y, 1.5, 1e-5);
    push_body(world, id, (PhysdPush){.impulse = {0, 2, 0}, .at_point = true, .point = {1.25, 0, 0}});
    EXPECT_NEAR(velocity_of(world, id).y, 1.0, 1e-6);
    EXPECT_NEAR(spin_of(world, id).z, 3.0, 1e-4);
    physd_world_destroy(world);
}

Test(flight, a_blast_falls_off_to_its_rim) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId near = add_prop(world, prop_cube(2, 0, 0));
    PhysdBodyId far = add_prop(world, prop_cube(0, 0, 9));
    uint32_t pushed = 0;
    cr_assert(physd_world_push_radial(world, (Point){0}, 8, 4, &pushed, NULL));
    cr_expect_eq(pushed, 1);
    EXPECT_NEAR(velocity_of(world, near).x, 3.0, 1e-6);
    cr_expect(vec3_is_zero(velocity_of(world, far)));
    physd_world_destroy(world);
}

Test(flight, a_locked_body_turns_with_its_inertia_about_the_free_axis) {
    PhysdWorld *world = world_plain();
    Prop prop = prop_tilted(prop_weighing(prop_box(0, 0, 0, vec3(2, 1, 1)), 12), PI / 4);
    prop.body.lock_rotation[0] = prop.body.lock_rotation[2] = prop.body.lock_translation[1] = true;
    PhysdBodyId id = add_prop(world, prop);
    push_body(world, id, (PhysdPush){.impulse = {12, 12, 0}, .angular_impulse = {5, 7, 5}});
    run_ticks(world, 60);
    EXPECT_NEAR(distance_from(world, id, (Point){1, 0, 0}), 0.0, 1e-5);
    EXPECT_NEAR(vec3_length(vec3_sub(spin_of(world, id), vec3(0, 7 / ((2.0f + 5.0f) / 2), 0))), 0.0, 1e-5);
    physd_world_destroy(world);
}

static void count_runaways(void *count, const PhysdEvent *event) {
    *(int *)count += event->type == PHYSD_EVENT_NON_FINITE;
}

Test(flight, a_body_that_leaves_the_range_is_disabled_where_it_stood) {
    PhysdWorld *world = world_plain();
    int runaways = 0;
    physd_world_listen(world, count_runaways, &runaways);
    PhysdBodyId id = add_prop(world, prop_moving(prop_cube(1e9 - 25000, 0, 0), vec3(6e5f, 0, 0)));
    run_ticks(world, 5);
    cr_expect_eq(runaways, 1);
    cr_expect_not(physd_body_get(world, id).enabled);
    EXPECT_NEAR(position_of(world, id).x, 1e9 - 5000, 0.01);
    physd_world_destroy(world);
}
