// Keeping the poses before a tick, and blending from them.
#include "protocol/world/drawn.h"

#include "protocol/host/host_state.h"
#include "protocol/world/world.h"

#include <math.h>

typedef struct EarlierPose {
    uint64_t until_tick; // the one that moved the body from here
    uint32_t generation;
    PhysdPoint position;
    PhysdQuat rotation;
} EarlierPose;

void drawn_keep(World *world) {
    if (world->role != WORLD_LIVE) {
        return;
    }
    const PhysdWorld *physics = world->physics;
    Buffer *poses = &world->drawn.poses;
    uint64_t next_tick = physd_world_tick(physics) + 1;
    for (uint32_t i = physd_world_awake_count(physics); i-- > 0;) {
        PhysdBodyId id = physd_world_awake_body(physics, i);
        if (!buffer_grow(poses, ((size_t)id.index + 1) * sizeof(EarlierPose))) {
            buffer_free(poses); // bodies are then drawn where they are
            return;
        }
        PhysdBodyDef def = physd_body_get(physics, id);
        ((EarlierPose *)poses->data)[id.index] =
            (EarlierPose){next_tick, id.generation, def.position, def.rotation};
    }
    world->drawn.alpha_held = world->mode == WORLD_PLAY ? 0 : 1;
}

double drawn_alpha(const World *world) {
    if (world->mode != WORLD_PLAY) {
        return world->drawn.poses.size > 0 ? world->drawn.alpha_held : 1;
    }
    uint64_t now = host_now(world->host);
    uint64_t left = world->next_tick_at > now ? world->next_tick_at - now : 0;
    double alpha = 1 - (double)left / (double)world_tick_interval(world);
    return fmax(alpha, world->drawn.alpha_held);
}

// A normalised blend, the short way round. Over one tick it is close to turning at a constant rate.
static PhysdQuat blend_rotations(PhysdQuat a, PhysdQuat b, double alpha) {
    double dot = (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z + (double)a.w * b.w;
    double of_a = dot < 0 ? alpha - 1 : 1 - alpha;
    double x = of_a * a.x + alpha * b.x;
    double y = of_a * a.y + alpha * b.y;
    double z = of_a * a.z + alpha * b.z;
    double w = of_a * a.w + alpha * b.w;
    double length = sqrt(x * x + y * y + z * z + w * w);
    return (PhysdQuat){(float)(x / length), (float)(y / length), (float)(z / length), (float)(w / length)};
}

bool drawn_blend(const World *world, PhysdBodyId id, double alpha, PhysdBodyDef *def) {
    const Buffer *poses = &world->drawn.poses;
    if (id.index >= poses->size / sizeof(EarlierPose)) {
        return false;
    }
    const EarlierPose *earlier = (const EarlierPose *)poses->data + id.index;
    if (earlier->generation != id.generation || earlier->until_tick != physd_world_tick(world->physics) ||
        !physd_body_state(world->physics, id).in_island) {
        return false;
    }
    if (alpha < 1) {
        PhysdPoint from = earlier->position, to = def->position;
        def->position = (PhysdPoint){from.x + alpha * (to.x - from.x), from.y + alpha * (to.y - from.y),
                                     from.z + alpha * (to.z - from.z)};
        def->rotation = blend_rotations(earlier->rotation, def->rotation, alpha);
    }
    return true;
}
