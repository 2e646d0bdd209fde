// Solving the rows. Gauss-Seidel sweeps find which of them hold, and are enough for a body at rest. They
// crawl when a light body carries a heavy one, so between them conjugate gradients leap ahead on those that
// hold.
#include "physics/soft/fem.h"
#include "physics/soft/fem_body.h"
#include "physics/soft/rigid_end.h"

#include <limits.h>

// The most leaps in a solve, the sweeps before each, and those after the last.
#define MAX_LEAPS 4
#define SWEEPS 4
#define LAST_SWEEPS 12

// A substep may visit the rows' particles this many times for each particle of the group. Summing the second
// number of responses costs as much as a visit.
#define VISITS_PER_PARTICLE 400
#define TERMS_PER_VISIT 24

// With less than a leap's worth of passes left, a solve makes this many sweeps.
#define LEAST_LEAP_PASSES 12
#define FEW_SWEEPS 2

// A leap solves again without the rows that its last solve drove past their limits, up to this many times.
#define MAX_ROUNDS 4
#define MAX_ITERATIONS 16
#define ENERGY_TOLERANCE 1e-3

// Rows outnumber the ways a stiff body can move. In a leap each gives by this share of its own response.
#define GIVE 1e-3f

// Sweeps stop once no row slips by more than this many of its body's lengths a second.
#define SLIP_FLOOR 1e-4f

void row_push(PhysdWorld *world, const FemRow *row, Vec3 impulse, RowPush how) {
    const SoftScratch *scratch = &world->scratch.soft;
    if (vec3_is_zero(impulse)) {
        return;
    }
    for (uint32_t i = 0; i < row->count; i++) {
        uint32_t touch = scratch->fem.touch_of.items[row->particles[i]];
        Particle *particle = &scratch->particles.items[row->particles[i]];
        if (touch == NONE || how == PUSH_ALONE) {
            particle->velocity =
                vec3_add_scaled(particle->velocity, impulse, row->weights[i] * particle->inverse_mass);
        } else if (how == PUSH_GATHERED) {
            touch_push(world, touch, vec3_scale(impulse, row->weights[i]));
        }
    }
    rigid_end_recoil(&world->scratch, &row->rigid, impulse);
}

static void row_set(PhysdWorld *world, FemRow *row, Vec3 impulse) {
    float squared = vec3_length_squared(impulse);
    if (!(squared <= row->most * row->most)) {
        impulse = isfinite(squared) ? vec3_scale(impulse, row->most / sqrtf(squared)) : vec3_splat(0.0f);
    }
    row_push(world, row, vec3_sub(impulse, row->impulse), PUSH_GATHERED);
    row->impulse = impulse;
}

static void touches_measure(PhysdWorld *world) {
    FemScratch *scratch = &world->scratch.soft.fem;
    for (uint32_t touch = 0; touch < scratch->touches.count; touch++) {
        scratch->touches.items[touch].velocity = touch_velocity(world, touch);
    }
}

// `measured` says that nothing has been pushed since the touches were.
static Vec3 row_velocity(PhysdWorld *world, const FemRow *row, bool measured) {
    const SoftScratch *scratch = &world->scratch.soft;
    Vec3 velocity = vec3_negate(rigid_end_velocity(&world->scratch, &row->rigid));
    for (uint32_t i = 0; i < row->count; i++) {
        uint32_t touch = scratch->fem.touch_of.items[row->particles[i]];
        velocity =
            vec3_add_scaled(velocity, scratch->particles.items[row->particles[i]].velocity, row->weights[i]);
        if (touch != NONE) {
            Vec3 given = measured ? scratch->fem.touches.items[touch].velocity : touch_velocity(world, touch);
            velocity = vec3_add_scaled(velocity, given, row->weights[i]);
        }
    }
    return velocity;
}

// Overlaps may be impossible to leave all at once, and to insist would wind a stiff body up like a spring.
static Vec3 row_wanted(FemRow *row) {
    if (row->contact == NULL) {
        row->fading = true;
        return vec3_add_scaled(row->wanted, row->impulse, -row->fade);
    }
    Vec3 normal = row->contact->normal;
    float leaving = float_max(vec3_dot(row->wanted, normal), 0.0f);
    float given_up = row->fade * float_max(vec3_dot(row->impulse, normal), 0.0f);
    row->fading = given_up < leaving;
    return vec3_add_scaled(row->wanted, normal, -float_min(given_up, leaving));
}

