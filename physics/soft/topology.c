// Edges, boundary faces and folds, found by sorting the sides of a body's parts.
#include "physics/soft/topology.h"

#define KEY_BITS 21 // of each particle in a face's key; torn to single cells, a body has fewer than 2^18

// The face of a cell that leaves out each corner, counter-clockwise from outside.
static const uint8_t cell_faces[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

int compare_entries(const void *a, const void *b) {
    const SoftEntry *left = a;
    const SoftEntry *right = b;
    if (left->key != right->key) {
        return compare_numbers(left->key, right->key);
    }
    return compare_numbers((uint64_t)left->item << 32 | left->detail,
                           (uint64_t)right->item << 32 | right->detail);
}

static SoftFace cell_face(const uint32_t *corners, uint32_t without) {
    const uint8_t *face = cell_faces[without];
    return (SoftFace){{corners[face[0]], corners[face[1]], corners[face[2]]}};
}

static uint64_t face_key(SoftFace face) {
    uint64_t pair = edge_key(face.corners[0], face.corners[1]);
    uint64_t low = pair >> 32;
    uint64_t high = (uint32_t)pair;
    uint64_t third = face.corners[2];
    uint64_t least = third < low ? third : low;
    uint64_t most = third > high ? third : high;
    return (least << KEY_BITS | (low + high + third - least - most)) << KEY_BITS | most;
}

void topology_list_sides(PhysdWorld *world, const Soft *soft) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    uint32_t corner_count = soft_part_corners(soft);
    SoftEntry *entry = array_resize(world, shaping->entries, (uint64_t)soft_part_count(soft) * corner_count);
    for (uint32_t part = 0; part < soft_part_count(soft); part++) {
        const uint32_t *corners = soft_part(soft, part);
        for (uint32_t i = 0; i < corner_count; i++) {
            uint64_t key = corner_count == 4 ? face_key(cell_face(corners, i))
                                             : edge_key(corners[(i + 1) % 3], corners[(i + 2) % 3]);
            *entry++ = (SoftEntry){key, part, i};
        }
    }
    array_sort(shaping->entries, compare_entries);
}

void topology_index_by_edge(PhysdWorld *world, const RawArray *elements, size_t size) {
    SoftEntry *entries = array_resize(world, world->scratch.soft.shaping.entries, elements->count);
    for (uint32_t i = 0; i < elements->count; i++) {
        const SoftElement *element = (const void *)((const char *)elements->items + size * i);
        entries[i] = (SoftEntry){.key = edge_key(element->particles[0], element->particles[1]), .item = i};
    }
    array_sort(world->scratch.soft.shaping.entries, compare_entries);
}

