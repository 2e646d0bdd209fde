// Random edits and steps on several worlds that must stay the same, checked against slow, plain rules.
#include "physd/observe.h"
#include "physics/body/sleep.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/world/trees.h"
#include "tests/physics/props.h"
#include "tests/physics/random.h"

#include <criterion/criterion.h>
#include <string.h>

#define NAME_COUNT 24
#define EDITS 400

// For each two names: whether they touch, and whether the second is in the first's trigger.
typedef struct Ledger {
    bool touching[NAME_COUNT][NAME_COUNT], inside[NAME_COUNT][NAME_COUNT];
    int begins;
} Ledger;

static void keep_ledger(void *context, const PhysdEvent *event) {
    Ledger *ledger = context;
    if (event->b == NULL) {
        return;
    }
    bool touch = event->type == PHYSD_EVENT_TOUCH_BEGIN || event->type == PHYSD_EVENT_TOUCH_END;
    bool begins = event->type == PHYSD_EVENT_TOUCH_BEGIN || event->type == PHYSD_EVENT_TRIGGER_ENTER;
    bool *entry = &(touch ? ledger->touching : ledger->inside)[event->a[0] - 'a'][event->b[0] - 'a'];
    cr_assert_neq(*entry, begins, "%s twice for %s and %s", physd_event_name(event->type), event->a,
                  event->b);
    *entry = begins;
    ledger->begins += begins;
}

static PhysdCollider random_collider(Random *random) {
    PhysdCollider collider = physd_collider_default();
    collider.shape.kind = (PhysdShapeKind)random_below(random, PHYSD_HULL);
    collider.shape.size = vec3_from(random_point(random, 0.3, 1.5));
    collider.shape.radius = (float)random_between(random, 0.2, 0.5);
    collider.shape.height = (float)random_between(random, 1.0, 2.0);
    collider.position = vec3_from(random_point(random, -0.4, 0.4));
    collider.restitution = random_below(random, 3) == 0 ? 0.6f : 0.0f;
    collider.trigger = random_below(random, 8) == 0;
    collider.can_collide = random_below(random, 12) != 0;
    collider.can_touch = random_below(random, 12) != 0;
    collider.group = 1 + random_below(random, 3);
    collider.mask = random_below(random, 8) == 0 ? 2 : UINT32_MAX;
    return collider;
}

static void change_one_thing(PhysdBodyDef *def, PhysdCollider colliders[3], Random *random, uint32_t choice) {
    if (choice == 0) {
        def->position = point_add(random_point(random, -1.5, 1.5), (Point){0, 2, 0});
        def->rotation = random_rotation(random);
    } else if (choice == 1) {
        def->colliders = colliders;
        def->collider_count = random_below(random, 16) == 0 ? 0 : 1 + random_below(random, 3);
        for (int i = 0; i < 3; i++) {
            colliders[i] = random_collider(random);
        }
    } else if (choice == 2) {
        def->type = random_below(random, 2) ? PHYSD_DYNAMIC : (PhysdBodyType)random_below(random, 4);
    } else if (choice == 3) {
        def->enabled = random_below(random, 3) != 0;
    } else if (choice == 4) {
        def->sleeping = !def->sleeping;
    } else if (choice == 5) {
        def->velocity = vec3_from(random_point(random, -3, 3));
    } else {
        def->mass = (float)random_below(random, 3);
        def->lock_rotation[random_below(random, 3)] ^= true;
    }
}

