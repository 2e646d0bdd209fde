// Soft materials against closed forms, and against the behaviour that their fields promise.
#include "tests/physics/soft/jellies.h"

#include <criterion/criterion.h>

TestSuite(soft_material, .timeout = 60);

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
    cr_assert_float_eq(squash_of(300.0f, PHYSD_SOFT_COROTATIONAL), 1.0 / 6.0, 0.025);
    cr_assert_float_eq(squash_of(3000.0f, PHYSD_SOFT_COROTATIONAL), 1.0 / 14.0, 0.025);
    cr_assert_float_eq(squash_of(30000.0f, PHYSD_SOFT_COROTATIONAL), 0.03, 0.015);
    cr_assert_lt(squash_of(1e9f, PHYSD_SOFT_COROTATIONAL), 0.05);
    cr_assert_lt(squash_of(300.0f, PHYSD_SOFT_NEO_HOOKEAN), squash_of(300.0f, PHYSD_SOFT_COROTATIONAL));
    cr_assert_gt(squash_of(300.0f, PHYSD_SOFT_VOLUME), 0.05);
}

#define EACH_SOLVER(solver) \
    for (PhysdSoftSolver solver = PHYSD_SOFT_CONSTRAINTS; (solver) <= PHYSD_SOFT_FEM; (solver)++)

static double height_of(const PhysdWorld *world, PhysdBodyId id) {
    return top_of(world, id) - bottom_of(world, id);
}

// Upright, 1 m long, with nothing but Young's modulus to it.
static Jelly plain_bar(PhysdSoftSolver solver, float stiffness) {
    Jelly bar = jelly_of(PHYSD_SOFT_BOX, 0.0, 0.5, 0.0, vec3(0.4f, 1.0f, 0.4f));
    bar.soft.solver = solver;
    bar.soft.stiffness = stiffness;
    bar.soft.poisson = 0.0f;
    bar.soft.preserve_volume = 0;
    return bar;
}

// A bar that strikes a wall at v is shortened by v / c of its length, once the wave has crossed it.
Test(soft_material, an_undamped_bar_squashes_as_its_wave_says) {
    EACH_SOLVER(solver) {
        for (int power = 0; power < 3; power++) {
            double stiffness = 300.0 * pow(10.0, power), wave_speed = sqrt(stiffness);
            PhysdSettings settings = physd_settings_default();
            settings.gravity = vec3_splat(0.0f);
            settings.tick_rate = 1000.0;
            settings.substeps = 1U << power;
            PhysdWorld *world = world_floored(settings);
            Jelly bar = plain_bar(solver, (float)stiffness);
            bar.soft.size = vec3(1.6f, 4.0f, 1.6f);
            bar.prop.body.position.y = 2.0;
            bar.soft.resolution = 11;
            bar.soft.damping = 0.0f;
            bar.prop.body.velocity.y = -2.0f;
            PhysdBodyId id = add_jelly(world, bar);
            double lowest = 4.0;
            for (int tick = 0; tick < 5000.0 / wave_speed; tick++) {
                run_ticks(world, 1);
                lowest = double_min(lowest, height_of(world, id));
            }
            double share = (1.0 - lowest / 4.0) * wave_speed / 2.0;
            cr_expect(fabs(share - 1.0) < 0.15, "%g at %g Pa on solver %d", share, stiffness, solver);
            physd_world_destroy(world);
        }
    }
}

// How far its top rises past where it comes to rest, after a drop of a metre.
static double overshoot_of(PhysdSoftSolver solver, float stiffness, float damping) {
    PhysdWorld *world = world_floored(physd_settings_default());
    Jelly jelly = jelly_cube(0.0, 1.5, 0.0);
    jelly.soft.resolution = 4;
    jelly.soft.solver = solver;
    jelly.soft.stiffness = stiffness;
    jelly.soft.damping = damping;
    PhysdBodyId id = add_jelly(world, jelly);
    double highest = 0.0;
    run_ticks(world, 28);
    for (int tick = 0; tick < 60; tick++) {
        run_ticks(world, 1);
        highest = double_max(highest, top_of(world, id));
    }
    physd_world_destroy(world);
    return highest - 1.0;
}

Test(soft_material, a_damping_of_one_lands_without_overshoot) {
    EACH_SOLVER(solver) {
        cr_expect_gt(overshoot_of(solver, 300.0f, 0.0f), 0.3);
        cr_expect_gt(overshoot_of(solver, 300.0f, 0.5f), 0.02);
        cr_expect_lt(overshoot_of(solver, 300.0f, 1.0f), 1e-3);
        cr_expect_lt(overshoot_of(solver, 3000.0f, 1.0f), 1e-3);
    }
}

