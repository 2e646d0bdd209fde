// Flesh: its springs against the closed form, its dents and volume, and how a mesh is read into cages.
#include "physics/rig/field.h"
#include "tests/physics/rig/puppets.h"

#include <criterion/criterion.h>

TestSuite(rig_flesh, .timeout = 60);

#define RADIUS 0.2
#define ORIGIN ((Point){0.0, 0.0, 0.0})

static Skinned rest, now;

// Its free end is toward +Z, and it neither sags nor bounces.
static Puppet lump_of(PhysdShape shape) {
    Puppet puppet = puppet_of(PHYSD_RIG_FLESH, vec3_splat(0.0f), shape);
    PhysdFlesh *flesh = &puppet.part.flesh;
    flesh->tip = PHYSD_AXIS_PLUS_Z;
    flesh->node_gravity = flesh->step_rise = flesh->step_sway = 0.0f;
    return puppet;
}

static Puppet lump(void) {
    return lump_of(shape_grid(patch_ball, 41, 21));
}

static PhysdBodyId place(PhysdWorld *world, Puppet puppet) {
    PhysdBodyId id = puppet_add(world, puppet, ORIGIN);
    puppet_read(world, id, &rest);
    return id;
}

static PhysdLobeState lobe_of(const PhysdWorld *world, PhysdBodyId id, uint32_t lobe) {
    PhysdLobeState lobes[PHYSD_MAX_FLESH_LOBES];
    cr_assert_lt(lobe, physd_flesh_state(world, id, 0, lobes));
    return lobes[lobe];
}

static void run_and_read(PhysdWorld *world, PhysdBodyId id, int ticks) {
    run_ticks(world, ticks);
    puppet_read(world, id, &now);
}

// x = v exp(-z w t) sin(w' t) / w'
Test(rig_flesh, a_kick_rings_as_a_damped_spring_at_any_softness_and_tick_rate) {
    static const double rates[] = {60.0, 20.0, 240.0}, softnesses[] = {1.0, 2.0, 0.5};
    for (int i = 0; i < 3; i++) {
        PhysdSettings settings = physd_settings_default();
        settings.tick_rate = rates[i];
        PhysdWorld *world = world_on(physd_isa_best(), settings);
        Puppet puppet = lump();
        puppet.part.flesh.lump_stiffen = 0.0f;
        PhysdBodyId id = place(world, puppet);
        PUPPET_CONTROL(world, id, controls.softness = (float)softnesses[i]);
        puppet_kick(world, id, PHYSD_NO_BONE, vec3(0.0f, 0.2f, 0.0f));
        double omega = 2.0 * PI * puppet.part.flesh.frequency / sqrt(softnesses[i]);
        double ratio = puppet.part.flesh.lump_damping, ringing = omega * sqrt(1.0 - ratio * ratio);
        for (int tick = 1; tick <= rates[i]; tick++) {
            double time = tick / rates[i];
            run_ticks(world, 1);
            EXPECT_NEAR(lobe_of(world, id, 0).swing.y,
                        0.2 * exp(-ratio * omega * time) * sin(ringing * time) / ringing, 1e-6);
        }
        physd_world_destroy(world);
    }
}

Test(rig_flesh, it_lags_the_animation_keeps_its_volume_and_base_and_comes_to_rest) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id = place(world, lump());
    const uint32_t tip = 10 * 41 + 30, base = 10 * 41 + 10;
    for (int tick = 1; tick <= 40; tick++) {
        float x = 0.02f * (float)tick;
        puppet_pose(world, id, 0, vec3(x, 0.0f, 0.0f));
        run_and_read(world, id, 1);
        cr_assert(tick != 5 || now.at[tip].x - x < -0.03, "%g", now.at[tip].x - x);
        EXPECT_NEAR(now.at[base].x - x, 0.0, 1e-3);
        EXPECT_NEAR(skinned_volume(&now) / skinned_volume(&rest), 1.0, 0.01);
    }
    puppet_pose(world, id, 0, vec3_splat(0.0f));
    run_and_read(world, id, 300);
    cr_expect_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING);
    EXPECT_NEAR(skinned_change(&now, &rest), 0.0, 1e-3);
    physd_world_destroy(world);
}

