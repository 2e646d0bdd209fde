// Soft bodies with the rest of the world: contact, holds, joints, pushes and wind.
#include "physd/geometry.h"
#include "physd/joint.h"
#include "physd/observe.h"
#include "tests/physics/soft/jellies.h"

#include <criterion/criterion.h>

TestSuite(soft_coupling, .timeout = 60);

static Jelly small_jelly(double x, double y, double z) {
    Jelly jelly = jelly_cube(x, y, z);
    jelly.soft.resolution = 4;
    return jelly;
}

// One that neither sways for long under a load nor bounces far.
static Jelly firm_jelly(double x, double y, double z) {
    Jelly jelly = small_jelly(x, y, z);
    jelly.soft.stiffness = 2000.0f;
    jelly.soft.damping = 2.0f;
    return jelly;
}

static double weight_on(const PhysdWorld *world, PhysdBodyId id, PhysdBodyId other) {
    PhysdContact contacts[8];
    double force = 0.0;
    for (uint32_t i = physd_body_contacts(world, id, contacts, 8); i-- > 0;) {
        force +=
            contacts[i].other.index == other.index ? contacts[i].normal.y * contacts[i].impulse / TICK : 0.0;
    }
    return force;
}

Test(soft_coupling, a_stack_weighs_on_the_floor_and_names_its_particles) {
    PhysdWorld *world = world_plain();
    PhysdBodyId floor = add_prop(world, prop_floor());
    PhysdBodyId lower = add_jelly(world, firm_jelly(0.0, 0.5, 0.0));
    PhysdBodyId upper = add_jelly(world, firm_jelly(0.1, 1.51, 0.05));
    PhysdBodyId crate = add_prop(world, prop_weighing(prop_box(0.1, 2.1, 0.05, vec3_splat(0.15f)), 0.2f));
    run_ticks(world, 400);
    cr_assert(is_sleeping(world, crate) && is_sleeping(world, lower));
    cr_assert_float_eq(position_of(world, crate).y, 2.0, 0.1);
    cr_assert_float_eq(weight_on(world, lower, floor), 2.2 * GRAVITY, 0.3);
    cr_assert_float_eq(weight_on(world, upper, lower), 1.2 * GRAVITY, 0.3);
    cr_assert_eq(physd_soft_touching(world, lower, floor, NULL, 0), 16);
    cr_assert_eq(physd_soft_touching(world, upper, floor, NULL, 0), 0);
    remove_body(world, floor);
    run_ticks(world, 30);
    cr_assert_lt(position_of(world, crate).y, 1.2);
    physd_world_destroy(world);
}

Test(soft_coupling, a_collision_keeps_momentum) {
    PhysdWorld *world = world_weightless();
    Jelly thrown = small_jelly(-1.5, 0.0, 0.0);
    thrown.prop.body.velocity.x = 4.0f;
    PhysdBodyId jelly = add_jelly(world, thrown);
    PhysdBodyId crate = add_prop(world, prop_weighing(prop_cube(0.0, 0.1, 0.0), 3.0f));
    run_ticks(world, 60);
    cr_assert_gt(velocity_of(world, crate).x, 0.95);
    cr_assert_float_eq(velocity_of(world, jelly).x + 3.0 * velocity_of(world, crate).x, 4.0, 1e-2);
    physd_world_destroy(world);
}