// The impulse of a contact that parts or slides: first along its normal, and then against the slip left.
static Vec3 sliding_impulse(const FemRow *row, Vec3 lack) {
    const SoftContact *contact = row->contact;
    const Symmetric *response = &row->response;
    Vec3 normal = contact->normal;
    Vec3 answer = symmetric_apply(response, normal);
    float along = vec3_dot(answer, normal);
    float across = response->xx + response->yy + response->zz - along;
    float before = vec3_dot(row->impulse, normal);
    float pressing = along > 0.0f ? float_max(before + vec3_dot(lack, normal) / along, 0.0f) : 0.0f;
    Vec3 friction = vec3_add_scaled(lack, answer, before - pressing);
    friction = vec3_add_scaled(row->impulse, friction, across > 0.0f ? 1.0f / across : 0.0f);
    friction = vec3_add_scaled(friction, normal, -vec3_dot(friction, normal));
    float size = vec3_length(friction);
    float share =
        size > contact->friction_static * pressing ? contact->friction_kinetic * pressing / size : 1.0f;
    return vec3_add_scaled(vec3_scale(friction, share), normal, pressing);
}

static Vec3 row_impulse(FemRow *row, Vec3 lack) {
    Vec3 sticking = vec3_add(row->impulse, symmetric_apply(&row->mass, lack));
    row->holds = true;
    if (row->contact == NULL) {
        return sticking;
    }
    float pressing = vec3_dot(sticking, row->contact->normal);
    float grip = row->contact->friction_static * pressing;
    row->holds = pressing > 0.0f && vec3_length_squared(sticking) - pressing * pressing <= grip * grip;
    return row->holds ? sticking : sliding_impulse(row, lack);
}

// Returns whether any row still slips by enough to matter.
static bool rows_sweep(PhysdWorld *world, int most, int *passes) {
    bool slipped = true;
    for (int sweep = 0; sweep < most && slipped; sweep++, --*passes) {
        slipped = false;
        EACH_ROW(world, row) {
            Vec3 impulse = row_impulse(row, vec3_sub(row_wanted(row), row_velocity(world, row, false)));
            Vec3 slip = symmetric_apply(&row->response, vec3_sub(impulse, row->impulse));
            float length_squared = 6.0f * vec3_largest(run_soft(world, row->run)->gyration);
            slipped |= vec3_length_squared(slip) > SLIP_FLOOR * SLIP_FLOOR * length_squared;
            row_set(world, row, impulse);
        }
    }
    return slipped;
}

// The impulse that would mend the row's lack by itself, along whatever it is now free to push.
static Vec3 row_mend(const FemRow *row) {
    if (row->holds) {
        return symmetric_apply(&row->mass, row->lack);
    }
    Vec3 normal = row->contact->normal;
    float along = vec3_dot(symmetric_apply(&row->response, normal), normal);
    bool presses = vec3_dot(row->impulse, normal) > 0.0f && along > 0.0f;
    return vec3_scale(normal, presses ? vec3_dot(row->lack, normal) / along : 0.0f);
}

// Finds how the rows answer their directions, by giving those as impulses, and then goes the best length
// along them. The trial is as large as the impulses, or its answer would be lost in their rounding.
static void rows_advance(PhysdWorld *world, double energy) {
    double impulses = 0.0, directions = 0.0, curvature = 0.0;
    EACH_ROW(world, row) {
        impulses += vec3_length_squared(row->impulse);
        directions += vec3_length_squared(row->direction);
    }
    float trial = directions > 0.0 && impulses > directions ? (float)sqrt(impulses / directions) : 1.0f;
    EACH_ROW(world, row) {
        row_push(world, row, vec3_scale(row->direction, trial), PUSH_GATHERED);
    }
    touches_measure(world);
    EACH_ROW(world, row) {
        row->answer = vec3_scale(vec3_sub(row_velocity(world, row, true), row->velocity), 1.0f / trial);
        row->step = vec3_add_scaled(row->answer, symmetric_apply(&row->response, row->direction), GIVE);
        row->step = vec3_add_scaled(row->step, row->direction, row->fading ? row->fade : 0.0f);
        curvature += vec3_dot(row->step, row->direction);
    }
    float length = curvature > 0.0 ? (float)(energy / curvature) : 0.0f;
    EACH_ROW(world, row) {
        row_push(world, row, vec3_scale(row->direction, length - trial), PUSH_GATHERED);
        row->impulse = vec3_add_scaled(row->impulse, row->direction, length);
        row->velocity = vec3_add_scaled(row->velocity, row->answer, length);
        row->lack = vec3_add_scaled(row->lack, row->step, -length);
    }
}

static void rows_measure(PhysdWorld *world) {
    touches_measure(world);
    EACH_ROW(world, row) {
        row->velocity = row_velocity(world, row, true);
        row->lack = vec3_sub(row_wanted(row), row->velocity);
    }
}