// A wall that takes a cap of height h takes h^2 (3 r - h) / 4 r^3 of a ball.
Test(rig_flesh, a_wall_flattens_it_and_bulge_gives_the_volume_back) {
    const double depth = 0.1,
                 lost = depth * depth * (3.0 * RADIUS - depth) / (4.0 * RADIUS * RADIUS * RADIUS);
    double ratios[3];
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_plain();
        Puppet puppet = lump();
        puppet.part.flesh.bulge = 0.5f * (float)i;
        add_prop(world, prop_typed(prop_box(0.0, 0.0, RADIUS - depth + 0.5, vec3_splat(1.0f)), PHYSD_STATIC));
        PhysdBodyId id = place(world, puppet);
        run_and_read(world, id, 200);
        ratios[i] = skinned_volume(&now) / skinned_volume(&rest);
        EXPECT_NEAR(skinned_bounds(&now, 0).max.z, RADIUS - depth - 0.005, 0.005);
        cr_expect_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING);
        physd_world_destroy(world);
    }
    cr_expect(ratios[0] < 1.0 - 0.5 * lost && ratios[0] > 1.0 - 1.5 * lost, "%g", ratios[0]);
    EXPECT_NEAR(ratios[1], 0.5 * (1.0 + ratios[0]), 0.01);
    EXPECT_NEAR(ratios[2], 1.0, 0.01);
}

static Point patch_fist(double across, double down) {
    return point_scale(patch_ball(across, down), 0.4);
}

Test(rig_flesh, a_mesh_hand_dents_it_as_it_passes_and_meat_keeps_the_dent) {
    double left[2];
    for (int meat = 0; meat < 2; meat++) {
        PhysdWorld *world = world_plain();
        Puppet puppet = lump();
        puppet.part.flesh.meat = 2.0f * (float)meat;
        puppet_bone(&puppet, "handL", vec3(-0.4f, 0.0f, 0.2f), shape_grid(patch_fist, 25, 13));
        PhysdBodyId id = place(world, puppet);
        for (int tick = 0; tick <= 40; tick++) {
            Vec3 hand = {0.01f * (float)(tick - 40), 0.0f, 0.2f};
            puppet_pose(world, id, 2, hand);
            run_and_read(world, id, 1);
            cr_assert_gt(skinned_gap(&now, point_from(hand)), 0.08 - 0.003, "tick %d", tick);
        }
        EXPECT_NEAR(skinned_gap(&now, (Point){0.0, 0.0, 0.2}), 0.08, 0.01);
        EXPECT_NEAR(skinned_volume(&now) / skinned_volume(&rest), 1.0, 0.015);
        puppet_pose(world, id, 2, vec3(0.0f, 0.0f, 1.0f));
        run_ticks(world, 45);
        left[meat] = lobe_of(world, id, 0).dent;
        physd_world_destroy(world);
    }
    cr_expect(left[0] < 0.003 && left[1] > 0.02, "%g %g", left[0], left[1]);
}

Test(rig_flesh, it_rests_on_its_body_is_pressed_by_another_rig_and_clips_into_one_that_holds_its_middle) {
    PhysdWorld *world = world_plain();
    Puppet puppet = lump(),
           other = puppet_of(PHYSD_RIG_FLESH, vec3(0.0f, 9.0f, 0.0f), shape_box(0.1f, 0.1f, 0.1f));
    puppet_bone(&puppet, "torso", vec3(0.0f, 0.0f, -0.3f), shape_box(1.0f, 1.0f, 0.5f));
    puppet_bone(&other, "knee", vec3_splat(0.0f), shape_grid(patch_fist, 25, 13));
    PhysdBodyId id = place(world, puppet), stranger = puppet_add(world, other, (Point){0.0, 0.0, 2.0});
    run_and_read(world, id, 60);
    EXPECT_NEAR(skinned_change(&now, &rest), 0.0, 1e-4);
    SET_BODY(world, stranger, def.position.z = 0.22);
    run_and_read(world, id, 60);
    EXPECT_NEAR(skinned_gap(&now, (Point){0.0, 0.0, 0.22}), 0.083, 0.005);
    SET_BODY(world, stranger, def.position.z = 0.0);
    run_and_read(world, id, 200);
    EXPECT_NEAR(skinned_change(&now, &rest), 0.0, 1e-3);
    physd_world_destroy(world);
}

