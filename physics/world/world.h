// The world as the library sees it, and the one door through which it is changed.
#ifndef PHYSICS_WORLD_WORLD_H
#define PHYSICS_WORLD_WORLD_H

#include "physd/body.h"
#include "physics/world/scratch.h"
#include "physics/world/state.h"

struct PhysdWorld {
    State state;
    PhysdRuntime runtime;
    Scratch scratch;
    PhysdStepCost cost;
    PhysdListener *listener;
    void *listener_context;
    Escape escape;
    bool broken;
};

typedef void WorldStage(PhysdWorld *world);

// A tick or an edit. If it returns false it has set the error, and has changed nothing.
typedef bool WorldChange(PhysdWorld *world, const void *arguments, PhysdError *error);

// Makes the moving arrays writable, runs the change, then brings the trees up to date and reports events.
bool world_change(PhysdWorld *world, WorldChange *change, const void *arguments, PhysdError *error);

// A change calls these before it writes to the other arrays. They move the items.
void world_own_definitions(PhysdWorld *world);
void world_own_joints(PhysdWorld *world);
void world_own_fixed_tree(PhysdWorld *world);

// How many bytes are left of the memory budget, and whether `bytes` more fit.
size_t world_room(const PhysdWorld *world);
bool world_check_room(const PhysdWorld *world, size_t bytes, PhysdError *error);

static inline float world_tick_seconds(const PhysdWorld *world) {
    return (float)(1.0 / world->state.settings.tick_rate);
}

static inline Body *world_body(const PhysdWorld *world, uint32_t body) {
    return &world->state.bodies.items[body];
}
static inline Motion *world_motion(const PhysdWorld *world, uint32_t motion) {
    return &world->state.motions.items[motion];
}
static inline Motion *world_awake_motion(const PhysdWorld *world, uint32_t place) {
    return world_motion(world, world->state.awake_motions.items[place]);
}
// How many items ahead of its use a loop asks for memory.
#define PREFETCH_AHEAD 8

// For a loop that is at `place` among the awake motions, and uses this part of each.
PREFETCHER void world_prefetch_motion(const PhysdWorld *world, uint32_t place, size_t offset, size_t size) {
    if (place + PREFETCH_AHEAD < world->state.awake_motions.count) {
        prefetch((const char *)world_awake_motion(world, place + PREFETCH_AHEAD) + offset, size);
    }
}

static inline Pair *world_pair(const PhysdWorld *world, uint32_t pair) {
    return &world->state.pairs.items[pair];
}
static inline Contact *world_contact(const PhysdWorld *world, uint32_t contact) {
    return &world->state.contacts.items[contact];
}

// NULL for a fixed body.
static inline Motion *world_body_motion(const PhysdWorld *world, uint32_t body) {
    uint32_t motion = world_body(world, body)->motion;
    return motion != NONE ? world_motion(world, motion) : NULL;
}

static inline PhysdBodyId world_body_id(const PhysdWorld *world, uint32_t body) {
    return (PhysdBodyId){body, world_body(world, body)->generation};
}

static inline const Pose *world_body_pose(const PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    return motion != NULL ? &motion->now.pose : &world_body(world, body)->pose;
}

// The centre of mass of a body that can move, and the origin of one that cannot.
static inline Point world_body_center(const PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    return motion != NULL ? point_offset(motion->now.pose.position, motion->center)
                          : world_body(world, body)->pose.position;
}

static inline const Compound *world_body_compound(const PhysdWorld *world, uint32_t body) {
    return world->state.assets.items[world_body(world, body)->compound].compound;
}

static inline Bounds world_body_bounds(const PhysdWorld *world, uint32_t body) {
    return bounds_transform(world_body_compound(world, body)->bounds, *world_body_pose(world, body));
}

// Between changes, the two trees hold every enabled body that has a collider: the fixed tree by body index,
// the moving tree by motion index.
static inline Tree world_tree(const WorldTree *tree) {
    return (Tree){(TreeHeader *)&tree->header, tree->nodes.items, tree->places.items};
}

// Visits, by body index and in no fixed order, the bodies of both trees whose leaves meet `bounds`.
void world_overlap(const PhysdWorld *world, Bounds bounds, TreeVisitor *visit, void *context);

#endif
