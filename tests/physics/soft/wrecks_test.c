// Soft bodies that are shredded, tangled or set against what holds them: work stays bounded, and none flies
// apart.
#include "physd/soft_surface.h"
#include "tests/physics/soft/jellies.h"

#include <criterion/criterion.h>

TestSuite(soft_wrecks, .timeout = 60);

static Jelly stiff_block(double y, float stiffness, uint32_t resolution) {
    Jelly block = jelly_cube(0.0, y, 0.0);
    block.soft.solver = PHYSD_SOFT_FEM;
    block.soft.stiffness = stiffness;
    block.soft.resolution = resolution;
    return block;
}

// Of any particle, over that many ticks.
static double top_speed(PhysdWorld *world, PhysdBodyId id, int ticks) {
    double top = 0.0;
    for (int tick = 0; tick < ticks; tick++) {
        run_ticks(world, 1);
        cr_assert(physd_body_get(world, id).enabled);
        top = fmax(physd_soft_state(world, id).max_speed, top);
    }
    return top;
}

Test(soft_wrecks, a_heap_of_shreds_has_contacts_in_proportion_to_its_particles) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    Jelly jelly = stiff_block(0.5, 300.0f, 4);
    jelly.soft.tear_strain = 0.1f;
    add_jelly(world, jelly);
    Prop hammer = prop_box(0.1, 1.5, 0.0, vec3_splat(0.6f));
    hammer.body.mass = 100.0f;
    hammer.body.velocity.y = -20.0f;
    add_prop(world, hammer);
    for (int tick = 0; tick < 8; tick++) {
        run_ticks(world, 1);
        uint32_t contacts = 0, particles = 0;
        for (PhysdBodyId id = physd_body_from(world, 0); id.generation != 0;
             id = physd_body_from(world, id.index + 1)) {
            PhysdSoftState state =
                physd_body_is_soft(world, id) ? physd_soft_state(world, id) : (PhysdSoftState){0};
            contacts += state.contacts;
            particles += state.particle_count;
        }
        cr_assert_leq(contacts, 12 * particles, "tick %d", tick);
    }
    cr_assert_gt(physd_world_counts(world).bodies, 20);
    physd_world_destroy(world);
}

Test(soft_wrecks, a_stiff_block_inflates_against_the_body_that_it_is_attached_to) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    Jelly block = stiff_block(1.2, 1e9f, 6);
    PhysdBodyId id = add_jelly(world, block);
    hold_region(world, id, region_face(1, -1.0), add_prop(world, prop_box(0.0, 0.25, 0.0, vec3_splat(0.5f))));
    block.soft.inflation = 2.0f;
    set_soft(world, id, block.soft);
    cr_assert_lt(top_speed(world, id, 40), 5.0);
    cr_assert_float_eq(physd_soft_state(world, id).volume_ratio, 2.0, 0.05);
    physd_world_destroy(world);
}

Test(soft_wrecks, the_torn_flaps_of_a_stiff_block_gain_no_speed_as_they_whirl) {
    for (uint32_t corner = 0; corner < 4; corner++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        Jelly block = stiff_block(0.5, 1e9f, 3);
        block.soft.self_contact = true;
        block.soft.damping = 0.0f;
        PhysdBodyId id = add_jelly(world, block);
        PhysdRegion region = {.kind = PHYSD_REGION_NEAREST,
                              .point = {0.5 * (corner & 1), 0.5, 0.25 * (corner & 2)}};
        PhysdError error;
        must(physd_soft_tear(world, id, &region, &(PhysdTearReport){0}, &error), &error);
        push_soft(world, id, (PhysdSoftPush){.impulse = {2.0f, -1.0f, 1.0f}, .region = region});
        double given = physd_soft_state(world, id).max_speed;
        top_speed(world, id, 40);
        cr_assert_lt(top_speed(world, id, 10), given + GRAVITY * 50 * TICK, "corner %u", corner);
        physd_world_destroy(world);
    }
}

Test(soft_wrecks, a_piece_cut_off_while_it_yields_does_not_drive_itself) {
    PhysdWorld *world = world_weightless();
    Jelly clay = jelly_cube(0.0, 0.0, 0.0);
    clay.soft.resolution = 3;
    clay.soft.plastic_yield = 0.01f;
    clay.soft.shape_matching = 2.0f;
    PhysdBodyId id = add_jelly(world, clay);
    push_soft(world, id, (PhysdSoftPush){.impulse.x = 3.0f, .region = region_face(0, 1.0)});
    run_ticks(world, 3);
    PhysdError error;
    PhysdTearReport report;
    must(physd_soft_cut(world, id, &(PhysdSoftCut){.normal.x = 1.0}, &report, &error), &error);
    cr_assert_eq(report.piece_count, 1);
    remove_body(world, report.pieces[0]);
    double speed = physd_body_get(world, id).velocity.x;
    run_ticks(world, 30);
    cr_assert_float_eq(physd_body_get(world, id).velocity.x, speed, 1e-3);
    physd_world_destroy(world);
}

Test(soft_wrecks, an_undamped_solid_that_is_thrashed_is_calmed) {
    PhysdWorld *world = world_weightless();
    Jelly jelly = jelly_cube(0.0, 0.0, 0.0);
    jelly.soft.resolution = 3;
    jelly.soft.damping = 0.0f;
    PhysdBodyId id = add_jelly(world, jelly);
    for (int side = -1; side <= 1; side += 2) {
        push_soft(world, id,
                  (PhysdSoftPush){.impulse.x = 100.0f * (float)side, .region = region_face(0, side)});
    }
    double given = physd_soft_state(world, id).max_speed;
    run_ticks(world, 1);
    cr_assert_lt(top_speed(world, id, 5), 0.25 * given);
    physd_world_destroy(world);
}
