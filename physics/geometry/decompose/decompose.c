// Cutting the hollowest cell with a plane until none is hollow, then rejoining cells that are convex
// together. A cell's matter is never meshed: its hull is that of its shards and of its corners that lie in
// the solid.
#include "physics/geometry/decompose/decompose.h"

#include "physics/base/error.h"
#include "physics/geometry/decompose/cut.h"
#include "physics/geometry/decompose/solid.h"
#include "physics/geometry/hull.h"

#include <stdlib.h>
#include <string.h>

// A hollow may be filled when it is shallower than a fraction of its solid's diagonal: the first, or as
// little as the second where that is needed to stay under the third fraction of its thinnest side.
#define LOOSEST_TOLERANCE 0.01
#define TIGHTEST_TOLERANCE 0.0025
#define TOLERANCE_OF_THINNEST_SIDE 0.05

// A corner lies in a cut when it is within this fraction of the tolerance.
#define SLACK_OF_TOLERANCE 0.01

// Cells are joined when their common hull is larger than the two by at most this fraction of the smaller.
#define JOIN_GROWTH 0.005

// Cutting stops after visiting this many shards, which takes a few seconds. A probe passes shards faster.
#define MAX_WORK 6000000
#define PROBE_SHARDS_PER_WORK 128

// Three cuts meet in a point only if their normals span more volume than this.
#define MIN_CORNER_SPREAD 1e-6

// With more pieces than this, each is simpler, to keep collision quick.
#define FEW_PIECES 4
#define PIECE_VERTICES 64

// Simplified pieces fall short of the mesh's volume, but not by this factor.
#define MAX_VOLUME_OVER_PIECES 1.1

typedef struct Cell {
    Skin skin;
    uint32_t group;
    double tolerance; // m
    Point corners[MAX_CORNERS];
    uint32_t corner_count;
    Polytope hull; // all zero if the cell holds no volume
    double volume; // of the hull
    Hollow hollow;
    bool uncuttable;
} Cell;

typedef struct Decomposer {
    Solid solid;
    Cell cells[PHYSD_MAX_PIECES];
    uint32_t count;
    uint64_t work;
} Decomposer;

static void cell_free(Cell *cell) {
    free(cell->skin.shards);
    cell->skin.shards = NULL;
    polytope_free(&cell->hull);
}

static bool cell_measure(Cell *cell) {
    HullStatus status =
        skin_wrap(&cell->skin, cell->corners, cell->corner_count, PHYSD_MAX_HULL_VERTICES, &cell->hull);
    if (status != HULL_BUILT) {
        return status == HULL_FLAT;
    }
    cell->volume = polytope_moments(&cell->hull).weight;
    return skin_measure(&cell->skin, &cell->hull, &cell->hollow);
}

static double tolerance_for(Extent extent) {
    Point size = extent_size(extent);
    double thinnest = double_min(size.x, double_min(size.y, size.z));
    return double_clamp(TOLERANCE_OF_THINNEST_SIDE * thinnest, TIGHTEST_TOLERANCE * point_length(size),
                        LOOSEST_TOLERANCE * point_length(size));
}

static bool cell_start(Decomposer *decomposer, uint32_t group) {
    const Solid *solid = &decomposer->solid;
    Cell *cell = &decomposer->cells[decomposer->count++];
    uint32_t count = 0;
    for (uint32_t i = 0; i < solid->count; i++) {
        count += solid->shards[i].group == group;
    }
    cell->group = group;
    cell->skin.shards = malloc((count + 1) * sizeof(Shard));
    if (cell->skin.shards == NULL) {
        return false;
    }
    Extent extent = EXTENT_EMPTY;
    for (uint32_t i = 0; i < solid->count; i++) {
        const Shard *shard = &solid->shards[i];
        if (shard->group == group) {
            cell->skin.shards[cell->skin.count++] = *shard;
            extent = extent_union(extent, extent_of(shard->corners, 3));
        }
    }
    cell->skin.thickness = group == SHEET_GROUP ? solid->sheet_thickness : 0.0;
    cell->tolerance = double_max(tolerance_for(extent), cell->skin.thickness);
    cell->skin.slack = SLACK_OF_TOLERANCE * cell->tolerance;
    return cell_measure(cell);
}

