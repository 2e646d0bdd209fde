// Bounces and collisions, against closed forms.
#include "tests/physics/props.h"

#include <criterion/criterion.h>

static double apex_after_bounce(PhysdWorld *world, PhysdBodyId id) {
    while (velocity_of(world, id).y <= 0.0f && physd_world_tick(world) < 1000) {
        run_ticks(world, 1);
    }
    double rise = velocity_of(world, id).y;
    return position_of(world, id).y + rise * rise / (2 * GRAVITY);
}

Test(impact, a_bounce_returns_the_square_of_the_restitution) {
    for (int i = 0; i < 12; i++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        double height = 1 + 2.37 * i;
        float restitution = 0.4f + 0.2f * (float)(i % 4);
        Prop prop = i % 3 == 0 ? prop_cube(0, height + 0.5, 0) : prop_ball(0, height + 0.5, 0, 0.5f);
        PhysdBodyId id = add_prop(world, prop_bouncing(prop, restitution));
        EXPECT_NEAR((apex_after_bounce(world, id) - 0.5) / height, restitution * restitution, 0.002);
        EXPECT_NEAR(vec3_length(spin_of(world, id)), 0.0, 0.02);
        physd_world_destroy(world);
    }
}

Test(impact, a_bouncing_ball_comes_to_rest) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    PhysdBodyId id = add_prop(world, prop_bouncing(prop_ball(0, 3, 0, 0.5f), 0.8f));
    run_ticks(world, 600);
    cr_expect(is_sleeping(world, id));
    physd_world_destroy(world);
}

Test(impact, a_crate_dropped_flat_lands_where_it_fell) {
    for (int i = 0; i < 10; i++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        PhysdBodyId id = add_prop(world, prop_cube(0, 1 + 1.7 * i, 0));
        run_ticks(world, 200);
        EXPECT_NEAR(distance_from(world, id, (Point){0, 0.5, 0}), 0.0, 1e-3);
        physd_world_destroy(world);
    }
}

Test(impact, two_balls_keep_momentum_and_part_by_their_restitution) {
    for (int i = 0; i < 6; i++) {
        PhysdWorld *world = world_weightless();
        float speed = 3.0f * powf(3.0f, (float)i);
        PhysdBodyId light = add_prop(
            world,
            prop_bouncing(prop_moving(prop_weighing(prop_ball(-3, 0, 0, 0.5f), 1), vec3(speed, 0, 0)), 0.5f));
        PhysdBodyId heavy = add_prop(world, prop_weighing(prop_ball(0, 0, 0, 0.5f), 3));
        run_ticks(world, 60);
        EXPECT_NEAR(velocity_of(world, light).x / speed, -0.125, 1e-3);
        EXPECT_NEAR(velocity_of(world, heavy).x / speed, 0.375, 1e-3);
        physd_world_destroy(world);
    }
}

Test(impact, a_glancing_blow_sends_equal_balls_apart_at_right_angles) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId cue = add_prop(
        world, prop_slick(prop_bouncing(prop_moving(prop_ball(-2, 0, 0.5, 0.5f), vec3(3, 0, 0)), 1)));
    PhysdBodyId object = add_prop(world, prop_slick(prop_ball(0, 0, 0, 0.5f)));
    run_ticks(world, 60);
    EXPECT_NEAR(vec3_dot(velocity_of(world, cue), velocity_of(world, object)), 0.0, 1e-3);
    EXPECT_NEAR(vec3_length(velocity_of(world, object)), 3 * cos(PI / 6), 0.03);
    physd_world_destroy(world);
}

Test(impact, a_row_of_balls_passes_a_blow_along) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId balls[5];
    for (int i = 0; i < 5; i++) {
        balls[i] = add_prop(world, prop_bouncing(prop_moving(prop_ball(i == 0 ? -1 : 1.05 * i, 0, 0, 0.5f),
                                                             vec3(i == 0 ? 4 : 0, 0, 0)),
                                                 1));
    }
    run_ticks(world, 60);
    for (int i = 0; i < 5; i++) {
        EXPECT_NEAR(velocity_of(world, balls[i]).x, i == 4 ? 4.0 : 0.0, 0.05);
    }
    physd_world_destroy(world);
}

Test(impact, an_overlap_is_undone_without_a_launch) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    PhysdBodyId id = add_prop(world, prop_cube(0, 0.1, 0));
    double highest = 0.0;
    for (int tick = 0; tick < 240; tick++) {
        run_ticks(world, 1);
        highest = fmax(highest, position_of(world, id).y);
    }
    EXPECT_NEAR(highest, 0.5, 0.002);
    cr_expect(is_sleeping(world, id));
    physd_world_destroy(world);
}
