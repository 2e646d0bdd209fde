// Generates the benchmark scenes, which docs/benchmarks.md defines in words.
#include "server/bench/scenes.h"

#include <math.h>

#define STATIC_SCENE_MOVERS 100
#define LINK_LENGTH 0.5f  // m
#define CHAIN_HEIGHT 20.0 // m
#define GROUND_CELL 2.0f  // m
#define GROUND_BUMP 0.5   // m
#define GROUND_RIM 20.0f  // m; keeps what rolls from leaving the scene
#define TERRAIN_CELL 4.0f // m
#define ACTOR_FIELD 300.0 // m; the side of the square in which actors start
#define HULL_RADIUS 0.6   // m

// The largest sizes still fit on the floor, or within a world's limit on bodies.
const BenchKindInfo bench_kinds[BENCH_KIND_COUNT] = {
    [BENCH_FALL] = {"fall", "cubes", 10000, 600000, true, false},
    [BENCH_STATIC] = {"static", "static cubes", 100000, 1900000, true, false},
    [BENCH_PYRAMID] = {"pyramid", "cubes at the base", 40, 500, false, false},
    [BENCH_HEAP] = {"heap", "cubes", 5000, 100000, false, false},
    [BENCH_MIXED] = {"mixed", "bodies", 5000, 100000, false, false},
    [BENCH_CHAINS] = {"chains", "chains", 200, 10000, false, false},
    [BENCH_CARS] = {"cars", "cars", 100, BENCH_MAX_ACTORS, false, true},
    [BENCH_CHARACTERS] = {"characters", "characters", 100, BENCH_MAX_ACTORS, false, true},
    [BENCH_FIGURE] = {"figure", "vertices of flesh", 1000, 900000, true, false},
    [BENCH_RESTING_FIGURE] = {"resting_figure", "vertices of flesh", 1000, 900000, true, false},
    [BENCH_RAYS] = {"rays", "static cubes", 100000, 1900000, true, false},
    [BENCH_FORK] = {"fork", "cubes", 10000, 600000, true, false},
};

const PhysdShape bench_shapes[BENCH_SHAPE_COUNT] = {
    [BENCH_FLOOR] = {.kind = PHYSD_BOX, .size = {1000.0f, 1.0f, 1000.0f}},
    [BENCH_WIDE_FLOOR] = {.kind = PHYSD_BOX, .size = {2000.0f, 1.0f, 2000.0f}},
    [BENCH_CUBE] = {.kind = PHYSD_BOX, .size = {1.0f, 1.0f, 1.0f}},
    [BENCH_SPHERE] = {.kind = PHYSD_SPHERE, .radius = 0.5f},
    [BENCH_CAPSULE] = {.kind = PHYSD_CAPSULE, .radius = 0.3f, .height = 1.2f},
    [BENCH_LINK] = {.kind = PHYSD_CAPSULE, .radius = 0.1f, .height = LINK_LENGTH},
    [BENCH_HULL] = {.kind = PHYSD_HULL},
    [BENCH_GROUND] = {.kind = PHYSD_MESH},
    [BENCH_TERRAIN] = {.kind = PHYSD_MESH},
};

// From -1 to 1, by Knuth's linear congruential generator with its high bits folded down.
static double random_next(uint64_t *state) {
    for (int round = 0; round < 2; round++) {
        *state = *state * 6364136223846793005u + 1442695040888963407u;
        *state ^= *state >> 32;
    }
    return (double)(*state >> 11) * 0x1p-52 - 1.0;
}

static PhysdPoint random_on_sphere(uint64_t *state, double radius) {
    for (;;) {
        double x = random_next(state);
        double y = random_next(state);
        double z = random_next(state);
        double length = sqrt(x * x + y * y + z * z);
        if (length > 0.1 && length < 1.0) {
            return (PhysdPoint){x * radius / length, y * radius / length, z * radius / length};
        }
    }
}

void bench_hull_points(PhysdVec3 points[BENCH_HULL_POINTS]) {
    uint64_t state = 0;
    for (int i = 0; i < BENCH_HULL_POINTS; i++) {
        PhysdPoint point = random_on_sphere(&state, HULL_RADIUS);
        points[i] = (PhysdVec3){(float)point.x, (float)point.y, (float)point.z};
    }
}

// From -1 to 1 with a period of 1, in arcs of parabolas.
static double wave(double phase) {
    double part = 2.0 * (phase - floor(phase)) - 1.0;
    return 4.0 * part * (1.0 - fabs(part));
}

double bench_terrain_height(double x, double z) {
    return 1.5 * wave(x / 70.0) * wave(z / 90.0) + 0.25 * wave((x + 0.6 * z) / 29.0);
}

void bench_ground(BenchShapeId shape, PhysdVec3 vertices[BENCH_GROUND_VERTICES],
                  uint32_t corners[3 * BENCH_GROUND_TRIANGLES]) {
    const uint32_t side = BENCH_GROUND_CELLS + 1;
    const float pitch = shape == BENCH_TERRAIN ? TERRAIN_CELL : GROUND_CELL;
    const float middle = 0.5f * BENCH_GROUND_CELLS;
    uint64_t state = 0;
    for (uint32_t i = 0; i < BENCH_GROUND_VERTICES; i++) {
        uint32_t row = i / side, column = i % side;
        bool on_rim = row % BENCH_GROUND_CELLS == 0 || column % BENCH_GROUND_CELLS == 0;
        float x = ((float)column - middle) * pitch, z = ((float)row - middle) * pitch;
        double height = on_rim                   ? GROUND_RIM
                        : shape == BENCH_TERRAIN ? bench_terrain_height(x, z)
                                                 : 0.5 * GROUND_BUMP * (random_next(&state) - 1.0);
        vertices[i] = (PhysdVec3){x, (float)height, z};
        if (row < BENCH_GROUND_CELLS && column < BENCH_GROUND_CELLS) {
            const uint32_t cell[6] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
            for (int corner = 0; corner < 6; corner++) {
                *corners++ = cell[corner];
            }
        }
    }
}

