// What copies share, and what one part of a world can do to another.
#include "tests/physics/props.h"

#include <criterion/criterion.h>

Test(sharing, a_copy_and_its_ticks_leave_static_bodies_shared) {
    PhysdWorld *world = world_plain();
    for (int i = 0; i < 5000; i++) {
        add_prop(world, prop_typed(prop_cube(3 * i, -0.5, 0), PHYSD_STATIC));
    }
    PhysdBodyId id = add_prop(world, prop_cube(0, 1, 0));
    PhysdWorld *copy = physd_world_copy(world);
    SET_BODY(world, id, def.position.x = 3);
    run_ticks(world, 60);
    cr_expect_gt(physd_world_memory(copy, NULL), 500000);
    cr_expect_lt(physd_world_memory(copy, world), 50000);
    EXPECT_NEAR(distance_from(copy, id, (Point){0, 1, 0}), 0.0, 0.0);
    physd_world_destroy(copy);
    physd_world_destroy(world);
}

static PhysdBodyId add_pile(PhysdWorld *world, double x) {
    PhysdBodyId last = {0};
    for (int i = 0; i < 30; i++) {
        last = add_prop(world, prop_box(x + 0.3 * (i % 4), 1 + 1.1 * i, 0.25 * (i % 3), vec3(1, 0.8f, 0.6f)));
    }
    return last;
}

Test(sharing, a_distant_pile_changes_no_bit_of_another) {
    Point ends[2];
    for (int crowded = 0; crowded < 2; crowded++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        if (crowded) {
            add_pile(world, 60.1);
        }
        PhysdBodyId id = add_pile(world, 0);
        run_ticks(world, 400);
        ends[crowded] = position_of(world, id);
        physd_world_destroy(world);
    }
    cr_expect(point_equal(ends[0], ends[1]));
}

Test(sharing, the_hash_sees_definitions_and_not_history) {
    PhysdWorld *world = world_plain();
    PhysdBodyId floor = add_prop(world, prop_floor());
    PhysdBodyId id = add_prop(world, prop_cube(0, 3, 0));
    uint64_t before = physd_world_hash(world);
    SET_COLLIDER(world, floor, collider.restitution = 0.5f);
    cr_expect_neq(physd_world_hash(world), before);
    SET_COLLIDER(world, floor, collider.restitution = PHYSD_UNSET);
    SET_BODY(world, id, def.name = "crate");
    cr_expect_neq(physd_world_hash(world), before);
    SET_BODY(world, id, def.name = "body1");
    cr_expect_eq(physd_world_hash(world), before);
    push_body(world, id, (PhysdPush){.force = {1, 0, 0}, .ticks = 1});
    cr_expect_neq(physd_world_hash(world), before);
    physd_world_destroy(world);
}
