// The `characters` scene on physd.
#include "physd/character.h"
#include "server/bench/characters.h"
#include "server/bench/engine_physd.h"

static bool characters_add(PhysdWorld *world, BenchScene scene, PhysdError *error) {
    PhysdCollider capsule = physd_character_capsule(BENCH_CHARACTER_HEIGHT, BENCH_CHARACTER_RADIUS);
    PhysdCharacterDef character = physd_character_default();
    PhysdBodyDef body = physd_body_default();
    body.type = PHYSD_KINEMATIC;
    body.colliders = &capsule;
    body.collider_count = 1;
    for (uint32_t i = 0; i < scene.size; i++) {
        PhysdBodyId id;
        body.position = bench_actor_start(scene, i, BENCH_CHARACTER_START);
        if (!physd_bodies_add(world, &body, 1, &id, error) ||
            !physd_character_set(world, id, &character, error)) {
            return false;
        }
    }
    return true;
}

static bool characters_direct(PhysdWorld *world, BenchScene scene, uint32_t tick, PhysdError *error) {
    for (uint32_t i = 0; i < scene.size; i++) {
        if (!bench_character_turns(i, tick)) {
            continue;
        }
        PhysdBodyId id = physd_body_from(world, 1 + i);
        PhysdCharacterDef character = *physd_character_get(world, id);
        character.move = bench_character_move(i, tick);
        character.jump = bench_character_jumps(i, tick);
        if (!physd_character_set(world, id, &character, error)) {
            return false;
        }
    }
    return true;
}

const BenchActors bench_characters = {characters_add, characters_direct};
