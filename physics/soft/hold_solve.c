// Pins and attachments through a tick.
#include "physics/soft/fit.h"
#include "physics/soft/rigid_end.h"

// The share of an attachment's error that a substep undoes, and the fastest that this may pull, in m/s.
#define KNOT_CORRECTION 0.3f
#define KNOT_SPEED 10.0f

Vec3 pin_way(const PhysdWorld *world, const Soft *soft, uint32_t *tie) {
    uint32_t hold = soft->ties.items[*tie].hold;
    const PhysdSoftHold *pin = &soft->holds.items[hold].def;
    Point center = soft_hold_center(world, soft, tie);
    return pin->has_target ? vec3_from(point_sub(pin->target, center)) : vec3_splat(0.0f);
}

void pins_load(PhysdWorld *world, const SoftRun *run) {
    const Soft *soft = run_soft(world, run);
    Particle *particles = run_particles(world, run);
    for (uint32_t tie = 0; tie < soft->ties.count;) {
        uint32_t first = tie;
        Vec3 velocity = vec3_scale(pin_way(world, soft, &tie), (float)world->state.settings.tick_rate);
        for (uint32_t i = first; i < tie && hold_is_pin(&soft->holds.items[soft->ties.items[i].hold]); i++) {
            particles[soft->ties.items[i].particle].inverse_mass = 0.0f;
            particles[soft->ties.items[i].particle].velocity = velocity;
        }
    }
}

void knots_load(PhysdWorld *world, SoftRun *run) {
    const Soft *soft = run_soft(world, run);
    SoftScratch *scratch = &world->scratch.soft;
    run->knots.first = scratch->knots.count;
    for (uint32_t i = 0; i < soft->ties.count; i++) {
        const SoftTie *tie = &soft->ties.items[i];
        const SoftHold *hold = &soft->holds.items[tie->hold];
        if (!hold_is_attached(world, hold)) {
            continue;
        }
        uint32_t body = hold->def.body.index;
        const Motion *motion = world_body_motion(world, body);
        Point anchor = pose_apply(*world_body_pose(world, body), point_from(tie->anchor));
        *array_push(world, scratch->knots) =
            (SoftKnot){.particle = tie->particle,
                       .hold = tie->hold,
                       .rigid = rigid_end_at(world, body, anchor),
                       .start = vec3_from(point_sub(anchor, run->origin)),
                       .spin = motion != NULL ? motion->now.angular_velocity : vec3_splat(0.0f)};
    }
    run->knots.count = scratch->knots.count - run->knots.first;
}

// Returns where the anchor is by now, and brings the end's arm and velocity up to then.
static Vec3 knot_follow(const Scratch *scratch, const SoftKnot *knot, float elapsed, RigidEnd *end) {
    Vec3 shift;
    if (end->slot != NONE) {
        const SolverBody *body = &scratch->solver_bodies.items[end->slot];
        shift = body->shift;
        end->arm = quat_rotate(body->turn, end->arm);
    } else {
        Vec3 velocity = vec3_sub(end->velocity, vec3_cross(knot->spin, end->arm));
        shift = vec3_scale(velocity, elapsed);
        if (!vec3_is_zero(knot->spin)) {
            end->arm = quat_rotate(quat_from_turn(vec3_scale(knot->spin, elapsed)), end->arm);
            end->velocity = vec3_add(velocity, vec3_cross(knot->spin, end->arm));
        }
    }
    return vec3_add(vec3_add(knot->start, shift), vec3_sub(end->arm, knot->rigid.arm));
}

static Vec3 knot_impulse(const Scratch *scratch, const RigidEnd *end, float inverse_mass, Vec3 change) {
    if (end->slot == NONE) {
        return vec3_scale(change, inverse_mass > 0.0f ? 1.0f / inverse_mass : 0.0f);
    }
    Vec3 x = rigid_end_response(scratch, end, vec3(1.0f, 0.0f, 0.0f));
    Vec3 y = rigid_end_response(scratch, end, vec3(0.0f, 1.0f, 0.0f));
    Vec3 z = rigid_end_response(scratch, end, vec3(0.0f, 0.0f, 1.0f));
    Symmetric mass = symmetric_inverse(
        (Symmetric){x.x + inverse_mass, x.y, x.z, y.y + inverse_mass, y.z, z.z + inverse_mass});
    return symmetric_apply(&mass, change);
}

Vec3 knot_lack(const Scratch *scratch, const SoftKnot *knot, const Particle *particle, float seconds,
               float elapsed, RigidEnd *end) {
    *end = knot->rigid;
    Vec3 error = vec3_sub(knot_follow(scratch, knot, elapsed, end), particle->position);
    float rate = float_min(KNOT_CORRECTION / seconds, KNOT_SPEED / float_max(vec3_length(error), 1e-9f));
    return vec3_add_scaled(vec3_sub(rigid_end_velocity(scratch, end), particle->velocity), error, rate);
}

void knots_solve(PhysdWorld *world, const SoftRun *run, float seconds, float elapsed) {
    const Scratch *scratch = &world->scratch;
    EACH_IN_SPAN(SoftKnot, knot, scratch->soft.knots, run->knots) {
        Particle *particle = &run_particles(world, run)[knot->particle];
        RigidEnd end;
        Vec3 change = knot_lack(scratch, knot, particle, seconds, elapsed, &end);
        Vec3 impulse = knot_impulse(scratch, &end, particle->inverse_mass, change);
        particle->velocity = vec3_add_scaled(particle->velocity, impulse, particle->inverse_mass);
        rigid_end_recoil(scratch, &end, impulse);
        knot->total_impulse = vec3_add(knot->total_impulse, impulse);
    }
}

void knots_store(PhysdWorld *world, const SoftRun *run) {
    SoftHold *holds = run_soft(world, run)->holds.items;
    for (uint32_t i = 0; i < run_soft(world, run)->holds.count; i++) {
        holds[i].force = vec3_splat(0.0f);
    }
    EACH_IN_SPAN(SoftKnot, knot, world->scratch.soft.knots, run->knots) {
        holds[knot->hold].force = vec3_add_scaled(holds[knot->hold].force, knot->total_impulse,
                                                  -(float)world->state.settings.tick_rate);
    }
}
