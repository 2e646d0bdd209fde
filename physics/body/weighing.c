// What is given is kept in the compound, so that bodies which give nothing pay nothing.
#include "physics/body/weighing.h"

#include "physics/base/error.h"
#include "physics/geometry/moments.h"
#include "physics/world/hash.h"

// Moments of inertia for each kg, in m^2: those of the thinnest wire and of the largest body.
#define MIN_GYRATION 1e-12
#define MAX_GYRATION 1e12

static bool has_tensor(const PhysdInertia *inertia) {
    return !vec3_is_zero(inertia->moments) || !vec3_is_zero(inertia->products);
}

// By Sylvester's criterion, given a positive diagonal.
static bool is_positive_definite(Point m, Point products) {
    double xy = products.x, xz = products.y, yz = products.z;
    double minor = m.x * m.y - xy * xy;
    double determinant = minor * m.z + 2.0 * xy * xz * yz - m.x * yz * yz - m.y * xz * xz;
    return minor > 0.0 && determinant > 0.0;
}

bool weighing_check(const PhysdBodyDef *def, PhysdError *error) {
    const PhysdInertia *inertia = &def->inertia;
    if (def->soft != NULL && (def->center.given || has_tensor(inertia))) {
        return error_set(error, PHYSD_INVALID, def->center.given ? "local_center" : "inertia_tensor",
                         "cannot be given for a soft body, whose mass is in its particles");
    }
    if (def->center.given &&
        !error_check_vector(error, "local_center", point_from(def->center.local), PHYSD_MAX_SIZE)) {
        return false;
    }
    if (!has_tensor(inertia)) {
        return true;
    }
    if (def->mass == 0.0f) {
        return error_set(error, PHYSD_INVALID, "inertia_tensor", "needs `mass` beside it");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!error_check_range(error, "inertia_tensor", vec3_axis(inertia->moments, axis),
                               MIN_GYRATION * def->mass, MAX_GYRATION * def->mass)) {
            return false;
        }
    }
    return is_positive_definite(point_from(inertia->moments), point_from(inertia->products)) ||
           error_set(error, PHYSD_INVALID, "inertia_tensor",
                     "must be positive definite, but its xy, xz and yz are too large for its diagonal");
}

bool weighing_is_involved(const PhysdBodyDef *def, const Compound *compound) {
    return def->center.given || compound->given_center.given || has_tensor(&def->inertia) ||
           has_tensor(&compound->given_inertia);
}

// Adding zero clears the sign of a zero.
static Vec3 unsigned_zeros(Vec3 v) {
    return vec3_add(v, vec3_splat(0.0f));
}

static uint64_t hash_onto(const PhysdBodyDef *def, uint64_t hash) {
    if (def->center.given) {
        Vec3 center = unsigned_zeros(def->center.local);
        hash = hash_bytes(&center, sizeof center, hash);
    }
    if (has_tensor(&def->inertia)) {
        Vec3 numbers[] = {def->inertia.moments, unsigned_zeros(def->inertia.products), vec3_splat(def->mass)};
        hash = hash_bytes(numbers, sizeof numbers, hash);
    }
    return hash;
}

uint64_t weighing_hash(const PhysdBodyDef *def) {
    return hash_onto(def, compound_hash(def->colliders, def->collider_count));
}

void weighing_apply(const PhysdBodyDef *def, Compound *compound) {
    compound->hash = hash_onto(def, compound->hash);
    if (def->center.given) {
        compound->given_center = (PhysdCenter){true, unsigned_zeros(def->center.local)};
        compound_recenter(compound, compound->given_center.local);
    }
    if (has_tensor(&def->inertia)) {
        compound->given_inertia = (PhysdInertia){def->inertia.moments, unsigned_zeros(def->inertia.products)};
        // spread = (trace(I) / 2 - I) / mass
        Point m = point_scale(point_from(def->inertia.moments), 1.0 / def->mass);
        Point p = point_scale(point_from(compound->given_inertia.products), -1.0 / def->mass);
        double half = 0.5 * (m.x + m.y + m.z);
        Moments moments = {
            .spread = {{half - m.x, p.x, p.y}, {p.x, half - m.y, p.z}, {p.y, p.z, half - m.z}}};
        moments_principal(&moments, &compound->mass.gyration, &compound->mass.axes);
        compound->mass.gyration = vec3_max(compound->mass.gyration, vec3_splat((float)MIN_GYRATION));
    }
}
