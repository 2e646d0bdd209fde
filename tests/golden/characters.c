// Characters on rough ground, stairs, a ledge, a turntable and a seat, among loose bodies and each other.
#include "tests/golden/golden.h"
#include "tests/physics/character/walkers.h"

static void build(PhysdWorld *world) {
    Random random = {7};
    float heights[LAND_HEIGHTS];
    for (int i = 0; i < LAND_HEIGHTS; i++) {
        heights[i] = (float)random_between(&random, -0.3, 0.0);
    }
    add_land(world, PHYSD_HEIGHTFIELD, heights, (Point){0});
    for (int step = 0; step < 3; step++) {
        add_prop(world, prop_block(0.3 * step, 6, -1, 0.2 * step));
    }
    add_prop(world, prop_block(2, 6, 0, 2.4));
    Prop table = prop_of((PhysdShape){.kind = PHYSD_CYLINDER, .radius = 2, .height = 0.2f}, -4, 0, 5);
    table.body.angular_velocity = vec3(0, 2, 0);
    add_prop(world, prop_typed(table, PHYSD_KINEMATIC));
    PhysdBodyId crate = add_prop(world, prop_cube(-3, 0.5, -4));
    const Point starts[] = {{-1, 0, 0}, {-1.5, 0, 0.4}, {-5, 0.1, 5}, {-5, 0, -4}, {0, 0, -8}};
    PhysdBodyId id = {0};
    for (int i = 0; i < 5; i++) {
        id = add_walker(world, starts[i].x, starts[i].y, starts[i].z, vec3(i == 2 ? 0.3f : 3.0f, 0, 0.2f));
        CONTROL(world, id, (def.climb = i == 0, def.jump = i == 1, def.push_mass = 10));
    }
    PhysdError error;
    must(physd_character_seat(world, id, &(PhysdSeat){crate, {0.2f, 1.5f, 0}, QUAT_IDENTITY}, &error),
         &error);
}

const GoldenScene golden_characters = {"characters", 180, build, NULL};
