// What a query sees.
#ifndef PHYSICS_QUERY_FILTER_H
#define PHYSICS_QUERY_FILTER_H

#include "physd/query.h"
#include "physics/world/world.h"

static inline bool filter_sees_body(const PhysdFilter *filter, PhysdBodyId body) {
    for (uint32_t i = 0; filter && i < filter->exclude_count; i++) {
        if (filter->exclude[i].index == body.index && filter->exclude[i].generation == body.generation) {
            return false;
        }
    }
    return true;
}

// A mask with every bit, like no filter, also sees a collider that is in no group.
static inline bool filter_sees_piece(const PhysdFilter *filter, const Piece *piece) {
    return piece_is_solid(piece) && (!filter || filter->mask == UINT32_MAX || (filter->mask & piece->group));
}

#endif
