// Rays, sweeps and distances against a soft body's deformed surface, skin included. A closed one is solid.
#ifndef PHYSICS_QUERY_SOFT_SKIN_H
#define PHYSICS_QUERY_SOFT_SKIN_H

#include "physics/collide/collide.h"
#include "physics/query/caster.h"
#include "physics/query/probe.h"

// As CasterTest, for the soft body being visited. With no probe it is a ray.
bool soft_skin_cast(const Caster *caster, const Probe *probe, double reach, PhysdHit *hit);

bool soft_skin_overlaps(const PhysdWorld *world, uint32_t body, const Probe *probe);

// As bodies_distance, when either is soft.
bool soft_skin_distance(const PhysdWorld *world, uint32_t a, uint32_t b, double reach, Nearness *nearest);

#endif
