// Soft bodies of every shape and model, on each other and on rigid ones, in a wind.
#include "tests/golden/golden.h"
#include "tests/physics/soft/jellies.h"

static void build(PhysdWorld *world) {
    PhysdSettings settings = physd_world_settings(world);
    PhysdError error;
    settings.wind = vec3(2.0f, 0.0f, 1.0f);
    must(physd_world_set_settings(world, &settings, &error), &error);
    add_prop(world, prop_floor());
    for (int i = 0; i < 5; i++) {
        Jelly jelly = jelly_of(i < 3 ? PHYSD_SOFT_BOX : (PhysdSoftShape)(i - 2), 0.4 * i, 0.6 + 1.1 * i,
                               0.1 * i, vec3_splat(1.0f));
        jelly.soft.resolution = 4;
        jelly.soft.model = (PhysdSoftModel)(i % 3);
        jelly.soft.solver = i == 3 ? PHYSD_SOFT_FEM : PHYSD_SOFT_CONSTRAINTS;
        jelly.soft.plastic_yield = i == 0 ? 0.05f : 0.0f;
        jelly.soft.shape_matching = i == 4 ? 5.0f : 0.0f;
        add_jelly(world, jelly);
    }
    PhysdBodyId weight = add_prop(world, prop_weighing(prop_ball(-2.0, 1.2, 0.0, 0.1f), 0.3f));
    Jelly cloth = jelly_flag(-2.0, 2.0, 0.0);
    cloth.soft.self_contact = 1;
    PhysdBodyId flag = add_jelly(world, cloth);
    pin_region(world, flag, region_face(2, 1.0));
    hold_region(world, flag, region_face(2, -1.0), weight);

    // A ribbon swings on a hinge along its end, into the flag, and tears.
    Jelly ribbon = jelly_of(PHYSD_SOFT_CLOTH, -2.0, 2.2, 1.1, vec3(0.4f, 1.0f, 1.6f));
    ribbon.soft.tear_strain = 0.03f;
    PhysdJointDef hinge = physd_joint_default(PHYSD_JOINT_HINGE);
    hinge.a = add_jelly(world, ribbon);
    PhysdRegion end = region_face(2, -1.0);
    uint32_t particles[8];
    hinge.regions[0] = (PhysdParticleList){particles, physd_soft_select(world, hinge.a, &end, particles, 8)};
    PhysdQuat frame;
    physd_joint_frame((Point){1.0, 0.0, 0.0}, (Point){0}, &frame);
    physd_joint_place(world, &hinge, physd_joint_world_frame(world, &hinge, 0).anchor, frame);
    must(physd_joints_add(world, &hinge, 1, NULL, &error), &error);
}

const GoldenScene golden_soft = {"soft", 120, build, NULL};
