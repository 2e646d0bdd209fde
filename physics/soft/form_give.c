// Reading a body's portable form.
#include "physics/soft/form.h"

#include <stdlib.h>
#include <string.h>

// A particle is where it was built if it is within this share of the spacing, and moves with the body if it
// is within this speed, in m/s.
#define BUILT_SHARE 1e-5f
#define BUILT_SPEED 1e-5f

static Vec3 own_position(const Soft *soft, const SoftParticle *particle) {
    return quat_unrotate(soft->seen.pose.rotation, particle->position);
}

static Vec3 own_velocity(const Soft *soft, const SoftParticle *particle) {
    Vec3 arm = vec3_sub(particle->position, quat_rotate(soft->seen.pose.rotation, soft->rest_center));
    return vec3_sub(particle->velocity,
                    vec3_add(soft->seen.velocity, vec3_cross(soft->seen.angular_velocity, arm)));
}

static bool cell_is_dented(const SoftCell *cell) {
    const Symmetric *p = &cell->plastic;
    return !vec3_is_zero(vec3(p->xx, p->yy, p->zz)) || !vec3_is_zero(vec3(p->xy, p->xz, p->yz));
}

bool physd_soft_is_as_built(const PhysdWorld *world, PhysdBodyId id) {
    const Soft *soft = world_soft(world, id.index);
    bool same = !soft->facts.torn && !soft->facts.formed;
    for (uint32_t i = 0; i < soft->particles.count && same; i++) {
        const SoftParticle *particle = &soft->particles.items[i];
        float near = BUILT_SHARE * soft->facts.spacing;
        same = vec3_within(vec3_sub(own_position(soft, particle), particle->rest), near) &&
               vec3_within(vec3_sub(particle->settled, particle->rest), near) &&
               vec3_within(own_velocity(soft, particle), BUILT_SPEED);
    }
    return same;
}

// A list is filled at the block's end, before the next begins.
static void append(PhysdList *list, char **end, const void *item, size_t size) {
    list->items = list->count++ == 0 ? *end : list->items;
    memcpy(*end, item, size);
    *end += size;
}

static void particles_give(const Soft *soft, PhysdSoftForm *form, char **end) {
    const SoftParticle *first = soft->particles.items;
    const SoftParticle *last = first + soft->particles.count;
    bool moving = false;
    bool dented = false;
    for (const SoftParticle *particle = first; particle < last; particle++) {
        append(&form->rest, end, &particle->rest, sizeof(Vec3));
        moving |= !vec3_is_zero(own_velocity(soft, particle));
        dented |= !vec3_equal(particle->settled, particle->rest);
    }
    for (const SoftParticle *particle = first; particle < last; particle++) {
        append(&form->shares, end, &particle->share, sizeof(float));
    }
    for (const SoftParticle *particle = first; particle < last; particle++) {
        Vec3 position = own_position(soft, particle);
        append(&form->positions, end, &position, sizeof position);
    }
    for (const SoftParticle *particle = first; particle < last && moving; particle++) {
        Vec3 velocity = own_velocity(soft, particle);
        append(&form->velocities, end, &velocity, sizeof velocity);
    }
    for (const SoftParticle *particle = first; particle < last && dented; particle++) {
        append(&form->settled, end, &particle->settled, sizeof(Vec3));
    }
}

static void edge_dent_give(PhysdList *list, char **end, const SoftElement *element, float amount) {
    if (amount != 0.0f) {
        append(list, end, &(PhysdEdgeDent){{element->particles[0], element->particles[1]}, amount},
               sizeof(PhysdEdgeDent));
    }
}

static void dents_give(const Soft *soft, PhysdSoftForm *form, char **end) {
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        const Symmetric *p = &soft->cells.items[i].plastic;
        if (cell_is_dented(&soft->cells.items[i])) {
            append(&form->cell_dents, end, &(PhysdCellDent){i, p->xx, p->xy, p->xz, p->yy, p->yz, p->zz},
                   sizeof(PhysdCellDent));
        }
    }
    for (uint32_t i = 0; i < soft->edges.count; i++) {
        edge_dent_give(&form->edge_dents, end, &soft->edges.items[i].element, soft->edges.items[i].plastic);
    }
    for (uint32_t i = 0; i < soft->folds.count; i++) {
        edge_dent_give(&form->fold_dents, end, &soft->folds.items[i].element, soft->folds.items[i].plastic);
    }
}

static void parts_give(const Soft *soft, PhysdSoftForm *form, char **end) {
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        append(&form->cells, end, soft->cells.items[i].element.particles, sizeof(uint32_t[4]));
    }
    for (uint32_t i = 0; i < soft->faces.count && soft->cells.count == 0; i++) {
        append(&form->faces, end, &soft->faces.items[i], sizeof(SoftFace));
    }
    for (uint32_t i = 0; i < soft->carried_vertices.count; i++) {
        append(&form->carried_vertices, end, &soft->carried_vertices.items[i], sizeof(SoftVertex));
    }
    for (uint32_t i = 0; i < soft->carried_faces.count; i++) {
        append(&form->carried_faces, end, &soft->carried_faces.items[i], sizeof(SoftFace));
    }
}

PhysdSoftForm *physd_soft_form(const PhysdWorld *world, PhysdBodyId id) {
    const Soft *soft = world_soft(world, id.index);
    // Each record gives no more bytes than it has.
    PhysdSoftForm *form = malloc(sizeof *form + soft_memory(soft, NULL));
    if (form == NULL) {
        return NULL;
    }
    *form = (PhysdSoftForm){.particle_radius = soft->facts.radius,
                            .spacing = soft->facts.spacing,
                            .torn = soft->facts.torn,
                            .piece = soft->facts.piece,
                            .cage = soft->facts.cage};
    char *end = (char *)(form + 1);
    particles_give(soft, form, &end);
    parts_give(soft, form, &end);
    dents_give(soft, form, &end);
    return form;
}
