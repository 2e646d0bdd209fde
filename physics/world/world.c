// A world's life and memory, all driven by the lists of arrays in state.h and scratch.h.
#include "physics/world/world.h"

#include "physics/base/error.h"
#include "physics/body/assets.h"
#include "physics/soft/fem_records.h"
#include "physics/soft/softs.h"
#include "physics/world/events.h"
#include "physics/world/parts.h"
#include "physics/world/trees.h"

#include <stdlib.h>

#define DEFAULT_MEMORY_BUDGET ((size_t)4 << 30)

PhysdRuntime physd_runtime_default(void) {
    return (PhysdRuntime){.isa = physd_isa_best(), .memory_budget = DEFAULT_MEMORY_BUDGET};
}

PhysdWorld *physd_world_create(const PhysdSettings *settings, const PhysdRuntime *runtime,
                               PhysdError *error) {
    if (runtime->isa >= PHYSD_ISA_COUNT || !physd_isa_available(runtime->isa)) {
        error_set(error, PHYSD_INVALID, "isa", "is not one that this processor has; its best is %s",
                  physd_isa_name(physd_isa_best()));
        return NULL;
    }
    PhysdWorld *world = calloc(1, sizeof *world);
    if (world == NULL) {
        error_set(error, PHYSD_NO_MEMORY, "", "the system has no memory for a world");
        return NULL;
    }
    world->runtime = *runtime;
    if (!physd_world_set_settings(world, settings, error)) {
        physd_world_destroy(world);
        return NULL;
    }
    return world;
}

void physd_world_destroy(PhysdWorld *world) {
    if (world == NULL) {
        return;
    }
    raw_array_release(&world->state.assets.raw, assets_release);
    raw_array_release(&world->state.softs.raw, softs_release);
    softs_discard(world);
    parts_release(world);
    soft_release(&world->scratch.soft.shaping.piece);
#define RELEASE(array) raw_array_release(&world->state.array.raw, NULL);
    STATE_ARRAYS(RELEASE)
#define RELEASE_SCRATCH(array) raw_array_release(&world->scratch.array.raw, NULL);
    SCRATCH_ARRAYS(RELEASE_SCRATCH)
    SOFT_SCRATCH_ARRAYS(RELEASE_SCRATCH)
    free(world);
}

PhysdWorld *physd_world_copy(const PhysdWorld *world) {
    PhysdWorld *copy = malloc(sizeof *copy);
    if (copy != NULL) {
        *copy = (PhysdWorld){
            .state = world->state, .runtime = world->runtime, .cost = world->cost, .broken = world->broken};
#define SHARE(array) raw_array_share(&world->state.array.raw);
        STATE_ARRAYS(SHARE)
        for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++) {
            SHARE(parts[kind])
        }
    }
    return copy;
}

// Returns the shared storage that the array had, for the caller to release, or an empty array.
static RawArray unshare(PhysdWorld *world, RawArray *array, size_t item_size) {
    if (!raw_array_is_shared(array)) {
        return (RawArray){0};
    }
    uint64_t snug = (uint64_t)array->count + array->count / 8 + 1;
    return raw_array_move(&world->escape, array, item_size, snug < array->capacity ? snug : array->capacity);
}

static void own(PhysdWorld *world, RawArray *array, size_t item_size) {
    RawArray shared = unshare(world, array, item_size);
    raw_array_release(&shared, NULL);
}

#define OWN(array) own(world, &world->state.array.raw, sizeof *world->state.array.items);

void world_own_definitions(PhysdWorld *world) {
    DEFINITION_ARRAYS(OWN)
    RawArray shared = unshare(world, &world->state.assets.raw, sizeof(Asset));
    assets_retain(&shared);
    raw_array_release(&shared, assets_release);
}

void world_own_joints(PhysdWorld *world) {
    JOINT_ARRAYS(OWN)
}

void world_own_fixed_tree(PhysdWorld *world) {
    FIXED_ARRAYS(OWN)
}

static bool run_change(PhysdWorld *world, WorldChange *change, const void *arguments, PhysdError *error) {
    MOVING_ARRAYS(OWN)
    softs_own(world);
    bool done = change(world, arguments, error);
    trees_update(world);
    parts_account(world);
    events_deliver(world);
    return done;
}

bool world_change(PhysdWorld *world, WorldChange *change, const void *arguments, PhysdError *error) {
    if (!world->broken) {
        if (setjmp(world->escape.target) == 0) {
            return run_change(world, change, arguments, error);
        }
    }
    world->broken = true;
    return error_set(error, PHYSD_NO_MEMORY, "",
                     "the system ran out of memory partway through a change to this world");
}

bool physd_world_is_broken(const PhysdWorld *world) {
    return world->broken;
}

size_t physd_world_memory(const PhysdWorld *world, const PhysdWorld *other) {
    static const State nothing = {0};
    const State *state = &world->state;
    const State *shared = other != NULL ? &other->state : &nothing;
    size_t bytes = sizeof *world +
                   (state->asset_bytes > shared->asset_bytes ? state->asset_bytes - shared->asset_bytes : 0);
#define COUNT(array) bytes += state->array.items != shared->array.items ? array_bytes(state->array) : 0;
    STATE_ARRAYS(COUNT)
#define COUNT_SCRATCH(array) bytes += array_bytes(world->scratch.array);
    SCRATCH_ARRAYS(COUNT_SCRATCH)
    SOFT_SCRATCH_ARRAYS(COUNT_SCRATCH)
    return bytes + softs_memory(state, shared) + parts_memory(world, shared);
}

void physd_world_set_memory_budget(PhysdWorld *world, size_t bytes) {
    world->runtime.memory_budget = bytes;
}

size_t world_room(const PhysdWorld *world) {
    size_t used = physd_world_memory(world, NULL);
    return used < world->runtime.memory_budget ? world->runtime.memory_budget - used : 0;
}

bool world_check_room(const PhysdWorld *world, size_t bytes, PhysdError *error) {
    return bytes <= world_room(world) ||
           error_set(error, PHYSD_LIMIT, "",
                     "would pass the world's memory budget of %zu bytes: it holds %zu, and this needs about "
                     "%zu more",
                     world->runtime.memory_budget, physd_world_memory(world, NULL), bytes);
}

uint32_t physd_world_body_count(const PhysdWorld *world) {
    return world->state.counts.bodies;
}

PhysdCounts physd_world_counts(const PhysdWorld *world) {
    const State *state = &world->state;
    PhysdCounts counts = state->counts;
    counts.awake = state->awake_motions.count;
    counts.sleeping -= counts.awake;
    counts.pairs = state->pairs.count - state->spare_pairs.count;
    for (uint32_t i = 0; i < state->pairs.count; i++) {
        const Pair *pair = world_pair(world, i);
        if (pair->meeting & MEETING_CONTACT) {
            counts.touching_pairs++;
            for (uint32_t index = pair->first_contact; index != NONE;
                 index = world_contact(world, index)->next) {
                counts.contact_points += world_contact(world, index)->count;
            }
        }
    }
    return counts;
}
