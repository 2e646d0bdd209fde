// Finding which elements share an edge or a face, and listing the elements that follow from cells or faces.
#ifndef PHYSICS_SOFT_TOPOLOGY_H
#define PHYSICS_SOFT_TOPOLOGY_H

#include "physics/soft/soft.h"

// A body's parts are its cells, or else the faces of its sheet. A side is a face of one, or an edge.
static inline uint32_t soft_part_count(const Soft *soft) {
    return soft->cells.count > 0 ? soft->cells.count : soft->faces.count;
}
static inline uint32_t soft_part_corners(const Soft *soft) {
    return soft->cells.count > 0 ? 4 : 3;
}
static inline uint32_t *soft_part(const Soft *soft, uint32_t part) {
    return soft->cells.count > 0 ? soft->cells.items[part].element.particles
                                 : soft->faces.items[part].corners;
}

static inline uint64_t edge_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

// Orders SoftEntry by key, then by the two numbers.
int compare_entries(const void *a, const void *b);

// Fills the scratch's entries with every part's sides, sorted so that those which coincide are adjacent.
// `item` is the part, and `detail` the corner that the side leaves out.
void topology_list_sides(PhysdWorld *world, const Soft *soft);

// Fills them with edges or folds, by the key of their first two particles. `item` is the element.
void topology_index_by_edge(PhysdWorld *world, const RawArray *elements, size_t size);

// The first of the scratch's sorted entries that has this key, and the next that has; or NULL.
const SoftEntry *topology_find(const PhysdWorld *world, uint64_t key);
const SoftEntry *topology_find_next(const PhysdWorld *world, const SoftEntry *entry);

// Replaces the edges and, for cells, the faces or, for a sheet, the folds. Sets `closed`.
void topology_derive(PhysdWorld *world, Soft *soft);

// Adds a cell, turned so that its volume is positive, which it returns.
float topology_add_cell(PhysdWorld *world, Soft *soft, uint32_t a, uint32_t b, uint32_t c, uint32_t d);

// Adds five cells that fill a cube, whose corner i is offset by bit 0 of i along x, 1 along y and 2 along z.
// Neighbouring cubes must differ in `odd`.
void topology_add_cube(PhysdWorld *world, Soft *soft, const uint32_t corners[8], bool odd);

// Scales the particles' shares to this sum.
void topology_scale_shares(Soft *soft, double total);

// Disjoint sets in an array that starts as 0, 1, 2 and so on. A set's root is its lowest member.
uint32_t sets_find(uint32_t *sets, uint32_t member);
bool sets_join(uint32_t *sets, uint32_t a, uint32_t b); // false if they were one already
uint32_t *sets_start(PhysdWorld *world, IndexArray *sets, uint32_t count);

// An array of `count` items, each `value`.
uint32_t *indices_fill(PhysdWorld *world, IndexArray *array, uint32_t count, uint32_t value);

#endif
