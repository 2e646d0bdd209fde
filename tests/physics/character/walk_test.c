// Walking and jumping, against closed forms.
#include "physd/query.h"
#include "tests/physics/character/walkers.h"
#include "tests/physics/random.h"

#include <criterion/criterion.h>

TestSuite(character_walk, .timeout = 60);

#define STILL vec3(0, 0, 0)

static int airborne_ticks(PhysdWorld *world, PhysdBodyId id, int ticks) {
    int airborne = 0;
    for (int i = 0; i < ticks; i++) {
        run_ticks(world, 1);
        airborne += !physd_character_state(world, id).grounded;
    }
    return airborne;
}

Test(character_walk, a_jump_has_its_height_and_time_at_any_rate_and_gravity) {
    const double rates[] = {30, 60, 240, 1000}, gravities[] = {9.81, 1.62, 24.8, 9.81};
    for (int i = 0; i < 4; i++) {
        PhysdWorld *world = world_at_rate(rates[i], vec3(0, (float)-gravities[i], 0));
        add_prop(world, prop_floor());
        PhysdBodyId id = add_walker(world, 0, 0, 0, STILL);
        CONTROL(world, id, def.jump = true);
        double apex = 0;
        int ticks = 0;
        do {
            run_ticks(world, 1);
            apex = double_max(apex, sole_of(world, id));
        } while (++ticks < 2000 && !physd_character_state(world, id).grounded);
        EXPECT_NEAR(apex, 0.9, 1e-3 + gravities[i] / (8 * rates[i] * rates[i])); // a tick may miss the top
        EXPECT_NEAR(ticks / rates[i], 2 * sqrt(2 * 0.9 / gravities[i]), 1.01 / rates[i]);
        physd_world_destroy(world);
    }
}

Test(character_walk, a_jump_may_come_a_little_late_or_early) {
    for (int wait = 4; wait <= 10; wait += 6) {
        PhysdWorld *world = world_with_floor();
        add_prop(world, prop_block(-2, 0, 0, 3));
        PhysdBodyId id = add_walker(world, -0.5, 3, 0, vec3(3, 0, 0));
        run_until_mode(world, id, PHYSD_CHARACTER_AIRBORNE, 60);
        run_ticks(world, wait);
        PhysdWorld *fork = physd_world_copy(world);
        CONTROL(world, id, def.jump = true);
        run_ticks(world, 1);
        cr_expect_eq(velocity_of(world, id).y > 3, wait == 4, "%d ticks late", wait);

        PhysdWorld *early = physd_world_copy(fork);
        run_ticks(early, run_until_mode(fork, id, PHYSD_CHARACTER_GROUNDED, 120) - wait);
        CONTROL(early, id, def.jump = true);
        run_ticks(early, wait + 2);
        cr_expect_eq(velocity_of(early, id).y > 3, wait == 4, "%d ticks early", wait);
        physd_world_destroy(world);
        physd_world_destroy(fork);
        physd_world_destroy(early);
    }
}

Test(character_walk, slopes_within_the_limit_are_walked_both_ways_and_hold_it) {
    for (int degrees = 10; degrees <= 50; degrees += 20) {
        PhysdWorld *world = world_with_floor();
        add_prop(world, prop_ramp(degrees * DEGREE));
        PhysdBodyId id = add_walker(world, -1, 0, 0, vec3(3, 0, 0));
        cr_expect_eq(airborne_ticks(world, id, 100), 0);
        EXPECT_NEAR(position_of(world, id).x, 4, 1e-4);
        EXPECT_NEAR(physd_character_state(world, id).slope, degrees * DEGREE, 1e-4);
        CONTROL(world, id, def.move = STILL);
        Point stood = position_of(world, id);
        run_ticks(world, 100);
        cr_expect_eq(distance_from(world, id, stood), 0);
        EXPECT_NEAR(physd_character_state(world, id).feet[0].tilt, double_min(degrees, 35) * DEGREE, 1e-4);
        CONTROL(world, id, def.move = vec3(-6, 0, 0));
        cr_expect_eq(airborne_ticks(world, id, 60), 0);
        EXPECT_NEAR(sole_of(world, id), 0, 1e-3);
        physd_world_destroy(world);
    }
}

