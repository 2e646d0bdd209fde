// Checking a portable form, which may hold anything, and building a body from it.
#include "physics/base/error.h"
#include "physics/soft/form.h"
#include "physics/soft/topology.h"

#include <string.h>

#define MIN_LENGTH 1e-6f // m: of a skin, a spacing, or an element across
#define MAX_DENT 100.0f  // a strain far past the largest plastic_max
#define MAX_WEIGHT 1e6f  // of a carried vertex, which may lie far outside its cell

// An error's field, as a scene has it.
#define FIELD(name) "soft.state." #name

static bool check_vectors(PhysdList list, const char *field, uint32_t count, float limit, PhysdError *error) {
    if (list.count != count && list.count > 0) {
        return error_set(error, PHYSD_INVALID, field,
                         "must have one item for each of the %u particles, got %u", count, list.count);
    }
    for (uint32_t i = 0; i < list.count; i++) {
        if (!vec3_within(((const Vec3 *)list.items)[i], limit)) {
            return error_set(error, PHYSD_INVALID, field, "item %u must be within %g of zero", i, limit);
        }
    }
    return true;
}

// Each item is `indices` numbers under `count`, followed by `floats` within `limit`.
typedef struct Rows {
    PhysdList list;
    const char *field;
    uint32_t indices, count, floats;
    float limit;
} Rows;

static bool check_rows(Rows rows, PhysdError *error) {
    const char *next = rows.list.items;
    for (uint32_t row = 0; row < rows.list.count; row++) {
        for (uint32_t i = 0; i < rows.indices + rows.floats; i++, next += sizeof(uint32_t)) {
            uint32_t index;
            float number;
            memcpy(&index, next, sizeof index);
            memcpy(&number, next, sizeof number);
            if (i < rows.indices && index >= rows.count) {
                return error_set(error, PHYSD_INVALID, rows.field,
                                 "item %u names number %u, and there are only %u", row, index, rows.count);
            }
            if (i >= rows.indices && !(fabsf(number) <= rows.limit)) {
                return error_set(error, PHYSD_INVALID, rows.field, "item %u must be within %g of zero", row,
                                 rows.limit);
            }
        }
    }
    return true;
}

static bool check_counts(const PhysdSoftForm *form, PhysdError *error) {
    if (form->rest.count == 0 || form->rest.count > PHYSD_MAX_SOFT_PARTICLES) {
        return error_set(error, PHYSD_LIMIT, FIELD(rest), "must have from 1 to %d particles, got %u",
                         PHYSD_MAX_SOFT_PARTICLES, form->rest.count);
    }
    if (form->shares.count != form->rest.count) {
        return error_set(error, PHYSD_INVALID, FIELD(shares),
                         "must have one item for each of the %u particles, got %u", form->rest.count,
                         form->shares.count);
    }
    if ((form->cells.count > 0) == (form->faces.count > 0)) {
        return error_set(error, PHYSD_INVALID, "soft.state",
                         "give cells for a solid or faces for a sheet, not both");
    }
    if (form->faces.count > 0 && form->carried_vertices.count > 0) {
        return error_set(error, PHYSD_INVALID, FIELD(carried_vertices), "needs cells to carry them");
    }
    return form->cells.count + form->faces.count <= PHYSD_MAX_SOFT_CELLS ||
           error_set(error, PHYSD_LIMIT, "soft.state", "may have at most %d cells or faces",
                     PHYSD_MAX_SOFT_CELLS);
}

