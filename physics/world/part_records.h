// How a world stores the parts of its bodies.
#ifndef PHYSICS_WORLD_PART_RECORDS_H
#define PHYSICS_WORLD_PART_RECORDS_H

#include "physics/base/array.h"

typedef enum PartKind {
    PART_VEHICLE,
    PART_CHARACTER,
    PART_DAMAGE,
    PART_LIQUID,
    PART_RIG,
    PART_KIND_COUNT
} PartKind;

typedef struct StoredPart {
    RawArray record; // of one item, which copies of a world share until one of them writes
    uint64_t hash;   // its share of the resting hash, and
    size_t bytes;    // of the parts' memory, when it was last accounted
    uint32_t body;
    uint8_t kind;
    bool written; // since then
} StoredPart;

typedef ARRAY(StoredPart) PartArray; // in the order of the bodies

typedef struct PartScratch {
    void *of_kind[PART_KIND_COUNT];
    IndexArray awake[PART_KIND_COUNT];
    IndexArray written[PART_KIND_COUNT];
} PartScratch;

#endif
