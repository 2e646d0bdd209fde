// Every pair of convex shapes, in seeded random poses, against the oracle.
#include "tests/physics/collide/oracle.h"

#include <criterion/criterion.h>

TestSuite(pairs, .timeout = 60);

#ifndef TRIALS
#define TRIALS 200 // for each pair of kinds
#endif

typedef struct Trial {
    Random random;
    const Shape *a, *b;
    Pose pose;
    double scale;
    int number;
} Trial;

// Criterion's own assertions cost too much to make by the million.
#define TRIAL_CHECK(trial, value, low, high) trial_check(trial, #value, (value) / (trial)->scale, low, high)

static void trial_check(const Trial *trial, const char *what, double value, double low, double high) {
    if (!(value >= low && value <= high)) {
        cr_expect_fail("kinds %d and %d, trial %d: %s is %g of the scale", trial->a->kind, trial->b->kind,
                       trial->number, what, value);
    }
}

// Mostly near touching, and otherwise deep inside or on a lattice, where centres and edges coincide.
static void trial_place(Trial *trial) {
    Random *random = &trial->random;
    trial->pose.rotation = rotation_awkward(random);
    uint32_t mode = random_below(random, 8);
    Point direction = random_direction(random);
    if (mode < 2) {
        direction = (Point){round(direction.x), round(direction.y), round(direction.z)};
    }
    double distance = mode == 0 || mode == 2 ? 0.5 : 4.0;
    trial->pose.position = point_scale(direction, distance * trial->scale);
    Impact impact;
    Point travel = point_scale(trial->pose.position, -1.0);
    if (distance > 1.0 &&
        shapes_sweep(trial->a, trial->b, &trial->pose, travel, 0.0f, PHYSD_ISA_BASELINE, &impact)) {
        double gap = random_below(random, 4) == 0 ? 0.0 : random_between(random, -0.05, 0.12) * trial->scale;
        trial->pose.position = point_scale(trial->pose.position, 1.0 - impact.fraction);
        trial->pose.position = point_add_scaled(trial->pose.position, point_from(impact.normal), gap);
    }
}

static void trials_run(uint64_t seed, void (*check)(Trial *)) {
    static const double scales[] = {1.0, 1.0, 1e-3, 1e4};
    for (int i = 0; i < TRIALS * CONVEX_KINDS * CONVEX_KINDS; i++) {
        Trial trial = {.random = {seed * 1000003u + (uint64_t)i}, .number = i};
        trial.scale = scales[random_below(&trial.random, 4)];
        Compound *a = specimen_random(&trial.random, i % CONVEX_KINDS, trial.scale);
        Compound *b = specimen_random(&trial.random, i / CONVEX_KINDS % CONVEX_KINDS, trial.scale);
        trial.a = specimen_shape(a);
        trial.b = specimen_shape(b);
        trial_place(&trial);
        check(&trial);
        compound_release(a);
        compound_release(b);
    }
}

static double outside_b(const Trial *trial, Vec3 point) {
    return oracle_outside(trial->b, quat_unrotate_point(trial->pose.rotation, point_from(point)));
}

static double outside_a(const Trial *trial, Vec3 point, Vec3 normal, double separation) {
    Point on_b = point_offset(trial->pose.position, point);
    return oracle_outside(trial->a, point_add_scaled(on_b, point_from(normal), -separation));
}

static Nearness trial_nearness(const Trial *trial) {
    Nearness nearness = {0};
    if (!shapes_distance(trial->a, trial->b, &trial->pose, INFINITY, PHYSD_ISA_BASELINE, &nearness)) {
        cr_assert_fail("trial %d is out of an infinite reach", trial->number);
    }
    return nearness;
}

// An axis that separates by d, and two points of the shapes that are d apart, prove that the distance is d.
static void check_distance(Trial *trial) {
    Nearness nearness = trial_nearness(trial);
    double along = oracle_separation_along(trial->a, trial->b, &trial->pose, point_from(nearness.normal));
    double sampled = oracle_separation(trial->a, trial->b, &trial->pose, &trial->random);
    TRIAL_CHECK(trial, nearness.distance - double_max(along, 0.0), -1e-6, 1e-6);
    TRIAL_CHECK(trial, along - sampled, sampled > -0.1 * trial->scale ? -1e-5 : -2e-2, INFINITY);
    if (along > -0.1 * trial->scale) {
        TRIAL_CHECK(trial, outside_b(trial, nearness.point), -1e-4, 1e-4);
        TRIAL_CHECK(trial, outside_a(trial, nearness.point, nearness.normal, along), -1e-4, 1e-4);
    }
    if (fabs(along) > 1e-6 * trial->scale) {
        bool overlap = shapes_overlap(trial->a, trial->b, &trial->pose, PHYSD_ISA_BASELINE);
        TRIAL_CHECK(trial, overlap ? -along : along, 0.0, INFINITY);
    }
    double reach = 0.05 * trial->scale;
    bool within = shapes_distance(trial->a, trial->b, &trial->pose, reach, PHYSD_ISA_BASELINE, &nearness);
    TRIAL_CHECK(trial, within ? reach - along : along - reach, -1e-6, INFINITY);
}

