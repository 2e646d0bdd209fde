// Materials, and the checks, hashes and pieces of compounds.
#include "tests/physics/geometry/fixtures.h"

#include <stdlib.h>

TestSuite(compound, .timeout = 60);

static PhysdMaterialEntry entry_named(const char *name) {
    return physd_material_entry(physd_material_find(name));
}

Test(material, every_entry_is_found_by_name_and_is_valid) {
    for (uint32_t i = 1; i < physd_material_count(); i++) {
        PhysdMaterialEntry entry = physd_material_entry(i);
        PhysdCollider collider = physd_collider_default();
        collider.material = entry.material;
        cr_assert_eq(physd_material_find(entry.name), i);
        cr_assert(compound_check(&collider, 1, NULL), "%s", entry.name);
        cr_assert_eq(entry.material.young_modulus, entry_named(entry.preset).material.young_modulus);
        cr_assert_geq(entry.material.friction_static, entry.material.friction_kinetic);
        cr_assert_geq(entry.material.ultimate_strength, entry.material.yield_strength);
    }
}

Test(material, names_ignore_case_spaces_and_underscores) {
    cr_assert_str_eq(entry_named(" Corroded Metal_").preset, "steel");
    cr_assert_str_eq(entry_named("WOODPLANKS").name, "wood_planks");
    cr_assert_eq(physd_material_find("stee") + physd_material_find("steels") + physd_material_find(""), 0);
    cr_assert_lt(entry_named("grass").material.restitution, entry_named("rubber").material.restitution);
}

static void expect_refusal(PhysdCollider bad, const char *field) {
    PhysdCollider colliders[2] = {physd_collider_default(), bad};
    colliders[0].name = "first";
    PhysdError error;
    cr_assert_not(compound_check(colliders, 2, &error), "%s", field);
    cr_assert_str_eq(error.field, field);
    cr_assert_eq(error.collider, 1);
}

#define EXPECT_REFUSAL(change, field)                 \
    do {                                              \
        PhysdCollider bad = physd_collider_default(); \
        bad.change;                                   \
        expect_refusal(bad, field);                   \
    } while (0)

Test(compound, a_refusal_names_the_field_and_the_collider) {
    EXPECT_REFUSAL(shape.size.y = 0, "size[1]");
    EXPECT_REFUSAL(shape.size.z = 2e6f, "size[2]");
    EXPECT_REFUSAL(shape = ((PhysdShape){.kind = PHYSD_SPHERE, .radius = NAN}), "radius");
    EXPECT_REFUSAL(shape = ((PhysdShape){.kind = PHYSD_CAPSULE, .radius = 1, .height = 1.99f}), "height");
    EXPECT_REFUSAL(shape.kind = PHYSD_HULL, "shape");
    EXPECT_REFUSAL(position.x = INFINITY, "position");
    EXPECT_REFUSAL(rotation.w = 0, "rotation");
    EXPECT_REFUSAL(density = 0, "density");
    EXPECT_REFUSAL(friction_kinetic = -2, "friction_kinetic");
    EXPECT_REFUSAL(restitution = 1.5f, "restitution");
    EXPECT_REFUSAL(material.poisson_ratio = 0.6f, "material.poisson_ratio");
    EXPECT_REFUSAL(name = "first", "name");
}

Test(compound, the_hash_follows_meaning_and_nothing_else) {
    PhysdCollider base = physd_collider_default(), same = base;
    same.shape.radius = 7;
    same.rotation.w = 2;
    same.position.x = -0.0f;
    cr_assert_eq(compound_hash(&base, 1), compound_hash(&same, 1));

    PhysdCollider others[8] = {base, base, base, base, base, base, base, base};
    others[0].shape.kind = PHYSD_WEDGE;
    others[1].shape.size.z = 2;
    others[2].name = "named";
    others[3].mask = 5;
    others[4].can_touch = false;
    others[5].material.melting_point = 1;
    others[6].restitution = 0;
    others[7].rotation.x = 1;
    for (int i = 0; i < 8; i++) {
        cr_assert_neq(compound_hash(&base, 1), compound_hash(&others[i], 1), "change %d", i);
    }
}

Test(compound, a_capsule_with_no_middle_is_a_sphere) {
    PhysdCollider collider = physd_collider_default();
    collider.shape = (PhysdShape){.kind = PHYSD_CAPSULE, .radius = 0.3f, .height = 0.6f};
    Compound *compound = compound_build(&collider, 1);
    cr_assert_eq(compound->pieces[0].shape.kind, SHAPE_SPHERE);
    cr_assert_eq(compound->turn_radius, 0.0f);
    cr_assert_eq(compound->colliders[0].shape.kind, PHYSD_CAPSULE);
    compound_release(compound);
}

typedef struct Search {
    uint32_t wanted;
    bool found;
} Search;

static bool search_visit(void *context, uint32_t piece) {
    Search *search = context;
    search->found |= piece == search->wanted;
    return true;
}

Test(compound, bounds_radii_and_tree_hold_every_support_point) {
    enum { COUNT = 3000 };
    PhysdCollider *colliders = malloc(COUNT * sizeof *colliders);
    Random random = {1};
    for (uint32_t i = 0; i < COUNT; i++) {
        colliders[i] = physd_collider_default();
        colliders[i].shape =
            (PhysdShape){(PhysdShapeKind)(i % 7), vec3_from(random_point(&random, 0.1, 2)), 0.4f, 1.5f, NULL};
        colliders[i].position = vec3_from(random_point(&random, -20, 20));
        colliders[i].rotation = random_rotation(&random);
    }
    Compound *compound = compound_build(colliders, COUNT);
    uint32_t faults = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        const Piece *piece = &compound->pieces[i];
        Vec3 direction = vec3_from(random_direction(&random));
        Vec3 support = shape_support(&piece->shape, direction);
        Vec3 rival = shape_support(&piece->shape, vec3_from(random_direction(&random)));
        Vec3 point = vec3_from(pose_apply(piece_pose(piece), point_from(support)));
        Search search = {i, false};
        compound_overlap(compound, physd_isa_best(), (Bounds){point, point}, search_visit, &search);
        faults += !search.found || !bounds_contain(compound->bounds, (Bounds){point, point});
        faults += vec3_dot(support, direction) + 1e-6f <
                  float_max(vec3_dot(rival, direction), piece->shape.inner_radius);
        faults += vec3_length(support) > piece->shape.outer_radius + 1e-6f;
        faults += vec3_length(vec3_sub(point, compound->mass.center)) > compound->outer_radius;
    }
    cr_assert_eq(faults, 0);
    compound_release(compound);
    free(colliders);
}
