// Cloth on a rig: its lengths, seams and pins, the air, and shapes.
#include "tests/physics/rig/puppets.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(rig_cloth, .timeout = 60);

#define HEIGHT 2.0

static Skinned rest, now;

static Puppet cape(void) {
    return puppet_of(PHYSD_RIG_CLOTH, vec3_splat(0.0f), shape_grid(patch_cape, 9, 14));
}

static PhysdBodyId hang(PhysdWorld *world, Puppet puppet) {
    PhysdBodyId id = puppet_add(world, puppet, (Point){0.0, HEIGHT, 0.0});
    puppet_read(world, id, &rest);
    return id;
}

static double worst_strain(void) {
    double worst = 0.0;
    for (uint32_t i = 0; i < 3 * now.mesh.triangle_count; i++) {
        uint32_t a = now.mesh.indices[i], b = now.mesh.indices[i / 3 * 3 + (i + 1) % 3];
        worst = fmax(worst,
                     fabs(points_apart(now.at[a], now.at[b]) / points_apart(rest.at[a], rest.at[b]) - 1.0));
    }
    return worst;
}

Test(rig_cloth, a_skirt_keeps_its_lengths_seam_and_waistband_as_it_is_thrown_about) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id =
        hang(world, puppet_of(PHYSD_RIG_CLOTH, vec3_splat(0.0f), shape_grid(patch_skirt, 17, 7)));
    PhysdClothState state = physd_cloth_state(world, id, 0);
    cr_expect_eq(state.particles, 16 * 7);
    cr_expect_eq(state.pinned, 16);
    double worst = 0.0, swing = 0.0;
    for (int tick = 0; tick < 240; tick++) {
        SET_BODY(world, id, def.velocity = vec3(2.0f * (float)sin(tick * 0.15), 0.0f, 0.0f));
        run_ticks(world, 1);
        puppet_read(world, id, &now);
        double x = position_of(world, id).x;
        worst = fmax(worst, worst_strain());
        swing = fmax(swing, fabs(now.at[6 * 17].x - rest.at[6 * 17].x - x));
        cr_assert_lt(points_apart(now.at[6 * 17], now.at[6 * 17 + 16]), 1e-6);
        cr_assert_lt(points_apart(now.at[3], point_add(rest.at[3], (Point){x, 0.0, 0.0})), 1e-6);
    }
    EXPECT_NEAR(worst, 0.0, 0.05);
    cr_expect_gt(swing, 0.01);
    SET_BODY(world, id, def.velocity = vec3_splat(0.0f));
    run_ticks(world, 900);
    puppet_read(world, id, &now);
    EXPECT_NEAR(worst_strain(), 0.0, 0.01);
    cr_expect_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING);
    physd_world_destroy(world);
}

// Drag and weight are the same on every particle, so it hangs straight along their sum.
Test(rig_cloth, a_wind_holds_it_at_the_angle_of_drag_to_weight) {
    PhysdWorld *world = world_plain();
    Puppet puppet = cape();
    puppet.part.cloth.bend = puppet.part.cloth.anchor = 0.0f;
    puppet.part.cloth.pin_height = 0.01f;
    PhysdBodyId id = hang(world, puppet);
    PUPPET_CONTROL(world, id, controls.wind = vec3(0.0f, 0.0f, 5.0f));
    run_ticks(world, 400);
    puppet_read(world, id, &now);
    Point hem = now.at[13 * 9 + 4];
    EXPECT_NEAR(hem.z / (HEIGHT - hem.y), 5.0 * puppet.part.cloth.drag / 9.8, 0.01);
    physd_world_destroy(world);
}

// Free of pins, each particle sags by g / k, where k is thirty times `anchor`.
Test(rig_cloth, the_anchor_holds_it_near_the_animated_shape) {
    PhysdWorld *world = world_plain();
    Puppet puppet = cape();
    puppet.part.cloth.anchor = 4.0f;
    puppet.part.cloth.pin_height = 0.0f;
    PhysdBodyId id = hang(world, puppet);
    run_ticks(world, 400);
    puppet_read(world, id, &now);
    EXPECT_NEAR(rest.at[0].y - now.at[0].y, 9.8 / 120.0, 1e-3);
    physd_world_destroy(world);
}

Test(rig_cloth, more_bend_holds_it_straighter_across_gravity) {
    double droops[3];
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_plain();
        Puppet puppet = cape();
        puppet.part.cloth.bend = 0.5f * (float)i;
        puppet.part.cloth.anchor = 0.0f;
        puppet.part.cloth.pin_height = 0.7f;
        PhysdBodyId id = hang(world, puppet);
        SET_BODY(world, id, def.rotation = physd_quat_from_axis_angle((Point){1.0, 0.0, 0.0}, PI / 2.0));
        run_ticks(world, 300);
        puppet_read(world, id, &now);
        droops[i] = HEIGHT - now.at[13 * 9 + 4].y;
        physd_world_destroy(world);
    }
    EXPECT_NEAR(droops[0], 4.0 / 13.0, 0.01);
    cr_expect(droops[1] < 0.8 * droops[0] && droops[2] < 0.3 * droops[1], "%g %g", droops[1], droops[2]);
}

