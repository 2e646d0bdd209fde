// A cage is the cubes of a grid that a mesh's closed parts reach or enclose, five cells to each. Parts that
// touch are one piece and share their cubes, which sews them together. Other pieces get particles of their
// own.
#include "physics/soft/cage.h"

#include "physics/base/error.h"
#include "physics/geometry/indexed_mesh.h"
#include "physics/soft/topology.h"
#include "physics/soft/voxels.h"

#define SKIN 0.15               // of a cell: the contact skin, and the least by which cells clear the mesh
#define SEWING_GRAIN 4.0        // cubes to a cell; parts that share one are under half a cell apart
#define SEWING_MARGIN 0.01      // of such a cube, so that parts which meet on its face share it
#define MAX_GRID_CUBES 2000000. // bounds the time and memory of one fill
#define MAX_GRID_SIDE 100000.   // cubes; finer ones along a side still fit the 21 bits of a key
#define CELLS_PER_CUBE 5

// What a cube of the grid holds, unless it is the number of its first cell.
#define UNSEEN NONE
#define OUTSIDE (NONE - 1)
#define REACHED (NONE - 2)

typedef struct Cage {
    PhysdWorld *world;
    Soft *soft;
    SoftShaping *shaping;
    const PhysdGeometrySource *source;
    IndexedMesh mesh;
    uint32_t *sets;   // by triangle: parts, and later pieces
    uint32_t *closed; // by triangle: 1 if its part is
    Extent extent;    // of the scaled mesh
    double volume;
    double cell;
    Point origin;     // of cube (0, 0, 0)
    VoxelRange whole; // with a layer of empty cubes around the mesh
    uint32_t *grid;
    uint32_t triangle; // being visited
    bool exposed;      // some visited cube was next to the outside
} Cage;

static Point scaled_vertex(const Cage *cage, uint32_t vertex) {
    Point p = cage->source->vertices[vertex];
    Vec3 size = cage->soft->def.size;
    return (Point){p.x * size.x, p.y * size.y, p.z * size.z};
}

static Point grid_vertex(const Cage *cage, uint32_t vertex) {
    return point_scale(point_sub(scaled_vertex(cage, vertex), cage->origin), 1.0 / cage->cell);
}

static void triangle_visit(Cage *cage, uint32_t triangle, double grain, double margin, VoxelVisitor *visit) {
    Point corners[3];
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] = point_scale(grid_vertex(cage, cage->mesh.indices[3 * triangle + i]), grain);
    }
    cage->triangle = triangle;
    voxels_of_triangle(corners, margin, visit, cage);
}

static uint32_t cube_index(const Cage *cage, const int32_t cube[3]) {
    return (uint32_t)(cube[0] + cage->whole.high[0] * (cube[1] + cage->whole.high[1] * cube[2]));
}

static void cube_at(const VoxelRange *range, uint32_t number, int32_t cube[3]) {
    for (int axis = 0; axis < 3; axis++) {
        uint32_t side = (uint32_t)(range->high[axis] - range->low[axis]);
        cube[axis] = range->low[axis] + (int32_t)(number % side);
        number /= side;
    }
}

static uint32_t range_count(const VoxelRange *range) {
    return (uint32_t)((range->high[0] - range->low[0]) * (range->high[1] - range->low[1]) *
                      (range->high[2] - range->low[2]));
}

// An edge is sound if the triangles around it pair up: two, or four where solids touch along it.
static bool edge_is_sound(const IndexedMesh *mesh, uint32_t edge) {
    bool odd = true;
    for (uint32_t next = mesh->rings[edge]; next != edge; next = mesh->rings[next]) {
        odd = !odd;
    }
    return !odd;
}

// Six times the volume that a triangle spans with a corner of the mesh's bounds.
static double triangle_volume(const Cage *cage, uint32_t triangle) {
    const uint32_t *corners = &cage->mesh.indices[(size_t)3 * triangle];
    Point a = point_sub(scaled_vertex(cage, corners[0]), cage->extent.min);
    Point b = point_sub(scaled_vertex(cage, corners[1]), cage->extent.min);
    Point c = point_sub(scaled_vertex(cage, corners[2]), cage->extent.min);
    return point_dot(point_cross(a, b), c);
}

