// The substep of a stiff body: conjugate gradients, preconditioned by its factor or else its diagonal. Forces
// come from each element's stress, so rounding them to floats can strain the body but never push it.
#include "physics/soft/fem.h"

#include "physics/soft/elements.h"
#include "physics/soft/fem_body.h"
#include "physics/soft/volume.h"

// A solve stops at an error of this many of the body's lengths a second, which is near what the rounding of
// its positions makes in a substep.
#define SPEED_FLOOR 2e-5f

// `preserve_volume` makes the whole volume this many times as stiff as the material's.
#define VOLUME_STIFFENING 100.0f

// A body is stiff if its elements outweigh its mass in the system by this much.
#define LEAST_STIFF_RATIO 0.25f

// The most that the elements may outweigh the mass in the system. Floats could not solve a stiffer one, and
// it would give less than they can show.
#define MAX_STIFFNESS_RATIO 1e7f

// Past this strain a body is so far from its factor's shape that a stiff system would not converge, and each
// substep would strain it further. Until it recovers, its elasticity outweighs its mass by no more than this.
#define WRECKED_STRAIN 1.0f
#define WRECKED_STIFFNESS_RATIO 20.0f

// Likewise for a torn body with a cell that has turned from it by twice the angle with this cosine, 0.2 rad.
#define FLAP_COSINE 0.995f
#define FLAP_STIFFNESS_RATIO 100.0f

static double vectors_dot(const Float4 *a, const Float4 *b, uint32_t count) {
    Float4 sums[2] = {0};
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        sums[0] += a[i] * b[i];
        sums[1] += a[i + 1] * b[i + 1];
    }
    return float4_sum3(sums[0] + sums[1] +
                       (count % 2 == 1 ? a[count - 1] * b[count - 1] : float4_splat(0.0f)));
}

static void vectors_add_scaled(Float4 *sums, const Float4 *terms, float scale, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        sums[i] += terms[i] * scale;
    }
}

static void pinned_clear(const Fem *fem, Float4 *vector) {
    for (uint32_t i = 0; i < fem->count && fem->body->pinned; i++) {
        vector[i] = fem->particles[i].inverse_mass > 0.0f ? vector[i] : float4_splat(0.0f);
    }
}

// The mean of each particle's three diagonal entries, as if all elements were tetrahedra.
static void diagonal_find(const Fem *fem) {
    const FemBody *body = fem->body;
    Float4 *diagonal = fem_vector(fem, FEM_DIAGONAL);
    float modulus = body->seconds * body->viscous * (body->bulk + 2.0f * body->shear) / 3.0f;
    for (uint32_t i = 0; i < fem->count; i++) {
        diagonal[i][0] = fem->particles[i].mass;
    }
    for (const SoftCell *cell = fem->soft->cells.items;
         cell < fem->soft->cells.items + fem->soft->cells.count; cell++) {
        const Vec3 *g = cell->gradients;
        float share = modulus * cell->volume * 0.25f *
                      (vec3_length_squared(g[0]) + vec3_length_squared(g[1]) + vec3_length_squared(g[2]) +
                       vec3_length_squared(vec3_add(vec3_add(g[0], g[1]), g[2])));
        for (int corner = 0; corner < 4; corner++) {
            diagonal[cell->element.particles[corner]][0] += share;
        }
    }
    for (uint32_t i = 0; i < fem->count; i++) {
        diagonal[i] = float4_splat(1.0f / diagonal[i][0]);
    }
}

// The volume's stiffness is of rank one, so the factor takes it by the formula of Sherman and Morrison.
static void swelling_find(const Fem *fem) {
    FemBody *body = fem->body;
    Float4 *normals = fem_vector(fem, FEM_NORMALS);
    Float4 *swelling = fem_vector(fem, FEM_SWELLING);
    volume_gradients(fem->soft, fem->particles, normals);
    pinned_clear(fem, normals);
    fem_factor_solve(fem, &body->turn, normals, swelling);
    body->relief = (float)(1.0 / (1.0 / body->squeeze + vectors_dot(normals, swelling, fem->count)));
    for (uint32_t i = 0; i < fem->count; i++) {
        swelling[i] = float4_from(mat3_apply_transposed(body->turn, float4_vec3(swelling[i])));
    }
}

static void pose_find(const Fem *fem, SoftRun *run) {
    fem->body->bulk_motion = bulk_of(fem->particles, fem->count);
    run->rotation = bulk_rotation(fem->soft, fem->particles, fem->body->bulk_motion.center, run->rotation);
    fem->body->turn = mat3_from_quat(run->rotation);
}

