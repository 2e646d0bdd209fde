// Thin rods that are both jointed and in contact.
#include "tests/physics/joints/rig.h"
#include "tests/physics/random.h"

TestSuite(slender, .timeout = 60);

static double energy_of(const PhysdWorld *world, const PhysdBodyId rods[2]) {
    return body_energy(world, rods[0]) + body_energy(world, rods[1]);
}

Test(slender, jointed_rods_that_hit_the_floor_gain_no_energy) {
    const PhysdJointType types[] = {PHYSD_JOINT_BALL, PHYSD_JOINT_HINGE, PHYSD_JOINT_FIXED};
    for (uint64_t seed = 0; seed < 45; seed++) {
        Random random = {seed};
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        Quat rotation = random_rotation(&random);
        Vec3 velocity = vec3(0, (float)random_between(&random, -40, 0), 0);
        Point middle = {0, 2, 0};
        PhysdBodyId rods[2];
        for (int i = 0; i < 2; i++) {
            Point at = point_add_scaled(middle, quat_rotate_point(rotation, ALONG_Z), i - 0.5);
            Prop rod = prop_moving(prop_box(at.x, at.y, at.z, vec3(0.02f, 0.02f, 1)), velocity);
            rod.body.rotation = rotation;
            rods[i] = add_prop(world, rod);
        }
        rig_join(world, types[seed % 3], rods[0], rods[1], middle, quat_rotate_point(rotation, ALONG_X));
        double start = energy_of(world, rods);
        for (int tick = 0; tick < 60; tick++) {
            run_ticks(world, 1);
            cr_assert_lt(energy_of(world, rods), 1.03 * start, "seed %d, tick %d", (int)seed, tick);
        }
        physd_world_destroy(world);
    }
}
