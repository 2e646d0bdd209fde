// Handing a contact to the solver, with the load that decides its island's effort.
#ifndef PHYSICS_CONTACT_LINKS_H
#define PHYSICS_CONTACT_LINKS_H

#include "physics/world/world.h"

// A small body cannot afford to sag as far as a large one: below this radius, in m, loads count for more.
#define FULL_SIZE_RADIUS 0.5f

// Past this ratio of masses, a body could crush the other before the force between them has built up.
#define CRUSHING_RATIO 4.0f

// The time, in s, over which a heavy body's approach is reckoned to be stopped.
#define STOPPING_SECONDS 0.01f

// A contact that closed faster than this, in m/s, carried an impact, which is over before effort could
// follow.
#define PASSING_SPEED 1.0f

// What the heavier body is about to ask of the contact.
static inline float coming_force(const Contact *contact, const Motion *const motions[2]) {
    int heavy = motions[1]->inverse_mass < motions[0]->inverse_mass;
    float inverse_mass = motions[heavy]->inverse_mass;
    if (inverse_mass == 0.0f || inverse_mass * CRUSHING_RATIO > motions[1 - heavy]->inverse_mass) {
        return 0.0f;
    }
    Vec3 approach = vec3_sub(motions[heavy]->now.velocity, motions[1 - heavy]->now.velocity);
    float closing = vec3_dot(vec3_add_scaled(motions[heavy]->acceleration, approach, 1.0f / STOPPING_SECONDS),
                             contact->normal);
    return (heavy == 0 ? closing : -closing) / inverse_mass;
}

// A motion is NULL for a fixed body.
static inline void contact_link(PhysdWorld *world, uint32_t index, const Motion *const motions[2]) {
    const Contact *contact = world_contact(world, index);
    const float *forces = contact->forces;
    float force =
        contact->approach_speed > PASSING_SPEED ? 0.0f : (forces[0] + forces[1]) + (forces[2] + forces[3]);
    if (motions[0] != NULL && motions[1] != NULL) {
        force = float_max(force, coming_force(contact, motions));
    }
    Link *link = array_push(world, world->scratch.contact_links);
    float radius = FULL_SIZE_RADIUS;
    for (int end = 0; end < 2; end++) {
        link->ends[end] = motions[end] != NULL ? motions[end]->awake : NONE;
        radius = motions[end] != NULL ? float_min(radius, motions[end]->outer_radius) : radius;
    }
    link->index = index;
    link->force = force * FULL_SIZE_RADIUS / radius;
    link->color = contact->color;
}

#endif
