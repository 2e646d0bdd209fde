// The reasons for stillness and for missing contact.
#include "physd/observe.h"
#include "tests/physics/props.h"

#include <criterion/criterion.h>

static PhysdStillReason reason_of(const PhysdWorld *world, PhysdBodyId id) {
    return physd_why_still(world, id, true).reason;
}

Test(why, one_body_goes_through_every_reason_for_stillness) {
    PhysdWorld *world = world_plain();
    PhysdBodyId floor = add_prop(world, prop_floor());
    PhysdBodyId id = add_prop(world, prop_cube(0, 0.5, 0));
    cr_expect_eq(physd_why_still(world, id, false).reason, PHYSD_STILL_NOT_STEPPING);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_OUTSIDE_ISLAND);
    run_ticks(world, 20);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_RESTING);
    cr_expect_eq(physd_why_still(world, id, true).deepest.index, floor.index);
    run_ticks(world, 20);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_ASLEEP);
    SET_BODY(world, id, def.position.y = 5);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_ABOUT_TO_MOVE);
    SET_BODY(world, id, def.gravity_scale = 0);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_GRAVITY_DISABLED);
    SET_BODY(world, id, (def.gravity_scale = 1, def.lock_translation[1] = true));
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_TRANSLATION_LOCKED);
    SET_COLLIDER(world, id, collider.trigger = true);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_INFINITE_MASS);
    SET_BODY(world, id, def.type = PHYSD_KINEMATIC);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_KINEMATIC);
    SET_BODY(world, id, def.velocity.x = 1);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_MOVING);
    SET_BODY(world, id, def.type = PHYSD_STATIC);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_STATIC);
    SET_BODY(world, id, def.enabled = false);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_DISABLED);
    SET_BODY(world, id, def.type = PHYSD_BODILESS);
    cr_expect_eq(reason_of(world, id), PHYSD_STILL_NO_BODY);
    physd_world_destroy(world);
}

Test(why, a_wall_beside_a_body_is_no_support) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_typed(prop_cube(1, 0, 0), PHYSD_STATIC));
    cr_expect_eq(reason_of(world, add_prop(world, prop_cube(0, 0, 0))), PHYSD_STILL_ABOUT_TO_MOVE);
    physd_world_destroy(world);
}

Test(why, two_bodies_go_through_the_reasons_for_no_contact) {
    PhysdWorld *world = world_plain();
    PhysdBodyId floor = add_prop(world, prop_floor());
    PhysdBodyId id = add_prop(world, prop_cube(0, 3.5, 0));
    PhysdApartness apart = physd_why_no_contact(world, id, floor);
    cr_expect_eq(apart.reason, PHYSD_APART_DISTANT);
    EXPECT_NEAR(apart.distance * apart.direction.y, -3.0, 1e-5);
    SET_BODY(world, id, def.position.y = 0.5);
    cr_expect_eq(physd_why_no_contact(world, id, floor).reason, PHYSD_APART_NOT_STEPPED);
    run_ticks(world, 1);
    cr_expect_eq(physd_why_no_contact(world, id, floor).reason, PHYSD_APART_TOUCHING);
    SET_BODY(world, id, def.type = PHYSD_KINEMATIC);
    cr_expect_eq(physd_why_no_contact(world, id, floor).reason, PHYSD_APART_NEITHER_DYNAMIC);
    SET_COLLIDER(world, id, collider.can_collide = false);
    cr_expect_eq(physd_why_no_contact(world, id, floor).reason, PHYSD_APART_CANNOT_COLLIDE);
    SET_COLLIDER(world, floor, collider.trigger = true);
    cr_expect_eq(physd_why_no_contact(world, id, floor).reason, PHYSD_APART_TRIGGER);
    cr_expect_eq(physd_why_no_contact(world, id, floor).culprit.index, floor.index);
    SET_BODY(world, id, def.enabled = false);
    cr_expect_eq(physd_why_no_contact(world, id, floor).reason, PHYSD_APART_DISABLED);
    SET_BODY(world, id, def.collider_count = 0);
    cr_expect_eq(physd_why_no_contact(world, id, floor).reason, PHYSD_APART_NO_COLLIDER);
    physd_world_destroy(world);
}

Test(why, contacts_carry_the_weight_above_them) {
    PhysdWorld *world = world_sleepless();
    PhysdBodyId floor = add_prop(world, prop_floor());
    PhysdBodyId low = add_prop(world, prop_weighing(prop_cube(0, 0.5, 0), 10));
    add_prop(world, prop_weighing(prop_cube(0, 1.5, 0), 5));
    run_ticks(world, 120);
    PhysdContact contacts[2];
    cr_assert_eq(physd_body_contacts(world, low, contacts, 2), 2);
    EXPECT_NEAR(contacts[0].impulse * contacts[0].normal.y, 15 * GRAVITY * TICK, 1e-3);
    EXPECT_NEAR(contacts[1].impulse * contacts[1].normal.y, -5 * GRAVITY * TICK, 1e-3);
    cr_assert_eq(physd_body_contacts(world, floor, contacts, 2), 1);
    cr_expect(contacts[0].other.index == low.index && contacts[0].point_count == 4);
    EXPECT_NEAR(fabs(contacts[0].points[2].position.x), 0.5, 1e-3);
    physd_world_destroy(world);
}
