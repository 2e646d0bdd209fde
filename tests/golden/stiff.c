// Finite-element bricks of every model: spinning, yielding under a heavy load, and tied to a weight.
#include "tests/golden/golden.h"
#include "tests/physics/soft/jellies.h"

static void build(PhysdWorld *world) {
    add_prop(world, prop_floor());
    add_prop(world, prop_weighing(prop_box(0.1, 1.5, 0.0, vec3_splat(0.3f)), 100.0f));
    for (int i = 0; i < 3; i++) {
        Jelly jelly = jelly_cube(3.0 * i, 0.5 + 0.1 * i, 0.0);
        jelly.prop.body.angular_velocity.y = (float)i;
        jelly.soft.resolution = i == 0 ? 3 : 4;
        jelly.soft.solver = PHYSD_SOFT_FEM;
        jelly.soft.model = (PhysdSoftModel)i;
        jelly.soft.stiffness = i == 0 ? 1e6f : 1e3f;
        jelly.soft.plastic_yield = i == 0 ? 0.002f : 0.0f;
        jelly.soft.inflation = i == 1 ? 1.2f : 1.0f;
        PhysdBodyId id = add_jelly(world, jelly);
        if (i == 2) {
            hold_region(world, id, region_face(1, 1.0), add_prop(world, prop_ball(6.0, 1.5, 0.0, 0.2f)));
        }
    }
}

const GoldenScene golden_stiff = {"stiff", 24, build, NULL};
