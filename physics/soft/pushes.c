// Forces and impulses on part of a soft body.
#include "physics/base/error.h"
#include "physics/body/sleep.h"
#include "physics/soft/fit.h"
#include "physics/soft/softs.h"

// A push at a point reaches this many spacings unless it is told, and always this many particles.
#define DEFAULT_REACH 2.0f
#define FEWEST_PUSHED 4

// The furthest of those few stands at this share of the radius, so that it takes some of the push.
#define OUTERMOST_SHARE 0.8

static double distance_to(const Soft *soft, uint32_t particle, Point local) {
    return point_length(point_sub(point_from(soft->particles.items[particle].position), local));
}

static double radius_at(const Soft *soft, Point local, float given) {
    double nearest[FEWEST_PUSHED] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        double distance = distance_to(soft, i, local);
        for (int rank = 0; rank < FEWEST_PUSHED; rank++) {
            double further = double_max(distance, nearest[rank]);
            nearest[rank] = double_min(distance, nearest[rank]);
            distance = further;
        }
    }
    double radius = given > 0.0f ? given : DEFAULT_REACH * soft->facts.spacing;
    return double_max(radius, nearest[FEWEST_PUSHED - 1] / OUTERMOST_SHARE);
}

// How much of the push's velocity a listed particle gains.
static float weight_of(const Soft *soft, uint32_t particle, Point local, double radius) {
    return radius > 0.0 ? (float)double_max(1.0 - distance_to(soft, particle, local) / radius, 0.0) : 1.0f;
}

// After the particles' velocities have changed.
static void take_up(PhysdWorld *world, Soft *soft) {
    Motion *motion = world_body_motion(world, soft->body);
    Particle *particles = array_resize(world, world->scratch.soft.spare_particles, soft->particles.count + 1);
    particles_load(soft, particles);
    Bulk bulk = bulk_of(particles, soft->particles.count);
    motion_wake(world, world_body(world, soft->body)->motion);
    motion->now.velocity = bulk.velocity;
    motion->now.angular_velocity =
        vec3_within(bulk.spin, PHYSD_MAX_SPIN) ? bulk.spin : motion->now.angular_velocity;
    soft_fit_motion(world, soft);
    soft_account(world, soft);
}

static bool check_gain(const PhysdWorld *world, const Soft *soft, const char *field, double gain,
                       PhysdError *error) {
    double speed = gain + soft->agitation + vec3_length(soft->seen.velocity);
    return speed <= PHYSD_MAX_SPEED ||
           error_set(error, PHYSD_INVALID, field,
                     "would take particles of \"%s\", of %g kg, past the limit of %g m/s",
                     names_get(&world->state.body_names, soft->body), soft->mass, PHYSD_MAX_SPEED);
}

static bool push_part(PhysdWorld *world, Soft *soft, const PhysdSoftPush *push, PhysdError *error) {
    const IndexArray *listed = &world->scratch.soft.items;
    Point local = point_sub(push->point, world_body_pose(world, soft->body)->position);
    double radius = push->at_point ? radius_at(soft, local, push->radius) : 0.0;
    soft_select(world, soft, push->at_point ? &(PhysdRegion){0} : &push->region);
    double mass = 0.0;
    for (uint32_t i = 0; i < listed->count; i++) {
        mass += soft_particle_mass(soft, listed->items[i]) * weight_of(soft, listed->items[i], local, radius);
    }
    bool lasting = !vec3_is_zero(push->force);
    if (listed->count == 0) {
        return error_set(error, PHYSD_INVALID, "region", "holds none of the body's particles");
    }
    if (!check_gain(world, soft, "impulse", point_length(point_from(push->impulse)) / mass, error) ||
        !check_gain(world, soft, "force",
                    point_length(point_from(push->force)) * world_tick_seconds(world) / mass, error) ||
        (lasting && !(error_check_range(error, "ticks", push->ticks, 1, UINT32_MAX) &&
                      world_check_room(world, listed->count * sizeof(SoftLoad), error)))) {
        return false;
    }
    soft_own_moving(world, soft);
    for (uint32_t i = 0; i < listed->count; i++) {
        uint32_t index = listed->items[i];
        float per_mass = (float)(weight_of(soft, index, local, radius) / mass);
        SoftParticle *particle = &soft->particles.items[index];
        particle->velocity = vec3_add_scaled(particle->velocity, push->impulse, per_mass);
        if (lasting && per_mass > 0.0f) {
            *array_push(world, soft->loads) = (SoftLoad){
                index, push->ticks, vec3_scale(push->force, per_mass * soft_particle_mass(soft, index))};
        }
    }
    take_up(world, soft);
    return true;
}

