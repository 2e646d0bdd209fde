// Chains of many lengths, which share lanes differently on each instruction set, whipping onto a floor.
#include "physd/joint.h"
#include "tests/golden/golden.h"

static void build_chains(PhysdWorld *world) {
    Random random = {11};
    add_prop(world, prop_floor());
    for (int chain = 0; chain < 10; chain++) {
        PhysdBodyId above = {0};
        for (int link = 0; link < 3 + chain; link++) {
            Prop prop = prop_box(0.3 * link + 0.15, 2.0, chain, vec3(0.28f, 0.1f, 0.05f));
            prop.body.velocity = vec3_from(random_point(&random, -2, 2));
            PhysdBodyId body = add_prop(world, prop_weighing(prop, (float)(1 + link % 3)));
            PhysdJointDef joint = physd_joint_default(PHYSD_JOINT_BALL);
            joint.a = link % 4 == 1 ? above : body;
            joint.b = link % 4 == 1 ? body : above;
            physd_joint_place(world, &joint, (Point){0.3 * link, 2.0, chain}, QUAT_IDENTITY);
            PhysdError error;
            must(physd_joints_add(world, &joint, 1, NULL, &error), &error);
            above = body;
        }
    }
}

const GoldenScene golden_chains = {"chains", 90, build_chains, NULL};