// Sums the closed parts' volumes, and lists the carried faces, with parts that were inside out turned.
static void parts_measure(Cage *cage) {
    uint32_t count = cage->mesh.triangle_count;
    double *volumes = array_resize(cage->world, cage->shaping->sums, count);
    for (uint32_t i = 0; i < count; i++) {
        volumes[i] = 0.0;
        volumes[sets_find(cage->sets, i)] += triangle_volume(cage, i) / 6.0;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t part = sets_find(cage->sets, i);
        const uint32_t *corners = &cage->mesh.indices[(size_t)3 * i];
        cage->closed[i] = cage->closed[part] && volumes[part] != 0.0;
        bool turn = cage->closed[i] && volumes[part] < 0.0;
        *array_push(cage->world, cage->soft->carried_faces) =
            (SoftFace){{corners[0], corners[1 + turn], corners[2 - turn]}};
        cage->soft->facts.cage.open_parts += part == i && !cage->closed[i];
        cage->volume += part == i && cage->closed[i] ? fabs(volumes[i]) : 0.0;
    }
}

static bool parts_find(Cage *cage, PhysdError *error) {
    const IndexedMesh *mesh = &cage->mesh;
    cage->sets = sets_start(cage->world, &cage->shaping->sets, mesh->triangle_count);
    cage->closed = indices_fill(cage->world, &cage->shaping->marks, mesh->triangle_count, 1);
    cage->extent = EXTENT_EMPTY;
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        sets_join(cage->sets, edge / 3, mesh->rings[edge] / 3);
        cage->extent = extent_include(cage->extent, scaled_vertex(cage, mesh->indices[edge]));
    }
    uint32_t faults = 0;
    uint32_t first = 0;
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        // A ring is judged once, at its lowest edge, the only one that leads upward.
        if (mesh->rings[edge] >= edge && !edge_is_sound(mesh, edge)) {
            cage->closed[sets_find(cage->sets, edge / 3)] = 0;
            first = faults++ == 0 ? edge : first;
        }
    }
    parts_measure(cage);
    if (cage->volume == 0.0 && faults > 0) {
        return error_set(
            error, PHYSD_INVALID, "triangles",
            "enclose no volume: %u edges do not border two triangles, the first from vertex %u to %u", faults,
            mesh->indices[first], mesh->indices[edge_next(first)]);
    }
    return cage->volume > 0.0 || error_set(error, PHYSD_INVALID, "triangles", "enclose no volume");
}

// Centres a grid on the mesh. False if it would be too large.
static bool grid_place(Cage *cage, double cell) {
    double sides[3];
    for (int axis = 0; axis < 3; axis++) {
        double length = point_axis(cage->extent.max, axis) - point_axis(cage->extent.min, axis);
        sides[axis] = floor(length / cell + 2.0 * SKIN + 0.01) + 3.0;
        if (sides[axis] > MAX_GRID_SIDE) {
            return false;
        }
    }
    Point center = point_scale(point_add(cage->extent.min, cage->extent.max), 0.5);
    cage->cell = cell;
    cage->origin = point_add_scaled(center, (Point){sides[0], sides[1], sides[2]}, -0.5 * cell);
    cage->whole = (VoxelRange){.high = {(int32_t)sides[0], (int32_t)sides[1], (int32_t)sides[2]}};
    return sides[0] * sides[1] * sides[2] <= MAX_GRID_CUBES;
}

static void cube_reach(void *context, const int32_t cube[3]) {
    Cage *cage = context;
    cage->grid[cube_index(cage, cube)] = REACHED;
}

// Gives each unseen cube of the range the value of the nearest of those queued. Returns how many got one.
static uint32_t grid_flood(Cage *cage, const VoxelRange *range) {
    IndexArray *queue = &cage->shaping->queue;
    for (uint32_t next = 0; next < queue->count; next++) {
        uint32_t from = queue->items[next];
        for (int way = 0; way < 6; way++) {
            int32_t cube[3];
            int axis = way / 2;
            cube_at(&cage->whole, from, cube);
            cube[axis] += way % 2 == 0 ? 1 : -1;
            if (cube[axis] >= range->low[axis] && cube[axis] < range->high[axis] &&
                cage->grid[cube_index(cage, cube)] == UNSEEN) {
                cage->grid[cube_index(cage, cube)] = cage->grid[from];
                *array_push(cage->world, *queue) = cube_index(cage, cube);
            }
        }
    }
    return queue->count;
}

