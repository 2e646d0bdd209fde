// Adding bodies: all are checked before any is added.
#include "physics/base/error.h"
#include "physics/body/assets.h"
#include "physics/body/edit.h"
#include "physics/soft/softs.h"
#include "physics/world/trees.h"

// What a body's name, leaf and share of the tables are expected to take.
#define BODY_OVERHEAD_BYTES 128

PhysdBodyDef physd_body_default(void) {
    return (PhysdBodyDef){
        .rotation = QUAT_IDENTITY, .gravity_scale = 1.0f, .ccd = true, .can_sleep = true, .enabled = true};
}

static bool check_definitions(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count,
                              PhysdError *error) {
    Scratch *scratch = &world->scratch;
    if (count > PHYSD_MAX_BODIES - world->state.counts.bodies) {
        return error_set(error, PHYSD_LIMIT, "",
                         "a world holds at most %d bodies; this one has %u, and %u more were given",
                         PHYSD_MAX_BODIES, world->state.counts.bodies, count);
    }
    scratch->listed_names.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!body_check(world, &defs[i], NONE, error)) {
            return error_at_item(error, i);
        }
        if (defs[i].name != NULL) {
            *array_push(world, scratch->listed_names) = (ListedName){defs[i].name, i};
        }
    }
    bool distinct = names_check_distinct(scratch->listed_names.items, scratch->listed_names.count, error);
    raw_array_release(&scratch->listed_names.raw, NULL);
    return distinct;
}

static uint32_t count_moving(const PhysdBodyDef *defs, uint32_t count) {
    uint32_t moving = 0;
    for (uint32_t i = 0; i < count; i++) {
        moving += defs[i].type == PHYSD_DYNAMIC || defs[i].type == PHYSD_KINEMATIC;
    }
    return moving;
}

// Lists the compounds in the scratch's indices. On failure it has taken none.
static bool acquire_compounds(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count, size_t body_bytes,
                              PhysdError *error) {
    IndexArray *taken = &world->scratch.indices;
    taken->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = asset_acquire(world, &defs[i], error);
        if (index != NONE) {
            *array_push(world, *taken) = index;
        }
        const Asset *asset = index != NONE ? &world->state.assets.items[index] : NULL;
        if (asset == NULL || !body_check_compound(&defs[i], asset->compound, error) ||
            (asset->uses == 1 && !world_check_room(world, body_bytes, error))) {
            while (taken->count > 0) {
                asset_drop(world, taken->items[--taken->count]);
            }
            return error_at_item(error, i);
        }
    }
    return true;
}

static uint32_t take_slot(PhysdWorld *world, const PhysdBodyDef *def, uint32_t compound) {
    State *state = &world->state;
    bool reused = state->spare_bodies.count > 0;
    uint32_t index = array_take(world, state->bodies, state->spare_bodies);
    Body blank = {.motion = NONE,
                  .generation = reused ? world_body(world, index)->generation % UINT32_MAX + 1 : 1,
                  .first_ignored = NONE,
                  .first_joint = NONE,
                  .first_mover = NONE};
    *world_body(world, index) = body_record(def, compound, &blank);
    return index;
}

bool bodies_add(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count, PhysdBodyId *ids,
                PhysdError *error) {
    State *state = &world->state;
    uint32_t moving = count_moving(defs, count);
    size_t bytes = count * (sizeof(Body) + BODY_OVERHEAD_BYTES) + moving * sizeof(Motion);
    if (!check_definitions(world, defs, count, error) || !world_check_room(world, bytes, error) ||
        !softs_build(world, defs, count, error)) {
        return false;
    }
    world_own_definitions(world);
    if (!acquire_compounds(world, defs, count, bytes, error)) {
        return false;
    }
    array_reserve(world, state->bodies, (uint64_t)state->bodies.count - state->spare_bodies.count + count);
    array_reserve(world, state->motions,
                  (uint64_t)state->motions.count - state->spare_motions.count + moving);
    uint32_t *slots = world->scratch.indices.items;
    // Given names go first, so that no made-up name takes one of them.
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = take_slot(world, &defs[i], slots[i]);
        if (defs[i].name != NULL) {
            names_set(&world->escape, &state->body_names, slots[i], defs[i].name, "body");
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (defs[i].name == NULL) {
            names_set(&world->escape, &state->body_names, slots[i], NULL, "body");
        }
        body_place(world, slots[i], &defs[i]);
        if (defs[i].soft != NULL) {
            soft_install(world, slots[i], defs[i].sleeping && defs[i].enabled);
        }
        body_resume(world, slots[i], defs[i].sleeping);
        if (body_has_leaf(world, slots[i])) {
            leaf_add(world, slots[i]);
        }
        if (ids != NULL) {
            ids[i] = world_body_id(world, slots[i]);
        }
    }
    return true;
}

typedef struct AddCall {
    const PhysdBodyDef *defs;
    uint32_t count;
    PhysdBodyId *ids;
} AddCall;

static bool add(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const AddCall *call = arguments;
    return bodies_add(world, call->defs, call->count, call->ids, error);
}

bool physd_bodies_add(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count, PhysdBodyId *ids,
                      PhysdError *error) {
    return world_change(world, add, &(AddCall){defs, count, ids}, error);
}
