// Listing geometry by the hash of its source.
#ifndef PHYSICS_GEOMETRY_LIBRARY_H
#define PHYSICS_GEOMETRY_LIBRARY_H

#include "physics/geometry/geometry.h"

// A new reference to listed geometry with the same hash as `wanted`, or NULL.
PhysdGeometry *library_find(PhysdGeometryLibrary *library, const PhysdGeometry *wanted);

// Lists `built` and returns it, unless another thread got there first: then returns a new reference to
// theirs.
PhysdGeometry *library_add(PhysdGeometryLibrary *library, PhysdGeometry *built);

// For listed geometry that has no reference left.
void library_remove(PhysdGeometry *geometry);

#endif
