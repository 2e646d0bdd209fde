// What parts bump into, and what a tick spends on them.
#include "physd/geometry.h"
#include "tests/physics/random.h"
#include "tests/physics/rig/dolls.h"

#include <criterion/criterion.h>

TestSuite(rig_contact, .timeout = 60);

#define LAYER(name) (1U << PHYSD_LAYER_##name)

// Written apart from the library's collision.
static double distance_to(const PhysdRigCollider *collider, Pose bone, Point point) {
    Point p = pose_unapply(bone, point);
    if (collider->shape == PHYSD_BOX) {
        p = pose_unapply((Pose){point_from(collider->center), collider->rotation}, p);
        Point out = {fabs(p.x) - collider->size.x / 2, fabs(p.y) - collider->size.y / 2,
                     fabs(p.z) - collider->size.z / 2};
        return point_length((Point){fmax(out.x, 0), fmax(out.y, 0), fmax(out.z, 0)}) +
               fmin(fmax(out.x, fmax(out.y, out.z)), 0);
    }
    bool sphere = collider->shape == PHYSD_SPHERE;
    p = point_sub(p, point_from(sphere ? collider->center : collider->from));
    Point run = point_from(vec3_sub(collider->to, collider->from));
    double along = sphere ? 0.0 : double_clamp(point_dot(p, run) / point_dot(run, run), 0.0, 1.0);
    return point_length(point_add_scaled(p, run, -along)) - collider->radius;
}

static PhysdRigCollider random_collider(Random *random, const char *bone) {
    PhysdRigCollider collider = {.bone = bone, .shape = (PhysdShapeKind)random_below(random, 3)};
    collider.center = collider.from = vec3_from(point_scale(random_direction(random), 0.6));
    collider.to = vec3_add(collider.from, vec3_from(random_point(random, -0.3, 0.3)));
    collider.radius = (float)random_between(random, 0.05, 0.3);
    collider.size = vec3_from(random_point(random, 0.05, 0.5));
    collider.rotation = random_rotation(random);
    return collider;
}

// Bone 1 waves colliders about. Bones 2 to 7 are a chain, and 8 is a spring.
static Doll random_doll(Random *random) {
    Doll doll = doll_bare();
    doll_limb(&doll, 0, 1, vec3_splat(0.0f));
    doll_part(&doll, PHYSD_RIG_CHAIN, doll_limb(&doll, 0, 6, vec3(0.0f, -0.15f, 0.0f)), 6)->chain.radius =
        0.05f;
    PhysdSpringBone *spring =
        &doll_part(&doll, PHYSD_RIG_SPRING, doll_limb(&doll, 0, 1, vec3(0.2f, 0.0f, 0.0f)), 1)->spring;
    spring->radius = 0.05f;
    spring->translate = random_below(random, 2);
    for (int i = 0; i < 2; i++) {
        doll.parts[i].collides_with = PHYSD_ALL_LAYERS;
        doll.parts[i].weight = random_below(random, 3) > 0 ? 1.0f : 0.6f;
    }
    while (doll.collider_count < DOLL_COLLIDERS) {
        doll.colliders[doll.collider_count++] = random_collider(random, doll_names[1]);
    }
    return doll;
}

static void shake(PhysdWorld *world, PhysdBodyId id, Random *random) {
    Vec3 velocity =
        vec3_from(point_add_scaled(random_point(random, -3.0, 3.0), position_of(world, id), -2.0));
    SET_BODY(world, id,
             (def.velocity = velocity, def.angular_velocity = vec3_from(random_point(random, -6.0, 6.0))));
}

typedef struct Obstacle {
    const PhysdRigCollider *collider;
    Pose pose;
} Obstacle;

static double clearance(const Obstacle *obstacles, int count, Point point) {
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        least = fmin(least, distance_to(obstacles[i].collider, obstacles[i].pose, point));
    }
    return least;
}

