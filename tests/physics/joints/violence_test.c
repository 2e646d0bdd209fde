// Joints that are kicked far too hard, or asked for the impossible, must neither blow up nor stay open.
#include "tests/physics/joints/rig.h"
#include "tests/physics/random.h"

TestSuite(joint_violence, .timeout = 60);

#define LIMBS 8

static double widest_separation(const PhysdWorld *world) {
    double widest = 0.0;
    for (PhysdJointId id = physd_joint_from(world, 0); id.generation != 0;
         id = physd_joint_from(world, id.index + 1)) {
        widest = fmax(widest, physd_joint_state(world, id).separation);
    }
    return widest;
}

Test(joint_violence, a_kicked_string_of_thin_limbs_gains_no_energy_and_closes_again) {
    const PhysdJointType types[] = {PHYSD_JOINT_FIXED, PHYSD_JOINT_HINGE, PHYSD_JOINT_BALL,
                                    PHYSD_JOINT_UNIVERSAL};
    Random random = {3};
    for (int trial = 0; trial < 24; trial++) {
        PhysdWorld *world = rig_world(0.0);
        PhysdJointType type = types[trial % 4];
        PhysdBodyId limbs[LIMBS];
        for (int i = 0; i < LIMBS; i++) {
            PhysdShape limb = {.kind = PHYSD_CAPSULE, .radius = 0.03f, .height = 0.4f};
            limbs[i] = rig_body(world, limb, (Point){0.0, 0.4 * i, 0.0}, random_between(&random, 0.5, 10.0));
            if (i > 0) {
                PhysdJointId joint =
                    rig_join(world, type, limbs[i], limbs[i - 1], (Point){0.0, 0.4 * i - 0.2, 0.0},
                             type == PHYSD_JOINT_HINGE ? random_direction(&random) : ALONG_Y);
                for (uint32_t axis = 0; trial / 4 % 2 && axis < physd_joint_kind(type)->axis_count; axis++) {
                    SET_JOINT(world, joint,
                              def.axes[axis] =
                                  (PhysdJointAxis){.limited = true, .lower = -0.7, .upper = 0.7});
                }
            }
        }
        double speed = trial < 8 ? 10.0 : trial < 16 ? 100.0 : 1000.0;
        SET_BODY(world, limbs[1], def.velocity = vec3_from(point_scale(random_direction(&random), speed)));
        double given = rig_energy(world);
        double most = 0.0;
        for (int tick = 0; tick < 300; tick++) {
            run_ticks(world, 1);
            most = fmax(most, rig_energy(world));
        }
        const char *name = physd_joint_kind(type)->name;
        cr_expect(most <= given, "%s, trial %d: %g J became %g", name, trial, given, most);
        cr_expect(widest_separation(world) < 0.02, "%s, trial %d: open by %g m", name, trial,
                  widest_separation(world));
        cr_expect_eq(physd_world_counts(world).disabled, 0);
    }
}

Test(joint_violence, a_rope_that_is_too_short_does_not_pull_its_load_through_a_ceiling) {
    PhysdWorld *world = rig_world(GRAVITY);
    rig_body(world, (PhysdShape){.kind = PHYSD_BOX, .size = {10.0f, 0.2f, 10.0f}}, (Point){0.0, -3.0, 0.0},
             0.0);
    PhysdBodyId load = rig_cube(world, (Point){0.0, -4.0, 0.0}, 5.0);
    rig_tether(world, PHYSD_JOINT_ROPE, load, 1.0);
    run_ticks(world, 300);
    EXPECT_NEAR(position_of(world, load).y, -3.6, 0.1);
}

Test(joint_violence, two_welds_that_disagree_settle_between_them) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId cube = rig_cube(world, ORIGIN, 1.0);
    rig_join(world, PHYSD_JOINT_FIXED, cube, THE_WORLD, ORIGIN, ALONG_Z);
    PhysdJointId other = rig_join(world, PHYSD_JOINT_FIXED, cube, THE_WORLD, ORIGIN, ALONG_Z);
    SET_JOINT(world, other, def.anchor_b.x = 0.2);
    run_ticks(world, 120);
    cr_expect(position_of(world, cube).x > 0.0 && position_of(world, cube).x < 0.2);
    cr_expect(is_sleeping(world, cube));
}

Test(joint_violence, the_lightest_and_heaviest_bodies_swing_alike) {
    for (PhysdJointType type = PHYSD_JOINT_HINGE; type <= PHYSD_JOINT_BALL; type++) {
        const double masses[] = {1.0, 2.0 * PHYSD_MIN_MASS, 0.5 * PHYSD_MAX_MASS};
        double reached[3];
        for (int i = 0; i < 3; i++) {
            PhysdWorld *world = rig_world(GRAVITY);
            PhysdBodyId cube = rig_cube(world, ALONG_X, masses[i]);
            rig_join(world, type, cube, THE_WORLD, ORIGIN, ALONG_Z);
            run_ticks(world, 40);
            reached[i] = position_of(world, cube).x;
            EXPECT_NEAR(reached[i], reached[0], 0.01);
        }
    }
}
