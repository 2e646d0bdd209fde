// What the rest of the library needs of movers. Forces and torques join the pushes; the other types are
// drives, which the solver holds to a velocity with a limited force.
#ifndef PHYSICS_JOINTS_MOVERS_H
#define PHYSICS_JOINTS_MOVERS_H

#include "physics/joints/joints.h"

static inline Mover *world_mover(const PhysdWorld *world, uint32_t mover) {
    return &world->state.movers.items[mover];
}

#define EACH_MOVER(world, body, mover)                                           \
    for (uint32_t mover = world_body(world, body)->first_mover; (mover) != NONE; \
         (mover) = world_mover(world, mover)->next)

static inline bool mover_is_drive(const PhysdMover *mover) {
    return mover->type != PHYSD_MOVER_FORCE && mover->type != PHYSD_MOVER_TORQUE;
}

// The sums of a body's lasting forces and torques, as it stands.
void movers_sum(const PhysdWorld *world, uint32_t body, Vec3 *force, Vec3 *torque);

// Input, before the pushes: starts the force and torque of each awake body that has movers.
void movers_gather(PhysdWorld *world);

// Resolve: has the islands of driven bodies solved, and kept awake until their drives have arrived.
void drives_mark_islands(PhysdWorld *world);

// Lists a group's drives in the scratch.
void drives_plan(PhysdWorld *world, const Group *group);
void drives_pass(PhysdWorld *world, const Substeps *substeps, JointPass pass);

uint32_t drives_count(const PhysdWorld *world, uint32_t body);

// What the body's movers add to the resting hash.
uint64_t movers_hash(const PhysdWorld *world, uint32_t body);

// With movers as they are stored. It wakes nothing.
void movers_replace(PhysdWorld *world, uint32_t body, const PhysdMover *movers, uint32_t count);

#endif
