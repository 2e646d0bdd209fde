// What a world stores about its soft bodies.
#ifndef PHYSICS_SOFT_RECORDS_H
#define PHYSICS_SOFT_RECORDS_H

#include "physd/soft_surface.h"
#include "physics/body/records.h"
#include "physics/solver/records.h"

// Floats alone, so that it is hashed and saved whole.
typedef struct SoftParticle {
    Vec3 position; // from the body's origin, along world axes
    float share;   // of the body's volume, m^3, or of a cloth's area, m^2; its mass is in proportion
    Vec3 velocity;
    Vec3 rest;              // as built, in the body's frame
    Vec3 settled, settling; // where it would rest with its dents, and how that place is still moving
} SoftParticle;

// Elements are sorted by colour, and those of one colour share no particle, so they fill lanes of any width.
// Each kind starts with this. A sheet's elements have fewer than four particles, and repeat the last.
typedef struct SoftElement {
    uint32_t particles[4];
    uint32_t color; // derived
} SoftElement;

// A tetrahedron, with (p1 - p0) x (p2 - p0) . (p3 - p0) > 0 at rest. Lanes fetch rows of four floats.
typedef struct SoftCell {
    SoftElement element;
    Quat rotation;     // from rest to the world, as last found
    Symmetric plastic; // the strain that has stayed, along rest axes
    float volume;      // derived, at rest
    Vec3 gradients[3]; // derived: of the shape functions of p1, p2 and p3, at rest
} SoftCell;

// An edge of a cell or a face, which is a spring in a sheet and in the volume model.
typedef struct SoftEdge {
    SoftElement element;
    float load;    // smoothed, as a share of what tears it
    float plastic; // the stretch that has stayed, as a share of its length
    float length;  // derived, at rest
} SoftEdge;

// Two faces of a sheet that resist bending about their edge: (p0, p1, p2) and (p1, p0, p3).
typedef struct SoftFold {
    SoftElement element;
    float plastic; // the bend that has stayed
    float bend;    // derived, at rest: 2 sin(angle / 2)
} SoftFold;

// Counter-clockwise from outside.
typedef struct SoftFace {
    uint32_t corners[3];
} SoftFace;

// A vertex of the mesh that a cage carries.
typedef struct SoftVertex {
    uint32_t particles[4];
    float weights[4];
} SoftVertex;

typedef struct SoftHold {
    PhysdSoftHold def;
    Pose seen;  // of an attachment's rigid body, when a tick last looked
    Vec3 force; // on that body
} SoftHold;

// One particle of a hold.
typedef struct SoftTie {
    uint32_t hold, particle;
    Vec3 anchor; // of an attachment, in its rigid body's frame
} SoftTie;

// A joint's end on a region.
typedef struct SoftCluster {
    uint32_t edge;    // twice the joint's index, plus the end
    Span particles;   // in the body's `clustered`
    Vec3 rest_center; // of those, from which the joint's anchor is measured
} SoftCluster;

// A force on one particle that lasts for some ticks.
typedef struct SoftLoad {
    uint32_t particle, ticks;
    Vec3 force;
} SoftLoad;

// What a contact or a knot of a finite-element body last carried, from which the next solve starts.
typedef struct SoftGrip {
    uint32_t key; // a hash of what it joins
    Vec3 force;
} SoftGrip;

// Plain four-byte numbers, so that they are hashed and saved whole.
typedef struct SoftFacts {
    float radius;          // of the skin around particles and faces, m
    float spacing;         // between neighbouring particles, m
    float density;         // kg for each unit of share
    uint32_t closed;       // 1 if the faces enclose a volume
    uint32_t torn;         // 1 once its elements are no longer those that its definition builds
    uint32_t formed;       // 1 if they were given, as a portable form
    uint32_t settle_ticks; // for which `settled` is still being sought
    uint32_t extra_substeps;
    float extra_hold;            // how much longer it keeps them without need, s
    uint32_t contacts, substeps; // of the last tick that moved it
    uint32_t tangled;            // likewise: its points that were being led back through a surface
    float peak_strain;           // likewise
    uint32_t piece;              // 1 if it was torn off another body
    uint32_t pieces_named;       // the number in the name of the last piece torn off it
    PhysdCageReport cage;
} SoftFacts;

// The part of a definition that is hashed and compared.
#define SOFT_DEF_BYTES (offsetof(PhysdSoftDef, self_contact) + sizeof(uint32_t))

// Each array is shared between copies of a world until one of them writes to it.
typedef struct Soft {
    PhysdSoftDef def;
    SoftFacts facts;
    uint32_t body;
    Kinematics seen; // its Motion's, when the particles last agreed with that

    // Derived.
    uint64_t shape_hash; // of what only edits change
    uint64_t hash;       // its part of the world's resting hash, awake or not
    size_t bytes;        // its part of the world's count
    float share, mass, rest_volume;
    float agitation; // the most that a particle's velocity differs from the mean, m/s
    Vec3 rest_center, gyration;
    bool cage_cached; // its cage was copied, not made

    ARRAY(SoftParticle) particles;
    ARRAY(SoftCell) cells;
    ARRAY(SoftEdge) edges;
    ARRAY(SoftFold) folds;
    ARRAY(SoftFace) faces; // the boundary of the cells, or the sheet
    ARRAY(SoftVertex) carried_vertices;
    ARRAY(SoftFace) carried_faces;
    ARRAY(SoftHold) holds;
    ARRAY(SoftTie) ties;         // sorted by hold, then by particle
    ARRAY(SoftCluster) clusters; // sorted by edge
    IndexArray clustered;
    ARRAY(SoftLoad) loads;
    ARRAY(SoftGrip) grips;   // sorted by key
    ARRAY(uint64_t) touches; // sorted: another body's index in the high half, and a particle that touched it
} Soft;

// Those that a tick writes, and all of them.
#define SOFT_MOVING_ARRAYS(X) \
    X(particles)              \
    X(cells)                  \
    X(edges)                  \
    X(folds)                  \
    X(holds)                  \
    X(loads)                  \
    X(grips)                  \
    X(touches)
#define SOFT_ARRAYS(X)             \
    SOFT_MOVING_ARRAYS(X) X(faces) \
    X(carried_vertices)            \
    X(carried_faces)               \
    X(ties)                        \
    X(clusters)                    \
    X(clustered)

#endif
