// What the files of this folder share: finding a soft body, changing it, and measuring it.
#ifndef PHYSICS_SOFT_SOFT_H
#define PHYSICS_SOFT_SOFT_H

#include "physics/world/world.h"

// NULL for a rigid body. Adding or removing a soft body moves the others.
static inline Soft *world_soft(const PhysdWorld *world, uint32_t body) {
    uint32_t number = world_body(world, body)->soft;
    return number > 0 ? &world->state.softs.items[number - 1] : NULL;
}

// That the handle is live and names a soft body.
bool soft_check_id(const PhysdWorld *world, PhysdBodyId id, PhysdError *error);

bool soft_check_def(const PhysdSoftDef *def, PhysdError *error);

// Fills an empty Soft that has its `def`: the particles' `rest` and `share`, the elements' particles, the
// faces, what is carried, and the facts `radius`, `spacing` and `closed`. All else is left zero. On failure
// the caller releases it.
bool soft_generate(PhysdWorld *world, Soft *soft, const PhysdCollider *collider, PhysdError *error);

void soft_release(Soft *soft);

// An edit owns a soft body's arrays, changes them, and commits. Committing derives what is marked so, sorts
// the elements by colour, fits the body's motion to the particles, hashes it and wakes it.
Soft *soft_own(PhysdWorld *world, uint32_t body);
void soft_commit(PhysdWorld *world, uint32_t body);

// Makes a body like `body` of a piece whose arrays it takes over, with positions and `rest` still measured
// as the parent's are. Returns its index, or NONE with the piece released. `name` may be NULL.
uint32_t soft_split_off(PhysdWorld *world, uint32_t body, Soft *piece, const char *name, PhysdError *error);

// Lists a region's particles in the scratch's `soft.items`.
void soft_select(PhysdWorld *world, const Soft *soft, const PhysdRegion *region);

static inline float soft_particle_mass(const Soft *soft, uint32_t particle) {
    return soft->facts.density * soft->particles.items[particle].share;
}

static inline Vec3 soft_vertex_position(const Soft *soft, const SoftVertex *vertex) {
    Vec3 position = {0};
    for (int i = 0; i < 4; i++) {
        position = vec3_add_scaled(position, soft->particles.items[vertex->particles[i]].position,
                                   vertex->weights[i]);
    }
    return position;
}

// Whether the world meets its carried mesh rather than its faces.
static inline bool soft_shows_carried(const Soft *soft) {
    return soft->def.collide_with == PHYSD_SOFT_SURFACE && soft->carried_faces.count > 0;
}

// Whether finite elements answer for its cells. Its springs and folds are always constraints.
static inline bool soft_uses_fem(const Soft *soft) {
    return soft->def.solver == PHYSD_SOFT_FEM && soft->cells.count > 0;
}

// In N/m: a spring's own stiffness, or that of the strip of solid which an edge stands for.
static inline float soft_edge_stiffness(const Soft *soft) {
    return 0.5f * soft->def.stiffness * (soft->cells.count > 0 ? soft->facts.spacing : 1.0f);
}

#endif
