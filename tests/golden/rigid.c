// Rigid bodies: every shape on every kind of ground, every tier, and every kind of edit.
#include "physd/geometry.h"
#include "tests/golden/golden.h"

#define GRID 9
#define HULL_POINTS 16

static Prop tossed(Prop prop, Random *random) {
    prop.body.rotation = random_rotation(random);
    prop.body.angular_velocity = vec3_from(random_point(random, -4, 4));
    return prop;
}

static void build_cubes(PhysdWorld *world) {
    Random random = {1};
    add_prop(world, prop_floor());
    for (int i = 0; i < 96; i++) {
        Point jitter = random_point(&random, -0.2, 0.2);
        int layer = i / 16;
        int row = i / 4 % 4;
        add_prop(world,
                 tossed(prop_cube(1.8 * (i % 4) + jitter.x - 3, 1 + 1.8 * layer, 1.8 * row + jitter.z - 3),
                        &random));
    }
}

const GoldenScene golden_cubes = {"cubes", 300, build_cubes, NULL};

static void build_stacks(PhysdWorld *world) {
    add_prop(world, prop_floor());
    for (int i = 0; i < 26; i++) {
        add_prop(world, prop_cube(0.01 * (i % 3), i + 0.5, 0));
    }
    add_prop(world, prop_cube(5, 0.5, 0));
    add_prop(world, prop_weighing(prop_cube(5.1, 1.52, 0), 1000));
    // More contacts on one body than there are colours.
    add_prop(world, prop_box(-20, 0.25, 0, vec3(14, 0.5f, 14)));
    for (int i = 0; i < 81; i++) {
        int row = i / 9;
        add_prop(world,
                 prop_bouncing(prop_ball(1.5 * (i % 9) - 26, 1.1 + 0.01 * i, 1.5 * row - 6, 0.5f), 0.4f));
    }
}

const GoldenScene golden_stacks = {"stacks", 120, build_stacks, NULL};

static Prop prop_from(PhysdGeometrySource source, double x, double y, double z) {
    PhysdError error;
    PhysdGeometry *geometry = physd_geometry_create(NULL, &source, &error);
    must(geometry != NULL, &error);
    return prop_of((PhysdShape){.kind = source.kind, .geometry = geometry}, x, y, z);
}

static void add_and_release(PhysdWorld *world, Prop prop) {
    add_prop(world, prop);
    physd_geometry_release(prop.collider.shape.geometry);
}

// The same bowl as a heightfield, as an exact mesh, and decomposed on a dynamic body.
static void add_bowls(PhysdWorld *world) {
    float heights[GRID * GRID];
    Point vertices[GRID * GRID];
    uint32_t indices[6 * (GRID - 1) * (GRID - 1)];
    uint32_t used = 0;
    for (uint32_t i = 0; i < GRID * GRID; i++) {
        uint32_t row = i / GRID;
        double x = i % GRID - 4.0;
        double z = row - 4.0;
        heights[i] = (float)(0.08 * (x * x + z * z) + 0.1 * physd_sin(3 * x + z));
        vertices[i] = (Point){x, heights[i], z};
        uint32_t cell[6] = {i, i + GRID, i + 1, i + 1, i + GRID, i + GRID + 1};
        for (int corner = 0; corner < 6 && x < 4 && z < 4; corner++) {
            indices[used++] = cell[corner];
        }
    }
    PhysdGeometrySource field = {.kind = PHYSD_HEIGHTFIELD,
                                 .heights = heights,
                                 .height_count = GRID * GRID,
                                 .rows = GRID,
                                 .cols = GRID,
                                 .size_x = 8,
                                 .size_z = 8};
    PhysdGeometrySource mesh = {.kind = PHYSD_MESH,
                                .vertices = vertices,
                                .vertex_count = GRID * GRID,
                                .indices = indices,
                                .triangle_count = used / 3,
                                .fit = PHYSD_FIT_EXACT};
    add_and_release(world, prop_typed(prop_from(field, 0, 0.5, 0), PHYSD_STATIC));
    add_and_release(world, prop_typed(prop_from(mesh, 10, 0.5, 0), PHYSD_STATIC));
    mesh.fit = PHYSD_FIT_DECOMPOSE;
    add_and_release(world, prop_weighing(prop_from(mesh, 20, 0.5, 0), 20));
}

