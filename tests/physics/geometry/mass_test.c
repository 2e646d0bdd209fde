// Mass properties, against closed forms and against summing a fine grid of points.
#include "tests/physics/geometry/fixtures.h"

TestSuite(mass, .timeout = 60);

static MassProperties mass_of(const PhysdCollider *colliders, uint32_t count) {
    cr_assert(compound_check(colliders, count, NULL));
    Compound *compound = compound_build(colliders, count);
    MassProperties mass = compound->mass;
    compound_release(compound);
    return mass;
}

static PhysdCollider collider_of(PhysdShape shape) {
    PhysdCollider collider = physd_collider_default();
    collider.shape = shape;
    return collider;
}

static void expect_closed_form(PhysdShape shape, double mass, double height, Point gyration) {
    PhysdCollider collider = collider_of(shape);
    MassProperties found = mass_of(&collider, 1);
    cr_assert_float_eq(found.mass, mass, 1e-12);
    cr_assert_float_eq(physd_collider_mass(&collider), mass, 1e-12);
    cr_assert(vec3_equal(found.center, vec3(0, (float)height, 0)));
    cr_assert(point_length(point_sub(point_from(found.gyration), gyration)) < 1e-6);
    cr_assert(quat_equal(found.axes, QUAT_IDENTITY));
}

Test(mass, primitives_match_the_textbook) {
    expect_closed_form((PhysdShape){.kind = PHYSD_BOX, .size = {1, 2, 3}}, 6, 0,
                       (Point){13.0 / 12, 10.0 / 12, 5.0 / 12});
    expect_closed_form((PhysdShape){.kind = PHYSD_SPHERE, .radius = 2}, 32 * PI / 3, 0,
                       (Point){1.6, 1.6, 1.6});
    expect_closed_form((PhysdShape){.kind = PHYSD_CAPSULE, .radius = 2, .height = 4}, 32 * PI / 3, 0,
                       (Point){1.6, 1.6, 1.6});
    expect_closed_form((PhysdShape){.kind = PHYSD_CYLINDER, .radius = 1, .height = 3}, 3 * PI, 0,
                       (Point){1, 0.5, 1});
    expect_closed_form((PhysdShape){.kind = PHYSD_CONE, .radius = 1, .height = 4}, 4 * PI / 3, -1,
                       (Point){0.75, 0.3, 0.75});
}

static bool shape_holds(const PhysdShape *shape, Point p) {
    double across = sqrt(p.x * p.x + p.z * p.z), half = 0.5 * shape->height;
    Point unit = {2 * p.x / shape->size.x, 2 * p.y / shape->size.y, 2 * p.z / shape->size.z};
    switch (shape->kind) {
    case PHYSD_BOX:
        return point_within(unit, 1);
    case PHYSD_WEDGE:
        return point_within(unit, 1) && unit.y <= unit.z;
    case PHYSD_CORNER_WEDGE:
        return point_within(unit, 1) && unit.y <= unit.x && unit.y <= -unit.z;
    case PHYSD_SPHERE:
        return point_length(p) <= shape->radius;
    case PHYSD_CAPSULE:
        return point_length((Point){across, double_max(fabs(p.y) - half + shape->radius, 0), 0}) <=
               shape->radius;
    case PHYSD_CYLINDER:
        return across <= shape->radius && fabs(p.y) <= half;
    default:
        return p.y >= -half && across <= shape->radius * (half - p.y) / shape->height;
    }
}

// The mass of a jittered grid of points in each collider, their first moment, and their inertia about a line.
static double integrate(const PhysdCollider *colliders, int count, Point center, Point axis, Point *first,
                        double *inertia) {
    enum { STEPS = 64 };
    Random random = {9};
    double mass = 0.0, step = 2.0 / STEPS;
    for (int c = 0; c < count; c++) {
        Pose pose = {point_from(colliders[c].position), colliders[c].rotation};
        double weight = colliders[c].density * step * step * step;
        for (int i = 0; i < STEPS * STEPS * STEPS; i++) {
            int x = i % STEPS, y = i / STEPS % STEPS, z = i / STEPS / STEPS;
            Point offset =
                point_add(random_point(&random, 0, step), (Point){x * step - 1, y * step - 1, z * step - 1});
            if (shape_holds(&colliders[c].shape, quat_unrotate_point(pose.rotation, offset))) {
                Point arm = point_sub(point_add(pose.position, offset), center);
                mass += weight;
                *first = point_add_scaled(*first, arm, weight);
                *inertia += weight * point_dot(point_cross(arm, axis), point_cross(arm, axis));
            }
        }
    }
    return mass;
}

Test(mass, turned_and_offset_colliders_match_integration) {
    Random random = {1};
    for (int round = 0; round < 21; round++) {
        PhysdCollider colliders[3];
        int count = 1 + round / 7;
        for (int i = 0; i < count; i++) {
            colliders[i] = collider_of(
                (PhysdShape){(PhysdShapeKind)((round + 3 * i) % 7), {0.8f, 1.4f, 1.1f}, 0.55f, 1.6f, NULL});
            colliders[i].position = vec3_from(random_point(&random, -1, 1));
            colliders[i].rotation = random_rotation(&random);
            colliders[i].density = (float)random_between(&random, 1, 5);
        }
        MassProperties found = mass_of(colliders, (uint32_t)count);
        Point axis = random_direction(&random), first = {0};
        double inertia = 0.0;
        double mass = integrate(colliders, count, point_from(found.center), axis, &first, &inertia);
        Vec3 local = quat_unrotate(found.axes, vec3_from(axis));
        cr_assert_float_eq(found.mass / mass, 1.0, 0.005, "round %d", round);
        cr_assert_lt(point_length(first) / mass, 0.003, "round %d", round);
        cr_assert_float_eq(vec3_dot(vec3_mul(local, local), found.gyration) * mass / inertia, 1.0, 0.006,
                           "round %d", round);
    }
}

Test(mass, equal_moments_have_equal_bits_however_a_shape_is_turned) {
    Random random = {2};
    for (int round = 0; round < 100; round++) {
        PhysdCollider cube = physd_collider_default();
        PhysdCollider rod = collider_of((PhysdShape){.kind = PHYSD_CYLINDER, .radius = 0.01f, .height = 5});
        cube.rotation = rod.rotation = random_rotation(&random);
        MassProperties even = mass_of(&cube, 1);
        cr_assert(vec3_equal(even.gyration, vec3_splat(even.gyration.x)) &&
                  quat_equal(even.axes, QUAT_IDENTITY));
        Vec3 g = mass_of(&rod, 1).gyration;
        cr_assert(g.x == g.y || g.y == g.z || g.z == g.x);
        cr_assert_float_eq(vec3_smallest(g), 5e-5, 1e-9);
    }
}

Test(mass, triggers_weigh_nothing_but_ghosts_do) {
    PhysdCollider colliders[2] = {physd_collider_default(), physd_collider_default()};
    colliders[0].trigger = true;
    colliders[1].can_collide = false;
    colliders[1].position.x = 3;
    colliders[1].material = physd_material_entry(physd_material_find("wood")).material;
    cr_assert_eq(mass_of(colliders, 0).mass, 0.0);
    cr_assert_eq(mass_of(colliders, 1).mass, 0.0);
    cr_assert_eq(mass_of(colliders, 2).mass, 700.0);
    cr_assert_eq(mass_of(colliders, 2).center.x, 3.0f);
}
