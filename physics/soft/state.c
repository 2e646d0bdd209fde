// A soft body's storage, and its part in the world's hash and count of memory.
#include "physics/soft/softs.h"
#include "physics/world/hash.h"

#include <string.h>

void soft_release(Soft *soft) {
#define RELEASE(array) raw_array_release(&soft->array.raw, NULL);
    SOFT_ARRAYS(RELEASE)
}

#define SHARE(array) raw_array_share(&soft->array.raw);

static void share_arrays(const Soft *soft) {
    SOFT_ARRAYS(SHARE);
}

Soft soft_share(const Soft *soft) {
    Soft copy = *soft;
    copy.holds.raw = copy.ties.raw = copy.clusters.raw = copy.clustered.raw = (RawArray){0};
    share_arrays(&copy);
    return copy;
}

void softs_release(const RawArray *softs) {
    for (uint32_t i = 0; i < softs->count; i++) {
        soft_release((Soft *)softs->items + i);
    }
}

void softs_own(PhysdWorld *world) {
    RawArray *softs = &world->state.softs.raw;
    if (!raw_array_is_shared(softs)) {
        return;
    }
    RawArray shared = raw_array_move(&world->escape, softs, sizeof(Soft), softs->count);
    for (uint32_t i = 0; i < softs->count; i++) {
        share_arrays(&world->state.softs.items[i]);
    }
    raw_array_release(&shared, softs_release);
}

#define OWN(array) array_own(world, soft->array);

void soft_own_moving(PhysdWorld *world, Soft *soft) {
    SOFT_MOVING_ARRAYS(OWN);
}

Soft *soft_own(PhysdWorld *world, uint32_t body) {
    Soft *soft = world_soft(world, body);
    SOFT_ARRAYS(OWN);
    return soft;
}

size_t soft_memory(const Soft *soft, const Soft *other) {
    size_t bytes = 0;
#define COUNT(array) \
    bytes += other == NULL || other->array.items != soft->array.items ? array_bytes(soft->array) : 0;
    SOFT_ARRAYS(COUNT)
    return bytes;
}

size_t softs_memory(const State *state, const State *other) {
    if (other->softs.count == 0) {
        return state->soft_bytes;
    }
    size_t bytes = 0;
    for (uint32_t i = 0; i < state->softs.count && state->softs.items != other->softs.items; i++) {
        bytes += soft_memory(&state->softs.items[i], i < other->softs.count ? &other->softs.items[i] : NULL);
    }
    return bytes;
}

#define HASH_ARRAY(array, seed) hash_bytes((array).items, (array).count * sizeof *(array).items, seed)

void soft_hash_shape(Soft *soft) {
    uint64_t hash = hash_bytes(&soft->def, SOFT_DEF_BYTES, soft->cells.count);
    hash = HASH_ARRAY(soft->ties, HASH_ARRAY(soft->faces, hash));
    for (uint32_t i = 0; i < soft->holds.count; i++) {
        const PhysdSoftHold *hold = &soft->holds.items[i].def;
        hash = hash_bytes(hold->name, strlen(hold->name), hash);
        hash = hash_bytes(&hold->target, hold->has_target ? sizeof hold->target : 0, hash);
    }
    // Summed, because the order of clusters is that of their joints' handles.
    for (uint32_t i = 0; i < soft->clusters.count; i++) {
        const SoftCluster *cluster = &soft->clusters.items[i];
        hash += hash_bytes(soft->clustered.items + cluster->particles.first,
                           cluster->particles.count * sizeof(uint32_t), cluster->edge & 1u);
    }
    soft->shape_hash = hash;
}

// The elements' own state shows in the particles within a tick.
void soft_account(PhysdWorld *world, Soft *soft) {
    State *state = &world->state;
    state->resting_hash -= soft->hash;
    state->soft_bytes -= soft->bytes;
    uint64_t hash = hash_bytes(&soft->facts, sizeof soft->facts, soft->shape_hash);
    hash = hash_bytes(&soft->seen.pose, sizeof soft->seen.pose, hash);
    hash = soft->grips.count > 0 ? HASH_ARRAY(soft->grips, hash) : hash;
    soft->hash = HASH_ARRAY(soft->particles, HASH_ARRAY(soft->loads, hash));
    soft->bytes = soft_memory(soft, NULL);
    state->resting_hash += soft->hash;
    state->soft_bytes += soft->bytes;
}
