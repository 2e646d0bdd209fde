// Ordering, assembling, factorising and keeping the systems of stiff bodies. A body's system as built, turned
// with the body, is nearly its system of the moment.
#include "physics/soft/fem_body.h"
#include "physics/soft/skyline.h"
#include "physics/soft/topology.h"
#include "physics/world/hash.h"

#define MAX_FACTOR_NUMBERS 4000000 // 16 MB, and under a second to factorise; a larger system is iterated
#define MAX_IDLE_BYTES 32000000    // of systems that the last tick did not use; past this, all are dropped
#define MAX_IDLE_SYSTEMS 256

static uint64_t system_key(const Fem *fem) {
    const FemBody *body = fem->body;
    const Soft *soft = fem->soft;
    size_t cell_bytes = sizeof soft->cells.items->element.particles;
    size_t bytes = fem->count * sizeof(Float4) + soft->cells.count * cell_bytes;
    Float4 *particles = (Float4 *)array_resize(fem->world, fem->world->scratch.soft.bytes, bytes);
    for (uint32_t i = 0; i < fem->count; i++) {
        Vec3 rest = soft->particles.items[i].rest;
        particles[i] = (Float4){rest.x, rest.y, rest.z, fem->particles[i].inverse_mass};
    }
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        memcpy(&particles[fem->count + i], soft->cells.items[i].element.particles, cell_bytes);
    }
    double numbers[] = {body->shear, body->bulk, body->seconds, body->viscous,
                        fem->world->state.settings.soft.fem_max_dense_dofs};
    return hash_bytes(particles, bytes, hash_bytes(numbers, sizeof numbers, 0));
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

static uint32_t element_count(const FemSystem *system) {
    return system->bricks.count + system->tetrahedra.count;
}

// Writes the factor's starts, and returns how many numbers it takes.
static uint64_t rows_lay_out(const Fem *fem, const FemSystem *system, const uint32_t *places,
                             uint32_t *starts) {
    uint32_t *firsts = sets_start(fem->world, &fem->world->scratch.soft.shaping.nodes, system->blocks);
    for (uint32_t i = 0; i < element_count(system); i++) {
        const uint32_t *at = fem->scratch->elements.items[system->bricks.first + i].particles;
        uint32_t corners = i < system->bricks.count ? 8 : 4;
        uint32_t least = NONE;
        for (uint32_t corner = 0; corner < corners; corner++) {
            least = places[at[corner]] < least ? places[at[corner]] : least;
        }
        least = 3 * least / SKYLINE_SIDE;
        for (uint32_t unknown = 0; unknown < 3 * corners; unknown++) {
            uint32_t *first = &firsts[(3 * places[at[unknown / 3]] + unknown % 3) / SKYLINE_SIDE];
            *first = least < *first ? least : *first;
        }
    }
    uint64_t total = starts[0] = 0;
    for (uint32_t row = 0; row < system->blocks; row++) {
        total += row + 1 - firsts[row];
        starts[row + 1] = (uint32_t)total;
    }
    return total * SKYLINE_BLOCK;
}

// A lattice is best taken a layer at a time, along its longest side. `axis` is the one that changes slowest.
static void places_by_layers(const Fem *fem, int axis, uint32_t *places) {
    SoftShaping *shaping = &fem->world->scratch.soft.shaping;
    SoftEntry *entries = array_resize(fem->world, shaping->entries, fem->count);
    for (uint32_t i = 0; i < fem->count; i++) {
        double layer = vec3_axis(fem->soft->particles.items[i].rest, axis) + 2.0 * MAX_PARTICLE_REACH;
        entries[i] = (SoftEntry){.key = (uint64_t)(layer / fem->soft->facts.radius), .item = i};
    }
    array_sort(shaping->entries, compare_entries);
    for (uint32_t i = 0; i < fem->count; i++) {
        places[entries[i].item] = i;
    }
}

// Tries layers along each axis, the particles' own order and levels, and leaves the one with the least
// factor.
static uint64_t places_choose(const Fem *fem, const FemSystem *system, uint32_t *places, uint32_t *starts) {
    enum { OWN_ORDER = 3, LEVELS, ORDER_COUNT };
    uint64_t least = UINT64_MAX;
    uint32_t *best = array_resize(fem->world, fem->world->scratch.soft.shaping.owners, fem->count);
    for (int order = 0; order < ORDER_COUNT; order++) {
        if (order == LEVELS) {
            places_by_levels(fem, places);
        } else if (order == OWN_ORDER) {
            memcpy(places, sets_start(fem->world, &fem->world->scratch.soft.shaping.sets, fem->count),
                   fem->count * sizeof *places);
        } else {
            places_by_layers(fem, order, places);
        }
        uint64_t size = rows_lay_out(fem, system, places, starts);
        if (size < least) {
            least = size;
            memcpy(best, places, fem->count * sizeof *places);
        }
    }
    memcpy(places, best, fem->count * sizeof *places);
    return rows_lay_out(fem, system, places, starts);
}

