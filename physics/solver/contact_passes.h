// The passes over contacts in a substep, after Catto's soft step: press softly, move, then relax rigidly.
#ifndef PHYSICS_SOLVER_CONTACT_PASSES_H
#define PHYSICS_SOLVER_CONTACT_PASSES_H

#include "physics/solver/contact_lanes.h"

// Overlapping bodies are pushed apart no faster than this, in m/s.
#define PUSH_OUT_SPEED 3.0f

// Sweeps over a contact's own points. A bounce gets no second chance, so it takes enough to come out level.
#define PRESS_SWEEPS 2
#define RELAX_SWEEPS 2
#define BOUNCE_SWEEPS 12

// An impulse at the anchor and an angular impulse, on end 1; end 0 gets the opposite.
LANES_INLINE void contact_apply(const ContactLanes *contact, Velocities v[2], Vec3s impulse, Vec3s couple) {
    velocities_pull(&v[0], &contact->inverse[0], impulse,
                    vec3s_add(vec3s_cross(contact->arms[0], impulse), couple));
    velocities_push(&v[1], &contact->inverse[1], impulse,
                    vec3s_add(vec3s_cross(contact->arms[1], impulse), couple));
}

LANES_INLINE Vec3s contact_in_plane(const ContactLanes *contact, Floats along_1, Floats along_2) {
    return vec3s_add_scaled(vec3s_scale(contact->tangent_1, along_1), contact->tangent_2, along_2);
}

LANES_INLINE Vec3s contact_tilt(const ContactLanes *contact, const Floats impulses[MANIFOLD_POINTS]) {
    return contact_in_plane(contact, points_dot(impulses, contact->lever_1),
                            points_dot(impulses, contact->lever_2));
}

LANES_INLINE void contact_apply_points(const ContactLanes *contact, Velocities v[2],
                                       const Floats impulses[MANIFOLD_POINTS]) {
    contact_apply(contact, v, vec3s_scale(contact->normal, points_sum(impulses)),
                  contact_tilt(contact, impulses));
}

LANES_INLINE void contact_gather(Velocities v[2], const LanePlan *plan, SolverBody *bodies) {
    v[0] = velocities_gather(bodies, plan->reads[0]);
    v[1] = velocities_gather(bodies, plan->reads[1]);
}

LANES_INLINE void contact_scatter(const Velocities v[2], const LanePlan *plan, SolverBody *bodies) {
    velocities_scatter(bodies, plan->writes[0], &v[0]);
    velocities_scatter(bodies, plan->writes[1], &v[1]);
}

// Projected Gauss-Seidel. `errors` are the speeds less those wanted; `kept` is the share of an impulse that
// a soft point holds on to. Updates `impulses`, and applies what they gained.
LANES_INLINE void contact_solve_points(const ContactLanes *contact, Velocities v[2], Row errors,
                                       const Floats masses[MANIFOLD_POINTS], const Floats *kept,
                                       Floats impulses[MANIFOLD_POINTS], int sweeps) {
    Floats solved[MANIFOLD_POINTS];
    EACH_POINT(i) {
        solved[i] = impulses[i];
    }
    for (int sweep = 0; sweep < sweeps; sweep++) {
        EACH_POINT(i) {
            Floats held = solved[i];
            if (kept != NULL) {
                held *= kept[i];
            }
            Floats wanted = lanes_max(held - masses[i] * errors.at[i], (Floats){0});
            Floats change = wanted - solved[i];
            solved[i] = wanted;
            EACH_POINT(j) {
                errors.at[j] += contact->response[response_at(i, j)] * change;
            }
        }
    }
    Floats gained[MANIFOLD_POINTS];
    EACH_POINT(i) {
        gained[i] = solved[i] - impulses[i];
        impulses[i] = solved[i];
    }
    contact_apply_points(contact, v, gained);
}

// Sliding and twisting share one budget, an ellipsoid (Howe and Cutkosky, 1996), so they end together.
LANES_INLINE void contact_solve_friction(ContactLanes *contact, Velocities v[2]) {
    FrictionLanes *friction = &contact->friction;
    Vec3s slip = contact_slip(contact, v);
    Floats limit = friction->coefficient * points_sum(contact->impulse);

    Vec3s stop;
    stop.x = friction->mass_11 * slip.x + friction->mass_12 * slip.y;
    stop.y = friction->mass_12 * slip.x + friction->mass_22 * slip.y;
    stop.z =
        friction->mass_twist * (slip.z - friction->twist_from_1 * stop.x - friction->twist_from_2 * stop.y);
    Vec3s sticking = vec3s_sub(friction->impulse, stop);

    Vec3s sliding = vec3s_add_scaled(friction->impulse, slip, -friction->sliding_mass);
    Floats size = lanes_sqrt(vec3s_dot(sliding, sliding));
    sliding = vec3s_scale(sliding, lanes_select(size > limit, limit / size, lanes_splat(1.0f)));

    Vec3s impulse = vec3s_select(vec3s_dot(sticking, sticking) < limit * limit, sticking, sliding);
    Vec3s gained = vec3s_sub(impulse, friction->impulse);
    friction->impulse = impulse;
    contact_apply(contact, v, contact_in_plane(contact, gained.x, gained.y),
                  vec3s_scale(contact->normal, gained.z * friction->radius));
}