static BenchBody upright(BenchShapeId shape, bool dynamic, PhysdPoint position) {
    return (BenchBody){shape, dynamic, position, {0.0f, 0.0f, 0.0f, 1.0f}};
}

static PhysdPoint grid_position(uint32_t i, uint32_t count, double pitch, double height) {
    uint32_t side = (uint32_t)ceil(sqrt(count));
    uint32_t row = i / side;
    return (PhysdPoint){(row - 0.5 * side) * pitch, height, (i % side - 0.5 * side) * pitch};
}

static double drop_height(uint32_t i) {
    return 5.0 + 1.1 * (i % 20);
}

static BenchBody static_scene_body(uint32_t i, uint32_t count) {
    if (i < count) {
        return upright(BENCH_CUBE, false, grid_position(i, count, 3.0, 20.0 + 3.0 * (i % 7)));
    }
    return upright(BENCH_CUBE, true,
                   grid_position(i - count, STATIC_SCENE_MOVERS, 1.2, drop_height(i - count)));
}

static PhysdPoint pyramid_position(uint32_t i, uint32_t base) {
    uint32_t row = 0;
    for (; i >= base - row; row++) {
        i -= base - row;
    }
    return (PhysdPoint){i - 0.5 * (base - row - 1), row + 0.5, 0.0};
}

static PhysdPoint heap_position(uint32_t i) {
    uint32_t layer = i / 100, row = i / 10 % 10;
    uint64_t state = i;
    double x = 1.8 * (i % 10 - 4.5) + 0.375 * random_next(&state);
    double z = 1.8 * (row - 4.5) + 0.375 * random_next(&state);
    return (PhysdPoint){x, 1.0 + 1.5 * layer, z};
}

PhysdPoint bench_link_anchor(uint32_t index) {
    uint32_t chain = index / BENCH_CHAIN_LINKS;
    return (PhysdPoint){LINK_LENGTH * (index % BENCH_CHAIN_LINKS), CHAIN_HEIGHT, chain};
}

static BenchBody link_body(uint32_t index) {
    const PhysdQuat y_to_x = {0.0f, 0.0f, -(float)M_SQRT1_2, (float)M_SQRT1_2};
    PhysdPoint position = bench_link_anchor(index);
    position.x += 0.5 * LINK_LENGTH;
    return (BenchBody){BENCH_LINK, true, position, y_to_x};
}

PhysdPoint bench_actor_start(BenchScene scene, uint32_t actor, double height) {
    PhysdPoint place = grid_position(actor, scene.size, ACTOR_FIELD / ceil(sqrt(scene.size)), 0.0);
    place.y = bench_terrain_height(place.x, place.z) + height;
    return place;
}

uint32_t bench_body_count(BenchScene scene) {
    if (bench_kinds[scene.kind].actors) {
        return 1;
    }
    switch (scene.kind) {
    case BENCH_STATIC:
    case BENCH_RAYS:
        return 1 + scene.size + STATIC_SCENE_MOVERS;
    case BENCH_FIGURE:
    case BENCH_RESTING_FIGURE:
        return 1;
    case BENCH_PYRAMID:
        return 1 + scene.size * (scene.size + 1) / 2;
    case BENCH_CHAINS:
        return scene.size * BENCH_CHAIN_LINKS;
    default:
        return 1 + scene.size;
    }
}

BenchBody bench_body(BenchScene scene, uint32_t index) {
    static const BenchShapeId in_turn[] = {BENCH_SPHERE, BENCH_CAPSULE, BENCH_HULL};
    const PhysdPoint below = {0.0, -0.5, 0.0};
    uint32_t i = index - 1; // the floor comes first
    if (bench_kinds[scene.kind].actors) {
        return upright(BENCH_TERRAIN, false, (PhysdPoint){0});
    }
    switch (scene.kind) {
    case BENCH_CHAINS:
        return link_body(index);
    case BENCH_STATIC:
    case BENCH_RAYS:
        return index ? static_scene_body(i, scene.size) : upright(BENCH_WIDE_FLOOR, false, below);
    case BENCH_MIXED:
        return index ? upright(in_turn[i % 3], true, heap_position(i))
                     : upright(BENCH_GROUND, false, (PhysdPoint){0});
    default:
        break;
    }
    if (index == 0) {
        return upright(BENCH_FLOOR, false, below);
    }
    if (scene.kind == BENCH_PYRAMID) {
        return upright(BENCH_CUBE, true, pyramid_position(i, scene.size));
    }
    return upright(BENCH_CUBE, true,
                   scene.kind == BENCH_HEAP ? heap_position(i)
                                            : grid_position(i, scene.size, 1.2, drop_height(i)));
}

PhysdRay bench_ray(bool downward, uint32_t index) {
    uint64_t state = index;
    PhysdRay ray = {.origin.y = 50.0, .direction = {0.0, -1.0, 0.0}, .max_distance = 100.0};
    ray.origin.x = 470.0 * random_next(&state);
    ray.origin.z = 470.0 * random_next(&state);
    if (!downward) {
        ray.origin.y = 21.5 + 3.0 * (index % 6);
        ray.direction = random_on_sphere(&state, 1.0);
    }
    return ray;
}
