// Reading a soft body's surface with no scratch, for questions that change nothing.
#ifndef PHYSICS_SOFT_SURFACE_H
#define PHYSICS_SOFT_SURFACE_H

#include "physics/soft/skin.h"

typedef struct Facet {
    Vec3 corners[3]; // from the body's origin
} Facet;

static inline uint32_t soft_facet_count(const Soft *soft) {
    return soft_shows_carried(soft) ? soft->carried_faces.count : soft->faces.count;
}

static inline __attribute__((always_inline)) Facet soft_facet(const Soft *soft, uint32_t face) {
    if (soft_shows_carried(soft)) {
        const uint32_t *at = soft->carried_faces.items[face].corners;
        const SoftVertex *vertices = soft->carried_vertices.items;
        return (Facet){{soft_vertex_position(soft, &vertices[at[0]]),
                        soft_vertex_position(soft, &vertices[at[1]]),
                        soft_vertex_position(soft, &vertices[at[2]])}};
    }
    const uint32_t *at = soft->faces.items[face].corners;
    const SoftParticle *particles = soft->particles.items;
    return (Facet){{particles[at[0]].position, particles[at[1]].position, particles[at[2]].position}};
}

static inline Bounds facet_bounds(const Facet *facet) {
    return bounds_include(bounds_include((Bounds){facet->corners[0], facet->corners[0]}, facet->corners[1]),
                          facet->corners[2]);
}

typedef struct Closest {
    uint32_t face;
    Vec3 shares, point;
    float distance; // skin apart
} Closest;

// The place on the faces that is nearest a point, if one is within `reach`; else the face is NONE.
Closest soft_closest(const Soft *soft, Vec3 point, float reach);

// Whether a closed surface winds around the point.
bool soft_encloses(const Soft *soft, Point point);

#endif
