// Heightfields: triangles made on demand from a grid of heights, and walks over that grid.
#include "physics/geometry/surface_data.h"

#include <float.h>
#include <stdlib.h>

// Cells along a side of a block, whose range of heights lets a search skip them all.
#define BLOCK_CELLS 16

// Searches are widened by this fraction of the field's half size, which covers rounding vertices to floats,
// and by this fraction of a cast's coordinates, which covers rounding in doubles.
#define VERTEX_ROUNDING 0x1p-22
#define CAST_ROUNDING 0x1p-46

// Steps along X and Z from a cell's first sample to each triangle's corners, and to the far corner of the
// neighbour across each edge. The diagonal runs from (0, 1) to (1, 0).
static const int CORNER_STEPS[2][3][2] = {{{0, 0}, {0, 1}, {1, 0}}, {{1, 0}, {0, 1}, {1, 1}}};
static const int APEX_STEPS[2][3][2] = {{{-1, 1}, {1, 1}, {1, -1}}, {{0, 0}, {0, 2}, {2, 0}}};

// Cells or blocks from `first` up to but not including `end`.
typedef struct Span {
    uint32_t first, end;
} Span;

static uint32_t block_count(const Heightfield *field, int axis) {
    return (field->cells[axis] + BLOCK_CELLS - 1) / BLOCK_CELLS;
}

static Span block_cells(const Heightfield *field, int axis, uint32_t block) {
    uint32_t end = (block + 1) * BLOCK_CELLS;
    return (Span){block * BLOCK_CELLS, end < field->cells[axis] ? end : field->cells[axis]};
}

static double line_coordinate(const Heightfield *field, int axis, uint32_t line) {
    return ((double)line - 0.5 * field->cells[axis]) * field->pitch[axis];
}

static float sample_height(const Heightfield *field, uint32_t x, uint32_t z) {
    return field->heights[(size_t)z * (field->cells[0] + 1) + x];
}

static Vec3 sample_vertex(const Heightfield *field, uint32_t x, uint32_t z) {
    return (Vec3){(float)line_coordinate(field, 0, x), sample_height(field, x, z),
                  (float)line_coordinate(field, 1, z)};
}

static HeightRange cells_range(const Heightfield *field, Span along_x, Span along_z) {
    HeightRange range = {INFINITY, -INFINITY};
    for (uint32_t z = along_z.first; z <= along_z.end; z++) {
        for (uint32_t x = along_x.first; x <= along_x.end; x++) {
            float height = sample_height(field, x, z);
            range = (HeightRange){float_min(range.low, height), float_max(range.high, height)};
        }
    }
    return range;
}

static HeightRange cell_range(const Heightfield *field, uint32_t x, uint32_t z) {
    return cells_range(field, (Span){x, x + 1}, (Span){z, z + 1});
}

static HeightRange block_range(const Heightfield *field, uint32_t x, uint32_t z) {
    return field->blocks[z * block_count(field, 0) + x];
}

bool heightfield_build(PhysdGeometry *geometry, PhysdError *error) {
    const PhysdGeometrySource *source = &geometry->source;
    Heightfield field = {
        .heights = source->heights,
        .cells = {source->cols - 1, source->rows - 1},
        .half = {0.5 * source->size_x, 0.5 * source->size_z},
        .pitch = {(double)source->size_x / (source->cols - 1), (double)source->size_z / (source->rows - 1)}};
    HeightRange all = cells_range(&field, (Span){0, field.cells[0]}, (Span){0, field.cells[1]});
    Bounds bounds = {{-0.5f * source->size_x, all.low, -0.5f * source->size_z},
                     {0.5f * source->size_x, all.high, 0.5f * source->size_z}};
    Surface *surface = surface_attach(geometry, vec3_splat(0.0f), bounds);
    uint32_t across = block_count(&field, 0), blocks = across * block_count(&field, 1);
    field.blocks = surface == NULL ? NULL : malloc(blocks * sizeof *field.blocks);
    if (field.blocks == NULL) {
        return geometry_out_of_memory(error);
    }
    for (uint32_t i = 0; i < blocks; i++) {
        field.blocks[i] =
            cells_range(&field, block_cells(&field, 0, i % across), block_cells(&field, 1, i / across));
    }
    surface->field = field;
    geometry->bytes += blocks * sizeof *field.blocks;
    geometry->report.vertices = source->height_count;
    geometry->report.faces = 2 * field.cells[0] * field.cells[1];
    return true;
}

