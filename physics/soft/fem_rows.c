// The contacts and knots of stiff bodies through a tick. Each starts a substep from what it last carried.
#include "physics/soft/fem.h"
#include "physics/soft/fem_body.h"
#include "physics/soft/rigid_end.h"
#include "physics/world/hash.h"

#include <stdlib.h>

// The rows are solved again, up to this many times in all, while bent bodies give way by this share more or
// less than was expected.
#define MAX_ANSWERS 4
#define SURPRISE 0.1

// A contact is solved as if it gave at least this share of what its whole body does. Within one stiff body it
// would give next to nothing.
#define LEAST_RESPONSE 0.5f

// The share of its response by which a contact's impulse takes from its speed of leaving an overlap.
#define FADE 0.05f

// A body's knots together give by this share of their rigid end's response. Where the two do not fit, as when
// the stiff one is inflated, a hold that never gave would take forces that no solve could balance.
#define KNOT_GIVE 0.02f

// No row's impulse is more than would give its whole body this speed, in m/s, since floats would lose the
// body's own motion beside it. Contacts with itself, or with a body on constraints, have the second. Those
// can pinch a light particle, which would be flung by any error in their balance.
#define MOST_SPEED 1e5f
#define TANGLE_SPEED 10.0f

// A substep starts from no more than this many times the impulse of the one before last, so that a blow is
// not given twice.
#define STEADY_GROWTH 2.0f

static int compare_grips(const void *left, const void *right) {
    return compare_numbers(((const SoftGrip *)left)->key, ((const SoftGrip *)right)->key);
}

static float contact_most(const PhysdWorld *world, const SoftMeeting *meeting) {
    const Soft *own = world_soft(world, meeting->body), *other = world_soft(world, meeting->other);
    if (other == NULL || (other != own && soft_uses_fem(own) && soft_uses_fem(other))) {
        return float_max(own->mass, other != NULL ? other->mass : 0.0f) * MOST_SPEED;
    }
    return (soft_uses_fem(own) ? other : own)->mass * TANGLE_SPEED;
}

static void contact_rows_add(PhysdWorld *world, const SoftMeeting *meeting) {
    const SoftRun *own = body_run(world, meeting->body);
    const SoftRun *keeper = soft_uses_fem(run_soft(world, own)) ? own : body_run(world, meeting->other);
    float most = contact_most(world, meeting);
    uint32_t last = 0;
    uint32_t repeats = 0;
    EACH_CONTACT(world, meeting, contact) {
        uint32_t names[4 + SOFT_CONTACT_PARTICLES] = {meeting->body, meeting->other, contact->piece};
        FemRow *row = array_push(world, world->scratch.soft.fem.rows);
        *row = (FemRow){.contact = contact, .run = keeper, .count = contact->count, .rigid = contact->rigid};
        row->most = most;
        for (uint32_t i = 0; i < contact->count; i++) {
            row->particles[i] = contact->particles[i];
            row->weights[i] = contact->weights[i];
            names[4 + i] =
                contact->particles[i] - (i < contact->own ? own : body_run(world, meeting->other))->first;
        }
        uint32_t key = (uint32_t)hash_bytes(names, sizeof names, 0);
        repeats = key == last ? repeats + 1 : 0; // one face may have several
        row->key = (last = key) + repeats;
    }
}

static void knot_rows_add(PhysdWorld *world, const SoftRun *run) {
    EACH_IN_SPAN(SoftKnot, knot, world->scratch.soft.knots, run->knots) {
        uint32_t names[] = {knot->hold, knot->particle};
        *array_push(world, world->scratch.soft.fem.rows) =
            (FemRow){.knot = knot,
                     .run = run,
                     .key = (uint32_t)hash_bytes(names, sizeof names, 0),
                     .most = run_soft(world, run)->mass * MOST_SPEED,
                     .count = 1,
                     .particles = {run->first + knot->particle},
                     .weights = {1.0f},
                     .rigid = knot->rigid};
    }
}

