// Mimic joints: each ties the position of one hinge or prismatic joint to that of another.
#ifndef PHYSICS_JOINTS_MIMICS_H
#define PHYSICS_JOINTS_MIMICS_H

#include "physics/joints/joints.h"

// How far the follower is past where the leader would have it; 0 while either is missing.
double mimic_error(const PhysdWorld *world, const PhysdJointDef *def);

// Adds a group's mimic joint to the scratch's, if it has two joints to tie.
void mimic_plan(PhysdWorld *world, const Link *link);

// The load, in m/s^2, that would ask as much of the solver. It may be negative.
float mimic_foreseen_load(const JointLoad *load);

void mimics_pass(PhysdWorld *world, const Substeps *substeps, JointPass pass);

#endif