Test(rig_flesh, a_pair_flattens_where_it_meets_and_dressed_moves_together) {
    PhysdWorld *world = world_plain();
    Puppet puppet = lump();
    puppet.bones[1].rest.position.x = -0.25f;
    puppet_bone(&puppet, "right", vec3(0.25f, 0.0f, 0.0f), shape_grid(patch_ball, 41, 21));
    puppet.part.bones.count = 2;
    PhysdBodyId id = place(world, puppet);
    for (uint32_t dressed = 0; dressed < 2; dressed++) {
        PUPPET_CONTROL(world, id, controls.dressed = 1 - dressed);
        puppet_kick(world, id, 1, vec3(0.0f, 0.3f, 0.0f));
        run_ticks(world, 4);
        float share = lobe_of(world, id, 1).swing.y / lobe_of(world, id, 0).swing.y;
        cr_expect(dressed == 0 ? share > 0.3f : fabsf(share) < 0.01f, "%g", share);
        run_ticks(world, 200);
    }
    puppet_pose(world, id, 1, vec3(-0.14f, 0.0f, 0.0f));
    puppet_pose(world, id, 2, vec3(0.14f, 0.0f, 0.0f));
    run_and_read(world, id, 300);
    EXPECT_NEAR(skinned_bounds(&now, 0).max.x, 0.0, 0.005);
    EXPECT_NEAR(skinned_bounds(&now, 1).min.x, 0.0, 0.005);
    EXPECT_NEAR(skinned_volume(&now) / skinned_volume(&rest), 1.0, 0.01);
    cr_expect_lt(lobe_of(world, id, 0).swing.x, -0.005f);
    cr_expect(lobe_of(world, id, 0).resting);
    physd_world_destroy(world);
}

Test(rig_flesh, only_the_soft_zone_moves) {
    PhysdWorld *world = world_plain();
    Puppet puppet = lump();
    puppet.part.flesh.soft_center = vec3(0.0f, 0.0f, 0.2f);
    puppet.part.flesh.soft_radius = 0.18f;
    PhysdBodyId id = place(world, puppet);
    puppet_kick(world, id, PHYSD_NO_BONE, vec3(0.0f, 0.5f, 0.0f));
    run_and_read(world, id, 5);
    cr_expect_gt(skinned_change(&now, &rest), 0.01);
    for (uint32_t i = 0; i < now.mesh.vertex_count; i++) {
        cr_assert(points_apart(rest.at[i], (Point){0.0, 0.0, 0.2}) < 0.18 ||
                  point_equal(now.at[i], rest.at[i]));
    }
    physd_world_destroy(world);
}

Test(rig_flesh, boxes_are_cut_to_bend_and_a_carried_one_keeps_its_shape) {
    PhysdWorld *world = world_plain();
    Puppet puppet = lump_of(shape_box(0.25f, 1.0f, 0.4f));
    puppet_bone(&puppet, "tip", vec3(0.0f, 0.0f, 0.22f), shape_box(0.05f, 0.05f, 0.05f));
    puppet.part.carry = (PhysdNames){(const char *[]){"tip"}, 1};
    PhysdBodyId id = place(world, puppet);
    cr_expect_eq(rest.mesh.patches[0].triangle_count, 4 * (3 * 6 + 6 * 5 + 5 * 3));
    EXPECT_NEAR(skinned_volume(&rest), 0.1 + 0.05 * 0.05 * 0.05, 1e-7);
    puppet_kick(world, id, PHYSD_NO_BONE, vec3(0.5f, 0.0f, 0.0f));
    run_and_read(world, id, 5);
    const Point *tip = now.at + now.mesh.patches[1].first_vertex,
                *was = rest.at + now.mesh.patches[1].first_vertex;
    cr_expect_gt(tip[0].x - was[0].x, 0.02);
    cr_expect_gt(points_apart(point_sub(tip[7], tip[0]), point_sub(was[7], was[0])), 1e-3);
    for (int i = 1; i < 24; i++) {
        EXPECT_NEAR(points_apart(tip[i], tip[0]), points_apart(was[i], was[0]), 1e-6);
    }
    physd_world_destroy(world);
}

// Two balls and a pea on the first. The rows that would join them have no area.
static Point patch_pieces(double across, double down) {
    static const Point centers[] = {{-0.3, 0.0, 0.0}, {0.3, 0.0, 0.0}, {-0.3, 0.0, 0.21}};
    int row = (int)(down * 38.0 + 0.5), piece = row / 13;
    return point_add_scaled(centers[piece], patch_ball(across, row % 13 / 12.0), piece == 2 ? 0.1 : 1.0);
}

