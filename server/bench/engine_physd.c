// Builds the benchmark scenes in a physd world, and steps and queries it.
#include "server/bench/engine_physd.h"

#include "physd/body.h"
#include "physd/geometry.h"
#include "physd/joint.h"

#include <stdio.h>
#include <stdlib.h>

#define BODY_BATCH 1024 // definitions held at once
#define HIT_BATCH 256

static const BenchActors *const actors_of[BENCH_KIND_COUNT] = {
    [BENCH_CARS] = &bench_cars,
    [BENCH_CHARACTERS] = &bench_characters,
    [BENCH_FIGURE] = &bench_figure,
    [BENCH_RESTING_FIGURE] = &bench_resting_figure,
};

struct BenchWorld {
    BenchScene scene;
    PhysdWorld *world;
    uint64_t hash;
    uint64_t stage_nanoseconds[PHYSD_STAGE_COUNT];
};

static bool report(const PhysdError *error) {
    fprintf(stderr, "bench: %s%s%s\n", error->field, error->field[0] ? ": " : "", error->message);
    return false;
}

static PhysdGeometry *geometry_create(BenchShapeId shape, PhysdError *error) {
    PhysdShapeKind kind = bench_shapes[shape].kind;
    PhysdVec3 points[BENCH_GROUND_VERTICES];
    uint32_t corners[3 * BENCH_GROUND_TRIANGLES];
    PhysdPoint vertices[BENCH_GROUND_VERTICES];
    PhysdGeometrySource source = {.kind = kind, .vertices = vertices, .vertex_count = BENCH_HULL_POINTS};
    if (kind == PHYSD_HULL) {
        bench_hull_points(points);
    } else {
        bench_ground(shape, points, corners);
        source.vertex_count = BENCH_GROUND_VERTICES;
        source.indices = corners;
        source.triangle_count = BENCH_GROUND_TRIANGLES;
        source.fit = PHYSD_FIT_EXACT;
    }
    for (uint32_t i = 0; i < source.vertex_count; i++) {
        vertices[i] = (PhysdPoint){points[i].x, points[i].y, points[i].z};
    }
    return physd_geometry_create(NULL, &source, error);
}

// Builds the collider's geometry when a scene first uses it.
static bool body_define(BenchBody body, PhysdCollider *colliders, PhysdBodyDef *def, PhysdError *error) {
    *def = physd_body_default();
    def->type = body.dynamic ? PHYSD_DYNAMIC : PHYSD_STATIC;
    def->position = body.position;
    def->rotation = body.rotation;
    def->mass = body.dynamic ? BENCH_MASS : 0.0f;
    def->colliders = &colliders[body.shape];
    def->collider_count = 1;
    PhysdShape *shape = &colliders[body.shape].shape;
    if ((shape->kind == PHYSD_HULL || shape->kind == PHYSD_MESH) && !shape->geometry) {
        shape->geometry = geometry_create(body.shape, error);
        return shape->geometry != NULL;
    }
    return true;
}

static bool bodies_add(PhysdWorld *world, BenchScene scene, PhysdError *error) {
    PhysdCollider colliders[BENCH_SHAPE_COUNT];
    for (int i = 0; i < BENCH_SHAPE_COUNT; i++) {
        colliders[i] = physd_collider_default();
        colliders[i].shape = bench_shapes[i];
        colliders[i].friction_static = colliders[i].friction_kinetic = BENCH_FRICTION;
    }
    PhysdBodyDef defs[BODY_BATCH];
    uint32_t count = bench_body_count(scene);
    bool added = true;
    for (uint32_t i = 0; i < count && added; i++) {
        uint32_t held = i % BODY_BATCH + 1;
        added = body_define(bench_body(scene, i), colliders, &defs[held - 1], error);
        if (added && (held == BODY_BATCH || i == count - 1)) {
            added = physd_bodies_add(world, defs, held, NULL, error);
        }
    }
    for (int i = 0; i < BENCH_SHAPE_COUNT; i++) {
        physd_geometry_release(colliders[i].shape.geometry);
    }
    return added;
}