const SoftEntry *topology_find(const PhysdWorld *world, uint64_t key) {
    const SoftShaping *shaping = &world->scratch.soft.shaping;
    uint32_t low = 0;
    for (uint32_t high = shaping->entries.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (shaping->entries.items[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < shaping->entries.count && shaping->entries.items[low].key == key
               ? &shaping->entries.items[low]
               : NULL;
}

const SoftEntry *topology_find_next(const PhysdWorld *world, const SoftEntry *entry) {
    const SoftShaping *shaping = &world->scratch.soft.shaping;
    return entry + 1 < shaping->entries.items + shaping->entries.count && entry[1].key == entry->key
               ? entry + 1
               : NULL;
}

static void derive_edges(PhysdWorld *world, Soft *soft) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    shaping->entries.count = soft->edges.count = 0;
    for (uint32_t part = 0; part < soft_part_count(soft); part++) {
        const uint32_t *corners = soft_part(soft, part);
        for (uint32_t i = 1; i < soft_part_corners(soft); i++) {
            for (uint32_t j = 0; j < i; j++) {
                *array_push(world, shaping->entries) = (SoftEntry){.key = edge_key(corners[i], corners[j])};
            }
        }
    }
    array_sort(shaping->entries, compare_keys);
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        uint64_t key = shaping->entries.items[i].key;
        if (i == 0 || key != shaping->entries.items[i - 1].key) {
            uint32_t end = (uint32_t)key;
            *array_push(world, soft->edges) =
                (SoftEdge){.element.particles = {(uint32_t)(key >> 32), end, end, end}};
        }
    }
}

static void add_fold(PhysdWorld *world, Soft *soft, const SoftEntry *side, const SoftEntry *other) {
    const uint32_t *corners = soft_part(soft, side->item);
    *array_push(world, soft->folds) =
        (SoftFold){.element.particles = {corners[(side->detail + 1) % 3], corners[(side->detail + 2) % 3],
                                         corners[side->detail], soft_part(soft, other->item)[other->detail]}};
}

void topology_derive(PhysdWorld *world, Soft *soft) {
    derive_edges(world, soft);
    topology_list_sides(world, soft);
    const SoftEntry *side = world->scratch.soft.shaping.entries.items;
    const SoftEntry *end = side + world->scratch.soft.shaping.entries.count;
    bool solid = soft->cells.count > 0;
    soft->folds.count = 0;
    soft->faces.count = solid ? 0 : soft->faces.count;
    soft->facts.closed = 1;
    while (side < end) {
        bool shared = side + 1 < end && side[1].key == side->key;
        if (shared && !solid) {
            add_fold(world, soft, side, side + 1);
        } else if (!shared && solid) {
            *array_push(world, soft->faces) = cell_face(soft_part(soft, side->item), side->detail);
        } else if (!shared) {
            soft->facts.closed = 0;
        }
        side += shared ? 2 : 1;
    }
}

float topology_add_cell(PhysdWorld *world, Soft *soft, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const SoftParticle *particles = soft->particles.items;
    Vec3 base = vec3_cross(vec3_sub(particles[b].rest, particles[a].rest),
                           vec3_sub(particles[c].rest, particles[a].rest));
    float volume = vec3_dot(base, vec3_sub(particles[d].rest, particles[a].rest)) / 6.0f;
    *array_push(world, soft->cells) =
        (SoftCell){.element.particles = {a, b, volume > 0.0f ? c : d, volume > 0.0f ? d : c}};
    return fabsf(volume);
}

void topology_add_cube(PhysdWorld *world, Soft *soft, const uint32_t corners[8], bool odd) {
    static const uint8_t cells[5][4] = {{1, 2, 4, 7}, {0, 1, 2, 4}, {3, 1, 2, 7}, {5, 1, 4, 7}, {6, 2, 4, 7}};
    for (int i = 0; i < 5; i++) {
        topology_add_cell(world, soft, corners[cells[i][0] ^ odd], corners[cells[i][1] ^ odd],
                          corners[cells[i][2] ^ odd], corners[cells[i][3] ^ odd]);
    }
    for (int i = 0; i < 8; i++) {
        soft->particles.items[corners[i]].share += 1.0f;
    }
}

void topology_scale_shares(Soft *soft, double total) {
    double sum = 0.0;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        sum += soft->particles.items[i].share;
    }
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        soft->particles.items[i].share = (float)(soft->particles.items[i].share * (total / sum));
    }
}

uint32_t sets_find(uint32_t *sets, uint32_t member) {
    while (sets[member] != member) {
        sets[member] = sets[sets[member]];
        member = sets[member];
    }
    return member;
}

bool sets_join(uint32_t *sets, uint32_t a, uint32_t b) {
    a = sets_find(sets, a);
    b = sets_find(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
    return a != b;
}

uint32_t *sets_start(PhysdWorld *world, IndexArray *sets, uint32_t count) {
    uint32_t *items = array_resize(world, *sets, count);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = i;
    }
    return items;
}

uint32_t *indices_fill(PhysdWorld *world, IndexArray *array, uint32_t count, uint32_t value) {
    uint32_t *items = array_resize(world, *array, count);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = value;
    }
    return items;
}
