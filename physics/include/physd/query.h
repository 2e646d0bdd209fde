// Rays and other questions about space. They see every edit at once and change nothing.
#ifndef PHYSD_QUERY_H
#define PHYSD_QUERY_H

#include "physd/base.h"
#include "physd/collider.h"

// Triggers, colliders that cannot collide and disabled bodies are always passed through.
typedef struct PhysdFilter {
    uint32_t mask; // a collider is seen if its group shares a bit with this
    const PhysdBodyId *exclude;
    uint32_t exclude_count;
} PhysdFilter;

typedef struct PhysdRay {
    PhysdPoint origin;
    PhysdPoint direction; // of any length above zero
    double max_distance;
} PhysdRay;

typedef struct PhysdHit {
    PhysdBodyId body;
    uint32_t collider; // index among the body's
    double distance;
    PhysdPoint point;
    PhysdVec3 normal;
} PhysdHit;

// Writes the nearest `capacity` hits, one for each collider, nearest first, and returns how many. A ray that
// starts inside a solid hits it at distance 0. `filter` may be NULL.
uint32_t physd_raycast(const PhysdWorld *world, const PhysdRay *ray, const PhysdFilter *filter,
                       PhysdHit *hits, uint32_t capacity);

#endif