// By Newton's method, which from 1 is exact to a float over the range of `inflation`.
static float cube_root(float cube) {
    float root = 1.0f;
    for (int i = 0; i < 9 && cube != 1.0f; i++) {
        root = (2.0f * root + cube / (root * root)) / 3.0f;
    }
    return root;
}

// Whether a tear has left some part of it swinging far from the rest.
static bool has_flap(const Soft *soft, Quat rotation) {
    bool found = false;
    for (uint32_t i = 0; i < soft->cells.count && soft->facts.torn && !found; i++) {
        found = fabsf(quat_mul(soft->cells.items[i].rotation, quat_conjugate(rotation)).w) < FLAP_COSINE;
    }
    return found;
}

// How many times its elasticity may outweigh its mass in a substep.
static float stiffness_allowed(const Soft *soft, Quat rotation) {
    return soft->facts.peak_strain > WRECKED_STRAIN ? WRECKED_STIFFNESS_RATIO
           : has_flap(soft, rotation)               ? FLAP_STIFFNESS_RATIO
                                                    : MAX_STIFFNESS_RATIO;
}

static void body_load(const Fem *fem, SoftRun *run, float seconds) {
    const Soft *soft = fem->soft;
    float viscous = seconds + run->damping_seconds;
    float poisson = soft_poisson(soft);
    float even = soft->facts.density * soft->facts.spacing * soft->facts.spacing / (seconds * viscous); // Pa
    float allowed = stiffness_allowed(soft, run->rotation);
    float stiffest = float_min(allowed * viscous / seconds, MAX_STIFFNESS_RATIO) * even;
    float shear = float_min(soft_modulus(soft), stiffest) / (1.0f + poisson);
    FemBody *body = fem->body;
    uint32_t last_system = body->system;
    *body = (FemBody){.shear = shear,
                      .bulk = float_min(shear * poisson / (1.0f - 2.0f * poisson), stiffest),
                      .seconds = seconds,
                      .viscous = viscous,
                      .growth = 1.0f,
                      .vectors = fem->scratch->vectors.count};
    for (uint32_t i = 0; i < fem->count; i++) {
        body->pinned |= fem->particles[i].inverse_mass == 0.0f;
    }
    body->stiff = body->shear + body->bulk > LEAST_STIFF_RATIO * even;
    array_resize(fem->world, fem->scratch->vectors,
                 body->vectors + (uint64_t)4 * FEM_VECTOR_COUNT * fem->count);
    fem_system_load(fem, last_system);
    fem_pass(fem, FEM_LOAD, NULL, NULL);
    pose_find(fem, run);
    if (soft->def.preserve_volume && allowed < MAX_STIFFNESS_RATIO) {
        body->growth = cube_root(soft->def.inflation); // a pressure would only blow its loose parts about
    } else if (soft->def.preserve_volume && soft->rest_volume > 0.0f) {
        // The volume and its gradient are measured six times over.
        float modulus = float_min(VOLUME_STIFFENING * (body->bulk + body->shear / 3.0f), stiffest);
        body->squeeze = seconds * viscous * modulus / (36.0f * soft->rest_volume);
    }
    if (fem_system(fem)->blocks == 0) {
        diagonal_find(fem);
    } else if (body->squeeze > 0.0f) {
        swelling_find(fem);
    }
}

void fems_load(PhysdWorld *world, float seconds) {
    SoftScratch *scratch = &world->scratch.soft;
    scratch->fem.lanes.count = scratch->fem.vectors.count = 0;
    if (scratch->group_runs.first == 0) {
        fem_systems_tidy(&scratch->fem);
    }
    EACH_FEM(world, run) {
        while (scratch->fem.bodies.count < scratch->runs.count) {
            *array_push(world, scratch->fem.bodies) = (FemBody){0};
        }
        Fem fem = fem_of(world, run);
        body_load(&fem, run, seconds);
    }
}

void fem_solve(const Fem *fem, const Float4 *impulses, Float4 *velocities) {
    const FemBody *body = fem->body;
    const Float4 *swelling = fem_vector(fem, FEM_SWELLING);
    Float4 axes[3] = {float4_from(body->turn.x), float4_from(body->turn.y), float4_from(body->turn.z)};
    Float4 along[3] = {0};
    for (uint32_t i = 0; i < fem->count && body->relief > 0.0f; i++) {
        along[0] += impulses[i] * swelling[i][0];
        along[1] += impulses[i] * swelling[i][1];
        along[2] += impulses[i] * swelling[i][2];
    }
    float pressure =
        -body->relief * float4_sum3(along[0] * axes[0] + along[1] * axes[1] + along[2] * axes[2]);
    fem_factor_solve(fem, &body->turn, impulses, velocities);
    for (uint32_t i = 0; i < fem->count && body->relief > 0.0f; i++) {
        Float4 local = swelling[i] * pressure;
        velocities[i] += axes[0] * local[0] + axes[1] * local[1] + axes[2] * local[2];
    }
}