// Of the line of a chain's bone, from the obstacles that its pivot is well clear of.
static double bone_clearance(const Obstacle *obstacles, int count, Point pivot, Point end) {
    double least = INFINITY;
    for (const Obstacle *obstacle = obstacles; obstacle < obstacles + count; obstacle++) {
        for (int i = 1; i < 8 && clearance(obstacle, 1, pivot) > 0.026; i++) {
            least =
                fmin(least, clearance(obstacle, 1, point_add_scaled(pivot, point_sub(end, pivot), i / 8.0)));
        }
    }
    return least;
}

Test(rig_contact, no_part_ends_a_tick_inside_a_shape_unless_it_says_it_is_trapped) {
    Random random = {8};
    int touching = 0, trapped = 0;
    for (int trial = 0; trial < 40; trial++) {
        PhysdWorld *world = world_plain();
        Doll dolls[2] = {random_doll(&random)};
        dolls[1] = random_doll(&random);
        dolls[1].part_count = 0;
        PhysdBodyId ids[3] = {add_doll(world, &dolls[0], 0.0, 0.0, 0.0)};
        ids[1] = add_doll(world, &dolls[1], 0.5, -1.0, 0.0);
        ids[2] = add_prop(world, prop_typed(prop_box(-0.6, -0.8, 0.0, vec3_splat(0.5f)), PHYSD_KINEMATIC));
        PhysdRigCollider crate = {.shape = PHYSD_BOX, .size = vec3_splat(0.5f), .rotation = QUAT_IDENTITY};
        for (int tick = 0; tick < 100; tick++) {
            if (tick % 10 == 0) {
                shake(world, ids[random_below(&random, 3)], &random);
            }
            PhysdBoneKey wave = {
                1, 0.0f, {.rotation = quat_from_turn(vec3(0.1f * (float)tick, 0.0f, 0.03f * (float)tick))}};
            cr_assert(physd_rig_set_pose(world, ids[0], &wave, 1, NULL));
            run_ticks(world, 1);

            Obstacle obstacles[9] = {
                [8] = {&crate, {position_of(world, ids[2]), physd_body_get(world, ids[2]).rotation}}};
            for (int i = 0; i < 8; i++) {
                PhysdBoneState bone = physd_rig_bone_state(world, ids[i / 4], 1);
                obstacles[i] = (Obstacle){&dolls[i / 4].colliders[i % 4], {bone.position, bone.rotation}};
            }
            for (uint32_t part = 0; part < 2; part++) {
                PhysdRigPartState state = physd_rig_part_state(world, ids[0], part);
                double least = clearance(obstacles, 9, state.tip);
                for (uint32_t bone = 3; part == 0 && bone <= 7; bone++) {
                    least = fmin(least, clearance(obstacles, 9, bone_at(world, ids[0], bone)));
                    double core = bone_clearance(obstacles, 9, bone_at(world, ids[0], bone - 1),
                                                 bone_at(world, ids[0], bone));
                    cr_assert(state.trapped || core > 0.025 - 5e-5, "trial %d, tick %d: %g", trial, tick,
                              core);
                    EXPECT_NEAR(point_length(point_sub(bone_at(world, ids[0], bone),
                                                       bone_at(world, ids[0], bone - 1))),
                                0.15, 1e-5);
                }
                cr_assert_eq(least < 0.05 - 5e-5, state.trapped, "trial %d, tick %d, part %u: %g", trial,
                             tick, part, least);
                touching += state.touching;
                trapped += state.trapped;
            }
        }
        physd_world_destroy(world);
    }
    cr_expect(touching > 1000 && trapped < touching / 10, "%d touching, %d trapped", touching, trapped);
}

Test(rig_contact, a_buried_chain_keeps_its_length_and_is_trapped_until_it_is_dug_out) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_chain(3, vec3(0.0f, -0.25f, 0.0f));
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    PhysdBodyId rock = add_prop(world, prop_typed(prop_ball(0.0, 0.0, 0.0, 5.0f), PHYSD_STATIC));
    run_ticks(world, 30);
    cr_expect(physd_rig_state(world, id).trapped);
    EXPECT_NEAR(point_length(point_sub(bone_at(world, id, 3), bone_at(world, id, 2))), 0.25, 1e-6);
    remove_body(world, rock);
    run_ticks(world, 1);
    cr_expect_not(physd_rig_state(world, id).trapped);
    physd_world_destroy(world);
}