// Each is smaller than a face, or has a point that is.
Test(soft_coupling, every_shape_holds_up_a_sheet_between_its_particles) {
    static const float heights[25] = {[12] = 0.5f};
    static const Point corners[] = {{-0.1, -0.5, -0.1}, {0.1, -0.5, -0.1}, {0.0, -0.5, 0.1}, {0.0, 0.5, 0.0}};
    static const uint32_t indices[] = {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0};
    for (int kind = PHYSD_BOX; kind <= PHYSD_HEIGHTFIELD; kind++) {
        PhysdGeometrySource source = {
            (PhysdShapeKind)kind, corners, 4, indices, 4, PHYSD_FIT_EXACT, heights, 25, 5, 5, 0.2f, 0.2f};
        PhysdShape shape = {(PhysdShapeKind)kind,
                            {0.1f, 1.0f, 0.1f},
                            0.05f,
                            1.0f,
                            kind >= PHYSD_HULL ? physd_geometry_create(NULL, &source, NULL) : NULL};
        PhysdWorld *world = world_plain();
        add_prop(world,
                 prop_typed(prop_of(shape, 0.03, kind == PHYSD_SPHERE ? 0.45 : 0.0, 0.02), PHYSD_STATIC));
        Jelly sheet = jelly_of(PHYSD_SOFT_CLOTH, 0.0, 0.7, 0.0, vec3_splat(1.0f));
        sheet.soft.resolution = 4;
        sheet.soft.shape_matching = 10.0f;
        PhysdBodyId id = add_jelly(world, sheet);
        run_ticks(world, 25);
        cr_assert_gt(position_of(world, id).y, 0.45, "shape %d", kind);
        physd_world_destroy(world);
        physd_geometry_release(shape.geometry);
    }
}

// a = g (sin - mu cos)
Test(soft_coupling, friction_holds_or_slows_it_on_a_slope) {
    for (int i = 0; i < 2; i++) {
        float friction = i == 0 ? 0.6f : 0.1f;
        PhysdWorld *world = world_sleepless();
        add_prop(world, prop_gripping(prop_tilted(prop_floor(), 0.3), friction, friction));
        Jelly jelly = small_jelly(0.0, 0.5, 0.0);
        jelly.prop = prop_gripping(prop_tilted(jelly.prop, 0.3), friction, friction);
        PhysdBodyId id = add_jelly(world, jelly);
        run_ticks(world, 120);
        double expected = double_max(2.0 * GRAVITY * (sin(0.3) - friction * cos(0.3)), 0.0);
        cr_assert_float_eq(vec3_length(velocity_of(world, id)), expected, 0.05);
        physd_world_destroy(world);
    }
}

Test(soft_coupling, a_crushed_jelly_takes_more_substeps_and_recovers) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    PhysdBodyId id = add_jelly(world, small_jelly(0.0, 0.5, 0.0));
    PhysdBodyId crate =
        add_prop(world, prop_moving(prop_weighing(prop_box(0.0, 2.0, 0.0, vec3_splat(1.2f)), 100.0f),
                                    vec3(0.0f, -20.0f, 0.0f)));
    run_ticks(world, 3);
    cr_assert_eq(physd_soft_state(world, id).substeps, 8);
    run_ticks(world, 30);
    cr_assert_gt(physd_soft_state(world, id).inverted_cells, 0);
    remove_body(world, crate);
    run_ticks(world, 300);
    PhysdSoftState state = physd_soft_state(world, id);
    cr_assert(state.inverted_cells == 0 && state.substeps == 4);
    cr_assert_float_eq(state.bounds_max.y, 1.0, 0.02);
    physd_world_destroy(world);
}

Test(soft_coupling, jellies_that_start_in_each_other_part) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId a = add_jelly(world, small_jelly(0.0, 0.0, 0.0));
    PhysdBodyId b = add_jelly(world, small_jelly(0.85, 0.15, 0.15));
    run_ticks(world, 120);
    cr_assert_gt(distance_from(world, a, position_of(world, b)), 1.0);
    cr_assert_lt(vec3_length(velocity_of(world, a)), 0.5);
    physd_world_destroy(world);
}

