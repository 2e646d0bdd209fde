// Implicit finite elements for stiff bodies. A substep solves (M + h (h + damping) K) v = M v* + h f for the
// whole body, with corotational cells. Contacts and attachments are then solved against a cheap bound on how
// it answers an impulse, and what they come to is answered exactly.
#ifndef PHYSICS_SOFT_FEM_H
#define PHYSICS_SOFT_FEM_H

#include "physics/soft/soft.h"

// The most rounds of contacts in a substep. Each takes off the share of the approach that the touching
// layer's mass is of the body's.
#define FEM_ROUNDS 24

// These do nothing for a body on constraints. Once a tick, when its pins are loaded:
void fem_prepare(PhysdWorld *world, const SoftRun *run, float seconds);

// Replaces velocities that hold gravity and forces with those that the elasticity leaves.
void fem_step(PhysdWorld *world, const SoftRun *run);

// Replaces impulses, by particle, with the velocities that they give. False if it is not factorised.
bool fem_respond(PhysdWorld *world, const SoftRun *run, Point *impulses);

// Solves its attachments all at once, if it is factorised.
void fem_hold(PhysdWorld *world, const SoftRun *run, float seconds, float elapsed);

// Passes what a round of contacts did to some particles on to the rest. True if another round is worth it.
bool fem_spread(PhysdWorld *world, const SoftRun *run);

// Answers the rounds' impulses through the factorised system.
void fem_answer(PhysdWorld *world, const SoftRun *run);

#endif
