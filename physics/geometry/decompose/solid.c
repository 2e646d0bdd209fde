// Orienting a mesh, sorting its components into solids, cavities and sheets, and summing their moments.
#include "physics/geometry/decompose/solid.h"

#include "physics/geometry/geometry.h"
#include "physics/geometry/indexed_mesh.h"

#include <stdlib.h>

#define NO_COMPONENT (SHEET_GROUP - 1)

// Open components still count as a solid if at most this share of the lines through them find a hole.
#define MAX_LEAKAGE 0.04

// A closed component whose volume is under this fraction of area^1.5 is a sheet with two faces.
#define SHEET_VOLUME_RATIO 1e-6

// As a fraction of the mesh's longest side.
#define SHEET_THICKNESS 0.01

// Components that face inward are tested for being cavities up to this many times; the rest are turned.
#define MAX_CAVITY_TESTS 64

typedef struct Component {
    double volume, area; // the volume is negative when it faces inward
    bool turn;
    uint32_t group;
} Component;

typedef struct Reader {
    Solid *solid;
    IndexedMesh mesh;
    uint32_t *queue;
    uint8_t *flipped; // by triangle
    Component *components;
    uint32_t component_count;
    bool tangled; // some edge has more than two triangles
} Reader;

static bool mesh_is_open(const IndexedMesh *mesh) {
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        if (mesh->rings[edge] == edge) {
            return true;
        }
    }
    return false;
}

// Closed shapes that merely touch stay apart unless they are welded, so welding is the second choice.
static bool mesh_read(IndexedMesh *mesh, const PhysdGeometrySource *source) {
    if (!indexed_mesh_build(mesh, source, CLEAN_UNWELDED)) {
        return false;
    }
    if (!mesh_is_open(mesh)) {
        return true;
    }
    indexed_mesh_free(mesh);
    return indexed_mesh_build(mesh, source, CLEAN_SOLID);
}

static void shard_flip(Reader *reader, uint32_t index) {
    Shard *shard = &reader->solid->shards[index];
    Point first = shard->corners[0];
    shard->corners[0] = shard->corners[1];
    shard->corners[1] = first;
    shard->normal = point_scale(shard->normal, -1.0);
    reader->flipped[index] ^= 1;
}

// Makes the triangles that are joined in pairs to `seed` face one way: the way that most of their area did.
static void patch_orient(Reader *reader, uint32_t seed) {
    const IndexedMesh *mesh = &reader->mesh;
    Shard *shards = reader->solid->shards;
    uint32_t count = 1;
    double agreeing_area = 0.0;
    reader->queue[0] = seed;
    shards[seed].group = NO_COMPONENT;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = reader->queue[i];
        agreeing_area += reader->flipped[triangle] ? -shards[triangle].weight : shards[triangle].weight;
        for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
            uint32_t other = mesh->rings[edge];
            reader->tangled |= mesh->rings[other] != edge;
            if (mesh->rings[other] == edge && shards[other / 3].group != NO_COMPONENT) {
                shards[other / 3].group = NO_COMPONENT;
                reader->queue[count++] = other / 3;
                // Neighbours that agree run along their edge in opposite directions.
                if ((mesh->indices[edge] == mesh->indices[other]) != reader->flipped[triangle]) {
                    shard_flip(reader, other / 3);
                }
            }
        }
    }
    for (uint32_t i = 0; agreeing_area < 0.0 && i < count; i++) {
        shard_flip(reader, reader->queue[i]);
    }
}

// Numbers the triangles that are connected to `seed`. Open components all share number 0, since T-junctions
// can leave the sides of one solid unconnected.
static void component_gather(Reader *reader, uint32_t seed) {
    Shard *shards = reader->solid->shards;
    uint32_t count = 1, number = reader->component_count;
    bool open = false;
    reader->queue[0] = seed;
    shards[seed].group = number;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t edge = 3 * reader->queue[i]; edge < 3 * reader->queue[i] + 3; edge++) {
            uint32_t other = reader->mesh.rings[edge];
            open |= other == edge;
            if (shards[other / 3].group == NO_COMPONENT) {
                shards[other / 3].group = number;
                reader->queue[count++] = other / 3;
            }
        }
    }
    number = open ? 0 : reader->component_count++;
    Point origin = open ? extent_center(reader->mesh.extent) : shards[seed].corners[0];
    for (uint32_t i = 0; i < count; i++) {
        Shard *shard = &shards[reader->queue[i]];
        shard->group = number;
        reader->components[number].area += shard->weight;
        reader->components[number].volume +=
            shard->weight * point_dot(shard->normal, point_sub(shard->corners[0], origin)) / 3.0;
    }
}

// True if its furthest corners along each axis are all inside solids that face outward.
static bool component_is_cavity(Reader *reader, uint32_t number, double outward) {
    Solid *solid = reader->solid;
    for (int side = 0; side < 6; side++) {
        Point furthest = {0};
        double reach = -INFINITY;
        for (uint32_t i = 0; i < 3 * solid->count; i++) {
            Point corner = solid->shards[i / 3].corners[i % 3];
            double along = point_axis(corner, side / 2) * (side % 2 ? 1.0 : -1.0);
            if (solid->shards[i / 3].group == number && along > reach) {
                reach = along;
                furthest = corner;
            }
        }
        int winding = 0;
        for (uint32_t i = probe_line(&solid->probe, furthest); i-- > 0;) {
            Crossing crossing = solid->probe.crossings[i];
            const Component *other = &reader->components[solid->shards[crossing.shard].group];
            bool counts = other->group != SHEET_GROUP && other->volume * outward > 0.0;
            winding += counts && crossing.along > 0.0 ? crossing.sign : 0;
        }
        if (winding == 0) {
            return false;
        }
    }
    return true;
}

