// What acts on a soft body as a whole: its enclosed volume, its overall shape, and the shape it settles to.
#include "physics/soft/elements.h"
#include "physics/soft/fit.h"
#include "physics/soft/tick.h"
#include "physics/soft/volume.h"

// The share of the volume's error that a substep undoes, and the fastest that this may move the surface, m/s.
#define VOLUME_CORRECTION 0.2f
#define INFLATION_SPEED 1.0f

// A settling step keeps this share of the last one, which about critically damps a few cells' width.
#define SETTLING_MOMENTUM 0.9f

float volume_gradients(const Soft *soft, const Particle *particles, Float4 *gradients) {
    const Mask4 xyz = {-1, -1, -1, 0};
    Float4 origin = float4_load(particles);
    double volume = 0.0;
    memset(gradients, 0, soft->particles.count * sizeof *gradients);
    for (const SoftFace *face = soft->faces.items; face < soft->faces.items + soft->faces.count; face++) {
        Float4 a = float4_load(&particles[face->corners[0]]);
        Float4 u = (Float4)(xyz & (Mask4)(float4_load(&particles[face->corners[1]]) - a));
        Float4 v = (Float4)(xyz & (Mask4)(float4_load(&particles[face->corners[2]]) - a));
        Float4 normal = float4_next(u * float4_next(v) - float4_next(u) * v);
        Float4 cone = normal * (a - origin);
        volume += cone[0] + cone[1] + cone[2];
        gradients[face->corners[0]] += normal;
        gradients[face->corners[1]] += normal;
        gradients[face->corners[2]] += normal;
    }
    return (float)volume;
}

float volume_fastest(const Soft *soft, float squared_gradients) {
    return INFLATION_SPEED * sqrtf(squared_gradients * 0.5f * (float)soft->faces.count);
}

// One even pressure, whatever it takes.
bool volume_hold(PhysdWorld *world, const SoftRun *run, float seconds) {
    const Soft *soft = run_soft(world, run);
    if (!soft->def.preserve_volume || !soft->facts.closed || soft_uses_fem(soft)) {
        return false;
    }
    Particle *particles = run_particles(world, run);
    uint32_t count = soft->particles.count;
    Float4 *gradients = (Float4 *)array_resize(world, world->scratch.soft.bytes, count * sizeof(Float4));
    float error =
        volume_gradients(soft, particles, gradients) - 6.0f * soft->rest_volume * soft->def.inflation;
    Float4 rates = {0}, responses = {0}, squares = {0};
    for (uint32_t i = 0; i < count; i++) {
        Float4 squared = gradients[i] * gradients[i];
        rates += gradients[i] * float4_load(&particles[i].velocity);
        responses += squared * particles[i].inverse_mass;
        squares += squared;
    }
    float response = responses[0] + responses[1] + responses[2];
    float fastest = volume_fastest(soft, squares[0] + squares[1] + squares[2]);
    float wanted = float_clamp(-VOLUME_CORRECTION * error / seconds, -fastest, fastest);
    float impulse = response > 0.0f ? (wanted - (rates[0] + rates[1] + rates[2])) / response : 0.0f;
    for (uint32_t i = 0; i < count; i++) {
        particles[i].velocity = vec3_add_scaled(particles[i].velocity, float4_vec3(gradients[i]),
                                                impulse * particles[i].inverse_mass);
    }
    return true;
}

// A spring from each particle to its place in the best fit (Mueller and others, 2005), solved implicitly.
void shape_match(PhysdWorld *world, SoftRun *run, float seconds) {
    const Soft *soft = run_soft(world, run);
    if (soft->def.shape_matching == 0.0f) {
        return;
    }
    Particle *particles = run_particles(world, run);
    Bulk bulk = bulk_of(particles, soft->particles.count);
    run->rotation = bulk_rotation(soft, particles, bulk.center, run->rotation);
    Mat3 axes = mat3_from_quat(run->rotation);
    float omega = 2.0f * (float)PI * soft->def.shape_matching;
    float damper = seconds * omega * (seconds * omega + 2.0f * soft->def.damping);
    float pull = seconds * omega * omega / (1.0f + damper);
    float drag = damper / (1.0f + damper);
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        Vec3 arm = vec3_sub(particles[i].position, bulk.center);
        Vec3 goal = mat3_apply(axes, vec3_sub(soft->particles.items[i].settled, soft->rest_center));
        Vec3 slip = vec3_sub(vec3_add(bulk.velocity, vec3_cross(bulk.spin, arm)), particles[i].velocity);
        Vec3 change = vec3_add_scaled(vec3_scale(vec3_sub(goal, arm), pull), slip, drag);
        if (particles[i].inverse_mass > 0.0f) {
            particles[i].velocity = vec3_add(particles[i].velocity, change);
        }
    }
}

// One step of a weightless copy of the body, in a time of its own.
void soft_settle(PhysdWorld *world, SoftRun *run) {
    Soft *soft = run_soft(world, run);
    SoftScratch *scratch = &world->scratch.soft;
    Particle *copy = array_resize(world, scratch->spare_particles, soft->particles.count + 1);
    particles_load(soft, copy);
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        copy[i].position = soft->particles.items[i].settled;
        copy[i].velocity = soft->particles.items[i].settling;
    }
    ElementWork work = {world, run, soft, copy, 1.0f, true};
    scratch->element_lanes.count = 0;
    elements_pass(&work, ELEMENTS_LOAD);
    elements_pass(&work, ELEMENTS_PUSH);
    elements_pass(&work, ELEMENTS_SWEEP);
    // A piece keeps its particles' pace from the whole. Were its shape to drift, matching it would be a
    // thrust.
    Vec3 drift = bulk_of(copy, soft->particles.count).velocity;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        copy[i].velocity = vec3_sub(copy[i].velocity, drift);
        if (!vec3_within(vec3_add(copy[i].position, copy[i].velocity), MAX_PARTICLE_REACH)) {
            return;
        }
    }
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        soft->particles.items[i].settled = vec3_add(copy[i].position, copy[i].velocity);
        soft->particles.items[i].settling = vec3_scale(copy[i].velocity, SETTLING_MOMENTUM);
    }
}
