// Cloth on a bone: what is built from its mesh, and what moves.
#ifndef PHYSICS_RIG_CLOTH_H
#define PHYSICS_RIG_CLOTH_H

#include "physics/base/isa.h"
#include "physics/collide/float4.h"
#include "physics/rig/mesh.h"
#include "physics/rig/particle.h"

#define BATCH_LANES 16 // of the widest instruction set

// Edges or folds that share no particle, as in a soft sheet. Spare lanes name the particle after the last.
typedef struct ClothBatch {
    uint32_t particles[4][BATCH_LANES];
    uint32_t count;
    float rest[BATCH_LANES]; // the inverse of an edge's length, or a fold's bend
} ClothBatch;

typedef struct ClothBatches {
    ClothBatch *items;
    uint32_t count;
} ClothBatches;

// However few passes relax the edges, no particle gets further from a pinned one than the cloth between them
// is long (Kim, Chentanez and Müller, 2012).
typedef struct Tether {
    uint32_t pin;
    float length; // infinite where nothing leads to a pin
} Tether;

typedef struct Cloth {
    RigMesh mesh;
    uint32_t count, pinned; // of the particles, of which the pinned come first
    uint32_t *particles;    // by vertex; NONE for one that is in no triangle
    Vec3 *rest;             // by particle, in the bone's frame
    Tether *tethers;
    ClothBatches edges, folds;
} Cloth;

typedef struct ClothState {
    Frame frame; // the bone's, when it was last stepped
    RigParticle points[];
} ClothState;

bool cloth_build(RigModel *model, RigPart *part, PhysdError *error);
uint32_t cloth_step(RigStep *step, void *state);

// Undoes a share of each fold's error, and then of each edge's. A place ends in its inverse mass.
typedef void ClothProjector(const Cloth *cloth, Float4 *places, float bend, float stiffness);
ISA_DECLARE(ClothProjector, cloth_project);

#endif
