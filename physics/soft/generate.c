// The generators of boxes, spheres, balloons and cloths. Each fills its size, skin included.
#include "physics/base/error.h"
#include "physics/soft/cage.h"
#include "physics/soft/topology.h"

// As shares of the spacing. A solid's skin takes from its section, so it is thin; a sheet has no other depth.
#define SOLID_SKIN 0.03f
#define SHEET_SKIN 0.15f

#define MAX_SPHERE_RESOLUTION 21 // the last within PHYSD_MAX_SOFT_CELLS when all sides are equal

typedef struct Lattice {
    uint32_t steps[3]; // between particles, along each axis
    Vec3 half;         // to the outer particles
} Lattice;

// A side has steps in proportion to its length, and a whole number of times `multiple`.
static Lattice lattice_of(Soft *soft, Vec3 size, uint32_t multiple, float skin) {
    Lattice lattice = {0};
    float longest = vec3_largest(size);
    float finest = longest;
    for (int axis = 0; axis < 3; axis++) {
        float side = vec3_axis(size, axis);
        if (side > 0.0f) {
            uint32_t steps = (uint32_t)((float)(soft->def.resolution - 1) * side / longest + 0.5f);
            lattice.steps[axis] = steps > 0 ? (steps + multiple - 1) / multiple * multiple : multiple;
            finest = float_min(finest, side / (float)lattice.steps[axis]);
        }
    }
    soft->facts.spacing = longest / (float)(soft->def.resolution - 1);
    soft->facts.radius = skin * finest;
    lattice.half = vec3_sub(vec3_scale(size, 0.5f), vec3_splat(soft->facts.radius));
    return lattice;
}

// From -1 to 1.
static float lattice_share(const Lattice *lattice, int axis, uint32_t step) {
    float steps = (float)lattice->steps[axis];
    return steps > 0.0f ? (2.0f * (float)step - steps) / steps : 0.0f;
}

static uint32_t lattice_index(const Lattice *lattice, uint32_t x, uint32_t y, uint32_t z) {
    return x + (lattice->steps[0] + 1) * (y + (lattice->steps[1] + 1) * z);
}

// With `round`, each cubic shell of the lattice becomes a sphere.
static void lattice_place(PhysdWorld *world, Soft *soft, const Lattice *lattice, bool round) {
    for (uint32_t z = 0; z <= lattice->steps[2]; z++) {
        for (uint32_t y = 0; y <= lattice->steps[1]; y++) {
            for (uint32_t x = 0; x <= lattice->steps[0]; x++) {
                Vec3 unit = {lattice_share(lattice, 0, x), lattice_share(lattice, 1, y),
                             lattice_share(lattice, 2, z)};
                if (round && !vec3_is_zero(unit)) {
                    unit = vec3_scale(unit, vec3_largest(vec3_abs(unit)) / vec3_length(unit));
                }
                Vec3 rest =
                    vec3_add(vec3_mul(unit, lattice->half), vec3_splat(0.0f)); // clears negative zeros
                *array_push(world, soft->particles) = (SoftParticle){.rest = rest};
            }
        }
    }
}

// Six cells about the diagonal that starts at corner `inner` (Kuhn's subdivision). With that corner toward
// the centre, no cell has all of its corners on the sphere, where it would be flat.
static void add_round_cube(PhysdWorld *world, Soft *soft, const uint32_t corners[8], uint32_t inner) {
    static const uint8_t paths[6][2] = {{1, 3}, {1, 5}, {2, 3}, {2, 6}, {4, 5}, {4, 6}};
    float volume = 0.0f;
    for (int i = 0; i < 6; i++) {
        volume += topology_add_cell(world, soft, corners[inner], corners[inner ^ paths[i][0]],
                                    corners[inner ^ paths[i][1]], corners[inner ^ 7]);
    }
    for (int i = 0; i < 8; i++) {
        soft->particles.items[corners[i]].share += volume;
    }
}

