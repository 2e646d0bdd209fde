// The storage behind arrays: a reference count, then the items.
#include "physics/base/array.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SMALLEST_CAPACITY 8

// An array that grows past this many bytes gets pages of its own, which grow without a copy and leave no
// hole.
#define MAPPED_BYTES ((size_t)128 << 10)

typedef struct Block {
    _Alignas(CACHE_LINE) atomic_uint references;
    size_t lead;   // from the start of the allocation, which realloc does not align
    size_t mapped; // the size of its own pages; 0 on the heap
} Block;

static Block *block_of(const RawArray *array) {
    return (Block *)array->items - 1;
}

static void block_free(Block *block) {
    if (block->mapped > 0) {
        munmap(block, block->mapped);
    } else {
        free((char *)block - block->lead);
    }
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
        block_free(block_of(array));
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
    block->mapped = 0;
    return block;
}

static Block *remap(Escape *escape, Block *block, size_t kept, size_t bytes) {
    bool moves_in = block->mapped == 0;
    Block *pages = moves_in ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                            : mremap(block, block->mapped, bytes, MREMAP_MAYMOVE);
    if (pages == MAP_FAILED) {
        escape_now(escape);
    }
    if (moves_in) {
        memcpy(pages, block, kept);
        block_free(block);
    }
    pages->mapped = bytes;
    return pages;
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
    Block *block = block_of(array);
    size_t kept = sizeof(Block) + array->count * item_size;
    if (capacity >= NONE) {
        escape_now(escape);
    }
    block = capacity * item_size > MAPPED_BYTES
                ? remap(escape, block, kept, sizeof(Block) + capacity * item_size)
                : reallocate(escape, (char *)block - block->lead, block->lead, kept, item_size, capacity);
    array->items = block + 1;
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