static Vec3 row_response(PhysdWorld *world, const FemRow *row, Vec3 impulse) {
    const SoftScratch *scratch = &world->scratch.soft;
    Vec3 sum = rigid_end_response(&world->scratch, &row->rigid, impulse);
    for (uint32_t i = 0; i < row->count; i++) {
        uint32_t touch = scratch->fem.touch_of.items[row->particles[i]];
        if (touch == NONE) {
            float ease = scratch->particles.items[row->particles[i]].inverse_mass;
            sum = vec3_add_scaled(sum, impulse, row->weights[i] * row->weights[i] * ease);
        }
        for (uint32_t k = 0; k < row->count && touch != NONE; k++) {
            uint32_t pushed = scratch->fem.touch_of.items[row->particles[k]];
            if (pushed != NONE) {
                sum = vec3_add_scaled(sum, touch_response(world, touch, pushed, impulse),
                                      row->weights[i] * row->weights[k]);
            }
        }
    }
    return sum;
}

// The sum of the rigid end's responses along the three axes.
static float rigid_ease(const PhysdWorld *world, const FemRow *row) {
    return rigid_end_response(&world->scratch, &row->rigid, vec3(1.0f, 0.0f, 0.0f)).x +
           rigid_end_response(&world->scratch, &row->rigid, vec3(0.0f, 1.0f, 0.0f)).y +
           rigid_end_response(&world->scratch, &row->rigid, vec3(0.0f, 0.0f, 1.0f)).z;
}

static void row_weigh(PhysdWorld *world, FemRow *row) {
    Vec3 x = row_response(world, row, vec3(1.0f, 0.0f, 0.0f));
    Vec3 y = row_response(world, row, vec3(0.0f, 1.0f, 0.0f));
    Vec3 z = row_response(world, row, vec3(0.0f, 0.0f, 1.0f));
    float whole = row->contact != NULL ? 1.0f / run_soft(world, row->run)->mass : 0.0f;
    float least = float_max(LEAST_RESPONSE * whole - float_min(x.x, float_min(y.y, z.z)), 0.0f);
    row->fade = FADE * (x.x + y.y + z.z + 3.0f * least);
    row->response = (Symmetric){x.x + least, x.y, x.z, y.y + least, y.z, z.z + least};
    Symmetric giving = row->response;
    if (row->knot != NULL) {
        row->fade = KNOT_GIVE * (float)row->run->knots.count * rigid_ease(world, row);
        giving.xx += row->fade, giving.yy += row->fade, giving.zz += row->fade;
    }
    row->mass = symmetric_inverse(giving);
}

void fem_rows_load(PhysdWorld *world, float seconds) {
    world->scratch.soft.fem.rows.count = 0;
    EACH_FEM(world, run) {
        knot_rows_add(world, run);
    }
    EACH_MEETING(world, meeting) {
        if (meeting_is_stiff(world, meeting)) {
            contact_rows_add(world, meeting);
        }
    }
    touches_load(world);
    EACH_ROW(world, row) {
        row_weigh(world, row);
        const Soft *soft = run_soft(world, row->run);
        const SoftGrip *grip = soft->grips.count == 0
                                   ? NULL
                                   : bsearch(&(SoftGrip){.key = row->key}, soft->grips.items,
                                             soft->grips.count, sizeof *grip, compare_grips);
        row->impulse = grip != NULL ? vec3_scale(grip->force, seconds) : vec3_splat(0.0f);
        row->last_squared = vec3_length_squared(row->impulse);
    }
}

void fem_rows_start(PhysdWorld *world) {
    fems_limit(world);
    EACH_ROW(world, row) {
        row_push(world, row, row->impulse, PUSH_ALONE);
        row->carried = row->impulse;
    }
}

void fem_rows_aim(PhysdWorld *world, float seconds, float elapsed) {
    const Scratch *scratch = &world->scratch;
    EACH_ROW(world, row) {
        if (row->contact != NULL) {
            row->wanted = vec3_scale(row->contact->normal, row->contact->wanted_speed);
            continue;
        }
        const Particle *particle = &scratch->soft.particles.items[row->particles[0]];
        Vec3 lack = knot_lack(scratch, row->knot, particle, seconds, elapsed, &row->rigid);
        row->wanted = vec3_add(lack, vec3_sub(particle->velocity, rigid_end_velocity(scratch, &row->rigid)));
        row_weigh(world, row); // its arm has turned
    }
}

