// The tree against a plain list of its boxes.
#include "physics/spatial/node.h"
#include "tests/physics/random.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(tree, .timeout = 60);

typedef struct Fixture {
    TreeHeader header;
    Tree tree;
    uint32_t capacity;
    Bounds *boxes;
    bool *present;
    uint8_t *visits;
} Fixture;

static Fixture *fixture_create(uint32_t capacity) {
    Fixture *f = calloc(1, sizeof *f);
    f->capacity = capacity;
    f->tree.header = &f->header;
    f->tree.nodes = aligned_alloc(64, (capacity + TREE_INSERT_NODES) * sizeof(TreeNode));
    f->tree.places = calloc(capacity, sizeof *f->tree.places);
    f->boxes = calloc(capacity, sizeof *f->boxes);
    f->present = calloc(capacity, sizeof *f->present);
    f->visits = calloc(capacity, 1);
    return f;
}

static void fixture_destroy(Fixture *f) {
    free(f->tree.nodes);
    free(f->tree.places);
    free(f->boxes);
    free(f->present);
    free(f->visits);
    free(f);
}

static void fixture_build(Fixture *f, TreeQuality quality) {
    TreeLeaf *leaves = malloc(f->capacity * sizeof *leaves);
    void *scratch = malloc(tree_scratch_size(f->capacity));
    for (uint32_t i = 0; i < f->capacity; i++) {
        leaves[i] = (TreeLeaf){f->boxes[i], i};
        f->present[i] = true;
    }
    tree_build(f->tree, leaves, f->capacity, quality, scratch);
    cr_assert_leq(f->header.node_count, tree_node_limit(f->capacity));
    free(leaves);
    free(scratch);
}

static void fixture_insert(Fixture *f, uint32_t item, Bounds box) {
    f->boxes[item] = box;
    f->present[item] = true;
    tree_insert(f->tree, item, box);
}

static Bounds box_about(Point center, Point half) {
    return (Bounds){vec3_from(point_sub(center, half)), vec3_from(point_add(center, half))};
}

static Bounds random_box(Random *random) {
    Point center = random_point(random, -20.0, 20.0);
    Point half = random_point(random, 0.0, 2.0);
    return box_about(center, random_below(random, 100) ? half : (Point){500.0, half.y, 500.0});
}

static bool visits_are_exactly(Fixture *f, Bounds bounds) {
    bool exact = true;
    for (uint32_t i = 0; i < f->capacity; i++) {
        exact &= f->visits[i] == (f->present[i] && bounds_overlap(f->boxes[i], bounds));
        f->visits[i] = 0;
    }
    return exact;
}

// Returns the depth, or a vast number if a link or a bound is wrong.
static uint32_t node_check(Fixture *f, uint32_t index, Bounds outer) {
    const TreeNode *node = &f->tree.nodes[index];
    bool sound = node->count > 0 && bounds_contain(outer, node_bounds(node));
    uint32_t below = 0;
    for (uint32_t slot = 0; slot < node->count; slot++) {
        NodeEntry entry = node_entry(node, slot);
        if (entry.child & NODE_LEAF) {
            f->visits[entry.child & ~NODE_LEAF]++;
            sound &= f->tree.places[entry.child & ~NODE_LEAF] == index * TREE_WIDTH + slot;
        } else {
            sound &= f->tree.nodes[entry.child].parent == index * TREE_WIDTH + slot;
            uint32_t depth = node_check(f, entry.child, entry.bounds);
            below = depth > below ? depth : below;
        }
    }
    return sound ? below + 1 : 1000;
}

static const Bounds everywhere = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};

static void expect_sound(Fixture *f, uint32_t max_depth) {
    cr_assert_leq(f->header.leaf_count ? node_check(f, 0, everywhere) : 0, max_depth);
    cr_assert(visits_are_exactly(f, everywhere));
}

static bool count_visit(void *context, uint32_t item) {
    ((Fixture *)context)->visits[item]++;
    return true;
}

static double count_cast_visit(void *context, uint32_t item, double reach) {
    count_visit(context, item);
    return reach;
}

static void expect_overlap(Fixture *f, Bounds bounds) {
    for (PhysdIsa isa = 0; isa < PHYSD_ISA_COUNT; isa++) {
        if (physd_isa_available(isa)) {
            tree_overlap(f->tree, isa, bounds, count_visit, f);
            cr_assert(visits_are_exactly(f, bounds));
        }
    }
}

