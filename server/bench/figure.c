// A rigged figure with hair, a cape, two spring bones and a belly of flesh, that walks round a circle.
#include "physd/body.h"
#include "physd/geometry.h"
#include "physd/rig.h"
#include "server/bench/engine_physd.h"

#include <math.h>
#include <stdlib.h>

#define CAPE_COLUMNS 12
#define CAPE_ROWS 16
#define STRIDE_SECONDS 1.0f
#define STRIDE_KEYS 8
#define WALK_SPEED 1.5 // m/s
#define WALK_TURN 0.5  // rad/s
#define SETTLING_TICKS 1200

enum { HIPS, CHEST, HEAD, BELLY, CAPE, ARM_L, ARM_R, LEG_L, LEG_R, EAR_L, EAR_R, HAIR, BONES = HAIR + 5 };

typedef struct Limb {
    const char *name, *parent;
    PhysdVec3 position;
    PhysdVec3 center, size; // of its box, if it has one
    float swing;            // about X in the walk, rad
} Limb;

// It faces +Z, with its feet at the origin.
static const Limb limbs[BONES] = {
    {"hips", NULL, {0.0f, 0.9f, 0.0f}, {0.0f, 0.1f, 0.0f}, {0.34f, 0.3f, 0.2f}, 0.03f},
    {"chest", "hips", {0.0f, 0.25f, 0.0f}, {0.0f, 0.16f, 0.0f}, {0.38f, 0.32f, 0.22f}, -0.06f},
    {"head", "chest", {0.0f, 0.35f, 0.0f}, {0.0f, 0.12f, 0.0f}, {0.22f, 0.24f, 0.22f}, 0.1f},
    {"belly", "hips", .position = {0.0f, 0.12f, 0.06f}},
    {"cape", "chest", .position = {0.0f, 0.3f, -0.13f}},
    {"armL", "chest", {0.21f, 0.28f, 0.0f}, {0.0f, -0.28f, 0.0f}, {0.1f, 0.6f, 0.1f}, 0.5f},
    {"armR", "chest", {-0.21f, 0.28f, 0.0f}, {0.0f, -0.28f, 0.0f}, {0.1f, 0.6f, 0.1f}, -0.5f},
    {"legL", "hips", {0.09f, -0.05f, 0.0f}, {0.0f, -0.42f, 0.0f}, {0.14f, 0.84f, 0.14f}, -0.5f},
    {"legR", "hips", {-0.09f, -0.05f, 0.0f}, {0.0f, -0.42f, 0.0f}, {0.14f, 0.84f, 0.14f}, 0.5f},
    {"earL", "head", .position = {0.13f, 0.2f, 0.0f}},
    {"earR", "head", .position = {-0.13f, 0.2f, 0.0f}},
    {"hair1", "head", .position = {0.0f, 0.2f, -0.17f}},
    {"hair2", "hair1", .position = {0.0f, -0.1f, 0.0f}},
    {"hair3", "hair2", .position = {0.0f, -0.1f, 0.0f}},
    {"hair4", "hair3", .position = {0.0f, -0.1f, 0.0f}},
    {"hair5", "hair4", .position = {0.0f, -0.1f, 0.0f}},
};

// These give a surface from two shares.
static PhysdPoint cape_point(double across, double down) {
    return (PhysdPoint){(across - 0.5) * (0.4 + 0.25 * down), -1.05 * down, -0.05 * down};
}

static PhysdPoint belly_point(double around, double down) {
    double ring = physd_sin(M_PI * down);
    return (PhysdPoint){0.17 * ring * physd_cos(2.0 * M_PI * around), 0.15 * physd_cos(M_PI * down),
                        0.06 - 0.12 * ring * physd_sin(2.0 * M_PI * around)};
}

static PhysdGeometry *grid_create(PhysdPoint (*surface)(double, double), uint32_t columns, uint32_t rows,
                                  PhysdError *error) {
    PhysdPoint *vertices = calloc((size_t)columns * rows, sizeof *vertices + 6 * sizeof(uint32_t));
    if (!vertices) {
        *error = (PhysdError){PHYSD_NO_MEMORY, .message = "out of memory"};
        return NULL;
    }
    uint32_t *indices = (uint32_t *)(vertices + (size_t)columns * rows), count = 0;
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t row = i / columns, column = i % columns;
        vertices[i] = surface(column / (columns - 1.0), row / (rows - 1.0));
        const uint32_t cell[6] = {i, i + columns, i + 1, i + 1, i + columns, i + columns + 1};
        for (int corner = 0; corner < 6 && row + 1 < rows && column + 1 < columns; corner++) {
            indices[count++] = cell[corner];
        }
    }
    PhysdGeometrySource source = {PHYSD_MESH, vertices,  columns * rows,
                                  indices,    count / 3, .fit = PHYSD_FIT_EXACT};
    PhysdGeometry *geometry = physd_geometry_create(NULL, &source, error);
    free(vertices);
    return geometry;
}

