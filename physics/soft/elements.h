// The constraint solver's passes over a body's elements. Each substep applies the elastic forces as they
// stand, then sweeps once to take off what those forces would lose over the substep (linearly implicit Euler,
// by Gauss-Seidel). The sweep does nothing to a body at rest, so it stands where its material says.
#ifndef PHYSICS_SOFT_ELEMENTS_H
#define PHYSICS_SOFT_ELEMENTS_H

#include "physics/base/isa.h"
#include "physics/soft/soft.h"

typedef struct ElementWork {
    PhysdWorld *world;
    SoftRun *run;
    Soft *soft;
    Particle *particles; // followed by a spare one
    float seconds;
    bool settling; // the particles are the `settled` shape, which is sought as quickly as can be
} ElementWork;

typedef enum ElementPass {
    ELEMENTS_LOAD,
    ELEMENTS_PUSH, // elastic forces and plastic flow
    ELEMENTS_SWEEP,
    ELEMENTS_STORE,
} ElementPass;

typedef void ElementPassRunner(const ElementWork *work, ElementPass pass);
ISA_DECLARE(ElementPassRunner, elements_pass);

static inline void elements_pass(const ElementWork *work, ElementPass pass) {
    ISA_CHOOSE(elements_pass, work->world->runtime.isa)(work, pass);
}

// Young's modulus of its cells. Those of a generated solid stand for its skin too, as their mass does.
static inline float soft_modulus(const Soft *soft) {
    bool skinned = soft->def.shape != PHYSD_SOFT_MESH && soft->cells.count > 0 && soft->rest_volume > 0.0f;
    return soft->def.stiffness * (skinned ? float_clamp(soft->share / soft->rest_volume, 0.5f, 2.0f) : 1.0f);
}

// Of the box around the body as it was built, skin included.
static inline Vec3 soft_sides(const Soft *soft) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        bounds = bounds_include(bounds, soft->particles.items[i].rest);
    }
    return vec3_scale(bounds_half(bounds_grow(bounds, soft->facts.radius)), 2.0f);
}

// Colours records that start with a SoftElement. `taken` is room for a number for each particle.
void elements_color(const RawArray *elements, size_t size, uint64_t *taken, uint32_t particle_count);

// 2 sin(angle / 2), positive when the faces close toward their fronts.
static inline float fold_bend(Vec3 p0, Vec3 p1, Vec3 p2, Vec3 p3) {
    Vec3 edge = vec3_sub(p1, p0);
    Vec3 wing = vec3_sub(p3, p0);
    Vec3 first = vec3_normalize_or(vec3_cross(edge, vec3_sub(p2, p0)), vec3_splat(0.0f));
    Vec3 second = vec3_normalize_or(vec3_cross(wing, edge), vec3_splat(0.0f));
    float size = vec3_length(vec3_sub(first, second));
    return vec3_dot(first, wing) < 0.0f ? -size : size;
}

#endif