// Adds the point where three cuts meet, if it is a corner of the cell and the solid fills that corner. A cut
// often runs along a face, so the test is made a little way inside.
static void corner_try(Decomposer *decomposer, Cell *cell, Cut a, Cut b, Cut c) {
    Point bc = point_cross(b.normal, c.normal), ca = point_cross(c.normal, a.normal),
          ab = point_cross(a.normal, b.normal);
    double spread = point_dot(a.normal, bc);
    if (fabs(spread) < MIN_CORNER_SPREAD || cell->corner_count == MAX_CORNERS) {
        return;
    }
    Point corner = point_add_scaled(point_add_scaled(point_scale(bc, a.offset), ca, b.offset), ab, c.offset);
    corner = point_scale(corner, 1.0 / spread);
    Point inside =
        point_add_scaled(corner, point_add(point_add(bc, ca), ab), -2.0 * cell->skin.slack / spread);
    if (point_length(point_sub(inside, corner)) > cell->tolerance) {
        return;
    }
    for (uint32_t i = 0; i < cell->skin.cut_count; i++) {
        if (cut_height(cell->skin.cuts[i], inside) > 0.0 ||
            cut_height(cell->skin.cuts[i], corner) > cell->skin.slack) {
            return;
        }
    }
    decomposer->work += decomposer->solid.count / PROBE_SHARDS_PER_WORK;
    if (probe_winding(&decomposer->solid.probe, inside, cell->group) > 0) {
        cell->corners[cell->corner_count++] = corner;
    }
}

// Makes `half` the part of `whole` that is behind a cut.
static bool cell_clip(Decomposer *decomposer, const Cell *whole, Cut cut, bool keep_sheet, Cell *half) {
    *half = (Cell){.skin = whole->skin, .group = whole->group, .tolerance = whole->tolerance};
    half->skin.count = skin_clip(&whole->skin, cut, keep_sheet, NULL);
    half->skin.shards = malloc((half->skin.count + 1) * sizeof(Shard));
    if (half->skin.shards == NULL) {
        return false;
    }
    skin_clip(&whole->skin, cut, keep_sheet, half->skin.shards);
    decomposer->work += half->skin.count;

    half->skin.cuts[half->skin.cut_count++] = cut;
    half->uncuttable = half->skin.cut_count == MAX_CUTS;
    for (uint32_t i = 0; i < whole->corner_count; i++) {
        if (cut_height(cut, whole->corners[i]) < -whole->skin.slack) {
            half->corners[half->corner_count++] = whole->corners[i];
        }
    }
    for (uint32_t i = 0; i < whole->skin.cut_count && whole->group != SHEET_GROUP; i++) {
        for (uint32_t j = 0; j < i; j++) {
            corner_try(decomposer, half, whole->skin.cuts[i], whole->skin.cuts[j], cut);
        }
    }
    return cell_measure(half);
}

static Cell *hollowest_cell(Decomposer *decomposer) {
    Cell *best = NULL;
    for (Cell *cell = decomposer->cells; cell < decomposer->cells + decomposer->count; cell++) {
        if (!cell->uncuttable && cell->hollow.depth > cell->tolerance &&
            (best == NULL || cell->hollow.volume > best->hollow.volume)) {
            best = cell;
        }
    }
    return best;
}

static bool cells_cut(Decomposer *decomposer) {
    while (decomposer->count < PHYSD_MAX_PIECES && decomposer->work < MAX_WORK) {
        Cell *cell = hollowest_cell(decomposer);
        Cut cut;
        if (cell == NULL || !cut_choose(&cell->skin, &cell->hull, &cut)) {
            return cell == NULL;
        }
        if (point_equal(cut.normal, (Point){0})) {
            cell->uncuttable = true;
            continue;
        }
        Cell whole = *cell;
        bool clipped =
            cell_clip(decomposer, &whole, cut, true, cell) &&
            cell_clip(decomposer, &whole, cut_reverse(cut), false, &decomposer->cells[decomposer->count++]);
        cell_free(&whole);
        if (!clipped) {
            return false;
        }
    }
    return true;
}

static bool cells_touch(const Cell *a, const Cell *b) {
    Extent first = extent_of(a->hull.vertices, a->hull.vertex_count);
    Extent second = extent_of(b->hull.vertices, b->hull.vertex_count);
    Point spare = point_sub(point_add(extent_size(first), extent_size(second)),
                            extent_size(extent_union(first, second)));
    return double_min(spare.x, double_min(spare.y, spare.z)) >= -a->skin.slack;
}