static PhysdRigPart part_on(PhysdRigPartKind kind, uint32_t preset, const char *const *bones,
                            uint32_t count) {
    PhysdRigPart part = physd_rig_part_default(kind, preset);
    part.name = bones[0];
    part.bones = (PhysdNames){bones, count};
    return part;
}

static bool rig_fit(PhysdWorld *world, PhysdBodyId id, PhysdGeometry *cape, PhysdGeometry *belly,
                    PhysdError *error) {
    PhysdBone bones[BONES];
    PhysdCollider geometry[BONES];
    const char *names[BONES];
    for (int i = 0; i < BONES; i++) {
        PhysdGeometry *mesh = i == CAPE ? cape : i == BELLY ? belly : NULL;
        geometry[i] = physd_collider_default();
        geometry[i].shape = (PhysdShape){mesh ? PHYSD_MESH : PHYSD_BOX, limbs[i].size, .geometry = mesh};
        geometry[i].position = limbs[i].center;
        names[i] = limbs[i].name;
        bones[i] = (PhysdBone){limbs[i].name,
                               limbs[i].parent,
                               {limbs[i].position, {.w = 1.0f}},
                               &geometry[i],
                               .geometry_count = mesh || limbs[i].size.x > 0.0f};
    }
    PhysdRigPart parts[] = {
        part_on(PHYSD_RIG_SPRING, 0, names + EAR_L, 1), part_on(PHYSD_RIG_SPRING, 0, names + EAR_R, 1),
        part_on(PHYSD_RIG_CHAIN, 0, names + HAIR, BONES - HAIR), part_on(PHYSD_RIG_CLOTH, 0, names + CAPE, 1),
        part_on(PHYSD_RIG_FLESH, 0, names + BELLY, 1)};
    PhysdRigDef def = physd_rig_default();
    def.bones = bones;
    def.bone_count = BONES;
    def.parts = parts;
    def.part_count = sizeof parts / sizeof *parts;
    return physd_rig_set(world, id, &def, error);
}

// The floor is body 0.
static PhysdBodyId figure_of(const PhysdWorld *world) {
    return physd_body_from(world, 1);
}

static bool figure_build(PhysdWorld *world, BenchScene scene, PhysdError *error) {
    PhysdBodyDef def = physd_body_default();
    def.type = PHYSD_KINEMATIC;
    def.collider_count = 0;
    uint32_t side = (uint32_t)ceil(sqrt(scene.size < 16 ? 16 : scene.size));
    PhysdGeometry *cape = grid_create(cape_point, CAPE_COLUMNS, CAPE_ROWS, error);
    PhysdGeometry *belly = cape ? grid_create(belly_point, side, side, error) : NULL;
    bool built = belly && physd_bodies_add(world, &def, 1, NULL, error) &&
                 rig_fit(world, figure_of(world), cape, belly, error);
    physd_geometry_release(cape);
    physd_geometry_release(belly);
    return built;
}

static bool walker_add(PhysdWorld *world, BenchScene scene, PhysdError *error) {
    PhysdBoneKey keys[BONES * STRIDE_KEYS];
    PhysdClip clip = {.duration = STRIDE_SECONDS, .loop = true, .keys = keys};
    for (uint32_t i = 0; i < BONES * STRIDE_KEYS; i++) {
        uint32_t bone = i / STRIDE_KEYS;
        float phase = (float)(i % STRIDE_KEYS) / STRIDE_KEYS;
        double angle = limbs[bone].swing * physd_sin(2.0 * M_PI * phase);
        PhysdFrame frame = {limbs[bone].position, physd_quat_from_axis_angle((PhysdPoint){.x = 1.0}, angle)};
        frame.position.y += bone == HIPS ? 0.02f * (float)physd_cos(4.0 * M_PI * phase) : 0.0f;
        keys[clip.key_count] = (PhysdBoneKey){bone, phase * STRIDE_SECONDS, frame};
        clip.key_count += limbs[bone].swing != 0.0f;
    }
    return figure_build(world, scene, error) && physd_rig_set_clip(world, figure_of(world), &clip, error);
}

static bool walker_direct(PhysdWorld *world, BenchScene scene, uint32_t tick, PhysdError *error) {
    (void)scene;
    double heading = WALK_TURN * (tick + 1) / BENCH_TICK_RATE, radius = WALK_SPEED / WALK_TURN;
    PhysdPoint position = {radius * (1.0 - physd_cos(heading)), 0.0, radius * physd_sin(heading)};
    return physd_body_move_to(world, figure_of(world), position,
                              physd_quat_from_axis_angle((PhysdPoint){.y = 1.0}, heading), error);
}

static bool stander_add(PhysdWorld *world, BenchScene scene, PhysdError *error) {
    bool sound = figure_build(world, scene, error);
    for (int tick = 0; sound && tick < SETTLING_TICKS; tick++) {
        sound = physd_world_step(world, error);
    }
    return sound;
}

const BenchActors bench_figure = {walker_add, walker_direct};
const BenchActors bench_resting_figure = {.add = stander_add};
