// Characters and their scenery, for tests.
#ifndef TESTS_PHYSICS_CHARACTER_WALKERS_H
#define TESTS_PHYSICS_CHARACTER_WALKERS_H

#include "physd/character.h"
#include "physd/geometry.h"
#include "tests/physics/props.h"

#define HALF_HEIGHT 0.9
#define RADIUS 0.3
#define DEGREE (PI / 180.0)

static inline void set_character(PhysdWorld *world, PhysdBodyId id, const PhysdCharacterDef *def) {
    PhysdError error;
    must(physd_character_set(world, id, def, &error), &error);
}

// CONTROL(world, id, def.jump = true)
#define CONTROL(world, id, change)                               \
    do {                                                         \
        PhysdCharacterDef def = *physd_character_get(world, id); \
        (void)(change);                                          \
        set_character(world, id, &def);                          \
    } while (0)

// By the place of its soles.
static inline PhysdBodyId add_walker(PhysdWorld *world, double x, double y, double z, Vec3 move) {
    Prop prop = {physd_body_default(), physd_character_capsule(1.8f, 0.3f)};
    prop.body.position = (Point){x, y + HALF_HEIGHT, z};
    PhysdBodyId id = add_prop(world, prop_typed(prop, PHYSD_KINEMATIC));
    PhysdCharacterDef def = physd_character_default();
    def.move = move;
    set_character(world, id, &def);
    return id;
}

static inline double sole_of(const PhysdWorld *world, PhysdBodyId id) {
    return position_of(world, id).y - HALF_HEIGHT;
}

// From one X to another and from one height to another, and 4 m wide.
static inline Prop prop_block(double from, double to, double bottom, double top) {
    return prop_typed(prop_box(0.5 * (from + to), 0.5 * (bottom + top), 0.0,
                               vec3((float)(to - from), (float)(top - bottom), 4.0f)),
                      PHYSD_STATIC);
}

// It rises along X from the origin.
static inline Prop prop_ramp(double angle) {
    return prop_tilted(prop_block(-20.0, 20.0, -1.0, 0.0), angle);
}

static inline PhysdWorld *world_at_rate(double tick_rate, Vec3 gravity) {
    PhysdSettings settings = physd_settings_default();
    settings.tick_rate = tick_rate;
    settings.gravity = gravity;
    return world_on(physd_isa_best(), settings);
}

static inline PhysdBodyId add_scenery(PhysdWorld *world, PhysdGeometrySource source, Point position) {
    PhysdError error;
    PhysdShape shape = {.kind = source.kind, .geometry = physd_geometry_create(NULL, &source, &error)};
    must(shape.geometry != NULL, &error);
    PhysdBodyId id =
        add_prop(world, prop_typed(prop_of(shape, position.x, position.y, position.z), PHYSD_STATIC));
    physd_geometry_release(shape.geometry);
    return id;
}

enum { LAND_SAMPLES = 21, LAND_HEIGHTS = LAND_SAMPLES * LAND_SAMPLES };

// 20 m square, as a heightfield or as a mesh.
static inline PhysdBodyId add_land(PhysdWorld *world, PhysdShapeKind kind, const float heights[LAND_HEIGHTS],
                                   Point position) {
    Point vertices[LAND_HEIGHTS];
    uint32_t indices[6 * LAND_HEIGHTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < LAND_HEIGHTS; i++) {
        uint32_t row = i / LAND_SAMPLES, column = i % LAND_SAMPLES;
        vertices[i] = (Point){column - 10.0, heights[i], row - 10.0};
        const uint32_t corners[] = {0, LAND_SAMPLES, 1, 1, LAND_SAMPLES, LAND_SAMPLES + 1};
        for (int k = 0; k < 6 && row + 1 < LAND_SAMPLES && column + 1 < LAND_SAMPLES; k++) {
            indices[count++] = i + corners[k];
        }
    }
    return add_scenery(world,
                       (PhysdGeometrySource){kind, vertices, LAND_HEIGHTS, indices, count / 3,
                                             PHYSD_FIT_EXACT, heights, LAND_HEIGHTS, LAND_SAMPLES,
                                             LAND_SAMPLES, 20.0f, 20.0f},
                       position);
}

// Runs until the character is in a mode, and gives the ticks that took, or -1 after `limit`.
static inline int run_until_mode(PhysdWorld *world, PhysdBodyId id, PhysdCharacterMode mode, int limit) {
    for (int tick = 1; tick <= limit; tick++) {
        run_ticks(world, 1);
        if (physd_character_state(world, id).mode == mode) {
            return tick;
        }
    }
    return -1;
}

static inline PhysdWorld *world_with_floor(void) {
    PhysdWorld *world = world_plain();
    add_prop(world, prop_floor());
    return world;
}

#endif
