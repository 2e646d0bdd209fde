// Sticking, sliding and rolling, against closed forms.
#include "tests/physics/props.h"

#include <criterion/criterion.h>

static PhysdBodyId block_on_slope(PhysdWorld *world, double tangent, float speed) {
    double angle = atan(tangent);
    add_prop(world, prop_tilted(prop_gripping(prop_floor(), 0.7f, 0.4f), angle));
    Prop block = prop_tilted(prop_gripping(prop_box(0, 0.25, 0, vec3(1, 0.5f, 1)), 0.7f, 0.4f), angle);
    return add_prop(world, prop_moving(block, quat_rotate(block.body.rotation, vec3(-speed, 0, 0))));
}

static double sliding_acceleration(double tangent) {
    return GRAVITY * (sin(atan(tangent)) - 0.4 * cos(atan(tangent)));
}

Test(friction, static_friction_holds_up_to_its_angle) {
    PhysdWorld *world = world_sleepless();
    PhysdBodyId id = block_on_slope(world, 0.68, 0);
    Point start = position_of(world, id);
    run_ticks(world, 1200);
    EXPECT_NEAR(distance_from(world, id, start), 0.0, 1e-3);
    physd_world_destroy(world);
}

Test(friction, past_that_angle_kinetic_friction_takes_over) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id = block_on_slope(world, 0.72, 0);
    run_ticks(world, 60);
    float speed = vec3_length(velocity_of(world, id));
    run_ticks(world, 60);
    EXPECT_NEAR(vec3_length(velocity_of(world, id)) - speed, sliding_acceleration(0.72), 0.01);
    physd_world_destroy(world);
}

Test(friction, a_block_that_already_slides_is_not_caught) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id = block_on_slope(world, 0.6, 1);
    run_ticks(world, 120);
    EXPECT_NEAR(vec3_length(velocity_of(world, id)), 1 + 2 * sliding_acceleration(0.6), 0.01);
    physd_world_destroy(world);
}

Test(friction, a_plank_slides_straight_and_as_far_in_every_direction) {
    for (int i = 0; i < 8; i++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        Vec3 heading = vec3((float)cos(0.37 * i), 0, (float)sin(0.37 * i));
        PhysdBodyId id =
            add_prop(world, prop_moving(prop_box(0, 0.2, 0, vec3(3, 0.4f, 0.8f)), vec3_scale(heading, 6)));
        run_ticks(world, 150);
        Point end = point_add_scaled((Point){0, 0.2, 0}, point_from(heading), 36 / (2 * 0.5 * GRAVITY));
        EXPECT_NEAR(distance_from(world, id, end), 0.0, 0.02);
        cr_expect(is_sleeping(world, id));
        physd_world_destroy(world);
    }
}

Test(friction, a_skidding_ball_rolls_on_at_five_sevenths) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    PhysdBodyId id = add_prop(world, prop_moving(prop_ball(0, 0.5, 0, 0.5f), vec3(4.2f, 0, 5.6f)));
    run_ticks(world, 600);
    EXPECT_NEAR(vec3_length(velocity_of(world, id)), 5.0, 0.01);
    EXPECT_NEAR(vec3_length(spin_of(world, id)), 10.0, 0.02);
    physd_world_destroy(world);
}

Test(friction, a_ball_rolls_down_even_a_slight_slope) {
    const double angles[] = {0.003, 0.4};
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_tilted(prop_floor(), angles[i]));
        PhysdBodyId id = add_prop(world, prop_tilted(prop_ball(0, 0.5, 0, 0.5f), angles[i]));
        run_ticks(world, 180);
        EXPECT_NEAR(vec3_length(velocity_of(world, id)) / (3 * GRAVITY * sin(angles[i])), 5.0 / 7.0, 0.005);
        physd_world_destroy(world);
    }
}

Test(friction, a_spinning_plate_stops_as_under_even_pressure) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    Prop plate = prop_box(0, 0.05, 0, vec3(1, 0.1f, 1));
    plate.body.angular_velocity.y = 10;
    PhysdBodyId id = add_prop(world, plate);
    run_ticks(world, 30);
    // The mean distance from the centre of a unit square is 0.3826.
    EXPECT_NEAR((10 - spin_of(world, id).y) / (0.5 * 6 * 0.5 * GRAVITY * 0.3826), 1.0, 0.02);
    physd_world_destroy(world);
}

Test(friction, a_platform_carries_a_crate_round) {
    PhysdWorld *world = world_plain();
    Prop table = prop_typed(prop_box(0, -0.1, 0, vec3(10, 0.2f, 10)), PHYSD_KINEMATIC);
    table.body.angular_velocity.y = (float)(PI / 5);
    add_prop(world, table);
    Prop crate = prop_moving(prop_cube(3, 0.5, 0), vec3(0, 0, (float)(-3 * PI / 5)));
    crate.body.angular_velocity = table.body.angular_velocity;
    PhysdBodyId id = add_prop(world, crate);
    run_ticks(world, 600);
    EXPECT_NEAR(distance_from(world, id, (Point){3, 0.5, 0}), 0.0, 0.05);
    physd_world_destroy(world);
}

Test(friction, a_body_locked_to_a_plane_still_grips) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    Prop crate = prop_moving(prop_cube(0, 0.5, 0), vec3(3, 0, 0));
    crate.body.lock_translation[2] = crate.body.lock_rotation[0] = crate.body.lock_rotation[1] = true;
    PhysdBodyId id = add_prop(world, crate);
    run_ticks(world, 120);
    EXPECT_NEAR(distance_from(world, id, (Point){9 / GRAVITY, 0.5, 0}), 0.0, 0.01);
    physd_world_destroy(world);
}

Test(friction, a_weighted_ball_rocks_without_gaining_energy) {
    PhysdWorld *world = world_sleepless();
    add_prop(world, prop_floor());
    PhysdCollider parts[2] = {prop_ball(0, 0, 0, 0.2f).collider, prop_ball(0, 0, 0, 0.04f).collider};
    parts[1].position.y = -0.1f;
    parts[1].density = 300;
    PhysdBodyDef def = prop_tilted(prop_ball(0, 0, 0, 0.2f), 0.3).body;
    def.position.y = 0.2;
    def.colliders = parts;
    def.collider_count = 2;
    PhysdBodyId id = add_body(world, &def);
    run_ticks(world, 480);
    double widest = 0.0;
    for (int tick = 0; tick < 120; tick++) {
        run_ticks(world, 1);
        widest = fmax(widest, fabsf(quat_to_turn(physd_body_get(world, id).rotation).z));
    }
    cr_expect(widest < 0.3 && widest > 0.2, "it now rocks by %g rad", widest);
    physd_world_destroy(world);
}
