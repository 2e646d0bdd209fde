// One finite-element body through a tick, as the solver's files call each other.
#ifndef PHYSICS_SOFT_FEM_BODY_H
#define PHYSICS_SOFT_FEM_BODY_H

#include "physics/base/isa.h"
#include "physics/body/inertia.h"
#include "physics/collide/float4.h"
#include "physics/soft/fem_records.h"
#include "physics/soft/tick.h"

typedef struct Fem {
    PhysdWorld *world;
    FemScratch *scratch;
    Soft *soft;
    FemBody *body;
    Particle *particles;
    uint32_t count; // of particles
} Fem;

static inline Fem fem_of(PhysdWorld *world, const SoftRun *run) {
    SoftScratch *scratch = &world->scratch.soft;
    Soft *soft = run_soft(world, run);
    FemBody *body = &scratch->fem.bodies.items[run - scratch->runs.items];
    return (Fem){world, &scratch->fem, soft, body, run_particles(world, run), soft->particles.count};
}

#define EACH_FEM(world, run) \
    EACH_RUN(world, run)     \
    if (soft_uses_fem(run_soft(world, run)))

static inline FemSystem *fem_system(const Fem *fem) {
    return &fem->scratch->systems.items[fem->body->system];
}

// Each has x, y, z and a zero for every particle.
typedef enum FemVector {
    FEM_VELOCITY,
    FEM_RESIDUAL,
    FEM_STEP,
    FEM_DIRECTION,
    FEM_RESPONSE,
    FEM_DIAGONAL, // its inverse, for a body with no factor
    FEM_NORMALS,  // the gradient of the volume
    FEM_SWELLING, // the velocities that impulses along those give, in the body's frame
    FEM_VECTOR_COUNT,
} FemVector;

static inline Float4 *fem_vector(const Fem *fem, FemVector which) {
    return (Float4 *)(fem->scratch->vectors.items + fem->body->vectors) + (size_t)which * fem->count;
}

static inline float float4_sum3(Float4 v) {
    return v[0] + v[1] + v[2];
}

// Appends the body's elements to the scratch's.
void fem_elements_find(const Fem *fem, FemSystem *system);

// Drops the systems that are kept, if too many of them have gone out of use.
void fem_systems_tidy(FemScratch *scratch);

// Finds the body's system among those kept, looking first at `likely`, or makes it.
void fem_system_load(const Fem *fem, uint32_t likely);

// Of a factorised body that is turned so: the velocities that these impulses give, which may be the same
// array.
void fem_factor_solve(const Fem *fem, const Mat3 *turn, const Float4 *impulses, Float4 *velocities);

// Likewise, unturned, for a unit impulse on one particle along x, then y, then z. It lasts until the next
// call.
const Float4 *fem_factor_columns(const Fem *fem, uint32_t particle);

// As the body stands, and with its volume held.
void fem_solve(const Fem *fem, const Float4 *impulses, Float4 *velocities);

// Adds to the velocities what the residual impulses give, as the elements stand, and uses those up.
void fem_iterate(const Fem *fem, Float4 *velocity, Float4 *residual);

// Elasticity changes no momentum: makes these changes of velocity carry that of these impulses.
void fem_keep_momenta(const Fem *fem, const Float4 *impulses, Float4 *changes);

typedef enum FemPass {
    FEM_LOAD,
    FEM_SURVEY, // finds the rotations; adds the elastic and viscous impulses at these velocities
    FEM_APPLY,  // adds what these velocities would take off those impulses
    FEM_STORE,
} FemPass;

typedef void FemPassRunner(const Fem *fem, FemPass pass, const Float4 *velocities, Float4 *impulses);
ISA_DECLARE(FemPassRunner, fem_pass);

static inline void fem_pass(const Fem *fem, FemPass pass, const Float4 *velocities, Float4 *impulses) {
    ISA_CHOOSE(fem_pass, fem->world->runtime.isa)(fem, pass, velocities, impulses);
}

// The strain rate that turning through a substep along a chord seems to have, for each squared rad/s. Not to
// count it would have a spinning body swell.
static inline float fem_chord_rate(const FemBody *body) {
    float sine_squared = body->seconds * body->seconds * vec3_length_squared(body->bulk_motion.spin);
    return sine_squared < 1.0f ? body->seconds / (1.0f + sqrtf(1.0f - sine_squared))
                               : body->seconds / sine_squared;
}

#define EACH_ROW(world, row)                                  \
    EACH_IN_SPAN(FemRow, row, (world)->scratch.soft.fem.rows, \
                 ((Span){0, (world)->scratch.soft.fem.rows.count}))

// Before the rows push in a substep, finds how fast it may leave each body; after it, holds each to that.
void fems_limit(PhysdWorld *world);
void fems_restrain(PhysdWorld *world);

// What a stiff body's particles do with a row's impulse.
typedef enum RowPush {
    PUSH_GATHERED, // their touches gather it
    PUSH_ALONE,    // they take it as if they were free
    PUSH_OTHERS,   // nothing
} RowPush;

void row_push(PhysdWorld *world, const FemRow *row, Vec3 impulse, RowPush how);

// How the touches answer impulses on each other (fem_touches.c). The impulses gather until `touches_answer`.
void touches_load(PhysdWorld *world);
Vec3 touch_response(PhysdWorld *world, uint32_t touch, uint32_t pushed, Vec3 impulse);
Vec3 touch_velocity(PhysdWorld *world, uint32_t touch);
uint32_t touch_terms(PhysdWorld *world, uint32_t touch); // how many responses that sums
void touch_push(PhysdWorld *world, uint32_t touch, Vec3 impulse);

// Finds what those give the whole body, in FEM_VELOCITY. If it is bent, or only bounded, that may not be what
// the touches were told: then this adds the work that they expected of their impulses, and the work done.
void touches_answer(const Fem *fem, double *expected, double *done);

#endif
