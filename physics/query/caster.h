// What ray casts and shape casts share: the walk through bodies and pieces, and the list of nearest hits.
#ifndef PHYSICS_QUERY_CASTER_H
#define PHYSICS_QUERY_CASTER_H

#include "physics/query/filter.h"

typedef struct Caster Caster;

// Fills in the distance, point and normal. Apart from being cut off at `reach`, they may not depend on it.
typedef bool CasterTest(const Caster *caster, const Piece *piece, double reach, PhysdHit *hit);

struct Caster {
    const PhysdWorld *world;
    const PhysdFilter *filter;
    CasterTest *test;
    const void *subject; // for the test
    TreeCast path;       // in the world, with a unit direction
    PhysdHit *hits;
    uint32_t capacity, count;

    // The body being visited.
    PhysdBodyId body;
    const Compound *compound;
    const Pose *pose;
    TreeCast local_path;
};

// Gathers the nearest hits.
void caster_run(Caster *caster);

// Adds the hits on one body to those that it has.
void caster_run_body(Caster *caster, uint32_t body);

// The test of a ray.
CasterTest caster_test_ray;

// Gathers the first hit of each path, in place of the caster's own path and list. `hits` start as misses.
void caster_run_batch(Caster *caster, TreeCast *paths, uint32_t count, PhysdHit *hits);

// False if the direction is zero or not finite.
bool direction_normalize(Point *direction);

#endif
