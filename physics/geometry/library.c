// A locked hash table of the geometry that is in use. It holds no references.
#include "physics/geometry/library.h"

#include <pthread.h>
#include <stdlib.h>

#define FIRST_BUCKET_COUNT 64

struct PhysdGeometryLibrary {
    pthread_mutex_t lock;
    PhysdGeometry **buckets;
    size_t bucket_count; // a power of two
    size_t count;
    bool abandoned; // by its owner, so that the last entry to leave frees it
};

PhysdGeometryLibrary *physd_geometry_library_create(void) {
    PhysdGeometryLibrary *library = calloc(1, sizeof *library);
    PhysdGeometry **buckets = calloc(FIRST_BUCKET_COUNT, sizeof *buckets);
    if (library == NULL || buckets == NULL || pthread_mutex_init(&library->lock, NULL) != 0) {
        free(library);
        free(buckets);
        return NULL;
    }
    library->buckets = buckets;
    library->bucket_count = FIRST_BUCKET_COUNT;
    return library;
}

static void library_unlock_or_free(PhysdGeometryLibrary *library) {
    bool unused = library->abandoned && library->count == 0;
    pthread_mutex_unlock(&library->lock);
    if (unused) {
        pthread_mutex_destroy(&library->lock);
        free(library->buckets);
        free(library);
    }
}

void physd_geometry_library_destroy(PhysdGeometryLibrary *library) {
    if (library != NULL) {
        pthread_mutex_lock(&library->lock);
        library->abandoned = true;
        library_unlock_or_free(library);
    }
}

size_t physd_geometry_library_count(PhysdGeometryLibrary *library) {
    pthread_mutex_lock(&library->lock);
    size_t count = library->count;
    pthread_mutex_unlock(&library->lock);
    return count;
}

static PhysdGeometry **bucket_of(const PhysdGeometryLibrary *library, const PhysdGeometry *geometry) {
    return &library->buckets[geometry->hash[0] & (library->bucket_count - 1)];
}

static void bucket_push(PhysdGeometryLibrary *library, PhysdGeometry *geometry) {
    PhysdGeometry **bucket = bucket_of(library, geometry);
    geometry->next = *bucket;
    *bucket = geometry;
}

// Without the memory, the chains just get longer.
static void buckets_grow(PhysdGeometryLibrary *library) {
    PhysdGeometry **old = library->buckets;
    size_t old_count = library->bucket_count;
    PhysdGeometry **buckets = calloc(2 * old_count, sizeof *buckets);
    if (buckets == NULL) {
        return;
    }
    library->buckets = buckets;
    library->bucket_count = 2 * old_count;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i] != NULL) {
            PhysdGeometry *geometry = old[i];
            old[i] = geometry->next;
            bucket_push(library, geometry);
        }
    }
    free(old);
}

// Fails for geometry whose last user has let go, and is waiting for the lock to remove it.
static bool geometry_try_retain(PhysdGeometry *geometry) {
    unsigned references = atomic_load(&geometry->references);
    while (references != 0 &&
           !atomic_compare_exchange_weak(&geometry->references, &references, references + 1)) {
    }
    return references != 0;
}

static PhysdGeometry *find_locked(const PhysdGeometryLibrary *library, const PhysdGeometry *wanted) {
    for (PhysdGeometry *entry = *bucket_of(library, wanted); entry != NULL; entry = entry->next) {
        if (entry->hash[0] == wanted->hash[0] && entry->hash[1] == wanted->hash[1] &&
            geometry_try_retain(entry)) {
            return entry;
        }
    }
    return NULL;
}

PhysdGeometry *library_find(PhysdGeometryLibrary *library, const PhysdGeometry *wanted) {
    pthread_mutex_lock(&library->lock);
    PhysdGeometry *found = find_locked(library, wanted);
    pthread_mutex_unlock(&library->lock);
    return found;
}

PhysdGeometry *library_add(PhysdGeometryLibrary *library, PhysdGeometry *built) {
    pthread_mutex_lock(&library->lock);
    PhysdGeometry *listed = find_locked(library, built);
    if (listed == NULL) {
        if (++library->count > library->bucket_count) {
            buckets_grow(library);
        }
        built->library = library;
        bucket_push(library, built);
        listed = built;
    }
    pthread_mutex_unlock(&library->lock);
    return listed;
}

void library_remove(PhysdGeometry *geometry) {
    PhysdGeometryLibrary *library = geometry->library;
    pthread_mutex_lock(&library->lock);
    PhysdGeometry **link = bucket_of(library, geometry);
    while (*link != geometry) {
        link = &(*link)->next;
    }
    *link = geometry->next;
    library->count--;
    library_unlock_or_free(library);
}
