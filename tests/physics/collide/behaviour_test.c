// How every shape rests, stacks, rolls and slides on every kind of ground, through the public API.
#include "physd/body.h"
#include "physd/world.h"
#include "tests/physics/collide/oracle.h"

#include <criterion/criterion.h>

TestSuite(shape_behaviour, .timeout = 60);

typedef enum Ground { GROUND_BOX, GROUND_HULL, GROUND_MESH, GROUND_HEIGHTFIELD, GROUND_COUNT } Ground;

static const PhysdShape BALL = {.kind = PHYSD_SPHERE, .radius = 0.25f};
static const PhysdShape CUBE = {.kind = PHYSD_BOX, .size = {0.5f, 0.5f, 0.5f}};
static const PhysdShape PILL = {.kind = PHYSD_CAPSULE, .radius = 0.25f, .height = 1.0f};
static const PhysdShape DRUM = {.kind = PHYSD_CYLINDER, .radius = 0.25f, .height = 0.5f};
static const PhysdShape CONE = {.kind = PHYSD_CONE, .radius = 0.25f, .height = 0.5f};
static const PhysdShape WEDGE = {.kind = PHYSD_WEDGE, .size = {0.5f, 0.5f, 0.5f}};

// Puts the Y axis along Z, so that a round shape rolls along X.
#define ON_ITS_SIDE turn_about(1.0, 0.0, 0.0, PI / 2.0)

typedef struct Stage {
    PhysdWorld *world;
    float friction;
    double gravity;
} Stage;

static PhysdBodyDef body_at(double x, double y, double z, Quat rotation) {
    PhysdBodyDef def = physd_body_default();
    def.position = (Point){x, y, z};
    def.rotation = rotation;
    return def;
}

static PhysdBodyId stage_add(Stage *stage, PhysdShape shape, PhysdBodyDef def) {
    PhysdCollider collider = physd_collider_default();
    collider.shape = shape;
    collider.friction_static = collider.friction_kinetic = stage->friction;
    collider.restitution = 0.0f;
    def.colliders = &collider;
    def.collider_count = 1;
    PhysdBodyId id;
    PhysdError error;
    cr_assert(physd_bodies_add(stage->world, &def, 1, &id, &error), "%s: %s", error.field, error.message);
    physd_geometry_release(shape.geometry);
    return id;
}

// Gravity leans toward +X by `slope`, which is the same as tilting the ground.
static Stage stage_on(PhysdShape ground, double ground_y, float friction, double slope, bool sleep) {
    PhysdSettings settings = physd_settings_default();
    PhysdRuntime runtime = physd_runtime_default();
    double gravity = -settings.gravity.y;
    settings.gravity = vec3_from((Point){gravity * sin(slope), -gravity * cos(slope), 0.0});
    settings.sleep = sleep;
    PhysdError error;
    Stage stage = {physd_world_create(&settings, &runtime, &error), friction, gravity};
    PhysdBodyDef def = body_at(0.0, ground_y, 0.0, QUAT_IDENTITY);
    def.type = PHYSD_STATIC;
    stage_add(&stage, ground, def);
    return stage;
}

// Level at y = 0, and 24 m across.
static Stage stage_flat(Ground ground, float friction, double slope, bool sleep) {
    if (ground >= GROUND_MESH) {
        PhysdShapeKind kind = ground == GROUND_MESH ? PHYSD_MESH : PHYSD_HEIGHTFIELD;
        return stage_on(terrain_shape(kind, 80, 0.3, elevation_flat), 0.0, friction, slope, sleep);
    }
    Vec3 size = {24.0f, 1.0f, 24.0f};
    PhysdShape slab =
        ground == GROUND_HULL ? hull_of_box(size) : (PhysdShape){.kind = PHYSD_BOX, .size = size};
    return stage_on(slab, -0.5, friction, slope, sleep);
}

static PhysdBodyDef stage_run(Stage *stage, int ticks, PhysdBodyId watched) {
    PhysdError error;
    for (int i = 0; i < ticks; i++) {
        if (!physd_world_step(stage->world, &error)) {
            cr_assert_fail("%s", error.message);
        }
    }
    return physd_body_get(stage->world, watched);
}

