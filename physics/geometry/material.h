// The range of a material's values.
#ifndef PHYSICS_GEOMETRY_MATERIAL_H
#define PHYSICS_GEOMETRY_MATERIAL_H

#include "physd/material.h"

#define MIN_DENSITY 1e-6f // kg/m^3
#define MAX_DENSITY 1e12  // kg/m^3
#define MAX_FRICTION 1e6

bool material_check(const PhysdMaterial *material, PhysdError *error);

#endif
