// The shapes that a few numbers define: their solids and their moments.
#ifndef PHYSICS_GEOMETRY_PRIMITIVE_H
#define PHYSICS_GEOMETRY_PRIMITIVE_H

#include "physics/geometry/geometry.h"

// Where a wedge or a corner wedge keeps its hull.
typedef struct WedgeHull {
    Hull hull;
    Vec3 vertices[6];
    Plane planes[5];
} WedgeHull;

static inline bool shape_kind_is_wedge(PhysdShapeKind kind) {
    return kind == PHYSD_WEDGE || kind == PHYSD_CORNER_WEDGE;
}
static inline bool shape_kind_has_size(PhysdShapeKind kind) {
    return kind == PHYSD_BOX || shape_kind_is_wedge(kind);
}
static inline bool shape_kind_has_height(PhysdShapeKind kind) {
    return kind == PHYSD_CAPSULE || kind == PHYSD_CYLINDER || kind == PHYSD_CONE;
}
static inline bool shape_kind_has_radius(PhysdShapeKind kind) {
    return kind == PHYSD_SPHERE || shape_kind_has_height(kind);
}
static inline bool shape_kind_has_geometry(PhysdShapeKind kind) {
    return kind == PHYSD_HULL || kind == PHYSD_MESH || kind == PHYSD_HEIGHTFIELD;
}

// For a checked shape that has no geometry. Only the wedges use `storage`.
Part primitive_part(const PhysdShape *shape, WedgeHull *storage);

// The part that is this hull, standing at `center`.
Part hull_part(const Hull *hull, Vec3 center);

// Of any checked shape, by volume.
Moments shape_moments(const PhysdShape *shape);

#endif