Test(shape_behaviour, every_shape_falls_asleep_on_every_ground) {
    const PhysdShape shapes[] = {BALL, CUBE, PILL, DRUM, DRUM, CONE, WEDGE};
    for (Ground ground = 0; ground < GROUND_COUNT; ground++) {
        Stage stage = stage_flat(ground, 0.5f, 0.0, true);
        PhysdBodyId ids[7];
        for (int i = 0; i < 7; i++) {
            Quat rotation = i == 2 || i == 3 ? ON_ITS_SIDE : QUAT_IDENTITY;
            ids[i] = stage_add(&stage, shapes[i], body_at(1.37 * i - 4.11, 0.28, 0.1 * i, rotation));
        }
        stage_run(&stage, 120, ids[0]);
        for (int i = 0; i < 7; i++) {
            PhysdBodyDef body = physd_body_get(stage.world, ids[i]);
            double moved = point_length(point_sub(body.position, (Point){1.37 * i - 4.11, 0.25, 0.1 * i}));
            cr_expect(body.sleeping && moved < 0.005, "shape %d on ground %d is %g away, at %g m/s", i,
                      ground, moved, vec3_length(body.velocity));
        }
        physd_world_destroy(stage.world);
    }
}

Test(shape_behaviour, tumbled_polyhedra_come_to_rest_on_hills) {
    for (int i = 0; i < 2; i++) {
        PhysdShape hills = terrain_shape(i ? PHYSD_MESH : PHYSD_HEIGHTFIELD, 40, 0.5, elevation_hills);
        Stage stage = stage_on(hills, 0.0, 0.8f, 0.0, true);
        Random random = {(uint64_t)i};
        PhysdBodyId ids[36];
        for (int j = 0; j < 36; j++) {
            PhysdShape shape = j % 3 == 0   ? hull_on_ellipsoid(&random, 16, (Point){0.5, 0.3, 0.4})
                               : j % 3 == 1 ? CUBE
                                            : WEDGE;
            int row = j / 6;
            ids[j] = stage_add(&stage, shape,
                               body_at(2.0 * row - 5.0, 2.0, 2.0 * (j % 6) - 5.0, random_rotation(&random)));
        }
        stage_run(&stage, 900, ids[0]);
        for (int j = 0; j < 36; j++) {
            PhysdBodyDef body = physd_body_get(stage.world, ids[j]);
            Point center = physd_body_state(stage.world, ids[j]).center_of_mass;
            double height = center.y - elevation_hills(center.x, center.z);
            cr_expect(body.sleeping && height > -0.05, "body %d on hills %d is %g up, at %g m/s", j, i,
                      height, vec3_length(body.velocity));
        }
        physd_world_destroy(stage.world);
    }
}

static double elevation_pit(double x, double z) {
    return 0.4 * (x * x + z * z) + elevation_hills(x, z);
}

Test(shape_behaviour, a_pile_of_every_shape_settles_in_a_pit) {
    const PhysdShape shapes[] = {BALL, CUBE, PILL, DRUM, CONE, WEDGE};
    Stage stage = stage_on(terrain_shape(PHYSD_MESH, 20, 0.5, elevation_pit), 0.0, 0.5f, 0.0, true);
    Random random = {3};
    PhysdBodyId ids[90];
    for (int i = 0; i < 90; i++) {
        int row = i / 3 % 3, layer = i / 9;
        PhysdBodyDef def =
            body_at(1.1 * (i % 3 - 1), 2.0 + 1.1 * layer, 1.1 * (row - 1), random_rotation(&random));
        def.angular_damping = 1.0f; // or what is round rolls for ever
        ids[i] = stage_add(&stage, shapes[random_below(&random, 6)], def);
    }
    stage_run(&stage, 900, ids[0]);
    for (int i = 0; i < 90; i++) {
        PhysdBodyDef body = physd_body_get(stage.world, ids[i]);
        double height = body.position.y - elevation_pit(body.position.x, body.position.z);
        cr_expect(body.sleeping && height > -0.2, "body %d is %g up, at %g m/s", i, height,
                  vec3_length(body.velocity));
    }
    physd_world_destroy(stage.world);
}

Test(shape_behaviour, rods_and_sheets_lie_on_the_ground_and_not_in_it) {
    const PhysdShape shapes[] = {{.kind = PHYSD_BOX, .size = {0.02f, 10.0f, 0.02f}},
                                 {.kind = PHYSD_BOX, .size = {4.0f, 4.0f, 0.02f}},
                                 {.kind = PHYSD_CYLINDER, .radius = 0.01f, .height = 10.0f},
                                 {.kind = PHYSD_CAPSULE, .radius = 0.01f, .height = 10.0f}};
    for (int i = 0; i < 4 * GROUND_COUNT; i++) {
        Stage stage = stage_flat(i / 4, 0.5f, 0.0, true);
        PhysdBodyDef def = body_at(0.1, 0.3, 0.0, turn_about(1.0, 0.0, 0.0, PI / 2.0 + 0.03));
        PhysdBodyDef body = stage_run(&stage, 180, stage_add(&stage, shapes[i % 4], def));
        cr_expect(fabs(body.position.y - 0.01) < 0.001 && fabsf(body.velocity.y) < 0.001f,
                  "shape %d on ground %d is at y = %g, at %g m/s", i % 4, i / 4, body.position.y,
                  vec3_length(body.velocity));
        physd_world_destroy(stage.world);
    }
}