void heightfield_vertices(const Heightfield *field, uint32_t index, Vec3 vertices[3]) {
    uint32_t x = index / 2 % field->cells[0], z = index / 2 / field->cells[0];
    for (int i = 0; i < 3; i++) {
        const int *step = CORNER_STEPS[index % 2][i];
        vertices[i] = sample_vertex(field, x + (uint32_t)step[0], z + (uint32_t)step[1]);
    }
}

Triangle heightfield_triangle(const Heightfield *field, uint32_t index) {
    Triangle triangle = {.index = index};
    heightfield_vertices(field, index, triangle.vertices);
    triangle.normal = surface_normal(triangle.vertices);
    for (int edge = 0; edge < 3; edge++) {
        // A step off the low side wraps round, and so is past the high side too.
        uint32_t x = index / 2 % field->cells[0] + (uint32_t)APEX_STEPS[index % 2][edge][0];
        uint32_t z = index / 2 / field->cells[0] + (uint32_t)APEX_STEPS[index % 2][edge][1];
        Fold fold = x > field->cells[0] || z > field->cells[1]
                        ? FOLD_OPEN
                        : fold_towards(triangle.vertices, triangle.normal, edge, sample_vertex(field, x, z));
        triangle.edge_sine[edge] = fold.sine;
        triangle.edge_cosine[edge] = fold.cosine;
    }
    return triangle;
}

// Those of `within`, each `stride` cells wide, that meet the coordinates from `low` to `high`.
static Span span_between(const Heightfield *field, int axis, uint32_t stride, Span within, double low,
                         double high) {
    double scale = 1.0 / (field->pitch[axis] * stride);
    double first = double_clamp((low + field->half[axis]) * scale, within.first, within.end);
    double end = double_clamp((high + field->half[axis]) * scale + 1.0, within.first, within.end);
    return (Span){(uint32_t)first, (uint32_t)end};
}

static Span span_overlapped(const Heightfield *field, int axis, uint32_t stride, Span within, Bounds bounds) {
    double slack = VERTEX_ROUNDING * field->half[axis];
    return span_between(field, axis, stride, within, vec3_axis(bounds.min, 2 * axis) - slack,
                        vec3_axis(bounds.max, 2 * axis) + slack);
}

static bool block_overlap(const Heightfield *field, uint32_t block_x, uint32_t block_z, Bounds bounds,
                          TreeVisitor *visit, void *context) {
    Span along_x = span_overlapped(field, 0, 1, block_cells(field, 0, block_x), bounds);
    Span along_z = span_overlapped(field, 1, 1, block_cells(field, 1, block_z), bounds);
    for (uint32_t z = along_z.first; z < along_z.end; z++) {
        for (uint32_t x = along_x.first; x < along_x.end; x++) {
            HeightRange range = cell_range(field, x, z);
            uint32_t first = 2 * (z * field->cells[0] + x);
            if (range.low <= bounds.max.y && range.high >= bounds.min.y &&
                !(visit(context, first) && visit(context, first + 1))) {
                return false;
            }
        }
    }
    return true;
}

void heightfield_overlap(const Heightfield *field, Bounds bounds, TreeVisitor *visit, void *context) {
    Span along_x = span_overlapped(field, 0, BLOCK_CELLS, (Span){0, block_count(field, 0)}, bounds);
    Span along_z = span_overlapped(field, 1, BLOCK_CELLS, (Span){0, block_count(field, 1)}, bounds);
    for (uint32_t z = along_z.first; z < along_z.end; z++) {
        for (uint32_t x = along_x.first; x < along_x.end; x++) {
            HeightRange range = block_range(field, x, z);
            if (range.low <= bounds.max.y && range.high >= bounds.min.y &&
                !block_overlap(field, x, z, bounds, visit, context)) {
                return;
            }
        }
    }
}

// A cast along the grid's axes: 0 is X, 1 is Z and 2 is up.
typedef struct Walk {
    const Heightfield *field;
    double origin[3], direction[3], inverse[3], half[3];
    double reach;
    TreeCastVisitor *visit;
    void *context;
} Walk;

// A stretch of the cast, in multiples of its direction. It is empty when `enter` is past `leave`.
typedef struct Stretch {
    double enter, leave;
} Stretch;

// The part of a stretch during which the moving box meets the slab from `low` to `high`.
static Stretch stretch_clip(const Walk *walk, Stretch stretch, int axis, double low, double high) {
    double near = low - walk->half[axis] - walk->origin[axis];
    double far = high + walk->half[axis] - walk->origin[axis];
    if (walk->direction[axis] == 0.0) {
        return near <= 0.0 && far >= 0.0 ? stretch : (Stretch){1.0, 0.0};
    }
    near *= walk->inverse[axis];
    far *= walk->inverse[axis];
    return (Stretch){double_max(stretch.enter, double_min(near, far)),
                     double_min(stretch.leave, double_max(near, far))};
}

