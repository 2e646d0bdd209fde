// Rays and other questions about space. They see every edit at once and change nothing.
#ifndef PHYSD_QUERY_H
#define PHYSD_QUERY_H

#include "physd/base.h"
#include "physd/collider.h"

// Triggers, colliders that cannot collide and disabled bodies are always passed through.
typedef struct PhysdFilter {
    uint32_t mask; // a collider is seen if its group shares a bit with this, or if this is all bits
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

// Writes the nearest `capacity` hits, one for each collider, nearest first, and returns how many. Equal
// distances are ordered by body index, then collider. A ray that starts inside a solid hits it at distance 0,
// with the ray reversed as the normal. A ray with no direction, or that is not finite, hits nothing.
// Here and below, `filter` may be NULL.
uint32_t physd_raycast(const PhysdWorld *world, const PhysdRay *ray, const PhysdFilter *filter,
                       PhysdHit *hits, uint32_t capacity);

// Writes the first hit of each ray, and returns how many rays hit. A miss has distance -1 and no body.
uint32_t physd_raycast_batch(const PhysdWorld *world, const PhysdRay *rays, uint32_t count,
                             const PhysdFilter *filter, PhysdHit *hits);

// A solid that is placed in the world only to ask a question. It cannot be an exact mesh or a heightfield.
typedef struct PhysdProbe {
    PhysdShape shape;
    PhysdPoint position;
    PhysdQuat rotation;
} PhysdProbe;

typedef struct PhysdShapeCast {
    PhysdProbe probe;
    PhysdPoint direction; // of any length above zero
    double max_distance;
} PhysdShapeCast;

// Moves the probe without turning it, and writes hits as physd_raycast does. The distance is how far the
// probe has moved, the point is where the two touch, and the normal leaves the collider that is hit.
bool physd_shapecast(const PhysdWorld *world, const PhysdShapeCast *cast, const PhysdFilter *filter,
                     PhysdHit *hits, uint32_t capacity, uint32_t *count, PhysdError *error);

typedef struct PhysdOverlap {
    PhysdBodyId body;
    uint32_t collider;
} PhysdOverlap;

// Lists the colliders that the probe overlaps, by body index and then collider. The caller frees the list.
bool physd_overlap(const PhysdWorld *world, const PhysdProbe *probe, const PhysdFilter *filter,
                   PhysdOverlap **overlaps, uint32_t *count, PhysdError *error);

#endif
