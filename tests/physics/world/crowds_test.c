// What the broad phase and the choice of effort do in a large, lively pile.
#include "physics/contact/pairs.h"
#include "tests/physics/props.h"
#include "tests/physics/random.h"

#include <criterion/criterion.h>

TestSuite(crowds, .timeout = 60);

static void check_pairs(const PhysdWorld *world) {
    uint32_t expected = 0;
    for (uint32_t a = 0; a < world->state.bodies.count; a++) {
        for (uint32_t b = a + 1; b < world->state.bodies.count; b++) {
            uint32_t motions[2] = {world_body(world, a)->motion, world_body(world, b)->motion};
            Bounds first = motions[0] != NONE ? motion_vicinity(world, motions[0])->searched
                                              : world_body_bounds(world, a);
            bool near =
                motions[1] != NONE && bounds_overlap(first, motion_vicinity(world, motions[1])->searched);
            expected += near;
            if (near && pair_find(world, a, b) == NONE) {
                cr_assert_fail("%u and %u have no pair at tick %d", a, b, (int)world->state.tick);
            }
        }
    }
    cr_assert_eq(physd_world_counts(world).pairs, expected);
}

// The second world is told that it was edited, so it compares what it finds with the pairs that it has.
Test(crowds, both_ways_of_searching_give_each_near_pair_once) {
    PhysdWorld *worlds[2];
    for (int way = 0; way < 2; way++) {
        Random random = {3};
        worlds[way] = world_plain();
        add_prop(worlds[way], prop_floor());
        add_prop(worlds[way], prop_typed(prop_cube(0.0, 0.5, 0.0), PHYSD_STATIC));
        for (int i = 0; i < 80; i++) {
            Point place = random_point(&random, -2.0, 2.0);
            add_prop(worlds[way], prop_cube(place.x, 2.0 + 0.4 * i, place.z));
        }
    }
    for (int tick = 0; tick < 400; tick++) {
        worlds[1]->state.pairs_edited = true;
        run_ticks(worlds[0], 1);
        run_ticks(worlds[1], 1);
        check_pairs(worlds[0]);
        cr_assert_eq(physd_world_hash(worlds[0]), physd_world_hash(worlds[1]));
    }
    physd_world_destroy(worlds[0]);
    physd_world_destroy(worlds[1]);
}

Test(crowds, a_wall_does_not_take_on_the_effort_of_a_few_bodies_that_join_it) {
    PhysdWorld *world = world_sleepless();
    add_prop(world, prop_floor());
    PhysdBodyId brick = {0};
    for (int i = 0; i < 60; i++) {
        brick = add_prop(world, prop_cube(i, 0.5, 0.0));
    }
    PhysdBodyId base = add_prop(world, prop_cube(60.5, 0.5, 0.0));
    PhysdBodyId load = add_prop(world, prop_weighing(prop_cube(60.5, 1.5, 0.0), 1000.0f));
    run_ticks(world, 20);
    SET_BODY(world, load, def.enabled = false);
    SET_BODY(world, base, def.position.x = 60.0);
    cr_assert_gt(physd_body_state(world, base).substeps, 16);
    run_ticks(world, 3);
    cr_expect_eq(physd_body_state(world, brick).touching, 3);
    cr_expect_eq(physd_body_state(world, brick).substeps, physd_settings_default().substeps);
    physd_world_destroy(world);
}