LANES_INLINE void contact_warm_start(const ContactLanes *contact, const LanePlan *plan, SolverBody *bodies) {
    Velocities v[2];
    contact_gather(v, plan, bodies);
    Vec3s friction = contact->friction.impulse;
    Vec3s impulse = vec3s_add_scaled(contact_in_plane(contact, friction.x, friction.y), contact->normal,
                                     points_sum(contact->impulse));
    Vec3s couple = vec3s_add_scaled(contact_tilt(contact, contact->impulse), contact->normal,
                                    friction.z * contact->friction.radius);
    contact_apply(contact, v, impulse, couple);
    contact_scatter(v, plan, bodies);
}

// A gap may close within the substep, and no more; an overlap is pushed out by a stiff, damped spring.
LANES_INLINE void contact_press(ContactLanes *contact, const LanePlan *plan, SolverBody *bodies,
                                Softness softness, float per_second) {
    Velocities v[2];
    contact_gather(v, plan, bodies);
    Row errors = contact_speeds(contact, v);
    Floats masses[MANIFOLD_POINTS];
    Floats kept[MANIFOLD_POINTS];
    EACH_POINT(i) {
        Floats separation = contact->separation[i];
        Mask overlaps = separation <= 0.0f;
        Floats push = lanes_max(separation * softness.bias_rate, lanes_splat(-PUSH_OUT_SPEED));
        errors.at[i] += lanes_max(separation * per_second, push);
        Floats given_back = lanes_where(overlaps, lanes_splat(softness.impulse_scale));
        kept[i] = 1.0f - given_back;
        masses[i] = contact->mass[i] * kept[i];
    }
    contact_solve_points(contact, v, errors, masses, kept, contact->impulse, PRESS_SWEEPS);
    contact_scatter(v, plan, bodies);
}

// Takes back the speed that pushing out added, so that overlap never becomes energy, and applies friction.
LANES_INLINE void contact_relax(ContactLanes *contact, const LanePlan *plan, SolverBody *bodies,
                                float per_second) {
    Velocities v[2];
    contact_gather(v, plan, bodies);
    Displacements moved_0 = displacements_gather(bodies, plan->reads[0], &v[0]);
    Displacements moved_1 = displacements_gather(bodies, plan->reads[1], &v[1]);
    Row opened = contact_along_normal(contact, moved_0.shift, moved_0.angle, moved_1.shift, moved_1.angle);
    Row errors = contact_speeds(contact, v);
    EACH_POINT(i) {
        contact->separation[i] = contact->first_separation[i] + opened.at[i];
        errors.at[i] += lanes_max(contact->separation[i], (Floats){0}) * per_second;
    }
    contact_solve_points(contact, v, errors, contact->mass, NULL, contact->impulse, RELAX_SWEEPS);
    EACH_POINT(i) {
        contact->total[i] += contact->impulse[i];
    }
    contact_solve_friction(contact, v);
    contact_scatter(v, plan, bodies);
}

// After the last substep, points that hit hard enough leave at their share of the speed they came with.
LANES_INLINE void contact_bounce(ContactLanes *contact, const ImpactLanes *impact, const LanePlan *plan,
                                 SolverBody *bodies, float threshold) {
    Mask elastic = impact->restitution > 0.0f;
    if (!lanes_any(elastic)) {
        return;
    }
    Mask bounces = {0};
    Floats masses[MANIFOLD_POINTS];
    EACH_POINT(i) {
        Mask hit = elastic & (contact->total[i] > 0.0f) & (impact->speed[i] > threshold);
        masses[i] = lanes_where(hit, contact->mass[i]);
        bounces |= hit;
    }
    if (!lanes_any(bounces)) {
        return;
    }
    Velocities before[2];
    contact_gather(before, plan, bodies);
    Velocities v[2] = {before[0], before[1]};
    Row errors = contact_speeds(contact, v);
    Floats impulses[MANIFOLD_POINTS] = {0};
    EACH_POINT(i) {
        errors.at[i] -= impact->restitution * impact->speed[i];
    }
    contact_solve_points(contact, v, errors, masses, NULL, impulses, BOUNCE_SWEEPS);
    EACH_POINT(i) {
        contact->total[i] += impulses[i];
    }
    // Adding nothing can still change the sign of a zero, and other lanes must not decide that.
    for (int end = 0; end < 2; end++) {
        v[end].linear = vec3s_select(bounces, v[end].linear, before[end].linear);
        v[end].angular = vec3s_select(bounces, v[end].angular, before[end].angular);
    }
    contact_scatter(v, plan, bodies);
}

#endif