static void conjugate_gradients(PhysdWorld *world, int *passes) {
    double before = 0.0, enough = 0.0;
    for (int iteration = 0; iteration<MAX_ITERATIONS && * passes> 0; iteration++, --*passes) {
        double energy = 0.0;
        EACH_ROW(world, row) {
            row->step = row_mend(row);
            energy += vec3_dot(row->step, row->lack);
        }
        if (!(energy > enough && isfinite(energy))) {
            return;
        }
        EACH_ROW(world, row) {
            row->direction = iteration > 0
                                 ? vec3_add_scaled(row->step, row->direction, (float)(energy / before))
                                 : row->step;
        }
        rows_advance(world, energy);
        enough = iteration == 0 ? ENERGY_TOLERANCE * energy : enough;
        before = energy;
    }
}

// Brings each contact's impulse back within its cone. Returns whether that changed what any is free to do.
static bool rows_limit(PhysdWorld *world) {
    bool changed = false;
    EACH_ROW(world, row) {
        if (row->contact == NULL) {
            continue;
        }
        Vec3 normal = row->contact->normal;
        float along = vec3_dot(row->impulse, normal);
        Vec3 friction = vec3_add_scaled(row->impulse, normal, -along);
        float pressing = float_max(along, 0.0f);
        float size = vec3_length(friction), grip = row->contact->friction_static * pressing;
        if (along < 0.0f || size > grip) {
            row_set(
                world, row,
                vec3_add_scaled(vec3_scale(friction, size > grip ? grip / size : 1.0f), normal, pressing));
            changed |= row->holds || along < 0.0f;
            row->holds = false;
        }
    }
    return changed;
}

static void rows_leap(PhysdWorld *world, int *passes) {
    rows_measure(world);
    EACH_ROW(world, row) {
        row->start = row->impulse;
        row->start_lack = row->lack;
    }
    bool changed = true;
    for (int round = 0; round < MAX_ROUNDS && changed && *passes > 0; round++, --*passes) {
        conjugate_gradients(world, passes);
        changed = rows_limit(world);
        rows_measure(world);
    }
    // The limits may have spoilt it, so only as much of the leap is kept as lowers the energy.
    double slope = 0.0, curvature = 0.0;
    EACH_ROW(world, row) {
        row->direction = vec3_sub(row->impulse, row->start);
        slope += vec3_dot(row->direction, row->start_lack);
        curvature += vec3_dot(row->direction, vec3_sub(row->start_lack, row->lack));
    }
    float share = slope > 0.0 ? (float)(slope / double_max(curvature, slope)) : 0.0f;
    EACH_ROW(world, row) {
        row_set(world, row, vec3_add_scaled(row->start, row->direction, share));
    }
}

// A solve that was cut short may be left pushing too hard, since it began from the last one's impulses. All
// are then scaled back to where they add no energy.
static void rows_ease(PhysdWorld *world) {
    double slope = 0.0, curvature = 0.0;
    rows_measure(world);
    EACH_ROW(world, row) {
        slope += vec3_dot(row->impulse, row->lack);
        row->start = row->impulse;
        row->start_lack = row->lack;
    }
    if (!(slope < 0.0)) {
        return;
    }
    EACH_ROW(world, row) {
        row_set(world, row, vec3_splat(0.0f));
    }
    rows_measure(world);
    EACH_ROW(world, row) {
        curvature += vec3_dot(row->start, vec3_sub(row->lack, row->start_lack));
    }
    float share = curvature > -slope ? (float)(1.0 + slope / curvature) : 0.0f;
    EACH_ROW(world, row) {
        row_set(world, row, vec3_scale(row->start, share));
    }
}

int fem_rows_allowance(PhysdWorld *world) {
    const FemScratch *scratch = &world->scratch.soft.fem;
    if (scratch->rows.count == 0) {
        return 0;
    }
    uint64_t particles = 0, terms = 1;
    EACH_RUN(world, run) {
        particles += run_soft(world, run)->particles.count;
    }
    EACH_ROW(world, row) {
        for (uint32_t i = 0; i < row->count; i++) {
            uint32_t touch = scratch->touch_of.items[row->particles[i]];
            terms += TERMS_PER_VISIT + (touch != NONE ? touch_terms(world, touch) : 0);
        }
    }
    uint64_t passes = particles * VISITS_PER_PARTICLE * TERMS_PER_VISIT / terms;
    return passes < INT_MAX ? (int)passes : INT_MAX;
}

void fem_rows_solve(PhysdWorld *world, int *passes) {
    bool stiff = false;
    EACH_FEM(world, run) {
        stiff |= fem_of(world, run).body->stiff;
    }
    int leaps = 0;
    for (; stiff && leaps < MAX_LEAPS && *passes >= LEAST_LEAP_PASSES; leaps++) {
        if (!rows_sweep(world, SWEEPS, passes)) {
            return;
        }
        rows_leap(world, passes);
    }
    int sweeps = *passes < LEAST_LEAP_PASSES ? FEW_SWEEPS : leaps > 0 ? LAST_SWEEPS : SWEEPS;
    if (rows_sweep(world, sweeps, passes)) {
        rows_ease(world);
    }
}