static bool chains_join(PhysdWorld *world, BenchScene scene, PhysdError *error) {
    for (uint32_t i = 0; i < bench_body_count(scene); i++) {
        PhysdJointDef def = physd_joint_default(PHYSD_JOINT_BALL);
        def.a = physd_body_from(world, i);
        def.b = i % BENCH_CHAIN_LINKS ? physd_body_from(world, i - 1) : (PhysdBodyId){0};
        physd_joint_place(world, &def, bench_link_anchor(i), (PhysdQuat){.w = 1.0f});
        if (!physd_joints_add(world, &def, 1, NULL, error)) {
            return false;
        }
    }
    return true;
}

static BenchWorld *world_wrap(PhysdWorld *world, BenchScene scene) {
    BenchWorld *bench = world ? malloc(sizeof *bench) : NULL;
    if (!bench) {
        fputs("bench: out of memory\n", stderr);
        physd_world_destroy(world);
        return NULL;
    }
    *bench = (BenchWorld){.scene = scene, .world = world};
    return bench;
}

static BenchWorld *world_create(BenchScene scene, const void *context) {
    const BenchPhysdOptions *options = context;
    PhysdSettings settings = physd_settings_default();
    settings.free_fall = !options->no_free_fall;
    settings.adaptive = !options->no_adaptive;
    settings.tick_rate = BENCH_TICK_RATE;
    settings.sleep = bench_kinds[scene.kind].sleep;
    PhysdError error;
    PhysdWorld *world = physd_world_create(&settings, &options->runtime, &error);
    if (!world || !bodies_add(world, scene, &error) ||
        (scene.kind == BENCH_CHAINS && !chains_join(world, scene, &error)) ||
        (actors_of[scene.kind] && !actors_of[scene.kind]->add(world, scene, &error))) {
        report(&error);
        physd_world_destroy(world);
        return NULL;
    }
    return world_wrap(world, scene);
}

static void world_destroy(BenchWorld *bench) {
    physd_world_destroy(bench->world);
    free(bench);
}

static BenchWorld *world_copy(const BenchWorld *bench) {
    return world_wrap(physd_world_copy(bench->world), bench->scene);
}

static bool world_step(BenchWorld *bench) {
    PhysdError error;
    const BenchActors *actors = actors_of[bench->scene.kind];
    uint32_t tick = (uint32_t)physd_world_tick(bench->world);
    if ((actors && actors->direct && !actors->direct(bench->world, bench->scene, tick, &error)) ||
        !physd_world_step(bench->world, &error)) {
        return report(&error);
    }
    bench->hash = physd_world_hash(bench->world);
    PhysdStepCost cost = physd_world_step_cost(bench->world);
    for (int stage = 0; stage < PHYSD_STAGE_COUNT; stage++) {
        bench->stage_nanoseconds[stage] += cost.stage_nanoseconds[stage];
    }
    return true;
}

static BenchPose world_pose(const BenchWorld *bench, uint32_t body) {
    PhysdBodyDef def = physd_body_get(bench->world, physd_body_from(bench->world, body));
    return (BenchPose){def.position, def.rotation};
}

static uint32_t world_awake_count(const BenchWorld *bench) {
    return physd_world_awake_count(bench->world);
}

static void world_cast(const BenchWorld *bench, const PhysdRay *rays, uint32_t count, double *distances) {
    PhysdHit hits[HIT_BATCH];
    for (uint32_t first = 0; first < count; first += HIT_BATCH) {
        uint32_t size = count - first < HIT_BATCH ? count - first : HIT_BATCH;
        physd_raycast_batch(bench->world, rays + first, size, NULL, hits);
        for (uint32_t i = 0; i < size; i++) {
            distances[first + i] = hits[i].distance;
        }
    }
}

static const char *world_stage(const BenchWorld *bench, uint32_t stage, double *milliseconds) {
    if (stage >= PHYSD_STAGE_COUNT) {
        return NULL;
    }
    *milliseconds = (double)bench->stage_nanoseconds[stage] * 1e-6;
    return physd_stage_name((PhysdStage)stage);
}

BenchEngine bench_physd_engine(const BenchPhysdOptions *options) {
    return (BenchEngine){
        .options = options,
        .create = world_create,
        .destroy = world_destroy,
        .copy = world_copy,
        .step = world_step,
        .pose = world_pose,
        .awake_count = world_awake_count,
        .cast = world_cast,
        .stage = options->runtime.clock ? world_stage : NULL,
    };
}