Test(pairs, distance_and_overlap_are_proved_by_their_witnesses) {
    trials_run(1, check_distance);
}

static void check_contact(Trial *trial) {
    float margin = (float)(0.1 * trial->scale);
    Manifold manifold;
    double bound = collide_convex(trial->a, trial->b, &trial->pose, margin, &manifold);
    double truth =
        oracle_separation_along(trial->a, trial->b, &trial->pose, point_from(trial_nearness(trial).normal));
    TRIAL_CHECK(trial, bound - double_max(truth, 0.0), -INFINITY, 1e-5);
    if (manifold.count == 0) { // only polyhedra may pass each other unremarked
        bool polyhedra = trial->a->kind % 3 == SHAPE_BOX && trial->b->kind % 3 == SHAPE_BOX;
        TRIAL_CHECK(trial, truth, polyhedra ? -1e-3 : 0.1 - 1e-5, INFINITY);
        return;
    }
    double deepest = INFINITY;
    bool shallow = truth > -0.1 * trial->scale;
    for (uint32_t i = 0; i < manifold.count; i++) {
        Vec3 point = manifold.points[i];
        double separation = manifold.separations[i];
        deepest = double_min(deepest, separation);
        TRIAL_CHECK(trial, separation - margin, -INFINITY, 0.0);
        // All points share one normal, so those beside the deepest are only near a curved or steep side.
        TRIAL_CHECK(trial, outside_b(trial, point), -2e-2, 2e-2);
        if (shallow) {
            TRIAL_CHECK(trial, outside_a(trial, point, manifold.normal, separation), -4e-2, 4e-2);
        }
    }
    double along = oracle_separation_along(trial->a, trial->b, &trial->pose, point_from(manifold.normal));
    TRIAL_CHECK(trial, (vec3_length(manifold.normal) - 1.0) * trial->scale, -1e-5, 1e-5);
    TRIAL_CHECK(trial, along - double_min(truth, 0.0), -5e-3, INFINITY);
    TRIAL_CHECK(trial, deepest - truth, -5e-3, truth < 0.0 ? 5e-3 : INFINITY);
}

Test(pairs, contact_points_lie_on_both_shapes_and_include_the_deepest) {
    trials_run(2, check_contact);
}

// Aims from up to a million sizes away at a pose that is near touching.
static void check_sweep(Trial *trial) {
    Random *random = &trial->random;
    Point direction = random_direction(random);
    double length = trial->scale * pow(10.0, random_between(random, 0.0, 6.0));
    float clearance = (float)(0.02 * trial->scale * random_below(random, 2));
    double aimed = trial_nearness(trial).distance;
    Pose start = {point_add_scaled(trial->pose.position, direction, -length), trial->pose.rotation};
    Point travel = point_scale(direction, length);
    Impact impact;
    if (!shapes_sweep(trial->a, trial->b, &start, travel, clearance, PHYSD_ISA_BASELINE, &impact)) {
        TRIAL_CHECK(trial, aimed - clearance, -1e-6, INFINITY);
        for (int i = 0; i < 8 && i * 0.3 * trial->scale < length; i++) {
            trial->pose.position =
                point_add_scaled(start.position, direction, length - i * 0.3 * trial->scale);
            TRIAL_CHECK(trial, trial_nearness(trial).distance - clearance, 0.0, INFINITY);
        }
        return;
    }
    trial->pose.position = point_add_scaled(start.position, travel, impact.fraction);
    double along = oracle_separation_along(trial->a, trial->b, &trial->pose, point_from(impact.normal));
    TRIAL_CHECK(trial, along - clearance, impact.fraction > 0.0 ? -1e-5 : -INFINITY, 1e-5);
    if (impact.fraction > 0.0) { // they touch across a plane that b is moving into, so this is the first time
        TRIAL_CHECK(trial, point_dot(travel, point_from(impact.normal)) * trial->scale / length, -1.001,
                    1e-3);
        TRIAL_CHECK(trial, outside_b(trial, impact.point), -1e-4, 1e-4);
        TRIAL_CHECK(trial, outside_a(trial, impact.point, impact.normal, clearance), -1e-4, 1e-4);
    }
}

Test(pairs, sweeps_stop_at_the_first_touch_from_any_distance) {
    trials_run(3, check_sweep);
}
