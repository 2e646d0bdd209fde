// Assets are found by the hash of their content, and counted in the world's memory once each.
#include "physics/body/assets.h"

#include "physics/body/weighing.h"

static uint32_t find(const State *state, uint64_t hash) {
    uint32_t probe = 0;
    uint32_t index = lookup_next(&state->asset_lookup, hash, &probe);
    while (index != NONE && state->assets.items[index].hash != hash) {
        index = lookup_next(&state->asset_lookup, hash, &probe);
    }
    return index;
}

// Takes a use of the asset with this hash. If it is the only one, the asset is new.
static uint32_t use(PhysdWorld *world, uint64_t hash) {
    State *state = &world->state;
    uint32_t index = find(state, hash);
    if (index == NONE) {
        index = array_take(world, state->assets, state->spare_assets);
        state->assets.items[index] = (Asset){.hash = hash};
        lookup_insert(&world->escape, &state->asset_lookup, hash, index);
    }
    state->assets.items[index].uses++;
    return index;
}

// Returns whether that was the last use.
static bool unuse(PhysdWorld *world, uint32_t index) {
    State *state = &world->state;
    if (--state->assets.items[index].uses > 0) {
        return false;
    }
    lookup_remove(&state->asset_lookup, state->assets.items[index].hash, index);
    *array_push(world, state->spare_assets) = index;
    return true;
}

static const PhysdGeometry *geometry_of(const PhysdCollider *collider) {
    return collider->shape.kind >= PHYSD_HULL ? collider->shape.geometry : NULL;
}

uint32_t asset_acquire(PhysdWorld *world, const PhysdBodyDef *def, PhysdError *error) {
    State *state = &world->state;
    const PhysdCollider *colliders = def->colliders;
    uint32_t count = def->collider_count;
    if (!compound_check(colliders, count, error)) {
        return NONE;
    }
    uint32_t index = use(world, weighing_hash(def));
    if (state->assets.items[index].uses > 1) {
        return index;
    }
    Compound *compound = compound_build(colliders, count);
    if (compound == NULL) {
        escape_now(&world->escape);
    }
    weighing_apply(def, compound);
    state->assets.items[index].compound = compound;
    state->asset_bytes += compound->bytes;
    for (uint32_t i = 0; i < count; i++) {
        const PhysdGeometry *geometry = geometry_of(&colliders[i]);
        uint32_t counted = geometry != NULL ? use(world, geometry_hash(geometry)) : NONE;
        if (counted != NONE && state->assets.items[counted].uses == 1) {
            state->asset_bytes += geometry_bytes(geometry);
        }
    }
    return index;
}

void asset_drop(PhysdWorld *world, uint32_t index) {
    State *state = &world->state;
    if (!unuse(world, index)) {
        return;
    }
    Compound *compound = state->assets.items[index].compound;
    for (uint32_t i = 0; i < compound->collider_count; i++) {
        const PhysdGeometry *geometry = geometry_of(&compound->colliders[i]);
        if (geometry != NULL && unuse(world, find(state, geometry_hash(geometry)))) {
            state->asset_bytes -= geometry_bytes(geometry);
        }
    }
    state->asset_bytes -= compound->bytes;
    state->assets.items[index].compound = NULL;
    compound_release(compound);
}

static void each_compound(const RawArray *assets, void (*action)(Compound *compound)) {
    const Asset *items = assets->items;
    for (uint32_t i = 0; i < assets->count; i++) {
        if (items[i].compound != NULL) {
            action(items[i].compound);
        }
    }
}

void assets_retain(const RawArray *assets) {
    each_compound(assets, compound_retain);
}

void assets_release(const RawArray *assets) {
    each_compound(assets, compound_release);
}
