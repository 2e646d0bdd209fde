// Open addressing with linear probing, at most half full.
#include "physics/base/lookup.h"

#include <string.h>

#define FIRST_SLOT_COUNT 16

static void place(Lookup *lookup, LookupSlot entry) {
    uint32_t mask = lookup->slots.count - 1;
    uint32_t at = entry.hash & mask;
    while (lookup->slots.items[at].index != NONE) {
        at = (at + 1) & mask;
    }
    lookup->slots.items[at] = entry;
}

static void double_slots(Escape *escape, Lookup *lookup) {
    Lookup larger = {.used = lookup->used};
    uint64_t count = lookup->slots.count > 0 ? 2 * (uint64_t)lookup->slots.count : FIRST_SLOT_COUNT;
    memset(raw_array_resize(escape, &larger.slots.raw, sizeof(LookupSlot), count), 0xff,
           count * sizeof(LookupSlot));
    for (uint32_t i = 0; i < lookup->slots.count; i++) {
        if (lookup->slots.items[i].index != NONE) {
            place(&larger, lookup->slots.items[i]);
        }
    }
    raw_array_release(&lookup->slots.raw, NULL);
    *lookup = larger;
}

void lookup_insert(Escape *escape, Lookup *lookup, uint64_t hash, uint32_t index) {
    if (2 * (lookup->used + 1) > lookup->slots.count) {
        double_slots(escape, lookup);
    }
    place(lookup, (LookupSlot){(uint32_t)hash, index});
    lookup->used++;
}

void lookup_remove(Lookup *lookup, uint64_t hash, uint32_t index) {
    LookupSlot *slots = lookup->slots.items;
    uint32_t mask = lookup->slots.count - 1;
    uint32_t hole = (uint32_t)hash & mask;
    while (slots[hole].index != index) {
        hole = (hole + 1) & mask;
    }
    // Later entries of the run move back into the hole, unless that would put them before their home.
    for (uint32_t at = (hole + 1) & mask; slots[at].index != NONE; at = (at + 1) & mask) {
        if (((at - slots[at].hash) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole].index = NONE;
    lookup->used--;
}

uint32_t lookup_next(const Lookup *lookup, uint64_t hash, uint32_t *probe) {
    while (*probe < lookup->slots.count) {
        LookupSlot slot = lookup->slots.items[((uint32_t)hash + (*probe)++) & (lookup->slots.count - 1)];
        if (slot.index == NONE || slot.hash == (uint32_t)hash) {
            return slot.index;
        }
    }
    return NONE;
}