bool fem_respond(PhysdWorld *world, const SoftRun *run, Point *impulses) {
    if (!soft_uses_fem(run_soft(world, run))) {
        return false;
    }
    Fem fem = fem_of(world, run);
    if (fem_system(&fem)->blocks == 0) {
        return false;
    }
    Float4 *changes = fem_vector(&fem, FEM_STEP);
    for (uint32_t i = 0; i < fem.count; i++) {
        changes[i] = float4_from(vec3_from(impulses[i]));
    }
    pinned_clear(&fem, changes);
    fem_solve(&fem, changes, changes);
    for (uint32_t i = 0; i < fem.count; i++) {
        impulses[i] = point_from(float4_vec3(changes[i]));
    }
    return true;
}

static Float4 arm_of(const Fem *fem, uint32_t particle, Float4 center) {
    return (Float4)((Mask4){-1, -1, -1, 0} & (Mask4)(float4_load(&fem->particles[particle]) - center));
}

static Float4 cross(Float4 a, Float4 b) {
    return float4_next(a * float4_next(b) - float4_next(a) * b);
}

static void momenta_add(const Fem *fem, Vec3 linear, Vec3 angular, Float4 *velocities) {
    const Bulk *bulk = &fem->body->bulk_motion;
    float per_mass = 1.0f / fem->soft->mass;
    Float4 center = float4_from(bulk->center);
    Float4 velocity = float4_from(linear) * per_mass;
    Float4 spin = float4_from(symmetric_apply(&bulk->inverse_gyration, angular)) * per_mass;
    for (uint32_t i = 0; i < fem->count && !fem->body->pinned; i++) {
        velocities[i] += velocity + cross(spin, arm_of(fem, i, center));
    }
}

void fem_keep_momenta(const Fem *fem, const Float4 *impulses, Float4 *changes) {
    Float4 center = float4_from(fem->body->bulk_motion.center);
    Float4 linear = {0}, angular = {0};
    for (uint32_t i = 0; i < fem->count && !fem->body->pinned; i++) {
        Float4 lost = impulses[i] - changes[i] * fem->particles[i].mass;
        linear += lost;
        angular += cross(arm_of(fem, i, center), lost);
    }
    momenta_add(fem, float4_vec3(linear), float4_vec3(angular), changes);
}

// Adds the impulse of the pressure that holds the volume. Inflation makes the material grow, because a
// pressure that stretched a stiff solid so far would buckle it.
static void volume_survey(const Fem *fem, const Float4 *velocity, Float4 *residual) {
    FemBody *body = fem->body;
    float built = 6.0f * fem->soft->rest_volume, inflation = fem->soft->def.inflation;
    Float4 *normals = fem_vector(fem, FEM_NORMALS);
    float volume = volume_gradients(fem->soft, fem->particles, normals);
    float error = volume - built * inflation;
    float fastest = volume_fastest(fem->soft, (float)vectors_dot(normals, normals, fem->count));
    float chord = 2.0f * volume * fem_chord_rate(body) * vec3_length_squared(body->bulk_motion.spin);
    float rate = (float)vectors_dot(normals, velocity, fem->count) + chord;
    float correction = float_clamp(error / body->viscous, -fastest, fastest);
    bool inflating = fabsf(correction) == fastest;
    float reached = float_clamp((volume - correction * body->viscous) / built, 0.1f, 10.0f);
    body->growth = cube_root(inflating ? reached : inflation);
    vectors_add_scaled(residual, normals, -body->squeeze * (correction + rate), fem->count);
}

static void system_apply(const Fem *fem, const Float4 *velocity, Float4 *impulse) {
    for (uint32_t i = 0; i < fem->count; i++) {
        impulse[i] = velocity[i] * fem->particles[i].mass;
    }
    fem_pass(fem, FEM_APPLY, velocity, impulse);
    if (fem->body->squeeze > 0.0f) {
        const Float4 *normals = fem_vector(fem, FEM_NORMALS);
        float rate = (float)vectors_dot(normals, velocity, fem->count);
        vectors_add_scaled(impulse, normals, fem->body->squeeze * rate, fem->count);
    }
    pinned_clear(fem, impulse);
}

static void precondition(const Fem *fem, const Float4 *residual, Float4 *step) {
    if (fem_system(fem)->blocks > 0) {
        fem_solve(fem, residual, step);
        return;
    }
    const Float4 *diagonal = fem_vector(fem, FEM_DIAGONAL);
    for (uint32_t i = 0; i < fem->count; i++) {
        step[i] = residual[i] * diagonal[i];
    }
}