static Stretch stretch_over(const Walk *walk, Stretch stretch, int axis, uint32_t stride, uint32_t index) {
    return stretch_clip(walk, stretch, axis, line_coordinate(walk->field, axis, index * stride),
                        line_coordinate(walk->field, axis, (index + 1) * stride));
}

static bool stretch_is_live(const Walk *walk, Stretch stretch) {
    return stretch.enter <= double_min(stretch.leave, walk->reach);
}

static Span span_swept(const Walk *walk, Stretch stretch, int axis, uint32_t stride, Span within) {
    double start = walk->origin[axis] + walk->direction[axis] * stretch.enter;
    double end = walk->origin[axis] + walk->direction[axis] * stretch.leave;
    return span_between(walk->field, axis, stride, within, double_min(start, end) - walk->half[axis],
                        double_max(start, end) + walk->half[axis]);
}

// The i-th of a span that the cast comes to.
static uint32_t span_step(const Walk *walk, int axis, Span span, uint32_t i) {
    return walk->direction[axis] < 0.0 ? span.end - 1 - i : span.first + i;
}

static void squares_walk(Walk *walk, Stretch stretch, uint32_t stride, Span within_x, Span within_z);

static void square_visit(Walk *walk, Stretch stretch, uint32_t stride, uint32_t x, uint32_t z) {
    const Heightfield *field = walk->field;
    HeightRange range = stride == 1 ? cell_range(field, x, z) : block_range(field, x, z);
    stretch = stretch_clip(walk, stretch, 2, range.low, range.high);
    if (stride == 1) {
        for (uint32_t i = 0; i < 2 && stretch_is_live(walk, stretch); i++) {
            walk->reach = walk->visit(walk->context, 2 * (z * field->cells[0] + x) + i, walk->reach);
        }
    } else if (stretch_is_live(walk, stretch)) {
        squares_walk(walk, stretch, 1, block_cells(field, 0, x), block_cells(field, 1, z));
    }
}

// Row by row, over the blocks or the cells that the cast passes above, below or through.
static void squares_walk(Walk *walk, Stretch stretch, uint32_t stride, Span within_x, Span within_z) {
    Span rows = span_swept(walk, stretch, 1, stride, within_z);
    for (uint32_t i = 0; rows.first + i < rows.end; i++) {
        uint32_t z = span_step(walk, 1, rows, i);
        Stretch in_row = stretch_over(walk, stretch, 1, stride, z);
        if (!stretch_is_live(walk, in_row)) {
            continue;
        }
        Span columns = span_swept(walk, in_row, 0, stride, within_x);
        for (uint32_t j = 0; columns.first + j < columns.end; j++) {
            uint32_t x = span_step(walk, 0, columns, j);
            square_visit(walk, stretch_over(walk, in_row, 0, stride, x), stride, x, z);
        }
    }
}

double heightfield_cast(const Heightfield *field, const TreeCast *cast, TreeCastVisitor *visit,
                        void *context) {
    Walk walk = {.field = field, .reach = cast->reach, .visit = visit, .context = context};
    double distance = fabs(cast->origin.x) + fabs(cast->origin.y) + fabs(cast->origin.z);
    double slack = CAST_ROUNDING * (distance + PHYSD_MAX_SIZE);
    for (int axis = 0; axis < 3; axis++) {
        int world_axis = axis == 2 ? 1 : 2 * axis;
        double direction = point_axis(cast->direction, world_axis);
        walk.origin[axis] = point_axis(cast->origin, world_axis);
        walk.direction[axis] = fabs(direction) < DBL_MIN ? 0.0 : direction; // its inverse must be finite
        walk.inverse[axis] = walk.direction[axis] == 0.0 ? 0.0 : 1.0 / direction;
        walk.half[axis] = vec3_axis(cast->half, world_axis) + slack +
                          (axis == 2 ? 0.0 : VERTEX_ROUNDING * field->half[axis]);
    }
    Stretch stretch = {0.0, double_min(cast->reach, DBL_MAX)};
    stretch = stretch_clip(&walk, stretch, 0, -field->half[0], field->half[0]);
    stretch = stretch_clip(&walk, stretch, 1, -field->half[1], field->half[1]);
    if (stretch_is_live(&walk, stretch)) {
        squares_walk(&walk, stretch, BLOCK_CELLS, (Span){0, block_count(field, 0)},
                     (Span){0, block_count(field, 1)});
    }
    return walk.reach;
}
