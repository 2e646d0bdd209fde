// Checking, copying and hashing what geometry is built from.
#ifndef PHYSICS_GEOMETRY_SOURCE_H
#define PHYSICS_GEOMETRY_SOURCE_H

#include "physics/geometry/extent.h"
#include "physics/geometry/geometry.h"

bool source_check(const PhysdGeometrySource *source, PhysdError *error);

// True unless the whole of a hull or mesh is under the smallest size.
bool extent_check(Extent extent, const char *field, PhysdError *error);

// Geometry with one reference, a copy of the checked source and its hash, and no parts yet. NULL when memory
// runs out.
PhysdGeometry *source_adopt(const PhysdGeometrySource *source);

#endif