Test(rig_contact, a_fast_ragdoll_lands_on_a_thin_mesh) {
    PhysdWorld *world = world_plain();
    const Point corners[] = {{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}};
    PhysdGeometrySource source = {.kind = PHYSD_MESH,
                                  .vertices = corners,
                                  .vertex_count = 4,
                                  .indices = (const uint32_t[]){0, 1, 2, 0, 2, 3},
                                  .triangle_count = 2,
                                  .fit = PHYSD_FIT_EXACT};
    PhysdGeometry *sheet = physd_geometry_create(NULL, &source, NULL);
    add_prop(world, prop_typed(prop_of((PhysdShape){.kind = PHYSD_MESH, .geometry = sheet}, 0.0, 0.0, 0.0),
                               PHYSD_STATIC));
    physd_geometry_release(sheet);
    Doll doll = doll_figure();
    PhysdBodyId id = add_doll(world, &doll, 0.0, 3.0, 0.0);
    command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.0f);
    kick_doll(world, id, 0, PHYSD_NO_BONE, vec3(0.0f, -80.0f, 0.0f));
    run_ticks(world, 30);
    for (uint32_t bone = 0; bone < doll.bone_count; bone++) {
        cr_expect_gt(bone_at(world, id, bone).y, 0.1 - 1e-4);
    }
    physd_world_destroy(world);
}

// Along Z, and 2 cm thick.
static PhysdBodyId add_rail(PhysdWorld *world, double x, double y) {
    return add_prop(world, prop_typed(prop_box(x, y, 0.0, vec3(0.02f, 0.02f, 9.0f)), PHYSD_KINEMATIC));
}

Test(rig_contact, a_thin_rail_does_not_pass_between_a_chain_s_balls) {
    static const float speeds[] = {0.5f, 3.0f, 6.0f};
    for (int i = 0; i < 6; i++) {
        PhysdWorld *world = world_plain();
        Doll doll = doll_chain(5, vec3(0.0f, -0.3f, 0.0f));
        doll.parts->chain.frequency = 0.0f;
        doll.parts->chain.drag = 3.0f;
        PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0), rail = add_rail(world, 0.3, -0.75);
        float speed = speeds[i / 2];
        SET_BODY(world, i % 2 ? rail : id, def.velocity.x = i % 2 ? -speed : speed);
        run_ticks(world, (int)(30.0f / speed));
        SET_BODY(world, i % 2 ? rail : id, def.velocity.x = 0.0f);
        run_ticks(world, 400);
        cr_expect_lt(tip_at(world, id, 0).x, position_of(world, rail).x, "case %d", i);
        cr_expect_eq(physd_rig_state(world, id).activity, PHYSD_RIG_RESTING, "case %d", i);
        physd_world_destroy(world);
    }
}

Test(rig_contact, a_ragdoll_hangs_over_a_thin_rail_by_the_middle_of_a_limb) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_bare();
    doll_limb(&doll, 0, 3, vec3(0.5f, 0.0f, 0.0f));
    doll_part(&doll, PHYSD_RIG_RAGDOLL, 0, 4);
    PhysdBodyId id = add_doll(world, &doll, 0.0, 1.0, 0.0);
    add_rail(world, 0.75, 0.0);
    command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.0f);
    run_ticks(world, 240);
    EXPECT_NEAR((bone_at(world, id, 1).y + bone_at(world, id, 2).y) / 2.0, 0.11, 0.01);
    physd_world_destroy(world);
}