// Returns how many cubes of the range are not outside.
static uint32_t grid_flood_outside(Cage *cage, const VoxelRange *range) {
    cage->shaping->queue.count = 0;
    *array_push(cage->world, cage->shaping->queue) = cube_index(cage, range->low);
    cage->grid[cube_index(cage, range->low)] = OUTSIDE;
    return range_count(range) - grid_flood(cage, range);
}

// Fills all closed parts at once, to see whether this size of cell will do.
static bool grid_try(Cage *cage, double cell) {
    if (!grid_place(cage, cell)) {
        return false;
    }
    cage->grid = indices_fill(cage->world, &cage->shaping->grid, range_count(&cage->whole), UNSEEN);
    for (uint32_t i = 0; i < cage->mesh.triangle_count; i++) {
        if (cage->closed[i]) {
            triangle_visit(cage, i, 1.0, SKIN, cube_reach);
        }
    }
    return CELLS_PER_CUBE * grid_flood_outside(cage, &cage->whole) <= PHYSD_MAX_SOFT_CELLS;
}

// Searches the sizes of three digits, so that the one named is one that was tried.
static bool refuse_cell_size(Cage *cage, double cell, PhysdError *error) {
    double unit = 1e6;
    while (unit > 1e-9 && grid_try(cage, 100.0 * unit)) {
        unit /= 10.0;
    }
    uint32_t low = 100;
    uint32_t high = 1000;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(grid_try(cage, (float)(middle * unit)) ? &high : &low) = middle;
    }
    return error_set(
        error, PHYSD_LIMIT, "soft.cell_size",
        "%g would make more than %d cells, or too fine a grid; the smallest size that fits is %.3g", cell,
        PHYSD_MAX_SOFT_CELLS, high * unit);
}

static void cube_list(void *context, const int32_t cube[3]) {
    Cage *cage = context;
    uint64_t key = ((uint64_t)cube[0] << 21 | (uint64_t)cube[1]) << 21 | (uint64_t)cube[2];
    *array_push(cage->world, cage->shaping->entries) = (SoftEntry){.key = key, .item = cage->triangle};
}

// Joins the parts that touch into pieces. Then lists the closed triangles, sorted by piece, each with 1 for
// `detail` if it is the first of its part.
static void parts_sew(Cage *cage) {
    SoftShaping *shaping = cage->shaping;
    PhysdCageReport *report = &cage->soft->facts.cage;
    uint32_t parts = 0;
    for (uint32_t i = 0; i < cage->mesh.triangle_count; i++) {
        cage->closed[i] += cage->closed[i] && cage->sets[i] == i;
        parts += cage->closed[i] == 2;
    }
    shaping->entries.count = 0;
    for (uint32_t i = 0; i < cage->mesh.triangle_count && parts > 1; i++) {
        if (cage->closed[i]) {
            triangle_visit(cage, i, SEWING_GRAIN, SEWING_MARGIN, cube_list);
        }
    }
    array_sort(shaping->entries, compare_entries);
    for (uint32_t i = 1; i < shaping->entries.count; i++) {
        const SoftEntry *entry = &shaping->entries.items[i];
        report->seams += entry->key == entry[-1].key && sets_join(cage->sets, entry->item, entry[-1].item);
    }
    shaping->entries.count = 0;
    for (uint32_t i = 0; i < cage->mesh.triangle_count; i++) {
        if (cage->closed[i]) {
            *array_push(cage->world, shaping->entries) =
                (SoftEntry){sets_find(cage->sets, i), i, cage->closed[i] - 1};
        }
    }
    array_sort(shaping->entries, compare_entries);
}

static void cube_look_out(void *context, const int32_t cube[3]) {
    Cage *cage = context;
    for (int way = 0; way < 6; way++) {
        int32_t next[3] = {cube[0], cube[1], cube[2]};
        next[way / 2] += way % 2 == 0 ? 1 : -1;
        cage->exposed |= cage->grid[cube_index(cage, next)] == OUTSIDE;
    }
}

