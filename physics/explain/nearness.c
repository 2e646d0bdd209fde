// The search widens step by step, so that two large compounds are not compared piece by piece.
#include "physics/explain/nearness.h"

#include "physics/contact/filter.h"
#include "physics/contact/pieces.h"
#include "physics/query/soft_skin.h"

#define FIRST_REACH 0.01 // m
#define REACH_GROWTH 1.5

typedef struct Measuring {
    PhysdIsa isa;
    Placed bodies[2];
    double reach;
    uint64_t pieces; // of the nearest so far
    Nearness *nearest;
} Measuring;

static bool measure_pieces(void *context, uint32_t piece_0, uint32_t piece_1) {
    Measuring *measuring = context;
    if (!pieces_collide(&measuring->bodies[0].compound->pieces[piece_0],
                        &measuring->bodies[1].compound->pieces[piece_1])) {
        return true;
    }
    Facing facing = pieces_facing(measuring->bodies, piece_0, piece_1);
    uint64_t pieces = (uint64_t)piece_0 << 32 | piece_1;
    Nearness nearness;
    Nearness *nearest = measuring->nearest;
    if (shapes_distance(facing.large, facing.small, &facing.small_in_large, measuring->reach, measuring->isa,
                        &nearness) &&
        (nearness.distance < nearest->distance ||
         (nearness.distance == nearest->distance && pieces < measuring->pieces))) {
        *nearest =
            (Nearness){.distance = nearness.distance, .normal = facing_normal(&facing, nearness.normal)};
        measuring->pieces = pieces;
    }
    return true;
}

bool bodies_distance(const PhysdWorld *world, uint32_t a, uint32_t b, double reach, Nearness *nearest) {
    if (world_body(world, a)->soft || world_body(world, b)->soft) {
        return soft_skin_distance(world, a, b, reach, nearest);
    }
    Measuring measuring = {
        world->runtime.isa, {body_placed(world, a), body_placed(world, b)}, 0.0, UINT64_MAX, nearest};
    *nearest = (Nearness){.distance = INFINITY};
    double limit = double_min(reach, 4.0 * PHYSD_MAX_COORDINATE);
    while (measuring.pieces == UINT64_MAX && measuring.reach < limit) {
        measuring.reach = double_min(double_max(measuring.reach * REACH_GROWTH, FIRST_REACH), limit);
        pieces_visit(measuring.bodies, vec3_splat(0.0f), (float)measuring.reach, measuring.isa,
                     measure_pieces, &measuring);
    }
    return measuring.pieces != UINT64_MAX;
}
