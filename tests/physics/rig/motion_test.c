// Spring bones, chains and ragdolls, against closed forms.
#include "physd/liquid.h"
#include "physics/math/oscillator.h"
#include "tests/physics/rig/dolls.h"

#include <complex.h>
#include <criterion/criterion.h>

TestSuite(rig_motion, .timeout = 60);

// Where a spring is that left its rest at 1 m/s.
static double ringing(double frequency, double damping, double time) {
    double omega = 2.0 * PI * frequency;
    double complex root = omega * csqrt(damping * damping - 1.0);
    double complex rising = cexp((root - damping * omega) * time),
                   falling = cexp((-root - damping * omega) * time);
    return damping == 1.0 ? time * exp(-omega * time) : creal((rising - falling) / (2.0 * root));
}

Test(rig_motion, an_oscillator_is_exact_at_any_damping_and_step) {
    const float dampings[] = {0.0f, 0.2f, 1.0f, 3.0f, 50.0f}, times[] = {1e-4f, 0.0167f, 0.3f, 1.0f};
    for (int i = 0; i < 20; i++) {
        double omega = 2.0 * PI * 1.7, damping = dampings[i / 4], time = times[i % 4];
        Oscillator spring = oscillator_tuned(1.7f, dampings[i / 4], times[i % 4]);
        double speed = (ringing(1.7, damping, time + 1e-7) - ringing(1.7, damping, time - 1e-7)) / 2e-7;
        EXPECT_NEAR(spring.xv, ringing(1.7, damping, time), 2e-6);
        EXPECT_NEAR(spring.vv, speed, 1e-5);
        EXPECT_NEAR(spring.xx, speed + 2.0 * damping * omega * ringing(1.7, damping, time), 1e-5);
    }
    EXPECT_NEAR(oscillator_over(0.0f, 0.0f, 2.0f).xa, 2.0, 1e-6);
}

static Doll doll_spring(float frequency, float damping) {
    Doll doll = doll_bare();
    PhysdSpringBone *spring = &doll_part(&doll, PHYSD_RIG_SPRING, 0, 1)->spring;
    spring->frequency = frequency;
    spring->damping = damping;
    return doll;
}

// About Z, which takes the mass toward +X.
static double turn_of(const PhysdWorld *world, PhysdBodyId id) {
    return quat_to_turn(physd_rig_bone_state(world, id, 0).rotation).z;
}

Test(rig_motion, a_spring_bone_rings_as_the_closed_form_at_any_tick_rate) {
    const double rates[] = {10.0, 60.0, 240.0};
    const float dampings[] = {0.0f, 0.24f, 1.0f, 2.0f};
    for (int i = 0; i < 12; i++) {
        PhysdWorld *world = world_sleepless();
        SET_SETTINGS(world, settings.tick_rate = rates[i / 4]);
        Doll doll = doll_spring(1.7f, dampings[i % 4]);
        doll.parts->spring.translate = 1;
        PhysdBodyId id = add_doll(world, &doll, 5e5, 0.0, 0.0);
        kick_doll(world, id, 0, PHYSD_NO_BONE, vec3(1.0f, 0.0f, 0.0f));
        for (int tick = 1; tick <= 2 * (int)rates[i / 4]; tick++) {
            run_ticks(world, 1);
            double expected = ringing(1.7, dampings[i % 4], tick / rates[i / 4]);
            EXPECT_NEAR(turn_of(world, id) * doll.parts->spring.length, expected, 1e-5);
            EXPECT_NEAR(bone_at(world, id, 0).x - 5e5, expected, 1e-5);
        }
        physd_world_destroy(world);
    }
}

Test(rig_motion, a_spring_bone_feels_the_body_by_its_inertia_firmness_and_weight_but_not_a_teleport) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_spring(1.0f, 0.2f);
    doll.parts->spring.inertia = 0.5f;
    doll.parts->weight = 0.8f;
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    PhysdRigControls controls = physd_rig_controls_default();
    controls.firmness = 2.0f;
    cr_assert(physd_rig_set_controls(world, id, &controls, NULL) &&
              physd_rig_set_weight(world, id, 0, 0.5f, NULL));
    SET_BODY(world, id, def.velocity.x = 2.0f);
    run_ticks(world, 3);
    SET_BODY(world, id, def.position.z = 100.0);
    run_ticks(world, 4);
    EXPECT_NEAR(turn_of(world, id) * 0.25, -2.0 * 0.5 * 0.8 * 0.5 * ringing(2.0, 0.2, 7 * TICK), 1e-5);
    EXPECT_NEAR(tip_at(world, id, 0).z, 100.0, 1e-6);
    physd_world_destroy(world);
}

