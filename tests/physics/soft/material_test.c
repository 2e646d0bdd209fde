// Soft materials against closed forms, and against the behaviour that their fields promise.
#include "tests/physics/soft/jellies.h"

#include <criterion/criterion.h>

TestSuite(soft_material, .timeout = 120);

static PhysdWorld *world_floored(PhysdSettings settings) {
    PhysdWorld *world = world_on(physd_isa_best(), settings);
    add_prop(world, prop_floor());
    return world;
}

static double squash_of(float stiffness, PhysdSoftModel model) {
    PhysdWorld *world = world_floored(physd_settings_default());
    Jelly jelly = jelly_cube(0.0, 1.5, 0.0);
    jelly.soft.stiffness = stiffness;
    jelly.soft.model = model;
    PhysdBodyId id = add_jelly(world, jelly);
    double lowest = 1.0;
    for (int tick = 0; tick < 400 && !is_sleeping(world, id); tick++) {
        run_ticks(world, 1);
        lowest = double_min(lowest, top_of(world, id) - bottom_of(world, id));
    }
    cr_assert(is_sleeping(world, id), "at %g Pa", stiffness);
    cr_assert_float_eq(top_of(world, id), 1.0, 0.02);
    cr_assert_float_eq(physd_soft_state(world, id).volume_ratio, 1.0, 0.01);
    physd_world_destroy(world);
    return 1.0 - lowest;
}

Test(soft_material, a_dropped_jelly_squashes_by_its_stiffness_and_sleeps) {
    cr_assert_float_eq(squash_of(300.0f, PHYSD_SOFT_COROTATIONAL), 1.0 / 6.0, 0.04);
    cr_assert_float_eq(squash_of(3000.0f, PHYSD_SOFT_COROTATIONAL), 1.0 / 14.0, 0.025);
    cr_assert_float_eq(squash_of(30000.0f, PHYSD_SOFT_COROTATIONAL), 0.03, 0.015);
    cr_assert_lt(squash_of(1e9f, PHYSD_SOFT_COROTATIONAL), 0.05);
    cr_assert_lt(squash_of(300.0f, PHYSD_SOFT_NEO_HOOKEAN), squash_of(300.0f, PHYSD_SOFT_COROTATIONAL));
    cr_assert_gt(squash_of(300.0f, PHYSD_SOFT_VOLUME), 0.05);
}

// Its end drops by rho g L^2 / 2E, and its volume grows by (1 - 2 nu) of that strain.
Test(soft_material, a_hanging_bar_stretches_as_theory_says) {
    for (int model = PHYSD_SOFT_COROTATIONAL; model <= PHYSD_SOFT_NEO_HOOKEAN; model++) {
        for (int i = 0; i < 2; i++) {
            PhysdWorld *world = world_sleepless();
            Jelly bar = jelly_of(PHYSD_SOFT_BOX, 0.0, 0.0, 0.0, vec3(0.4f, 2.0f, 0.4f));
            bar.soft.resolution = 11;
            bar.soft.model = (PhysdSoftModel)model;
            bar.soft.stiffness = 600.0f;
            bar.soft.poisson = 0.3f * (float)i;
            bar.soft.preserve_volume = 0;
            PhysdBodyId id = add_jelly(world, bar);
            pin_region(world, id, region_face(1, 1.0));
            run_ticks(world, 240);
            double strain = GRAVITY * 2.0 / (2.0 * 600.0);
            cr_assert_float_eq((-1.0 - bottom_of(world, id)) / (2.0 * strain), 1.0, 0.12);
            cr_assert_float_eq((physd_soft_state(world, id).volume_ratio - 1.0) / strain, 1.0 - 0.6 * i,
                               0.12);
            physd_world_destroy(world);
        }
    }
}

Test(soft_material, a_balloon_follows_its_inflation_live) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId id = add_jelly(world, jelly_of(PHYSD_SOFT_BALLOON, 0.0, 0.0, 0.0, vec3_splat(1.0f)));
    const float shares[] = {1.5f, 0.7f};
    for (int i = 0; i < 2; i++) {
        PhysdSoftDef soft = soft_def_of(world, id);
        soft.inflation = shares[i];
        set_soft(world, id, soft);
        run_ticks(world, 90);
        cr_assert_float_eq(physd_soft_state(world, id).volume_ratio, shares[i], 0.02);
    }
    cr_assert_lt(distance_from(world, id, (Point){0}), 1e-2);
    physd_world_destroy(world);
}

