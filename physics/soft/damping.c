// Finite elements are damped by viscosity alone. A sweep's viscosity cannot reach across a whole body, so on
// constraints a closed one also loses some of whatever motion is not rigid, and some of its rebound.
#include "physics/soft/damping.h"

#include "physics/math/decay.h"
#include "physics/soft/elements.h"
#include "physics/soft/rigid_end.h"

// The sweep's part in a closed body's damping, and the rate at which it is calmed, in 1 / omega and omega.
// With a damping of 1, they make a free or a pinned body about critically damped.
#define VISCOUS_DAMPING 0.2f
#define BULK_DAMPING 3.0f

// A wave crosses about this many spacings in a substep when the elements are as stiff as they can be.
#define WAVE_SPACINGS 1.0f

// A cantilever's slowest vibration is this times wave speed times thickness over length squared.
#define CANTILEVER_FREQUENCY 1.015f

// A body's stiffness against what it touches, as a multiple of its mass times its vibration squared.
#define CONTACT_STIFFNESS 4.0f

// Past this strain a solid's cells turn faster than they are followed, and in a tangle that feeds its motion.
// It is then calmed at this rate, in 1/s, whatever its damping.
#define THRASHING_STRAIN 3.0f
#define THRASHING_RATE 100.0f

// In the motion that a pinned body is calmed toward, a pin outweighs the whole body this many times.
#define PIN_WEIGHT 1000.0f

// A strain that would throw its particles violently is let go at about this speed, in m/s, as when a squashed
// jelly is made stiff.
#define RELEASE_SPEED 2.0f

// The damping ratio of a closed body's rebound, and of its vibrations. Both are 1 at 1, and the powers leave
// the default, 0.5, the squash and the wobble of a jelly.
static float rebound_damping(const Soft *soft) {
    return soft->def.damping * float_min(soft->def.damping, 1.0f);
}

static float vibration_damping(const Soft *soft) {
    return rebound_damping(soft) * float_min(soft->def.damping, 1.0f);
}

static float wave_speed(const Soft *soft) {
    if (soft->cells.count > 0) {
        return sqrtf(soft->def.stiffness / soft->facts.density);
    }
    float area = (float)soft->particles.count * soft->facts.spacing * soft->facts.spacing;
    return sqrtf(soft_edge_stiffness(soft) * area / soft->mass);
}

void damping_load(PhysdWorld *world, SoftRun *run, float seconds) {
    const Soft *soft = run_soft(world, run);
    Vec3 sides = soft_sides(soft);
    float length = vec3_largest(sides);
    float speed = wave_speed(soft);
    // The slowest vibration along a bar that is held at one end, for each m/s of its waves.
    float along = 0.5f * (float)PI / length;
    run->vibration = along * float_min(speed, WAVE_SPACINGS * soft->facts.spacing / seconds);
    if (soft_uses_fem(soft)) {
        bool held = soft->ties.count > 0 || soft->clusters.count > 0;
        float across = CANTILEVER_FREQUENCY * vec3_smallest(sides) / (length * length);
        run->damping_seconds = 2.0f * vibration_damping(soft) / (speed * (held ? across : along));
        float strain = soft->facts.peak_strain;
        float release =
            strain * speed > VIOLENT_SPEED ? float_min(strain, 1.0f) * length / RELEASE_SPEED : 0.0f;
        // In large steps, since each needs a factor of its own.
        while (seconds + run->damping_seconds < 0.5f * release) {
            run->damping_seconds = 4.0f * run->damping_seconds + 3.0f * seconds;
        }
    } else {
        float share =
            soft->facts.closed ? VISCOUS_DAMPING * vibration_damping(soft) : 2.0f * soft->def.damping;
        run->damping_seconds = share / (speed * along);
    }
}

static bool is_calmed(const Soft *soft) {
    return soft->facts.closed && !soft_uses_fem(soft) && soft->def.damping > 0.0f;
}

void damping_calm(PhysdWorld *world, const SoftRun *run, const Bulk *bulk) {
    const Soft *soft = run_soft(world, run);
    bool thrashing = soft->cells.count > 0 && run->peak_strain > THRASHING_STRAIN;
    if (!is_calmed(soft) && !thrashing) {
        return;
    }
    Particle *particles = run_particles(world, run), *end = particles + soft->particles.count;
    Bulk aim = *bulk;
    if (soft->ties.count > 0) {
        BulkSums sums = {0};
        for (const Particle *particle = particles; particle < end; particle++) {
            bulk_add(&sums, particle->position, particle->velocity,
                     particle->inverse_mass > 0.0f ? particle->mass : PIN_WEIGHT * soft->mass);
        }
        aim = bulk_from(&sums);
    }
    float rate =
        BULK_DAMPING * vibration_damping(soft) * run->vibration + (thrashing ? THRASHING_RATE : 0.0f);
    float lost = 1.0f - decay_over(rate, world_tick_seconds(world)).remaining;
    for (Particle *particle = particles; particle < end; particle++) {
        Vec3 rigid = vec3_add(aim.velocity, vec3_cross(aim.spin, vec3_sub(particle->position, aim.center)));
        particle->velocity = vec3_add_scaled(particle->velocity, vec3_sub(rigid, particle->velocity),
                                             particle->inverse_mass > 0.0f ? lost : 0.0f);
    }
}

