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
}

const GoldenScene golden_soft = {"soft", 120, build, NULL};
