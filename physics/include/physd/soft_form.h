// A soft body as it stands, in terms that belong to no solver: its elements, and how they are deformed.
#ifndef PHYSD_SOFT_FORM_H
#define PHYSD_SOFT_FORM_H

#include "physd/soft_surface.h"

#define PHYSD_MAX_SOFT_PARTICLES (4 * PHYSD_MAX_SOFT_CELLS) // as when every cell is torn loose

// Of an edge, the stretch that has stayed, as a share of its length. Of the fold about an edge, the bend that
// has stayed, as 2 sin(angle / 2).
typedef struct PhysdEdgeDent {
    uint32_t particles[2];
    float amount;
} PhysdEdgeDent;

// The strain that has stayed in a cell, along the body's axes as it was built.
typedef struct PhysdCellDent {
    uint32_t cell;
    float xx, xy, xz, yy, yz, zz;
} PhysdCellDent;

typedef struct PhysdCarriedVertex {
    uint32_t particles[4];
    float weights[4];
} PhysdCarriedVertex;

typedef struct PhysdList {
    void *items;
    uint32_t count;
} PhysdList;

// Given as PhysdSoftDef.form, it is built in place of the definition's shape.
typedef struct PhysdSoftForm {
    float particle_radius, spacing; // m
    bool torn, piece;

    // By particle. Places are in the body's frame. Those from `positions` on may be empty.
    PhysdList rest;       // PhysdVec3: as built
    PhysdList shares;     // float: of the volume, m^3, or of a cloth's area, m^2
    PhysdList positions;  // PhysdVec3: now
    PhysdList velocities; // PhysdVec3: along world axes, beyond what the body's own two velocities give it
    PhysdList settled;    // PhysdVec3: where it would rest with its dents

    // A solid has cells, and a sheet has faces.
    PhysdList cells; // uint32_t[4], with (p1 - p0) x (p2 - p0) . (p3 - p0) > 0 at rest
    PhysdList faces; // uint32_t[3], counter-clockwise from outside

    PhysdList cell_dents;             // PhysdCellDent
    PhysdList edge_dents, fold_dents; // PhysdEdgeDent

    PhysdList carried_vertices; // PhysdCarriedVertex
    PhysdList carried_faces;    // uint32_t[3]
    PhysdCageReport cage;
} PhysdSoftForm;

// One block, which the caller frees. NULL when memory runs out.
PhysdSoftForm *physd_soft_form(const PhysdWorld *world, PhysdBodyId id);

// Whether its definition alone builds it as it stands, to within rounding.
bool physd_soft_is_as_built(const PhysdWorld *world, PhysdBodyId id);

#endif
