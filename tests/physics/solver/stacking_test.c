// Loads that stacks must bear, and the effort that islands take for them.
#include "tests/physics/props.h"

#include <criterion/criterion.h>

static PhysdBodyId add_column(PhysdWorld *world, double x, int height, float side) {
    PhysdBodyId top = {0};
    for (int i = 0; i < height; i++) {
        top = add_prop(world, prop_box(x, (i + 0.5) * side, 0, vec3_splat(side)));
    }
    return top;
}

Test(stacking, a_column_of_twenty_stands_at_any_size) {
    const float sides[] = {0.05f, 1.0f, 10.0f};
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_sleepless();
        add_prop(world, prop_floor());
        PhysdBodyId top = add_column(world, 0, 20, sides[i]);
        run_ticks(world, 1800);
        EXPECT_NEAR(distance_from(world, top, (Point){0, 19.5 * sides[i], 0}) / sides[i], 0.0, 0.03);
        physd_world_destroy(world);
    }
}

Test(stacking, a_wall_stands_and_falls_asleep) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    PhysdBodyId top = {0};
    for (int x = 0; x < 10; x++) {
        top = add_column(world, x, 10, 1.0f);
    }
    run_ticks(world, 240);
    cr_expect_eq(physd_world_counts(world).awake, 0);
    EXPECT_NEAR(distance_from(world, top, (Point){9, 9.5, 0}), 0.0, 0.025);
    physd_world_destroy(world);
}

Test(stacking, tonnes_set_down_on_a_kilogram_stay_there) {
    const float masses[] = {1000, 10000};
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = world_sleepless();
        add_prop(world, prop_floor());
        add_prop(world, prop_cube(0, 0.5, 0));
        PhysdBodyId heavy = add_prop(world, prop_weighing(prop_cube(0.2, 1.505, 0.1), masses[i]));
        run_ticks(world, 600);
        EXPECT_NEAR(distance_from(world, heavy, (Point){0.2, 1.5, 0.1}), 0.0, 0.02);
        physd_world_destroy(world);
    }
}

Test(stacking, effort_follows_each_islands_load_unless_switched_off) {
    for (int adaptive = 0; adaptive < 2; adaptive++) {
        PhysdSettings settings = physd_settings_default();
        settings.adaptive = adaptive;
        settings.sleep = false;
        PhysdWorld *world = world_on(physd_isa_best(), settings);
        add_prop(world, prop_floor());
        PhysdBodyId lone = add_column(world, 5, 1, 1.0f);
        PhysdBodyId light = add_column(world, 0, 1, 1.0f);
        PhysdBodyId heavy = add_prop(world, prop_weighing(prop_cube(0, 1.5, 0), 50));
        run_ticks(world, 60);
        cr_expect_eq(physd_body_state(world, lone).substeps, 4);
        cr_expect_eq(physd_body_state(world, light).substeps > 4, adaptive);
        remove_body(world, heavy);
        run_ticks(world, 60);
        cr_expect_eq(physd_body_state(world, light).substeps, 4);
        physd_world_destroy(world);
    }
}

Test(stacking, a_tray_bears_more_bodies_than_there_are_colours) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    add_prop(world, prop_weighing(prop_box(0, 0.25, 0, vec3(20, 0.5f, 20)), 100));
    PhysdBodyId last = {0};
    for (int row = 0; row < 12; row++) {
        for (int column = 0; column < 12; column++) {
            last = add_prop(world, prop_cube(1.5 * column - 8.25, 1.1, 1.5 * row - 8.25));
        }
    }
    run_ticks(world, 180);
    cr_expect_eq(physd_world_counts(world).awake, 0);
    EXPECT_NEAR(distance_from(world, last, (Point){8.25, 1, 8.25}), 0.0, 0.005);
    physd_world_destroy(world);
}

Test(stacking, an_overhang_tips_only_past_its_edge) {
    const double offsets[] = {0.48, 0.52};
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_typed(prop_cube(0, -0.5, 0), PHYSD_STATIC));
        PhysdBodyId id = add_prop(world, prop_cube(offsets[i], 0.5, 0));
        run_ticks(world, 240);
        cr_expect_eq(position_of(world, id).y < 0.0, i == 1, "offset %g", offsets[i]);
        physd_world_destroy(world);
    }
}

Test(stacking, masses_at_the_ends_of_the_range_rest_like_any_other) {
    const float masses[] = {(float)PHYSD_MIN_MASS, (float)PHYSD_MAX_MASS};
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        PhysdBodyId id =
            add_prop(world, prop_moving(prop_weighing(prop_cube(0, 0.5, 0), masses[i]), vec3(3, 0, 0)));
        run_ticks(world, 120);
        EXPECT_NEAR(distance_from(world, id, (Point){9 / GRAVITY, 0.5, 0}), 0.0, 0.01);
        physd_world_destroy(world);
    }
}

Test(stacking, a_stack_far_away_behaves_as_at_the_origin) {
    Point tops[2];
    for (int i = 0; i < 2; i++) {
        double x = i * 500000.25;
        PhysdWorld *world = world_sleepless();
        add_prop(world, prop_typed(prop_box(x, -0.5, 0, vec3(20, 1, 20)), PHYSD_STATIC));
        PhysdBodyId top = add_column(world, x, 8, 1.0f);
        run_ticks(world, 300);
        tops[i] = point_sub(position_of(world, top), (Point){x, 0, 0});
        physd_world_destroy(world);
    }
    EXPECT_NEAR(point_length(point_sub(tops[0], tops[1])), 0.0, 1e-4);
}
