// Breaking, and what edits of joints and of their bodies do to each other.
#include "tests/physics/joints/rig.h"

#include <string.h>

TestSuite(joint_edits, .timeout = 60);

typedef struct Breaks {
    int count;
    PhysdEvent last;
    char joint[32];
} Breaks;

static void note_break(void *context, const PhysdEvent *event) {
    Breaks *breaks = context;
    if (event->type == PHYSD_EVENT_JOINT_BREAK) {
        breaks->count++;
        breaks->last = *event;
        (void)snprintf(breaks->joint, sizeof breaks->joint, "%s", event->joint);
    }
}

Test(joint_edits, a_weld_breaks_once_and_can_be_attached_again) {
    PhysdWorld *world = rig_world(GRAVITY);
    Breaks breaks = {0};
    physd_world_listen(world, note_break, &breaks);
    PhysdBodyId weight = rig_cube(world, ORIGIN, 10.0);
    PhysdJointId weld = rig_join(world, PHYSD_JOINT_FIXED, weight, THE_WORLD, ALONG_Y, ALONG_Z);
    SET_JOINT(world, weld, def.name = "weld", def.break_force = 99.0f);
    run_ticks(world, 60);
    cr_assert(breaks.count == 0 && is_sleeping(world, weight));
    SET_BODY(world, weight, def.mass = 20.0f);
    run_ticks(world, 60);
    cr_expect_eq(breaks.count, 1);
    cr_expect_str_eq(breaks.joint, "weld");
    EXPECT_NEAR(breaks.last.force, 196.2, 0.1);
    EXPECT_NEAR(breaks.last.point.y, 1.0, 1e-3);
    EXPECT_NEAR(rig_velocity(world, weight).y, -59.0 * GRAVITY * TICK, 1e-3);
    cr_expect(physd_joint_get(world, weld).broken && rig_force(world, weld) == 0.0);
    cr_expect_eq(physd_world_joint_counts(world).broken, 1);

    SET_BODY(world, weight, (def.mass = 10.0f, def.position = ORIGIN, def.velocity.y = 0.0f));
    SET_JOINT(world, weld, def.broken = false);
    run_ticks(world, 60);
    cr_expect_eq(breaks.count, 1);
    EXPECT_NEAR(rig_force(world, weld), 98.1, 0.01);
}

Test(joint_edits, force_and_torque_thresholds_are_independent) {
    for (int by_torque = 0; by_torque < 2; by_torque++) {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId cube = rig_cube(world, ORIGIN, 10.0);
        PhysdJointId weld = rig_join(world, PHYSD_JOINT_FIXED, cube, THE_WORLD, ORIGIN, ALONG_Z);
        SET_JOINT(world, weld, *(by_torque ? &def.break_torque : &def.break_force) = 50.0f);
        push_body(world, cube, (PhysdPush){.torque = {0.0f, 51.0f, 0.0f}, .ticks = 5});
        run_ticks(world, 5);
        cr_expect_eq(physd_joint_get(world, weld).broken, by_torque);
    }
}

// A shallow span carries many times its weight, and would read several times that if it were let sag first.
Test(joint_edits, a_span_that_is_sized_from_its_resting_load_survives_being_built) {
    double resting = 0.0;
    for (int round = 0; round < 2; round++) {
        PhysdWorld *world = rig_world(GRAVITY);
        PhysdBodyId before = THE_WORLD;
        for (int i = 0; i <= 10; i++) {
            Point pin = {i - 5.0, 0.024 * i * (i - 10), 0.0};
            Point middle = {i - 4.5, 0.012 * (i * (i - 10) + (i + 1) * (i - 9)), 0.0};
            PhysdBodyId link = i < 10 ? rig_ball(world, middle, 0.4, 20.0) : THE_WORLD;
            PhysdJointDef def = rig_joint(world, PHYSD_JOINT_HINGE, i < 10 ? link : before,
                                          i < 10 ? before : link, pin, ALONG_Z);
            def.break_force = round == 0 ? 1e9f : (float)(2.0 * resting);
            rig_add(world, def);
            before = link;
        }
        run_ticks(world, 300);
        resting = rig_force(world, physd_joint_from(world, 0));
        PhysdJointDef middle = physd_joint_get(world, physd_joint_from(world, 5));
        double depth = -physd_joint_world_frame(world, &middle, 0).anchor.y;
        EXPECT_NEAR(resting, 200.0 * GRAVITY * hypot(10.0 / (8.0 * depth), 0.5), 100.0);
        cr_expect_eq(physd_world_joint_counts(world).broken, 0);
    }
}