static void lattice_fill(PhysdWorld *world, Soft *soft, const Lattice *lattice, bool round) {
    const uint32_t *steps = lattice->steps;
    for (uint32_t cube = 0; cube < steps[0] * steps[1] * steps[2]; cube++) {
        uint32_t x = cube % steps[0];
        uint32_t y = cube / steps[0] % steps[1];
        uint32_t z = cube / steps[0] / steps[1];
        uint32_t corners[8];
        for (uint32_t i = 0; i < 8; i++) {
            corners[i] = lattice_index(lattice, x + (i & 1), y + (i >> 1 & 1), z + (i >> 2));
        }
        if (round) {
            add_round_cube(world, soft, corners,
                           (2 * x < steps[0]) + 2U * (2 * y < steps[1]) + 4U * (2 * z < steps[2]));
        } else {
            topology_add_cube(world, soft, corners, (x + y + z) % 2 == 1);
        }
    }
}

static double box_volume(Vec3 size) {
    return (double)size.x * size.y * size.z;
}

static bool generate_solid(PhysdWorld *world, Soft *soft, bool round, PhysdError *error) {
    Lattice lattice = lattice_of(soft, soft->def.size, round ? 2 : 1, SOLID_SKIN);
    uint32_t cubes = lattice.steps[0] * lattice.steps[1] * lattice.steps[2];
    if (round && 6 * cubes > PHYSD_MAX_SOFT_CELLS) {
        return error_set(
            error, PHYSD_LIMIT, "soft.resolution",
            "would fill this sphere with %u cells, and a body holds at most %d; resolution %d fits",
            6 * cubes, PHYSD_MAX_SOFT_CELLS, MAX_SPHERE_RESOLUTION);
    }
    lattice_place(world, soft, &lattice, round);
    lattice_fill(world, soft, &lattice, round);
    topology_scale_shares(soft, box_volume(soft->def.size) * (round ? PI / 6.0 : 1.0));
    return true;
}

static void add_face(PhysdWorld *world, Soft *soft, uint32_t a, uint32_t b, uint32_t c) {
    *array_push(world, soft->faces) = (SoftFace){{a, b, c}};
}

static void generate_cloth(PhysdWorld *world, Soft *soft) {
    Vec3 size = soft->def.size;
    Lattice lattice = lattice_of(soft, vec3(size.x, 0.0f, size.z), 1, SHEET_SKIN);
    lattice_place(world, soft, &lattice, false);
    for (uint32_t z = 0; z < lattice.steps[2]; z++) {
        for (uint32_t x = 0; x < lattice.steps[0]; x++) {
            uint32_t ring[4] = {lattice_index(&lattice, x, 0, z), lattice_index(&lattice, x, 0, z + 1),
                                lattice_index(&lattice, x + 1, 0, z + 1),
                                lattice_index(&lattice, x + 1, 0, z)};
            uint32_t first = (x + z) % 2; // diagonals alternate, so that the sheet has no bias
            add_face(world, soft, ring[first], ring[first + 1], ring[first + 2]);
            add_face(world, soft, ring[first], ring[first + 2], ring[(first + 3) % 4]);
            for (int i = 0; i < 4; i++) {
                soft->particles.items[ring[i]].share += 1.0f;
            }
        }
    }
    topology_scale_shares(soft, (double)size.x * size.z);
}

#define GOLDEN 1.618034f
#define WEIGHT_BITS 5 // of each of the icosahedron's corners in a balloon particle's key

static const Vec3 icosahedron_corners[12] = {
    {-1, GOLDEN, 0},  {1, GOLDEN, 0},  {-1, -GOLDEN, 0}, {1, -GOLDEN, 0}, {0, -1, GOLDEN},  {0, 1, GOLDEN},
    {0, -1, -GOLDEN}, {0, 1, -GOLDEN}, {GOLDEN, 0, -1},  {GOLDEN, 0, 1},  {-GOLDEN, 0, -1}, {-GOLDEN, 0, 1}};
