// What a PhysdGeometry holds.
#ifndef PHYSICS_GEOMETRY_GEOMETRY_H
#define PHYSICS_GEOMETRY_GEOMETRY_H

#include "physd/geometry.h"
#include "physics/geometry/moments.h"
#include "physics/geometry/shape.h"

#include <stdatomic.h>

// A shape, and where it stands in its collider's frame.
typedef struct Part {
    Shape shape;
    Vec3 center;
    Bounds bounds; // about the centre
} Part;

#define KEPT_CAGES 8 // sizes of one mesh whose soft cages are not made twice

struct PhysdGeometry {
    PhysdGeometrySource source; // its arrays follow this struct
    PhysdGeometryReport report;
    Moments moments;
    uint32_t part_count;
    Part *parts; // each owns its hull or surface
    size_t bytes;
    uint64_t hash[2]; // of the source
    atomic_uint references;
    void *_Atomic cages[KEPT_CAGES]; // each one block, or NULL
    void *_Atomic field;             // its signed distance field, likewise
    PhysdGeometryLibrary *library;   // that lists it, or NULL
    PhysdGeometry *next;             // in the library's bucket
};

// Returns false, like error_set.
bool geometry_out_of_memory(PhysdError *error);

#endif
