// The methods behind collide_convex, each with its contract.
#ifndef PHYSICS_COLLIDE_PAIRS_H
#define PHYSICS_COLLIDE_PAIRS_H

#include "physics/collide/gap.h"
#include "physics/collide/patch.h"

float collide_boxes(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold);

// Spheres and capsules.
float collide_rounded(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold);

// A sphere with a box, a cylinder or a cone, in either order.
float collide_sphere(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold);

// Any two convex shapes.
float collide_general(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold);

// The points around a gap that is under the margin. May move the gap onto a face that is as good an axis.
void patch_from_gap(const Convex *a, const Convex *b, Gap *gap, float margin, Patch *patch);

#endif