static bool cast_meets(const TreeCast *cast, Bounds box, double margin) {
    double entry = 0.0, exit = cast->reach;
    for (int axis = 0; axis < 3; axis++) {
        double extent = vec3_axis(cast->half, axis) + margin;
        double low = vec3_axis(box.min, axis) - extent - point_axis(cast->origin, axis);
        double high = vec3_axis(box.max, axis) + extent - point_axis(cast->origin, axis);
        double speed = point_axis(cast->direction, axis);
        if (speed != 0.0) {
            entry = fmax(entry, fmin(low / speed, high / speed));
            exit = fmin(exit, fmax(low / speed, high / speed));
        } else if (low > 0.0 || high < 0.0) {
            return false;
        }
    }
    return entry <= exit;
}

// Every box that the cast meets is visited once, and none that it clears by `margin`.
static void expect_cast(Fixture *f, const TreeCast *cast, double margin) {
    for (PhysdIsa isa = 0; isa < PHYSD_ISA_COUNT; isa++) {
        if (!physd_isa_available(isa)) {
            continue;
        }
        tree_cast(f->tree, isa, cast, count_cast_visit, f);
        bool sound = true;
        for (uint32_t i = 0; i < f->capacity; i++) {
            sound &= f->visits[i] >= (f->present[i] && cast_meets(cast, f->boxes[i], 0.0));
            sound &= f->visits[i] <= (f->present[i] && cast_meets(cast, f->boxes[i], margin));
            f->visits[i] = 0;
        }
        cr_assert(sound);
    }
}

static void expect_random_searches(Fixture *f, Random *random, int count) {
    for (int i = 0; i < count; i++) {
        expect_overlap(f, random_box(random));
        TreeCast cast = {.origin = random_point(random, -30.0, 30.0), .reach = i % 3 ? 30.0 : INFINITY};
        cast.direction = random_direction(random);
        cast.half = vec3_from(random_point(random, 0.0, i % 2));
        expect_cast(f, &cast, 0.01);
    }
}

static Fixture *fixture_random(Random *random, uint32_t count, TreeQuality quality) {
    Fixture *f = fixture_create(count);
    for (uint32_t i = 0; i < count; i++) {
        f->boxes[i] = random_box(random);
    }
    fixture_build(f, quality);
    return f;
}

Test(tree, builds_of_every_size_find_what_a_list_finds) {
    Random random = {1};
    for (uint32_t count = 1; count < 3000; count += 1 + count / 8) {
        for (TreeQuality quality = TREE_QUICK; quality <= TREE_CAREFUL; quality++) {
            Fixture *f = fixture_random(&random, count, quality);
            expect_sound(f, 8);
            expect_overlap(f, everywhere);
            expect_random_searches(f, &random, 6);
            fixture_destroy(f);
        }
    }
}

Test(tree, random_edits_keep_it_sound_and_reuse_nodes) {
    Random random = {2};
    Fixture *f = fixture_random(&random, 600, TREE_QUICK);
    for (int edit = 0; edit < 60000; edit++) {
        uint32_t item = random_below(&random, f->capacity);
        bool draining = edit / 10000 % 2;
        if (f->present[item] && (draining || edit % 2)) {
            f->present[item] = false;
            tree_remove(f->tree, item);
        } else if (f->present[item]) {
            f->boxes[item] = bounds_sweep(f->boxes[item], vec3_from(random_point(&random, -1.0, 1.0)));
            tree_update(f->tree, item, f->boxes[item]);
        } else if (!draining) {
            fixture_insert(f, item, random_box(&random));
        }
        if (edit % 200 == 0) {
            expect_sound(f, 8);
            expect_random_searches(f, &random, 2);
            cr_assert_lt(f->header.node_count, f->capacity / 2);
        }
    }
    fixture_destroy(f);
}

static Bounds awkward_box(int pattern, uint32_t i) {
    double doubling = ldexp(1.0, (int)(i % 120) - 90);
    switch (pattern) {
    case 0:
        return box_about((Point){1.0, 2.0, 3.0}, (Point){1.0, 1.0, 1.0});
    case 1:
        return box_about((Point){i, 0.0, 0.0}, (Point){0.0, 0.0, 0.0});
    case 2:
        return box_about((Point){0.0, 0.0, 0.0}, (Point){doubling, doubling, doubling});
    default:
        return box_about((Point){i % 3 == 0 ? doubling : 0.0, i % 3 == 1 ? doubling : 0.0, -doubling},
                         (Point){0});
    }
}