static Skyline skyline_of(const Fem *fem, const FemSystem *system) {
    return (Skyline){fem->scratch->indices.items + system->starts, system->blocks,
                     fem->scratch->numbers.items + system->factor};
}

// lambda a_i b_j + mu a_j b_i + mu (a . b) [i = j], for the gradients of two corners' shape functions.
static double even_stiffness(double lambda, double mu, const double a[3], const double b[3], int i, int j) {
    double along = i == j ? a[0] * b[0] + a[1] * b[1] + a[2] * b[2] : 0.0;
    return lambda * a[i] * b[j] + mu * (a[j] * b[i] + along);
}

// What a brick's bending modes add to that, as in fem_lanes.wide.c.
static double bending_stiffness(double lambda, double mu, const double a[3], const double b[3], int i,
                                int j) {
    double poisson = 0.5 * lambda / (lambda + mu);
    double sum = 0.0;
    double twist = i == j ? 2.0 * mu * (1.0 + poisson) * a[i] * b[i] / 9.0 : 0.0;
    for (int axis = 0; axis < 3; axis++) {
        if (axis != i && axis != j) {
            double sign = a[axis] * b[axis] > 0.0 ? 1.0 : -1.0;
            double flat[3] = {a[0], a[1], a[2]};
            flat[axis] = 0.0;
            sum += sign * even_stiffness(2.0 * mu * poisson / (1.0 - poisson), mu, flat, b, i, j) / 3.0;
            twist *= sign;
        }
    }
    return sum + twist;
}

// Returns its volume.
static double element_gradients(const Soft *soft, const FemElement *element, bool brick, double found[8][3]) {
    const SoftCell *cell = &soft->cells.items[element->middle];
    const SoftParticle *particles = soft->particles.items;
    Vec3 sides = vec3_sub(particles[element->particles[7]].rest, particles[element->particles[0]].rest);
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < 8 && brick; i++) {
            found[i][axis] = (i >> axis & 1 ? 0.25 : -0.25) / vec3_axis(sides, axis);
        }
        for (int i = 0; i < 3 && !brick; i++) {
            found[i + 1][axis] = vec3_axis(cell->gradients[i], axis);
            found[0][axis] -= found[i + 1][axis];
        }
    }
    return brick ? (double)sides.x * sides.y * sides.z : cell->volume;
}

static void element_assemble(const Fem *fem, const FemSystem *system, uint32_t index, double *numbers) {
    const FemBody *body = fem->body;
    const FemElement *element = &fem->scratch->elements.items[system->bricks.first + index];
    const uint32_t *places = fem->scratch->indices.items + system->places;
    Skyline matrix = skyline_of(fem, system);
    bool brick = index < system->bricks.count;
    int corners = brick ? 8 : 4;
    double gradients[8][3] = {0};
    double scale = element_gradients(fem->soft, element, brick, gradients) * body->seconds * body->viscous;
    double lambda = scale * body->bulk, mu = 0.5 * scale * body->shear;
    for (int pair = 0; pair < corners * corners; pair++) {
        const double *a = gradients[pair / corners], *b = gradients[pair % corners];
        uint32_t first = element->particles[pair / corners], second = element->particles[pair % corners];
        if (places[first] < places[second] || fem->particles[first].inverse_mass == 0.0f ||
            fem->particles[second].inverse_mass == 0.0f) {
            continue;
        }
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < (first == second ? i + 1 : 3); j++) {
                numbers[skyline_index(&matrix, 3 * places[first] + (uint32_t)i,
                                      3 * places[second] + (uint32_t)j)] +=
                    even_stiffness(lambda, mu, a, b, i, j) +
                    (brick ? bending_stiffness(lambda, mu, a, b, i, j) : 0.0);
            }
        }
    }
}

// The setting names a dense system, and any whose factor is no larger than that one's is factorised.
static bool system_factorize(const Fem *fem, FemSystem *system) {
    PhysdWorld *world = fem->world;
    FemScratch *scratch = fem->scratch;
    uint64_t dense = world->state.settings.soft.fem_max_dense_dofs;
    system->blocks = (3 * fem->count + SKYLINE_SIDE - 1) / SKYLINE_SIDE;
    system->places = scratch->indices.count;
    system->columns = system->places + fem->count;
    system->starts = system->columns + fem->count;
    uint32_t *indices = array_resize(world, scratch->indices, (uint64_t)system->starts + system->blocks + 1);
    memset(indices + system->columns, 0xff, fem->count * sizeof *indices);
    uint64_t size = places_choose(fem, system, indices + system->places, indices + system->starts);
    if (size > MAX_FACTOR_NUMBERS || (3 * (uint64_t)fem->count > dense && size > dense * dense / 2)) {
        return false;
    }
    system->factor = scratch->numbers.count;
    system->bytes += size * sizeof(float);
    array_resize(world, scratch->numbers, system->factor + size);
    double *numbers = memset(array_resize(world, scratch->unfactorised, size), 0, size * sizeof(double));
    Skyline matrix = skyline_of(fem, system);
    for (uint32_t i = 0; i < system->blocks * SKYLINE_SIDE; i++) {
        bool real = i / 3 < fem->count;
        uint32_t row = real ? 3 * indices[system->places + i / 3] + i % 3 : i;
        numbers[skyline_index(&matrix, row, row)] = real && fem->particles[i / 3].inverse_mass > 0.0f
                                                        ? 1.0 / fem->particles[i / 3].inverse_mass
                                                        : 1.0;
    }
    for (uint32_t i = 0; i < element_count(system); i++) {
        element_assemble(fem, system, i, numbers);
    }
    return ISA_CHOOSE(skyline_factorize, world->runtime.isa)(&matrix, numbers);
}

