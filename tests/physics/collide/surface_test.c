// Contact, distance and sweeps against meshes and heightfields.
#include "physics/collide/gap.h"
#include "physics/geometry/surface.h"
#include "tests/physics/collide/oracle.h"

#include <criterion/criterion.h>

TestSuite(surface_contact, .timeout = 60);

#ifndef TRIALS
#define TRIALS 1200
#endif

#define MARGIN 0.1f
#define DOWN ((Point){0.0, -1.0, 0.0})
#define EXPECT(condition, ...) ((condition) ? (void)0 : ({ cr_expect_fail(__VA_ARGS__); }))

typedef struct Contacts {
    Manifold manifolds[MAX_MANIFOLDS];
    uint32_t count;
    float deepest;
    Vec3 deepest_normal;
} Contacts;

// `pose` is in the ground's body frame.
static Contacts contacts_of(const Compound *ground, const Compound *b, Pose pose, PhysdIsa isa) {
    Contacts contacts = {.deepest = INFINITY};
    pose = pose_relative(piece_pose(&ground->pieces[0]), pose);
    contacts.count =
        collide_surface(specimen_shape(ground), specimen_shape(b), &pose, MARGIN, isa, contacts.manifolds);
    for (uint32_t i = 0; i < contacts.count; i++) {
        for (uint32_t j = 0; j < contacts.manifolds[i].count; j++) {
            if (contacts.manifolds[i].separations[j] < contacts.deepest) {
                contacts.deepest = contacts.manifolds[i].separations[j];
                contacts.deepest_normal = contacts.manifolds[i].normal;
            }
        }
    }
    return contacts;
}

static PhysdShapeKind surface_kind(int i) {
    return i == 0 ? PHYSD_MESH : PHYSD_HEIGHTFIELD;
}

static void check_flat_ground(const Compound *ground, double side, int trials) {
    for (int i = 0; i < trials; i++) {
        Random random = {(uint64_t)i};
        Compound *b = specimen_random(&random, i % CONVEX_KINDS, 0.5);
        Pose pose = {random_point(&random, -0.9, 0.9), rotation_awkward(&random)};
        if (random_below(&random, 3) == 0) { // straight over a seam
            pose.position.x = 0.3 * round(pose.position.x / 0.3);
        }
        double gap = random_between(&random, -0.03, 0.09) * (random_below(&random, 2) ? 1.0 : 0.01);
        pose.position.y =
            side * (oracle_reach(specimen_shape(b), pose.rotation, point_scale(DOWN, side)) + gap);
        Contacts contacts = contacts_of(ground, b, pose, PHYSD_ISA_BASELINE);
        EXPECT(contacts.count == 1, "trial %d has %u manifolds", i, contacts.count);
        EXPECT(contacts.deepest_normal.y == side, "trial %d tilts", i);
        // A tip that has gone through askew is met where it crosses the ground, short of its full depth.
        double shortfall = gap < -2e-3 ? -0.8 * gap : 0.0;
        EXPECT(contacts.deepest > gap - 2e-5 && contacts.deepest < gap + shortfall + 1e-3,
               "trial %d: %g for %g", i, contacts.deepest, gap);
        compound_release(b);
    }
}

Test(surface_contact, flat_ground_gives_one_level_manifold_wherever_the_seams_are) {
    for (int i = 0; i < 2; i++) {
        Compound *ground = specimen_build(terrain_shape(surface_kind(i), 20, 0.3, elevation_flat));
        check_flat_ground(ground, 1.0, TRIALS);
        if (surface_kind(i) == PHYSD_MESH) {
            check_flat_ground(ground, -1.0, TRIALS / 4);
        }
        compound_release(ground);
    }
}