// Marks the sheets. Returns 1 if most of the volume faces outward, or else -1.
static double sheets_find(Reader *reader) {
    double total = 0.0;
    for (uint32_t i = 0; i < reader->component_count; i++) {
        Component *component = &reader->components[i];
        if (fabs(component->volume) <= SHEET_VOLUME_RATIO * component->area * sqrt(component->area) ||
            (i == 0 && probe_leakage(&reader->solid->probe, 0) > MAX_LEAKAGE)) {
            component->group = SHEET_GROUP;
        } else {
            total += component->volume;
        }
    }
    return total < 0.0 ? -1.0 : 1.0;
}

static void groups_assign(Reader *reader) {
    Solid *solid = reader->solid;
    double outward = sheets_find(reader);
    uint32_t tests = 0;
    bool hollow = false;
    for (uint32_t i = 0; i < reader->component_count; i++) {
        Component *component = &reader->components[i];
        if (component->group != SHEET_GROUP) {
            bool cavity = component->volume * outward < 0.0 && tests++ < MAX_CAVITY_TESTS &&
                          component_is_cavity(reader, i, outward);
            component->turn = (component->volume < 0.0) != cavity;
            component->group = solid->group_count++;
            hollow |= cavity;
        }
    }
    reader->tangled |= solid->group_count > 1;
    bool as_one = hollow || solid->group_count > MAX_GROUPS;
    solid->group_count = as_one ? 1 : solid->group_count;
    for (uint32_t i = 0; i < solid->count; i++) {
        const Component *component = &reader->components[solid->shards[i].group];
        solid->shards[i].group = as_one && component->group != SHEET_GROUP ? 0 : component->group;
        if (component->turn) {
            shard_flip(reader, i);
        }
    }
}

static void moments_sum(Reader *reader) {
    Solid *solid = reader->solid;
    double thickness = double_max(SHEET_THICKNESS * extent_longest(reader->mesh.extent), PHYSD_MIN_SIZE);
    MomentSum sum = {.origin = extent_center(reader->mesh.extent)};
    for (uint32_t i = 0; i < solid->count; i++) {
        const Shard *shard = &solid->shards[i];
        if (shard->group != SHEET_GROUP) {
            moment_sum_add_face(&sum, shard->corners[0], shard->corners[1], shard->corners[2]);
            continue;
        }
        Moments plate = moments_of_simplex(shard->weight * thickness, shard->corners, 3);
        moment_sum_add(&sum, &plate);
        solid->sheet_thickness = thickness;
    }
    solid->moments = moment_sum_result(&sum);
    if (reader->tangled && solid->group_count > 0) {
        probe_subtract_overlap(&solid->probe, SHEET_GROUP, &sum);
        solid->moments = sum.weight > 0.0 ? moment_sum_result(&sum) : solid->moments;
    }
}

static bool solid_read(Reader *reader, PhysdGeometryReport *report) {
    Solid *solid = reader->solid;
    uint32_t count = solid->count = reader->mesh.triangle_count;
    solid->shards = calloc(count, sizeof(Shard));
    reader->queue = malloc(count * sizeof(uint32_t));
    reader->flipped = calloc(count, 1);
    reader->components = calloc(count + 1, sizeof(Component));
    if (!solid->shards || !reader->queue || !reader->flipped || !reader->components) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        Shard *shard = &solid->shards[i];
        indexed_mesh_corners(&reader->mesh, i, shard->corners);
        Point cross = triangle_cross(shard->corners[0], shard->corners[1], shard->corners[2]);
        shard->normal = point_unit(cross);
        shard->weight = 0.5 * point_length(cross);
    }
    if (!probe_start(&solid->probe, solid->shards, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (solid->shards[i].group != NO_COMPONENT) {
            patch_orient(reader, i);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (solid->shards[i].group == NO_COMPONENT) {
            component_gather(reader, i);
        }
    }
    groups_assign(reader);
    moments_sum(reader);
    for (uint32_t i = 0; i < count; i++) {
        report->flipped_triangles += reader->flipped[i] && solid->shards[i].group != SHEET_GROUP;
    }
    report->shell_thickness = solid->sheet_thickness;
    return true;
}

bool solid_build(Solid *solid, const PhysdGeometrySource *source, PhysdGeometryReport *report,
                 PhysdError *error) {
    *solid = (Solid){0};
    Reader reader = {.solid = solid, .component_count = 1};
    bool built = (mesh_read(&reader.mesh, source) || geometry_out_of_memory(error)) &&
                 indexed_mesh_accept(&reader.mesh, report, error) &&
                 (solid_read(&reader, report) || geometry_out_of_memory(error));
    indexed_mesh_free(&reader.mesh);
    free(reader.queue);
    free(reader.flipped);
    free(reader.components);
    return built;
}

void solid_free(Solid *solid) {
    probe_free(&solid->probe);
    free(solid->shards);
}
