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

#endif
