// The dimensions of a piece, as the formulas for dents and cracks need them.
#include "physics/damage/damage.h"

float piece_reach(const Piece *piece, Vec3 direction) {
    Vec3 local = quat_unrotate(piece->rotation, direction);
    return vec3_dot(piece->position, direction) + vec3_dot(shape_support(&piece->shape, local), local);
}

static Gauge gauge_along(const Piece *piece, Quat axes) {
    Mat3 m = mat3_from_quat(axes);
    Piece centred = {.shape = piece->shape, .rotation = piece->rotation};
    return (Gauge){axes,
                   {piece_reach(&centred, m.x) + piece_reach(&centred, vec3_negate(m.x)),
                    piece_reach(&centred, m.y) + piece_reach(&centred, vec3_negate(m.y)),
                    piece_reach(&centred, m.z) + piece_reach(&centred, vec3_negate(m.z))}};
}

static double gauge_volume(Gauge gauge) {
    return (double)gauge.size.x * gauge.size.y * gauge.size.z;
}

// A lone hull's points may lie askew, and then its principal axes give the tighter box.
Gauge piece_gauge(const Compound *compound, const Piece *piece) {
    if (piece->shape.kind != SHAPE_HULL) {
        return (Gauge){piece->rotation, vec3_scale(piece->shape.half, 2.0f)};
    }
    Gauge own = gauge_along(piece, piece->rotation);
    if (compound->piece_count > 1 || compound->colliders->shape.geometry == NULL) {
        return own;
    }
    Gauge principal = gauge_along(piece, compound->mass.axes);
    return gauge_volume(principal) < 0.9 * gauge_volume(own) ? principal : own;
}

// Griffith: U = K^2 / E A, where A is the product of the two smallest dimensions.
double piece_crack_energy(const Compound *compound, const Piece *piece) {
    const PhysdMaterial *material = &compound->colliders[piece->collider].material;
    Gauge gauge = piece_gauge(compound, piece);
    double area = gauge_volume(gauge) / vec3_largest(gauge.size);
    double toughness = material->fracture_toughness;
    return toughness * toughness / material->young_modulus * area;
}