static bool check_lists(const PhysdSoftForm *form, PhysdError *error) {
    uint32_t count = form->rest.count;
    const Rows tables[] = {
        {form->cells, FIELD(cells), 4, count, 0, 0.0f},
        {form->faces, FIELD(faces), 3, count, 0, 0.0f},
        {form->cell_dents, FIELD(cell_dents), 1, form->cells.count, 6, MAX_DENT},
        {form->edge_dents, FIELD(edge_dents), 2, count, 1, MAX_DENT},
        {form->fold_dents, FIELD(fold_dents), 2, count, 1, MAX_DENT},
        {form->carried_vertices, FIELD(carried_vertices), 4, count, 4, MAX_WEIGHT},
        {form->carried_faces, FIELD(carried_faces), 3, form->carried_vertices.count, 0, 0.0f},
    };
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        if (!check_rows(tables[i], error)) {
            return false;
        }
    }
    return error_check_range(error, FIELD(particle_radius), form->particle_radius, MIN_LENGTH,
                             MAX_PARTICLE_REACH) &&
           error_check_range(error, FIELD(spacing), form->spacing, MIN_LENGTH, MAX_PARTICLE_REACH) &&
           check_vectors(form->rest, FIELD(rest), count, MAX_PARTICLE_REACH, error) &&
           check_vectors(form->positions, FIELD(positions), count, 4.0f * MAX_PARTICLE_REACH, error) &&
           check_vectors(form->settled, FIELD(settled), count, 4.0f * MAX_PARTICLE_REACH, error) &&
           check_vectors(form->velocities, FIELD(velocities), count, 4.0f * (float)PHYSD_MAX_SPEED, error);
}

static Vec3 vector_or(PhysdList list, uint32_t index, Vec3 otherwise) {
    return list.count > 0 ? ((const Vec3 *)list.items)[index] : otherwise;
}

static bool particles_take(PhysdWorld *world, Soft *soft, const PhysdSoftForm *form, PhysdError *error) {
    SoftParticle *particles = array_resize(world, soft->particles, form->rest.count);
    for (uint32_t i = 0; i < form->rest.count; i++) {
        Vec3 rest = ((const Vec3 *)form->rest.items)[i];
        particles[i] = (SoftParticle){.position = vector_or(form->positions, i, rest),
                                      .share = ((const float *)form->shares.items)[i],
                                      .velocity = vector_or(form->velocities, i, vec3_splat(0.0f)),
                                      .rest = rest,
                                      .settled = vector_or(form->settled, i, rest)};
        if (!(particles[i].share >= 1e-20f && particles[i].share <= 1e20f)) {
            return error_set(error, PHYSD_INVALID, FIELD(shares),
                             "item %u must be from 1e-20 to 1e20, got %g", i, particles[i].share);
        }
    }
    return true;
}

// A frame that turns with a cell's first face. The solver refines its rotation from there.
static Quat cell_frame(const Soft *soft, const uint32_t *at, bool at_rest) {
    Point corners[3];
    for (int i = 0; i < 3; i++) {
        const SoftParticle *particle = &soft->particles.items[at[i]];
        corners[i] = point_from(at_rest ? particle->rest : particle->position);
    }
    Quat frame = QUAT_IDENTITY;
    physd_joint_frame(point_sub(corners[1], corners[0]), point_sub(corners[2], corners[0]), &frame);
    return frame;
}

static void parts_take(PhysdWorld *world, Soft *soft, const PhysdSoftForm *form) {
    for (size_t i = 0; i < form->cells.count; i++) {
        const uint32_t *at = (const uint32_t *)form->cells.items + 4 * i;
        Quat rotation = quat_mul(cell_frame(soft, at, false), quat_conjugate(cell_frame(soft, at, true)));
        *array_push(world, soft->cells) = (SoftCell){.element.particles = {at[0], at[1], at[2], at[3]},
                                                     .rotation = quat_normalize(rotation)};
    }
    for (uint32_t i = 0; i < form->faces.count; i++) {
        *array_push(world, soft->faces) = ((const SoftFace *)form->faces.items)[i];
    }
    for (uint32_t i = 0; i < form->carried_vertices.count; i++) {
        *array_push(world, soft->carried_vertices) = ((const SoftVertex *)form->carried_vertices.items)[i];
    }
    for (uint32_t i = 0; i < form->carried_faces.count; i++) {
        *array_push(world, soft->carried_faces) = ((const SoftFace *)form->carried_faces.items)[i];
    }
}

// Twice a face's area, or six times a cell's volume.
static double part_size(const Soft *soft, uint32_t part) {
    const uint32_t *at = soft_part(soft, part);
    Point spans[3] = {0};
    for (uint32_t i = 1; i < soft_part_corners(soft); i++) {
        spans[i - 1] =
            point_from(vec3_sub(soft->particles.items[at[i]].rest, soft->particles.items[at[0]].rest));
    }
    Point base = point_cross(spans[0], spans[1]);
    return soft->cells.count > 0 ? point_dot(base, spans[2]) : point_length(base);
}