Test(soft_material, shape_matching_holds_up_what_would_slump) {
    double tops[2];
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = world_floored(physd_settings_default());
        Jelly jelly = jelly_cube(0.0, 0.5, 0.0);
        jelly.soft.resolution = 4;
        jelly.soft.stiffness = 5.0f;
        jelly.soft.shape_matching = 10.0f * (float)i;
        PhysdBodyId id = add_jelly(world, jelly);
        run_ticks(world, 120);
        tops[i] = top_of(world, id);
        physd_world_destroy(world);
    }
    cr_assert(tops[0] < 0.8 && tops[1] > 0.97, "%g and %g", tops[0], tops[1]);
}

static PhysdWorld *dented_slab(double tick_rate, uint32_t substeps, float yield, PhysdBodyId *id) {
    PhysdSettings settings = physd_settings_default();
    settings.tick_rate = tick_rate;
    settings.substeps = substeps;
    PhysdWorld *world = world_floored(settings);
    Jelly slab = jelly_of(PHYSD_SOFT_BOX, 0.0, 0.5, 0.0, vec3(3.0f, 1.0f, 3.0f));
    slab.soft.stiffness = 1000.0f;
    slab.soft.plastic_yield = yield;
    *id = add_jelly(world, slab);
    PhysdBodyId crate = add_prop(world, prop_weighing(prop_cube(0.0, 4.0, 0.0), 5.0f));
    run_ticks(world, 3 * (int)tick_rate);
    remove_body(world, crate);
    run_ticks(world, 3 * (int)tick_rate);
    return world;
}

static double middle_of_top(const PhysdWorld *world, PhysdBodyId id) {
    uint32_t particle = 0;
    physd_soft_select(world, id, &(PhysdRegion){.kind = PHYSD_REGION_NEAREST, .point = {0.01, 0.5, 0.01}},
                      &particle, 1);
    return physd_soft_particle(world, id, particle).position.y + physd_soft_state(world, id).particle_radius;
}

Test(soft_material, a_dent_is_the_same_within_a_quarter_at_any_rate) {
    double least = INFINITY;
    double most = 0.0;
    for (int i = 0; i < 4; i++) {
        PhysdBodyId id;
        PhysdWorld *world = dented_slab(i & 1 ? 60.0 : 30.0, i & 2 ? 8 : 4, 0.02f, &id);
        double dent = physd_soft_state(world, id).plastic;
        cr_assert_float_eq(1.0 - middle_of_top(world, id), dent, 0.4 * dent);
        least = double_min(least, dent);
        most = double_max(most, dent);
        physd_world_destroy(world);
    }
    cr_assert(least > 0.02 && least > 0.75 * most, "from %g to %g", least, most);
}

Test(soft_material, only_a_yielding_body_dents_and_repair_undoes_it) {
    PhysdBodyId id;
    PhysdWorld *world = dented_slab(60.0, 4, 0.0f, &id);
    cr_assert(physd_soft_state(world, id).plastic == 0.0f && middle_of_top(world, id) > 0.99);
    physd_world_destroy(world);
    world = dented_slab(60.0, 4, 0.02f, &id);
    cr_assert_lt(middle_of_top(world, id), 0.98);
    cr_assert(physd_soft_repair(world, id, NULL));
    run_ticks(world, 60);
    cr_assert(physd_soft_state(world, id).plastic < 1e-4f && middle_of_top(world, id) > 0.99);
    physd_world_destroy(world);
}

Test(soft_material, plastic_max_bounds_a_pull) {
    PhysdWorld *world = world_weightless();
    Jelly sheet = jelly_of(PHYSD_SOFT_CLOTH, 0.0, 0.0, 0.0, vec3_splat(1.0f));
    sheet.soft.plastic_yield = 0.02f;
    sheet.soft.plastic_max = 0.1f;
    PhysdBodyId id = add_jelly(world, sheet);
    pin_region(world, id, region_face(0, -1.0));
    pin_region(world, id, region_face(0, 1.0));
    cr_assert(physd_soft_aim(world, id, 1, &(Point){0.9, 0.0, 0.0}, NULL));
    run_ticks(world, 60);
    cr_assert_float_eq(physd_soft_hold_state(world, id, 1).center.x, 0.9, 1e-4);
    cr_assert(physd_soft_release(world, id, 1, NULL));
    run_ticks(world, 120);
    PhysdSoftState state = physd_soft_state(world, id);
    cr_assert_float_eq(state.bounds_max.x - state.bounds_min.x, 1.1, 0.04);
    physd_world_destroy(world);
}
