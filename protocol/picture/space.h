// Points, poses and boxes in doubles, so that a picture far from the origin is as steady as one near it.
#ifndef PROTOCOL_PICTURE_SPACE_H
#define PROTOCOL_PICTURE_SPACE_H

#include "physd/base.h"

#include <math.h>

typedef PhysdPoint Xyz;

#define NO_TURN ((PhysdQuat){0, 0, 0, 1})
#define WORLD_UP ((Xyz){0, 1, 0})

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}
static inline double greater(double a, double b) {
    return a > b ? a : b;
}
// NaN gives `low`.
static inline double within(double value, double low, double high) {
    return lesser(greater(value, low), high);
}

static inline Xyz xyz_of(PhysdVec3 v) {
    return (Xyz){v.x, v.y, v.z};
}
static inline PhysdVec3 xyz_rounded(Xyz v) {
    return (PhysdVec3){(float)v.x, (float)v.y, (float)v.z};
}
// a + b s
static inline Xyz xyz_along(Xyz a, Xyz b, double s) {
    return (Xyz){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}
static inline Xyz xyz_add(Xyz a, Xyz b) {
    return xyz_along(a, b, 1);
}
static inline Xyz xyz_sub(Xyz a, Xyz b) {
    return xyz_along(a, b, -1);
}
static inline Xyz xyz_scale(Xyz v, double s) {
    return (Xyz){v.x * s, v.y * s, v.z * s};
}
static inline Xyz xyz_times(Xyz a, Xyz b) {
    return (Xyz){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline Xyz xyz_mix(Xyz a, Xyz b, double share) {
    return xyz_along(a, xyz_sub(b, a), share);
}
static inline double xyz_dot(Xyz a, Xyz b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline Xyz xyz_cross(Xyz a, Xyz b) {
    return (Xyz){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double xyz_length(Xyz v) {
    return sqrt(xyz_dot(v, v));
}
// Zero stays zero.
static inline Xyz xyz_unit(Xyz v) {
    double length = xyz_length(v);
    return length > 0 ? xyz_scale(v, 1 / length) : v;
}

static inline Xyz xyz_turn(PhysdQuat q, Xyz v) {
    Xyz axis = {q.x, q.y, q.z};
    Xyz twice = xyz_scale(xyz_cross(axis, v), 2);
    return xyz_add(xyz_along(v, twice, q.w), xyz_cross(axis, twice));
}

// `b`, then `a`.
static inline PhysdQuat turns_join(PhysdQuat a, PhysdQuat b) {
    Xyz u = {a.x, a.y, a.z}, v = {b.x, b.y, b.z};
    PhysdVec3 axis = xyz_rounded(xyz_along(xyz_along(xyz_cross(u, v), v, a.w), u, b.w));
    return (PhysdQuat){axis.x, axis.y, axis.z, (float)((double)a.w * b.w - xyz_dot(u, v))};
}

typedef struct Placement {
    Xyz position;
    PhysdQuat rotation;
} Placement;

static inline Xyz placement_apply(Placement placement, Xyz local) {
    return xyz_add(placement.position, xyz_turn(placement.rotation, local));
}
static inline Placement placement_join(Placement outer, Placement inner) {
    return (Placement){placement_apply(outer, inner.position), turns_join(outer.rotation, inner.rotation)};
}
// A placement in the world, as seen from `frame`.
static inline Placement placement_within(Placement frame, Placement placement) {
    PhysdQuat back = {-frame.rotation.x, -frame.rotation.y, -frame.rotation.z, frame.rotation.w};
    return (Placement){xyz_turn(back, xyz_sub(placement.position, frame.position)),
                       turns_join(back, placement.rotation)};
}

// Three directions, which take a vector into their own terms and back.
typedef struct Basis {
    Xyz x, y, z;
} Basis;

static inline Xyz basis_in(const Basis *basis, Xyz v) {
    return (Xyz){xyz_dot(basis->x, v), xyz_dot(basis->y, v), xyz_dot(basis->z, v)};
}
static inline Xyz basis_out(const Basis *basis, Xyz v) {
    return xyz_along(xyz_along(xyz_scale(basis->x, v.x), basis->y, v.y), basis->z, v.z);
}

static inline Basis basis_turned(PhysdQuat q) {
    return (Basis){xyz_turn(q, (Xyz){1, 0, 0}), xyz_turn(q, (Xyz){0, 1, 0}), xyz_turn(q, (Xyz){0, 0, 1})};
}

// Right, up and ahead for an upright eye. Looking straight down or up, right is +X.
static inline Basis basis_looking(Xyz ahead) {
    Xyz z = xyz_unit(ahead), level = xyz_cross(z, WORLD_UP);
    Xyz x = xyz_length(level) > 0 ? xyz_unit(level) : (Xyz){1, 0, 0};
    return (Basis){x, xyz_cross(x, z), z};
}

typedef struct Extent {
    Xyz min, max;
} Extent;

#define EXTENT_EMPTY ((Extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool extent_is_empty(Extent extent) {
    return extent.min.x > extent.max.x;
}
static inline Extent extent_join(Extent a, Extent b) {
    return (Extent){{lesser(a.min.x, b.min.x), lesser(a.min.y, b.min.y), lesser(a.min.z, b.min.z)},
                    {greater(a.max.x, b.max.x), greater(a.max.y, b.max.y), greater(a.max.z, b.max.z)}};
}
static inline Extent extent_with(Extent extent, Xyz point) {
    return extent_join(extent, (Extent){point, point});
}
static inline Xyz extent_center(Extent extent) {
    return xyz_mix(extent.min, extent.max, 0.5);
}
static inline double extent_diagonal(Extent extent) {
    return xyz_length(xyz_sub(extent.max, extent.min));
}
// Bits 0, 1 and 2 choose the high side along X, Y and Z.
static inline Xyz extent_corner(Extent extent, unsigned bits) {
    return (Xyz){bits & 1U ? extent.max.x : extent.min.x, bits & 2U ? extent.max.y : extent.min.y,
                 bits & 4U ? extent.max.z : extent.min.z};
}
static inline Xyz extent_nearest(Extent extent, Xyz p) {
    return (Xyz){within(p.x, extent.min.x, extent.max.x), within(p.y, extent.min.y, extent.max.y),
                 within(p.z, extent.min.z, extent.max.z)};
}

#endif
