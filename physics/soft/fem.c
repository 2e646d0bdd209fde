// The substep of a stiff body: conjugate gradients in doubles, preconditioned by its factor or else its
// diagonal.
#include "physics/soft/fem.h"

#include "physics/soft/fem_factor.h"
#include "physics/soft/tick.h"

#define FLATTEST_VOLUME 0.05 // of its own; a flatter cell keeps the rotation that was last found for it
#define POLAR_TOLERANCE 1e-6 // on the square of a step, which is about the error that it leaves
#define MAX_POLAR_STEPS 12
#define SPEED_FLOOR 1e-6     // m/s: an error this small is under the rounding of positions
#define ROUND_TOLERANCE 1e-4 // on the energy of a round of contacts, against the first's

// The slowest vibration is taken as this times wave speed times thickness over length squared, which is under
// that of a beam, a plate or a cube: free, and held at one end.
#define FREE_FREQUENCY 1.5
#define HELD_FREQUENCY 0.4

enum { VELOCITY, RESIDUAL, STEP, DIRECTION, RESPONSE, DIAGONAL, VECTOR_COUNT };

Fem fem_of(PhysdWorld *world, const SoftRun *run) {
    SoftScratch *scratch = &world->scratch.soft;
    const Soft *soft = run_soft(world, run);
    return (Fem){world,
                 soft,
                 &scratch->fem.bodies.items[run - scratch->runs.items],
                 run_particles(world, run),
                 scratch->fem.particles.items + run->first,
                 soft->particles.count};
}

static Point *fem_vector(const Fem *fem, int which) {
    return array_resize(fem->world, fem->world->scratch.soft.fem.vectors,
                        (uint64_t)VECTOR_COUNT * fem->count) +
           (size_t)which * fem->count;
}

static double slowest_frequency_squared(const Fem *fem) {
    const Soft *soft = fem->soft;
    Bounds bounds = BOUNDS_EMPTY;
    double area = 0.0;
    for (uint32_t i = 0; i < soft->faces.count; i++) {
        const uint32_t *at = soft->faces.items[i].corners;
        Vec3 corner = soft->particles.items[at[0]].rest;
        area += 0.5 * vec3_length(vec3_cross(vec3_sub(soft->particles.items[at[1]].rest, corner),
                                             vec3_sub(soft->particles.items[at[2]].rest, corner)));
        bounds = bounds_include(bounds, corner);
    }
    double length = 2.0 * vec3_largest(bounds_half(bounds));
    double thickness = 4.0 * soft->rest_volume / area;
    double shape = (fem->body->pinned ? HELD_FREQUENCY : FREE_FREQUENCY) * thickness / (length * length);
    return shape * shape * soft->def.stiffness / soft->facts.density;
}

void fem_prepare(PhysdWorld *world, const SoftRun *run, float seconds) {
    SoftScratch *scratch = &world->scratch.soft;
    if (!soft_uses_fem(run_soft(world, run))) {
        return;
    }
    array_resize(world, scratch->fem.bodies, scratch->runs.count);
    array_resize(world, scratch->fem.particles, scratch->particles.count);
    Fem fem = fem_of(world, run);
    double poisson = soft_poisson(fem.soft);
    double shear = fem.soft->def.stiffness / (1.0 + poisson);
    *fem.body = (FemBody){.shear = shear,
                          .bulk = shear * poisson / (1.0 - 2.0 * poisson),
                          .turn = {quat_rotate_point(run->rotation, (Point){1, 0, 0}),
                                   quat_rotate_point(run->rotation, (Point){0, 1, 0}),
                                   quat_rotate_point(run->rotation, (Point){0, 0, 1})},
                          .seconds = seconds,
                          .viscous = (double)seconds + run->damping_seconds};
    for (uint32_t i = 0; i < fem.count; i++) {
        fem.body->pinned |= fem.particles[i].inverse_mass == 0.0f;
        fem.kept[i].last = fem.particles[i].velocity;
    }
    fem.body->local =
        (float)(1.0 / (1.0 + fem.body->seconds * fem.body->viscous * slowest_frequency_squared(&fem)));
    fem.body->key = fem_factor_key(&fem);
}

