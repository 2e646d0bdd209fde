// What follows from a soft body's particles and elements: rest shapes, colours, mass, and its Motion.
#include "physics/soft/elements.h"

#include <string.h>

#define COLORS_AT_ONCE 64

static SoftElement *element_at(const RawArray *elements, size_t size, uint32_t index) {
    return (SoftElement *)((char *)elements->items + size * index);
}

// First fit, so that colouring sorted elements again changes nothing.
void elements_color(const RawArray *elements, size_t size, uint64_t *taken, uint32_t particle_count) {
    for (uint32_t i = 0; i < elements->count; i++) {
        element_at(elements, size, i)->color = NONE;
    }
    for (uint32_t base = 0, left = elements->count; left > 0; base += COLORS_AT_ONCE) {
        memset(taken, 0, particle_count * sizeof *taken);
        for (uint32_t i = 0; i < elements->count; i++) {
            SoftElement *element = element_at(elements, size, i);
            const uint32_t *at = element->particles;
            uint64_t available = ~(taken[at[0]] | taken[at[1]] | taken[at[2]] | taken[at[3]]);
            if (element->color != NONE || available == 0) {
                continue;
            }
            element->color = base + (uint32_t)__builtin_ctzll(available);
            for (int corner = 0; corner < 4; corner++) {
                taken[at[corner]] |= available & -available;
            }
            left--;
        }
    }
}

static void color_and_sort(PhysdWorld *world, const RawArray *elements, size_t size,
                           uint32_t particle_count) {
    SoftScratch *scratch = &world->scratch.soft;
    if (elements->count == 0) {
        return;
    }
    elements_color(elements, size, array_resize(world, scratch->keys, particle_count), particle_count);
    uint64_t *keys = array_resize(world, scratch->keys, elements->count);
    for (uint32_t i = 0; i < elements->count; i++) {
        keys[i] = (uint64_t)element_at(elements, size, i)->color << 32 | i;
    }
    array_sort(scratch->keys, compare_keys);
    char *unsorted = array_resize(world, scratch->bytes, elements->count * size);
    memcpy(unsorted, elements->items, elements->count * size);
    for (uint32_t i = 0; i < elements->count; i++) {
        memcpy(element_at(elements, size, i), unsorted + size * (uint32_t)keys[i], size);
    }
}

static Vec3 rest_of(const Soft *soft, const SoftElement *element, int corner) {
    return soft->particles.items[element->particles[corner]].rest;
}

static void cell_derive(const Soft *soft, SoftCell *cell) {
    Point spans[3];
    for (int i = 0; i < 3; i++) {
        spans[i] = point_sub(point_from(rest_of(soft, &cell->element, i + 1)),
                             point_from(rest_of(soft, &cell->element, 0)));
    }
    double determinant = point_dot(point_cross(spans[0], spans[1]), spans[2]);
    double scale = determinant > 1e-20 ? 1.0 / determinant : 0.0;
    cell->volume = (float)(double_max(determinant, 0.0) / 6.0);
    for (int i = 0; i < 3; i++) {
        cell->gradients[i] =
            vec3_from(point_scale(point_cross(spans[(i + 1) % 3], spans[(i + 2) % 3]), scale));
    }
}

static void elements_derive(Soft *soft) {
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        cell_derive(soft, &soft->cells.items[i]);
    }
    for (uint32_t i = 0; i < soft->edges.count; i++) {
        SoftEdge *edge = &soft->edges.items[i];
        edge->length =
            vec3_length(vec3_sub(rest_of(soft, &edge->element, 1), rest_of(soft, &edge->element, 0)));
    }
    for (uint32_t i = 0; i < soft->folds.count; i++) {
        const SoftElement *at = &soft->folds.items[i].element;
        soft->folds.items[i].bend =
            fold_bend(rest_of(soft, at, 0), rest_of(soft, at, 1), rest_of(soft, at, 2), rest_of(soft, at, 3));
    }
}

float soft_volume(const Soft *soft, bool at_rest) {
    double sum = 0.0;
    for (uint32_t i = 0; i < soft->faces.count && soft->facts.closed; i++) {
        Point corners[3];
        for (int corner = 0; corner < 3; corner++) {
            const SoftParticle *particle = &soft->particles.items[soft->faces.items[i].corners[corner]];
            corners[corner] = point_from(at_rest ? particle->rest : particle->position);
        }
        sum += point_dot(point_cross(corners[0], corners[1]), corners[2]);
    }
    return (float)(sum / 6.0);
}

static void mass_derive(Soft *soft) {
    double share = 0.0;
    Point center = {0}, squares = {0};
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        Point rest = point_from(soft->particles.items[i].rest);
        double weight = soft->particles.items[i].share;
        share += weight;
        center = point_add_scaled(center, rest, weight);
        squares =
            point_add_scaled(squares, (Point){rest.x * rest.x, rest.y * rest.y, rest.z * rest.z}, weight);
    }
    center = point_scale(center, 1.0 / share);
    Point own = {center.x * center.x, center.y * center.y, center.z * center.z};
    Vec3 spread = vec3_max(vec3_from(point_sub(point_scale(squares, 1.0 / share), own)),
                           vec3_splat(soft->facts.radius * soft->facts.radius));
    soft->share = (float)share;
    soft->mass = soft->facts.density * soft->share;
    soft->rest_center = vec3_from(center);
    soft->gyration = vec3(spread.y + spread.z, spread.z + spread.x, spread.x + spread.y);
}

void soft_derive(PhysdWorld *world, Soft *soft) {
    color_and_sort(world, &soft->cells.raw, sizeof(SoftCell), soft->particles.count);
    color_and_sort(world, &soft->edges.raw, sizeof(SoftEdge), soft->particles.count);
    color_and_sort(world, &soft->folds.raw, sizeof(SoftFold), soft->particles.count);
    elements_derive(soft);
    mass_derive(soft);
    soft->rest_volume = soft_volume(soft, true);
    soft_hash_shape(soft);
}

void soft_fit_motion(PhysdWorld *world, Soft *soft) {
    Motion *motion = world_body_motion(world, soft->body);
    Bounds extent = BOUNDS_EMPTY;
    float agitation = 0.0f;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        const SoftParticle *particle = &soft->particles.items[i];
        extent = bounds_include(extent, particle->position);
        agitation =
            float_max(vec3_length_squared(vec3_sub(particle->velocity, motion->now.velocity)), agitation);
    }
    soft->agitation = sqrtf(agitation);
    soft->seen = motion->now;
    Vec3 gyration = soft->gyration;
    motion->inverse_mass = 1.0f / soft->mass;
    motion->inverse_inertia =
        vec3_scale(vec3(1.0f / gyration.x, 1.0f / gyration.y, 1.0f / gyration.z), motion->inverse_mass);
    motion->inertia_axes = QUAT_IDENTITY;
    motion->local_center = motion->local_middle = soft->rest_center;
    motion->local_half = vec3_splat(0.0f); // its extent is measured here, never turned
    motion->center = quat_rotate(motion->now.pose.rotation, soft->rest_center);
    motion->extent = bounds_grow(extent, soft->facts.radius);
    motion->outer_radius = sqrtf(gyration.x + gyration.y + gyration.z);
    motion->inner_radius = soft->facts.radius;
    motion->turn_radius = 0.0f; // turning is part of its agitation
    motion->margin = soft_margin(soft);
    motion->ccd = false; // each particle looks ahead for itself
}

void soft_halt(Soft *soft) {
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        soft->particles.items[i].velocity = vec3_splat(0.0f);
    }
    soft->loads.count = 0;
}
