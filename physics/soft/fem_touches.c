// How the touched particles of a stiff body answer impulses on each other: by the columns of its inverse
// system, or else by a bound on that, which is its rigid motion and a little give at the particle itself.
#include "physics/soft/elements.h"
#include "physics/soft/fem_body.h"

// The table of responses grows with the square of this.
#define MAX_EXACT_TOUCHES 400

// Past this angle between an element and the body, in rad, the factor alone no longer answers for it.
#define MAX_BEND 0.02f

// The slowest vibration is taken as this times wave speed times thickness over length squared, which is under
// that of a beam, a plate or a cube: free, and held at one end.
#define FREE_FREQUENCY 1.5f
#define HELD_FREQUENCY 0.4f

static float local_bound(const Fem *fem) {
    const Soft *soft = fem->soft;
    const FemBody *body = fem->body;
    Vec3 sides = soft_sides(soft);
    float length = vec3_largest(sides);
    float thickness =
        float_min(vec3_smallest(sides), soft->rest_volume * length / (sides.x * sides.y * sides.z));
    float shape = (body->pinned ? HELD_FREQUENCY : FREE_FREQUENCY) * thickness / (length * length);
    return 1.0f / (1.0f + body->seconds * body->viscous * shape * shape * body->shear / soft->facts.density);
}

// For each touch and each axis of the body, the velocity that unit impulses on every touch give it.
static void responses_gather(const Fem *fem) {
    FemScratch *scratch = fem->scratch;
    FemBody *body = fem->body;
    const FemTouch *touches = scratch->touches.items + body->touches.first;
    const Float4 *swelling = fem_vector(fem, FEM_SWELLING);
    uint32_t count = body->touches.count;
    body->responses = scratch->responses.count;
    array_resize(fem->world, scratch->responses, body->responses + (uint64_t)12 * count * count);
    Float4 *response = (Float4 *)(scratch->responses.items + body->responses);
    for (uint32_t i = 0; i < count; i++) {
        const Float4 *columns = fem_factor_columns(fem, touches[i].particle);
        Float4 eased =
            body->relief > 0.0f ? swelling[touches[i].particle] * body->relief : float4_splat(0.0f);
        for (uint32_t k = 0; k < count; k++, response += 3) {
            size_t at = touches[k].particle;
            Float4 swell = body->relief > 0.0f ? swelling[at] : float4_splat(0.0f);
            response[0] = columns[at] - swell * eased[0];
            response[1] = columns[at + fem->count] - swell * eased[1];
            response[2] = columns[at + (size_t)2 * fem->count] - swell * eased[2];
        }
    }
}

void touches_load(PhysdWorld *world) {
    SoftScratch *soft_scratch = &world->scratch.soft;
    FemScratch *scratch = &soft_scratch->fem;
    scratch->touches.count = scratch->responses.count = 0;
    if (scratch->vectors.count == 0) {
        return; // the group has no stiff body
    }
    uint32_t *touch_of = array_resize(world, scratch->touch_of, soft_scratch->particles.count);
    EACH_RUN(world, run) {
        memset(touch_of + run->first, 0xff, run_soft(world, run)->particles.count * sizeof *touch_of);
    }
    for (const FemRow *row = scratch->rows.items; row < scratch->rows.items + scratch->rows.count; row++) {
        for (uint32_t i = 0; i < row->count; i++) {
            touch_of[row->particles[i]] = 0;
        }
    }
    EACH_RUN(world, run) {
        bool stiff = soft_uses_fem(run_soft(world, run));
        uint32_t first = scratch->touches.count;
        for (uint32_t i = 0; i < run_soft(world, run)->particles.count; i++) {
            uint32_t *touch = &touch_of[run->first + i];
            bool touched = *touch != NONE && stiff && run_particles(world, run)[i].inverse_mass > 0.0f;
            *touch = touched ? scratch->touches.count : NONE;
            if (touched) {
                *array_push(world, scratch->touches) =
                    (FemTouch){.run = (uint32_t)(run - soft_scratch->runs.items), .particle = i};
            }
        }
        if (stiff) {
            Fem fem = fem_of(world, run);
            fem.body->touches = (Span){first, scratch->touches.count - first};
            fem.body->exact = fem.body->stiff && fem_system(&fem)->blocks > 0 &&
                              fem.body->touches.count <= MAX_EXACT_TOUCHES;
            if (!fem.body->exact) {
                fem.body->local = local_bound(&fem);
            } else if (fem.body->touches.count > 0) {
                responses_gather(&fem);
            }
        }
    }
    size_t size = (size_t)4 * scratch->touches.count + 4;
    memset(array_resize(world, scratch->pushes, size), 0, size * sizeof(float));
}

static Fem touch_fem(PhysdWorld *world, uint32_t touch) {
    const SoftScratch *scratch = &world->scratch.soft;
    return fem_of(world, &scratch->runs.items[scratch->fem.touches.items[touch].run]);
}

static const Particle *touch_particle(const Fem *fem, uint32_t touch) {
    return &fem->particles[fem->scratch->touches.items[touch].particle];
}

static Vec3 touch_arm(const Fem *fem, uint32_t touch) {
    return vec3_sub(touch_particle(fem, touch)->position, fem->body->bulk_motion.center);
}

// The impulses that have gathered, along the body's axes.
static Float4 *pushes_of(const Fem *fem) {
    return (Float4 *)fem->scratch->pushes.items;
}

