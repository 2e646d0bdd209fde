// The soft bodies of one group through its substeps. A body's frame is a solver body too, so that joints and
// movers can hold it: what they do to the frame is passed on to the particles.
#include "physics/body/inertia.h"
#include "physics/liquid/liquids.h"
#include "physics/math/decay.h"
#include "physics/soft/clusters.h"
#include "physics/soft/damping.h"
#include "physics/soft/elements.h"
#include "physics/soft/fem.h"
#include "physics/soft/fit.h"
#include "physics/soft/tick.h"

static ElementWork work_of(PhysdWorld *world, SoftRun *run, float seconds) {
    return (ElementWork){world, run, run_soft(world, run), run_particles(world, run), seconds, false};
}

static void frame_publish(PhysdWorld *world, SoftRun *run) {
    Bulk bulk = bulk_of(run_particles(world, run), run_soft(world, run)->particles.count);
    SolverBody *frame = &world->scratch.solver_bodies.items[run->slot];
    run->center = bulk.center;
    frame->velocity = run->frame_velocity = bulk.velocity;
    frame->angular_velocity = run->frame_spin = bulk.spin;
}

static void frame_absorb(PhysdWorld *world, SoftRun *run) {
    const SolverBody *frame = &world->scratch.solver_bodies.items[run->slot];
    particles_spread(run_particles(world, run), run_soft(world, run)->particles.count, run->center,
                     vec3_sub(frame->velocity, run->frame_velocity),
                     vec3_sub(frame->angular_velocity, run->frame_spin));
    run->frame_velocity = frame->velocity;
    run->frame_spin = frame->angular_velocity;
}

// The frame feels no force of its own, and has the inertia of the particles as they stand.
static void frame_load(PhysdWorld *world, SoftRun *run) {
    const Soft *soft = run_soft(world, run);
    const Motion *motion = world_body_motion(world, run->body);
    SolverTraits *traits = &world->scratch.solver_traits.items[run->slot];
    Symmetric g = {0};
    float s = motion->inverse_mass;
    run->center = motion->center;
    if (run->jointed || !vec3_is_zero(motion->torque)) {
        g = bulk_of(run_particles(world, run), soft->particles.count).inverse_gyration;
        frame_publish(world, run);
    }
    *traits = (SolverTraits){.inverse_inertia = {g.xx * s, g.xy * s, g.xz * s, g.yy * s, g.yz * s, g.zz * s},
                             .inverse_mass = vec3_splat(s),
                             .linear_decay = 1.0f,
                             .angular_decay = 1.0f,
                             .principal_axes = QUAT_IDENTITY};
    run->angular_acceleration = symmetric_apply(&traits->inverse_inertia, motion->torque);
}

// Leaves in the scratch the velocity that each particle gains in a substep.
static void gains_load(PhysdWorld *world, const SoftRun *run, float seconds) {
    const Soft *soft = run_soft(world, run);
    const Particle *particles = run_particles(world, run);
    Vec3 acceleration = world_body_motion(world, run->body)->acceleration;
    Vec3 *gains = world->scratch.soft.forces.items + run->first;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        gains[i] = vec3_splat(0.0f);
    }
    wind_load(world, run, gains);
    liquids_load(world, run, gains);
    for (uint32_t i = 0; i < soft->loads.count; i++) {
        const SoftLoad *load = &soft->loads.items[i];
        gains[load->particle] = vec3_add(gains[load->particle], load->force);
    }
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        Vec3 swing = vec3_cross(run->angular_acceleration, vec3_sub(particles[i].position, run->center));
        Vec3 sum = vec3_add_scaled(vec3_add(acceleration, swing), gains[i], particles[i].inverse_mass);
        gains[i] = vec3_scale(sum, particles[i].inverse_mass > 0.0f ? seconds : 0.0f);
    }
}

void softs_load(PhysdWorld *world, const Group *group, const Substeps *substeps) {
    if (!substeps->soft) {
        return;
    }
    SoftScratch *scratch = &world->scratch.soft;
    uint32_t index = (uint32_t)(group - world->scratch.groups.items);
    Span *runs = &scratch->group_runs;
    Span *meetings = &scratch->group_meetings;
    *runs = (Span){runs->first + runs->count, 0};
    *meetings = (Span){meetings->first + meetings->count, 0};
    while (runs->first + runs->count < scratch->runs.count &&
           scratch->runs.items[runs->first + runs->count].group == index) {
        runs->count++;
    }
    while (meetings->first + meetings->count < scratch->meetings.count &&
           scratch->meetings.items[meetings->first + meetings->count].group == index) {
        meetings->count++;
    }
    scratch->element_lanes.count = scratch->knots.count = 0;
    EACH_RUN(world, run) {
        ElementWork work = work_of(world, run, substeps->seconds);
        particles_load(work.soft, work.particles);
        damping_load(world, run, substeps->seconds);
        pins_load(world, run);
        frame_load(world, run);
        gains_load(world, run, substeps->seconds);
        elements_pass(&work, ELEMENTS_LOAD);
        knots_load(world, run);
    }
    fems_load(world, substeps->seconds);
    clusters_load(world);
    contacts_load(world);
    fem_rows_load(world, substeps->seconds);
}

// The body's own damping slows its motion as a whole.
static void damp_bulk(PhysdWorld *world, const SoftRun *run, float seconds) {
    const Motion *motion = world_body_motion(world, run->body);
    if (motion->linear_damping > 0.0f || motion->angular_damping > 0.0f) {
        uint32_t count = run_soft(world, run)->particles.count;
        Bulk bulk = bulk_of(run_particles(world, run), count);
        particles_spread(
            run_particles(world, run), count, bulk.center,
            vec3_scale(bulk.velocity, decay_over(motion->linear_damping, seconds).remaining - 1.0f),
            vec3_scale(bulk.spin, decay_over(motion->angular_damping, seconds).remaining - 1.0f));
    }
}

