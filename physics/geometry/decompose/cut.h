// Measuring how hollow a set of shards is, and cutting it where that helps most.
#ifndef PHYSICS_GEOMETRY_DECOMPOSE_CUT_H
#define PHYSICS_GEOMETRY_DECOMPOSE_CUT_H

#include "physics/geometry/decompose/probe.h"
#include "physics/geometry/quickhull.h"

typedef struct Cut {
    Point normal; // unit
    double offset;
} Cut;

// Of one cell. A convex cell of n sides has under 2 n corners.
#define MAX_CUTS 32
#define MAX_CORNERS (2 * MAX_CUTS)

// The surface of some matter, but for where it was cut.
typedef struct Skin {
    Shard *shards;
    uint32_t count;
    double thickness;   // m; above zero for a sheet, whose matter lies half on each side
    double slack;       // m: a corner this near a cut lies in it
    Cut cuts[MAX_CUTS]; // it lies behind each
    uint32_t cut_count;
} Skin;

// The air between a skin and its hull, seen straight out from each shard.
typedef struct Hollow {
    double volume; // area times depth, m^3
    double depth;  // the greatest, m
} Hollow;

static inline double cut_height(Cut cut, Point point) {
    return point_dot(cut.normal, point) - cut.offset;
}
static inline Cut cut_reverse(Cut cut) {
    return (Cut){point_scale(cut.normal, -1.0), -cut.offset};
}

// Writes the part of a skin that is behind a cut to `kept`, which may be NULL, and returns how many shards it
// has: at most twice as many. A sheet that lies in the cut is behind it only if `keep_sheet`.
uint32_t skin_clip(const Skin *skin, Cut cut, bool keep_sheet, Shard *kept);

// The hull of a skin and of further points.
HullStatus skin_wrap(const Skin *skin, const Point *extra, uint32_t extra_count, uint32_t vertex_limit,
                     Polytope *hull);

// These two return false when memory runs out. A cut with no normal means that none divides the skin.
bool skin_measure(const Skin *skin, const Polytope *hull, Hollow *hollow);
bool cut_choose(const Skin *skin, const Polytope *hull, Cut *cut);

#endif