// `nodes` has a particle, or NONE, for the lowest corner of each cube.
static void cube_fill(Cage *cage, const int32_t cube[3], uint32_t first_particle) {
    Soft *soft = cage->soft;
    uint32_t corners[8];
    for (int i = 0; i < 8; i++) {
        int32_t at[3] = {cube[0] + (i & 1), cube[1] + (i >> 1 & 1), cube[2] + (i >> 2)};
        uint32_t *node = &cage->shaping->nodes.items[cube_index(cage, at)];
        if (*node == NONE || *node < first_particle) {
            *node = soft->particles.count;
            Point rest = point_add_scaled(cage->origin, (Point){at[0], at[1], at[2]}, cage->cell);
            *array_push(cage->world, soft->particles) = (SoftParticle){.rest = vec3_from(rest)};
        }
        corners[i] = *node;
    }
    cage->shaping->owners.items[cube_index(cage, cube)] = soft->cells.count;
    topology_add_cube(cage->world, soft, corners, (cube[0] + cube[1] + cube[2]) % 2 == 1);
}

// The barycentric weights of a point in a cell at rest. Returns the least.
static float cell_weigh(const Soft *soft, const SoftCell *cell, Vec3 point, SoftVertex *vertex) {
    Vec3 arms[4];
    for (int i = 0; i < 4; i++) {
        vertex->particles[i] = cell->element.particles[i];
        arms[i] = vec3_sub(soft->particles.items[vertex->particles[i]].rest, point);
    }
    float sum = 0.0f;
    for (int i = 0; i < 4; i++) {
        float volume = vec3_dot(vec3_cross(arms[(i + 1) % 4], arms[(i + 2) % 4]), arms[(i + 3) % 4]);
        vertex->weights[i] = i % 2 == 0 ? volume : -volume;
        sum += vertex->weights[i];
    }
    float least = 1.0f;
    for (int i = 0; i < 4; i++) {
        vertex->weights[i] /= sum;
        least = float_min(least, vertex->weights[i]);
    }
    return least;
}

// Has a vertex ride the cell, of those that own its cube, which it is deepest in.
static void vertex_bind(Cage *cage, uint32_t vertex) {
    Point at = grid_vertex(cage, vertex);
    int32_t cube[3];
    for (int axis = 0; axis < 3; axis++) {
        cube[axis] = (int32_t)double_clamp(point_axis(at, axis), 0.0, cage->whole.high[axis] - 1);
    }
    const SoftCell *cells = &cage->soft->cells.items[cage->shaping->owners.items[cube_index(cage, cube)]];
    Point near = scaled_vertex(cage, vertex);
    float best = 0.0f;
    for (int i = 0; i < CELLS_PER_CUBE; i++) {
        SoftVertex bound;
        float depth = cell_weigh(cage->soft, &cells[i], vec3_from(near), &bound);
        if (i == 0 || depth > best) {
            best = depth;
            cage->soft->carried_vertices.items[vertex] = bound;
        }
    }
}

static void piece_fill(Cage *cage, const SoftEntry *triangles, const SoftEntry *end, Extent extent) {
    VoxelRange range = voxels_around(extent, SKIN + 1.0);
    uint32_t first_particle = cage->soft->particles.count;
    int32_t cube[3];
    for (uint32_t i = 0; i < range_count(&range); i++) {
        cube_at(&range, i, cube);
        cage->grid[cube_index(cage, cube)] = UNSEEN;
    }
    for (const SoftEntry *triangle = triangles; triangle < end; triangle++) {
        triangle_visit(cage, triangle->item, 1.0, SKIN, cube_reach);
    }
    grid_flood_outside(cage, &range);
    for (uint32_t i = 0; i < range_count(&range); i++) {
        cube_at(&range, i, cube);
        if (cage->grid[cube_index(cage, cube)] != OUTSIDE) {
            cube_fill(cage, cube, first_particle);
        }
    }
    for (const SoftEntry *triangle = triangles; triangle < end; triangle++) {
        for (uint32_t i = 0; i < 3; i++) {
            vertex_bind(cage, cage->mesh.indices[3 * triangle->item + i]);
        }
    }
}

