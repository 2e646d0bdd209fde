// The fields of each shape.
#include "protocol/scene/shape.h"

#include "protocol/scene/shape_report.h"

static const char *const kind_names[] = {"box",          "sphere", "capsule", "cylinder",    "cone", "wedge",
                                         "corner_wedge", "hull",   "mesh",    "heightfield", NULL};
static const Type kind_type = {CHOICE(kind_names)};

static const char *const fit_names[] = {"hull", "exact", "decompose", NULL};
const Type fit_type = {CHOICE(fit_names)};

enum {
    ROW_SHAPE,
    ROW_SIZE,
    ROW_RADIUS,
    ROW_HEIGHT,
    ROW_POINTS,
    ROW_VERTICES,
    ROW_TRIANGLES,
    ROW_FIT,
    ROW_ROWS,
    ROW_COLS,
    ROW_HEIGHTS,
    ROW_COUNT
};

#define MEMBER(member) AT(ShapeSpec, member), .flags = FIELD_OPTIONAL
#define DIMENSION(member) \
    AT(ShapeSpec, member), .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = PHYSD_MAX_SIZE

static const Field shape_fields[] = {
    [ROW_SHAPE] = {"shape", &kind_type, "The kind of shape", MEMBER(kind)},
    [ROW_SIZE] = {"size", &shape_size_type, "Box, wedge, corner_wedge: full extents. Heightfield: [x,z]", "m",
                  DIMENSION(size)},
    [ROW_RADIUS] = {"radius", &type_float, "Sphere, capsule, cylinder, cone", "m", DIMENSION(radius)},
    [ROW_HEIGHT] = {"height", &type_float, "Capsule, cylinder, cone: the total, along Y", "m",
                    DIMENSION(height)},
    [ROW_POINTS] = {"points", &points_type, "Hull: what it wraps", "m", MEMBER(points)},
    [ROW_VERTICES] = {"vertices", &points_type, "Mesh", "m", MEMBER(vertices)},
    [ROW_TRIANGLES] = {"triangles", &triangles_type, "Mesh: indices of vertices, from 0", MEMBER(triangles)},
    [ROW_FIT] =
        {"fit", &fit_type,
         "Mesh: hull (the default) fills hollows, decompose keeps them, exact is not for dynamic bodies",
         MEMBER(fit)},
    [ROW_ROWS] = {"rows", &type_u32, "Heightfield: samples along Z", MEMBER(rows)},
    [ROW_COLS] = {"cols", &type_u32, "Heightfield: samples along X", MEMBER(cols)},
    [ROW_HEIGHTS] = {"heights", &heights_type, "Heightfield: row by row, from the lowest X and Z", "m",
                     MEMBER(heights)},
    [ROW_COUNT] = {"file", &mesh_file_type, AT(ShapeSpec, file), .flags = FIELD_INLINE},
    {0},
};

// Sets of rows.
enum {
    SIZED = 1 << ROW_SIZE,
    ROUND = 1 << ROW_RADIUS,
    TALL = ROUND | 1 << ROW_HEIGHT,
    HULL = 1 << ROW_POINTS,
    FIT = 1 << ROW_FIT,
    MESH = 1 << ROW_VERTICES | 1 << ROW_TRIANGLES | FIT,
    HEIGHTFIELD = SIZED | 1 << ROW_ROWS | 1 << ROW_COLS | 1 << ROW_HEIGHTS,
    LARGE = HULL | (MESH & ~FIT) | 1 << ROW_HEIGHTS,
};

static const unsigned kind_rows[] = {
    [PHYSD_BOX] = SIZED,          [PHYSD_SPHERE] = ROUND,
    [PHYSD_CAPSULE] = TALL,       [PHYSD_CYLINDER] = TALL,
    [PHYSD_CONE] = TALL,          [PHYSD_WEDGE] = SIZED,
    [PHYSD_CORNER_WEDGE] = SIZED, [PHYSD_HULL] = HULL,
    [PHYSD_MESH] = MESH,          [PHYSD_HEIGHTFIELD] = HEIGHTFIELD,
};

static unsigned given_rows(const ShapeSpec *spec) {
    unsigned rows = 0;
    for (int row = ROW_SIZE; row < ROW_COUNT; row++) {
        rows |= (unsigned)is_given(spec, (const char *)spec + shape_fields[row].offset) << row;
    }
    return rows;
}

