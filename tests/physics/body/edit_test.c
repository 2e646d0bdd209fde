// Edits: what they wake, what they keep, and what they refuse.
#include "physd/observe.h"
#include "tests/physics/props.h"

#include <criterion/criterion.h>

static PhysdBodyId sleeping_stack(PhysdWorld *world, PhysdBodyId *bottom) {
    add_prop(world, prop_floor());
    *bottom = add_prop(world, prop_cube(0, 0.5, 0));
    add_prop(world, prop_cube(0, 1.5, 0));
    PhysdBodyId top = add_prop(world, prop_cube(0, 2.5, 0));
    run_ticks(world, 90);
    cr_assert_eq(physd_world_counts(world).sleeping, 3);
    return top;
}

Test(edit, taking_a_support_away_in_any_manner_wakes_what_it_bore) {
    for (int manner = 0; manner < 6; manner++) {
        PhysdWorld *world = world_plain();
        PhysdBodyId bottom;
        PhysdBodyId top = sleeping_stack(world, &bottom);
        PhysdBodyId floor = physd_body_find(world, "floor");
        if (manner == 0) {
            remove_body(world, bottom);
        } else if (manner == 1) {
            SET_BODY(world, bottom, def.enabled = false);
        } else if (manner == 2) {
            SET_BODY(world, bottom, def.position.x = 9);
        } else if (manner == 3) {
            SET_BODY(world, floor, def.position.y = -1.5);
        } else if (manner == 4) {
            SET_COLLIDER(world, floor, collider.trigger = true);
        } else {
            SET_BODY(world, floor, def.type = PHYSD_DYNAMIC);
        }
        run_ticks(world, 20);
        cr_expect_lt(position_of(world, top).y, 2.0, "manner %d", manner);
        physd_world_destroy(world);
    }
}

Test(edit, a_rename_or_a_distant_edit_wakes_nothing) {
    PhysdWorld *world = world_plain();
    PhysdBodyId bottom;
    sleeping_stack(world, &bottom);
    SET_BODY(world, bottom, def.name = "base");
    SET_BODY(world, bottom, def.mass = 0);
    add_prop(world, prop_typed(prop_cube(9, 0.5, 0), PHYSD_STATIC));
    run_ticks(world, 1);
    cr_expect_eq(physd_world_counts(world).awake, 0);
    cr_expect_eq(physd_body_find(world, "base").index, bottom.index);
    physd_world_destroy(world);
}

Test(edit, a_stack_woken_by_a_touch_does_not_jump) {
    PhysdWorld *world = world_plain();
    PhysdBodyId bottom;
    PhysdBodyId top = sleeping_stack(world, &bottom);
    add_prop(world, prop_cube(1.01, 0.5, 0));
    run_ticks(world, 1);
    cr_expect_not(is_sleeping(world, top));
    EXPECT_NEAR(vec3_length(velocity_of(world, top)), 0.0, 1e-3);
    physd_world_destroy(world);
}

Test(edit, new_gravity_wakes_everything) {
    PhysdWorld *world = world_plain();
    PhysdBodyId bottom;
    PhysdBodyId top = sleeping_stack(world, &bottom);
    PhysdSettings settings = physd_world_settings(world);
    settings.gravity.y = 2;
    cr_assert(physd_world_set_settings(world, &settings, NULL));
    run_ticks(world, 60);
    EXPECT_NEAR(velocity_of(world, top).y, 2.0, 0.1);
    physd_world_destroy(world);
}

Test(edit, a_slow_drift_never_sleeps) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId id = add_prop(world, prop_moving(prop_cube(0, 0, 0), vec3(0.004f, 0, 0)));
    run_ticks(world, 600);
    EXPECT_NEAR(position_of(world, id).x, 0.04, 1e-6);
    physd_world_destroy(world);
}