Test(shape_behaviour, drums_and_hulls_stack_and_stay_still) {
    for (Ground ground = 0; ground < GROUND_COUNT; ground++) {
        Stage stage = stage_flat(ground, 0.5f, 0.0, false);
        PhysdBodyId tops[3];
        for (int level = 0; level < 5; level++) {
            double y = 0.25 + 0.5 * level;
            Quat twisted = turn_about(0.0, 1.0, 0.0, 0.3 * level);
            tops[0] = stage_add(&stage, level == 4 ? CONE : DRUM, body_at(0.0, y, 0.0, QUAT_IDENTITY));
            tops[1] = stage_add(&stage, DRUM, body_at(2.0 + 0.03 * (level % 2), y, 0.0, twisted));
            tops[2] = stage_add(&stage, hull_of_box(CUBE.size), body_at(4.0, y, 0.0, twisted));
        }
        stage_run(&stage, 240, tops[0]);
        for (int i = 0; i < 3; i++) {
            float fastest = 0.0f;
            for (int tick = 0; tick < 30; tick++) {
                fastest = float_max(vec3_length(stage_run(&stage, 1, tops[i]).velocity), fastest);
            }
            double moved = point_length(
                point_sub(physd_body_get(stage.world, tops[i]).position, (Point){2.0 * i, 2.25, 0.0}));
            cr_expect(fastest < 0.001f && moved < 0.01, "stack %d on ground %d: %g m/s, %g m", i, ground,
                      fastest, moved);
        }
        physd_world_destroy(stage.world);
    }
}

// a = g sin(slope) / (1 + I / m r^2)
Test(shape_behaviour, balls_and_drums_roll_down_a_slope_as_their_inertia_says) {
    for (Ground ground = 0; ground < GROUND_COUNT; ground++) {
        Stage stage = stage_flat(ground, 0.8f, 0.2, false);
        PhysdBodyId ids[] = {stage_add(&stage, BALL, body_at(-8.0, 0.25, 0.0, QUAT_IDENTITY)),
                             stage_add(&stage, DRUM, body_at(-8.0, 0.25, 2.0, ON_ITS_SIDE))};
        stage_run(&stage, 180, ids[0]);
        for (int i = 0; i < 2; i++) {
            PhysdBodyDef body = physd_body_get(stage.world, ids[i]);
            double speed = 3.0 * stage.gravity * sin(0.2) / (i == 0 ? 1.4 : 1.5);
            cr_expect_float_eq(body.velocity.x, speed, 0.01 * speed, "shape %d on ground %d: %g for %g", i,
                               ground, body.velocity.x, speed);
            cr_expect_float_eq(body.position.z, 2.0 * i, 0.01);
        }
        physd_world_destroy(stage.world);
    }
}

Test(shape_behaviour, round_shapes_roll_straight_and_keep_their_speed) {
    const PhysdShape shapes[] = {BALL, PILL, DRUM};
    for (int i = 0; i < 3 * GROUND_COUNT; i++) {
        Stage stage = stage_flat(i / 3, 0.5f, 0.0, false);
        PhysdBodyDef def = body_at(-10.0, 0.25, 0.1, ON_ITS_SIDE);
        def.velocity.x = 2.0f;
        def.angular_velocity.z = -8.0f;
        PhysdBodyDef body = stage_run(&stage, 600, stage_add(&stage, shapes[i % 3], def));
        cr_expect(fabs(body.velocity.x - 2.0) < 0.04 && fabs(body.position.z - 0.1) < 0.05,
                  "shape %d on ground %d: %g m/s, at z = %g", i % 3, i / 3, body.velocity.x, body.position.z);
        physd_world_destroy(stage.world);
    }
}

// It turns about its line of contact at w, and so circles its apex at w tan(half angle).
Test(shape_behaviour, a_cone_rolls_in_a_circle_about_its_apex) {
    double half_angle = atan(0.5), spin = 3.0;
    for (Ground ground = 0; ground < GROUND_COUNT; ground++) {
        Stage stage = stage_flat(ground, 0.8f, 0.0, false);
        PhysdBodyDef def = body_at(0.25 * cos(half_angle), 0.25 * sin(half_angle), 0.0,
                                   turn_about(0.0, 0.0, 1.0, PI / 2.0 + half_angle));
        def.angular_velocity.x = (float)spin;
        def.velocity.z = (float)(spin * 0.375 * sin(half_angle));
        PhysdBodyDef body = stage_run(&stage, 120, stage_add(&stage, CONE, def));
        Point apex = pose_apply((Pose){body.position, body.rotation}, (Point){0.0, 0.25, 0.0});
        double turned = atan2(body.position.z - apex.z, body.position.x - apex.x);
        cr_expect_lt(point_length(apex), 0.02, "on ground %d the apex moved by %g", ground,
                     point_length(apex));
        cr_expect_float_eq(turned, 2.0 * spin * tan(half_angle), 0.1, "on ground %d it turned by %g", ground,
                           turned);
        physd_world_destroy(stage.world);
    }
}

