// What the files of this folder share: finding a soft body, changing it, and measuring it.
#ifndef PHYSICS_SOFT_SOFT_H
#define PHYSICS_SOFT_SOFT_H

#include "physics/world/world.h"

// A body with a particle further than this from its origin, in m, has flown apart.
#define MAX_PARTICLE_REACH 1e5f

// An edge of a mesh may have no length. Its strain is measured as if it had this share of the spacing.
#define SHORTEST_EDGE 0.05f

// NULL for a rigid body. Adding or removing a soft body moves the others.
static inline Soft *world_soft(const PhysdWorld *world, uint32_t body) {
    uint32_t number = world_body(world, body)->soft;
    return number > 0 ? &world->state.softs.items[number - 1] : NULL;
}

// That the handle is live and names a soft body.
bool soft_check_id(const PhysdWorld *world, PhysdBodyId id, PhysdError *error);

// All of a region that does not depend on a body.
bool soft_check_region(const PhysdRegion *region, PhysdError *error);
bool soft_check_particles(const Soft *soft, PhysdParticleList particles, const char *field,
                          PhysdError *error);

bool soft_check_def(const PhysdSoftDef *def, PhysdError *error);

// Fills an empty Soft that has its `def`: the particles' `rest` and `share`, the elements' particles, the
// faces, what is carried, and the facts `radius`, `spacing` and `closed`. All else is left zero. On failure
// the caller releases it.
bool soft_generate(PhysdWorld *world, Soft *soft, const PhysdCollider *collider, PhysdError *error);

void soft_release(Soft *soft);

// A copy that shares its arrays, for another world: so without its holds and clusters, which have handles.
Soft soft_share(const Soft *soft);

// An edit owns a soft body's arrays, changes them, and commits. Committing derives what is marked so, sorts
// the elements by colour, fits the body's motion to the particles, hashes it and wakes it.
Soft *soft_own(PhysdWorld *world, uint32_t body);
void soft_commit(PhysdWorld *world, uint32_t body);

// Makes a body like `body` of a piece whose arrays it takes over, with positions and `rest` still measured
// as the parent's are. Returns its index, or NONE with the piece released. `name` may be NULL.
uint32_t soft_split_off(PhysdWorld *world, uint32_t body, Soft *piece, const char *name, PhysdError *error);

// For an edit that moved no particle: hashes the body again, and wakes it.
void soft_note_edit(PhysdWorld *world, Soft *soft);

// The steps of those.
void soft_own_moving(PhysdWorld *world, Soft *soft);
void soft_derive(PhysdWorld *world, Soft *soft);
void soft_fit_motion(PhysdWorld *world, Soft *soft);
void soft_hash_shape(Soft *soft);
void soft_account(PhysdWorld *world, Soft *soft);
void soft_halt(Soft *soft);

// Bytes held. With `other`, only those that the two do not share.
size_t soft_memory(const Soft *soft, const Soft *other);

// What its faces enclose; 0 if they are open.
float soft_volume(const Soft *soft, bool at_rest);

static inline bool hold_is_pin(const SoftHold *hold) {
    return hold->def.body.generation == 0;
}
static inline bool hold_is_attached(const PhysdWorld *world, const SoftHold *hold) {
    return !hold_is_pin(hold) && world_body(world, hold->def.body.index)->enabled;
}

// Appends the ties of a hold, for the particles that have just been selected: to `anchors`, or with NULL to
// where they stand.
void hold_tie(PhysdWorld *world, Soft *soft, uint32_t index, const Vec3 *anchors);

// The body is about to stop holding them up.
void holds_wake_targets(PhysdWorld *world, const Soft *soft);

// Releases the attachments to a rigid body.
void holds_forget(PhysdWorld *world, uint32_t body);

// The middle of the particles of the hold whose first tie this is. Moves `tie` on past its ties.
Point soft_hold_center(const PhysdWorld *world, const Soft *soft, uint32_t *tie);

// What it handed the solver in the last tick that moved it.
static inline uint64_t soft_work(const Soft *soft) {
    uint64_t elements = soft->cells.count > 0 ? soft->cells.count : soft->edges.count;
    return (elements + soft->facts.contacts) * soft->facts.substeps;
}

// Contacts are made this far ahead of touching, in m.
static inline float soft_margin(const Soft *soft) {
    return float_min(0.02f, 0.2f * soft->facts.spacing);
}

// At 0.5 itself, nothing could change a cell's volume.
static inline float soft_poisson(const Soft *soft) {
    return float_min(soft->def.poisson, 0.495f);
}

// Lists a region's particles in the scratch's `soft.items`: as they stand, or as they were built.
void soft_select(PhysdWorld *world, const Soft *soft, const PhysdRegion *region);
void soft_select_built(PhysdWorld *world, const Soft *soft, const PhysdRegion *region);

PhysdRegion soft_region_around(const Soft *soft, PhysdParticleList particles);

// As a share of what tears it.
float soft_edge_load(const Soft *soft, const SoftEdge *edge);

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

// Whether the world meets its carried mesh rather than its faces. A tear leaves that mesh open.
static inline bool soft_shows_carried(const Soft *soft) {
    return soft->def.collide_with == PHYSD_SOFT_SURFACE && soft->carried_faces.count > 0 && !soft->facts.torn;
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