// Bone 4 is a spring, listed after the chain, that slides a ball at the chain's tip.
Test(rig_contact, a_part_meets_a_shape_where_another_part_leaves_it_in_that_tick) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_chain(3, vec3(0.0f, -0.25f, 0.0f));
    PhysdSpringBone *spring =
        &doll_part(&doll, PHYSD_RIG_SPRING, doll_limb(&doll, 0, 1, vec3(0.2f, -1.0f, 0.0f)), 1)->spring;
    spring->translate = 1;
    spring->max_translate = 1.0f;
    doll.colliders[doll.collider_count++] =
        (PhysdRigCollider){.bone = "b4", .shape = PHYSD_SPHERE, .radius = 0.15f};
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    kick_doll(world, id, 1, PHYSD_NO_BONE, vec3(-3.0f, 0.0f, 0.0f));
    double least = INFINITY;
    for (int tick = 0; tick < 30; tick++) {
        run_ticks(world, 1);
        least = fmin(least, point_length(point_sub(tip_at(world, id, 0), bone_at(world, id, 4))));
    }
    cr_expect(least > 0.18 - 1e-4 && least < 0.181, "%g", least);
    physd_world_destroy(world);
}

Test(rig_contact, a_part_meets_a_later_rig_s_ragdoll_where_it_ends_the_tick) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_chain(3, vec3(0.0f, -0.25f, 0.0f)), thrown = doll_bare();
    doll.parts->collides_with = LAYER(OTHER);
    doll_part(&thrown, PHYSD_RIG_RAGDOLL, 0, 1)->ragdoll.gravity = 0.0f;
    thrown.colliders[thrown.collider_count++] =
        (PhysdRigCollider){.bone = "root", .shape = PHYSD_SPHERE, .radius = 0.15f};
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0), other = add_doll(world, &thrown, 0.4, -1.0, 0.0);
    command_ragdoll(world, other, PHYSD_RAGDOLL_LOOSE, 0.0f);
    kick_doll(world, other, 0, PHYSD_NO_BONE, vec3(-2.0f, 0.0f, 0.0f));
    double least = INFINITY;
    for (int tick = 0; tick < 30; tick++) {
        run_ticks(world, 1);
        least = fmin(least, point_length(point_sub(tip_at(world, id, 0), bone_at(world, other, 0))));
    }
    EXPECT_NEAR(least, 0.15 + 0.03, 1e-4);
    physd_world_destroy(world);
}

Test(rig_contact, a_fallen_ragdoll_stops_creeping_and_a_hit_frees_it) {
    PhysdWorld *world = world_sleepless();
    add_prop(world, prop_typed(prop_box(0.0, -0.5, 0.0, vec3(20.0f, 1.0f, 20.0f)), PHYSD_STATIC));
    Doll doll = doll_figure();
    PhysdBodyId id = add_doll(world, &doll, 0.0, 1.0, 0.0);
    command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.0f);
    run_ticks(world, 400);
    Point head = bone_at(world, id, 2);
    run_ticks(world, 200);
    EXPECT_NEAR(point_length(point_sub(bone_at(world, id, 2), head)), 0.0, 1e-5);
    kick_doll(world, id, 0, PHYSD_NO_BONE, vec3(2.0f, 0.0f, 0.0f));
    run_ticks(world, 30);
    cr_expect_gt(bone_at(world, id, 2).x, head.x + 0.1);
    physd_world_destroy(world);
}

// A level chain of bones 1 to 3, with bone 5 under its way down.
static Doll doll_over_shelf(const PhysdCollider *shelf) {
    Doll doll = doll_chain(3, vec3(0.25f, 0.0f, 0.0f));
    doll.parts->chain.frequency = 0.0f;
    doll_limb(&doll, 0, 2, vec3(0.0f, -0.2f, 0.0f));
    doll.bones[5].geometry = shelf;
    doll.bones[5].geometry_count = 1;
    return doll;
}

static bool is_held_up(const Doll *doll, const Doll *other) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id = add_doll(world, doll, 0.0, 0.0, 0.0);
    if (other != NULL) {
        add_doll(world, other, 0.0, 0.0, 0.0);
    }
    run_ticks(world, 90);
    bool held = tip_at(world, id, 0).y > -0.35 && physd_rig_part_state(world, id, 0).touching;
    physd_world_destroy(world);
    return held;
}

