// The benchmark scenes, described for no engine in particular so that physd and its peer run the same ones.
// Bodies and rays are made one at a time, so that a scene adds nothing to the peak memory.
#ifndef SERVER_BENCH_SCENES_H
#define SERVER_BENCH_SCENES_H

#include "physd/query.h"

#define BENCH_TICK_RATE 60
#define BENCH_FRICTION 0.5f
#define BENCH_MASS 1.0f // kg, of every dynamic body

#define BENCH_HULL_POINTS 16
#define BENCH_GROUND_CELLS 100 // along each side
#define BENCH_GROUND_VERTICES ((BENCH_GROUND_CELLS + 1) * (BENCH_GROUND_CELLS + 1))
#define BENCH_GROUND_TRIANGLES (2 * BENCH_GROUND_CELLS * BENCH_GROUND_CELLS)
#define BENCH_CHAIN_LINKS 25

typedef enum BenchKind {
    BENCH_FALL,
    BENCH_STATIC,
    BENCH_PYRAMID,
    BENCH_HEAP,
    BENCH_MIXED,
    BENCH_CHAINS,
    BENCH_CARS,
    BENCH_CHARACTERS,
    BENCH_FIGURE,
    BENCH_RESTING_FIGURE,
    BENCH_RAYS,
    BENCH_FORK,
    BENCH_KIND_COUNT,
} BenchKind;

typedef struct BenchKindInfo {
    const char *name;
    const char *size_meaning;
    uint32_t default_size, max_size;
    bool sleep;
    bool actors; // its one body is the terrain, and each engine adds `size` actors of its own after that
} BenchKindInfo;

extern const BenchKindInfo bench_kinds[BENCH_KIND_COUNT];

typedef struct BenchScene {
    BenchKind kind;
    uint32_t size;
} BenchScene;

typedef enum BenchShapeId {
    BENCH_FLOOR,
    BENCH_WIDE_FLOOR,
    BENCH_CUBE,
    BENCH_SPHERE,
    BENCH_CAPSULE,
    BENCH_LINK,
    BENCH_HULL,    // of bench_hull_points
    BENCH_GROUND,  // an exact mesh, of bench_ground
    BENCH_TERRAIN, // another, of rolling hills
    BENCH_SHAPE_COUNT,
} BenchShapeId;

// Without their geometry, which each engine builds.
extern const PhysdShape bench_shapes[BENCH_SHAPE_COUNT];

void bench_hull_points(PhysdVec3 points[BENCH_HULL_POINTS]);
void bench_ground(BenchShapeId shape, PhysdVec3 vertices[BENCH_GROUND_VERTICES],
                  uint32_t corners[3 * BENCH_GROUND_TRIANGLES]);

typedef struct BenchBody {
    BenchShapeId shape;
    bool dynamic;
    PhysdPoint position;
    PhysdQuat rotation;
} BenchBody;

uint32_t bench_body_count(BenchScene scene);
BenchBody bench_body(BenchScene scene, uint32_t index);

// In `chains`, every body hangs by a ball joint at the lower end of its own Y axis: the first of a chain
// from the world, the rest from the body before. Jointed bodies do not collide.
PhysdPoint bench_link_anchor(uint32_t index);

// Where an actor starts: on a grid, `height` above the terrain. There is room for BENCH_MAX_ACTORS.
#define BENCH_MAX_ACTORS 900
PhysdPoint bench_actor_start(BenchScene scene, uint32_t actor, double height);

// Within a few centimetres of the mesh.
double bench_terrain_height(double x, double z);

PhysdRay bench_ray(bool downward, uint32_t index);

#endif
