// A soft body's surface: reading it, finding a hit on it, and cutting or tearing it.
#ifndef PHYSD_SOFT_SURFACE_H
#define PHYSD_SOFT_SURFACE_H

#include "physd/soft.h"

// How a mesh was filled. Every field takes four bytes, so that it has no padding.
typedef struct PhysdCageReport {
    float cell_size;       // m; 0 for a body with no cage
    uint32_t filled_parts; // closed, and given cells
    uint32_t stray_parts;  // closed, but smaller than a cell or buried in another: only carried
    uint32_t open_parts;   // only carried
    uint32_t seams;        // joins between parts that touch
    uint32_t pieces;       // that move apart from each other
    uint32_t digest[2];    // equal for equal cages; the high half is first
} PhysdCageReport;

// `cached` tells whether the cage was copied from one made earlier, which never changes a result.
PhysdCageReport physd_soft_cage(const PhysdWorld *world, PhysdBodyId id, bool *cached);

// With `carried`, these read the mesh that a cage carries, if there is one; else the particles and their
// faces.
typedef struct PhysdSoftMeshSize {
    uint32_t vertices, triangles;
} PhysdSoftMeshSize;

PhysdSoftMeshSize physd_soft_mesh_size(const PhysdWorld *world, PhysdBodyId id, bool carried);
PhysdPoint physd_soft_mesh_vertex(const PhysdWorld *world, PhysdBodyId id, bool carried, uint32_t vertex);
const uint32_t *physd_soft_mesh_triangle(const PhysdWorld *world, PhysdBodyId id, bool carried,
                                         uint32_t triangle);

#define PHYSD_MAX_SPOT_PARTICLES 12

// A place on the surface that a body collides through.
typedef struct PhysdSoftSpot {
    uint32_t element;  // a triangle of that surface
    uint32_t particle; // the nearest of those that carry it
    uint32_t count;
    uint32_t particles[PHYSD_MAX_SPOT_PARTICLES];
    float weights[PHYSD_MAX_SPOT_PARTICLES]; // they sum to 1
} PhysdSoftSpot;

// The place nearest a point, such as that of a hit.
PhysdSoftSpot physd_soft_spot(const PhysdWorld *world, PhysdBodyId id, PhysdPoint point);

// The smallest box or point that takes in these particles on the body as it was built.
PhysdRegion physd_soft_region_around(const PhysdWorld *world, PhysdBodyId id, PhysdParticleList particles);

// The plane through `point` with this `normal`; or, as a blade, only the triangle with these `corners`.
typedef struct PhysdSoftCut {
    bool is_blade;
    PhysdPoint point, normal;
    PhysdPoint corners[3];
} PhysdSoftCut;

#define PHYSD_MAX_TEAR_PIECES 64 // new bodies from one tear; smaller pieces stay loose parts of the torn body

typedef struct PhysdTearReport {
    uint32_t opened; // particles that were split
    uint32_t piece_count;
    PhysdBodyId pieces[PHYSD_MAX_TEAR_PIECES]; // largest first; the torn body keeps one that is larger still
} PhysdTearReport;

// Both act at once, and open the body between its elements: along those nearest the cut, or around each
// particle of the region. One that opens nothing changes nothing.
bool physd_soft_cut(PhysdWorld *world, PhysdBodyId id, const PhysdSoftCut *cut, PhysdTearReport *report,
                    PhysdError *error);
bool physd_soft_tear(PhysdWorld *world, PhysdBodyId id, const PhysdRegion *region, PhysdTearReport *report,
                     PhysdError *error);

bool physd_soft_is_torn(const PhysdWorld *world, PhysdBodyId id);

// Whether it was torn off another body. False for a rigid one.
bool physd_soft_is_piece(const PhysdWorld *world, PhysdBodyId id);

#endif