Test(rig_contact, layers_lists_and_kinship_decide_what_a_part_feels) {
    PhysdCollider shelf = physd_collider_default();
    shelf.shape.size = vec3(4.0f, 0.2f, 4.0f);
    const Doll usual = doll_over_shelf(&shelf);
    Doll doll;
#define HELD(change, other) (doll = usual, (void)(change), is_held_up(&doll, other))
#define NAMES(name) ((PhysdNames){(const char *const[]){name}, 1})
    cr_expect(HELD(0, NULL));
    cr_expect(HELD(doll.bones[5].made = PHYSD_MADE_SIMPLE, NULL));
    cr_expect_not(HELD(doll.bones[5].made = PHYSD_MADE_OFF, NULL));
    cr_expect_not(HELD(doll.parts->collides_with = LAYER(WORLD), NULL));
    cr_expect_not(HELD(doll.parts->ignore_bones = NAMES("*5"), NULL));
    cr_expect(HELD(doll.parts->ignore_bones = NAMES("5*"), NULL));
    cr_expect(HELD(doll.parts->collide_bones = NAMES("b*"), NULL));
    cr_expect_not(HELD(doll.parts->collide_bones = NAMES("b4"), NULL));
    cr_expect_not(HELD(doll.parts->chain.radius = 0.35f, NULL), "it overlaps that shape at rest");

    Doll stand = usual;
    stand.part_count = 0;
    cr_expect(HELD(doll.parts->collides_with = LAYER(OTHER), &stand));
    stand.colliders[stand.collider_count++] = (PhysdRigCollider){
        "b5", PHYSD_BOX, PHYSD_LAYER_LIMB, .size = shelf.shape.size, .rotation = QUAT_IDENTITY};
    cr_expect_not(HELD(doll.parts->collides_with = LAYER(OTHER), &stand));
    cr_expect(HELD(doll.parts->collides_with = LAYER(LIMB), &stand));

    shelf.position.y = -0.4f;
    cr_expect_not(HELD((doll.bones[0].geometry = &shelf, doll.bones[0].geometry_count = 1,
                        doll.bones[5].geometry_count = 0),
                       NULL),
                  "it is the parent's");
}

static PhysdRigActivity activity_after(PhysdWorld *world, PhysdBodyId id, int ticks) {
    run_ticks(world, ticks);
    return physd_rig_state(world, id).activity;
}

Test(rig_contact, a_resting_rig_is_left_alone_until_something_near_it_changes) {
    PhysdWorld *world = world_plain();
    Doll doll = doll_chain(3, vec3(0.0f, -0.25f, 0.0f));
    PhysdBodyId id = add_doll(world, &doll, 0.0, 0.0, 0.0);
    PhysdBodyId crate = add_prop(world, prop_typed(prop_cube(9.0, -1.2, 0.0), PHYSD_KINEMATIC));
    cr_assert_eq(activity_after(world, id, 40), PHYSD_RIG_RESTING);
    uint64_t stamp = physd_rig_stamp(world, id);
    SET_BODY(world, crate, def.velocity.x = -3.0f);
    run_ticks(world, 120);
    cr_assert_eq(physd_rig_stamp(world, id), stamp);
    cr_assert_eq(activity_after(world, id, 55), PHYSD_RIG_MOVING);
    cr_expect_lt(tip_at(world, id, 0).x, -0.1);
    remove_body(world, crate);
    cr_assert_eq(activity_after(world, id, 600), PHYSD_RIG_RESTING);
    SET_SETTINGS(world, settings.wind.z = 1.0f);
    cr_assert_eq(activity_after(world, id, 1), PHYSD_RIG_MOVING);
    physd_world_destroy(world);
}

