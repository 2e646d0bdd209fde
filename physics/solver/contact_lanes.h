// Contacts in lanes: their layout, and how they are set up from the world and stored back.
//
// A contact acts at one anchor, its centre of pressure. Its points differ only in how far they lever about
// the two tangents, so the bodies are read once, the points are solved against each other on a small
// matrix, and the bodies are written once.
#ifndef PHYSICS_SOLVER_CONTACT_LANES_H
#define PHYSICS_SOLVER_CONTACT_LANES_H

#include "physics/solver/body_lanes.h"

#define EACH_POINT(i) _Pragma("GCC unroll 4") for (int i = 0; i < MANIFOLD_POINTS; i++)

// Surfaces that slip faster than this, in m/s, have kinetic friction.
#define SLIP_SPEED 0.01f

// With no forces to go by, points within this of the deepest, in m, are taken to share the load.
#define LEVEL_POINTS 1e-3f

// Even pressure on a square resists twisting as if it acted at this share of the way to the corners.
#define TWIST_REACH 0.54f

// A response this much weaker than the contact's strongest is rounding, or a locked axis.
#define NEGLIGIBLE_RESPONSE 1e-6f

typedef struct FrictionLanes {
    Floats coefficient;
    Floats radius;                                // turns a twist into a third direction of sliding
    Floats mass_11, mass_12, mass_22, mass_twist; // impulses that stop a slip
    Floats twist_from_1, twist_from_2;            // the twist that an impulse along a tangent causes
    Floats sliding_mass; // the same in every direction, so that friction opposes the slip exactly
    Vec3s impulse;       // along the tangents, and twisting
} FrictionLanes;

typedef struct ContactLanes {
    Vec3s normal, tangent_1, tangent_2;
    Vec3s arms[2];            // from each centre of mass to the anchor
    InverseMasses inverse[2]; // times `unit`
    Floats lever_1[MANIFOLD_POINTS], lever_2[MANIFOLD_POINTS];
    Floats response[MANIFOLD_POINTS * (MANIFOLD_POINTS + 1) / 2]; // of one point's speed to another's impulse
    Floats mass[MANIFOLD_POINTS];
    Floats impulse[MANIFOLD_POINTS]; // of this substep
    Floats separation[MANIFOLD_POINTS];
    Floats first_separation[MANIFOLD_POINTS];
    Floats total[MANIFOLD_POINTS]; // over the tick
    FrictionLanes friction;
} ContactLanes;

// What only the ends of a tick need, kept apart so that the substeps do not drag it through the cache.
typedef struct ImpactLanes {
    Floats unit; // kg; impulses are kept divided by it, so their squares fit a float at any mass
    Floats restitution;
    Floats speed[MANIFOLD_POINTS]; // at which each point will hit
} ImpactLanes;