// The rotation of a polar decomposition, by Newton's iteration (Higham, 1986).
static inline Matrix rotation_of(Matrix m, Quat otherwise) {
    for (int step = 0; step < MAX_POLAR_STEPS; step++) {
        Matrix cofactors = matrix_cofactors(&m);
        double determinant = point_dot(m.x, cofactors.x);
        if (!(determinant > FLATTEST_VOLUME)) {
            return (Matrix){quat_rotate_point(otherwise, (Point){1, 0, 0}),
                            quat_rotate_point(otherwise, (Point){0, 1, 0}),
                            quat_rotate_point(otherwise, (Point){0, 0, 1})};
        }
        double s = 0.5 / determinant;
        Matrix change = {point_add_scaled(point_scale(m.x, -0.5), cofactors.x, s),
                         point_add_scaled(point_scale(m.y, -0.5), cofactors.y, s),
                         point_add_scaled(point_scale(m.z, -0.5), cofactors.z, s)};
        m = matrix_add(&m, &change);
        if (point_dot(change.x, change.x) + point_dot(change.y, change.y) + point_dot(change.z, change.z) <
            POLAR_TOLERANCE) {
            break;
        }
    }
    return m;
}

// a b', for matrices given by columns.
static inline Matrix times_transposed(const Matrix *a, const Matrix *b) {
    return (Matrix){matrix_apply(a, (Point){b->x.x, b->y.x, b->z.x}),
                    matrix_apply(a, (Point){b->x.y, b->y.y, b->z.y}),
                    matrix_apply(a, (Point){b->x.z, b->y.z, b->z.z})};
}

static inline Matrix times(const Matrix *a, const Matrix *b) {
    return (Matrix){matrix_apply(a, b->x), matrix_apply(a, b->y), matrix_apply(a, b->z)};
}

static inline Matrix spans_of(const Point *points, const uint32_t *at) {
    return (Matrix){point_sub(points[at[1]], points[at[0]]), point_sub(points[at[2]], points[at[0]]),
                    point_sub(points[at[3]], points[at[0]])};
}

// Adds to each corner `scale` times its gradient times the stress 2 mu sym(strain) + lambda tr(strain) I.
static inline void stress_add(const FemBody *body, const Matrix *strain, const Matrix *gradients,
                              double scale, const uint32_t *at, Point *sums) {
    double shear = scale * body->shear;
    double pressure = scale * body->bulk * (strain->x.x + strain->y.y + strain->z.z);
    double xy = 0.5 * shear * (strain->x.y + strain->y.x);
    double xz = 0.5 * shear * (strain->x.z + strain->z.x);
    double yz = 0.5 * shear * (strain->y.z + strain->z.y);
    Matrix stress = {{shear * strain->x.x + pressure, xy, xz},
                     {xy, shear * strain->y.y + pressure, yz},
                     {xz, yz, shear * strain->z.z + pressure}};
    Matrix pulls = times(&stress, gradients);
    sums[at[0]] = point_sub(sums[at[0]], point_add(point_add(pulls.x, pulls.y), pulls.z));
    sums[at[1]] = point_add(sums[at[1]], pulls.x);
    sums[at[2]] = point_add(sums[at[2]], pulls.y);
    sums[at[3]] = point_add(sums[at[3]], pulls.z);
}

static void pinned_clear(const Fem *fem, Point *vector) {
    for (uint32_t i = 0; i < fem->count && fem->body->pinned; i++) {
        vector[i] = fem->particles[i].inverse_mass > 0.0f ? vector[i] : (Point){0};
    }
}