Test(rig_motion, a_spring_bone_keeps_to_its_limits) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_spring(1.0f, 0.0f);
    PhysdSpringBone *spring = &doll.parts->spring;
    spring->lower.z = -0.1f;
    spring->upper.z = 0.3f;
    spring->translate = 1;
    spring->max_translate = 0.05f;
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    kick_doll(world, id, 0, PHYSD_NO_BONE, vec3(5.0f, 0.0f, 0.0f));
    double least = 0.0, most = 0.0, furthest = 0.0;
    for (int tick = 0; tick < 90; tick++) {
        run_ticks(world, 1);
        least = fmin(least, turn_of(world, id));
        most = fmax(most, turn_of(world, id));
        furthest = fmax(furthest, point_length(bone_at(world, id, 0)));
    }
    EXPECT_NEAR(least, -0.1, 1e-5);
    EXPECT_NEAR(most, 0.3, 1e-5);
    EXPECT_NEAR(furthest, 0.05, 1e-6);
    physd_world_destroy(world);
}

// A level lever sags until omega^2 L angle = g cos(angle).
Test(rig_motion, a_spring_bone_sags_as_a_sprung_pendulum) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_spring(1.0f, 0.7f);
    doll.parts->spring.gravity = 9.81f;
    doll.parts->spring.tip = vec3(1.0f, 0.0f, 0.0f);
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    run_ticks(world, 240);
    double angle = -turn_of(world, id);
    EXPECT_NEAR(4.0 * PI * PI * 0.25 * angle, GRAVITY * cos(angle), 0.01);
    physd_world_destroy(world);
}

Test(rig_motion, a_pressed_spring_bone_flattens_and_keeps_its_volume) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_spring(2.0f, 0.5f);
    doll.parts->spring.squish = 0.4f;
    doll.parts->collides_with = 1 << PHYSD_LAYER_WORLD;
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    PhysdBodyId wall =
        add_prop(world, prop_typed(prop_cube(0.54, 0.0, 0.0), PHYSD_STATIC)); // half the radius in
    run_ticks(world, 90);
    Vec3 scale = physd_rig_bone_state(world, id, 0).scale;
    EXPECT_NEAR(scale.x, 0.8, 0.01);
    EXPECT_NEAR(scale.x * scale.y * scale.z, 1.0, 0.01);
    EXPECT_NEAR(tip_at(world, id, 0).x, -0.04, 1e-4);
    remove_body(world, wall);
    run_ticks(world, 120);
    EXPECT_NEAR(physd_rig_bone_state(world, id, 0).scale.x, 1.0, 1e-4);
    physd_world_destroy(world);
}

static Doll doll_rope(uint32_t count, Vec3 offset) {
    Doll doll = doll_chain(count, offset);
    doll.parts->chain.frequency = 0.0f;
    doll.parts->chain.gravity = 9.81f;
    return doll;
}

Test(rig_motion, a_chain_of_one_bone_has_a_pendulum_s_period) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_rope(1, vec3_splat(0.0f));
    doll.parts->chain.drag = 0.0f;
    doll.parts->chain.tip_length = 1.0f;
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    kick_doll(world, id, 0, PHYSD_NO_BONE, vec3(0.2f, 0.0f, 0.0f));
    double before = 0.0, last_crossing = 0.0;
    for (int tick = 1; tick <= 630; tick++) {
        run_ticks(world, 1);
        double x = tip_at(world, id, 0).x;
        last_crossing = before < 0.0 && x >= 0.0 ? (tick - x / (x - before)) * TICK : last_crossing;
        before = x;
    }
    EXPECT_NEAR(last_crossing / 5.0, 2.0 * PI * sqrt(1.0 / GRAVITY), 0.01);
    physd_world_destroy(world);
}

// It hangs along the sum of its weight and the air's drag.
Test(rig_motion, a_chain_leans_with_the_wind_and_rises_in_water) {
    PhysdWorld *world = world_plain();
    SET_SETTINGS(world, settings.wind.x = 2.0f);
    Doll doll = doll_rope(4, vec3(0.0f, -0.25f, 0.0f));
    doll.parts->chain.drag = 2.0f;
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.25, 0.0);
    PhysdRigControls controls = physd_rig_controls_default();
    controls.wind.x = 1.0f;
    cr_assert(physd_rig_set_controls(world, id, &controls, NULL));
    run_ticks(world, 600);
    cr_assert_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING);
    EXPECT_NEAR(tip_at(world, id, 0).x / -tip_at(world, id, 0).y, 2.0 * 3.0 / GRAVITY, 0.005);

    Prop sea = prop_typed(prop_box(0.0, 0.0, 0.0, vec3_splat(10.0f)), PHYSD_STATIC);
    sea.collider.trigger = true;
    PhysdLiquid water = physd_liquid_preset(PHYSD_WATER);
    water.current.z = 0.2f;
    cr_assert(physd_liquid_set(world, add_prop(world, sea), &water, NULL));
    run_ticks(world, 2400);
    Point tip = tip_at(world, id, 0);
    EXPECT_NEAR(tip.z / tip.y, 0.2 * water.drag * 1000.0 / (GRAVITY * (1000.0 - 900.0)), 0.01);
    cr_expect(tip.y > 0.5 && fabs(tip.x) < 0.02, "under water it points up, out of the wind");
    physd_world_destroy(world);
}