Test(joint_edits, jointed_bodies_collide_only_when_asked_or_broken) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId floor = add_prop(world, prop_floor());
    PhysdBodyId cube = rig_cube(world, (Point){0.0, 0.6, 0.0}, 1.0);
    PhysdJointId slider = rig_join(world, PHYSD_JOINT_PRISMATIC, cube, floor, ORIGIN, ALONG_Y);
    SET_JOINT(world, slider, def.axes[0] = (PhysdJointAxis){.limited = true, .lower = -0.3});
    const double heights[] = {0.3, 0.5, 0.3, 0.5};
    for (int stage = 0; stage < 4; stage++) {
        SET_JOINT(world, slider, def.collide = stage == 1, def.broken = stage == 3);
        run_ticks(world, 120);
        EXPECT_NEAR(position_of(world, cube).y, heights[stage], 2e-3);
        cr_expect_eq(physd_why_no_contact(world, cube, floor).reason,
                     stage % 2 ? PHYSD_APART_TOUCHING : PHYSD_APART_JOINTED);
    }
}

typedef struct Hanger {
    PhysdWorld *world;
    PhysdBodyId hook, weight;
    PhysdJointId joint;
} Hanger;

// A weight asleep, well below a static hook.
static Hanger hanger(void) {
    Hanger rig = {.world = rig_world(GRAVITY)};
    rig.hook = rig_cube(rig.world, (Point){0.0, 3.0, 0.0}, 0.0);
    rig.weight = rig_cube(rig.world, ORIGIN, 2.0);
    rig.joint = rig_join(rig.world, PHYSD_JOINT_BALL, rig.weight, rig.hook, (Point){0.0, 3.0, 0.0}, ALONG_Y);
    run_ticks(rig.world, 60);
    cr_assert(is_sleeping(rig.world, rig.weight));
    return rig;
}

Test(joint_edits, a_sleeping_body_falls_when_what_holds_it_goes) {
    for (int way = 0; way < 4; way++) {
        Hanger rig = hanger();
        if (way == 0) {
            remove_body(rig.world, rig.hook);
        } else if (way == 1) {
            cr_assert(physd_joint_remove(rig.world, rig.joint, NULL));
        } else {
            SET_BODY(rig.world, rig.hook, (def.enabled = way != 2, def.type = PHYSD_DYNAMIC));
        }
        cr_expect_eq(physd_joint_exists(rig.world, rig.joint), way >= 2);
        run_ticks(rig.world, 30);
        EXPECT_NEAR(rig_velocity(rig.world, rig.weight).y, -0.5 * GRAVITY, 0.02);
    }
}

Test(joint_edits, a_sleeping_body_follows_a_hook_that_moves) {
    for (int kinematic = 0; kinematic < 2; kinematic++) {
        Hanger rig = hanger();
        if (kinematic) {
            SET_BODY(rig.world, rig.hook, def.type = PHYSD_KINEMATIC);
            run_ticks(rig.world, 60);
            cr_assert(is_sleeping(rig.world, rig.weight));
            SET_BODY(rig.world, rig.hook, def.velocity.y = 1.0f);
        } else {
            SET_BODY(rig.world, rig.hook, def.position.y = 4.0);
        }
        run_ticks(rig.world, 60);
        EXPECT_NEAR(position_of(rig.world, rig.weight).y, 1.0, 1e-3);
        EXPECT_NEAR(rig_velocity(rig.world, rig.weight).y, kinematic, 1e-3);
    }
}