// Finds the rotations, and the residual of a first guess: the velocities that the last substep left.
static void survey(const Fem *fem) {
    FemBody *body = fem->body;
    Point *velocity = fem_vector(fem, VELOCITY);
    Point *residual = fem_vector(fem, RESIDUAL);
    Point *position = fem_vector(fem, STEP);
    Point *ahead = fem_vector(fem, DIRECTION);
    for (uint32_t i = 0; i < fem->count; i++) {
        const Particle *particle = &fem->particles[i];
        velocity[i] = point_from(particle->inverse_mass > 0.0f ? fem->kept[i].last : particle->velocity);
        residual[i] = point_scale(point_sub(point_from(particle->velocity), velocity[i]), particle->mass);
        position[i] = point_from(particle->position);
        ahead[i] = point_add_scaled(position[i], velocity[i], body->viscous);
    }
    Matrix *turned = array_resize(fem->world, fem->world->scratch.soft.fem.turned, fem->soft->cells.count);
    Matrix sum = {0};
    for (uint32_t i = 0; i < fem->soft->cells.count; i++) {
        const SoftCell *cell = &fem->soft->cells.items[i];
        const uint32_t *at = cell->element.particles;
        Matrix gradients = {point_from(cell->gradients[0]), point_from(cell->gradients[1]),
                            point_from(cell->gradients[2])};
        Matrix spans = spans_of(position, at);
        Matrix rotation = rotation_of(times_transposed(&spans, &gradients), cell->rotation);
        sum = matrix_add(&sum, &rotation);
        turned[i] = times(&rotation, &gradients);
        // Along world axes, the elastic and viscous strain is F(x + viscous v) R' - I - R plastic R'.
        spans = spans_of(ahead, at);
        Matrix strain = times_transposed(&spans, &turned[i]);
        const Symmetric *p = &cell->plastic;
        if (p->xx != 0.0f || p->yy != 0.0f || p->xy != 0.0f || p->xz != 0.0f || p->yz != 0.0f) {
            Matrix plastic = times(
                &rotation,
                &(Matrix){{-p->xx, -p->xy, -p->xz}, {-p->xy, -p->yy, -p->yz}, {-p->xz, -p->yz, -p->zz}});
            plastic = times_transposed(&plastic, &rotation);
            strain = matrix_add(&strain, &plastic);
        }
        strain.x.x -= 1.0;
        strain.y.y -= 1.0;
        strain.z.z -= 1.0;
        stress_add(body, &strain, &turned[i], -body->seconds * cell->volume, at, residual);
    }
    body->turn =
        rotation_of(matrix_scale(&sum, 1.0 / fem->soft->cells.count), fem->soft->cells.items[0].rotation);
    pinned_clear(fem, residual);
}

static void system_apply(const Fem *fem, const Point *velocity, Point *impulse) {
    const Matrix *turned = fem->world->scratch.soft.fem.turned.items;
    for (uint32_t i = 0; i < fem->count; i++) {
        impulse[i] = point_scale(velocity[i], fem->particles[i].mass);
    }
    for (uint32_t i = 0; i < fem->soft->cells.count; i++) {
        const SoftCell *cell = &fem->soft->cells.items[i];
        Matrix spans = spans_of(velocity, cell->element.particles);
        Matrix rate = times_transposed(&spans, &turned[i]);
        stress_add(fem->body, &rate, &turned[i], fem->body->seconds * fem->body->viscous * cell->volume,
                   cell->element.particles, impulse);
    }
    pinned_clear(fem, impulse);
}

// The mean of each particle's three diagonal entries, in x.
static void diagonal_find(const Fem *fem, Point *diagonal) {
    const FemBody *body = fem->body;
    double modulus = body->seconds * body->viscous * (body->bulk + 2.0 * body->shear) / 3.0;
    for (uint32_t i = 0; i < fem->count; i++) {
        diagonal[i].x = fem->particles[i].mass;
    }
    for (uint32_t i = 0; i < fem->soft->cells.count; i++) {
        const SoftCell *cell = &fem->soft->cells.items[i];
        Point gradients[4];
        cell_gradients(cell, gradients);
        for (int corner = 0; corner < 4; corner++) {
            diagonal[cell->element.particles[corner]].x +=
                modulus * cell->volume * point_dot(gradients[corner], gradients[corner]);
        }
    }
}

static double vectors_dot(const Point *a, const Point *b, uint32_t count) {
    double sum = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        sum += point_dot(a[i], b[i]);
    }
    return sum;
}