// Some of these are refused, which must be as repeatable as the rest.
static void edit(PhysdWorld *world, Random random) {
    char name[2] = {(char)('b' + random_below(&random, NAME_COUNT - 1))};
    PhysdBodyId id = physd_body_find(world, name);
    PhysdCollider colliders[3];
    uint32_t choice = random_below(&random, 14);
    PhysdBodyDef def = id.generation != 0 ? physd_body_get(world, id) : physd_body_default();
    if (id.generation == 0) {
        def.name = name;
        for (uint32_t aspect = 0; aspect < 3; aspect++) {
            change_one_thing(&def, colliders, &random, aspect);
        }
        add_body(world, &def);
    } else if (choice < 7) {
        change_one_thing(&def, colliders, &random, choice);
        physd_body_set(world, id, &def, NULL);
    } else if (choice == 7) {
        remove_body(world, id);
    } else if (choice == 8) {
        PhysdBodyId other = physd_body_from(world, random_below(&random, NAME_COUNT));
        physd_body_set_ignored(world, id, &other, random_below(&random, 2), NULL);
    } else if (choice == 9) {
        physd_body_push(
            world, id, &(PhysdPush){.force = {1, 4, 0}, .at_point = true, .point = def.position, .ticks = 20},
            NULL);
    } else if (choice == 10) {
        physd_body_move_to(world, id, point_add(def.position, random_point(&random, -0.1, 0.1)), def.rotation,
                           NULL);
    } else {
        run_ticks(world, choice == 11 ? 40 : 1);
    }
}

static PhysdWorld *rebuilt_from(const PhysdWorld *world) {
    PhysdWorld *rebuilt = world_on(PHYSD_ISA_BASELINE, physd_world_settings(world));
    for (PhysdBodyId id = physd_body_from(world, 0); id.generation != 0;
         id = physd_body_from(world, id.index + 1)) {
        PhysdBodyDef def = physd_body_get(world, id);
        add_body(rebuilt, &def);
    }
    for (PhysdBodyId id = physd_body_from(world, 0); id.generation != 0;
         id = physd_body_from(world, id.index + 1)) {
        PhysdBodyId others[NAME_COUNT];
        uint32_t count = physd_body_ignored(world, id, others, NAME_COUNT);
        for (uint32_t i = 0; i < count; i++) {
            others[i] = physd_body_find(rebuilt, physd_body_name(world, others[i]));
        }
        cr_assert(physd_body_set_ignored(rebuilt, physd_body_find(rebuilt, physd_body_name(world, id)),
                                         others, count, NULL));
    }
    return rebuilt;
}

static PhysdWorld *through_exact_state(const PhysdWorld *world) {
    size_t size = 0;
    uint8_t *bytes = physd_world_export_exact(world, &size);
    PhysdWorld *rebuilt = rebuilt_from(world);
    PhysdError error;
    PhysdWorld *imported = physd_world_import_exact(rebuilt, bytes, size, &error);
    must(imported != NULL, &error);
    physd_world_destroy(rebuilt);
    free(bytes);
    return imported;
}

static bool is_searching(const PhysdWorld *world, uint32_t body) {
    uint32_t motion = world_body(world, body)->motion;
    return motion != NONE && motion_vicinity(world, motion)->searching;
}

// Any two bodies that overlap, and are not waiting for the broad phase, have a pair.
static void check_pairs(const PhysdWorld *world) {
    for (PhysdBodyId a = physd_body_from(world, 0); a.generation != 0;
         a = physd_body_from(world, a.index + 1)) {
        const Motion *mover = world_body_motion(world, a.index);
        for (PhysdBodyId b = physd_body_from(world, 0); mover != NULL && b.generation != 0;
             b = physd_body_from(world, b.index + 1)) {
            const Motion *other = world_body_motion(world, b.index);
            if (a.index == b.index || is_searching(world, a.index) || is_searching(world, b.index)) {
                continue;
            }
            bool near =
                body_has_leaf(world, a.index) && body_has_leaf(world, b.index) &&
                bounds_overlap(mover->fat, other != NULL ? other->fat : world_body_bounds(world, b.index));
            uint32_t pair = pair_find(world, a.index, b.index);
            bool awake = mover->awake != NONE || (other != NULL && other->awake != NONE);
            if ((pair != NONE) != (near && bodies_need_pair(world, a.index, b.index)) ||
                (pair != NONE && (world_pair(world, pair)->awake != NONE) != awake)) {
                cr_assert_fail("the pair of %s and %s is wrong", physd_body_name(world, a),
                               physd_body_name(world, b));
            }
        }
    }
}