bool soft_push_at(PhysdWorld *world, uint32_t body, const PhysdPush *push, PhysdError *error) {
    if (!vec3_is_zero(push->torque) || !vec3_is_zero(push->angular_impulse)) {
        return error_set(
            error, PHYSD_INVALID, "point",
            "a torque or an angular impulse turns a soft body as a whole; give it in a push with no point");
    }
    PhysdSoftPush part = {.force = push->force,
                          .impulse = push->impulse,
                          .ticks = push->ticks,
                          .at_point = true,
                          .point = push->point};
    return push_part(world, world_soft(world, body), &part, error);
}

typedef struct PushCall {
    PhysdBodyId id;
    const PhysdSoftPush *push;
} PushCall;

static bool push_checked(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const PushCall *call = arguments;
    const PhysdSoftPush *push = call->push;
    return physd_region_check(world, call->id, &push->region, error) &&
           (world_body(world, call->id.index)->enabled ||
            error_set(error, PHYSD_INVALID, "body", "\"%s\" is disabled; enable it first",
                      physd_body_name(world, call->id))) &&
           error_check_vector(error, "point", push->point, PHYSD_MAX_COORDINATE) &&
           error_check_range(error, "radius", push->radius, 0.0, PHYSD_MAX_SIZE) &&
           push_part(world, world_soft(world, call->id.index), push, error);
}

bool physd_soft_push(PhysdWorld *world, PhysdBodyId id, const PhysdSoftPush *push, PhysdError *error) {
    return world_change(world, push_checked, &(PushCall){id, push}, error);
}

static bool blast_reaches(const PhysdWorld *world, const Blast *blast, const Soft *soft) {
    Point local = point_sub(blast->center, world_body_pose(world, soft->body)->position);
    for (uint32_t i = 0; i < soft->particles.count && world_body(world, soft->body)->enabled; i++) {
        if (weight_of(soft, i, local, blast->radius) > 0.0f) {
            return true;
        }
    }
    return false;
}

bool softs_check_blast(const PhysdWorld *world, const Blast *blast, PhysdError *error) {
    for (uint32_t i = 0; i < world->state.softs.count; i++) {
        const Soft *soft = &world->state.softs.items[i];
        if (blast_reaches(world, blast, soft) &&
            !check_gain(world, soft, "impulse", fabsf(blast->impulse) / soft->mass, error)) {
            return false;
        }
    }
    return true;
}

// Each particle takes its share, by mass, of what a whole body would take where it stands.
void softs_blast(PhysdWorld *world, const Blast *blast) {
    for (uint32_t index = 0; index < world->state.softs.count; index++) {
        Soft *soft = &world->state.softs.items[index];
        if (!blast_reaches(world, blast, soft)) {
            continue;
        }
        Point local = point_sub(blast->center, world_body_pose(world, soft->body)->position);
        soft_own_moving(world, soft);
        for (uint32_t i = 0; i < soft->particles.count; i++) {
            SoftParticle *particle = &soft->particles.items[i];
            Vec3 away =
                vec3_normalize_or(vec3_sub(particle->position, vec3_from(local)), vec3(0.0f, 1.0f, 0.0f));
            float gain = blast->impulse * weight_of(soft, i, local, blast->radius) / soft->mass;
            particle->velocity = vec3_add_scaled(particle->velocity, away, gain);
        }
        take_up(world, soft);
        ++*blast->pushed;
    }
}
