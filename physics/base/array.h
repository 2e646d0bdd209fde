// Growable arrays whose storage can be shared between copies of a world until one of them writes.
#ifndef PHYSICS_BASE_ARRAY_H
#define PHYSICS_BASE_ARRAY_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An index that refers to nothing.
#define NONE UINT32_MAX

#define CACHE_LINE 64

// For a function that only prefetches, which gcc would otherwise drop as having no effect.
#define PREFETCHER static inline __attribute__((always_inline))

// Asks for memory that is about to be used.
PREFETCHER void prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE) {
        __builtin_prefetch((const char *)start + offset);
    }
}

// Where control goes when the system refuses memory, so that no caller has to check.
typedef struct Escape {
    jmp_buf target;
} Escape;

_Noreturn void escape_now(Escape *escape);

typedef struct RawArray {
    void *items;
    uint32_t count, capacity;
} RawArray;

// All zero is empty. Items are aligned to a cache line.
#define ARRAY(Type)                   \
    union {                           \
        RawArray raw;                 \
        struct {                      \
            Type *items;              \
            uint32_t count, capacity; \
        };                            \
    }

typedef ARRAY(uint32_t) IndexArray;

void raw_array_share(const RawArray *array);
bool raw_array_is_shared(const RawArray *array);

// Lets go of the storage. If nothing else shares it, `finish`, which may be NULL, sees the items first.
void raw_array_release(RawArray *array, void (*finish)(const RawArray *array));

// Moves the items to storage of their own, with room for `capacity`. Returns the old storage, to release.
RawArray raw_array_move(Escape *escape, RawArray *array, size_t item_size, uint64_t capacity);

void raw_array_grow(Escape *escape, RawArray *array, size_t item_size, uint64_t wanted);

// Gives a shared array storage of its own.
void raw_array_own(Escape *escape, RawArray *array, size_t item_size);

static inline void raw_array_reserve(Escape *escape, RawArray *array, size_t item_size, uint64_t wanted) {
    if (wanted > array->capacity) {
        raw_array_grow(escape, array, item_size, wanted);
    }
}

static inline void *raw_array_resize(Escape *escape, RawArray *array, size_t item_size, uint64_t count) {
    raw_array_reserve(escape, array, item_size, count);
    array->count = (uint32_t)count;
    return array->items;
}

static inline void *raw_array_push(Escape *escape, RawArray *array, size_t item_size) {
    raw_array_reserve(escape, array, item_size, (uint64_t)array->count + 1);
    return (char *)array->items + item_size * array->count++;
}

// These take a world, for its escape, and an ARRAY that is not shared. Growing moves the items.
#define array_reserve(world, array, wanted) \
    raw_array_reserve(&(world)->escape, &(array).raw, sizeof *(array).items, wanted)
#define array_resize(world, array, count)                                                               \
    ((__typeof__((array).items))raw_array_resize(&(world)->escape, &(array).raw, sizeof *(array).items, \
                                                 count))
#define array_push(world, array) \
    ((__typeof__((array).items))raw_array_push(&(world)->escape, &(array).raw, sizeof *(array).items))

#define array_own(world, array) raw_array_own(&(world)->escape, &(array).raw, sizeof *(array).items)

#define array_bytes(array) ((array).capacity * sizeof *(array).items)

// The index of an unused item: one from the IndexArray `spare`, or a new one at the end.
#define array_take(world, array, spare) \
    ((spare).count > 0 ? (spare).items[--(spare).count] : ((void)array_push(world, array), (array).count - 1))

// The order must be total, because qsort leaves ties to the C library.
#define array_sort(array, compare) raw_array_sort(&(array).raw, sizeof *(array).items, compare)
void raw_array_sort(RawArray *array, size_t item_size, int (*compare)(const void *, const void *));

static inline int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

// For arrays of uint32_t, and of anything that starts with a uint64_t key.
int compare_indices(const void *a, const void *b);
int compare_keys(const void *a, const void *b);

#endif
