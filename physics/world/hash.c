// Only records with no padding are hashed. Every supported machine is little-endian.
#include "physics/world/hash.h"
#include "physics/rig/settings.h"
#include "physics/soft/softs.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(sizeof(Pose) == 40 && sizeof(Kinematics) == 64, "hashed records have no padding");

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t body_definition_hash(const PhysdWorld *world, uint32_t body) {
    const Body *record = world_body(world, body);
    struct {
        uint64_t colliders;
        float numbers[4];
        uint8_t choices[8];
    } definition = {
        world_body_compound(world, body)->hash,
        {record->pinned_mass, record->gravity_scale, record->linear_damping, record->angular_damping},
        {record->type, record->locks, record->ccd, record->can_sleep, record->enabled}};
    uint64_t hash =
        hash_bytes(&definition, sizeof definition, name_hash(names_get(&world->state.body_names, body)));
    return record->drag > 0.0f ? hash_bytes(&record->drag, sizeof record->drag, hash) : hash;
}

static uint64_t motion_hash(const Motion *motion, bool asleep) {
    return XXH3_64bits_withSeed(&motion->now, sizeof motion->now, motion->definition_hash + asleep);
}

uint64_t body_hash(const PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    if (motion != NULL) {
        return motion_hash(motion, motion->dynamic);
    }
    return hash_bytes(&world_body(world, body)->pose, sizeof(Pose), body_definition_hash(world, body));
}

static uint64_t settings_hash(const PhysdSettings *settings, uint64_t seed) {
    struct {
        double tick_rate;
        uint64_t seed;
        Vec3 gravity;
        float restitution_threshold;
        uint32_t substeps;
        uint8_t switches[4];
    } fields = {settings->tick_rate, settings->seed,
                settings->gravity,   settings->restitution_threshold,
                settings->substeps,  {settings->sleep, settings->adaptive, settings->free_fall}};
    PhysdSoftSettings usual = soft_settings_default();
    if (!vec3_is_zero(settings->wind) ||
        memcmp((const char *)&usual, (const char *)&settings->soft, sizeof usual) != 0) {
        seed = hash_bytes(&settings->soft, sizeof usual, hash_bytes(&settings->wind, sizeof(Vec3), seed));
    }
    return hash_bytes(&fields, sizeof fields, rig_settings_hash(&settings->rigs, seed));
}

uint64_t physd_world_hash(const PhysdWorld *world) {
    const State *state = &world->state;
    uint64_t sum = state->resting_hash;
    // Backwards, which starts with what the tick left in the cache, and leaves there what the next one needs.
    for (uint32_t i = state->awake_motions.count; i-- > 0;) {
        if (i >= 2 * PREFETCH_AHEAD) {
            const Motion *ahead = world_awake_motion(world, i - 2 * PREFETCH_AHEAD);
            prefetch(&ahead->now, sizeof ahead->now);
            prefetch(&ahead->definition_hash, sizeof ahead->definition_hash);
        }
        sum += motion_hash(world_awake_motion(world, i), false);
    }
    for (uint32_t i = 0; i < state->pushes.count; i++) {
        Push push = state->pushes.items[i];
        uint64_t seed = world_body_motion(world, push.body)->definition_hash;
        push.body = 0;
        sum += hash_bytes(&push, sizeof push, seed);
    }
    for (uint32_t i = 0; i < state->targets.count; i++) {
        const Target *target = &state->targets.items[i];
        sum += hash_bytes(&target->pose, sizeof target->pose,
                          world_motion(world, target->motion)->definition_hash + target->reached);
    }
    return settings_hash(&state->settings, sum);
}
