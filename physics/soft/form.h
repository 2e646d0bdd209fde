// Building a soft body from its portable form.
#ifndef PHYSICS_SOFT_FORM_H
#define PHYSICS_SOFT_FORM_H

#include "physd/soft_form.h"
#include "physics/soft/soft.h"

// As soft_generate, and also fills in how the particles stand and move in a body at the origin.
bool soft_take_form(PhysdWorld *world, Soft *soft, const PhysdSoftForm *form, PhysdError *error);

#endif