static void accelerate(PhysdWorld *world, SoftRun *run, float seconds) {
    ElementWork work = work_of(world, run, seconds);
    const Vec3 *gains = world->scratch.soft.forces.items + run->first;
    if (run->jointed) {
        frame_absorb(world, run);
    }
    for (uint32_t i = 0; i < work.soft->particles.count; i++) {
        work.particles[i].velocity = vec3_add(work.particles[i].velocity, gains[i]);
    }
    damp_bulk(world, run, seconds);
    shape_match(world, run, seconds);
    elements_pass(&work, ELEMENTS_PUSH);
}

static void constrain(PhysdWorld *world, float seconds, float elapsed, bool first, int *passes) {
    EACH_RUN(world, run) {
        if (!soft_uses_fem(run_soft(world, run))) {
            knots_solve(world, run, seconds, elapsed);
        }
    }
    contacts_solve(world, seconds, elapsed, first);
    if (first) {
        fem_rows_aim(world, seconds, elapsed);
    }
    fem_rows_solve(world, passes);
}

// What the constraint solver's bodies do once their contacts have been solved a first time.
static void sweep(PhysdWorld *world, float seconds, float elapsed, int *passes) {
    float resweep_strain = world->state.settings.soft.resweep_strain;
    bool strained = false, pressed = false;
    EACH_RUN(world, run) {
        strained |= resweep_strain > 0.0f && run->peak_strain > resweep_strain;
        pressed |= volume_hold(world, run, seconds);
    }
    if (pressed) {
        constrain(world, seconds, elapsed, false, passes);
    }
    damping_rebound(world, seconds);
    for (int pass = 0; pass <= (int)strained; pass++) {
        EACH_RUN(world, run) {
            ElementWork work = work_of(world, run, seconds);
            if (pass == 0 || run->peak_strain > resweep_strain) {
                elements_pass(&work, ELEMENTS_SWEEP);
            }
        }
        constrain(world, seconds, elapsed, false, passes);
    }
}

// Contacts come before the sweep as well as after it, so that it finds a resting body's forces in balance.
void softs_press(PhysdWorld *world, const Substeps *substeps, uint32_t substep) {
    if (!substeps->soft) {
        return;
    }
    float seconds = substeps->seconds;
    float elapsed = seconds * (float)substep;
    bool swept = false;
    fems_begin(world, substep);
    clusters_absorb(world);
    EACH_RUN(world, run) {
        accelerate(world, run, seconds);
        swept |= !soft_uses_fem(run_soft(world, run));
    }
    fem_rows_start(world);
    fems_step(world);
    int passes = fem_rows_allowance(world);
    constrain(world, seconds, elapsed, true, &passes);
    clusters_press(world, substeps);
    if (swept) {
        sweep(world, seconds, elapsed, &passes);
    }
    fem_rows_finish(world, &passes);
    EACH_RUN(world, run) {
        if (run->jointed) {
            frame_publish(world, run);
        }
    }
    clusters_publish(world);
}

void softs_move(PhysdWorld *world, const Substeps *substeps) {
    if (!substeps->soft) {
        return;
    }
    clusters_answer(world, substeps->seconds);
    EACH_RUN(world, run) {
        if (run->jointed) {
            frame_absorb(world, run);
            run->center = vec3_add_scaled(run->center, run->frame_velocity, substeps->seconds);
        }
        Particle *particles = run_particles(world, run);
        uint32_t count = run_soft(world, run)->particles.count;
        for (Particle *particle = particles; particle < particles + count; particle++) {
            particle->position = vec3_add_scaled(particle->position, particle->velocity, substeps->seconds);
        }
    }
}

static bool is_sound(const Particle *particles, uint32_t count) {
    bool sound = true;
    for (const Particle *particle = particles; particle < particles + count; particle++) {
        sound &= vec3_within(particle->position, MAX_PARTICLE_REACH) &&
                 vec3_within(particle->velocity, PHYSD_MAX_SPEED);
    }
    return sound;
}

// Leaves the best fit in the frame, from where the rigid solver takes it. One that is not a number has the
// body disabled where it stood.
static void run_store(PhysdWorld *world, SoftRun *run, const Substeps *substeps) {
    ElementWork work = work_of(world, run, substeps->seconds);
    const Motion *motion = world_body_motion(world, run->body);
    SolverBody *frame = &world->scratch.solver_bodies.items[run->slot];
    if (run->jointed) {
        frame_absorb(world, run);
    }
    run->sound = is_sound(work.particles, work.soft->particles.count);
    if (!run->sound) {
        frame->velocity.x = NAN;
        return;
    }
    fem_store(world, run);
    elements_pass(&work, ELEMENTS_STORE);
    knots_store(world, run);
    work.soft->facts.substeps = substeps->count;
    Bulk bulk = bulk_of(work.particles, work.soft->particles.count);
    damping_calm(world, run, &bulk);
    Quat rotation = bulk_rotation(work.soft, work.particles, bulk.center, run->rotation);
    *frame = (SolverBody){.velocity = bulk.velocity,
                          .angular_velocity = bulk.spin,
                          .shift = vec3_sub(bulk.center, motion->center),
                          .turn = quat_mul(rotation, quat_conjugate(motion->now.pose.rotation))};
}

void softs_store(PhysdWorld *world, const Substeps *substeps) {
    if (!substeps->soft) {
        return;
    }
    clusters_answer(world, 0.0f);
    fem_rows_store(world, substeps->seconds);
    contacts_finish(world, world_tick_seconds(world));
    EACH_RUN(world, run) {
        run_store(world, run, substeps);
    }
}
