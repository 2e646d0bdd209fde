// Spring bones, chains and ragdolls, on bodies that move, among shapes, in a wind and in a crowd.
#include "tests/golden/golden.h"
#include "tests/physics/rig/dolls.h"

static void play_sway(PhysdWorld *world, PhysdBodyId id) {
    PhysdBoneKey keys[] = {{0, 0.0f, {.rotation = QUAT_IDENTITY}},
                           {0, 0.4f, {{0.1f, 0.2f, 0.0f}, quat_from_turn(vec3(0.3f, 1.0f, 0.5f))}}};
    PhysdClipImpulse impulse = {1, 0.5f, {0.0f, -1.0f, 2.0f}};
    PhysdError error;
    must(physd_rig_set_clip(world, id, &(PhysdClip){0.7f, true, keys, &impulse, 2, 1}, &error), &error);
}

static void build_springs(PhysdWorld *world) {
    Doll doll = doll_bare();
    doll_limb(&doll, 0, 3, vec3(0.2f, -0.1f, 0.0f));
    for (uint32_t i = 1; i <= 3; i++) {
        PhysdRigPart *part = doll_part(&doll, PHYSD_RIG_SPRING, i, 1);
        part->collides_with = PHYSD_ALL_LAYERS;
        part->spring.translate = i == 2;
        part->spring.gravity = 3.0f * (float)i;
        part->spring.squish = 0.3f;
    }
    add_prop(world, prop_floor());
    PhysdBodyId id = add_prop(world, prop_moving(prop_cube(0.0, 1.5, 0.0), vec3(1.0f, 0.0f, 0.0f)));
    doll_set(world, id, &doll);
    play_sway(world, id);
}

static void build_chains(PhysdWorld *world) {
    SET_SETTINGS(world, (settings.wind.x = 3.0f, settings.rigs.budget = 50));
    add_prop(world, prop_floor());
    Doll doll = doll_chain(5, vec3(0.1f, -0.15f, 0.0f));
    doll.parts->collides_with = PHYSD_ALL_LAYERS;
    doll.parts->chain.max_angle = 1.2f;
    doll.colliders[doll.collider_count++] = (PhysdRigCollider){
        "root", PHYSD_CAPSULE, .from = {0.0f, -0.4f, -0.2f}, .to = {0.0f, -0.4f, 0.2f}, .radius = 0.1f};
    for (int i = 0; i < 5; i++) {
        doll.parts->weight = 1.0f - 0.1f * (float)i;
        play_sway(world, add_doll(world, &doll, 0.4 * i, 0.9, 0.0));
    }
}

static void build_ragdolls(PhysdWorld *world) {
    add_prop(world, prop_floor());
    add_prop(world, prop_tilted(prop_typed(prop_cube(0.6, -0.3, 0.0), PHYSD_STATIC), 0.4));
    Doll doll = doll_figure();
    PhysdBodyId id = add_doll(world, &doll, 0.0, 1.3, 0.0);
    play_sway(world, id);
    command_ragdoll(world, id, PHYSD_RAGDOLL_LOOSE, 0.0f);
    kick_doll(world, id, 0, 2, vec3(3.0f, 0.0f, 1.0f));
}

static void recover(PhysdWorld *world) {
    if (physd_world_tick(world) == 60) {
        command_ragdoll(world, physd_world_rig_body(world, 0), PHYSD_RAGDOLL_RECOVERING, 0.5f);
    }
}

const GoldenScene golden_spring_bones = {"spring_bones", 100, build_springs, NULL};
const GoldenScene golden_hair = {"hair", 100, build_chains, NULL};
const GoldenScene golden_ragdolls = {"ragdolls", 100, build_ragdolls, recover};