// Pulls on both ends of a weightless plain bar for a time, with this stress over its section as built.
static void pull(PhysdWorld *world, PhysdBodyId id, float stress, uint32_t ticks) {
    for (int side = -1; side <= 1; side += 2) {
        PhysdRegion end = region_face(1, side);
        end.in_world = true;
        *(side > 0 ? &end.min.y : &end.max.y) =
            side > 0 ? top_of(world, id) - 0.05 : bottom_of(world, id) + 0.05;
        push_soft(world, id,
                  (PhysdSoftPush){.force.y = (float)side * stress * 0.16f, .ticks = ticks, .region = end});
    }
    run_ticks(world, (int)ticks);
}

// Of a plain bar, between the middles of its ends: the first and last rows of three in each of three layers.
static double stretch_of(const PhysdWorld *world, PhysdBodyId id) {
    double length = 0.0, mass = 0.0;
    for (uint32_t i = 0; i < 9; i++) {
        PhysdParticle low = physd_soft_particle(world, id, i % 3 + 18 * (i / 3));
        length += low.mass *
                  (physd_soft_particle(world, id, i % 3 + 18 * (i / 3) + 15).position.y - low.position.y);
        mass += low.mass;
    }
    return length / mass / (1.0 - 2.0 * physd_soft_state(world, id).particle_radius);
}

static double width_of(const PhysdWorld *world, PhysdBodyId id) {
    PhysdSoftState state = physd_soft_state(world, id);
    return state.bounds_max.x - state.bounds_min.x;
}

Test(soft_material, moduli_and_volume_follow_the_running_body) {
    EACH_SOLVER(solver) {
        PhysdWorld *world = world_weightless();
        Jelly bar = plain_bar(solver, 300.0f);
        bar.soft.damping = 1.0f;
        PhysdBodyId id = add_jelly(world, bar);
        for (int i = 0; i < 4; i++) {
            bar.soft.stiffness = 300.0f - 50.0f * (float)i;
            bar.soft.poisson = 0.2f * (float)(i % 3);
            bar.soft.preserve_volume = i == 3; // which leaves only the shear modulus, and E = 3 mu
            set_soft(world, id, bar.soft);
            pull(world, id, 0.02f * bar.soft.stiffness, 60);
            double strain = stretch_of(world, id) - 1.0;
            double volume = physd_soft_state(world, id).volume_ratio - 1.0;
            cr_expect(fabs(strain / (i == 3 ? 0.02 / 1.5 : 0.02) - 1.0) < 0.1, "%g in case %d of %d", strain,
                      i, solver);
            cr_expect(fabs(0.5 - 0.5 * volume / strain - (i == 3 ? 0.5 : bar.soft.poisson)) < 0.03,
                      "%g in case %d of %d", volume, i, solver);
        }
        physd_world_destroy(world);
    }
}

// With no Poisson's ratio, a neo-Hookean stretch s takes a stress of mu (s - 1 / s), and a linear one E (s -
// 1).
Test(soft_material, each_model_has_its_own_stretch) {
    EACH_SOLVER(solver) {
        for (PhysdSoftModel model = PHYSD_SOFT_COROTATIONAL; model <= PHYSD_SOFT_NEO_HOOKEAN; model++) {
            PhysdWorld *world = world_weightless();
            Jelly bar = plain_bar(solver, 100.0f);
            bar.soft.model = model;
            bar.soft.damping = 1.0f;
            PhysdBodyId id = add_jelly(world, bar);
            pull(world, id, 40.0f, 90);
            double wanted = model == PHYSD_SOFT_NEO_HOOKEAN ? 0.4 + sqrt(1.16) : 1.4;
            cr_expect(fabs(stretch_of(world, id) - wanted) < 0.025, "%g for %d on %d", stretch_of(world, id),
                      model, solver);
            physd_world_destroy(world);
        }
    }
}

// Nearly incompressible and stretched far, linear cells lose volume, which those of the volume model keep.
Test(soft_material, the_volume_model_keeps_its_volume_on_finite_elements) {
    double ratios[2];
    for (int i = 0; i < 2; i++) {
        PhysdWorld *world = world_weightless();
        Jelly bar = plain_bar(PHYSD_SOFT_FEM, 100.0f);
        bar.soft.model = i == 0 ? PHYSD_SOFT_COROTATIONAL : PHYSD_SOFT_VOLUME;
        bar.soft.poisson = 0.49f;
        bar.soft.damping = 1.0f;
        PhysdBodyId id = add_jelly(world, bar);
        pull(world, id, 40.0f, 90);
        ratios[i] = physd_soft_state(world, id).volume_ratio;
        cr_expect(width_of(world, id) < 0.36);
        physd_world_destroy(world);
    }
    cr_expect(fabs(ratios[0] - 1.4 * 0.804 * 0.804) < 0.02 && fabs(ratios[1] - 1.0) < 0.02, "%g and %g",
              ratios[0], ratios[1]);
}