static void conjugate_gradients(const Fem *fem) {
    const PhysdSoftSettings *settings = &fem->world->state.settings.soft;
    FemFactor factor = fem_factor(fem);
    Point *velocity = fem_vector(fem, VELOCITY), *residual = fem_vector(fem, RESIDUAL),
          *step = fem_vector(fem, STEP);
    Point *direction = fem_vector(fem, DIRECTION), *response = fem_vector(fem, RESPONSE),
          *diagonal = fem_vector(fem, DIAGONAL);
    if (factor.size == 0) {
        diagonal_find(fem, diagonal);
    }
    double enough = factor.size > 0 ? SPEED_FLOOR * SPEED_FLOOR * fem->soft->mass : 0.0;
    double before = 0.0;
    for (uint32_t iteration = 0; iteration < settings->fem_max_iterations; iteration++) {
        if (factor.size > 0) {
            fem_factor_solve(fem, &factor, residual, step);
        }
        for (uint32_t i = 0; i < fem->count && factor.size == 0; i++) {
            step[i] = point_scale(residual[i], 1.0 / diagonal[i].x);
        }
        double energy = vectors_dot(residual, step, fem->count);
        if (iteration > 0 ? !(energy > enough) : !(energy > 0.0)) {
            return;
        }
        enough = double_max(
            enough, iteration == 0 ? energy * settings->fem_tolerance * settings->fem_tolerance : 0.0);
        for (uint32_t i = 0; i < fem->count; i++) {
            direction[i] = point_add_scaled(step[i], direction[i], iteration > 0 ? energy / before : 0.0);
        }
        system_apply(fem, direction, response);
        double length = energy / vectors_dot(direction, response, fem->count);
        double bound = 0.0; // on the next energy, which it spares a solve to know
        for (uint32_t i = 0; i < fem->count; i++) {
            velocity[i] = point_add_scaled(velocity[i], direction[i], length);
            residual[i] = point_add_scaled(residual[i], response[i], -length);
            bound += point_dot(residual[i], residual[i]) * fem->particles[i].inverse_mass;
        }
        if (bound <= enough) {
            return;
        }
        before = energy;
    }
}

static void inertia_find(const Fem *fem) {
    FemBody *body = fem->body;
    Point moment = {0};
    body->mass = 0.0;
    for (uint32_t i = 0; i < fem->count; i++) {
        moment = point_add_scaled(moment, point_from(fem->particles[i].position), fem->particles[i].mass);
        body->mass += fem->particles[i].mass;
    }
    body->center = point_scale(moment, 1.0 / body->mass);
    Matrix inertia = {0};
    for (uint32_t i = 0; i < fem->count; i++) {
        Point arm = point_sub(point_from(fem->particles[i].position), body->center);
        Point lever = point_scale(arm, fem->particles[i].mass);
        double squared = point_dot(arm, lever);
        inertia.x = point_add(inertia.x, point_add_scaled((Point){squared, 0, 0}, lever, -arm.x));
        inertia.y = point_add(inertia.y, point_add_scaled((Point){0, squared, 0}, lever, -arm.y));
        inertia.z = point_add(inertia.z, point_add_scaled((Point){0, 0, squared}, lever, -arm.z));
    }
    Matrix cofactors = matrix_cofactors(&inertia);
    double determinant = point_dot(inertia.x, cofactors.x);
    body->inverse_inertia = matrix_scale(&cofactors, determinant > 0.0 ? 1.0 / determinant : 0.0);
}

// Replaces changes of velocity by the rigid motion with the same momenta, or by none for a pinned body.
static void keep_rigid_part(const Fem *fem, Point *changes) {
    const FemBody *body = fem->body;
    Point momentum = {0};
    Point angular = {0};
    for (uint32_t i = 0; i < fem->count && !body->pinned; i++) {
        if (!point_equal(changes[i], (Point){0})) {
            Point impulse = point_scale(changes[i], fem->particles[i].mass);
            momentum = point_add(momentum, impulse);
            angular = point_add(
                angular,
                point_cross(point_sub(point_from(fem->particles[i].position), body->center), impulse));
        }
    }
    Point velocity = point_scale(momentum, 1.0 / body->mass);
    Point spin = matrix_apply(&body->inverse_inertia, angular);
    for (uint32_t i = 0; i < fem->count; i++) {
        changes[i] = point_add(
            velocity, point_cross(spin, point_sub(point_from(fem->particles[i].position), body->center)));
    }
}

