// Parallel lines through a set of triangles, which tell its inside from its outside.
#ifndef PHYSICS_GEOMETRY_DECOMPOSE_PROBE_H
#define PHYSICS_GEOMETRY_DECOMPOSE_PROBE_H

#include "physics/geometry/extent.h"
#include "physics/geometry/moments.h"

// A triangle of the mesh, or what cuts have left of one.
typedef struct Shard {
    Point corners[3];
    Point normal;  // unit
    double weight; // its area; in a sample, the area that it stands for
    uint32_t group;
} Shard;

typedef struct Crossing {
    double along; // the line
    uint32_t shard;
    int sign; // 1 where the line leaves through the front, -1 where it enters
} Crossing;

typedef struct Probe {
    const Shard *shards; // may be flipped or regrouped, but not moved
    uint32_t count;
    Point axes[3];   // the lines run along the last
    Extent *shadows; // by shard, along those axes
    Crossing *crossings;
} Probe;

// False when memory runs out. Either way the probe must be freed.
bool probe_start(Probe *probe, const Shard *shards, uint32_t count);
void probe_free(Probe *probe);

// Lists in `crossings`, in order, where the line through a point meets the shards. Returns how many.
uint32_t probe_line(Probe *probe, Point point);

// How many times the shards of one group wrap a point.
int probe_winding(Probe *probe, Point point, uint32_t group);

// Of lines that meet a group, the share that enter or leave it through a hole.
double probe_leakage(Probe *probe, uint32_t group);

// Takes from `sum` an estimate of the volume that is wrapped more than once. Skips the group `ignored`.
void probe_subtract_overlap(Probe *probe, uint32_t ignored, MomentSum *sum);

#endif