// Where bent bodies give way more than the rows expected, only a share of the rows' change is made. Otherwise
// each substep would overshoot the last by more. Returns whether any answered otherwise than expected.
static bool bodies_answer(PhysdWorld *world) {
    double expected = 0.0, done = 0.0;
    EACH_FEM(world, run) {
        Fem fem = fem_of(world, run);
        touches_answer(&fem, &expected, &done);
    }
    float share = done > expected && expected > 0.0 ? (float)(expected / done) : 1.0f;
    EACH_FEM(world, run) {
        Fem fem = fem_of(world, run);
        const Float4 *changes = fem_vector(&fem, FEM_VELOCITY);
        for (uint32_t i = 0; i < fem.count; i++) {
            fem.particles[i].velocity = vec3_add(fem.particles[i].velocity, float4_vec3(changes[i] * share));
        }
    }
    EACH_ROW(world, row) {
        if (share < 1.0f) {
            Vec3 excess = vec3_scale(vec3_sub(row->impulse, row->carried), share - 1.0f);
            row_push(world, row, excess, PUSH_OTHERS);
            row->impulse = vec3_add(row->impulse, excess);
        }
        row->carried = row->impulse;
    }
    return fabs(done - expected) > SURPRISE * expected;
}

void fem_rows_finish(PhysdWorld *world, int *passes) {
    for (int answers = 1; bodies_answer(world) && answers < MAX_ANSWERS; answers++) {
        fem_rows_solve(world, passes);
    }
    fems_restrain(world);
    EACH_ROW(world, row) {
        if (row->contact != NULL) {
            row->contact->total_impulse += vec3_dot(row->impulse, row->contact->normal);
        } else {
            row->knot->total_impulse = vec3_add(row->knot->total_impulse, row->impulse);
        }
        float squared = vec3_length_squared(row->impulse);
        float most = STEADY_GROWTH * STEADY_GROWTH * row->last_squared;
        row->impulse = squared > most ? vec3_scale(row->impulse, sqrtf(most / squared)) : row->impulse;
        row->last_squared = squared;
    }
}

// Restitution, given to the body as a whole.
static void rows_bounce(PhysdWorld *world) {
    bool bounces = false;
    EACH_ROW(world, row) {
        const SoftContact *contact = row->contact;
        row->impulse = row->carried = vec3_splat(0.0f);
        if (contact != NULL && contact->restitution > 0.0f && contact->total_impulse > 0.0f &&
            contact->approach_speed > world->state.settings.restitution_threshold) {
            row->fade = 0.0f;
            row->wanted = vec3_scale(contact->normal, contact->restitution * contact->approach_speed);
            bounces = true;
        }
    }
    if (bounces) {
        int passes = fem_rows_allowance(world);
        fems_limit(world);
        fem_rows_solve(world, &passes);
        fem_rows_finish(world, &passes);
    }
}

// Keys that collide keep their first grip, so that a search finds the same one with any C library.
static void grips_store(PhysdWorld *world, float seconds) {
    SoftScratch *scratch = &world->scratch.soft;
    EACH_RUN(world, run) {
        run_soft(world, run)->grips.count = 0;
    }
    scratch->keys.count = 0;
    EACH_ROW(world, row) {
        if (!vec3_is_zero(row->impulse) && vec3_within(row->impulse, 1e30f * seconds)) {
            *array_push(world, scratch->keys) =
                (uint64_t)row->key << 32 | (uint64_t)(row - scratch->fem.rows.items);
        }
    }
    array_sort(scratch->keys, compare_keys);
    for (uint32_t i = 0; i < scratch->keys.count; i++) {
        const FemRow *row = &scratch->fem.rows.items[(uint32_t)scratch->keys.items[i]];
        Soft *soft = run_soft(world, row->run);
        if (soft->grips.count == 0 || soft->grips.items[soft->grips.count - 1].key != row->key) {
            *array_push(world, soft->grips) = (SoftGrip){row->key, vec3_scale(row->impulse, 1.0f / seconds)};
        }
    }
}

void fem_rows_store(PhysdWorld *world, float seconds) {
    grips_store(world, seconds);
    rows_bounce(world);
}