Test(shape_behaviour, a_tipped_drum_wobbles_on_its_rim_and_stands_again) {
    for (Ground ground = 0; ground < GROUND_COUNT; ground++) {
        Stage stage = stage_flat(ground, 0.5f, 0.0, true);
        PhysdBodyDef def = body_at(0.0, 0.25 * (cos(0.4) + sin(0.4)), 0.0, turn_about(0.0, 0.0, 1.0, 0.4));
        def.angular_velocity.y = 1.0f;
        PhysdBodyDef body = stage_run(&stage, 600, stage_add(&stage, DRUM, def));
        cr_expect(body.sleeping && fabs(body.position.y - 0.25) < 0.002 &&
                      quat_rotate(body.rotation, vec3(0, 1, 0)).y > 0.9999f,
                  "on ground %d it is at y = %g, turning at %g", ground, body.position.y,
                  vec3_length(body.angular_velocity));
        physd_world_destroy(stage.world);
    }
}

Test(shape_behaviour, nothing_bumps_on_seams) {
    const PhysdShape shapes[] = {BALL, CUBE, PILL, DRUM, DRUM, CONE, WEDGE};
    for (int i = 0; i < 28; i++) {
        Stage stage = stage_flat(i % 2 ? GROUND_MESH : GROUND_HEIGHTFIELD, 0.0f, 0.0, false);
        int shape = i / 4;
        PhysdBodyDef def = body_at(-8.0, 0.25, 0.1, shape == 2 || shape == 3 ? ON_ITS_SIDE : QUAT_IDENTITY);
        def.velocity = i & 2 ? vec3(5.0f, 0.0f, 0.0f) : vec3(4.0f, 0.0f, 3.0f);
        PhysdBodyId id = stage_add(&stage, shapes[shape], def);
        float spin = 0.0f;
        for (int tick = 0; tick < 180; tick++) {
            spin = float_max(vec3_length(stage_run(&stage, 1, id).angular_velocity), spin);
        }
        float change = vec3_length(vec3_sub(physd_body_get(stage.world, id).velocity, def.velocity));
        cr_expect(spin < 0.05f && change < 0.01f, "case %d: spin %g, velocity changed by %g", i, spin,
                  change);
        physd_world_destroy(stage.world);
    }
}

static double elevation_bowl(double x, double z) {
    return 0.01 * (x * x + z * z);
}

static double elevation_dome(double x, double z) {
    return -elevation_bowl(x, z);
}

// Each seam bends by 0.3 degrees, which takes almost nothing from a body that does not catch on it.
Test(shape_behaviour, sliding_over_shallow_ridges_and_valleys_keeps_energy) {
    const PhysdShape shapes[] = {BALL, CUBE, DRUM};
    for (int i = 0; i < 6; i++) {
        Elevation *elevation = i % 2 ? elevation_bowl : elevation_dome;
        Stage stage = stage_on(terrain_shape(PHYSD_MESH, 60, 0.3, elevation), 0.0, 0.0f, 0.0, false);
        PhysdBodyDef def = body_at(0.0, 0.252, 0.0, QUAT_IDENTITY);
        def.velocity = vec3(4.0f, 0.0f, 1.0f);
        PhysdBodyDef body = stage_run(&stage, 90, stage_add(&stage, shapes[i / 2], def));
        double energy = 0.5 * vec3_length_squared(body.velocity) + stage.gravity * (body.position.y - 0.25);
        cr_expect(fabs(energy / 8.5 - 1.0) < 0.02 && vec3_length(body.angular_velocity) < 0.5f,
                  "case %d: %g J/kg, spin %g", i, energy, vec3_length(body.angular_velocity));
        physd_world_destroy(stage.world);
    }
}

Test(shape_behaviour, a_heightfield_brings_a_sunken_body_back_up) {
    const PhysdShape shapes[] = {BALL, CUBE, DRUM};
    for (int i = 0; i < 3; i++) {
        Stage stage = stage_flat(GROUND_HEIGHTFIELD, 0.5f, 0.0, true);
        PhysdBodyDef body =
            stage_run(&stage, 180, stage_add(&stage, shapes[i], body_at(0.1, -0.15, 0.0, QUAT_IDENTITY)));
        cr_expect_float_eq(body.position.y, 0.25, 0.005, "shape %d is at y = %g", i, body.position.y);
        physd_world_destroy(stage.world);
    }
}