// A soft body taken as a rigid one, at a point of contact.
typedef struct SoftEnd {
    const SoftRun *run;
    Vec3 center;
    float speed, ease; // of that point along a direction, and what it gains from a unit impulse
    Vec3 gain, spin;   // of the body, from that impulse
    float stiffness, damping;
} SoftEnd;

static SoftEnd soft_end_at(const PhysdWorld *world, const SoftRun *run, Point point, Vec3 direction) {
    const Soft *soft = run_soft(world, run);
    Bulk bulk = bulk_of(run_particles(world, run), soft->particles.count);
    Vec3 moment = vec3_cross(vec3_from(point_sub(point, world_body_center(world, run->body))), direction);
    Vec3 spin = vec3_scale(symmetric_apply(&bulk.inverse_gyration, moment), 1.0f / soft->mass);
    return (SoftEnd){.run = run,
                     .center = bulk.center,
                     .speed = vec3_dot(bulk.velocity, direction) + vec3_dot(bulk.spin, moment),
                     .ease = 1.0f / soft->mass + vec3_dot(spin, moment),
                     .gain = vec3_scale(direction, 1.0f / soft->mass),
                     .spin = spin,
                     .stiffness = CONTACT_STIFFNESS * soft->mass * run->vibration * run->vibration,
                     .damping = rebound_damping(soft)};
}

static void soft_end_push(PhysdWorld *world, const SoftEnd *end, float impulse) {
    particles_spread(run_particles(world, end->run), run_soft(world, end->run)->particles.count, end->center,
                     vec3_scale(end->gain, impulse), vec3_scale(end->spin, impulse));
}

// A dashpot between the two bodies as wholes, at the centre of their contacts' pressure. It acts only while
// they part, and takes back no more than the contacts gave, so it never pulls.
static void meeting_rebound(PhysdWorld *world, const SoftMeeting *meeting, float seconds) {
    Vec3 push = {0}, point = {0}, arm = {0}, velocity = {0};
    float total = 0.0f;
    uint32_t slot = NONE;
    EACH_CONTACT(world, meeting, contact) {
        total += contact->impulse;
        push = vec3_add_scaled(push, contact->normal, contact->impulse);
        point = vec3_add_scaled(point, contact->point, contact->impulse);
        arm = vec3_add_scaled(arm, contact->rigid.arm, contact->impulse);
        velocity = vec3_add_scaled(velocity, contact->rigid.velocity, contact->impulse);
        slot = contact->rigid.slot;
    }
    float pressing = vec3_length(push);
    if (!(pressing > 1e-15f)) {
        return;
    }
    const SoftRun *run = body_run(world, meeting->body);
    Vec3 normal = vec3_scale(push, 1.0f / pressing);
    Point place = point_offset(run->origin, vec3_scale(point, 1.0f / total));
    RigidEnd rigid = {slot, vec3_scale(arm, 1.0f / total), vec3_scale(velocity, 1.0f / total)};
    SoftEnd own = soft_end_at(world, run, place, normal);
    SoftEnd other = {.speed = vec3_dot(rigid_end_velocity(&world->scratch, &rigid), normal),
                     .ease = vec3_dot(rigid_end_response(&world->scratch, &rigid, normal), normal),
                     .stiffness = INFINITY};
    if (world_soft(world, meeting->other) != NULL) {
        other = soft_end_at(world, body_run(world, meeting->other), place, normal);
    }
    const SoftEnd *softer = own.stiffness < other.stiffness ? &own : &other;
    float ease = own.ease + other.ease;
    // Implicitly, for c = 2 zeta sqrt(k m).
    float rate = 2.0f * softer->damping * sqrtf(softer->stiffness * ease) * seconds;
    float impulse = float_min((own.speed - other.speed) * rate / ((1.0f + rate) * ease), pressing);
    if (impulse > 0.0f) {
        soft_end_push(world, &own, -impulse);
        rigid_end_recoil(&world->scratch, &rigid, vec3_scale(normal, -impulse));
        if (other.run != NULL) {
            soft_end_push(world, &other, impulse);
        }
        EACH_CONTACT(world, meeting, contact) {
            contact->total_impulse -= contact->impulse * (impulse / pressing);
        }
    }
}

void damping_rebound(PhysdWorld *world, float seconds) {
    EACH_MEETING(world, meeting) {
        const Soft *other = world_soft(world, meeting->other);
        if (meeting->other != meeting->body && is_calmed(world_soft(world, meeting->body)) &&
            (other == NULL || is_calmed(other))) {
            meeting_rebound(world, meeting, seconds);
        }
    }
}
