// Candidate contact points that share a normal, and the choice of the four that stand for them.
#ifndef PHYSICS_COLLIDE_PATCH_H
#define PHYSICS_COLLIDE_PATCH_H

#include "physics/collide/collide.h"

#define PATCH_POINTS 32

typedef struct Patch {
    Vec3 normal;
    float size; // m; tolerances are relative to this
    uint32_t count;
    Vec3 points[PATCH_POINTS];
    float separations[PATCH_POINTS];
} Patch;

static inline void patch_start(Patch *patch, Vec3 normal, float size) {
    patch->normal = normal;
    patch->size = size;
    patch->count = 0;
}

// Makes room by keeping only the deepest point and those on the outline.
void patch_thin(Patch *patch);

static inline void patch_add(Patch *patch, Vec3 point, float separation) {
    if (patch->count == PATCH_POINTS) {
        patch_thin(patch);
    }
    patch->points[patch->count] = point;
    patch->separations[patch->count++] = separation;
}

// The least separation; infinite when there is no point.
static inline float patch_deepest(const Patch *patch) {
    float deepest = INFINITY;
    for (uint32_t i = 0; i < patch->count; i++) {
        deepest = float_min(patch->separations[i], deepest);
    }
    return deepest;
}

// Keeps the deepest point and those that span the most area with it. Points that nearly coincide become one.
void patch_reduce(const Patch *patch, Manifold *manifold);

static inline void manifold_add(Manifold *manifold, Vec3 point, float separation) {
    manifold->points[manifold->count] = point;
    manifold->separations[manifold->count++] = separation;
}

#endif