Test(joint_edits, a_reshaped_body_keeps_its_anchor) {
    Hanger rig = hanger();
    SET_COLLIDER(rig.world, rig.weight, collider.position.y = -2.0f);
    run_ticks(rig.world, 60);
    EXPECT_NEAR(distance_from(rig.world, rig.weight, ORIGIN), 0.0, 1e-3);
}

Test(joint_edits, a_teleported_body_is_drawn_back_without_being_flung) {
    const PhysdJointType types[] = {PHYSD_JOINT_FIXED, PHYSD_JOINT_HINGE, PHYSD_JOINT_BALL};
    for (int i = 0; i < 3; i++) {
        PhysdWorld *world = rig_world(0.0);
        PhysdBodyId cube = rig_cube(world, ORIGIN, 1.0);
        PhysdJointId joint = rig_join(world, types[i], cube, THE_WORLD, ALONG_Y, ALONG_Z);
        SET_BODY(world, cube,
                 (def.position = (Point){50.0, -3.0, 9.0}, def.rotation = (Quat){1.0f, 0.0f, 0.0f, 0.0f}));
        run_ticks(world, 360);
        EXPECT_NEAR(physd_joint_state(world, joint).separation, 0.0, 1e-3);
        EXPECT_NEAR(physd_joint_state(world, joint).misalignment, 0.0, 1e-3);
        EXPECT_NEAR(point_length(rig_velocity(world, cube)), 0.0, 1.0);
    }
}

Test(joint_edits, one_touch_wakes_a_chain_that_was_put_to_sleep_link_by_link) {
    PhysdWorld *world = rig_world(GRAVITY);
    PhysdBodyId links[6] = {THE_WORLD};
    for (int i = 1; i < 6; i++) {
        links[i] = rig_ball(world, (Point){0.0, -i, 0.0}, 0.2, 1.0);
        rig_join(world, PHYSD_JOINT_BALL, links[i], links[i - 1], (Point){0.0, 0.5 - i, 0.0}, ALONG_Y);
    }
    for (int i = 1; i < 6; i++) {
        SET_BODY(world, links[i], def.sleeping = true);
    }
    run_ticks(world, 1);
    cr_assert_eq(physd_world_awake_count(world), 0);
    push_body(world, links[5], (PhysdPush){.impulse = {1.0f, 0.0f, 0.0f}});
    run_ticks(world, 1);
    cr_expect_eq(physd_world_awake_count(world), 5);
}

Test(joint_edits, a_bad_definition_is_refused_by_name_and_changes_nothing) {
    Hanger rig = hanger();
    uint64_t hash = physd_world_hash(rig.world);
    const PhysdJointDef good = rig_joint(rig.world, PHYSD_JOINT_BALL, rig.weight, rig.hook, ORIGIN, ALONG_Z);
#define REFUSED(expected, ...)                                                                  \
    do {                                                                                        \
        PhysdJointDef defs[2] = {good, good};                                                   \
        PhysdJointDef *def = &defs[1];                                                          \
        PhysdError error;                                                                       \
        (void)(__VA_ARGS__);                                                                    \
        cr_assert(!physd_joints_add(rig.world, defs, 2, NULL, &error));                         \
        cr_expect(error.item == 1 && strcmp(error.field, expected) == 0, "%s: %s", error.field, \
                  error.message);                                                               \
    } while (0)
    REFUSED("a", def->a.generation++);
    REFUSED("b", def->b = def->a);
    REFUSED("name", def->name = physd_joint_name(rig.world, rig.joint));
    REFUSED("anchor_a", def->anchor_a.y = NAN);
    REFUSED("rotation_b", def->rotation_b = (Quat){0});
    REFUSED("length", def->type = PHYSD_JOINT_ROD);
    REFUSED("ratio", def->type = PHYSD_JOINT_GEAR, def->ratio = 0.0f);
    REFUSED("axes.swing.limits[1]", def->axes[0].limited = true, def->axes[0].upper = 4.0);
    REFUSED("axes.twist.limits", def->axes[1].limited = true, def->axes[1].lower = 1.0);
    REFUSED("axes", def->axes[2].damping = 1.0f);
    REFUSED("break_force", def->break_force = -2.0f);
    cr_expect_eq(physd_world_hash(rig.world), hash);
}
