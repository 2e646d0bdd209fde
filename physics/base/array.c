// The storage behind arrays: a reference count, then the items.
#include "physics/base/array.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define CACHE_LINE 64
#define SMALLEST_CAPACITY 8

typedef struct Block {
    _Alignas(CACHE_LINE) atomic_uint references;
    size_t bytes;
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

size_t raw_array_bytes(const RawArray *array) {
    return array->items != NULL ? block_of(array)->bytes : 0;
}

void raw_array_release(RawArray *array, void (*finish)(const RawArray *array)) {
    if (array->items != NULL && atomic_fetch_sub(&block_of(array)->references, 1) == 1) {
        if (finish != NULL) {
            finish(array);
        }
        free(block_of(array));
    }
    *array = (RawArray){0};
}

RawArray raw_array_move(Escape *escape, RawArray *array, size_t item_size, uint64_t capacity) {
    size_t bytes = sizeof(Block) + (capacity * item_size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    Block *block = capacity < NONE ? aligned_alloc(CACHE_LINE, bytes) : NULL;
    if (block == NULL) {
        escape_now(escape);
    }
    atomic_init(&block->references, 1);
    block->bytes = bytes;
    RawArray old = *array;
    *array = (RawArray){block + 1, old.count, (uint32_t)capacity};
    if (old.count > 0) {
        memcpy(array->items, old.items, old.count * item_size);
    }
    return old;
}

void raw_array_grow(Escape *escape, RawArray *array, size_t item_size, uint64_t wanted) {
    uint64_t roomy = (uint64_t)array->capacity + array->capacity / 2 + SMALLEST_CAPACITY;
    RawArray old = raw_array_move(escape, array, item_size, wanted > roomy ? wanted : roomy);
    raw_array_release(&old, NULL);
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
