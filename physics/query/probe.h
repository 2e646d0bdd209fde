// A probe, checked and built into the pieces that collision works on.
#ifndef PHYSICS_QUERY_PROBE_H
#define PHYSICS_QUERY_PROBE_H

#include "physd/query.h"
#include "physics/geometry/compound.h"

// m. Searches reach this far beyond a probe, which is more than the tolerance of any test of two shapes.
#define PROBE_MARGIN 1e-3f

typedef struct Probe {
    Compound *compound; // to release
    Pose pose;
} Probe;

bool probe_build(const PhysdProbe *definition, Probe *probe, PhysdError *error);

// A piece of a probe and a piece of a body, arranged as the tests of two shapes want: the larger is `a`.
typedef struct ProbePair {
    const Shape *a, *b;
    Pose a_pose, b_in_a;
    bool probe_is_a;
} ProbePair;

ProbePair probe_pair(const Piece *probe_piece, Pose probe_pose, const Piece *piece, Pose body_pose);

#endif