Test(tree, depth_is_bounded_for_identical_sorted_nested_and_doubling_boxes) {
    for (int pattern = 0; pattern < 4; pattern++) {
        Fixture *f = fixture_create(pattern == 0 ? 100000 : 10000);
        for (uint32_t i = 0; i < f->capacity; i++) {
            fixture_insert(f, i, awkward_box(pattern, i));
        }
        expect_sound(f, 12);
        expect_overlap(f, everywhere);
        for (TreeQuality quality = TREE_QUICK; quality <= TREE_CAREFUL; quality++) {
            fixture_build(f, quality);
            expect_sound(f, 24);
            expect_overlap(f, f->boxes[77]);
        }
        fixture_destroy(f);
    }
}

Test(tree, nodes_are_well_filled) {
    Random random = {3};
    for (TreeQuality quality = TREE_QUICK; quality <= TREE_CAREFUL; quality++) {
        Fixture *f = fixture_random(&random, 20000, quality);
        cr_assert_lt(f->header.node_count, f->capacity / (quality == TREE_QUICK ? 4 : 5));
        fixture_destroy(f);
    }
}

Test(tree, casts_from_far_away_meet_the_corners_they_aim_at) {
    Random random = {4};
    Fixture *f = fixture_random(&random, 300, TREE_CAREFUL);
    for (uint32_t i = 0; i < 900; i++) {
        double distance = pow(10.0, i % 10);
        TreeCast cast = {.direction = random_direction(&random), .reach = distance};
        cast.origin = point_add_scaled(point_from(f->boxes[i / 3].max), cast.direction, -distance);
        expect_cast(f, &cast, 1e-3 + distance * 1e-5);
    }
    fixture_destroy(f);
}

Test(tree, casts_along_faces_and_edges_meet_them) {
    Fixture *f = fixture_create(64);
    for (uint32_t i = 0; i < f->capacity; i++) {
        Vec3 corner = {(float)(i & 3) - 2.0f, (float)(i >> 2 & 3) - 2.0f, (float)(i >> 4) - 2.0f};
        f->boxes[i] = (Bounds){corner, vec3_add(corner, vec3(1.0f, i % 2, 1.0f))};
    }
    fixture_build(f, TREE_CAREFUL);
    const Point directions[] = {{1, 0, 0}, {-1, -0.0, -0.0}, {0, 1, -0.0}, {1e-300, -1e-42, -1},
                                {1, 0, 1}, {0, 0, 0}};
    for (uint32_t i = 0; i < f->capacity * 6; i++) {
        TreeCast cast = {point_from(f->boxes[i / 6].min), directions[i % 6], .reach = 100.0};
        expect_cast(f, &cast, 1e-3);
    }
    fixture_destroy(f);
}

static double stop_at_item(void *context, uint32_t item, double reach) {
    Fixture *f = context;
    f->visits[item]++;
    return fmin(reach, f->boxes[item].min.x);
}

Test(tree, a_cast_visits_the_nearest_first_and_skips_what_is_behind) {
    Fixture *f = fixture_create(1000);
    for (uint32_t i = 0; i < f->capacity; i++) {
        f->boxes[i] = box_about((Point){5000.0 - 3.0 * i, 0.0, 0.0}, (Point){1.0, 1.0, 1.0});
    }
    fixture_build(f, TREE_CAREFUL);
    TreeCast cast = {.direction = {1.0, 0.0, 0.0}, .reach = INFINITY};
    cr_assert_eq(tree_cast(f->tree, physd_isa_best(), &cast, stop_at_item, f), f->boxes[999].min.x);
    cr_assert(visits_are_exactly(f, f->boxes[999]));
    fixture_destroy(f);
}

Test(tree, wears_from_scattering_but_not_from_standing_still) {
    Random random = {5};
    Fixture *f = fixture_random(&random, 1000, TREE_QUICK);
    for (uint32_t i = 0; i < 20 * f->capacity; i++) {
        tree_update(f->tree, i % f->capacity, f->boxes[i % f->capacity]);
    }
    cr_assert_not(tree_is_worn(f->tree));
    for (uint32_t i = 0; i < f->capacity; i++) {
        f->boxes[i] = random_box(&random);
        tree_update(f->tree, i, f->boxes[i]);
    }
    cr_assert(tree_is_worn(f->tree));

    TreeLeaf leaves[1000];
    tree_leaves(f->tree, leaves);
    for (uint32_t i = 0; i < f->capacity; i++) {
        Bounds box = f->boxes[leaves[i].item];
        f->visits[leaves[i].item] +=
            vec3_equal(leaves[i].bounds.min, box.min) && vec3_equal(leaves[i].bounds.max, box.max);
    }
    cr_assert(visits_are_exactly(f, everywhere));
    fixture_destroy(f);
}