// The spec that would give this shape. Its lists point into the shape's geometry.
static ShapeSpec spec_from(const PhysdShape *shape) {
    ShapeSpec spec = {
        .kind = shape->kind, .size = {shape->size, false}, .radius = shape->radius, .height = shape->height};
    if (kind_rows[shape->kind] & LARGE) {
        const PhysdGeometrySource *source = physd_geometry_source(shape->geometry);
        spec.size = (ShapeSize){{source->size_x, 0, source->size_z}, true};
        spec.points = spec.vertices = (List){(void *)source->vertices, source->vertex_count};
        spec.triangles = (List){(void *)source->indices, source->triangle_count};
        spec.fit = source->fit;
        spec.rows = source->rows;
        spec.cols = source->cols;
        spec.heights.list = (List){(void *)source->heights, source->height_count};
    }
    return spec;
}

static bool size_check(const ShapeSpec *spec, Fault *fault) {
    bool flat = spec->kind == PHYSD_HEIGHTFIELD;
    return !(kind_rows[spec->kind] & SIZED) || spec->size.flat == flat ||
           fault_set(fault, FAULT_INVALID, "size", "must be %s for a %s", flat ? "[x,z]" : "[x,y,z]",
                     kind_names[spec->kind]);
}

static void release_geometry(void *geometry) {
    physd_geometry_release(geometry);
}

// From a spec that has every field of its kind.
static PhysdGeometry *geometry_build(const ShapeSpec *spec, Fault *fault) {
    if (spec->heights.row_length != 0 && spec->heights.row_length != spec->cols) {
        fault_set(fault, FAULT_INVALID, "heights", "each row must have cols = %u numbers, got %u", spec->cols,
                  spec->heights.row_length);
        return NULL;
    }
    List vertices = spec->kind == PHYSD_HULL ? spec->points : spec->vertices;
    PhysdGeometrySource source = {.kind = spec->kind,
                                  .vertices = vertices.items,
                                  .vertex_count = vertices.count,
                                  .indices = spec->triangles.items,
                                  .triangle_count = spec->triangles.count,
                                  .fit = spec->fit,
                                  .heights = spec->heights.list.items,
                                  .height_count = spec->heights.list.count,
                                  .rows = spec->rows,
                                  .cols = spec->cols,
                                  .size_x = spec->size.extents.x,
                                  .size_z = spec->size.extents.z};
    PhysdError error;
    PhysdGeometry *geometry = physd_geometry_create(spec->library, &source, &error);
    bool held = geometry ? arena_defer(spec->arena, release_geometry, geometry) || fault_no_memory(fault)
                         : fault_from_physics(fault, &error);
    return held ? geometry : NULL;
}

static bool read_file(Reader *reader, ShapeSpec *spec) {
    if (spec->file.path && is_given(spec, &spec->kind) && spec->kind != PHYSD_MESH) {
        return fault_set(reader->fault, FAULT_INVALID, "path", "is for the shape \"mesh\", and this is a %s",
                         kind_names[spec->kind]);
    }
    mark_given(spec, &spec->vertices);
    mark_given(spec, &spec->triangles);
    return mesh_file_resolve(reader, &spec->file, &spec->vertices, &spec->triangles);
}

// Reading can run on any thread, so geometry is built now whenever its fields are all there.
static bool finish_shape(Reader *reader, void *record) {
    ShapeSpec *spec = record;
    spec->arena = reader->arena;
    spec->library = reader->geometry;
    if (is_given(spec, &spec->file) && !read_file(reader, spec)) {
        return false;
    }
    unsigned given = given_rows(spec);
    if (!is_given(spec, &spec->kind)) {
        spec->kind = given & HULL ? PHYSD_HULL : given & MESH ? PHYSD_MESH : PHYSD_HEIGHTFIELD;
    }
    // A change that leaves `fit` out keeps the one that the mesh has.
    unsigned wanted = kind_rows[spec->kind], defaulted = reader->patch ? 0 : wanted & FIT;
    if (!(wanted & LARGE) || (given | defaulted) != wanted ||
        !(reader->patch || is_given(spec, &spec->kind))) {
        return true;
    }
    return size_check(spec, reader->fault) && (spec->geometry = geometry_build(spec, reader->fault)) != NULL;
}