// Drops a shape a centimetre across on ground 1,000 km wide, half of the time beside the middle seam.
static void check_vast_ground(const Compound *ground, double level, int trial) {
    Random random = {(uint64_t)trial};
    Compound *specimen = specimen_random(&random, trial % CONVEX_KINDS, 0.01);
    const Shape *a = specimen_shape(ground), *b = specimen_shape(specimen);
    Pose pose = {random_point(&random, -4e5, 4e5), rotation_awkward(&random)};
    pose.position.z = random_below(&random, 2) ? -pose.position.x : pose.position.z;
    double resting = level + oracle_reach(b, pose.rotation, DOWN);
    pose.position.y = resting + 1.0;
    Impact impact = {0};
    shapes_sweep(a, b, &pose, point_scale(DOWN, 2.0), 0.0f, PHYSD_ISA_BASELINE, &impact);
    EXPECT(fabs(impact.fraction - 0.5) < 1e-6 && impact.normal.y > 0.99999f,
           "trial %d stops at %.9g, facing %g", trial, impact.fraction, impact.normal.y);

    double gap = random_between(&random, -1e-4, 1e-4);
    pose.position.y = resting + gap;
    Manifold manifolds[MAX_MANIFOLDS] = {0};
    if (a->kind == SHAPE_SURFACE) {
        EXPECT(collide_surface(a, b, &pose, 1e-3f, PHYSD_ISA_BASELINE, manifolds) == 1, "trial %d: not one",
               trial);
    } else {
        collide_convex(a, b, &pose, 1e-3f, manifolds);
    }
    EXPECT(manifolds->count > 0 && manifolds->normal.y > 0.99999f, "trial %d faces %g", trial,
           manifolds->normal.y);
    float deepest = INFINITY;
    for (uint32_t i = 0; i < manifolds->count; i++) {
        deepest = float_min(deepest, manifolds->separations[i]);
    }
    EXPECT(fabs(deepest - gap) < 2e-5 - 0.8 * double_min(gap, 0.0), "trial %d: %g for %g", trial, deepest,
           gap);
    compound_release(specimen);
}

Test(surface_contact, vast_ground_of_any_kind_holds_small_shapes_exactly) {
    Compound *grounds[] = {specimen_build(terrain_shape(PHYSD_MESH, 1, 1e6, elevation_flat)),
                           specimen_build(hull_of_box(vec3(1e6f, 2.0f, 1e6f))),
                           specimen_box(1e6f, 2.0f, 1e6f),
                           specimen_build(terrain_shape(PHYSD_HEIGHTFIELD, 1, 1e6, elevation_flat))};
    for (int i = 0; i < 4; i++) {
        for (int trial = i * TRIALS; trial < (i + 1) * TRIALS; trial++) {
            check_vast_ground(grounds[i], i == 1 || i == 2 ? 1.0 : 0.0, trial);
        }
        compound_release(grounds[i]);
    }
}

Test(surface_contact, a_slab_on_any_number_of_triangles_rests_on_its_corners) {
    Compound *ground = specimen_build(terrain_shape(PHYSD_HEIGHTFIELD, 400, 0.01, elevation_flat));
    Compound *slab = specimen_box(3.8f, 1.0f, 3.8f);
    Contacts contacts = contacts_of(ground, slab, pose_at(0.003, 0.499, 0.001), physd_isa_best());
    cr_assert_eq(contacts.count, 1);
    cr_assert_eq(contacts.manifolds[0].count, 4);
    for (int i = 0; i < 4; i++) {
        cr_expect_float_eq(fabsf(contacts.manifolds[0].points[i].x), 1.9, 0.02);
        cr_expect_float_eq(fabsf(contacts.manifolds[0].points[i].z), 1.9, 0.02);
    }
    compound_release(ground);
    compound_release(slab);
}

Test(surface_contact, a_heightfield_lifts_what_has_sunk) {
    Compound *ground = specimen_build(terrain_shape(PHYSD_HEIGHTFIELD, 20, 0.3, elevation_flat));
    Random random = {1};
    for (int i = 0; i < 300; i++) {
        Compound *b = specimen_random(&random, i % CONVEX_KINDS, 0.5);
        Pose pose = {random_point(&random, -1.0, 1.0), rotation_awkward(&random)};
        pose.position.y = random_between(&random, -1.5, 0.05);
        Contacts contacts = contacts_of(ground, b, pose, PHYSD_ISA_BASELINE);
        EXPECT(contacts.count == 1 && contacts.deepest_normal.y == 1.0f && contacts.deepest < 0.0f,
               "trial %d: %u manifolds, %g deep", i, contacts.count, contacts.deepest);
        compound_release(b);
    }
    compound_release(ground);
}