// One edge is carried over the rest and let go.
Test(soft_coupling, a_folded_cloth_stays_two_layers) {
    for (uint32_t contact = 0; contact < 2; contact++) {
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        Jelly cloth = jelly_of(PHYSD_SOFT_CLOTH, 0.0, 0.02, 0.0, vec3(2.0f, 1.0f, 0.5f));
        cloth.soft.resolution = 16;
        cloth.soft.self_contact = contact;
        PhysdBodyId id = add_jelly(world, cloth);
        uint32_t edge[8];
        PhysdRegion region = region_face(0, 1.0);
        physd_soft_select(world, id, &region, edge, 8);
        pin_region(world, id, region);
        for (int tick = 1; tick <= 90; tick++) {
            cr_assert(physd_soft_aim(world, id, 0,
                                     &(Point){1.0 - tick / 55.0, double_min(tick * 0.02, 0.3), 0.0}, NULL));
            run_ticks(world, 1);
        }
        cr_assert(physd_soft_release(world, id, 0, NULL));
        run_ticks(world, 60);
        double layers =
            physd_soft_particle(world, id, edge[2]).position.y / physd_soft_state(world, id).particle_radius;
        cr_assert_float_eq(layers, contact ? 3.0 : 1.0, 0.3);
        physd_world_destroy(world);
    }
}

static void count_event(void *context, const PhysdEvent *event) {
    ((int *)context)[event->type]++;
}

Test(soft_coupling, it_raises_touch_trigger_and_sleep_events) {
    int counts[PHYSD_EVENT_TYPE_COUNT] = {0};
    PhysdWorld *world = world_plain();
    physd_world_listen(world, count_event, counts);
    add_prop(world, prop_floor());
    Prop gate = prop_typed(prop_box(0.0, 1.45, 0.0, vec3(3.0f, 0.05f, 3.0f)), PHYSD_STATIC);
    gate.collider.trigger = true;
    add_prop(world, gate);
    add_jelly(world, firm_jelly(0.0, 2.0, 0.0));
    run_ticks(world, 300);
    cr_assert(counts[PHYSD_EVENT_TRIGGER_ENTER] == 1 && counts[PHYSD_EVENT_TRIGGER_EXIT] == 1);
    cr_assert_eq(counts[PHYSD_EVENT_TOUCH_BEGIN], counts[PHYSD_EVENT_TOUCH_END] + 1);
    cr_assert_eq(counts[PHYSD_EVENT_SLEEP], 1);
    physd_world_destroy(world);
}

Test(soft_coupling, a_flag_pulls_its_pole_with_its_weight_and_follows_it) {
    PhysdWorld *world = world_plain();
    PhysdBodyId pole = add_prop(world, prop_typed(prop_ball(0.0, 4.0, 0.0, 0.05f), PHYSD_STATIC));
    Jelly cloth = jelly_flag(0.0, 3.0, 0.0);
    cloth.prop.body.mass = 0.5f;
    PhysdBodyId flag = add_jelly(world, cloth);
    hold_region(world, flag, region_face(2, 1.0), pole);
    run_ticks(world, 200);
    PhysdSoftHoldState hold = physd_soft_hold_state(world, flag, 0);
    cr_assert(is_sleeping(world, flag) && hold.particles == 6);
    cr_assert_float_eq(hold.force.y, -0.5 * GRAVITY, 0.01);
    PhysdBodyDef moved = physd_body_get(world, pole);
    moved.position.x = 2.0;
    set_body(world, pole, &moved);
    run_ticks(world, 60);
    cr_assert_float_eq(physd_soft_hold_state(world, flag, 0).center.x, 2.0, 1e-2);
    remove_body(world, pole);
    run_ticks(world, 60);
    cr_assert(physd_soft_state(world, flag).hold_count == 0 && position_of(world, flag).y < 0.0);
    physd_world_destroy(world);
}

Test(soft_coupling, an_attached_body_shares_a_push) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId chassis = add_prop(world, prop_weighing(prop_cube(0.0, 0.0, 0.0), 3.0f));
    PhysdBodyId shell = add_jelly(world, small_jelly(1.1, 0.0, 0.0));
    hold_region(world, shell, region_face(0, -1.0), chassis);
    push_body(world, chassis, (PhysdPush){.impulse = {-4.0f, 0.0f, 0.0f}});
    run_ticks(world, 90);
    cr_assert_float_eq(velocity_of(world, chassis).x, -1.0, 0.01);
    cr_assert_float_eq(velocity_of(world, shell).x, -1.0, 0.01);
    physd_world_destroy(world);
}