// Takes the velocities that were found. Elasticity changes no momentum, so what an inexact solve lost is put
// back.
static void velocities_take(const Fem *fem, const Point *velocity) {
    Point *lost = fem_vector(fem, STEP);
    for (uint32_t i = 0; i < fem->count; i++) {
        lost[i] = point_sub(point_from(fem->particles[i].velocity), velocity[i]);
    }
    keep_rigid_part(fem, lost);
    for (uint32_t i = 0; i < fem->count; i++) {
        fem->particles[i].velocity = vec3_from(point_add(velocity[i], lost[i]));
        fem->kept[i] =
            (FemParticle){.last = fem->particles[i].velocity, .unheld = fem->particles[i].velocity};
    }
}

void fem_step(PhysdWorld *world, const SoftRun *run) {
    if (soft_uses_fem(run_soft(world, run))) {
        Fem fem = fem_of(world, run);
        survey(&fem);
        conjugate_gradients(&fem);
        inertia_find(&fem);
        velocities_take(&fem, fem_vector(&fem, VELOCITY));
        fem.body->first_change = 0.0;
    }
}

bool fem_spread(PhysdWorld *world, const SoftRun *run) {
    if (!soft_uses_fem(run_soft(world, run))) {
        return false;
    }
    Fem fem = fem_of(world, run);
    Point *changes = fem_vector(&fem, STEP);
    double energy = 0.0;
    for (uint32_t i = 0; i < fem.count; i++) {
        changes[i] = point_from(vec3_sub(fem.particles[i].velocity, fem.kept[i].last));
        energy += point_dot(changes[i], changes[i]) * fem.particles[i].mass;
    }
    if (energy == 0.0) {
        return false;
    }
    keep_rigid_part(&fem, changes);
    float local = fem.body->local;
    for (uint32_t i = 0; i < fem.count; i++) {
        FemParticle *kept = &fem.kept[i];
        Vec3 change = vec3_sub(fem.particles[i].velocity, kept->last);
        kept->changes = vec3_add(kept->changes, change);
        kept->last =
            vec3_add_scaled(vec3_add_scaled(kept->last, change, local), vec3_from(changes[i]), 1.0f - local);
        fem.particles[i].velocity = kept->last;
    }
    fem.body->first_change = fem.body->first_change > 0.0 ? fem.body->first_change : energy;
    return energy > ROUND_TOLERANCE * fem.body->first_change;
}

void fem_answer(PhysdWorld *world, const SoftRun *run) {
    if (!soft_uses_fem(run_soft(world, run))) {
        return;
    }
    Fem fem = fem_of(world, run);
    FemFactor factor = fem_factor(&fem);
    if (fem.body->first_change == 0.0 || factor.size == 0) {
        return;
    }
    Point *velocity = fem_vector(&fem, VELOCITY);
    for (uint32_t i = 0; i < fem.count; i++) {
        velocity[i] = point_scale(point_from(fem.kept[i].changes), fem.particles[i].mass);
    }
    fem_factor_solve(&fem, &factor, velocity, velocity);
    for (uint32_t i = 0; i < fem.count; i++) {
        velocity[i] = point_offset(velocity[i], fem.kept[i].unheld);
    }
    velocities_take(&fem, velocity);
}

bool fem_respond(PhysdWorld *world, const SoftRun *run, Point *impulses) {
    Fem fem = fem_of(world, run);
    FemFactor factor = fem_factor(&fem);
    if (factor.size > 0) {
        fem_factor_solve(&fem, &factor, impulses, impulses);
    }
    return factor.size > 0;
}