static void build_shapes(PhysdWorld *world) {
    Random random = {2};
    add_prop(world, prop_floor());
    add_bowls(world);
    Point points[HULL_POINTS];
    for (int i = 0; i < HULL_POINTS; i++) {
        points[i] = point_scale(random_direction(&random), 0.5);
    }
    PhysdGeometrySource hull = {.kind = PHYSD_HULL, .vertices = points, .vertex_count = HULL_POINTS};
    for (int place = -1; place < 3; place++) {
        for (PhysdShapeKind kind = PHYSD_BOX; kind <= PHYSD_HULL; kind++) {
            Point at = point_add(random_point(&random, -0.3, 0.3), (Point){10 * place, 2.5 + 1.3 * kind, 0});
            PhysdShape shape = {.kind = kind, .size = {0.6f, 0.8f, 1}, .radius = 0.35f, .height = 1.1f};
            Prop prop =
                kind == PHYSD_HULL ? prop_from(hull, at.x, at.y, at.z) : prop_of(shape, at.x, at.y, at.z);
            prop.collider.material = physd_material_entry(1 + kind).material;
            add_and_release(world, tossed(prop, &random));
        }
    }
}

const GoldenScene golden_shapes = {"shapes", 240, build_shapes, NULL};

static void build_edits(PhysdWorld *world) {
    Random random = {3};
    for (int i = -6; i <= 6; i++) {
        add_prop(world,
                 prop_gripping(prop_typed(prop_box(i, -0.5, 0, vec3(1, 1, 12)), PHYSD_STATIC), 0.4f, 0.1f));
    }
    Prop zone = prop_typed(prop_box(0, 2, 0, vec3(6, 0.5f, 6)), PHYSD_STATIC);
    zone.collider.trigger = true;
    add_prop(world, zone);
    add_prop(world,
             prop_named(prop_typed(prop_box(0, 0.5, 0, vec3(5, 0.5f, 0.3f)), PHYSD_KINEMATIC), "paddle"));
    add_prop(world, prop_moving(prop_ball(-4, 40, 3, 0.02f), vec3(5, -700, 0)));
    for (int i = 0; i < 12; i++) {
        PhysdCollider parts[2] = {prop_box(0, 0, 0, vec3(1, 0.2f, 0.4f)).collider,
                                  prop_ball(0, 0, 0, 0.3f).collider};
        parts[1].position.x = 0.5f;
        PhysdBodyDef def =
            tossed(prop_cube(1.2 * (i % 4) - 2, 1.5 + 0.6 * i, 1.0 * (i % 3) - 1), &random).body;
        def.linear_damping = def.angular_damping = 0.3f * (float)(i % 2);
        def.lock_rotation[1] = def.lock_translation[2] = i % 5 == 0;
        def.colliders = parts;
        def.collider_count = 2;
        add_body(world, &def);
    }
}

static void edit(PhysdWorld *world) {
    uint64_t tick = physd_world_tick(world);
    PhysdBodyId last = physd_body_from(world, 27 - (uint32_t)tick / 40);
    Quat turn = physd_quat_from_axis_angle((Point){0, 1, 0}, 0.03 * (double)tick);
    PhysdError error;
    must(physd_body_move_to(world, physd_body_find(world, "paddle"), (Point){0, 0.5, 0}, turn, &error),
         &error);
    uint32_t pushed = 0;
    if (tick % 40 == 10) {
        push_body(world, last, (PhysdPush){.force = {1, 2, 0}, .torque = {0, 0.1f, 0}, .ticks = 9});
    } else if (tick % 40 == 25) {
        SET_BODY(world, last, def.position.y += 1);
        must(physd_world_push_radial(world, (Point){0}, 4, 0.3f, &pushed, &error), &error);
    } else if (tick % 40 == 39) {
        remove_body(world, last);
    }
}

const GoldenScene golden_edits = {"edits", 240, build_edits, edit};