Test(character_walk, a_steeper_slope_is_a_wall_that_it_slides_down) {
    for (int degrees = 52; degrees <= 82; degrees += 15) {
        PhysdWorld *world = world_with_floor();
        add_prop(world, prop_ramp(degrees * DEGREE));
        PhysdBodyId id = add_walker(world, -1, 0, -1, vec3(3, 0, 0.5f));
        cr_expect_eq(airborne_ticks(world, id, 120), 0);
        EXPECT_NEAR(position_of(world, id).x, -RADIUS * tan(degrees * DEGREE / 2), 2e-3);
        EXPECT_NEAR(position_of(world, id).z, 0, 1e-3);
        cr_expect_eq(physd_character_state(world, id).hindrance, PHYSD_HINDRANCE_TOO_STEEP);
        for (int i = 0; i < 120; i++) {
            CONTROL(world, id, def.jump = true);
            run_ticks(world, 1);
            cr_assert_lt(sole_of(world, id), 0.91);
        }
        physd_world_destroy(world);
    }
}

Test(character_walk, it_takes_steps_up_to_its_step_height_at_any_pace) {
    const double heights[] = {0.05, 0.15, 0.29, 0.3, 0.31, 0.45};
    const float speeds[] = {0.1f, 1.45f, 12};
    for (int i = 0; i < 18; i++) {
        PhysdWorld *world = world_with_floor();
        double height = heights[i % 6];
        add_prop(world, prop_block(0, 9, 0, height));
        PhysdBodyId id = add_walker(world, -0.35, 0, 0, vec3(speeds[i / 6], 0, 0));
        int ticks = (int)(60 / speeds[i / 6]);
        cr_expect_eq(airborne_ticks(world, id, ticks), 0);
        EXPECT_NEAR(sole_of(world, id), height <= 0.3 ? height : 0, 1e-3);
        EXPECT_NEAR(position_of(world, id).x, height <= 0.3 ? ticks * TICK * speeds[i / 6] - 0.35 : -RADIUS,
                    5e-3);
        physd_world_destroy(world);
    }
}

Test(character_walk, stairs_are_walked_up_and_down_at_any_rate_with_no_hop) {
    const double rates[] = {10, 60, 500};
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_at_rate(rates[i], vec3(0, -9.81f, 0));
        add_prop(world, prop_floor());
        for (int step = 0; step < 10; step++) {
            add_prop(world, prop_block(0.26 * step, 6, 0.2 * step, 0.2 * (step + 1)));
        }
        PhysdBodyId id = add_walker(world, -1, 0, -1, vec3(4, 0, 1));
        cr_expect_eq(airborne_ticks(world, id, (int)rates[i]), 0);
        EXPECT_NEAR(distance_from(world, id, (Point){3, 2 + HALF_HEIGHT, 0}), 0, 0.01);
        CONTROL(world, id, def.move = vec3(-4, 0, 0));
        cr_expect_eq(airborne_ticks(world, id, (int)rates[i]), 0);
        EXPECT_NEAR(distance_from(world, id, (Point){-1, HALF_HEIGHT, 0}), 0, 0.01);
        physd_world_destroy(world);
    }
}

Test(character_walk, nothing_catches_on_seams_near_the_origin_or_far_from_it) {
    static const float flat[LAND_HEIGHTS];
    for (int i = 0; i < 6; i++) {
        PhysdWorld *world = world_plain();
        Point origin = point_scale((Point){5e8, -3e6, 7e7}, i % 2);
        for (int tile = -10; tile < 10; tile++) {
            add_prop(world, prop_typed(prop_box(origin.x + tile, origin.y + 1, origin.z + 1.5, vec3(1, 2, 1)),
                                       PHYSD_STATIC));
            if (i < 2) {
                add_prop(world, prop_typed(prop_box(origin.x + tile, origin.y - 0.5, origin.z, vec3(1, 1, 9)),
                                           PHYSD_STATIC));
            }
        }
        if (i >= 2) {
            add_land(world, i < 4 ? PHYSD_MESH : PHYSD_HEIGHTFIELD, flat, origin);
        }
        PhysdBodyId id = add_walker(world, origin.x - 8, origin.y + 1e-3, origin.z + 0.5, vec3(3, 0, 1));
        for (int tick = 0; tick < 300; tick++) {
            run_ticks(world, 1);
            cr_assert(physd_character_state(world, id).grounded && fabsf(velocity_of(world, id).x - 3) < 3e-3,
                      "ground %d, tick %d: %g m/s", i, tick, velocity_of(world, id).x);
        }
        EXPECT_NEAR(distance_from(world, id, point_add(origin, (Point){7, HALF_HEIGHT, 0.7})), 0, 2e-3);
        physd_world_destroy(world);
    }
}

