// A hash table from hashes to indices, kept in one array. The caller tells apart indices with equal hashes.
#ifndef PHYSICS_BASE_LOOKUP_H
#define PHYSICS_BASE_LOOKUP_H

#include "physics/base/array.h"

typedef struct LookupSlot {
    uint32_t hash;
    uint32_t index; // NONE in an empty slot
} LookupSlot;

typedef struct Lookup {
    ARRAY(LookupSlot) slots; // a power of two of them
    uint32_t used;
} Lookup;

void lookup_insert(Escape *escape, Lookup *lookup, uint64_t hash, uint32_t index);

// The entry must be there.
void lookup_remove(Lookup *lookup, uint64_t hash, uint32_t index);

// The next index stored under `hash`, or NONE. `*probe` starts at 0.
uint32_t lookup_next(const Lookup *lookup, uint64_t hash, uint32_t *probe);

#endif