// A copy has none of the working memory by which a world passes over its resting rigs.
Test(rig_contact, passing_over_resting_rigs_changes_no_tick) {
    Random random = {3};
    PhysdWorld *world = world_plain();
    Doll doll = doll_chain(2, vec3(0.0f, -0.25f, 0.0f));
    doll.parts->chain.damping = doll.parts->chain.frequency = 2.0f;
    for (int i = 0; i < 3; i++) {
        add_doll(world, &doll, 4.0 * i, 0.0, 0.0);
    }
    PhysdBodyId ball = add_prop(world, prop_typed(prop_ball(0.0, 9.0, 0.0, 0.3f), PHYSD_KINEMATIC));
    int resting = 0;
    for (int tick = 0; tick < 3000; tick++) {
        if (tick % 100 == 0) {
            Point place = {4.0 * random_below(&random, 3) + 0.2, -0.7, random_below(&random, 2) * 3.0};
            float speed = (const float[]){0.0f, -2.0f, 200.0f}[random_below(&random, 3)];
            SET_BODY(world, ball, (def.position = place, def.velocity.z = speed));
        }
        PhysdWorld *copy = physd_world_copy(world);
        run_ticks(copy, 1);
        run_ticks(world, 1);
        cr_assert_eq(physd_world_hash(world), physd_world_hash(copy), "tick %d", tick);
        physd_world_destroy(copy);
        resting += physd_rig_state(world, physd_world_rig_body(world, 0)).activity == PHYSD_RIG_RESTING;
    }
    cr_expect(resting > 1500 && resting < 2900, "%d", resting);
    physd_world_destroy(world);
}

Test(rig_contact, a_crowd_takes_even_turns_but_for_the_near_and_the_far) {
    enum { CROWD = 14 };
    PhysdWorld *world = world_sleepless();
    Doll doll = doll_chain(3, vec3(0.25f, 0.0f, 0.0f));
    PhysdBodyId ids[CROWD];
    for (int i = 0; i < CROWD; i++) {
        ids[i] = add_doll(world, &doll, i == 0 ? 0.0 : i == CROWD - 1 ? 70.0 : 10.0 + 2.0 * i, 0.0, 0.0);
    }
    uint32_t work = physd_rig_state(world, ids[0]).work;
    SET_SETTINGS(world, (settings.rigs.budget = 5 * work, settings.rigs.has_viewpoint = 1));
    int steps[CROWD] = {0};
    for (int tick = 0; tick < 300; tick++) {
        run_ticks(world, 1);
        int stepped = 0;
        for (int i = 0; i < CROWD; i++) {
            bool moving = physd_rig_state(world, ids[i]).activity == PHYSD_RIG_MOVING;
            steps[i] += moving;
            stepped += moving;
        }
        cr_assert_eq(stepped, 5);
    }
    cr_expect(steps[0] == 300 && steps[1] == 100 && steps[CROWD - 2] == 100);
    EXPECT_NEAR(tip_at(world, ids[1], 0).y, tip_at(world, ids[0], 0).y, 0.02);
    cr_expect_eq(physd_rig_state(world, ids[CROWD - 1]).activity, PHYSD_RIG_OUT_OF_RANGE);
    cr_expect_eq(tip_at(world, ids[CROWD - 1], 0).y, 0.0);

    SET_SETTINGS(world, (settings.rigs.budget = 1, settings.rigs.quality = PHYSD_RIG_LOW,
                         settings.rigs.range = 40.0f));
    run_ticks(world, 1);
    cr_expect_eq(physd_rig_state(world, ids[1]).period, 6);
    cr_expect_eq(physd_rig_state(world, ids[8]).activity, PHYSD_RIG_OUT_OF_RANGE);
    physd_world_destroy(world);
}

Test(rig_contact, a_limp_ragdoll_that_waits_its_turn_does_not_ride_on_its_body) {
    PhysdWorld *world = world_sleepless();
    add_prop(world, prop_typed(prop_box(0.0, -0.5, 0.0, vec3(40.0f, 1.0f, 40.0f)), PHYSD_STATIC));
    SET_SETTINGS(world, settings.rigs.budget = 1);
    Doll doll = doll_figure();
    PhysdBodyId id = {0};
    for (int i = 0; i < 5; i++) {
        id = add_doll(world, &doll, 3.0 * i, 1.0, 0.0);
        command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.0f);
    }
    run_ticks(world, 300);
    cr_assert_eq(physd_rig_state(world, id).period, 6);
    Point head = bone_at(world, id, 2);
    SET_BODY(world, id, (def.velocity.y = 1.0f, def.angular_velocity.x = 3.0f));
    for (int tick = 0; tick < 12; tick++) {
        run_ticks(world, 1);
        EXPECT_NEAR(point_length(point_sub(bone_at(world, id, 2), head)), 0.0, 0.02);
    }
    physd_world_destroy(world);
}
