// Finding the bricks among a body's cells. Tetrahedra are far too stiff in bending, and bricks need not be.
#include "physics/soft/fem_body.h"
#include "physics/soft/topology.h"

// Which corner of the box this is, or NONE.
static uint32_t corner_of(Bounds box, Vec3 point) {
    uint32_t corner = 0;
    for (int axis = 0; axis < 3; axis++) {
        float at = vec3_axis(point, axis);
        if (at == vec3_axis(box.max, axis)) {
            corner |= 1U << axis;
        } else if (at != vec3_axis(box.min, axis)) {
            return NONE;
        }
    }
    return corner;
}

// Whether this is the middle cell of a brick. `across` has, for each side of each cell, the corner beyond it.
static bool brick_around(const Soft *soft, const uint32_t *across, uint32_t middle, FemElement *brick) {
    const uint32_t *own = soft->cells.items[middle].element.particles;
    Bounds box = BOUNDS_EMPTY;
    for (int i = 0; i < 4; i++) {
        box = bounds_include(box, soft->particles.items[own[i]].rest);
    }
    uint32_t filled = 0;
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t beyond = across[4 * middle + i];
        uint32_t corner = corner_of(box, soft->particles.items[own[i]].rest);
        if (beyond == NONE || corner == NONE) {
            return false;
        }
        uint32_t apex = soft->cells.items[beyond / 4].element.particles[beyond % 4];
        if (corner_of(box, soft->particles.items[apex].rest) != (corner ^ 7)) {
            return false;
        }
        brick->particles[corner] = own[i];
        brick->cells[corner] = brick->middle = middle;
        brick->particles[corner ^ 7] = apex;
        brick->cells[corner ^ 7] = beyond / 4;
        filled |= 1U << corner;
    }
    const uint32_t even_corners = 0x69;
    return filled == even_corners || filled == (even_corners ^ 0xff);
}

void fem_elements_find(const Fem *fem, FemSystem *system) {
    PhysdWorld *world = fem->world;
    const Soft *soft = fem->soft;
    SoftShaping *shaping = &world->scratch.soft.shaping;
    topology_list_sides(world, soft);
    uint32_t *across = indices_fill(world, &shaping->nodes, 4 * soft->cells.count, NONE);
    for (uint32_t i = 1; i < shaping->entries.count; i++) {
        const SoftEntry *side = &shaping->entries.items[i];
        if (side->key == side[-1].key) {
            across[4 * side->item + side->detail] = 4 * side[-1].item + side[-1].detail;
            across[4 * side[-1].item + side[-1].detail] = 4 * side->item + side->detail;
        }
    }
    uint32_t *taken = indices_fill(world, &shaping->marks, soft->cells.count, 0);
    system->bricks.first = fem->scratch->elements.count;
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        FemElement brick = {0};
        if (brick_around(soft, across, i, &brick)) {
            *array_push(world, fem->scratch->elements) = brick;
            for (int corner = 0; corner < 8; corner++) {
                taken[brick.cells[corner]] = 1;
            }
        }
    }
    system->tetrahedra.first = fem->scratch->elements.count;
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        const uint32_t *at = soft->cells.items[i].element.particles;
        if (!taken[i]) {
            *array_push(world, fem->scratch->elements) =
                (FemElement){.particles = {at[0], at[1], at[2], at[3]}, .cells = {i, i, i, i}, .middle = i};
        }
    }
    system->bricks.count = system->tetrahedra.first - system->bricks.first;
    system->tetrahedra.count = fem->scratch->elements.count - system->tetrahedra.first;
}
