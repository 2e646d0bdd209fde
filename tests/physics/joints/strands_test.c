// Chains with a free end, which are solved directly.
#include "tests/physics/joints/rig.h"

TestSuite(strands, .timeout = 60);

typedef struct Chain {
    PhysdBodyId links[100];
    PhysdJointId joints[100];
    int count;
} Chain;

// Balls of 1 kg. Every `flip`th joint has its ends the other way round.
static Chain chain_of(PhysdWorld *world, PhysdBodyId root, Point start, Point step, int count, int flip) {
    Chain chain = {.count = count};
    for (int i = 0; i < count; i++) {
        PhysdBodyId above = i > 0 ? chain.links[i - 1] : root;
        PhysdBodyId link = chain.links[i] =
            rig_ball(world, point_add_scaled(start, step, i + 0.5), 0.4 * point_length(step), 1.0);
        bool flipped = i > 0 && i % flip == 0;
        chain.joints[i] = rig_join(world, PHYSD_JOINT_BALL, flipped ? above : link, flipped ? link : above,
                                   point_add_scaled(start, step, i), step);
    }
    return chain;
}

static double stretch_of(const PhysdWorld *world, const Chain *chain) {
    double sum = 0.0;
    for (int i = 0; i < chain->count; i++) {
        sum += physd_joint_state(world, chain->joints[i]).separation;
    }
    return sum;
}

Test(strands, each_joint_of_a_hanging_chain_carries_what_is_below_it_without_giving) {
    PhysdWorld *world = rig_world(GRAVITY);
    Chain chain = chain_of(world, THE_WORLD, ORIGIN, (Point){0.0, -0.5, 0.0}, 100, 3);
    run_ticks(world, 20);
    cr_expect(stretch_of(world, &chain) < 1e-3, "50 m stretch by %g m", stretch_of(world, &chain));
    for (int i = 0; i < chain.count; i++) {
        double up = i > 0 && i % 3 == 0 ? -1.0 : 1.0;
        EXPECT_NEAR(physd_joint_state(world, chain.joints[i]).force.y / ((100 - i) * GRAVITY), up, 2e-3);
    }
    run_ticks(world, 30);
    cr_expect(is_sleeping(world, chain.links[99]));
}

Test(strands, a_whip_keeps_its_length_and_never_gains_energy) {
    PhysdWorld *world = rig_world(GRAVITY);
    Chain chain = chain_of(world, THE_WORLD, ORIGIN, (Point){0.1, 0.0, 0.0}, 100, 7);
    double drop_energy = GRAVITY * 100 * 5.0;
    for (int tick = 0; tick < 300; tick++) {
        run_ticks(world, 1);
        cr_assert(rig_energy(world) < 0.01 * drop_energy, "%g J at tick %d", rig_energy(world), tick);
        cr_assert(stretch_of(world, &chain) < 0.1, "%g m at tick %d", stretch_of(world, &chain), tick);
    }
}

Test(strands, a_tug_on_a_loose_chain_is_shared_in_one_tick) {
    PhysdWorld *world = rig_world(0.0);
    PhysdBodyId head = rig_ball(world, (Point){-0.25, 0.0, 0.0}, 0.2, 1.0);
    Chain chain = chain_of(world, head, ORIGIN, (Point){0.5, 0.0, 0.0}, 19, 2);
    SET_BODY(world, head, def.velocity.x = -2.0f);
    run_ticks(world, 1);
    EXPECT_NEAR(rig_velocity(world, head).x, -0.1, 1e-4);
    EXPECT_NEAR(rig_velocity(world, chain.links[18]).x, -0.1, 1e-4);
}

Test(strands, a_chain_follows_a_kinematic_hook) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId hook = rig_ball(world, (Point){0.0, 0.3, 0.0}, 0.1, 1.0);
    SET_BODY(world, hook, (def.type = PHYSD_KINEMATIC, def.velocity.x = 1.0f, def.angular_velocity.z = 1.0f));
    Chain chain = chain_of(world, hook, ORIGIN, (Point){0.0, -0.5, 0.0}, 8, 3);
    for (int tick = 0; tick < 120; tick++) {
        run_ticks(world, 1);
        cr_assert(stretch_of(world, &chain) < 1e-3, "%g m at tick %d", stretch_of(world, &chain), tick);
    }
}

Test(strands, longer_and_shorter_neighbours_change_no_bit) {
    PhysdBodyDef ends[2];
    for (int neighbours = 0; neighbours < 2; neighbours++) {
        PhysdWorld *world = rig_world(GRAVITY);
        Chain chain = chain_of(world, THE_WORLD, ORIGIN, (Point){0.5, 0.0, 0.0}, 6, 4);
        for (int i = 1; i <= 11 * neighbours; i++) {
            chain_of(world, THE_WORLD, (Point){0.0, 0.0, 5.0 * i}, (Point){0.3, 0.0, 0.1}, i + 1, 2);
        }
        run_ticks(world, 120);
        ends[neighbours] = physd_body_get(world, chain.links[5]);
    }
    cr_expect_arr_eq(&ends[0].position, &ends[1].position, sizeof ends[0].position);
    cr_expect_arr_eq(&ends[0].rotation, &ends[1].rotation, sizeof ends[0].rotation);
    cr_expect_arr_eq(&ends[0].angular_velocity, &ends[1].angular_velocity, sizeof ends[0].angular_velocity);
}

Test(strands, a_branch_hands_the_chain_back_to_iteration_without_a_jolt) {
    PhysdWorld *world = rig_world(GRAVITY);
    Chain chain = chain_of(world, THE_WORLD, ORIGIN, (Point){0.0, -0.5, 0.0}, 6, 4);
    run_ticks(world, 10);
    PhysdBodyId twig = rig_ball(world, (Point){0.0, -1.25, 0.0}, 0.01, 1.0);
    rig_join(world, PHYSD_JOINT_BALL, twig, chain.links[2], (Point){0.0, -1.25, 0.0}, ALONG_X);
    for (int tick = 0; tick < 30; tick++) {
        run_ticks(world, 1);
        cr_assert(point_length(rig_velocity(world, chain.links[5])) < 0.1);
    }
    EXPECT_NEAR(rig_force(world, chain.joints[0]) / (7.0 * GRAVITY), 1.0, 0.01);
}