Test(edit, a_kinematic_body_driven_by_poses_carries_and_reads_its_speed) {
    PhysdWorld *world = world_plain();
    PhysdBodyId lift = add_prop(world, prop_typed(prop_box(0, -0.1, 0, vec3(4, 0.2f, 4)), PHYSD_KINEMATIC));
    PhysdBodyId crate = add_prop(world, prop_cube(0, 0.5, 0));
    run_ticks(world, 60);
    cr_assert(is_sleeping(world, crate));
    for (int tick = 1; tick <= 60; tick++) {
        cr_assert(physd_body_move_to(world, lift, (Point){0, -0.1 + tick * 0.005, 0}, QUAT_IDENTITY, NULL));
        run_ticks(world, 1);
    }
    EXPECT_NEAR(velocity_of(world, lift).y, 0.3, 1e-5);
    EXPECT_NEAR(velocity_of(world, crate).y, 0.3, 1e-3);
    run_ticks(world, 90);
    EXPECT_NEAR(position_of(world, lift).y, -0.1 + 60 * 0.005, 0.0);
    EXPECT_NEAR(position_of(world, crate).y, 0.8, 1e-3);
    cr_expect_eq(physd_world_counts(world).awake, 0);
    physd_world_destroy(world);
}

Test(edit, a_refused_list_adds_nothing_and_names_its_fault) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    uint64_t before = physd_world_hash(world);
    PhysdCollider flat = prop_ball(0, 0, 0, -1).collider;
    const char *fields[] = {"name", "name", "position", "rotation", "mass", "velocity", "radius"};
    for (int fault = 0; fault < 7; fault++) {
        PhysdBodyDef defs[2] = {physd_body_default(), physd_body_default()};
        defs[0].name = "first";
        defs[1].name = fault == 0 ? "first" : fault == 1 ? "floor" : NULL;
        defs[1].position.x = fault == 2 ? NAN : 0;
        defs[1].rotation.w = fault == 3 ? 0 : 1;
        defs[1].mass = fault == 4 ? -1 : 0;
        defs[1].velocity.x = fault == 5 ? 1e7f : 0;
        defs[1].colliders = &flat;
        defs[1].collider_count = fault == 6;
        PhysdError error;
        cr_assert_not(physd_bodies_add(world, defs, 2, NULL, &error));
        cr_expect_str_eq(error.field, fields[fault]);
        cr_expect_eq(error.item, 1);
        cr_expect_eq(physd_world_hash(world), before);
    }
    physd_world_destroy(world);
}

Test(edit, made_up_names_avoid_given_ones_and_handles_are_not_reused) {
    PhysdWorld *world = world_plain();
    PhysdBodyDef defs[2] = {physd_body_default(), physd_body_default()};
    defs[1].name = "body1";
    PhysdBodyId ids[2];
    cr_assert(physd_bodies_add(world, defs, 2, ids, NULL));
    cr_expect_str_eq(physd_body_name(world, ids[0]), "body2");
    remove_body(world, ids[0]);
    cr_expect_eq(add_body(world, &defs[0]).index, ids[0].index);
    cr_expect_not(physd_body_exists(world, ids[0]));
    cr_expect_not(physd_body_remove(world, ids[0], NULL));
    physd_world_destroy(world);
}

Test(edit, the_memory_budget_refuses_bodies_and_floods_of_pairs) {
    PhysdWorld *world = world_plain();
    for (int i = 0; i < 400; i++) {
        add_prop(world, prop_cube(0, 0, 0));
    }
    uint64_t before = physd_world_hash(world);
    physd_world_set_memory_budget(world, 4 << 20);
    PhysdError error;
    cr_expect_not(physd_world_step(world, &error));
    cr_expect_eq(error.status, PHYSD_LIMIT);
    physd_world_set_memory_budget(world, physd_world_memory(world, NULL));
    PhysdBodyDef def = physd_body_default();
    cr_expect_not(physd_bodies_add(world, &def, 1, NULL, &error));
    cr_expect_eq(error.status, PHYSD_LIMIT);
    cr_expect(physd_world_hash(world) == before && physd_world_tick(world) == 0);
    physd_world_destroy(world);
}