// Closed boxes a metre wide and high, in a row along X from -1 to 1, with their tops at y = 0.
static Compound *mesh_of_blocks(void) {
    static const uint32_t sides[36] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    Point vertices[16];
    uint32_t indices[72];
    for (uint32_t i = 0; i < 16; i++) {
        double x = (i & 1) * 0.999 + (i >> 3) - 1.0;
        vertices[i] = (Point){x, (i >> 1 & 1) - 1.0, (i >> 2 & 1) - 0.5};
    }
    for (uint32_t i = 0; i < 72; i++) {
        indices[i] = sides[i % 36] + i / 36 * 8;
    }
    return specimen_build(mesh_shape(vertices, 16, indices, 24));
}

Test(surface_contact, nothing_catches_on_flush_blocks_or_on_the_wall_it_overhangs) {
    Compound *ground = mesh_of_blocks();
    Compound *riders[] = {specimen_box(0.4f, 0.4f, 0.4f), specimen_round(PHYSD_CYLINDER, 0.2f, 0.4f),
                          specimen_round(PHYSD_SPHERE, 0.2f, 0.0f)};
    for (int i = 0; i < 3; i++) {
        for (int step = 0; step < 400; step++) {
            Pose pose = pose_at(-0.5 + 0.0037 * step, 0.1998, step % 2 ? 0.45 : 0.0);
            Contacts contacts = contacts_of(ground, riders[i], pose, PHYSD_ISA_BASELINE);
            bool level = contacts.count > 0;
            for (uint32_t j = 0; j < contacts.count; j++) {
                level = level && contacts.manifolds[j].normal.y > 0.9999f;
            }
            EXPECT(level && contacts.deepest > -3e-4f, "rider %d, step %d: %u manifolds, %g deep", i, step,
                   contacts.count, contacts.deepest);
        }
        compound_release(riders[i]);
    }
    compound_release(ground);
}

Test(surface_contact, an_open_edge_pushes_outward) {
    Compound *ground = specimen_build(terrain_shape(PHYSD_MESH, 2, 1.0, elevation_flat));
    Compound *ball = specimen_round(PHYSD_SPHERE, 0.5f, 0.0f), *cube = specimen_box(1.0f, 1.0f, 1.0f);
    Contacts rolling = contacts_of(ground, ball, pose_at(1.3, 0.4, 0.1), PHYSD_ISA_BASELINE);
    cr_expect_eq(rolling.count, 1);
    cr_expect_float_eq(rolling.deepest, 0.0, 1e-6);
    cr_expect_float_eq(rolling.deepest_normal.x, 0.6, 1e-6);
    Contacts pressing = contacts_of(ground, cube, pose_at(1.499, 0.2, 0.1), PHYSD_ISA_BASELINE);
    cr_expect_eq(pressing.count, 1);
    cr_expect_float_eq(pressing.deepest, -0.001, 1e-6);
    cr_expect_float_eq(pressing.deepest_normal.x, 1.0, 1e-6);
    compound_release(ground);
    compound_release(ball);
    compound_release(cube);
}

#define HILL_CELLS 12

// The least separation from any triangle, trying them all.
static double separation_from_all(const Shape *ground, const Shape *b, const Pose *pose) {
    Convex convex = convex_turned(b, pose->rotation);
    double least = INFINITY;
    for (uint32_t i = 0; i < 2 * HILL_CELLS * HILL_CELLS; i++) {
        Vec3 vertices[3];
        surface_vertices(ground->surface, i, vertices);
        Convex triangle = convex_triangle(vertices, pose->position);
        Gap gap;
        if (gap_find(&triangle, &convex, (Point){0.0, 1.0, 0.0}, double_max(least, 0.0), &gap)) {
            least = double_min(least, gap.separation);
        }
    }
    return least;
}

static bool contacts_equal(const Contacts *a, const Contacts *b) {
    bool equal = a->count == b->count;
    for (uint32_t i = 0; equal && i < a->count; i++) {
        const Manifold *first = &a->manifolds[i], *second = &b->manifolds[i];
        equal = first->count == second->count && vec3_equal(first->normal, second->normal);
        for (uint32_t j = 0; equal && j < first->count; j++) {
            equal = vec3_equal(first->points[j], second->points[j]);
        }
    }
    return equal;
}