// If the two are convex together, `a` takes all of it and `b` is left empty. False when memory runs out.
static bool cells_join(Cell *a, Cell *b, bool *joined) {
    if (a->group != b->group || a->hull.vertices == NULL || b->hull.vertices == NULL || !cells_touch(a, b)) {
        return true;
    }
    Point points[2 * PHYSD_MAX_HULL_VERTICES];
    memcpy(points, a->hull.vertices, a->hull.vertex_count * sizeof *points);
    memcpy(points + a->hull.vertex_count, b->hull.vertices, b->hull.vertex_count * sizeof *points);
    Polytope both;
    HullStatus status =
        polytope_build(&both, points, a->hull.vertex_count + b->hull.vertex_count, PHYSD_MAX_HULL_VERTICES);
    if (status != HULL_BUILT) {
        return status == HULL_FLAT;
    }
    if (polytope_moments(&both).weight >
        a->volume + b->volume + JOIN_GROWTH * double_min(a->volume, b->volume)) {
        polytope_free(&both);
        return true;
    }
    polytope_free(&a->hull);
    polytope_free(&b->hull);
    a->hull = both;
    a->volume += b->volume;
    *joined = true;
    return true;
}

static bool cells_rejoin(Decomposer *decomposer) {
    for (uint32_t i = 0; i < decomposer->count; i++) {
        // A cell that has grown may now fit one that it did not before.
        for (uint32_t j = 0; j < decomposer->count;) {
            bool joined = false;
            if (j != i && !cells_join(&decomposer->cells[i], &decomposer->cells[j], &joined)) {
                return false;
            }
            j = joined ? 0 : j + 1;
        }
    }
    return true;
}

// A mesh that crosses itself can give moments that no real body has, or more volume than its pieces.
static bool moments_are_credible(const Moments *moments, double pieces_volume) {
    Vec3 gyration;
    Quat axes;
    moments_principal(moments, &gyration, &axes);
    bool real = vec3_smallest(gyration) > 0.0f &&
                2.0f * vec3_largest(gyration) <= 1.0001f * (gyration.x + gyration.y + gyration.z);
    return real && moments->weight <= MAX_VOLUME_OVER_PIECES * pieces_volume;
}

static bool parts_write(const Decomposer *decomposer, PhysdGeometry *geometry) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < decomposer->count; i++) {
        count += decomposer->cells[i].hull.vertices != NULL;
    }
    geometry->parts = malloc((count + 1) * sizeof(Part));
    if (geometry->parts == NULL) {
        return false;
    }
    MomentSum pieces = {.origin = decomposer->solid.shards[0].corners[0]};
    for (const Cell *cell = decomposer->cells; cell < decomposer->cells + decomposer->count; cell++) {
        if (cell->hollow.depth > cell->tolerance) {
            geometry->report.filled_depth = double_max(geometry->report.filled_depth, cell->hollow.depth);
        }
        BuiltHull built;
        HullStatus status = hull_build(&built, cell->hull.vertices, cell->hull.vertex_count,
                                       count > FEW_PIECES ? PIECE_VERTICES : PHYSD_MAX_HULL_VERTICES);
        if (status == HULL_NO_MEMORY) {
            return false;
        }
        if (status == HULL_BUILT) {
            geometry->parts[geometry->part_count++] = built.part;
            geometry->bytes += built.bytes;
            moment_sum_add(&pieces, &built.moments);
        }
    }
    const Moments *mesh = &decomposer->solid.moments;
    geometry->moments = moments_are_credible(mesh, pieces.weight) ? *mesh : moment_sum_result(&pieces);
    return true;
}

static bool solid_decompose(Decomposer *decomposer, PhysdGeometry *geometry) {
    for (uint32_t group = 0; group < decomposer->solid.group_count; group++) {
        if (!cell_start(decomposer, group)) {
            return false;
        }
    }
    return (decomposer->solid.sheet_thickness == 0.0 || cell_start(decomposer, SHEET_GROUP)) &&
           cells_cut(decomposer) && cells_rejoin(decomposer) && parts_write(decomposer, geometry);
}

bool decomposition_build(PhysdGeometry *geometry, PhysdError *error) {
    Decomposer *decomposer = calloc(1, sizeof *decomposer);
    if (decomposer == NULL) {
        return geometry_out_of_memory(error);
    }
    bool built = solid_build(&decomposer->solid, &geometry->source, &geometry->report, error) &&
                 (solid_decompose(decomposer, geometry) || geometry_out_of_memory(error));
    for (uint32_t i = 0; i < decomposer->count; i++) {
        cell_free(&decomposer->cells[i]);
    }
    solid_free(&decomposer->solid);
    free(decomposer);
    if (built && geometry->part_count == 0) {
        return error_set(error, PHYSD_INVALID, "triangles", "enclose no volume that can be decomposed");
    }
    return built;
}
