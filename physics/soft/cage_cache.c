// Cages, kept with the geometry that they were made from, for any world and thread to copy.
#include "physics/base/error.h"
#include "physics/geometry/geometry.h"
#include "physics/soft/cage.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CAGE_ARRAYS(X)  \
    X(particles)        \
    X(cells)            \
    X(edges)            \
    X(faces)            \
    X(carried_vertices) \
    X(carried_faces)

// One block, which never changes once it is listed.
typedef struct KeptCage {
    Vec3 size;
    uint32_t resolution;
    float cell_size;
    SoftFacts facts;
#define X(array) uint32_t array;
    CAGE_ARRAYS(X)
#undef X
    char items[];
} KeptCage;

static bool cage_suits(const KeptCage *cage, const PhysdSoftDef *def) {
    return vec3_equal(cage->size, def->size) && cage->cell_size == def->cell_size &&
           (def->cell_size > 0.0f || cage->resolution == def->resolution);
}

static const char *items_take(PhysdWorld *world, RawArray *array, size_t size, uint32_t count,
                              const char *from) {
    memcpy(raw_array_resize(&world->escape, array, size, count), from, size * count);
    return from + size * count;
}

static char *items_put(const RawArray *array, size_t size, char *to) {
    memcpy(to, array->items, size * array->count);
    return to + size * array->count;
}

static void cage_unpack(PhysdWorld *world, Soft *soft, const KeptCage *cage) {
    const char *next = cage->items;
    soft->facts = cage->facts;
#define X(array) next = items_take(world, &soft->array.raw, sizeof *soft->array.items, cage->array, next);
    CAGE_ARRAYS(X)
#undef X
    (void)next;
}

// Also gives the cage its digest.
static KeptCage *cage_pack(PhysdWorld *world, Soft *soft) {
    size_t bytes = 0;
#define X(array) bytes += soft->array.count * sizeof *soft->array.items;
    CAGE_ARRAYS(X)
#undef X
    KeptCage *cage = malloc(sizeof *cage + bytes);
    if (cage == NULL) {
        escape_now(&world->escape);
    }
    char *next = cage->items;
#define X(array)                     \
    cage->array = soft->array.count; \
    next = items_put(&soft->array.raw, sizeof *soft->array.items, next);
    CAGE_ARRAYS(X)
#undef X
    uint64_t digest = XXH3_64bits(cage->items, (size_t)(next - cage->items));
    soft->facts.cage.digest[0] = (uint32_t)(digest >> 32);
    soft->facts.cage.digest[1] = (uint32_t)digest;
    cage->size = soft->def.size;
    cage->resolution = soft->def.resolution;
    cage->cell_size = soft->def.cell_size;
    cage->facts = soft->facts;
    return cage;
}

bool cage_generate(PhysdWorld *world, Soft *soft, const PhysdCollider *collider, PhysdError *error) {
    if (collider->shape.kind != PHYSD_MESH) {
        return error_set(error, PHYSD_INVALID, "soft.shape", "mesh needs the body's collider to be a mesh");
    }
    PhysdGeometry *geometry = collider->shape.geometry;
    for (int i = 0; i < KEPT_CAGES; i++) {
        const KeptCage *kept = atomic_load(&geometry->cages[i]);
        if (kept != NULL && cage_suits(kept, &soft->def)) {
            cage_unpack(world, soft, kept);
            soft->cage_cached = true;
            return true;
        }
    }
    if (!cage_build(world, soft, &geometry->source, error)) {
        return false;
    }
    KeptCage *cage = cage_pack(world, soft);
    for (int i = 0; i < KEPT_CAGES; i++) {
        void *empty = NULL;
        if (atomic_compare_exchange_strong(&geometry->cages[i], &empty, cage)) {
            return true;
        }
    }
    free(cage);
    return true;
}