Test(rig_cloth, no_tick_ends_with_it_inside_a_ball_a_leg_or_the_floor) {
    PhysdWorld *world = world_plain();
    Puppet puppet = cape();
    puppet_bone(&puppet, "leg", vec3(0.0f, -0.5f, -0.3f),
                (PhysdShape){.kind = PHYSD_SPHERE, .radius = 0.15f});
    add_prop(world, prop_typed(prop_box(0.0, HEIGHT - 1.45, 0.0, vec3(9.0f, 1.0f, 9.0f)), PHYSD_STATIC));
    PhysdBodyId ball = add_prop(world, prop_typed(prop_ball(0.1, HEIGHT - 0.7, 0.6, 0.2f), PHYSD_KINEMATIC));
    PhysdBodyId id = hang(world, puppet);
    double nearest[2] = {INFINITY, INFINITY};
    for (int tick = 0; tick < 240; tick++) {
        Vec3 leg = {0.0f, -0.5f, -0.3f * (float)cos(fmin(tick * 0.1, 2.0 * PI))};
        puppet_pose(world, id, 2, leg);
        SET_BODY(world, ball, def.velocity = vec3(0.0f, 0.0f, tick >= 150 ? -4.0f : 0.0f));
        run_ticks(world, 1);
        puppet_read(world, id, &now);
        nearest[0] = fmin(nearest[0], skinned_gap(&now, (Point){0.0, HEIGHT + leg.y, leg.z}) - 0.15);
        nearest[1] = fmin(nearest[1], skinned_gap(&now, position_of(world, ball)) - 0.2);
        cr_assert_gt(skinned_bounds(&now, 0).min.y, HEIGHT - 0.95 + 0.01 - 1e-4, "tick %d", tick);
    }
    EXPECT_NEAR(nearest[0], puppet.part.cloth.radius, 1e-4);
    EXPECT_NEAR(nearest[1], puppet.part.cloth.radius, 1e-4);
    physd_world_destroy(world);
}

Test(rig_cloth, inside_a_block_its_length_wins_and_it_is_trapped) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_typed(prop_box(0.0, HEIGHT, 0.0, vec3_splat(8.0f)), PHYSD_STATIC));
    PhysdBodyId id = hang(world, cape());
    run_ticks(world, 20);
    puppet_read(world, id, &now);
    cr_expect(physd_rig_part_state(world, id, 0).trapped);
    EXPECT_NEAR(points_apart(now.at[4], now.at[13 * 9 + 4]), 0.0, 1.06);
    physd_world_destroy(world);
}

Test(rig_cloth, past_its_cap_it_is_left_as_modelled_with_a_warning) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id =
        hang(world, puppet_of(PHYSD_RIG_CLOTH, vec3_splat(0.0f), shape_grid(patch_skirt, 41, 16)));
    cr_expect_not_null(strstr(physd_rig_part_state(world, id, 0).warning, "640 welded vertices"));
    run_ticks(world, 20);
    puppet_read(world, id, &now);
    cr_expect_eq(skinned_change(&now, &rest), 0.0);
    physd_world_destroy(world);
}

Test(rig_cloth, it_comes_to_rest_at_any_bend) {
    static const float bends[] = {0.2f, 0.3f, 0.41f, 0.7f, 1.0f};
    for (size_t i = 0; i < sizeof bends / sizeof *bends; i++) {
        PhysdWorld *world = world_plain();
        Puppet puppet = puppet_of(PHYSD_RIG_CLOTH, vec3_splat(0.0f), shape_grid(patch_skirt, 21, 14));
        puppet.part.cloth.bend = bends[i];
        PhysdBodyId id = hang(world, puppet);
        puppet_kick(world, id, PHYSD_NO_BONE, vec3(2.0f, 0.0f, 1.0f));
        run_ticks(world, 400);
        cr_expect_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING, "bend %g", bends[i]);
        EXPECT_NEAR(physd_cloth_state(world, id, 0).stretch, 0.0, 0.005);
        physd_world_destroy(world);
    }
}

static Point patch_bent_cape(double across, double down) {
    return (Point){0.6 * (across - 0.5), -down, 0.05 * down * down};
}

Test(rig_cloth, crushed_on_the_floor_it_comes_to_rest) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_typed(prop_box(0.0, HEIGHT - 1.7, 0.0, vec3(9.0f, 1.0f, 9.0f)), PHYSD_STATIC));
    PhysdBodyId id =
        hang(world, puppet_of(PHYSD_RIG_CLOTH, vec3_splat(0.0f), shape_grid(patch_bent_cape, 12, 20)));
    SET_BODY(world, id, def.velocity.y = -0.8f);
    run_ticks(world, 60);
    SET_BODY(world, id, def.velocity.y = 0.0f);
    run_ticks(world, 240);
    cr_expect_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING);
    EXPECT_NEAR(physd_cloth_state(world, id, 0).stretch, 0.0, 0.03);
    physd_world_destroy(world);
}

Test(rig_cloth, a_limb_that_slips_between_its_particles_does_not_hook_it) {
    PhysdWorld *world = world_plain();
    Puppet puppet = cape();
    puppet_bone(&puppet, "arm", vec3(0.26f, -0.4f, -0.2f), shape_box(0.09f, 0.5f, 0.09f));
    PhysdBodyId id = hang(world, puppet);
    int stretched = 0, longest = 0;
    for (int tick = 0; tick < 300; tick++) {
        puppet_pose(world, id, 2, vec3(0.26f, -0.4f, -0.2f * (float)cos(tick * 0.15)));
        run_ticks(world, 1);
        stretched = physd_cloth_state(world, id, 0).stretch > 0.2f ? stretched + 1 : 0;
        longest = stretched > longest ? stretched : longest;
    }
    cr_expect(longest > 0 && longest < 21, "caught for %d ticks, and a stroke takes 21", longest);
    physd_world_destroy(world);
}