static bool check_parts(PhysdWorld *world, const Soft *soft, PhysdError *error) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    bool solid = soft->cells.count > 0;
    const char *field = solid ? FIELD(cells) : FIELD(faces);
    uint32_t *used = indices_fill(world, &shaping->marks, soft->particles.count, 0);
    for (uint32_t part = 0; part < soft_part_count(soft); part++) {
        if (!(part_size(soft, part) > (double)MIN_LENGTH * MIN_LENGTH * (solid ? MIN_LENGTH : 1.0))) {
            return error_set(error, PHYSD_INVALID, field, "item %u %s at rest", part,
                             solid ? "is flat or inside out" : "has no area");
        }
        for (uint32_t i = 0; i < soft_part_corners(soft); i++) {
            used[soft_part(soft, part)[i]] = 1;
        }
    }
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        if (!used[i]) {
            return error_set(error, PHYSD_INVALID, field, "none of them has particle %u", i);
        }
    }
    topology_list_sides(world, soft);
    const SoftEntry *sides = shaping->entries.items;
    for (uint32_t i = 1; i < shaping->entries.count; i++) {
        bool twins = soft_part(soft, sides[i].item)[sides[i].detail] ==
                     soft_part(soft, sides[i - 1].item)[sides[i - 1].detail];
        if (sides[i].key == sides[i - 1].key && (twins || (i > 1 && sides[i].key == sides[i - 2].key))) {
            return error_set(error, PHYSD_INVALID, field,
                             "item %u repeats another, or shares a side with two others", sides[i].item);
        }
    }
    return true;
}

// Edges and folds are both found by their first two particles. `offset` is that of their `plastic`.
static bool edge_dents_take(PhysdWorld *world, const RawArray *elements, size_t size, size_t offset,
                            PhysdList dents, const char *field, PhysdError *error) {
    topology_index_by_edge(world, elements, size);
    for (uint32_t i = 0; i < dents.count; i++) {
        const PhysdEdgeDent *dent = (const PhysdEdgeDent *)dents.items + i;
        const SoftEntry *entry = topology_find(world, edge_key(dent->particles[0], dent->particles[1]));
        if (entry == NULL) {
            return error_set(error, PHYSD_INVALID, field,
                             "item %u: there is none between particles %u and %u", i, dent->particles[0],
                             dent->particles[1]);
        }
        memcpy((char *)elements->items + size * entry->item + offset, &dent->amount, sizeof dent->amount);
    }
    return true;
}

static bool dents_take(PhysdWorld *world, Soft *soft, const PhysdSoftForm *form, PhysdError *error) {
    for (uint32_t i = 0; i < form->cell_dents.count; i++) {
        const PhysdCellDent *dent = (const PhysdCellDent *)form->cell_dents.items + i;
        soft->cells.items[dent->cell].plastic =
            (Symmetric){dent->xx, dent->xy, dent->xz, dent->yy, dent->yz, dent->zz};
    }
    return edge_dents_take(world, &soft->edges.raw, sizeof(SoftEdge), offsetof(SoftEdge, plastic),
                           form->edge_dents, FIELD(edge_dents), error) &&
           edge_dents_take(world, &soft->folds.raw, sizeof(SoftFold), offsetof(SoftFold, plastic),
                           form->fold_dents, FIELD(fold_dents), error);
}

bool soft_take_form(PhysdWorld *world, Soft *soft, const PhysdSoftForm *form, PhysdError *error) {
    if (!check_counts(form, error) || !check_lists(form, error) ||
        !particles_take(world, soft, form, error)) {
        return false;
    }
    soft->facts = (SoftFacts){.radius = form->particle_radius,
                              .spacing = form->spacing,
                              .torn = form->torn,
                              .piece = form->piece,
                              .formed = 1,
                              .cage = form->cage};
    parts_take(world, soft, form);
    if (!check_parts(world, soft, error)) {
        return false;
    }
    topology_derive(world, soft);
    return dents_take(world, soft, form, error);
}
