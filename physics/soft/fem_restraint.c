// Keeping a stiff body from flying apart. Its elasticity and its rows can only pass on speed that it or what
// it touches already has. If a substep gives it much more, the solve has failed, as it may for a torn flap
// that whirls or a tangle that cannot be undone, and most of that substep is taken back.
#include "physics/soft/damping.h"
#include "physics/soft/fem_body.h"
#include "physics/soft/rigid_end.h"

// The root of the mean square, by mass, of its particles' velocities less the body's when the substep began.
static float stir_of(const Fem *fem) {
    float sum = 0.0f;
    for (uint32_t i = 0; i < fem->count; i++) {
        Vec3 own = vec3_sub(fem->particles[i].velocity, fem->body->bulk_motion.velocity);
        sum += fem->particles[i].mass * vec3_length_squared(own);
    }
    return sqrtf(sum / fem->soft->mass);
}

// How far apart the velocities are of the group's soft bodies, their pins, and the rigid ends of its rows.
static float speeds_spread(PhysdWorld *world) {
    Bounds speeds = BOUNDS_EMPTY;
    EACH_RUN(world, run) {
        const Particle *particles = run_particles(world, run);
        speeds = bounds_include(speeds, world_body_motion(world, run->body)->now.velocity);
        for (uint32_t i = 0; i < run_soft(world, run)->particles.count; i++) {
            speeds =
                particles[i].inverse_mass > 0.0f ? speeds : bounds_include(speeds, particles[i].velocity);
        }
    }
    EACH_ROW(world, row) {
        speeds = bounds_include(speeds, rigid_end_velocity(&world->scratch, &row->rigid));
    }
    return vec3_length(vec3_sub(speeds.max, speeds.min));
}

void fems_limit(PhysdWorld *world) {
    float spread = -1.0f;
    EACH_FEM(world, run) {
        Fem fem = fem_of(world, run);
        spread = spread < 0.0f ? speeds_spread(world) : spread;
        fem.body->most_stir = float_max(stir_of(&fem), spread + VIOLENT_SPEED);
    }
}

static void body_restrain(const Fem *fem) {
    FemBody *body = fem->body;
    float stir = stir_of(fem);
    body->kept = stir <= body->most_stir ? 1.0f : isfinite(stir) ? body->most_stir / stir : 0.0f;
    for (uint32_t i = 0; i < fem->count && body->kept < 1.0f; i++) {
        Particle *particle = &fem->particles[i];
        Vec3 own =
            body->kept > 0.0f ? vec3_sub(particle->velocity, body->bulk_motion.velocity) : vec3_splat(0.0f);
        if (particle->inverse_mass > 0.0f) {
            particle->velocity = vec3_add_scaled(body->bulk_motion.velocity, own, body->kept);
        }
    }
}

void fems_restrain(PhysdWorld *world) {
    EACH_FEM(world, run) {
        Fem fem = fem_of(world, run);
        body_restrain(&fem);
    }
    EACH_ROW(world, row) {
        float kept = fem_of(world, row->run).body->kept;
        if (kept < 1.0f) {
            row_push(world, row, vec3_scale(row->impulse, kept - 1.0f), PUSH_OTHERS);
            row->impulse = row->carried = vec3_scale(row->impulse, kept);
            row->last_squared = 0.0f; // so the next substep starts from nothing
        }
    }
}