// A piece that is smaller than a cell, or buried in another, is only carried.
static void pieces_fill(Cage *cage) {
    const SoftEntry *first = cage->shaping->entries.items;
    const SoftEntry *last = first + cage->shaping->entries.count;
    PhysdCageReport *report = &cage->soft->facts.cage;
    for (const SoftEntry *entry = first; entry < last; entry++) {
        cage->exposed = false;
        triangle_visit(cage, entry->item, 1.0, SKIN, cube_look_out);
        cage->closed[entry->key] = cage->exposed || (entry->item != entry->key && cage->closed[entry->key]);
    }
    for (const SoftEntry *end = first; first < last && cage->soft->cells.count <= PHYSD_MAX_SOFT_CELLS;
         first = end) {
        Extent extent = EXTENT_EMPTY;
        uint32_t parts = 0;
        for (; end < last && end->key == first->key; end++) {
            parts += end->detail;
            for (uint32_t i = 0; i < 3; i++) {
                extent = extent_include(extent, grid_vertex(cage, cage->mesh.indices[3 * end->item + i]));
            }
        }
        if (cage->closed[first->key] && vec3_largest(vec3_from(point_sub(extent.max, extent.min))) >= 1.0f) {
            piece_fill(cage, first, end, extent);
            report->filled_parts += parts;
            report->pieces++;
        } else {
            report->stray_parts += parts;
        }
    }
}

// Vertices of what was not filled ride the nearest cells.
static void strays_bind(Cage *cage) {
    cage->grid = cage->shaping->owners.items;
    cage->shaping->queue.count = 0;
    for (uint32_t i = 0; i < range_count(&cage->whole); i++) {
        if (cage->grid[i] != UNSEEN) {
            *array_push(cage->world, cage->shaping->queue) = i;
        }
    }
    grid_flood(cage, &cage->whole);
    for (uint32_t i = 0; i < cage->source->vertex_count; i++) {
        if (cage->soft->carried_vertices.items[i].particles[0] == NONE) {
            vertex_bind(cage, i);
        }
    }
}

static bool cage_fill(Cage *cage, PhysdError *error) {
    Soft *soft = cage->soft;
    float longest = vec3_largest(vec3_from(point_sub(cage->extent.max, cage->extent.min)));
    float cell = soft->def.cell_size > 0.0f ? soft->def.cell_size : longest / (float)soft->def.resolution;
    if (!(longest >= PHYSD_MIN_SOFT_SIZE && point_within(cage->extent.min, PHYSD_MAX_SOFT_SIZE) &&
          point_within(cage->extent.max, PHYSD_MAX_SOFT_SIZE))) {
        return error_set(error, PHYSD_INVALID, "vertices",
                         "times the size must span at least %g m, and lie within %g m of the body's origin",
                         PHYSD_MIN_SOFT_SIZE, PHYSD_MAX_SOFT_SIZE);
    }
    if (!grid_try(cage, cell)) {
        return refuse_cell_size(cage, cell, error);
    }
    parts_sew(cage);
    indices_fill(cage->world, &cage->shaping->nodes, range_count(&cage->whole), NONE);
    indices_fill(cage->world, &cage->shaping->owners, range_count(&cage->whole), UNSEEN);
    for (uint32_t i = 0; i < cage->source->vertex_count; i++) {
        *array_push(cage->world, soft->carried_vertices) = (SoftVertex){.particles = {NONE}};
    }
    pieces_fill(cage);
    if (soft->cells.count == 0) {
        return error_set(error, PHYSD_INVALID, "soft.cell_size",
                         "%g is larger than every closed part of the mesh", cell);
    }
    if (soft->cells.count > PHYSD_MAX_SOFT_CELLS) {
        return error_set(error, PHYSD_LIMIT, "soft.cell_size",
                         "%g would give the mesh's separate pieces more than %d cells; use a larger size",
                         cell, PHYSD_MAX_SOFT_CELLS);
    }
    strays_bind(cage);
    topology_scale_shares(soft, cage->volume);
    topology_derive(cage->world, soft);
    soft->facts.spacing = soft->facts.cage.cell_size = cell;
    soft->facts.radius = (float)SKIN * cell;
    return true;
}

bool cage_build(PhysdWorld *world, Soft *soft, const PhysdGeometrySource *source, PhysdError *error) {
    Cage cage = {.world = world, .soft = soft, .shaping = &world->scratch.soft.shaping, .source = source};
    bool built = indexed_mesh_build(&cage.mesh, source, CLEAN_SOLID)
                     ? parts_find(&cage, error) && cage_fill(&cage, error)
                     : error_set(error, PHYSD_LIMIT, "triangles", "are too many for the memory that is left");
    indexed_mesh_free(&cage.mesh);
    return built;
}
