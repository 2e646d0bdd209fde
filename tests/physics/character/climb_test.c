// Vaulting, hanging, shimmying and mantling.
#include "tests/physics/character/walkers.h"

#include <criterion/criterion.h>

static PhysdWorld *world;
static PhysdBodyId id;

static void open_world(void) {
    world = world_with_floor();
    id = add_walker(world, -1, 0, 0, vec3(1.45f, 0, 0));
    CONTROL(world, id, def.climb = true);
}

static void close_world(void) {
    physd_world_destroy(world);
}

TestSuite(character_climb, .init = open_world, .fini = close_world, .timeout = 60);

static PhysdCharacterState state(void) {
    return physd_character_state(world, id);
}

static void hang(double top) {
    cr_assert_gt(run_until_mode(world, id, PHYSD_CHARACTER_HANGING, 120), 0);
    CONTROL(world, id, def.move = vec3(0, 0, 0));
    EXPECT_NEAR(sole_of(world, id), top - 1.8, 1e-3);
}

Test(character_climb, a_low_wall_is_vaulted_in_its_time_and_left_at_speed) {
    add_prop(world, prop_block(0, 9, 0, 1.1));
    run_until_mode(world, id, PHYSD_CHARACTER_VAULTING, 60);
    cr_expect_eq(run_until_mode(world, id, PHYSD_CHARACTER_GROUNDED, 60), 28);
    EXPECT_NEAR(distance_from(world, id, (Point){RADIUS, 2, 0}), 0, 2e-3);
    run_ticks(world, 1);
    EXPECT_NEAR(state().speed, 0.75 * 3.9, 1e-3);
    run_ticks(world, 20);
    EXPECT_NEAR(state().speed, 1.45, 1e-3);
}

Test(character_climb, a_thin_fence_is_crossed_and_a_wall_out_of_reach_is_not) {
    add_prop(world, prop_block(0, 0.05, 0, 1));
    add_prop(world, prop_block(3, 9, 0, 1.3 * 1.8 + 0.02));
    run_ticks(world, 240);
    EXPECT_NEAR(distance_from(world, id, (Point){2.7, HALF_HEIGHT, 0}), 0, 2e-3);
    CONTROL(world, id, def.jump = true);
    hang(1.3 * 1.8 + 0.02);
}

Test(character_climb, a_chest_high_wall_is_mantled_from_the_ground) {
    add_prop(world, prop_block(0, 9, 0, 1.5));
    run_until_mode(world, id, PHYSD_CHARACTER_MANTLING, 60);
    EXPECT_NEAR(run_until_mode(world, id, PHYSD_CHARACTER_GROUNDED, 90), 1.05 * 60, 1);
    EXPECT_NEAR(sole_of(world, id), 1.5, 1e-3);
}

Test(character_climb, it_shimmies_to_the_end_leaps_a_gap_mantles_and_lowers_itself) {
    add_prop(world, prop_block(0, 9, 0, 2.2));
    Prop beyond = prop_block(0, 9, 0, 2.6);
    beyond.body.position.z = 4.8;
    add_prop(world, beyond);
    hang(2.2);
    run_ticks(world, 5);
    cr_expect_eq(physd_world_awake_count(world), 0);
    CONTROL(world, id, def.move.z = 3);
    run_ticks(world, 60);
    EXPECT_NEAR(position_of(world, id).z, 1.15, 1e-3);
    run_ticks(world, 90);
    EXPECT_NEAR(position_of(world, id).z, 2, 0.02);
    cr_expect_eq(physd_world_awake_count(world), 0);
    cr_expect_eq(state().hindrance, PHYSD_HINDRANCE_LEDGE_END);
    CONTROL(world, id, def.jump = true);
    hang(2.6);
    CONTROL(world, id, def.jump = true);
    cr_assert_gt(run_until_mode(world, id, PHYSD_CHARACTER_GROUNDED, 70), 60);
    EXPECT_NEAR(sole_of(world, id), 2.6, 1e-3);
    CONTROL(world, id, (def.drop = true, def.move.x = -1));
    hang(2.6);
    CONTROL(world, id, (def.drop = true, def.move.x = 1));
    cr_expect_gt(run_until_mode(world, id, PHYSD_CHARACTER_GROUNDED, 27), 0); // it does not grab again
}

Test(character_climb, it_does_not_mantle_where_it_would_not_fit) {
    add_prop(world, prop_block(0, 9, 0, 2.2));
    PhysdBodyId roof = add_prop(world, prop_block(-2, 9, 3.9, 4));
    run_ticks(world, 180);
    cr_expect_eq(state().mode, PHYSD_CHARACTER_HANGING);
    cr_expect_eq(state().hindrance, PHYSD_HINDRANCE_NO_ROOM);
    remove_body(world, roof);
    cr_expect_gt(run_until_mode(world, id, PHYSD_CHARACTER_MANTLING, 5), 0);
    add_prop(world, prop_block(-2, 9, 3, 4));
    for (int tick = 0; tick < 60; tick++) {
        run_ticks(world, 1);
        cr_assert_lt(sole_of(world, id), 3 - 1.8);
    }
}

Test(character_climb, a_ledge_that_moves_takes_it_along) {
    PhysdBodyId ledge = add_prop(world, prop_typed(prop_block(0, 9, 2, 2.2), PHYSD_KINEMATIC));
    SET_BODY(world, id, def.position.x = -0.5);
    CONTROL(world, id, (def.jump = true, def.move.x = 0.5f));
    hang(2.2);
    SET_BODY(world, ledge, def.velocity = vec3(1, 2, 3));
    run_ticks(world, 30);
    CONTROL(world, id, def.jump = true);
    run_ticks(world, 90);
    EXPECT_NEAR(distance_from(world, id, (Point){2 + RADIUS, 6.2 + HALF_HEIGHT, 6}), 0, 3e-3);
}
