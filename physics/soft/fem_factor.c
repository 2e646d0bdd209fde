// Ordering, assembling, factorising and keeping the systems of stiff bodies.
#include "physics/soft/fem_factor.h"

#include "physics/soft/skyline.h"
#include "physics/soft/topology.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MAX_FACTOR_NUMBERS 4000000 // 32 MB, and about a second to factorise; a larger system is iterated
#define MAX_KEPT_NUMBERS 16000000  // past this, or this many factors, those kept are dropped
#define MAX_KEPT_FACTORS 1024

uint64_t fem_factor_key(const Fem *fem) {
    const FemBody *body = fem->body;
    double numbers[] = {body->shear, body->bulk, body->seconds, body->viscous,
                        fem->world->state.settings.soft.fem_max_dense_dofs};
    uint64_t key = XXH3_64bits(numbers, sizeof numbers);
    for (uint32_t i = 0; i < fem->count; i++) {
        Vec3 rest = fem->soft->particles.items[i].rest;
        float particle[] = {rest.x, rest.y, rest.z,
                            fem->particles[i].inverse_mass > 0.0f ? fem->particles[i].mass : 0.0f};
        key = XXH3_64bits_withSeed(particle, sizeof particle, key);
    }
    for (uint32_t i = 0; i < fem->soft->cells.count; i++) {
        key = XXH3_64bits_withSeed(fem->soft->cells.items[i].element.particles, 4 * sizeof(uint32_t), key);
    }
    return key;
}

// Appends what can be reached from `start`, breadth first. The scratch's entries list each particle's
// neighbours.
static void visit_from(SoftShaping *shaping, uint32_t start, uint32_t stamp) {
    IndexArray *queue = &shaping->queue;
    uint32_t next = queue->count;
    queue->items[queue->count++] = start;
    shaping->marks.items[start] = stamp;
    for (; next < queue->count; next++) {
        uint32_t from = queue->items[next];
        for (uint32_t i = shaping->nodes.items[from];
             i < shaping->entries.count && shaping->entries.items[i].key == from; i++) {
            uint32_t to = shaping->entries.items[i].item;
            if (shaping->marks.items[to] != stamp) {
                shaping->marks.items[to] = stamp;
                queue->items[queue->count++] = to;
            }
        }
    }
}

// Reverse Cuthill-McKee, from a particle far from the first.
static void places_by_levels(const Fem *fem, uint32_t *places) {
    PhysdWorld *world = fem->world;
    SoftShaping *shaping = &world->scratch.soft.shaping;
    SoftEntry *entries = array_resize(world, shaping->entries, 2 * (uint64_t)fem->soft->edges.count);
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        const uint32_t *ends = fem->soft->edges.items[i / 2].element.particles;
        entries[i] = (SoftEntry){.key = ends[i % 2], .item = ends[1 - i % 2]};
    }
    array_sort(shaping->entries, compare_entries);
    uint32_t *starts = indices_fill(world, &shaping->nodes, fem->count, NONE);
    for (uint32_t i = shaping->entries.count; i-- > 0;) {
        starts[entries[i].key] = i;
    }
    const uint32_t *marks = indices_fill(world, &shaping->marks, fem->count, 0);
    const uint32_t *queue = array_resize(world, shaping->queue, fem->count);
    shaping->queue.count = 0;
    for (uint32_t i = 0; i < fem->count; i++) {
        if (marks[i] == 0) {
            uint32_t before = shaping->queue.count;
            visit_from(shaping, i, 1);
            uint32_t far = queue[shaping->queue.count - 1];
            shaping->queue.count = before;
            visit_from(shaping, far, 2);
        }
    }
    for (uint32_t i = 0; i < fem->count; i++) {
        places[queue[i]] = fem->count - 1 - i;
    }
}

// Writes where each row ends, and returns how many numbers they take.
static uint64_t rows_lay_out(const Fem *fem, const uint32_t *places, uint32_t *ends) {
    uint32_t *firsts = sets_start(fem->world, &fem->world->scratch.soft.shaping.nodes, fem->count);
    for (uint32_t i = 0; i < 2 * fem->soft->edges.count; i++) {
        const uint32_t *at = fem->soft->edges.items[i / 2].element.particles;
        uint32_t *first = &firsts[places[at[i % 2]]];
        *first = places[at[1 - i % 2]] < *first ? places[at[1 - i % 2]] : *first;
    }
    uint64_t total = 0;
    for (uint32_t row = 0; row < 3 * fem->count; row++) {
        total += skyline_round_up(row) - 3 * firsts[row / 3] / SKYLINE_BLOCK * SKYLINE_BLOCK;
        ends[row] = (uint32_t)total;
    }
    return total;
}

// A cube is better off in the order of its lattice.
static uint64_t places_choose(const Fem *fem, uint32_t *places, uint32_t *ends) {
    const uint32_t *natural = sets_start(fem->world, &fem->world->scratch.soft.shaping.sets, fem->count);
    uint64_t natural_total = rows_lay_out(fem, natural, ends);
    places_by_levels(fem, places);
    if (natural_total <= rows_lay_out(fem, places, ends)) {
        memcpy(places, natural, fem->count * sizeof *places);
    }
    return rows_lay_out(fem, places, ends);
}