Test(character_walk, up_is_against_gravity_and_with_none_it_flies) {
    PhysdWorld *world = world_at_rate(60, vec3(0, 0, -9.81f));
    add_prop(world, prop_typed(prop_box(0, 0, -0.5, vec3(20, 20, 1)), PHYSD_STATIC));
    add_prop(world, prop_typed(prop_box(0, 6, 0, vec3(20, 8, 0.5f)), PHYSD_STATIC));
    PhysdBodyId id = add_walker(world, 0, -HALF_HEIGHT, 2, vec3(0, 2, 0));
    run_ticks(world, 120);
    EXPECT_NEAR(distance_from(world, id, (Point){0, 4, 1.15}), 0, 2e-3);
    EXPECT_NEAR(quat_rotate(physd_body_get(world, id).rotation, vec3(0, 1, 0)).z, 1, 1e-6);
    SET_BODY(world, id, def.gravity_scale = 0);
    CONTROL(world, id, def.move = vec3(1, 0, 2));
    run_ticks(world, 60);
    EXPECT_NEAR(distance_from(world, id, (Point){1, 4, 3.15}), 0, 2e-3);
    physd_world_destroy(world);
}

Test(character_walk, a_planted_foot_does_not_slide_and_placement_fades_in_a_sprint) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_ramp(0.3));
    PhysdBodyId id = add_walker(world, 0, 0.02, 0, vec3(1.45f, 0, 0));
    run_ticks(world, 10);
    int plants = 0;
    for (int tick = 0; tick < 240; tick++) {
        PhysdFoot before = physd_character_state(world, id).feet[0];
        run_ticks(world, 1);
        PhysdCharacterState state = physd_character_state(world, id);
        PhysdFoot foot = state.feet[0];
        cr_assert_neq(foot.planted, state.feet[1].planted);
        cr_assert(!foot.planted || !before.planted || point_equal(foot.position, before.position));
        if (foot.planted && !before.planted) {
            plants++;
            EXPECT_NEAR(foot.position.y, foot.position.x * tan(0.3), 1e-4);
            EXPECT_NEAR(quat_rotate(foot.rotation, vec3(0, 0, -1)).y, sin(0.3), 1e-4);
            cr_expect_lt(foot.position.z, 0);
        }
    }
    cr_expect_geq(plants, 4);
    cr_expect_eq(physd_character_state(world, id).foot_weight, 1);
    CONTROL(world, id, def.move.x = 1.575f * 3.9f);
    run_ticks(world, 1);
    EXPECT_NEAR(physd_character_state(world, id).foot_weight, 0.5, 1e-3);
    physd_world_destroy(world);
}

Test(character_walk, it_escapes_from_a_solid_or_says_that_it_cannot) {
    PhysdWorld *world = world_with_floor();
    add_prop(world, prop_block(-1, -0.1, 0, 4));
    add_prop(world, prop_block(0.1, 2, 0, 4));
    PhysdBodyId id = add_walker(world, 0, 0, 0, STILL);
    run_ticks(world, 30);
    EXPECT_NEAR(fabs(position_of(world, id).z), 2.35, 0.07); // along the slit, not through a wall
    cr_expect(physd_character_state(world, id).grounded);

    add_prop(world, prop_typed(prop_box(25, 30, 0, vec3(9.9f, 60, 60)), PHYSD_STATIC));
    PhysdBodyId wall = add_prop(world, prop_typed(prop_box(35, 30, 0, vec3(9.9f, 60, 60)), PHYSD_STATIC));
    SET_BODY(world, id, (def.position = (Point){30, 2, 0}));
    run_ticks(world, 3);
    cr_expect_eq(physd_character_state(world, id).mode, PHYSD_CHARACTER_WEDGED);
    remove_body(world, wall);
    cr_expect_gt(run_until_mode(world, id, PHYSD_CHARACTER_GROUNDED, 60), 0);
    physd_world_destroy(world);
}