// Where the symmetric `response` keeps row i, column j.
LANES_INLINE int response_at(int i, int j) {
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

// Of end 1 relative to end 0, at the anchor. It serves displacements too.
LANES_INLINE Vec3s contact_relative(const ContactLanes *contact, Vec3s linear_0, Vec3s angular_0,
                                    Vec3s linear_1, Vec3s angular_1) {
    return vec3s_sub(vec3s_add(linear_1, vec3s_cross(angular_1, contact->arms[1])),
                     vec3s_add(linear_0, vec3s_cross(angular_0, contact->arms[0])));
}

// The same at each point, along the normal.
LANES_INLINE Row contact_along_normal(const ContactLanes *contact, Vec3s linear_0, Vec3s angular_0,
                                      Vec3s linear_1, Vec3s angular_1) {
    Floats at_anchor =
        vec3s_dot(contact->normal, contact_relative(contact, linear_0, angular_0, linear_1, angular_1));
    Vec3s tilt = vec3s_sub(angular_1, angular_0);
    Floats tilt_1 = vec3s_dot(tilt, contact->tangent_1);
    Floats tilt_2 = vec3s_dot(tilt, contact->tangent_2);
    Row row;
    EACH_POINT(i) {
        row.at[i] = at_anchor + (contact->lever_1[i] * tilt_1 + contact->lever_2[i] * tilt_2);
    }
    return row;
}

LANES_INLINE Row contact_speeds(const ContactLanes *contact, const Velocities v[2]) {
    return contact_along_normal(contact, v[0].linear, v[0].angular, v[1].linear, v[1].angular);
}

// Along the tangents, and twisting.
LANES_INLINE Vec3s contact_slip(const ContactLanes *contact, const Velocities v[2]) {
    Vec3s relative = contact_relative(contact, v[0].linear, v[0].angular, v[1].linear, v[1].angular);
    Floats twist = vec3s_dot(vec3s_sub(v[1].angular, v[0].angular), contact->normal);
    return (Vec3s){vec3s_dot(relative, contact->tangent_1), vec3s_dot(relative, contact->tangent_2),
                   twist * contact->friction.radius};
}

LANES_INLINE Floats points_sum(const Floats values[MANIFOLD_POINTS]) {
    return (values[0] + values[1]) + (values[2] + values[3]);
}

LANES_INLINE Floats points_least(const Floats values[MANIFOLD_POINTS]) {
    return lanes_min(lanes_min(values[0], values[1]), lanes_min(values[2], values[3]));
}

LANES_INLINE Floats points_dot(const Floats a[MANIFOLD_POINTS], const Floats b[MANIFOLD_POINTS]) {
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}

LANES_INLINE void contact_place_anchor(ContactLanes *contact, LaneRecords records, Vec3s offset, Row forces) {
    Row x = lanes_gather(records, offsetof(Contact, x));
    Row y = lanes_gather(records, offsetof(Contact, y));
    Row z = lanes_gather(records, offsetof(Contact, z));
    Mask loaded = points_sum(forces.at) > 1e-30f;
    Floats level = points_least(contact->separation) + LEVEL_POINTS;
    Floats weights[MANIFOLD_POINTS];
    EACH_POINT(i) {
        weights[i] = lanes_select(loaded, forces.at[i],
                                  lanes_where(contact->separation[i] <= level, lanes_splat(1.0f)));
    }
    Floats share = 1.0f / points_sum(weights);
    EACH_POINT(i) {
        weights[i] *= share;
    }

    Vec3s anchor = {points_dot(weights, x.at), points_dot(weights, y.at), points_dot(weights, z.at)};
    contact->arms[0] = vec3s_add(anchor, offset);
    contact->arms[1] = anchor;
    Floats distances[MANIFOLD_POINTS];
    EACH_POINT(i) {
        // (point - anchor) x normal = lever_1 tangent_1 + lever_2 tangent_2
        Vec3s from_anchor = vec3s_sub((Vec3s){x.at[i], y.at[i], z.at[i]}, anchor);
        contact->lever_1[i] = vec3s_dot(from_anchor, contact->tangent_2);
        contact->lever_2[i] = -vec3s_dot(from_anchor, contact->tangent_1);
        distances[i] =
            lanes_sqrt(contact->lever_1[i] * contact->lever_1[i] + contact->lever_2[i] * contact->lever_2[i]);
    }
    contact->friction.radius = TWIST_REACH * points_dot(weights, distances);
}

// What a unit impulse along a direction, at the anchor, does to the relative velocity there.
typedef struct Response {
    Vec3s linear, angular;
} Response;

LANES_INLINE Response contact_response(const ContactLanes *contact, Vec3s direction) {
    Vec3s spin_0 = symmetrics_apply(&contact->inverse[0].angular, vec3s_cross(contact->arms[0], direction));
    Vec3s spin_1 = symmetrics_apply(&contact->inverse[1].angular, vec3s_cross(contact->arms[1], direction));
    Vec3s linear = vec3s_mul(vec3s_add(contact->inverse[0].linear, contact->inverse[1].linear), direction);
    Vec3s turning = vec3s_add(vec3s_cross(spin_0, contact->arms[0]), vec3s_cross(spin_1, contact->arms[1]));
    return (Response){vec3s_add(linear, turning), vec3s_add(spin_0, spin_1)};
}

// The same for a unit angular impulse.
LANES_INLINE Vec3s contact_spin_response(const ContactLanes *contact, Vec3s axis) {
    return vec3s_add(symmetrics_apply(&contact->inverse[0].angular, axis),
                     symmetrics_apply(&contact->inverse[1].angular, axis));
}

LANES_INLINE Floats mass_for(Floats response) {
    return lanes_where(response > NEGLIGIBLE_RESPONSE, 1.0f / response);
}

// Returns the unit of mass, and leaves the inverse masses in it.
LANES_INLINE Floats contact_prepare_points(ContactLanes *contact) {
    Response pressed = contact_response(contact, contact->normal);
    Vec3s tilted_1 = contact_spin_response(contact, contact->tangent_1);
    Vec3s tilted_2 = contact_spin_response(contact, contact->tangent_2);
    // Over a point's row, (1, lever_1, lever_2).
    Symmetrics plane = {
        vec3s_dot(pressed.linear, contact->normal),     vec3s_dot(pressed.angular, contact->tangent_1),
        vec3s_dot(pressed.angular, contact->tangent_2), vec3s_dot(tilted_1, contact->tangent_1),
        vec3s_dot(tilted_1, contact->tangent_2),        vec3s_dot(tilted_2, contact->tangent_2)};
    Vec3s linear = vec3s_add(contact->inverse[0].linear, contact->inverse[1].linear);
    Floats rotational = (plane.yy + plane.zz) * (vec3s_dot(contact->arms[1], contact->arms[1]) +
                                                 contact->friction.radius * contact->friction.radius);
    Floats translational = linear.x + linear.y + linear.z;
    Floats unit =
        lanes_inverse_or_zero(plane.xx + lanes_select(translational > 0.0f, translational, rotational));

    plane = symmetrics_scale(plane, unit);
    for (int end = 0; end < 2; end++) {
        contact->inverse[end].linear = vec3s_scale(contact->inverse[end].linear, unit);
        contact->inverse[end].angular = symmetrics_scale(contact->inverse[end].angular, unit);
    }
    EACH_POINT(i) {
        Vec3s column =
            symmetrics_apply(&plane, (Vec3s){lanes_splat(1.0f), contact->lever_1[i], contact->lever_2[i]});
        for (int j = 0; j <= i; j++) {
            contact->response[response_at(i, j)] =
                column.x + contact->lever_1[j] * column.y + contact->lever_2[j] * column.z;
        }
        contact->mass[i] = mass_for(contact->response[response_at(i, i)]);
    }
    return unit;
}

LANES_INLINE void contact_prepare_friction(ContactLanes *contact) {
    FrictionLanes *friction = &contact->friction;
    Response along_1 = contact_response(contact, contact->tangent_1);
    Response along_2 = contact_response(contact, contact->tangent_2);
    Floats k_11 = vec3s_dot(along_1.linear, contact->tangent_1);
    Floats k_12 = vec3s_dot(along_1.linear, contact->tangent_2);
    Floats k_22 = vec3s_dot(along_2.linear, contact->tangent_2);
    Floats k_twist = vec3s_dot(contact_spin_response(contact, contact->normal), contact->normal) *
                     friction->radius * friction->radius;
    friction->twist_from_1 = vec3s_dot(along_1.angular, contact->normal) * friction->radius;
    friction->twist_from_2 = vec3s_dot(along_2.angular, contact->normal) * friction->radius;

    // Gershgorin's bound on the strongest response.
    Floats coupling = lanes_abs(k_12) + lanes_abs(friction->twist_from_1) + lanes_abs(friction->twist_from_2);
    friction->sliding_mass = mass_for(lanes_max(lanes_max(k_11, k_22), k_twist) + coupling);

    // A locked axis leaves the matrix singular.
    Floats padding = (k_11 + k_22 + 1.0f) * (10.0f * NEGLIGIBLE_RESPONSE);
    k_11 += padding;
    k_22 += padding;
    Floats inverse_determinant = lanes_inverse_or_zero(k_11 * k_22 - k_12 * k_12);
    friction->mass_11 = k_22 * inverse_determinant;
    friction->mass_12 = -k_12 * inverse_determinant;
    friction->mass_22 = k_11 * inverse_determinant;
    friction->mass_twist = mass_for(k_twist);
}

// v^2 = v0^2 + 2 a s: the speed on arrival, so that a bounce returns the energy of the whole fall.
LANES_INLINE void contact_prepare_impact(const ContactLanes *contact, ImpactLanes *impact,
                                         const Velocities v[2], Vec3s acceleration) {
    Row speeds = contact_speeds(contact, v);
    Floats closing = -2.0f * vec3s_dot(acceleration, contact->normal);
    Floats zero = {0};
    EACH_POINT(i) {
        Floats approach = lanes_max(-speeds.at[i], zero);
        Floats squared = approach * approach + closing * lanes_max(contact->separation[i], zero);
        impact->speed[i] = lanes_sqrt(lanes_max(squared, zero));
    }
}

LANES_INLINE void contact_prepare(ContactLanes *contact, ImpactLanes *impact, const LanePlan *plan,
                                  const PhysdWorld *world, float substep) {
    LaneRecords records = LANE_RECORDS(world->state.contacts.items, plan->indices);
    Row normal = lanes_gather(records, offsetof(Contact, normal));
    Row offset = lanes_gather(records, offsetof(Contact, offset));
    Row separations = lanes_gather(records, offsetof(Contact, separations));
    Row forces = lanes_gather(records, offsetof(Contact, forces));
    Row friction = lanes_gather(records, offsetof(Contact, friction_force));
    contact->normal = row_vector(normal);
    contact->tangent_1 = vec3s_perpendicular(contact->normal);
    contact->tangent_2 = vec3s_cross(contact->normal, contact->tangent_1);
    EACH_POINT(i) {
        contact->separation[i] = contact->first_separation[i] = separations.at[i];
        contact->total[i] = (Floats){0};
    }
    contact_place_anchor(contact, records, row_vector(offset), forces);

    Velocities v[2];
    Vec3s accelerations[2];
    for (int end = 0; end < 2; end++) {
        v[end] = velocities_gather(world->scratch.solver_bodies.items, plan->reads[end]);
        contact->inverse[end] =
            inverse_masses_gather(world->scratch.solver_traits.items, plan->reads[end], &accelerations[end]);
    }
    impact->unit = contact_prepare_points(contact);
    impact->restitution = lanes_gather(records, offsetof(Contact, restitution)).at[0];
    contact_prepare_friction(contact);
    contact_prepare_impact(contact, impact, v, vec3s_sub(accelerations[1], accelerations[0]));

    Vec3s slip = contact_slip(contact, v);
    contact->friction.coefficient =
        lanes_select(vec3s_dot(slip, slip) > SLIP_SPEED * SLIP_SPEED, offset.at[3], normal.at[3]);

    Floats to_impulse = substep * lanes_inverse_or_zero(impact->unit);
    EACH_POINT(i) {
        contact->impulse[i] = lanes_where(contact->mass[i] > 0.0f, forces.at[i] * to_impulse);
    }
    Floats twist =
        lanes_where(contact->friction.mass_twist > 0.0f, friction.at[3] / contact->friction.radius);
    Vec3s force = {vec3s_dot(row_vector(friction), contact->tangent_1),
                   vec3s_dot(row_vector(friction), contact->tangent_2), twist};
    contact->friction.impulse = vec3s_scale(force, to_impulse);
}

// Spare lanes name a real contact, so only the used ones may be written.
LANES_INLINE void contact_store_row(Contact *contacts, const LanePlan *plan, size_t offset, Row row) {
    if (plan->count == LANE_COUNT) {
        lanes_scatter(LANE_RECORDS(contacts, plan->indices), offset, row);
        return;
    }
    for (uint32_t lane = 0; lane < plan->count; lane++) {
        float values[ROW_FLOATS] = {row.at[0][lane], row.at[1][lane], row.at[2][lane], row.at[3][lane]};
        memcpy((char *)&contacts[plan->indices[lane]] + offset, values, sizeof values);
    }
}

LANES_INLINE void contact_store(const ContactLanes *contact, const ImpactLanes *impact, const LanePlan *plan,
                                PhysdWorld *world, float per_second) {
    Contact *contacts = world->state.contacts.items;
    Floats to_force = impact->unit * per_second;
    Vec3s friction = vec3s_scale(contact->friction.impulse, to_force);
    Row forces;
    Row impulses;
    Floats fastest = {0};
    EACH_POINT(i) {
        forces.at[i] = contact->impulse[i] * to_force;
        impulses.at[i] = contact->total[i] * impact->unit;
        fastest = lanes_max(fastest, lanes_where(contact->total[i] > 0.0f, impact->speed[i]));
    }
    Vec3s sliding =
        vec3s_add_scaled(vec3s_scale(contact->tangent_1, friction.x), contact->tangent_2, friction.y);
    contact_store_row(contacts, plan, offsetof(Contact, forces), forces);
    contact_store_row(contacts, plan, offsetof(Contact, friction_force),
                      row_of(sliding, friction.z * contact->friction.radius));
    contact_store_row(contacts, plan, offsetof(Contact, impulses), impulses);

    Floats nearest = points_least(contact->separation);
    Floats gap =
        lanes_where(points_sum(impulses.at) <= 0.0f, nearest); // none for one that carried an impulse
    for (uint32_t lane = 0; lane < plan->count; lane++) {
        Contact *stored = &contacts[plan->indices[lane]];
        stored->approach_speed = fastest[lane];
        stored->nearest = nearest[lane];
        if (stored->touching != (gap[lane] <= (stored->touching ? RELEASE_SLOP : TOUCH_SLOP))) {
            stored->touching = !stored->touching;
            *array_push(world, world->scratch.changed_pairs) = stored->pair;
        }
    }
}

#endif
