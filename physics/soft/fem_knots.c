// A stiff body's attachments, solved together through its factor. One at a time, they could not hold a
// moment. Conjugate gradients find the impulses at which every tied particle moves with its anchor.
#include "physics/soft/fem.h"
#include "physics/soft/fem_factor.h"
#include "physics/soft/rigid_end.h"

#include <string.h>

#define MAX_ITERATIONS 48
#define SLIP_FLOOR 1e-6 // m/s at each particle: under the rounding of positions

typedef struct Holding {
    Fem fem;
    FemFactor factor;
    SoftKnot *knots;
    FemKnot *work;
    uint32_t count;
    Point *field;    // by particle
    Point *wrenches; // by solver body: an impulse and an angular one
} Holding;

// Leaves in the field the velocities that impulses at the knots give.
static void field_find(const Holding *holding, bool of_totals) {
    memset(holding->field, 0, holding->fem.count * sizeof *holding->field);
    for (uint32_t i = 0; i < holding->count; i++) {
        uint32_t at = holding->knots[i].particle;
        if (holding->fem.particles[at].inverse_mass > 0.0f) {
            holding->field[at] = point_add(holding->field[at],
                                           of_totals ? holding->work[i].total : holding->work[i].direction);
        }
    }
    fem_factor_solve(&holding->fem, &holding->factor, holding->field, holding->field);
}

// How fast the directions, as impulses, part each particle from its anchor. Returns their product.
static double responses_find(const Holding *holding) {
    const Scratch *scratch = &holding->fem.world->scratch;
    FemKnot *end = holding->work + holding->count;
    field_find(holding, false);
    for (FemKnot *knot = holding->work; knot < end; knot++) {
        if (knot->slot != NONE) {
            memset(&holding->wrenches[(size_t)2 * knot->slot], 0, 2 * sizeof(Point));
        }
    }
    for (FemKnot *knot = holding->work; knot < end; knot++) {
        if (knot->slot != NONE) {
            Point *wrench = &holding->wrenches[(size_t)2 * knot->slot];
            wrench[0] = point_add(wrench[0], knot->direction);
            wrench[1] = point_add(wrench[1], point_cross(point_from(knot->arm), knot->direction));
        }
    }
    double product = 0.0;
    for (FemKnot *knot = holding->work; knot < end; knot++) {
        knot->response = holding->field[holding->knots[knot - holding->work].particle];
        if (knot->slot != NONE) {
            const SolverTraits *traits = &scratch->solver_traits.items[knot->slot];
            const Symmetric *s = &traits->inverse_inertia;
            const Point *wrench = &holding->wrenches[(size_t)2 * knot->slot];
            Point spin = matrix_apply(
                &(Matrix){{s->xx, s->xy, s->xz}, {s->xy, s->yy, s->yz}, {s->xz, s->yz, s->zz}}, wrench[1]);
            Vec3 ease = traits->inverse_mass;
            Point speed = {wrench[0].x * ease.x, wrench[0].y * ease.y, wrench[0].z * ease.z};
            knot->response =
                point_add(knot->response, point_add(speed, point_cross(spin, point_from(knot->arm))));
        }
        product += point_dot(knot->direction, knot->response);
    }
    return product;
}

// Keeps the best totals that it meets, since knots that disagree have no solution.
static void totals_find(const Holding *holding, double slip) {
    FemKnot *end = holding->work + holding->count;
    double least = slip;
    for (int iteration = 0; iteration < MAX_ITERATIONS && slip > SLIP_FLOOR * SLIP_FLOOR * holding->count;
         iteration++) {
        double product = responses_find(holding);
        if (!(product > 0.0)) {
            return;
        }
        double next = 0.0;
        for (FemKnot *knot = holding->work; knot < end; knot++) {
            knot->impulse = point_add_scaled(knot->impulse, knot->direction, slip / product);
            knot->lack = point_add_scaled(knot->lack, knot->response, -slip / product);
            next += point_dot(knot->lack, knot->lack);
        }
        for (FemKnot *knot = holding->work; knot < end; knot++) {
            knot->direction = point_add_scaled(knot->lack, knot->direction, next / slip);
            knot->total = next < least ? knot->impulse : knot->total;
        }
        least = double_min(next, least);
        slip = next;
    }
}

void fem_hold(PhysdWorld *world, const SoftRun *run, float seconds, float elapsed) {
    Scratch *scratch = &world->scratch;
    if (run->knots.count == 0 || !soft_uses_fem(run_soft(world, run))) {
        return;
    }
    Holding holding = {.fem = fem_of(world, run),
                       .knots = scratch->soft.knots.items + run->knots.first,
                       .count = run->knots.count};
    holding.factor = fem_factor(&holding.fem);
    if (holding.factor.size == 0) {
        return;
    }
    holding.work = array_resize(world, scratch->soft.fem.knots, holding.count);
    holding.field = array_resize(world, scratch->soft.fem.vectors,
                                 holding.fem.count + 2 * (uint64_t)scratch->solver_bodies.count);
    holding.wrenches = holding.field + holding.fem.count;
    double slip = 0.0;
    for (uint32_t i = 0; i < holding.count; i++) {
        const Particle *particle = &holding.fem.particles[holding.knots[i].particle];
        RigidEnd end;
        Point lack = point_from(knot_lack(scratch, &holding.knots[i], particle, seconds, elapsed, &end));
        lack = particle->inverse_mass > 0.0f || end.slot != NONE ? lack : (Point){0};
        holding.work[i] = (FemKnot){.slot = end.slot, .arm = end.arm, .lack = lack, .direction = lack};
        slip += point_dot(lack, lack);
    }
    totals_find(&holding, slip);
    field_find(&holding, true);
    for (uint32_t i = 0; i < holding.fem.count; i++) {
        Particle *particle = &holding.fem.particles[i];
        particle->velocity = vec3_from(point_offset(holding.field[i], particle->velocity));
        holding.fem.kept[i].last = holding.fem.kept[i].unheld = particle->velocity;
    }
    for (uint32_t i = 0; i < holding.count; i++) {
        const FemKnot *knot = &holding.work[i];
        rigid_end_recoil(scratch, &(RigidEnd){.slot = knot->slot, .arm = knot->arm}, vec3_from(knot->total));
        holding.knots[i].total_impulse = vec3_add(holding.knots[i].total_impulse, vec3_from(knot->total));
    }
}
