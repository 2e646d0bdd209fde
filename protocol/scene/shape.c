// The fields of each shape.
#include "protocol/scene/shape.h"

static const char *const kind_names[] = {"box",  "sphere", "capsule",      "cylinder",
                                         "cone", "wedge",  "corner_wedge", NULL};
static const Type kind_type = {CHOICE(kind_names)};

enum { ROW_SHAPE, ROW_SIZE, ROW_RADIUS, ROW_HEIGHT, ROW_COUNT };

#define DIMENSION(member) \
    AT(ShapeSpec, shape.member), .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = PHYSD_MAX_SIZE

static const Field shape_fields[] = {
    [ROW_SHAPE] = {"shape", &kind_type, "The kind of shape", AT(ShapeSpec, shape.kind),
                   .flags = FIELD_OPTIONAL},
    [ROW_SIZE] = {"size", &type_vec3, "Box, wedge, corner_wedge: full extents", "m", DIMENSION(size)},
    [ROW_RADIUS] = {"radius", &type_float, "Sphere, capsule, cylinder, cone", "m", DIMENSION(radius)},
    [ROW_HEIGHT] = {"height", &type_float, "Capsule, cylinder, cone: the total, along Y", "m",
                    DIMENSION(height)},
    [ROW_COUNT] = {0},
};

const Type shape_type = {RECORD(ShapeSpec, shape_fields)};

static bool uses(PhysdShapeKind kind, int row) {
    enum { SIZED = 1 << ROW_SIZE, ROUND = 1 << ROW_RADIUS, TALL = ROUND | 1 << ROW_HEIGHT };
    static const unsigned rows[] = {
        [PHYSD_BOX] = SIZED, [PHYSD_SPHERE] = ROUND, [PHYSD_CAPSULE] = TALL,       [PHYSD_CYLINDER] = TALL,
        [PHYSD_CONE] = TALL, [PHYSD_WEDGE] = SIZED,  [PHYSD_CORNER_WEDGE] = SIZED, [PHYSD_HEIGHTFIELD] = 0};
    return rows[kind] >> row & 1;
}

bool shape_apply(const ShapeSpec *spec, bool existing, PhysdShape *shape, Fault *fault) {
    bool kind_given = is_given(spec, &spec->shape.kind);
    if (!existing && !kind_given) {
        return fault_set(fault, FAULT_INVALID, "shape", "is required, such as \"box\" or \"sphere\"");
    }
    PhysdShapeKind kind = kind_given ? spec->shape.kind : shape->kind;
    for (int row = ROW_SIZE; row < ROW_COUNT; row++) {
        const Field *field = &shape_fields[row];
        bool given = is_given(spec, (const char *)spec + field->offset);
        if (given && !uses(kind, row)) {
            return fault_set(fault, FAULT_INVALID, field->name, "a %s has none; it takes %s",
                             kind_names[kind],
                             uses(kind, ROW_SIZE)     ? "size"
                             : uses(kind, ROW_HEIGHT) ? "radius and height"
                                                      : "radius");
        }
    }
    for (int row = ROW_SIZE; row < ROW_COUNT; row++) {
        const Field *field = &shape_fields[row];
        if (uses(kind, row) && !is_given(spec, (const char *)spec + field->offset) &&
            !(existing && uses(shape->kind, row))) {
            return fault_set(fault, FAULT_INVALID, field->name, "is required for a %s (%s)", kind_names[kind],
                             field->type->label);
        }
    }
    ShapeSpec merged = {.shape = existing ? *shape : spec->shape};
    record_merge(shape_fields, &merged, spec);
    *shape = (PhysdShape){.kind = kind,
                          .size = uses(kind, ROW_SIZE) ? merged.shape.size : (PhysdVec3){0},
                          .radius = uses(kind, ROW_RADIUS) ? merged.shape.radius : 0,
                          .height = uses(kind, ROW_HEIGHT) ? merged.shape.height : 0};
    return true;
}

void shape_write(JsonWriter *json, const PhysdShape *shape, bool whole) {
    (void)whole; // a primitive has no large data
    ShapeSpec spec = {.shape = *shape};
    for (int row = ROW_SHAPE; row < ROW_COUNT; row++) {
        const Field *field = &shape_fields[row];
        if (row == ROW_SHAPE || uses(shape->kind, row)) {
            field->type->write(json, field->name, field, (const char *)&spec + field->offset);
        }
    }
}
