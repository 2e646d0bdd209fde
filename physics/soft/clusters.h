// A cluster is a joint's end on a region of a soft body. Its frame has its origin at the centre of the
// region's particles, and turns as they have turned since they were built.
#ifndef PHYSICS_SOFT_CLUSTERS_H
#define PHYSICS_SOFT_CLUSTERS_H

#include "physics/soft/softs.h"

// What the joints need. An edge is twice a joint's index, plus the end.
bool cluster_check(const PhysdWorld *world, PhysdBodyId body, PhysdParticleList region, const char *field,
                   PhysdError *error);

// Gives a joint's ends the regions of `def`, in place of those that they have on `old_bodies`.
void clusters_replace(PhysdWorld *world, uint32_t joint, const uint32_t old_bodies[2],
                      const PhysdJointDef *def);

PhysdParticleList cluster_region(const PhysdWorld *world, uint32_t body, uint32_t edge);
Pose cluster_pose(const PhysdWorld *world, uint32_t body, PhysdParticleList region);

// The velocity of the frame's origin, and its spin.
Point cluster_velocity(const PhysdWorld *world, uint32_t body, PhysdParticleList region, Point *spin);

// Where the solver body that stands for a cluster is, as the group's tick begins.
Pose cluster_placement(const PhysdWorld *world, uint32_t edge);

// For a body whose particles have been replaced: brings to it the joints of its clusters, and keeps their
// anchors where they were.
void clusters_claim(PhysdWorld *world, uint32_t body);

// The joint's anchor is measured from `rest_center`, until the cluster is claimed.
void cluster_add(PhysdWorld *world, Soft *soft, uint32_t edge, PhysdParticleList region, Vec3 rest_center);

static inline PhysdParticleList cluster_particles(const Soft *soft, const SoftCluster *cluster) {
    return (PhysdParticleList){soft->clustered.items + cluster->particles.first, cluster->particles.count};
}

bool particle_list_has(PhysdParticleList list, uint32_t particle);

// The particles that say how a region has turned: its own, or if they are in a line, all those near them.
typedef struct Surround {
    const Soft *soft;
    PhysdParticleList region;
    bool widened;
    Bounds near; // at rest
    uint32_t next;
} Surround;

Surround surround_start(const Soft *soft, PhysdParticleList region);
bool surround_next(Surround *surround, uint32_t *particle);

// Resolve, for the group that is being solved. Loading comes once its bodies are loaded. What the joints do
// is absorbed before the elements are solved, and answered after; and the joints then see the result.
void clusters_load(PhysdWorld *world);
void clusters_absorb(PhysdWorld *world);
void clusters_press(PhysdWorld *world, const Substeps *substeps);
void clusters_publish(PhysdWorld *world);
void clusters_answer(PhysdWorld *world, float moved_seconds);

#endif
