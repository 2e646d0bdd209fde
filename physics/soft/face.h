// Contact between one face of a soft skin and a convex shape.
#ifndef PHYSICS_SOFT_FACE_H
#define PHYSICS_SOFT_FACE_H

#include "physics/collide/collide.h"
#include "physics/collide/convex.h"

// As collide_convex, with the face as a. A `one_sided` face does not meet what is behind it.
Manifold face_collide(const Vec3 corners[3], const Convex *convex, float margin, bool one_sided);

#endif
