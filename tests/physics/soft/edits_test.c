// Random edits of soft bodies: copies, exact states and instruction sets must all go on alike.
#include "physd/observe.h"
#include "physd/soft_surface.h"
#include "tests/physics/random.h"
#include "tests/physics/soft/jellies.h"

#include <criterion/criterion.h>

TestSuite(soft_edits, .timeout = 60);

static void vary(Random *random, PhysdSoftDef *soft) {
    static const float stiffnesses[] = {30.0f, 300.0f, 3000.0f, 1e7f};
    soft->stiffness = stiffnesses[random_below(random, 4)];
    soft->model = (PhysdSoftModel)random_below(random, 3);
    soft->solver = (PhysdSoftSolver)(random_below(random, 5) == 0);
    soft->poisson = (float)random_between(random, 0.0, 0.5);
    soft->damping = 0.5f * (float)random_below(random, 3);
    soft->plastic_yield = random_below(random, 3) == 0 ? 0.03f : 0.0f;
    soft->shape_matching = random_below(random, 4) == 0 ? 8.0f : 0.0f;
    soft->tear_strain = random_below(random, 4) == 0 ? 0.3f : 0.0f;
    soft->self_contact = random_below(random, 3) == 0;
    soft->preserve_volume = random_below(random, 2);
}

static void add_something(Random *random, PhysdWorld *world) {
    double x = random_between(random, -1.5, 1.5);
    Jelly jelly = jelly_of((PhysdSoftShape)random_below(random, 4), x, 2.0, 0.0, vec3_splat(0.8f));
    jelly.prop.body.rotation = random_rotation(random);
    jelly.prop.body.drag = (float)random_below(random, 2);
    jelly.soft.resolution = 2 + random_below(random, 3);
    vary(random, &jelly.soft);
    if (random_below(random, 3) == 0) {
        add_prop(world, jelly.prop);
    } else {
        add_jelly(world, jelly);
    }
}

static PhysdBodyId any_body(Random *random, const PhysdWorld *world) {
    return physd_body_from(world, 1 + random_below(random, physd_world_counts(world).bodies));
}

static void redefine(Random *random, PhysdWorld *world, PhysdBodyId id) {
    PhysdBodyDef def = physd_body_get(world, id);
    PhysdSoftDef soft = *def.soft;
    def.soft = &soft;
    switch (random_below(random, 6)) {
    case 0:
        vary(random, &soft);
        break;
    case 1:
        soft.resolution = 2 + random_below(random, 3);
        break;
    case 2:
        def.position.y += 1.0;
        def.rotation = random_rotation(random);
        break;
    case 3:
        def.enabled = !def.enabled;
        break;
    case 4:
        def.sleeping = !def.sleeping;
        break;
    default:
        def.mass = (float)random_between(random, 0.2, 3.0);
    }
    set_body(world, id, &def);
}

// Some of these are refused, which must change nothing.
static bool try_edit(Random *random, PhysdWorld *world, PhysdBodyId id) {
    PhysdRegion region = region_face((int)random_below(random, 3), 1.0);
    switch (random_below(random, 10)) {
    case 0:
        return physd_body_remove(world, id, NULL);
    case 1:
        return physd_soft_hold(world, id, &(PhysdSoftHold){.region = region, .body = any_body(random, world)},
                               NULL);
    case 2:
        return physd_soft_release(world, id, 0, NULL);
    case 3:
        return physd_soft_push(world, id, &(PhysdSoftPush){.force.x = 3.0f, .ticks = 9, .region = region},
                               NULL);
    case 4:
        return physd_body_push(world, id,
                               &(PhysdPush){.impulse.y = 0.5f, .at_point = random_below(random, 2)}, NULL);
    case 5:
        return physd_soft_repair(world, id, NULL);
    case 6:
        return physd_soft_tear(world, id, &(PhysdRegion){.kind = PHYSD_REGION_NEAREST}, &(PhysdTearReport){0},
                               NULL);
    default:
        if (physd_body_is_soft(world, id)) {
            redefine(random, world, id);
        }
        return true;
    }
}