Test(rig_flesh, pieces_side_by_side_in_one_mesh_have_a_cage_each) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_typed(prop_box(-0.3, 0.0, 0.4, vec3_splat(0.5f)), PHYSD_STATIC));
    PhysdBodyId id = place(world, lump_of(shape_grid(patch_pieces, 25, 39)));
    cr_assert_eq(physd_rig_mesh(world, id, 0, true).patch_count, 2);
    run_and_read(world, id, 100);
    cr_expect_lt(now.at[32 * 25].z, 0.15);
    for (uint32_t i = 13 * 25; i < 26 * 25; i++) {
        cr_assert_lt(points_apart(now.at[i], rest.at[i]), 1e-4);
    }
    physd_world_destroy(world);
}

Test(rig_flesh, walking_bounces_it_and_turning_swings_it_behind) {
    PhysdWorld *world = world_plain();
    Puppet puppet = lump();
    puppet.part.flesh.step_rise = 0.01f;
    PhysdBodyId id = place(world, puppet);
    SET_BODY(world, id, def.velocity = vec3(0.0f, 0.0f, 1.4f));
    run_ticks(world, 180);
    float highest = 0.0f;
    for (int tick = 0; tick < 60; tick++) {
        run_ticks(world, 1);
        highest = fmaxf(highest, lobe_of(world, id, 0).swing.y);
    }
    // A shaken base: share a r^2 / |1 - r^2 + 2 z r i|, at two steps a second.
    double r = 2.0 / puppet.part.flesh.frequency;
    EXPECT_NEAR(highest, 0.7 * 0.01 * r * r / hypot(1.0 - r * r, 2.0 * 0.22 * r), 0.001);
    SET_BODY(world, id, (def.velocity = vec3_splat(0.0f), def.angular_velocity = vec3(0.0f, 3.0f, 0.0f)));
    run_ticks(world, 200);
    cr_expect_lt(quat_unrotate(physd_body_get(world, id).rotation, lobe_of(world, id, 0).swing).x, -0.005f);
    physd_world_destroy(world);
}

static Point patch_ring(double across, double down) {
    double ring = 0.3 + 0.1 * cos(2.0 * PI * down);
    return (Point){ring * cos(2.0 * PI * across), 0.1 * sin(2.0 * PI * down), ring * sin(2.0 * PI * across)};
}

Test(rig_flesh, the_field_of_a_ring_is_its_signed_distance) {
    PhysdGeometry *ring = shape_grid(patch_ring, 81, 41).geometry;
    const DistanceField *field = field_of(NULL, ring);
    for (int i = 0; i < 2000; i++) {
        Vec3 point = {0.42f * (float)sin(i * 1.3), 0.13f * (float)sin(i * 0.77), 0.42f * (float)sin(i * 2.9)},
             normal;
        double out = hypotf(point.x, point.z) - 0.3, from_core = hypot(out, point.y);
        bool creased = from_core < 0.05 || out < -0.25; // where two ways out meet, between samples
        EXPECT_NEAR(field_distance(field, point, &normal), from_core - 0.1, creased ? 0.015 : 0.004);
        cr_assert(creased || fabs(normal.y - point.y / from_core) < 0.25);
    }
    physd_geometry_release(ring);
}

Test(rig_flesh, the_corners_of_a_box_stay_out_of_a_wall) {
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_plain();
        PhysdBodyId wall =
            add_prop(world, prop_typed(prop_box(0.8, 0.0, 0.0, vec3(1.0f, 4.0f, 4.0f)), PHYSD_KINEMATIC));
        PhysdBodyId id = place(world, lump_of(shape_box(0.3f, 0.3f, 0.3f)));
        SET_BODY(world, id, def.rotation = physd_quat_from_axis_angle((Point){0.0, 0.6, 0.8}, 0.4 * i));
        SET_BODY(world, wall, def.velocity.x = -0.3f);
        double deepest = -INFINITY;
        for (int tick = 0; tick < 36; tick++) {
            run_and_read(world, id, 1);
            deepest = fmax(deepest, skinned_bounds(&now, 0).max.x - (position_of(world, wall).x - 0.5));
        }
        cr_expect(deepest > -0.01 && deepest < 1e-3, "turn %d: %g", i, deepest);
        physd_world_destroy(world);
    }
}
