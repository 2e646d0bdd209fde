// The storage behind arrays: a reference count, then the items.
#include "physics/base/array.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_CAPACITY 8

typedef struct Block {
    _Alignas(CACHE_LINE) atomic_uint references;
    size_t lead; // from the start of the allocation, which realloc does not align
} Block;

static Block *block_of(const RawArray *array) {
    return (Block *)array->items - 1;
}

_Noreturn void escape_now(Escape *escape) {
    longjmp(escape->target, 1);
}

void raw_array_share(const RawArray *array) {
    if (array->items != NULL) {
        atomic_fetch_add(&block_of(array)->references, 1);
    }
}

bool raw_array_is_shared(const RawArray *array) {
    return array->items != NULL && atomic_load(&block_of(array)->references) > 1;
}

void raw_array_release(RawArray *array, void (*finish)(const RawArray *array)) {
    if (array->items != NULL && atomic_fetch_sub(&block_of(array)->references, 1) == 1) {
        if (finish != NULL) {
            finish(array);
        }
        free((char *)block_of(array) - block_of(array)->lead);
    }
    *array = (RawArray){0};
}

// Resizes an allocation that has a block `lead` bytes in, with `kept` bytes that matter, and aligns it again.
static Block *reallocate(Escape *escape, char *start, size_t lead, size_t kept, size_t item_size,
                         uint64_t capacity) {
    size_t bytes = CACHE_LINE + sizeof(Block) + capacity * item_size;
    start = capacity < NONE ? realloc(start, bytes) : NULL;
    if (start == NULL) {
        escape_now(escape);
    }
    size_t aligned = (CACHE_LINE - (uintptr_t)start % CACHE_LINE) % CACHE_LINE;
    Block *block = (Block *)(start + aligned);
    if (aligned != lead) {
        memmove(block, start + lead, kept);
    }
    atomic_init(&block->references, 1);

    block->lead = aligned;
    return block;
}

RawArray raw_array_move(Escape *escape, RawArray *array, size_t item_size, uint64_t capacity) {
    RawArray old = *array;
    *array =
        (RawArray){reallocate(escape, NULL, 0, 0, item_size, capacity) + 1, old.count, (uint32_t)capacity};
    if (old.count > 0) {
        memcpy(array->items, old.items, old.count * item_size);
    }
    return old;
}

void raw_array_own(Escape *escape, RawArray *array, size_t item_size) {
    if (raw_array_is_shared(array)) {
        RawArray shared = raw_array_move(escape, array, item_size, array->count);
        raw_array_release(&shared, NULL);
    }
}

// In place where it can be, so that a large array is never held twice.
void raw_array_grow(Escape *escape, RawArray *array, size_t item_size, uint64_t wanted) {
    uint64_t roomy = (uint64_t)array->capacity + array->capacity / 2 + SMALLEST_CAPACITY;
    uint64_t capacity = wanted > roomy ? wanted : roomy;
    if (array->items == NULL) {
        raw_array_move(escape, array, item_size, capacity);
        return;
    }
    size_t lead = block_of(array)->lead;
    array->items = reallocate(escape, (char *)block_of(array) - lead, lead,
                              sizeof(Block) + array->count * item_size, item_size, capacity) +
                   1;
    array->capacity = (uint32_t)capacity;
}

void raw_array_sort(RawArray *array, size_t item_size, int (*compare)(const void *, const void *)) {
    if (array->count > 1) {
        qsort(array->items, array->count, item_size, compare);
    }
}

int compare_indices(const void *a, const void *b) {
    return compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

int compare_keys(const void *a, const void *b) {
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}
