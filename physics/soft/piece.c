// Building one piece of a split body, with its share of the motion, dents, holds, loads and carried mesh.
#include "physics/soft/split.h"

#include "physics/soft/clusters.h"

#include <stdlib.h>

typedef struct Building {
    PhysdWorld *world;
    SoftShaping *shaping;
    const Soft *whole;
    Soft *piece;
    uint32_t *parts;   // by part of the whole: its number in the piece, or NONE
    uint32_t *origins; // by particle of the piece: the one that it was
} Building;

// A particle's share goes to its copies by how many parts each has.
static void parts_take(Building *building, const Split *split, uint32_t number) {
    PhysdWorld *world = building->world;
    SoftShaping *shaping = building->shaping;
    const Soft *whole = building->whole;
    Soft *piece = building->piece;
    uint32_t count = soft_part_corners(whole);
    uint32_t *made = indices_fill(world, &shaping->nodes, soft_part_count(whole) * count, NONE);
    uint32_t *uses = indices_fill(world, &shaping->owners, whole->particles.count, 0);
    building->parts = indices_fill(world, &shaping->marks, soft_part_count(whole), NONE);
    shaping->queue.count = 0;
    for (uint32_t corner = 0; corner < shaping->nodes.count; corner++) {
        uint32_t part = corner / count;
        uint32_t old = soft_part(whole, part)[corner % count];
        uses[old]++;
        if (split->pieces[part] != number) {
            continue;
        }
        if (corner % count == 0 && count == 4) {
            *array_push(world, piece->cells) = whole->cells.items[part];
        } else if (corner % count == 0) {
            *array_push(world, piece->faces) = whole->faces.items[part];
        }
        building->parts[part] = soft_part_count(piece) - 1;
        uint32_t *particle = &made[sets_find(split->corners, corner)];
        if (*particle == NONE) {
            *particle = piece->particles.count;
            *array_push(world, piece->particles) = whole->particles.items[old];
            piece->particles.items[*particle].share = 0.0f;
            *array_push(world, shaping->queue) = old;
        }
        piece->particles.items[*particle].share += 1.0f;
        soft_part(piece, building->parts[part])[corner % count] = *particle;
    }
    building->origins = shaping->queue.items;
    for (uint32_t i = 0; i < piece->particles.count; i++) {
        uint32_t old = building->origins[i];
        piece->particles.items[i].share =
            piece->particles.items[i].share / (float)uses[old] * whole->particles.items[old].share;
    }
}

// Every edge and fold of a piece was one of the whole.
static uint32_t old_element(const Building *building, const SoftElement *element) {
    return topology_find(building->world, edge_key(building->origins[element->particles[0]],
                                                   building->origins[element->particles[1]]))
        ->item;
}

// An edge at a particle that split starts its load anew, since the split has relieved it.
static void dents_take(Building *building) {
    const Soft *whole = building->whole;
    Soft *piece = building->piece;
    topology_index_by_edge(building->world, &whole->edges.raw, sizeof(SoftEdge));
    for (SoftEdge *edge = piece->edges.items; edge < piece->edges.items + piece->edges.count; edge++) {
        const SoftEdge *old = &whole->edges.items[old_element(building, &edge->element)];
        edge->plastic = old->plastic;
        edge->load = old->load;
        for (int end = 0; end < 2; end++) {
            uint32_t at = edge->element.particles[end];
            bool split =
                piece->particles.items[at].share < whole->particles.items[building->origins[at]].share;
            edge->load = split ? 0.0f : edge->load;
        }
    }
    topology_index_by_edge(building->world, &whole->folds.raw, sizeof(SoftFold));
    for (uint32_t i = 0; i < piece->folds.count; i++) {
        piece->folds.items[i].plastic =
            whole->folds.items[old_element(building, &piece->folds.items[i].element)].plastic;
    }
}

static int compare_ties(const void *a, const void *b) {
    return compare_numbers(((const SoftTie *)a)->particle, ((const SoftTie *)b)->particle);
}

// Each copy of a held particle stays held. A pin's target moves as its centre does, so that nothing jumps.
static void hold_take(Building *building, const SoftTie *first, const SoftTie *end) {
    Soft *piece = building->piece;
    uint32_t before = piece->ties.count;
    Vec3 old_sum = {0};
    Vec3 new_sum = {0};
    for (const SoftTie *tie = first; tie < end; tie++) {
        Vec3 position = building->whole->particles.items[tie->particle].position;
        old_sum = vec3_add(old_sum, position);
        for (const SoftEntry *copy = topology_find(building->world, tie->particle); copy != NULL;
             copy = topology_find_next(building->world, copy)) {
            *array_push(building->world, piece->ties) =
                (SoftTie){piece->holds.count, copy->item, tie->anchor};
            new_sum = vec3_add(new_sum, position);
        }
    }
    if (piece->ties.count == before) {
        return;
    }
    qsort(piece->ties.items + before, piece->ties.count - before, sizeof(SoftTie), compare_ties);
    SoftHold *hold = array_push(building->world, piece->holds);
    *hold = building->whole->holds.items[first->hold];
    if (hold->def.has_target) {
        hold->def.target = point_offset(
            hold->def.target, vec3_sub(vec3_scale(new_sum, 1.0f / (float)(piece->ties.count - before)),
                                       vec3_scale(old_sum, 1.0f / (float)(end - first))));
    }
}

