// Solving soft bodies' contacts. Each substep starts from no impulse: the elastic forces have already told
// the particles what they must carry.
#include "physics/soft/fem.h"
#include "physics/soft/rigid_end.h"

// The share of an overlap that a substep undoes, for each unit of the world's contact stiffening.
#define OVERLAP_CORRECTION 0.05f

static inline Vec3 contact_velocity(const Scratch *scratch, const SoftContact *contact) {
    Vec3 velocity = vec3_negate(rigid_end_velocity(scratch, &contact->rigid));
    for (uint32_t i = 0; i < contact->count; i++) {
        velocity = vec3_add_scaled(velocity, scratch->soft.particles.items[contact->particles[i]].velocity,
                                   contact->weights[i]);
    }
    return velocity;
}

static inline float contact_separation(const Scratch *scratch, const SoftContact *contact, float elapsed) {
    Vec3 sum = vec3_scale(contact->rigid.velocity, -elapsed);
    if (contact->rigid.slot != NONE) {
        const SolverBody *body = &scratch->solver_bodies.items[contact->rigid.slot];
        sum = vec3_negate(vec3_add(body->shift, vec3_cross(body->angle, contact->rigid.arm)));
    }
    for (uint32_t i = 0; i < contact->count; i++) {
        sum = vec3_add_scaled(sum, scratch->soft.particles.items[contact->particles[i]].position,
                              contact->weights[i]);
    }
    return contact->level + vec3_dot(contact->normal, sum);
}

static inline void contact_apply(const Scratch *scratch, const SoftContact *contact, Vec3 impulse) {
    for (uint32_t i = 0; i < contact->count; i++) {
        Particle *particle = &scratch->soft.particles.items[contact->particles[i]];
        particle->velocity =
            vec3_add_scaled(particle->velocity, impulse, contact->weights[i] * particle->inverse_mass);
    }
    rigid_end_recoil(scratch, &contact->rigid, impulse);
}

static float response_along(const Scratch *scratch, const SoftContact *contact, Vec3 direction) {
    return vec3_dot(direction, rigid_end_response(scratch, &contact->rigid, direction));
}

static void contact_load(const Scratch *scratch, SoftContact *contact) {
    float response = 0.0f;
    for (uint32_t i = 0; i < contact->count; i++) {
        float weight = contact->weights[i];
        response += weight * weight * scratch->soft.particles.items[contact->particles[i]].inverse_mass;
    }
    float normal = response, tangent = response;
    if (contact->rigid.slot != NONE) {
        // The sum over both tangents is never less than the response along any one.
        Vec3 across = vec3_perpendicular(contact->normal);
        normal += response_along(scratch, contact, contact->normal);
        tangent += response_along(scratch, contact, across) +
                   response_along(scratch, contact, vec3_cross(contact->normal, across));
    }
    contact->normal_mass = normal > 1e-30f ? 1.0f / normal : 0.0f;
    contact->tangent_mass = tangent > 1e-30f ? 1.0f / tangent : 0.0f;
    contact->level = contact->separation - contact_separation(scratch, contact, 0.0f);
    contact->approach_speed = -vec3_dot(contact->normal, contact_velocity(scratch, contact));
}

void contacts_load(PhysdWorld *world) {
    EACH_MEETING(world, meeting) {
        const SoftRun *run = body_run(world, meeting->body);
        bool rigid = world_soft(world, meeting->other) == NULL;
        uint32_t other_first = rigid ? 0 : body_run(world, meeting->other)->first;
        EACH_CONTACT(world, meeting, contact) {
            for (uint32_t i = 0; i < contact->count; i++) {
                contact->particles[i] += i < contact->own ? run->first : other_first;
            }
            contact->rigid =
                rigid ? rigid_end_at(world, meeting->other, point_offset(run->origin, contact->point))
                      : (RigidEnd){.slot = NONE};
            contact_load(&world->scratch, contact);
        }
    }
}

static inline void contact_solve(const Scratch *scratch, SoftContact *contact) {
    Vec3 velocity = contact_velocity(scratch, contact);
    float speed = vec3_dot(velocity, contact->normal);
    float impulse =
        float_max(contact->impulse + (contact->wanted_speed - speed) * contact->normal_mass, 0.0f);
    if (impulse == 0.0f && contact->impulse == 0.0f) {
        return;
    }
    Vec3 slip = vec3_add_scaled(velocity, contact->normal, -speed);
    Vec3 friction = vec3_add_scaled(contact->friction, slip, -contact->tangent_mass);
    float grip = contact->friction_static * impulse;
    float squared = vec3_length_squared(friction);
    if (squared > grip * grip) {
        friction = vec3_scale(friction, contact->friction_kinetic * impulse / sqrtf(squared));
    }
    contact_apply(
        scratch, contact,
        vec3_add_scaled(vec3_sub(friction, contact->friction), contact->normal, impulse - contact->impulse));
    contact->total_impulse += impulse - contact->impulse;
    contact->impulse = impulse;
    contact->friction = friction;
}

void contacts_solve(PhysdWorld *world, float seconds, float elapsed, bool first) {
    const PhysdSoftSettings *settings = &world->state.settings.soft;
    float per_second = 1.0f / seconds;
    float correction = float_min(OVERLAP_CORRECTION * settings->contact_stiffening, 1.0f) * per_second;
    EACH_MEETING(world, meeting) {
        bool stiff = meeting_is_stiff(world, meeting);
        EACH_CONTACT(world, meeting, contact) {
            if (first) {
                float separation = contact_separation(&world->scratch, contact, elapsed);
                contact->wanted_speed = separation > 0.0f
                                            ? -separation * per_second
                                            : float_min(-separation * correction, settings->recovery_pace);
                contact->impulse = 0.0f;
                contact->friction = vec3_splat(0.0f);
            }
            if (!stiff) {
                contact_solve(&world->scratch, contact);
            }
        }
    }
}

void contacts_finish(PhysdWorld *world, float seconds) {
    const Scratch *scratch = &world->scratch;
    EACH_MEETING(world, meeting) {
        EACH_CONTACT(world, meeting, contact) {
            contact->separation = contact_separation(scratch, contact, seconds);
            if (contact->restitution > 0.0f && contact->total_impulse > 0.0f &&
                contact->approach_speed > world->state.settings.restitution_threshold) {
                float speed = vec3_dot(contact->normal, contact_velocity(scratch, contact));
                float lacking = float_max(contact->restitution * contact->approach_speed - speed, 0.0f);
                contact_apply(scratch, contact, vec3_scale(contact->normal, lacking * contact->normal_mass));
                contact->total_impulse += lacking * contact->normal_mass;
            }
        }
    }
}
