// Opening a body between its parts, and making bodies of the pieces that come loose.
#ifndef PHYSICS_SOFT_SPLIT_H
#define PHYSICS_SOFT_SPLIT_H

#include "physd/observe.h"
#include "physics/soft/topology.h"

// Two parts that share a side.
typedef struct Border {
    uint32_t parts[2];
    uint32_t particles[3]; // of the side; an edge repeats its last
} Border;

typedef struct Opening {
    PhysdTearKind kind;
    bool (*breaks)(const Soft *soft, const Border *border, const void *context);
    const void *context;
    const uint32_t *marks; // by particle: only those not NONE may split. NULL: any on a broken side
} Opening;

// A particle splits into one for each set of its parts that unbroken sides still join. Fails only for a
// limit, and then has changed nothing.
bool soft_open(PhysdWorld *world, uint32_t body, const Opening *opening, PhysdTearReport *report,
               PhysdError *error);

// What soft_open found, for building pieces. A corner is a part's number times its corners, plus 0, 1, 2
// or 3.
typedef struct Split {
    Soft whole;               // the body before; its arrays are only borrowed
    uint32_t *corners;        // sets: those of one become one particle
    uint32_t *pieces;         // by part: the piece that it goes to, with 0 for the body itself
    uint32_t *cluster_pieces; // likewise, by cluster
} Split;

// Fills an empty Soft.
void split_build_piece(PhysdWorld *world, const Split *split, uint32_t number, Soft *piece);

#endif