// Under a steady stress the change of shape has the size e = sqrt(2 / 3) stress / E, and sets at creep times
// (e - yield). Of what has set, sqrt(2 / 3) is along the bar.
Test(soft_material, yield_creep_and_maximum_have_their_closed_forms) {
    const double along = sqrt(2.0 / 3.0);
    const struct {
        float yield, creep, most;
        double set;
    } cases[] = {{0.06f, 10.0f, 0.5f, 0.0},
                 {0.02f, 1.0f, 0.5f, along * 2.0 * (along * 0.05 - 0.02)},
                 {0.01f, 1.5f, 0.5f, along * 3.0 * (along * 0.05 - 0.01)},
                 {0.02f, 10.0f, 0.1f, along * 0.1}};
    EACH_SOLVER(solver) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            PhysdWorld *world = world_weightless();
            Jelly bar = plain_bar(solver, 300.0f);
            bar.soft.damping = 1.0f;
            PhysdBodyId id = add_jelly(world, bar);
            pull(world, id, 15.0f, 30);
            bar.soft.plastic_yield = cases[i].yield;
            bar.soft.plastic_creep = cases[i].creep;
            bar.soft.plastic_max = cases[i].most;
            set_soft(world, id, bar.soft);
            pull(world, id, 15.0f, 120);
            run_ticks(world, 40);
            double set = stretch_of(world, id) - 1.0;
            cr_expect(fabs(set - cases[i].set) < 0.1 * cases[i].set + 1e-3, "%g for %g on %d", set,
                      cases[i].set, solver);
            physd_world_destroy(world);
        }
    }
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

Test(soft_material, a_closed_body_follows_its_inflation_live) {
    for (int kind = 0; kind < 3; kind++) {
        PhysdWorld *world = world_weightless();
        Jelly jelly =
            jelly_of(kind == 0 ? PHYSD_SOFT_BALLOON : PHYSD_SOFT_BOX, 0.0, 0.0, 0.0, vec3_splat(1.0f));
        jelly.soft.resolution = kind == 0 ? 6 : 4;
        jelly.soft.solver = kind == 2 ? PHYSD_SOFT_FEM : PHYSD_SOFT_CONSTRAINTS;
        jelly.soft.stiffness = kind == 2 ? 1e9f : 300.0f;
        PhysdBodyId id = add_jelly(world, jelly);
        const float shares[] = {1.5f, 0.7f};
        for (int i = 0; i < 2; i++) {
            jelly.soft.inflation = shares[i];
            set_soft(world, id, jelly.soft);
            run_ticks(world, 90);
            cr_assert_float_eq(physd_soft_state(world, id).volume_ratio, shares[i], 0.02);
        }
        cr_assert_lt(distance_from(world, id, (Point){0}), 1e-2);
        physd_world_destroy(world);
    }
}

// With no stiffness of its own, a bar that is set stretching is back at its length after half a period.
Test(soft_material, shape_matching_rings_at_its_frequency) {
    for (int hertz = 1; hertz <= 2; hertz++) {
        PhysdWorld *world = world_weightless();
        Jelly bar = plain_bar(PHYSD_SOFT_CONSTRAINTS, 1e-3f);
        bar.soft.damping = 0.0f;
        PhysdBodyId id = add_jelly(world, bar);
        bar.soft.shape_matching = (float)hertz;
        set_soft(world, id, bar.soft);
        pull(world, id, 5.0f, 1);
        int ticks = 1;
        for (; ticks < 100 && height_of(world, id) > 1.0; ticks++) {
            run_ticks(world, 1);
        }
        cr_expect(abs(ticks - 30 / hertz) <= 1, "%d ticks", ticks);
        physd_world_destroy(world);
    }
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

// A 5 kg crate falls from 3 m onto a slab that creeps at 2 a second, and is lifted off after a second.
Test(soft_material, a_short_knock_leaves_a_centimetre_at_either_rate) {
    for (int rate = 30; rate <= 60; rate += 30) {
        PhysdSettings settings = physd_settings_default();
        settings.tick_rate = rate;
        PhysdWorld *world = world_floored(settings);
        Jelly slab = jelly_of(PHYSD_SOFT_BOX, 0.0, 0.5, 0.0, vec3(3.0f, 1.0f, 3.0f));
        slab.soft.stiffness = 1000.0f;
        slab.soft.plastic_yield = 0.02f;
        slab.soft.plastic_creep = 2.0f;
        PhysdBodyId id = add_jelly(world, slab);
        PhysdBodyId crate = add_prop(world, prop_weighing(prop_cube(0.0, 3.0, 0.0), 5.0f));
        run_ticks(world, rate);
        remove_body(world, crate);
        run_ticks(world, 3 * rate);
        double dent = physd_soft_state(world, id).plastic;
        cr_expect(fabs(dent - 0.01) < 0.0025, "%g at %d Hz", dent, rate);
        cr_expect(fabs(1.0 - middle_of_top(world, id) - 0.0165) < 0.004, "%g", middle_of_top(world, id));
        physd_world_destroy(world);
    }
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
