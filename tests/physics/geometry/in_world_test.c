// Geometry doing its job in a stepping world.
#include "physd/body.h"
#include "physd/world.h"
#include "tests/physics/geometry/fixtures.h"

#include <stdlib.h>

TestSuite(geometry_in_world, .timeout = 60);

static PhysdWorld *world_empty(void) {
    PhysdSettings settings = physd_settings_default();
    PhysdRuntime runtime = physd_runtime_default();
    return physd_world_create(&settings, &runtime, NULL);
}

static PhysdBodyId body_place(PhysdWorld *world, PhysdBodyType type, Point position,
                              const PhysdCollider *colliders, uint32_t count) {
    PhysdBodyDef def = physd_body_default();
    def.type = type;
    def.position = position;
    def.colliders = colliders;
    def.collider_count = count;
    PhysdBodyId id;
    PhysdError error = {0};
    cr_assert(physd_bodies_add(world, &def, 1, &id, &error), "%s: %s", error.field, error.message);
    return id;
}

static PhysdWorld *world_with_floor(void) {
    PhysdWorld *world = world_empty();
    PhysdCollider floor = physd_collider_default();
    floor.shape.size = vec3(100, 1, 100);
    body_place(world, PHYSD_STATIC, (Point){0, -0.5, 0}, &floor, 1);
    return world;
}

static PhysdBodyId ball_drop(PhysdWorld *world, Point position, float radius) {
    PhysdCollider ball = physd_collider_default();
    ball.shape = (PhysdShape){.kind = PHYSD_SPHERE, .radius = radius};
    return body_place(world, PHYSD_DYNAMIC, position, &ball, 1);
}

static Point position_after(PhysdWorld *world, int ticks, PhysdBodyId id) {
    for (int i = 0; i < ticks; i++) {
        cr_assert(physd_world_step(world, NULL));
    }
    return physd_body_get(world, id).position;
}

Test(geometry_in_world, a_dynamic_cup_holds_a_ball_and_carries_it_along) {
    Sketch *sketch = sketch_create();
    sketch_cup(sketch);
    PhysdCollider collider = geometry_collider(geometry_expect(sketch_source(sketch, PHYSD_FIT_DECOMPOSE)));
    PhysdWorld *world = world_with_floor();
    PhysdBodyId cup = body_place(world, PHYSD_DYNAMIC, (Point){0, 0.1, 0}, &collider, 1);
    physd_geometry_release(collider.shape.geometry);
    free(sketch);
    PhysdBodyId ball = ball_drop(world, (Point){0.1, 1.5, 0}, 0.2f);
    cr_assert_float_eq(position_after(world, 120, ball).y, 0.25, 0.01);

    PhysdPush push = {.force = {1.2f, 0, 0}, .at_point = true, .ticks = 180};
    cr_assert(physd_body_push(world, cup, &push, NULL));
    double travel = position_after(world, 180, cup).x;
    cr_assert_gt(travel, 2.0);
    cr_assert_float_eq(position_after(world, 0, ball).x, travel, 0.3);
    physd_world_destroy(world);
}

Test(geometry_in_world, thousands_of_children_are_one_body_with_one_pair) {
    enum { SIDE = 64 };
    PhysdCollider *tiles = malloc(SIDE * SIDE * sizeof *tiles);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE, z = i / SIDE;
        tiles[i] = physd_collider_default();
        tiles[i].position = vec3((float)x, x == 40 && z == 7 ? 2.0f : 0.0f, (float)z);
    }
    PhysdWorld *world = world_empty();
    PhysdBodyId chunk = body_place(world, PHYSD_STATIC, (Point){0, -0.5, 0}, tiles, SIDE * SIDE);
    free(tiles);
    PhysdBodyId low = ball_drop(world, (Point){10.5, 3, 20.5}, 0.3f),
                high = ball_drop(world, (Point){40, 3, 7}, 0.3f);
    cr_assert_float_eq(position_after(world, 120, low).y, 0.3, 0.005);
    cr_assert_float_eq(position_after(world, 0, high).y, 2.3, 0.005);
    cr_assert_eq(physd_world_counts(world).pairs, 2);
    cr_assert_eq(physd_body_get(world, chunk).collider_count, SIDE * SIDE);
    physd_world_destroy(world);
}

Test(geometry_in_world, off_centre_shapes_rest_on_their_bases) {
    Point corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = (Point){300 + (i & 1), i & 2 ? 0.5 : -0.5, i >> 2};
    }
    PhysdShape shapes[] = {{.kind = PHYSD_WEDGE, .size = {2, 1, 3}},
                           {.kind = PHYSD_CORNER_WEDGE, .size = {2, 1, 3}},
                           {.kind = PHYSD_CONE, .radius = 1, .height = 1},
                           {.kind = PHYSD_HULL, .geometry = geometry_expect(points_source(corners, 8))}};
    for (int i = 0; i < 4; i++) {
        PhysdCollider collider = physd_collider_default();
        collider.shape = shapes[i];
        PhysdWorld *world = world_with_floor();
        PhysdBodyId id = body_place(world, PHYSD_DYNAMIC, (Point){i == 3 ? -300 : 0, 0.6, 0}, &collider, 1);
        position_after(world, 90, id);
        cr_assert(physd_body_get(world, id).sleeping, "shape %d", i);
        cr_assert_float_eq(physd_body_state(world, id).center_of_mass.y,
                           ((double[]){1.0 / 3, 0.25, 0.25, 0.5})[i], 0.005);
        physd_world_destroy(world);
    }
    physd_geometry_release(shapes[3].geometry);
}