static void play(Random random, PhysdWorld *world) {
    for (int turn = 0; turn < 4; turn++) {
        PhysdBodyId id = any_body(&random, world);
        uint64_t before = physd_world_hash(world);
        if (id.generation == 0 || physd_world_counts(world).bodies < 4) {
            add_something(&random, world);
        } else if (!try_edit(&random, world, id)) {
            cr_assert_eq(physd_world_hash(world), before);
        }
        run_ticks(world, (int)random_below(&random, 8));
    }
}

static PhysdWorld *reloaded(const PhysdWorld *world, PhysdIsa isa) {
    PhysdWorld *rebuilt = world_on(isa, physd_world_settings(world));
    for (PhysdBodyId id = physd_body_from(world, 0); id.generation != 0;
         id = physd_body_from(world, id.index + 1)) {
        PhysdBodyDef def = physd_body_get(world, id);
        add_body(rebuilt, &def);
    }
    size_t size = 0;
    uint8_t *bytes = physd_world_export_exact(world, &size);
    PhysdError error;
    PhysdWorld *loaded = physd_world_import_exact(rebuilt, bytes, size, &error);
    must(loaded != NULL, &error);
    bytes[size / 2] ^= 0x55;
    physd_world_destroy(physd_world_import_exact(rebuilt, bytes, size, NULL));
    cr_assert_null(physd_world_import_exact(rebuilt, bytes, size / 2, NULL));
    free(bytes);
    physd_world_destroy(rebuilt);
    return loaded;
}

static void refuse_runaways(void *context, const PhysdEvent *event) {
    cr_assert_neq(event->type, PHYSD_EVENT_NON_FINITE, "%s flew apart with seed %d", event->a,
                  *(int *)context);
}

Test(soft_edits, copies_and_exact_states_go_on_alike) {
    for (int seed = 1; seed <= 6; seed++) {
        PhysdWorld *world = world_plain();
        physd_world_listen(world, refuse_runaways, &seed);
        add_prop(world, prop_floor());
        for (int round = 0; round < 16; round++) {
            Random random = {(uint64_t)(1000 * seed + round)};
            PhysdWorld *twins[] = {physd_world_copy(world), reloaded(world, PHYSD_ISA_BASELINE)};
            play(random, world);
            for (int i = 0; i < 2; i++) {
                play(random, twins[i]);
                cr_assert_eq(physd_world_hash(twins[i]), physd_world_hash(world),
                             "seed %d, round %d, twin %d", seed, round, i);
                physd_world_destroy(twins[i]);
            }
        }
        physd_world_destroy(world);
    }
}

Test(soft_edits, a_removed_body_leaves_nothing_in_the_hash) {
    PhysdWorld *world = world_plain();
    uint64_t empty = physd_world_hash(world);
    PhysdBodyId id = add_jelly(world, jelly_cube(0.0, 0.0, 0.0));
    run_ticks(world, 3);
    remove_body(world, id);
    cr_assert_eq(physd_world_hash(world), empty);
    physd_world_destroy(world);
}

Test(soft_edits, a_bad_definition_is_refused_by_name) {
    PhysdWorld *world = world_plain();
    PhysdBodyId id = add_jelly(world, jelly_cube(0.0, 0.0, 0.0));
    PhysdBodyDef def = physd_body_get(world, id);
    PhysdSoftDef soft = *def.soft;
    PhysdError error;
    def.soft = &soft;
    soft.resolution = 25;
    cr_assert_not(physd_body_set(world, id, &def, &error));
    cr_assert_str_eq(error.field, "soft.resolution");
    soft.resolution = 6;
    def.type = PHYSD_STATIC;
    cr_assert_not(physd_body_set(world, id, &def, &error));
    cr_assert_str_eq(error.field, "type");
    physd_world_destroy(world);
}
