// Building small rigs for tests.
#ifndef TESTS_PHYSICS_RIG_DOLLS_H
#define TESTS_PHYSICS_RIG_DOLLS_H

#include "physd/rig.h"
#include "tests/physics/props.h"

enum { DOLL_BONES = 12, DOLL_PARTS = 4, DOLL_COLLIDERS = 4 };

static const char *const doll_names[DOLL_BONES] = {"root", "b1", "b2", "b3", "b4",  "b5",
                                                   "b6",   "b7", "b8", "b9", "b10", "b11"};

// Its bones have those names, and it starts with the root alone.
typedef struct Doll {
    PhysdBone bones[DOLL_BONES];
    PhysdRigPart parts[DOLL_PARTS];
    PhysdRigCollider colliders[DOLL_COLLIDERS];
    uint32_t bone_count, part_count, collider_count;
} Doll;

static inline Doll doll_bare(void) {
    return (Doll){.bones = {{.name = doll_names[0], .rest.rotation = QUAT_IDENTITY}}, .bone_count = 1};
}

// Adds bones that each hang from the one before, and returns the first.
static inline uint32_t doll_limb(Doll *doll, uint32_t parent, uint32_t count, Vec3 offset) {
    for (uint32_t i = 0; i < count; i++) {
        doll->bones[doll->bone_count] = (PhysdBone){.name = doll_names[doll->bone_count],
                                                    .parent = doll_names[parent],
                                                    .rest = {offset, QUAT_IDENTITY}};
        parent = doll->bone_count++;
    }
    return doll->bone_count - count;
}

static inline PhysdRigPart *doll_part(Doll *doll, PhysdRigPartKind kind, uint32_t first, uint32_t count) {
    PhysdRigPart *part = &doll->parts[doll->part_count++];
    *part = physd_rig_part_default(kind, 0);
    part->name = doll_names[first];
    part->bones = (PhysdNames){doll_names + first, count};
    return part;
}

// A chain from the root, of bones 1 to `count`.
static inline Doll doll_chain(uint32_t count, Vec3 offset) {
    Doll doll = doll_bare();
    doll_part(&doll, PHYSD_RIG_CHAIN, doll_limb(&doll, 0, count, offset), count);
    return doll;
}

// The root is the hip, 0.9 m above the feet. Bone 2 is the head.
static inline Doll doll_figure(void) {
    Doll doll = doll_bare();
    doll_limb(&doll, 0, 2, vec3(0.0f, 0.3f, 0.0f));
    for (int side = -1; side <= 1; side += 2) {
        doll_limb(&doll, 1, 2, vec3(0.25f * (float)side, -0.05f, 0.0f));
        doll_limb(&doll, 0, 2, vec3(0.11f * (float)side, -0.4f, 0.0f));
    }
    doll_part(&doll, PHYSD_RIG_RAGDOLL, 0, doll.bone_count);
    return doll;
}

static inline void doll_set(PhysdWorld *world, PhysdBodyId id, const Doll *doll) {
    PhysdRigDef def = physd_rig_default();
    def.bones = doll->bones;
    def.bone_count = doll->bone_count;
    def.parts = doll->parts;
    def.part_count = doll->part_count;
    def.colliders = doll->colliders;
    def.collider_count = doll->collider_count;
    PhysdError error;
    must(physd_rig_set(world, id, &def, &error), &error);
}

// On a kinematic body with no collider.
static inline PhysdBodyId add_doll(PhysdWorld *world, const Doll *doll, double x, double y, double z) {
    PhysdBodyDef def = physd_body_default();
    def.type = PHYSD_KINEMATIC;
    def.position = (Point){x, y, z};
    PhysdBodyId id = add_body(world, &def);
    doll_set(world, id, doll);
    return id;
}

static inline void kick_doll(PhysdWorld *world, PhysdBodyId id, uint32_t part, uint32_t bone, Vec3 velocity) {
    PhysdError error;
    must(physd_rig_kick(world, id, part, bone, velocity, &error), &error);
}

static inline void command_ragdoll(PhysdWorld *world, PhysdBodyId id, PhysdRagdollMode mode, float amount) {
    PhysdError error;
    must(physd_rig_set_ragdoll(world, id, mode, amount, &error), &error);
}

static inline Point bone_at(const PhysdWorld *world, PhysdBodyId id, uint32_t bone) {
    return physd_rig_bone_state(world, id, bone).position;
}

static inline Point tip_at(const PhysdWorld *world, PhysdBodyId id, uint32_t part) {
    return physd_rig_part_state(world, id, part).tip;
}

// SET_SETTINGS(world, settings.rigs.budget = 10)
#define SET_SETTINGS(world, change)                                         \
    do {                                                                    \
        PhysdSettings settings = physd_world_settings(world);               \
        PhysdError error_;                                                  \
        (void)(change);                                                     \
        must(physd_world_set_settings(world, &settings, &error_), &error_); \
    } while (0)

#endif