// Of the step, as the mass weighs it: twice its kinetic energy.
static double step_size(const Fem *fem, const Float4 *step) {
    Float4 sum = {0};
    for (uint32_t i = 0; i < fem->count; i++) {
        sum += step[i] * step[i] * fem->particles[i].mass;
    }
    return float4_sum3(sum);
}

void fem_iterate(const Fem *fem, Float4 *velocity, Float4 *residual) {
    const PhysdSoftSettings *settings = &fem->world->state.settings.soft;
    Float4 *step = fem_vector(fem, FEM_STEP), *direction = fem_vector(fem, FEM_DIRECTION);
    Float4 *response = fem_vector(fem, FEM_RESPONSE);
    float floor = SPEED_FLOOR * SPEED_FLOOR * 6.0f * vec3_largest(fem->soft->gyration) * fem->soft->mass;
    double squared = vectors_dot(residual, residual, fem->count);
    double enough = squared * settings->fem_tolerance * settings->fem_tolerance;
    double before = 0.0;
    for (uint32_t iteration = 0; iteration < settings->fem_max_iterations && squared > enough; iteration++) {
        precondition(fem, residual, step);
        double energy = vectors_dot(residual, step, fem->count);
        for (uint32_t i = 0; i < fem->count; i++) {
            direction[i] = iteration > 0 ? step[i] + direction[i] * (float)(energy / before) : step[i];
        }
        system_apply(fem, direction, response);
        double curvature = vectors_dot(direction, response, fem->count);
        if (!(energy > 0.0 && curvature > 0.0)) {
            return;
        }
        vectors_add_scaled(velocity, direction, (float)(energy / curvature), fem->count);
        vectors_add_scaled(residual, response, (float)(-energy / curvature), fem->count);
        // Through the factor, the next step would be smaller than this one about as the residual is.
        double next = vectors_dot(residual, residual, fem->count);
        if (fem_system(fem)->blocks > 0 && step_size(fem, step) * next < floor * squared) {
            return;
        }
        squared = next;
        before = energy;
    }
}

void fems_begin(PhysdWorld *world, uint32_t substep) {
    EACH_FEM(world, run) {
        Fem fem = fem_of(world, run);
        if (substep > 0) {
            pose_find(&fem, run);
        }
        Float4 *velocity = fem_vector(&fem, FEM_VELOCITY);
        for (uint32_t i = 0; i < fem.count; i++) {
            velocity[i] = float4_from(fem.particles[i].velocity);
        }
    }
}

// What the particles have that these velocities lack.
static void lack_find(const Fem *fem, const Float4 *velocity, Float4 *impulses) {
    for (uint32_t i = 0; i < fem->count; i++) {
        impulses[i] = (float4_from(fem->particles[i].velocity) - velocity[i]) * fem->particles[i].mass;
    }
}

static void momenta_match(const Fem *fem, Float4 *velocity) {
    Float4 *momenta = fem_vector(fem, FEM_STEP);
    for (uint32_t i = 0; i < fem->count; i++) {
        momenta[i] = float4_from(fem->particles[i].velocity) * fem->particles[i].mass;
    }
    fem_keep_momenta(fem, momenta, velocity);
}

// The first guess is the velocities that the last substep left, with the momenta that forces have added.
static void body_step(const Fem *fem) {
    Float4 *velocity = fem_vector(fem, FEM_VELOCITY);
    Float4 *residual = fem_vector(fem, FEM_RESIDUAL);
    momenta_match(fem, velocity);
    lack_find(fem, velocity, residual);
    if (fem->body->squeeze > 0.0f) {
        volume_survey(fem, velocity, residual);
    }
    fem_pass(fem, FEM_SURVEY, velocity, residual);
    pinned_clear(fem, residual);
    fem_iterate(fem, velocity, residual);
    momenta_match(fem, velocity);
    for (uint32_t i = 0; i < fem->count; i++) {
        fem->particles[i].velocity = float4_vec3(velocity[i]);
    }
}

void fems_step(PhysdWorld *world) {
    EACH_FEM(world, run) {
        Fem fem = fem_of(world, run);
        body_step(&fem);
    }
}

void fem_store(PhysdWorld *world, SoftRun *run) {
    if (soft_uses_fem(run_soft(world, run))) {
        Fem fem = fem_of(world, run);
        fem_pass(&fem, FEM_STORE, NULL, NULL);
        run->peak_strain = float_max(fem.body->peak_strain, run->peak_strain);
    }
}