static void holds_and_loads_take(Building *building) {
    const Soft *whole = building->whole;
    Soft *piece = building->piece;
    SoftShaping *shaping = building->shaping;
    SoftEntry *copies = array_resize(building->world, shaping->entries, piece->particles.count);
    for (uint32_t i = 0; i < piece->particles.count; i++) {
        copies[i] = (SoftEntry){.key = building->origins[i], .item = i};
    }
    array_sort(shaping->entries, compare_entries);
    for (uint32_t first = 0, end = 0; first < whole->ties.count; first = end) {
        while (end < whole->ties.count && whole->ties.items[end].hold == whole->ties.items[first].hold) {
            end++;
        }
        hold_take(building, whole->ties.items + first, whole->ties.items + end);
    }
    for (uint32_t i = 0; i < whole->loads.count; i++) {
        SoftLoad load = whole->loads.items[i];
        for (const SoftEntry *copy = topology_find(building->world, load.particle); copy != NULL;
             copy = topology_find_next(building->world, copy)) {
            float share =
                piece->particles.items[copy->item].share / whole->particles.items[load.particle].share;
            *array_push(building->world, piece->loads) =
                (SoftLoad){copy->item, load.ticks, vec3_scale(load.force, share)};
        }
    }
}

// A joint has one body at each end, so its region goes whole to one piece.
static void clusters_take(Building *building, const uint32_t *cluster_pieces, uint32_t number) {
    IndexArray *copies = &building->world->scratch.soft.items;
    for (uint32_t i = 0; i < building->whole->clusters.count; i++) {
        if (cluster_pieces[i] != number) {
            continue;
        }
        const SoftCluster *cluster = &building->whole->clusters.items[i];
        copies->count = 0;
        for (uint32_t particle = 0; particle < building->piece->particles.count; particle++) {
            if (particle_list_has(cluster_particles(building->whole, cluster), building->origins[particle])) {
                *array_push(building->world, *copies) = particle;
            }
        }
        cluster_add(building->world, building->piece, cluster->edge,
                    (PhysdParticleList){copies->items, copies->count}, cluster->rest_center);
    }
}

// Three corners in order name a cell, since it lies to one side of them.
static uint64_t cell_key(const uint32_t *particles) {
    return ((uint64_t)particles[0] << 21 | particles[1]) << 21 | particles[2];
}

// A piece carries the vertices that ride its cells, and the triangles that have all three among them.
static void carried_take(Building *building) {
    const Soft *whole = building->whole;
    Soft *piece = building->piece;
    SoftShaping *shaping = building->shaping;
    shaping->entries.count = 0;
    for (uint32_t i = 0; i < whole->cells.count; i++) {
        if (building->parts[i] != NONE) {
            *array_push(building->world, shaping->entries) =
                (SoftEntry){.key = cell_key(soft_part(whole, i)), .item = building->parts[i]};
        }
    }
    array_sort(shaping->entries, compare_entries);
    uint32_t *kept = indices_fill(building->world, &shaping->owners, whole->carried_vertices.count, NONE);
    for (uint32_t i = 0; i < whole->carried_vertices.count; i++) {
        SoftVertex vertex = whole->carried_vertices.items[i];
        const SoftEntry *cell = topology_find(building->world, cell_key(vertex.particles));
        if (cell != NULL) {
            for (int corner = 0; corner < 4; corner++) {
                vertex.particles[corner] = soft_part(piece, cell->item)[corner];
            }
            kept[i] = piece->carried_vertices.count;
            *array_push(building->world, piece->carried_vertices) = vertex;
        }
    }
    for (uint32_t i = 0; i < whole->carried_faces.count; i++) {
        const uint32_t *at = whole->carried_faces.items[i].corners;
        if (kept[at[0]] != NONE && kept[at[1]] != NONE && kept[at[2]] != NONE) {
            *array_push(building->world, piece->carried_faces) =
                (SoftFace){{kept[at[0]], kept[at[1]], kept[at[2]]}};
        }
    }
}

void split_build_piece(PhysdWorld *world, const Split *split, uint32_t number, Soft *piece) {
    Building building = {
        .world = world, .shaping = &world->scratch.soft.shaping, .whole = &split->whole, .piece = piece};
    *piece = (Soft){.def = split->whole.def, .facts = split->whole.facts};
    parts_take(&building, split, number);
    topology_derive(world, piece);
    dents_take(&building);
    holds_and_loads_take(&building);
    clusters_take(&building, split->cluster_pieces, number);
    if (split->whole.carried_vertices.count > 0) {
        carried_take(&building);
    }
}