static void check_queries(const Shape *ground, const Shape *b, Pose pose, double truth, int trial) {
    Pose inverse = pose_inverse(pose);
    Nearness near = {0}, mirrored = {0};
    EXPECT(shapes_distance(ground, b, &pose, INFINITY, physd_isa_best(), &near) &&
               shapes_distance(b, ground, &inverse, INFINITY, PHYSD_ISA_BASELINE, &mirrored),
           "trial %d is out of reach", trial);
    EXPECT(fabs(near.distance - double_max(truth, 0.0)) < 1e-7, "trial %d: %g for %g", trial, near.distance,
           truth);
    EXPECT(fabs(mirrored.distance - near.distance) < 1e-5, "trial %d differs when exchanged", trial);
    EXPECT(shapes_overlap(ground, b, &pose, physd_isa_best()) == (truth < 0.0), "trial %d: overlap", trial);
    EXPECT(shapes_overlap(b, ground, &inverse, physd_isa_best()) == (truth < 0.0), "trial %d: overlap",
           trial);
    Point on_b =
        point_add_scaled(point_offset(inverse.position, mirrored.point), point_from(mirrored.normal), -truth);
    EXPECT(fabs(oracle_outside(b, on_b)) < 1e-4, "trial %d: the exchanged point is off the shape", trial);
}

// Drops b from 3 km, checks where it lands, and then looks at it just above or just below that.
static void check_hills(const Compound *hills, int trial) {
    Random random = {(uint64_t)trial};
    Compound *specimen = specimen_random(&random, trial % CONVEX_KINDS, 0.5);
    const Shape *ground = specimen_shape(hills), *b = specimen_shape(specimen);
    Pose pose = {random_point(&random, -1.5, 1.5), rotation_awkward(&random)};
    pose.position.y = 3000.0;
    Point travel = point_scale(DOWN, 4000.0);
    Impact impact = {0}, mirrored = {0};
    Pose inverse = pose_inverse(pose);
    Point back = quat_unrotate_point(pose.rotation, point_negate(travel));
    EXPECT(shapes_sweep(ground, b, &pose, travel, 0.0f, physd_isa_best(), &impact) &&
               shapes_sweep(b, ground, &inverse, back, 0.0f, PHYSD_ISA_BASELINE, &mirrored),
           "trial %d misses", trial);
    EXPECT(fabs(impact.fraction - mirrored.fraction) < 1e-8, "trial %d differs when exchanged", trial);
    pose.position = point_add_scaled(pose.position, travel, impact.fraction);
    double landed = separation_from_all(ground, b, &pose);
    EXPECT(fabs(landed) < 1e-6, "trial %d lands %g away", trial, landed);

    pose.position.y += random_between(&random, -0.02, 0.02);
    double truth = separation_from_all(ground, b, &pose);
    check_queries(ground, b, pose, truth, trial);
    pose = pose_compose(piece_pose(&hills->pieces[0]), pose);
    Contacts contacts = contacts_of(hills, specimen, pose, PHYSD_ISA_BASELINE);
    Contacts wide = contacts_of(hills, specimen, pose, physd_isa_best());
    EXPECT(contacts_equal(&contacts, &wide), "trial %d depends on the instruction set", trial);
    // One triangle alone may be left by a shorter way than the whole surface.
    bool passing = truth > 0.0 && b->kind % 3 == SHAPE_BOX;
    EXPECT(contacts.deepest > double_min(2.0 * truth, truth) - 3e-3 &&
               (passing || contacts.deepest < truth + 3e-3),
           "trial %d, kind %d: %g for %g", trial, b->kind, contacts.deepest, truth);
    compound_release(specimen);
}

Test(surface_contact, hills_agree_with_trying_every_triangle) {
    for (int i = 0; i < 2; i++) {
        Compound *hills = specimen_build(terrain_shape(surface_kind(i), HILL_CELLS, 0.5, elevation_hills));
        for (int trial = i * TRIALS; trial < (i + 1) * TRIALS; trial++) {
            check_hills(hills, trial);
        }
        compound_release(hills);
    }
}
