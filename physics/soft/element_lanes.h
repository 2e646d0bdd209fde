// What every kind of element needs in lanes: its particles, and the limit on its stiffness.
#ifndef PHYSICS_SOFT_ELEMENT_LANES_H
#define PHYSICS_SOFT_ELEMENT_LANES_H

#include "physics/math/lane_vectors.h"
#include "physics/soft/elements.h"

// The most that an element's stiffness, times its particles' inverse mass and the squared substep, may be.
// One sweep cannot steady a stiffer one.
#define CELL_LIMIT 1.5f
#define SPRING_LIMIT 1.0f

#define EACH_CORNER(corner, count) \
    _Pragma("GCC unroll 4") for (int corner = 0; (corner) < (count); (corner)++)

// Elements of one colour. Lanes past `count` repeat the first element, on the spare particle.
typedef struct Batch {
    _Alignas(sizeof(Floats)) uint32_t particles[4][LANE_COUNT];
    uint32_t elements[LANE_COUNT];
    Mask used;
    uint32_t count;
} Batch;

// What a pass needs of the body's definition, and what it finds.
typedef struct Stuff {
    Particle *particles;
    float seconds;
    float viscous_seconds;            // for each way of the sweep
    float yield, creep, most_plastic; // `creep` is the share of the excess that sets in this pass
    Floats peak_squared;              // of the elastic strain
    Mask capped, flowed;
} Stuff;

LANES_INLINE Vec3s positions_gather(const Stuff *stuff, const Batch *batch, int corner) {
    return row_vector(lanes_gather(LANE_RECORDS(stuff->particles, batch->particles[corner]), 0));
}

// With the inverse mass last.
LANES_INLINE Row speeds_gather(const Stuff *stuff, const Batch *batch, int corner) {
    return lanes_gather(LANE_RECORDS(stuff->particles, batch->particles[corner]),
                        offsetof(Particle, velocity));
}

LANES_INLINE void speeds_push(const Stuff *stuff, const Batch *batch, int corner, Row speeds, Vec3s impulse) {
    lanes_scatter(LANE_RECORDS(stuff->particles, batch->particles[corner]), offsetof(Particle, velocity),
                  row_of(vec3s_add_scaled(row_vector(speeds), impulse, speeds.at[3]), speeds.at[3]));
}

LANES_INLINE Vec3s vec3s_opposing(const Vec3s v[3]) {
    return vec3s_negate(vec3s_add(vec3s_add(v[0], v[1]), v[2]));
}

// `response` is the acceleration of the strain for each unit of stress.
LANES_INLINE Floats stiffest_for(const Stuff *stuff, Floats response, float limit) {
    return limit * lanes_inverse_or_zero(response * (stuff->seconds * stuff->seconds));
}

LANES_INLINE void note_strain(Stuff *stuff, const Batch *batch, Floats squared) {
    stuff->peak_squared = lanes_max(lanes_where(batch->used, squared), stuff->peak_squared);
}

#endif
