// A grid of cubes, and which of them a triangle reaches.
#ifndef PHYSICS_SOFT_VOXELS_H
#define PHYSICS_SOFT_VOXELS_H

#include "physics/geometry/extent.h"

// The cubes from `low` up to, but without, `high`. Cube (0, 0, 0) spans 0 to 1 along each axis.
typedef struct VoxelRange {
    int32_t low[3], high[3];
} VoxelRange;

typedef void VoxelVisitor(void *context, const int32_t cube[3]);

VoxelRange voxels_around(Extent extent, double margin);

// Visits each cube that, grown by `margin`, meets the triangle.
void voxels_of_triangle(const Point corners[3], double margin, VoxelVisitor *visit, void *context);

#endif