const Type shape_type = {
    RECORD(ShapeSpec, shape_fields),
    .finish = finish_shape,
    .topic = "shape",
    .about =
        "The geometry of a collider or a query, in its own frame. A cone's apex points up Y. A wedge rises "
        "towards +Z, and a corner_wedge towards its +X, -Z corner. A hull wraps its points. A mesh with fit "
        "exact and a heightfield are surfaces: they weigh nothing, and a dynamic body cannot have one. For a "
        "hollow dynamic body, such as a cup, use fit decompose. Equal geometry is built once and shared.",
    .example =
        "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":["
        "{\"name\":\"rock\",\"shape\":\"hull\",\"position\":[20,3,20],"
        "\"points\":[[0,0,0],[1,0,0],[1,0,1],[0,0,1],[0.4,0.8,0.5]]},"
        "{\"name\":\"slope\",\"type\":\"static\",\"shape\":\"mesh\",\"fit\":\"exact\",\"position\":[25,0,20],"
        "\"vertices\":[[0,0,0],[0,0,2],[4,1,0],[4,1,2]],\"triangles\":[[0,1,2],[2,1,3]]},"
        "{\"name\":\"mound\",\"type\":\"static\",\"shape\":\"heightfield\",\"position\":[20,0,20],"
        "\"rows\":3,\"cols\":3,\"size\":[8,8],\"heights\":[0,0,0,0,1,0,0,0,0]}]}}",
};

static const Field *first_row(unsigned rows) {
    return &shape_fields[__builtin_ctz(rows)];
}

// `inherited` are the rows that the old shape supplies.
static bool rows_check(PhysdShapeKind kind, unsigned given, unsigned inherited, Fault *fault) {
    unsigned extra = given & ~kind_rows[kind], missing = kind_rows[kind] & ~(given | inherited | FIT);
    if (extra) {
        fault_set(fault, FAULT_INVALID, first_row(extra)->name, "a %s has none; it takes ", kind_names[kind]);
        for (unsigned rows = kind_rows[kind]; rows; rows &= rows - 1) {
            const char *before = rows == kind_rows[kind] ? "" : rows & (rows - 1) ? ", " : " and ";
            fault_append(fault, "%s%s", before, first_row(rows)->name);
        }
        return false;
    }
    if (missing) {
        const Field *field = first_row(missing);
        const char *label =
            field->type == &shape_size_type && kind == PHYSD_HEIGHTFIELD ? "[x,z]" : field->type->label;
        return fault_set(fault, FAULT_INVALID, field->name, "is required for a %s (%s)", kind_names[kind],
                         label);
    }
    return true;
}

static PhysdGeometry *geometry_rebuild(const ShapeSpec *spec, ShapeSpec *merged, Fault *fault) {
    if (merged->kind == PHYSD_MESH && merged->triangles.count > SHAPE_MAX_PATCHED_TRIANGLES) {
        fault_set(fault, FAULT_LIMIT, first_row(MESH & ~given_rows(spec))->name,
                  "is required: to change a mesh of more than %d triangles, give vertices, triangles and fit "
                  "together",
                  SHAPE_MAX_PATCHED_TRIANGLES);
        return NULL;
    }
    merged->arena = spec->arena;
    merged->library = spec->library;
    return geometry_build(merged, fault);
}

bool shape_apply(const ShapeSpec *spec, bool existing, PhysdShape *shape, Fault *fault) {
    bool kind_given = is_given(spec, &spec->kind);
    if (!existing && !kind_given) {
        return fault_set(fault, FAULT_INVALID, "shape", "is required, such as \"box\" or \"sphere\"");
    }
    PhysdShapeKind kind = kind_given ? spec->kind : shape->kind;
    unsigned given = given_rows(spec), rows = kind_rows[kind];
    if (existing && kind == shape->kind && given == 0) {
        return true;
    }
    // Primitives pass their dimensions on to one another, but geometry only to its own kind.
    bool inherits = existing && (kind == shape->kind || !((rows | kind_rows[shape->kind]) & LARGE));
    ShapeSpec merged = inherits ? spec_from(shape) : (ShapeSpec){0};
    record_merge(shape_fields, &merged, spec);
    merged.kind = kind;
    if (!rows_check(kind, given, inherits ? kind_rows[shape->kind] : 0, fault) ||
        !size_check(&merged, fault)) {
        return false;
    }
    if (rows & LARGE) {
        PhysdGeometry *geometry = spec->geometry ? spec->geometry : geometry_rebuild(spec, &merged, fault);
        *shape = geometry ? (PhysdShape){.kind = kind, .geometry = geometry} : *shape;
        return geometry != NULL;
    }
    *shape = (PhysdShape){.kind = kind,
                          .size = rows & SIZED ? merged.size.extents : (PhysdVec3){0},
                          .radius = rows & ROUND ? merged.radius : 0,
                          .height = rows == TALL ? merged.height : 0};
    return true;
}

void shape_write(JsonWriter *json, const PhysdShape *shape, bool whole) {
    ShapeSpec spec = spec_from(shape);
    unsigned rows = 1 << ROW_SHAPE | kind_rows[shape->kind];
    for (unsigned left = whole ? rows : rows & ~LARGE; left; left &= left - 1) {
        const Field *field = first_row(left);
        field->type->write(json, field->name, field, (const char *)&spec + field->offset);
    }
    if (!whole && rows & LARGE) {
        geometry_write_report(json, "geometry", shape->geometry);
    }
}
