// Memory and other resources that live as long as one call, and go together. A zeroed arena is ready.
#ifndef PROTOCOL_BASE_ARENA_H
#define PROTOCOL_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct Arena {
    ArenaBlock *blocks;
    ArenaCleanup *cleanups;
    struct Imports *imports; // the files that have been imported into it
} Arena;

// Zeroed room for `count` items, or NULL when memory runs out.
void *arena_alloc(Arena *arena, size_t count, size_t size);

// Has `release(resource)` run when the arena is freed, latest first. If memory runs out it runs at once, and
// the result is false.
bool arena_defer(Arena *arena, void (*release)(void *), void *resource);

void arena_free(Arena *arena);

#endif