static void add_clutter(PhysdWorld *world, Random *random, PhysdShapeKind land) {
    float heights[LAND_HEIGHTS];
    for (int i = 0; i < LAND_HEIGHTS; i++) {
        int row = i / LAND_SAMPLES, column = i % LAND_SAMPLES;
        heights[i] =
            abs(row - 10) > 7 || abs(column - 10) > 7 ? 30.0f : (float)random_between(random, -0.7, 0.7);
    }
    add_land(world, land, heights, (Point){0});
    for (int i = 0; i < 40; i++) {
        Point place = random_point(random, -6, 6);
        Vec3 size = vec3_from(random_point(random, 0.05, 2));
        PhysdShape shape = {(PhysdShapeKind)(i % PHYSD_HULL), size, 0.4f * size.x, size.x + size.y, NULL};
        Prop prop = prop_typed(prop_of(shape, place.x, 0.8 + 0.25 * place.y, place.z),
                               i % 8 ? PHYSD_STATIC : PHYSD_KINEMATIC);
        prop.body.rotation = i % 3 ? random_rotation(random) : QUAT_IDENTITY;
        prop.body.angular_velocity = vec3(0, i % 8 ? 0.0f : 1.0f, 0);
        add_prop(world, prop);
    }
}

// The world's own overlap query is the judge.
Test(character_walk, it_never_ends_a_tick_inside_anything) {
    enum { WALKERS = 5 };
    for (uint64_t seed = 0; seed < 8; seed++) {
        Random random = {seed};
        PhysdWorld *world = world_at_rate(seed % 4 < 2 ? 60 : 20, vec3(0, -9.81f, 0));
        add_clutter(world, &random, seed % 2 ? PHYSD_MESH : PHYSD_HEIGHTFIELD);
        PhysdBodyId ids[WALKERS];
        for (int i = 0; i < WALKERS; i++) {
            ids[i] = add_walker(world, 2 * i - 4, 4, 0, STILL);
        }
        double travelled = 0;
        for (int tick = 0; tick < 400; tick++) {
            Vec3 move = vec3_from(random_point(&random, -7, 7));
            if (tick % 4 == 0) {
                CONTROL(world, ids[tick % WALKERS],
                        (def.move = move, def.jump = move.y > 3, def.climb = move.y < 0));
            }
            run_ticks(world, 1);
            for (int i = 0; i < WALKERS; i++) {
                PhysdProbe probe = {physd_character_capsule(1.798f, 0.299f).shape, position_of(world, ids[i]),
                                    QUAT_IDENTITY};
                PhysdOverlap *overlaps;
                uint32_t count;
                cr_assert(physd_overlap(world, &probe, &(PhysdFilter){UINT32_MAX, &ids[i], 1}, &overlaps,
                                        &count, NULL));
                cr_assert(count == 0 && probe.position.y > 0.1,
                          "seed %d, tick %d: walker %d is in body %d at height %g", (int)seed, tick, i,
                          count ? (int)overlaps[0].body.index : -1, probe.position.y);
                free(overlaps);
                travelled += physd_character_state(world, ids[i]).speed;
            }
        }
        cr_expect_gt(travelled / (400 * WALKERS), 1);
        physd_world_destroy(world);
    }
}

Test(character_walk, its_round_foot_rolls_over_nothing_higher_than_a_step) {
    const float limits[] = {0, 0.04f, 0.04f, 0.06f}, speeds[] = {1.45f, 0.2f, 8, 1.45f};
    for (int i = 0; i < 4; i++) {
        PhysdWorld *world = world_with_floor();
        add_prop(world, prop_block(0.3, 30, 0, 0.05));
        PhysdBodyId id = add_walker(world, 0, 0, 0, vec3(speeds[i], 0, 0));
        CONTROL(world, id, def.step_height = limits[i]);
        run_ticks(world, 90);
        EXPECT_NEAR(sole_of(world, id), i == 3 ? 0.05 : 0, 1e-3);
        cr_expect_eq(physd_character_state(world, id).hindrance,
                     i == 3 ? PHYSD_HINDRANCE_NONE : PHYSD_HINDRANCE_TOO_HIGH);
        cr_expect_eq(physd_world_awake_count(world), i == 3);
        physd_world_destroy(world);
    }
}
