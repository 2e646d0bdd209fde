// A chain of blocks, each filled from its front.
#include "protocol/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// A small call fits the first block, and later ones double up to the largest.
enum { FIRST_BLOCK_BYTES = 960, LARGEST_BLOCK_BYTES = 1 << 18 };

struct ArenaBlock {
    ArenaBlock *previous;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

struct ArenaCleanup {
    ArenaCleanup *previous;
    void (*release)(void *);
    void *resource;
};

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    if (size > 0 && count > SIZE_MAX / 4 / size) {
        return NULL;
    }
    size_t bytes = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaBlock *block = arena->blocks;
    if (!block || bytes > block->capacity - block->used) {
        size_t usual = block ? 2 * block->capacity : FIRST_BLOCK_BYTES;
        usual = usual < LARGEST_BLOCK_BYTES ? usual : LARGEST_BLOCK_BYTES;
        size_t capacity = bytes > usual ? bytes : usual;
        block = malloc(sizeof *block + capacity);
        if (!block) {
            return NULL;
        }
        *block = (ArenaBlock){.previous = arena->blocks, .capacity = capacity};
        arena->blocks = block;
    }
    block->used += bytes;
    return memset(block->bytes + block->used - bytes, 0, bytes);
}

bool arena_defer(Arena *arena, void (*release)(void *), void *resource) {
    ArenaCleanup *cleanup = arena_alloc(arena, 1, sizeof *cleanup);
    if (!cleanup) {
        release(resource);
        return false;
    }
    *cleanup = (ArenaCleanup){arena->cleanups, release, resource};
    arena->cleanups = cleanup;
    return true;
}

void arena_free(Arena *arena) {
    for (ArenaCleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->previous) {
        cleanup->release(cleanup->resource);
    }
    for (ArenaBlock *block = arena->blocks; block;) {
        ArenaBlock *previous = block->previous;
        free(block);
        block = previous;
    }
    *arena = (Arena){0};
}
