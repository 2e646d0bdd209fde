// Fast bodies: they stop at what they hit, and only at that.
#include "tests/physics/props.h"
#include "tests/physics/random.h"

#include <criterion/criterion.h>

static Prop thin_wall(double x) {
    return prop_typed(prop_box(x, 0, 0, vec3(0.02f, 4, 4)), PHYSD_STATIC);
}

Test(fast, ccd_is_what_stops_a_bullet) {
    for (int ccd = 0; ccd < 2; ccd++) {
        PhysdWorld *world = world_weightless();
        add_prop(world, thin_wall(0));
        Prop bullet = prop_moving(prop_ball(-10, 0, 0, 0.01f), vec3(900, 0, 0));
        bullet.body.ccd = ccd;
        PhysdBodyId id = add_prop(world, bullet);
        run_ticks(world, 10);
        EXPECT_NEAR(position_of(world, id).x, ccd ? -0.02 : 140.0, 0.002);
        physd_world_destroy(world);
    }
}

Test(fast, two_bullets_meet_head_on) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId left = add_prop(world, prop_moving(prop_ball(-20, 0, 0, 0.02f), vec3(500, 0, 0)));
    add_prop(world, prop_moving(prop_ball(20, 0, 0, 0.02f), vec3(-500, 0, 0)));
    run_ticks(world, 10);
    EXPECT_NEAR(position_of(world, left).x, -0.02, 0.005);
    physd_world_destroy(world);
}

Test(fast, a_near_miss_is_a_miss) {
    const float speeds[] = {2, 8, 14, 40, 900};
    for (int i = 0; i < 10; i++) {
        PhysdWorld *world = world_weightless();
        add_prop(world, prop_typed(prop_cube(0, 0, 0), PHYSD_STATIC));
        Prop prop = i % 2 ? prop_ball(-3.07, 1.01, 0, 0.5f) : prop_cube(-3.07, 1.01, 0);
        PhysdBodyId id = add_prop(world, prop_moving(prop, vec3(speeds[i / 2], 0, 0)));
        run_ticks(world, 200);
        EXPECT_NEAR(velocity_of(world, id).y, 0.0, 0.0);
        EXPECT_NEAR(velocity_of(world, id).x, speeds[i / 2], 0.0);
        physd_world_destroy(world);
    }
}

Test(fast, a_body_struck_into_a_wall_stays_on_its_side) {
    PhysdWorld *world = world_weightless();
    add_prop(world, thin_wall(1));
    PhysdBodyId struck = add_prop(world, prop_ball(0, 0, 0, 0.05f));
    add_prop(world, prop_bouncing(prop_moving(prop_ball(-1, 0, 0, 0.05f), vec3(400, 0, 0)), 1));
    run_ticks(world, 30);
    cr_expect_lt(position_of(world, struck).x, 1.0);
    physd_world_destroy(world);
}

static void add_room(PhysdWorld *world) {
    for (int side = -1; side <= 1; side += 2) {
        add_prop(world, prop_typed(prop_box(2 * side, 0, 0, vec3(0.02f, 4.02f, 4.02f)), PHYSD_STATIC));
        add_prop(world, prop_typed(prop_box(0, 2 * side, 0, vec3(4.02f, 0.02f, 4.02f)), PHYSD_STATIC));
        add_prop(world, prop_typed(prop_box(0, 0, 2 * side, vec3(4.02f, 4.02f, 0.02f)), PHYSD_STATIC));
    }
}

Test(fast, nothing_escapes_a_thin_room) {
    const PhysdShapeKind kinds[] = {PHYSD_SPHERE, PHYSD_BOX, PHYSD_CAPSULE, PHYSD_CYLINDER, PHYSD_CONE};
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = {seed};
        PhysdWorld *world = world_plain();
        add_room(world);
        PhysdBodyId ids[5];
        for (int i = 0; i < 5; i++) {
            Prop prop = prop_of(
                (PhysdShape){.kind = kinds[i], .size = {0.1f, 0.2f, 0.3f}, .radius = 0.05f, .height = 0.3f},
                0.5 * i - 1, 0, 0);
            prop.body.rotation = random_rotation(&random);
            prop.body.angular_velocity = vec3_from(random_point(&random, -30, 30));
            ids[i] = add_prop(
                world, prop_bouncing(prop_moving(prop, vec3_from(random_point(&random, -300, 300))), 0.8f));
        }
        run_ticks(world, 120);
        for (int i = 0; i < 5; i++) {
            cr_expect(point_within(physd_body_state(world, ids[i]).center_of_mass, 2.0), "seed %d, shape %d",
                      (int)seed, i);
        }
        physd_world_destroy(world);
    }
}

Test(fast, a_swinging_bat_hits_the_ball) {
    PhysdWorld *world = world_weightless();
    Prop bat = prop_typed(prop_box(0, 0, 0, vec3(4, 0.1f, 0.1f)), PHYSD_KINEMATIC);
    bat.body.angular_velocity.z = 20;
    add_prop(world, bat);
    PhysdBodyId ball = add_prop(world, prop_ball(0, 1.5, 0, 0.05f));
    run_ticks(world, 8);
    cr_expect_gt(vec3_length(velocity_of(world, ball)), 27.0f);
    physd_world_destroy(world);
}

Test(fast, corners_that_meet_exactly_do_not_pass) {
    const PhysdShapeKind kinds[] = {PHYSD_BOX, PHYSD_WEDGE, PHYSD_CORNER_WEDGE};
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = world_weightless();
        PhysdShape shape = {.kind = kinds[i], .size = {0.5f, 0.5f, 0.5f}};
        PhysdBodyId id = add_prop(world, prop_moving(prop_of(shape, -12, 0, 0), vec3(300, 0, 0)));
        add_prop(world, prop_moving(prop_of(shape, 0, 0, -12), vec3(0, 0, 300)));
        run_ticks(world, 6);
        cr_expect_gt(vec3_length(vec3_sub(velocity_of(world, id), vec3(300, 0, 0))), 30.0f, "shape %d", i);
        physd_world_destroy(world);
    }
}

Test(fast, a_thrown_rod_gains_no_energy) {
    const Vec3 sizes[] = {{0.02f, 0.02f, 1}, {0.02f, 0.1f, 1}, {0.22f, 0.22f, 1}};
    for (uint64_t seed = 0; seed < 60; seed++) {
        Random random = {seed};
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        Prop rod = prop_weighing(prop_box(0, 1.2, 0, sizes[seed % 3]), 1);
        rod.body.rotation = random_rotation(&random);
        PhysdBodyId id =
            add_prop(world, prop_moving(rod, vec3(1, (float)random_between(&random, -100, -5), 0)));
        double start = body_energy(world, id);
        for (int tick = 0; tick < 30; tick++) {
            run_ticks(world, 1);
            cr_assert_lt(body_energy(world, id), 1.001 * start, "seed %d, tick %d", (int)seed, tick);
        }
        physd_world_destroy(world);
    }
}