Test(soft_coupling, a_joint_carries_a_soft_body) {
    PhysdWorld *world = world_plain();
    PhysdJointDef joint = physd_joint_default(PHYSD_JOINT_BALL);
    joint.a = add_jelly(world, small_jelly(0.0, 0.0, 0.0));
    physd_joint_place(world, &joint, (Point){0.0, 0.5, 0.0}, QUAT_IDENTITY);
    PhysdJointId id;
    cr_assert(physd_joints_add(world, &joint, 1, &id, NULL));
    run_ticks(world, 60);
    cr_assert_lt(distance_from(world, joint.a, (Point){0}), 2e-3);
    cr_assert_float_eq(physd_joint_state(world, id).force.y, GRAVITY, 0.05);
    physd_world_destroy(world);
}

Test(soft_coupling, every_push_gives_its_momentum) {
    PhysdWorld *world = world_weightless();
    PhysdBodyId id = add_jelly(world, small_jelly(0.0, 0.0, 0.0));
    push_body(world, id,
              (PhysdPush){.impulse = {1.0f, 0.0f, 0.0f}, .force = {6.0f, 0.0f, 0.0f}, .ticks = 10});
    push_body(world, id,
              (PhysdPush){.impulse = {0.0f, -0.5f, 0.0f}, .at_point = true, .point = {0.0, 0.5, 0.0}});
    cr_assert_gt(physd_soft_state(world, id).max_speed, 2.0);
    push_soft(world, id,
              (PhysdSoftPush){.force = {0.0f, 0.0f, 3.0f}, .ticks = 20, .region = region_face(2, 1.0)});
    run_ticks(world, 40);
    cr_assert_lt(vec3_length(vec3_sub(velocity_of(world, id), vec3(2.0f, -0.5f, 1.0f))), 2e-3);
    uint32_t pushed = 0;
    Point below = point_add(position_of(world, id), (Point){0.0, -100.0, 0.0});
    cr_assert(physd_world_push_radial(world, below, 200.0f, 3.0f, &pushed, NULL) && pushed == 1);
    cr_assert_float_eq(velocity_of(world, id).y, 1.0, 0.01);
    physd_world_destroy(world);
}

// v = sqrt(2 m g / (rho Cd A)), for a box, a jelly and a level sheet, each of 1 kg and 1 m^2.
Test(soft_coupling, drag_gives_a_terminal_speed_and_wind_carries) {
    PhysdSettings settings = physd_settings_default();
    settings.wind.y = 1.0f;
    PhysdWorld *world = world_on(physd_isa_best(), settings);
    Prop box = prop_cube(0.0, 0.0, 0.0);
    Jelly jelly = small_jelly(5.0, 0.0, 0.0);
    Jelly sheet = jelly_of(PHYSD_SOFT_CLOTH, 10.0, 0.0, 0.0, vec3_splat(1.0f));
    box.body.drag = jelly.prop.body.drag = 1.0f;
    sheet.soft.shape_matching = 20.0f;
    PhysdBodyId ids[] = {add_prop(world, box), add_jelly(world, jelly), add_jelly(world, sheet)};
    PhysdBodyId plain = add_prop(world, prop_cube(-5.0, 0.0, 0.0));
    run_ticks(world, 120);
    for (int i = 0; i < 3; i++) {
        cr_assert_float_eq(1.0 - velocity_of(world, ids[i]).y, sqrt(2.0 * GRAVITY / 1.225),
                           i == 0 ? 0.01 : 0.3);
    }
    cr_assert_float_eq(velocity_of(world, plain).y, -2.0 * GRAVITY, 1e-3);
    physd_world_destroy(world);
}
