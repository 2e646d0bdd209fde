// The finite-element solver's working records.
#ifndef PHYSICS_SOFT_FEM_RECORDS_H
#define PHYSICS_SOFT_FEM_RECORDS_H

#include "physics/soft/fit.h"

// A brick, which is five cells that fill a box of the lattice; or a cell that is in no brick. Bit k of a
// brick's corner says that it is at the far end of axis k.
typedef struct FemElement {
    uint32_t particles[8];
    uint32_t cells[8]; // the one that has each corner; the middle cell has four of them
    uint32_t middle;
} FemElement;

// All that follows from a body's rest shape, material, pins and substep. It lies in the scratch's pools.
typedef struct FemSystem {
    uint64_t key;
    uint64_t used; // the scratch's `uses`, when it last was
    size_t bytes;
    Span bricks, tetrahedra; // of the elements
    uint32_t blocks;         // the rows of its factor, in blocks; 0 if it has none
    uint32_t factor;         // among the numbers
    uint32_t places;         // among the indices, by particle: its place in the factor's order
    uint32_t columns;        // likewise: where the velocities that impulses on it give are, or NONE
    uint32_t starts;         // among the indices: the factor's
} FemSystem;

typedef struct FemBody {
    float shear, bulk;      // 2 mu and lambda, Pa
    float seconds, viscous; // h, and h + damping
    bool pinned;
    bool stiff; // enough that a particle does not answer an impulse by itself
    uint32_t system;
    size_t lanes;     // in the scratch
    size_t vectors;   // likewise
    Bulk bulk_motion; // when the substep began
    Mat3 turn;        // of the body as a whole
    float bend;       // the most that an element is turned from that, rad
    float peak_strain;
    float most_stir; // that this substep may leave it with, m/s
    float kept;      // the share of the substep that stayed within that

    float growth;  // of its lengths, by inflation
    float squeeze; // the impulse that `preserve_volume` gives for each unit of the volume's rate
    float relief;  // 1 / (1 / squeeze + how fast the volume answers that impulse)

    Span touches;
    bool exact;           // the touches answer each other by the factor, and not by a bound
    uint32_t responses;   // in the scratch
    float local;          // the bound: the most that an elastic mode answers, as a share of a free particle
    Vec3 pushed, twisted; // the sum of the touches' impulses, and of their moments
} FemBody;

// A free particle of a finite-element body that some row acts on.
typedef struct FemTouch {
    uint32_t run, particle;
    Vec3 velocity; // that the gathered impulses gave it, when all were last measured
} FemTouch;

// A contact or a knot with such a body at one end or both.
typedef struct FemRow {
    SoftContact *contact; // or NULL
    SoftKnot *knot;
    const SoftRun *run; // that keeps its grip
    uint32_t key;
    uint32_t count, particles[SOFT_CONTACT_PARTICLES];
    float weights[SOFT_CONTACT_PARTICLES];
    RigidEnd rigid;
    Symmetric response, mass;
    float fade;             // the wanted speed that it gives up for each unit of impulse
    float most;             // the largest impulse that it may have
    Vec3 wanted;            // velocity
    Vec3 impulse, carried;  // now, and as much of it as the bodies have answered
    bool fading;            // it has not yet given all of that up
    bool holds;             // it neither slides nor parts
    Vec3 start, start_lack; // its impulse, and the velocity that it lacked, before a leap
    Vec3 velocity, lack, step, direction, answer; // of conjugate gradients
    float last_squared;                           // of the impulse of the substep before
} FemRow;

#endif
