// Implicit finite elements for stiff bodies. A substep solves (M + h (h + damping) K) v = M v* + h f for the
// whole body, with its contacts and knots pushing as they last did. What those must change is then solved
// against the way the whole body answers an impulse.
#ifndef PHYSICS_SOFT_FEM_H
#define PHYSICS_SOFT_FEM_H

#include "physics/soft/soft.h"

// These act on the finite-element bodies of the group that is being solved, in this order.
// Once a tick, when pins, knots and contacts are loaded.
void fems_load(PhysdWorld *world, float seconds);
void fem_rows_load(PhysdWorld *world, float seconds);

// In each substep: before any force, and then in place of the elastic forces.
void fems_begin(PhysdWorld *world, uint32_t substep);
void fem_rows_start(PhysdWorld *world);
void fems_step(PhysdWorld *world);

// How many passes over the rows a substep may make, for its work to stay in proportion to the particles. Each
// solve takes what it used from `passes`, and with none left makes only a few.
int fem_rows_allowance(PhysdWorld *world);

// Once the contacts know their wanted speeds. Solving may be repeated; the bodies move when it is finished.
void fem_rows_aim(PhysdWorld *world, float seconds, float elapsed);
void fem_rows_solve(PhysdWorld *world, int *passes);
void fem_rows_finish(PhysdWorld *world, int *passes);

// After the last substep.
void fem_rows_store(PhysdWorld *world, float seconds);
void fem_store(PhysdWorld *world, SoftRun *run);

// Replaces impulses, by particle, with the velocities that they give. False, and nothing is changed, unless
// the body is factorised.
bool fem_respond(PhysdWorld *world, const SoftRun *run, Point *impulses);

// Whether the rows solve its contacts.
static inline bool meeting_is_stiff(const PhysdWorld *world, const SoftMeeting *meeting) {
    const Soft *other = world_soft(world, meeting->other);
    return soft_uses_fem(world_soft(world, meeting->body)) || (other != NULL && soft_uses_fem(other));
}

#endif
