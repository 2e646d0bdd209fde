// The passes over contacts in a substep, after Catto's soft step: press softly, move, then relax rigidly.
#ifndef PHYSICS_SOLVER_CONTACT_PASSES_H
#define PHYSICS_SOLVER_CONTACT_PASSES_H

#include "physics/solver/contact_lanes.h"

// Overlapping bodies are pushed apart no faster than this, in m/s.
#define PUSH_OUT_SPEED 3.0f

// Steps over a contact's own points. A bounce gets no second chance, so it takes enough to settle.
#define SUBSTEP_STEPS 1
#define BOUNCE_STEPS 8

// A point further off than this, in m, that carries nothing is left alone when relaxing.
#define RELAX_REACH 1e-3f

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

// What the points of a contact are asked for.
typedef struct PointProblem {
    Row errors; // their speeds less those wanted
    Row masses;
    Row yields; // for a soft pass: the speed that each gives up for each unit of impulse
    bool soft;
} PointProblem;

// Projected steepest descent with an exact line search. Unlike a sweep from point to point it favours none
// of them, so a crate that lands flat gets no kick to the side.
LANES_INLINE void points_step(const ContactLanes *contact, PointProblem *problem,
                              Floats impulses[MANIFOLD_POINTS]) {
    Floats direction[MANIFOLD_POINTS];
    Floats effect[MANIFOLD_POINTS];
    // Twice what each point would take alone, so that the best step is seldom past the whole of it.
    EACH_POINT(i) {
        direction[i] = lanes_max(-2.0f * problem->masses.at[i] * problem->errors.at[i], -impulses[i]);
    }
    EACH_POINT(i) {
        Floats row[MANIFOLD_POINTS];
        EACH_POINT(j) {
            row[j] = contact->response[response_at(i, j)];
        }
        if (problem->soft) {
            row[i] += problem->yields.at[i];
        }
        effect[i] = points_dot(row, direction);
    }
    Floats gain = -points_dot(direction, problem->errors.at);
    Floats length =
        lanes_min(gain / lanes_max(points_dot(direction, effect), lanes_splat(1e-30f)), lanes_splat(1.0f));
    EACH_POINT(i) {
        impulses[i] += length * direction[i];
        problem->errors.at[i] += length * effect[i];
    }
}

// Updates `impulses`, and applies what they gained.
LANES_INLINE void contact_solve_points(const ContactLanes *contact, Velocities v[2], PointProblem problem,
                                       Floats impulses[MANIFOLD_POINTS], int steps) {
    Floats solved[MANIFOLD_POINTS];
    EACH_POINT(i) {
        solved[i] = impulses[i];
    }
    for (int step = 0; step < steps; step++) {
        points_step(contact, &problem, solved);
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
    PointProblem problem = {.errors = contact_speeds(contact, v), .soft = true};
    float compliance = softness.impulse_scale / softness.mass_scale;
    EACH_POINT(i) {
        Floats separation = contact->separation[i];
        Floats push = lanes_max(separation * softness.bias_rate, lanes_splat(-PUSH_OUT_SPEED));
        problem.masses.at[i] = contact->mass[i];
        problem.yields.at[i] =
            lanes_where(separation <= 0.0f, contact->response[response_at(i, i)] * compliance);
        problem.errors.at[i] +=
            lanes_max(separation * per_second, push) + problem.yields.at[i] * contact->impulse[i];
    }
    contact_solve_points(contact, v, problem, contact->impulse, SUBSTEP_STEPS);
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
    PointProblem problem = {.errors = contact_speeds(contact, v)};
    EACH_POINT(i) {
        Floats separation = contact->first_separation[i] + opened.at[i];
        contact->separation[i] = separation;
        // Slowing a point that has yet to arrive would have it bounce early, in the air.
        problem.masses.at[i] =
            lanes_where((separation < RELAX_REACH) | (contact->impulse[i] > 0.0f), contact->mass[i]);
        problem.errors.at[i] += lanes_max(separation, (Floats){0}) * per_second;
    }
    contact_solve_points(contact, v, problem, contact->impulse, SUBSTEP_STEPS);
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
    Row masses;
    EACH_POINT(i) {
        Mask hit = elastic & (contact->total[i] > 0.0f) & (impact->speed[i] > threshold);
        masses.at[i] = lanes_where(hit, contact->mass[i]);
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
    contact_solve_points(contact, v, (PointProblem){.errors = errors, .masses = masses}, impulses,
                         BOUNCE_STEPS);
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
