// The `characters` scene on Jolt's CharacterVirtual, with physd's slope limit, step, snap and jump. They have
// no inner body and do not look for each other, which spares Jolt work that physd does.
#include "tools/bench/jolt_peer.h"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>

#include "server/bench/characters.h"

using namespace JPH;

constexpr float SLOPE_DEGREES = 50.0f;
constexpr float STEP_HEIGHT = 0.3f, GROUND_SNAP = 0.35f, JUMP_HEIGHT = 0.9f; // m

namespace {

struct Characters : Actors {
    std::vector<Ref<CharacterVirtual>> characters;
    CharacterVirtual::ExtendedUpdateSettings update;

    void direct(BenchWorld &world, uint32_t tick) override {
        const float seconds = 1.0f / BENCH_TICK_RATE;
        Vec3 gravity = world.system.GetGravity();
        for (uint32_t i = 0; i < characters.size(); i++) {
            CharacterVirtual &character = *characters[i];
            float rise = character.GetLinearVelocity().GetY();
            if (character.GetGroundState() == CharacterBase::EGroundState::OnGround && rise <= 0.0f) {
                rise = bench_character_jumps(i, tick) ? sqrt(2.0f * gravity.Length() * JUMP_HEIGHT) : 0.0f;
            }
            PhysdVec3 move = bench_character_move(i, tick);
            character.SetLinearVelocity(Vec3(move.x, rise, move.z) + gravity * seconds);
            character.ExtendedUpdate(seconds, gravity, update,
                                     world.system.GetDefaultBroadPhaseLayerFilter(MOVING),
                                     world.system.GetDefaultLayerFilter(MOVING), {}, {}, world.temporary);
        }
    }

    RMat44 transform(uint32_t actor) const override {
        return characters[actor]->GetWorldTransform();
    }
};

} // namespace

std::unique_ptr<Actors> characters_create(BenchWorld &world, BenchScene scene) {
    auto actors = std::make_unique<Characters>();
    actors->update.mWalkStairsStepUp = Vec3(0.0f, STEP_HEIGHT, 0.0f);
    actors->update.mStickToFloorStepDown = Vec3(0.0f, -GROUND_SNAP, 0.0f);
    CharacterVirtualSettings settings;
    settings.mShape =
        new CapsuleShape(0.5f * BENCH_CHARACTER_HEIGHT - BENCH_CHARACTER_RADIUS, BENCH_CHARACTER_RADIUS);
    settings.mMaxSlopeAngle = DegreesToRadians(SLOPE_DEGREES);
    for (uint32_t i = 0; i < scene.size; i++) {
        RVec3 position = to_jolt(bench_actor_start(scene, i, BENCH_CHARACTER_START));
        actors->characters.push_back(
            new CharacterVirtual(&settings, position, Quat::sIdentity(), &world.system));
    }
    return actors;
}
