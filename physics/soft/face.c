// A face is met by the general method, as a triangle with no neighbours.
#include "physics/soft/face.h"

#include "physics/collide/gap.h"
#include "physics/collide/pairs.h"

// What lies past the face's plane by more than this cosine is behind it.
#define BEHIND_COSINE 0.2f

Manifold face_collide(const Vec3 corners[3], const Convex *convex, float margin, bool one_sided) {
    Manifold manifold = {0};
    Vec3 across = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    Vec3 outward = vec3_normalize_or(across, vec3_splat(0.0f));
    Convex shape = *convex;
    Convex triangle = convex_triangle(corners, shape.origin);
    shape.origin = (Point){0};
    Gap gap;
    if (vec3_is_zero(outward) || !gap_find(&triangle, &shape, point_negate(triangle.origin), margin, &gap) ||
        (one_sided && vec3_dot(vec3_from(gap.normal), outward) < -BEHIND_COSINE)) {
        return manifold;
    }
    Patch patch;
    patch_start(&patch, vec3_from(gap.normal), (float)convex_pair_size(&triangle, &shape));
    patch_from_gap(&triangle, &shape, &gap, margin, &patch);
    if (patch.count > 0) {
        patch_reduce(&patch, &manifold);
    }
    return manifold;
}