void fem_systems_tidy(FemScratch *scratch) {
    size_t bytes = 0;
    uint32_t idle = 0;
    for (uint32_t i = 0; i < scratch->systems.count; i++) {
        if (scratch->systems.items[i].used != scratch->uses) {
            bytes += scratch->systems.items[i].bytes;
            idle++;
        }
    }
    if (bytes > MAX_IDLE_BYTES || idle > MAX_IDLE_SYSTEMS) {
        scratch->systems.count = scratch->elements.count = scratch->numbers.count = scratch->indices.count =
            0;
    }
    scratch->uses++;
}

void fem_system_load(const Fem *fem, uint32_t likely) {
    FemScratch *scratch = fem->scratch;
    uint64_t key = system_key(fem);
    uint32_t index =
        likely < scratch->systems.count && scratch->systems.items[likely].key == key ? likely : 0;
    while (index < scratch->systems.count && scratch->systems.items[index].key != key) {
        index++;
    }
    if (index == scratch->systems.count) {
        FemSystem system = {.key = key};
        fem_elements_find(fem, &system);
        system.bytes = element_count(&system) * sizeof(FemElement);
        system.blocks = system_factorize(fem, &system) ? system.blocks : 0;
        *array_push(fem->world, scratch->systems) = system;
    }
    fem->body->system = index;
    fem_system(fem)->used = scratch->uses;
}

static Float4 axes_apply(const Float4 axes[3], float x, float y, float z) {
    return axes[0] * x + axes[1] * y + axes[2] * z;
}

void fem_factor_solve(const Fem *fem, const Mat3 *turn, const Float4 *impulses, Float4 *velocities) {
    const FemSystem *system = fem_system(fem);
    const uint32_t *places = fem->scratch->indices.items + system->places;
    uint32_t size = system->blocks * SKYLINE_SIDE;
    float *ordered = array_resize(fem->world, fem->scratch->ordered, size);
    memset(ordered + size - SKYLINE_SIDE, 0, SKYLINE_SIDE * sizeof *ordered);
    Float4 axes[3] = {float4_from(turn->x), float4_from(turn->y), float4_from(turn->z)};
    Float4 inverse[3] = {{turn->x.x, turn->y.x, turn->z.x},
                         {turn->x.y, turn->y.y, turn->z.y},
                         {turn->x.z, turn->y.z, turn->z.z}};
    for (uint32_t i = 0; i < fem->count; i++) {
        Float4 local = axes_apply(inverse, impulses[i][0], impulses[i][1], impulses[i][2]);
        memcpy(ordered + (size_t)3 * places[i], &local, sizeof(Vec3));
    }
    Skyline matrix = skyline_of(fem, system);
    ISA_CHOOSE(skyline_solve, fem->world->runtime.isa)(&matrix, ordered);
    for (uint32_t i = 0; i < fem->count; i++) {
        const float *local = ordered + (size_t)3 * places[i];
        velocities[i] = axes_apply(axes, local[0], local[1], local[2]);
    }
}

const Float4 *fem_factor_columns(const Fem *fem, uint32_t particle) {
    FemScratch *scratch = fem->scratch;
    uint32_t *first = &scratch->indices.items[fem_system(fem)->columns + particle];
    if (*first == NONE) {
        uint32_t start = scratch->numbers.count;
        size_t size = ((size_t)12 * fem->count + SKYLINE_BLOCK - 1) / SKYLINE_BLOCK * SKYLINE_BLOCK;
        Float4 *column =
            memset(array_resize(fem->world, scratch->numbers, start + size) + start, 0, size * sizeof(float));
        Mat3 unturned = mat3_from_quat(QUAT_IDENTITY);
        for (int axis = 0; axis < 3; axis++, column += fem->count) {
            column[particle][axis] = 1.0f;
            fem_factor_solve(fem, &unturned, column, column);
        }
        fem_system(fem)->bytes += size * sizeof(float);
        *first = start;
    }
    return (const Float4 *)(scratch->numbers.items + *first);
}