static void expect_all_ended(PhysdWorld *world, Ledger *ledger) {
    for (PhysdBodyId id = physd_body_from(world, 0); id.generation != 0; id = physd_body_from(world, 0)) {
        remove_body(world, id);
    }
    cr_expect_gt(ledger->begins, 20);
    ledger->begins = 0;
    cr_expect_eq(memcmp(ledger->touching, (Ledger){0}.touching, sizeof ledger->touching), 0);
    cr_expect_eq(memcmp(ledger->inside, (Ledger){0}.inside, sizeof ledger->inside), 0);
    PhysdWorld *empty = world_plain();
    cr_expect_eq(physd_world_hash(world), physd_world_hash(empty));
    cr_expect(physd_world_counts(world).pairs == 0 && physd_world_counts(world).colliders == 0 &&
              world->state.asset_bytes == 0);
    physd_world_destroy(empty);
}

static void run_seed(uint64_t seed) {
    Random random = {seed};
    Ledger ledger = {0};
    PhysdWorld *world = world_plain();
    physd_world_listen(world, keep_ledger, &ledger);
    add_prop(world, prop_named(prop_floor(), "a"));
    PhysdWorld *twin = physd_world_copy(world); // replaced now and then, by its own copy or its exact state
    for (int i = 0; i < EDITS; i++) {
        Random choices = {random_bits(&random)};
        PhysdWorld *snapshot = physd_world_copy(world);
        uint64_t before = physd_world_hash(world);
        edit(world, choices);
        edit(twin, choices);
        cr_assert_eq(physd_world_hash(world), physd_world_hash(twin), "seed %d, edit %d", (int)seed, i);
        cr_assert_eq(physd_world_hash(snapshot), before);
        check_pairs(world);
        PhysdWorld *old = twin;
        if (i % 7 == 0) {
            edit(snapshot, choices);
            twin = physd_world_copy(snapshot);
        } else {
            twin = i % 3 == 0 ? through_exact_state(twin) : physd_world_copy(twin);
        }
        physd_world_destroy(old);
        physd_world_destroy(snapshot);
    }
    expect_all_ended(world, &ledger);
    physd_world_destroy(twin);
    physd_world_destroy(world);
}

Test(random_edits, copies_and_exact_states_agree_and_every_begin_ends) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        run_seed(seed);
    }
}

Test(random_edits, damaged_exact_state_is_refused_or_harmless) {
    Random random = {99};
    PhysdWorld *world = world_plain();
    add_prop(world, prop_named(prop_floor(), "a"));
    for (int i = 0; i < 150; i++) {
        edit(world, (Random){random_bits(&random)});
    }
    size_t size = 0;
    uint8_t *bytes = physd_world_export_exact(world, &size);
    PhysdWorld *rebuilt = rebuilt_from(world);
    int refused = 0;
    for (int i = 0; i < 600; i++) {
        uint32_t at = random_below(&random, i % 2 ? (uint32_t)size : 1200);
        uint8_t flip = (uint8_t)(1u << random_below(&random, 8));
        bytes[at] ^= flip;
        PhysdWorld *imported = physd_world_import_exact(rebuilt, bytes, size, NULL);
        bytes[at] ^= flip;
        refused += imported == NULL;
        if (imported != NULL) {
            run_ticks(imported, 2);
        }
        physd_world_destroy(imported);
        cr_assert_null(physd_world_import_exact(rebuilt, bytes, at, NULL));
    }
    cr_expect_gt(refused, 50);
    free(bytes);
    physd_world_destroy(rebuilt);
    physd_world_destroy(world);
}