// Of the impulses on `count` touches, from `first` on.
static Vec3 exact_velocity(const Fem *fem, uint32_t touch, uint32_t first, uint32_t count,
                           const Float4 *pushes) {
    const FemBody *body = fem->body;
    size_t row = (size_t)(touch - body->touches.first) * body->touches.count + (first - body->touches.first);
    const Float4 *response = (const Float4 *)(fem->scratch->responses.items + body->responses) + 3 * row;
    Float4 x = {0}, y = {0}, z = {0};
    for (uint32_t i = 0; i < count; i++, response += 3) {
        x += response[0] * pushes[i];
        y += response[1] * pushes[i];
        z += response[2] * pushes[i];
    }
    return mat3_apply(body->turn, vec3(float4_sum3(x), float4_sum3(y), float4_sum3(z)));
}

static Vec3 bounded_velocity(const Fem *fem, uint32_t touch, Vec3 own, Vec3 pushed, Vec3 twisted) {
    const FemBody *body = fem->body;
    Vec3 spin = symmetric_apply(&body->bulk_motion.inverse_gyration, twisted);
    Vec3 rigid = vec3_add(pushed, vec3_cross(spin, touch_arm(fem, touch)));
    return vec3_add_scaled(vec3_scale(own, body->local * touch_particle(fem, touch)->inverse_mass), rigid,
                           body->pinned ? 0.0f : (1.0f - body->local) / fem->soft->mass);
}

Vec3 touch_response(PhysdWorld *world, uint32_t touch, uint32_t pushed, Vec3 impulse) {
    Fem fem = touch_fem(world, touch);
    if (fem.scratch->touches.items[pushed].run != fem.scratch->touches.items[touch].run) {
        return vec3_splat(0.0f);
    }
    if (fem.body->exact) {
        Float4 local = float4_from(mat3_apply_transposed(fem.body->turn, impulse));
        return exact_velocity(&fem, touch, pushed, 1, &local);
    }
    return bounded_velocity(&fem, touch, touch == pushed ? impulse : vec3_splat(0.0f), impulse,
                            vec3_cross(touch_arm(&fem, pushed), impulse));
}

Vec3 touch_velocity(PhysdWorld *world, uint32_t touch) {
    Fem fem = touch_fem(world, touch);
    const FemBody *body = fem.body;
    if (body->exact) {
        Span all = body->touches;
        return exact_velocity(&fem, touch, all.first, all.count, pushes_of(&fem) + all.first);
    }
    Vec3 own = mat3_apply(body->turn, float4_vec3(pushes_of(&fem)[touch]));
    return bounded_velocity(&fem, touch, own, body->pushed, body->twisted);
}

uint32_t touch_terms(PhysdWorld *world, uint32_t touch) {
    const FemBody *body = touch_fem(world, touch).body;
    return body->exact ? body->touches.count : 0;
}

void touch_push(PhysdWorld *world, uint32_t touch, Vec3 impulse) {
    Fem fem = touch_fem(world, touch);
    FemBody *body = fem.body;
    pushes_of(&fem)[touch] += float4_from(mat3_apply_transposed(body->turn, impulse));
    if (!body->exact) {
        body->pushed = vec3_add(body->pushed, impulse);
        body->twisted = vec3_add(body->twisted, vec3_cross(touch_arm(&fem, touch), impulse));
    }
}

// Returns whether there are any.
static bool impulses_spread(const Fem *fem, Float4 *impulses) {
    Span touches = fem->body->touches;
    bool pushed = false;
    memset(impulses, 0, fem->count * sizeof *impulses);
    for (uint32_t touch = touches.first; touch < touches.first + touches.count; touch++) {
        Vec3 impulse = mat3_apply(fem->body->turn, float4_vec3(pushes_of(fem)[touch]));
        impulses[fem->scratch->touches.items[touch].particle] = float4_from(impulse);
        pushed |= !vec3_is_zero(impulse);
    }
    return pushed;
}

void touches_answer(const Fem *fem, double *expected, double *done) {
    FemBody *body = fem->body;
    Float4 *impulses = fem_vector(fem, FEM_RESIDUAL);
    Float4 *changes = memset(fem_vector(fem, FEM_VELOCITY), 0, fem->count * sizeof(Float4));
    if (!impulses_spread(fem, impulses)) {
        return;
    }
    if (!body->stiff) {
        for (uint32_t i = 0; i < fem->count; i++) {
            changes[i] = impulses[i] * (body->local * fem->particles[i].inverse_mass);
        }
        fem_keep_momenta(fem, impulses, changes);
    } else if (body->exact && body->bend < MAX_BEND) {
        fem_solve(fem, impulses, changes);
    } else {
        fem_iterate(fem, changes, impulses);
        impulses_spread(fem, impulses);
        fem_keep_momenta(fem, impulses, changes);
        for (uint32_t touch = body->touches.first; touch < body->touches.first + body->touches.count;
             touch++) {
            uint32_t at = fem->scratch->touches.items[touch].particle;
            *expected += vec3_dot(float4_vec3(impulses[at]), touch_velocity(fem->world, touch));
            *done += float4_sum3(impulses[at] * changes[at]);
        }
    }
    memset(pushes_of(fem) + body->touches.first, 0, body->touches.count * sizeof(Float4));
    body->pushed = body->twisted = vec3_splat(0.0f);
}