static const uint8_t icosahedron_faces[20][3] = {{0, 11, 5}, {0, 5, 1},  {0, 1, 7},   {0, 7, 10}, {0, 10, 11},
                                                 {1, 5, 9},  {5, 11, 4}, {11, 10, 2}, {10, 7, 6}, {7, 1, 8},
                                                 {3, 9, 4},  {3, 4, 2},  {3, 2, 6},   {3, 6, 8},  {3, 8, 9},
                                                 {4, 9, 5},  {2, 4, 11}, {6, 2, 10},  {8, 6, 7},  {9, 8, 1}};

// Lists a face by its corners, each as whole weights on the second and third corner of an icosahedron's face.
static void list_balloon_face(PhysdWorld *world, Soft *soft, const uint8_t *face, uint32_t steps,
                              const uint32_t weights[3][2]) {
    for (uint32_t i = 0; i < 3; i++) {
        uint64_t second = weights[i][0];
        uint64_t third = weights[i][1];
        uint64_t key = (steps - second - third) << WEIGHT_BITS * face[0] | second << WEIGHT_BITS * face[1] |
                       third << WEIGHT_BITS * face[2];
        *array_push(world, world->scratch.soft.shaping.entries) = (SoftEntry){key, soft->faces.count, i};
    }
    add_face(world, soft, 0, 0, 0);
}

static Vec3 balloon_direction(uint64_t key) {
    Vec3 sum = {0};
    for (int i = 0; i < 12; i++) {
        sum = vec3_add_scaled(sum, icosahedron_corners[i],
                              (float)(key >> WEIGHT_BITS * i & ((1 << WEIGHT_BITS) - 1)));
    }
    return vec3_scale(sum, 1.0f / vec3_length(sum));
}

// A geodesic sphere.
static void generate_balloon(PhysdWorld *world, Soft *soft) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    uint32_t steps = (2 * soft->def.resolution + 1) / 3;
    shaping->entries.count = 0;
    for (int face = 0; face < 20; face++) {
        const uint8_t *corners = icosahedron_faces[face];
        for (uint32_t i = 0; i < steps; i++) {
            for (uint32_t j = 0; i + j < steps; j++) {
                list_balloon_face(world, soft, corners, steps,
                                  (const uint32_t[3][2]){{i, j}, {i + 1, j}, {i, j + 1}});
                if (i + j + 1 < steps) {
                    list_balloon_face(world, soft, corners, steps,
                                      (const uint32_t[3][2]){{i + 1, j}, {i + 1, j + 1}, {i, j + 1}});
                }
            }
        }
    }
    const float edge_per_diameter = 0.6f; // of an icosahedron, once its faces are blown out to the sphere
    soft->facts.spacing = edge_per_diameter * vec3_largest(soft->def.size) / (float)steps;
    soft->facts.radius = SHEET_SKIN * edge_per_diameter * vec3_smallest(soft->def.size) / (float)steps;
    Vec3 half = vec3_sub(vec3_scale(soft->def.size, 0.5f), vec3_splat(soft->facts.radius));
    array_sort(shaping->entries, compare_entries);
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        const SoftEntry *entry = &shaping->entries.items[i];
        if (i == 0 || entry->key != entry[-1].key) {
            *array_push(world, soft->particles) =
                (SoftParticle){.rest = vec3_mul(balloon_direction(entry->key), half), .share = 1.0f};
        }
        soft->faces.items[entry->item].corners[entry->detail] = soft->particles.count - 1;
    }
    topology_scale_shares(soft, box_volume(soft->def.size) * PI / 6.0);
}

bool soft_generate(PhysdWorld *world, Soft *soft, const PhysdCollider *collider, PhysdError *error) {
    PhysdSoftShape shape = soft->def.shape;
    if (shape == PHYSD_SOFT_MESH) {
        return cage_generate(world, soft, collider, error);
    }
    if (shape == PHYSD_SOFT_CLOTH) {
        generate_cloth(world, soft);
    } else if (shape == PHYSD_SOFT_BALLOON) {
        generate_balloon(world, soft);
    } else if (!generate_solid(world, soft, shape == PHYSD_SOFT_SPHERE, error)) {
        return false;
    }
    topology_derive(world, soft);
    return true;
}