Test(rig_motion, a_whipped_chain_keeps_its_lengths_and_its_angle) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_chain(10, vec3(0.0f, -0.1f, 0.0f));
    doll.parts->chain.max_angle = 0.5f;
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    double most = 0.0;
    for (int tick = 0; tick < 120; tick++) {
        SET_BODY(world, id,
                 def.velocity = vec3(tick % 14 < 7 ? 40.0f : -40.0f, tick % 6 < 3 ? 9.0f : -9.0f, 0.0f));
        run_ticks(world, 1);
        for (uint32_t bone = 2; bone <= 10; bone++) {
            Point span = point_sub(bone_at(world, id, bone), bone_at(world, id, bone - 1));
            Vec3 axis =
                quat_rotate(physd_rig_bone_state(world, id, bone - 1).rotation, vec3(0.0f, -0.1f, 0.0f));
            EXPECT_NEAR(point_length(span), 0.1, 1e-6);
            EXPECT_NEAR(point_length(point_sub(span, point_from(axis))), 0.0, 1e-5);
            most = fmax(most, atan2(hypot(span.x, span.z), -span.y));
        }
    }
    EXPECT_NEAR(most, 0.5, 1e-4);
    physd_world_destroy(world);
}

static double limb_angle(const PhysdWorld *world, PhysdBodyId id, uint32_t a, uint32_t joint, uint32_t b) {
    Point first = point_sub(bone_at(world, id, a), bone_at(world, id, joint));
    Point second = point_sub(bone_at(world, id, b), bone_at(world, id, joint));
    return atan2(point_length(point_cross(first, second)), point_dot(first, second));
}

Test(rig_motion, a_ragdoll_falls_lies_still_and_recovers) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    Doll doll = doll_figure();
    doll.parts->ragdoll.damping = 0.0f;
    PhysdBodyId id = add_doll(world, &doll, 0.0, 3.0, 0.0);
    run_ticks(world, 40);
    EXPECT_NEAR(bone_at(world, id, 2).y, 3.6, 1e-6);

    command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.0f);
    run_ticks(world, 30);
    EXPECT_NEAR(bone_at(world, id, 0).y, 3.0 - 0.5 * 9.8 * 0.25, 0.005);
    kick_doll(world, id, 0, 2, vec3(0.0f, 0.0f, 3.0f));
    run_ticks(world, 6);
    double sum = 0.0; // the hit's momentum, while it is still in the air
    for (uint32_t bone = 0; bone < doll.bone_count; bone++) {
        sum += bone_at(world, id, bone).z;
    }
    EXPECT_NEAR(sum, 3.0 * 6 * TICK, 0.02);
    for (int tick = 0; tick < 400; tick++) {
        run_ticks(world, 1);
        for (uint32_t bone = 1; bone < doll.bone_count; bone++) {
            uint32_t parent = physd_rig_find_bone(world, id, doll.bones[bone].parent);
            EXPECT_NEAR(point_length(point_sub(bone_at(world, id, bone), bone_at(world, id, parent))),
                        vec3_length(doll.bones[bone].rest.position), 1e-5);
            cr_expect_gt(bone_at(world, id, bone).y, 0.1 - 1e-4);
        }
        cr_expect_gt(limb_angle(world, id, 0, 5, 6), 0.7 - 0.1, "a knee folds through itself");
    }
    cr_expect_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING);
    cr_expect_lt(bone_at(world, id, 2).y, 0.3);

    command_ragdoll(world, id, PHYSD_RAGDOLL_RECOVERING, 1.5f);
    for (int tick = 0; tick < 90; tick++) {
        cr_assert_eq(physd_rig_state(world, id).ragdoll, PHYSD_RAGDOLL_RECOVERING);
        Point before = bone_at(world, id, 2);
        run_ticks(world, 1);
        cr_expect_lt(point_length(point_sub(bone_at(world, id, 2), before)), tick < 80 ? 0.2 : 0.005,
                     "it jumps");
    }
    cr_expect_eq(physd_rig_state(world, id).ragdoll, PHYSD_RAGDOLL_OFF);
    EXPECT_NEAR(point_length(point_sub(bone_at(world, id, 2), (Point){0.0, 3.6, 0.0})), 0.0, 1e-6);
    physd_world_destroy(world);
}

// At half strength it carries half its weight on a spring of 2.5 Hz.
Test(rig_motion, a_muscle_holds_a_ragdoll_near_its_animation_and_a_limp_one_stays_behind) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_figure();
    PhysdBodyId id = add_doll(world, &doll, 0.0, 2.0, 0.0);
    command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.5f);
    run_ticks(world, 120);
    EXPECT_NEAR(2.0 - bone_at(world, id, 0).y, 0.5 * 9.8 / pow(2.0 * PI * 2.5, 2.0), 1e-3);

    add_prop(world, prop_floor());
    command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.0f);
    run_ticks(world, 400);
    Point lying = bone_at(world, id, 0);
    SET_BODY(world, id, def.velocity.x = 3.0f);
    run_ticks(world, 60);
    cr_expect_lt(point_length(point_sub(bone_at(world, id, 0), lying)), 0.05);
    physd_world_destroy(world);
}