static Skyline skyline_of(const Fem *fem, const FemFactor *factor) {
    const FemScratch *scratch = &fem->world->scratch.soft.fem;
    double *diagonal = scratch->numbers.items + factor->numbers;
    return (Skyline){diagonal + skyline_round_up(factor->size), diagonal,
                     scratch->indices.items + factor->indices + fem->count, factor->size};
}

// K_ab = V (lambda ga gb' + mu gb ga' + mu (ga . gb) I)
static void block_add(const Skyline *matrix, const FemBody *body, double scale, const uint32_t places[2],
                      Point ga, Point gb) {
    double mu = 0.5 * body->shear;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            uint32_t row = 3 * places[0] + (uint32_t)i;
            uint32_t column = 3 * places[1] + (uint32_t)j;
            double stiffness = body->bulk * point_axis(ga, i) * point_axis(gb, j) +
                               mu * point_axis(gb, i) * point_axis(ga, j) +
                               (i == j ? mu * point_dot(ga, gb) : 0.0);
            if (column <= row) {
                *(column == row ? &matrix->diagonal[row] : skyline_at(matrix, row, column)) +=
                    scale * stiffness;
            }
        }
    }
}

static void assemble(const Fem *fem, const Skyline *matrix, const uint32_t *places) {
    for (uint32_t i = 0; i < 3 * fem->count; i++) {
        matrix->diagonal[3 * places[i / 3] + i % 3] =
            fem->particles[i / 3].inverse_mass > 0.0f ? fem->particles[i / 3].mass : 1.0;
    }
    for (uint32_t i = 0; i < fem->soft->cells.count; i++) {
        const SoftCell *cell = &fem->soft->cells.items[i];
        const uint32_t *at = cell->element.particles;
        Point gradients[4];
        cell_gradients(cell, gradients);
        for (int pair = 0; pair < 16; pair++) {
            int a = pair / 4;
            int b = pair % 4;
            if (fem->particles[at[a]].inverse_mass > 0.0f && fem->particles[at[b]].inverse_mass > 0.0f) {
                block_add(matrix, fem->body, fem->body->seconds * fem->body->viscous * cell->volume,
                          (uint32_t[]){places[at[a]], places[at[b]]}, gradients[a], gradients[b]);
            }
        }
    }
}

static FemFactor factor_make(const Fem *fem) {
    PhysdWorld *world = fem->world;
    FemScratch *scratch = &world->scratch.soft.fem;
    FemFactor factor = {fem->body->key, 3 * fem->count, scratch->numbers.count, scratch->indices.count};
    uint32_t *places =
        array_resize(world, scratch->indices, factor.indices + 4 * (uint64_t)fem->count) + factor.indices;
    uint64_t total = places_choose(fem, places, places + fem->count) + skyline_round_up(factor.size);
    if (total <= MAX_FACTOR_NUMBERS) {
        memset(array_resize(world, scratch->numbers, factor.numbers + total) + factor.numbers, 0,
               total * sizeof(double));
        Skyline matrix = skyline_of(fem, &factor);
        assemble(fem, &matrix, places);
        if (ISA_CHOOSE(skyline_run, world->runtime.isa)(&matrix, NULL)) {
            return factor;
        }
    }
    scratch->numbers.count = factor.numbers;
    scratch->indices.count = factor.indices;
    return (FemFactor){.key = factor.key};
}

FemFactor fem_factor(const Fem *fem) {
    FemScratch *scratch = &fem->world->scratch.soft.fem;
    if (3 * fem->count > fem->world->state.settings.soft.fem_max_dense_dofs) {
        return (FemFactor){0};
    }
    for (uint32_t i = scratch->factors.count; i-- > 0;) {
        if (scratch->factors.items[i].key == fem->body->key) {
            return scratch->factors.items[i];
        }
    }
    if (scratch->numbers.count > MAX_KEPT_NUMBERS || scratch->factors.count == MAX_KEPT_FACTORS) {
        scratch->factors.count = scratch->numbers.count = scratch->indices.count = 0;
    }
    FemFactor factor = factor_make(fem);
    *array_push(fem->world, scratch->factors) = factor;
    return factor;
}

void fem_factor_solve(const Fem *fem, const FemFactor *factor, const Point *impulses, Point *velocities) {
    FemScratch *scratch = &fem->world->scratch.soft.fem;
    const uint32_t *places = scratch->indices.items + factor->indices;
    double *ordered = array_resize(fem->world, scratch->ordered, skyline_round_up(factor->size));
    memset(ordered + factor->size, 0, (scratch->ordered.count - factor->size) * sizeof *ordered);
    for (uint32_t i = 0; i < fem->count; i++) {
        Point local = matrix_apply_transposed(&fem->body->turn, impulses[i]);
        memcpy(ordered + (size_t)3 * places[i], &local, sizeof local);
    }
    Skyline matrix = skyline_of(fem, factor);
    ISA_CHOOSE(skyline_run, fem->world->runtime.isa)(&matrix, ordered);
    for (uint32_t i = 0; i < fem->count; i++) {
        const double *local = ordered + (size_t)3 * places[i];
        velocities[i] = matrix_apply(&fem->body->turn, (Point){local[0], local[1], local[2]});
    }
}
