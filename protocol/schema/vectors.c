// The types with several components: vectors, rotations and axis flags.
#include "protocol/schema/schema.h"

#include "protocol/base/names.h"

#include <float.h>
#include <math.h>

#define MAX_ANGLE 1e6 // rad: far past any use, and well within what physd_sin reduces exactly

static const char *const axis_names[] = {"x", "y", "z", "w"};

// Finds the components of `[x,y,z]` or `{x,y,z}`, all of which must be there.
static bool find_components(Reader *reader, cJSON *json, int count, const char *expected, cJSON *parts[4]) {
    bool object = cJSON_IsObject(json);
    if (!object && (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != count)) {
        schema_refuse(reader, expected, json);
        return false;
    }
    int position = 0;
    for (cJSON *item = json->child; item; item = item->next) {
        int axis = object ? 0 : position++;
        while (object && axis < count && !name_equals(axis_names[axis], item->string)) {
            axis++;
        }
        if (axis == count || parts[axis]) {
            fault_set(reader->fault, FAULT_INVALID, item->string, "%s; must be %s",
                      axis == count ? "unknown field" : "given twice", expected);
            return false;
        }
        parts[axis] = item;
    }
    for (int axis = 0; axis < count; axis++) {
        if (!parts[axis]) {
            fault_set(reader->fault, FAULT_INVALID, axis_names[axis],
                      "is required, since the whole must be %s", expected);
            return false;
        }
    }
    return true;
}

static bool in_component(Reader *reader, const cJSON *part, int axis) {
    return part->string ? fault_in_key(reader->fault, axis_names[axis])
                        : fault_in_index(reader->fault, (size_t)axis);
}

static bool read_numbers(Reader *reader, const Field *field, cJSON *json, int count, double numbers[4]) {
    cJSON *parts[4] = {0};
    if (!find_components(reader, json, count, count == 3 ? "[x,y,z]" : "[x,y,z,w] or {axis, angle}", parts)) {
        return false;
    }
    Field bounded = field->min == field->max ? (Field){.min = -FLT_MAX, .max = FLT_MAX} : *field;
    for (int axis = 0; axis < count; axis++) {
        if (!schema_read_number(reader, &bounded, parts[axis], &numbers[axis])) {
            return in_component(reader, parts[axis], axis);
        }
    }
    return true;
}

static bool read_vector(Reader *reader, const Field *field, cJSON *json, void *value) {
    double v[4] = {0};
    if (!read_numbers(reader, field, json, 3, v)) {
        return false;
    }
    if (field->type == &type_vec3) {
        *(PhysdVec3 *)value = (PhysdVec3){(float)v[0], (float)v[1], (float)v[2]};
        return true;
    }
    *(PhysdPoint *)value = (PhysdPoint){v[0], v[1], v[2]};
    return field->type != &type_direction || v[0] * v[0] + v[1] * v[1] + v[2] * v[2] >= DBL_MIN ||
           fault_set(reader->fault, FAULT_INVALID, NULL, "must have a length above 0");
}

typedef struct AxisAngle {
    Given given;
    PhysdPoint axis;
    double angle;
} AxisAngle;

static const Field axis_angle_fields[] = {
    {"axis", &type_direction, AT(AxisAngle, axis), .flags = FIELD_REQUIRED},
    {"angle", &type_double, AT(AxisAngle, angle), .flags = FIELD_REQUIRED, .min = -MAX_ANGLE,
     .max = MAX_ANGLE},
    {0},
};
static const Type axis_angle_type = {RECORD(AxisAngle, axis_angle_fields)};

static bool read_quat(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    if (cJSON_IsObject(json) && json->child && field_find(axis_angle_fields, json->child->string, NULL)) {
        AxisAngle turn;
        if (!schema_read(reader, &axis_angle_type, json, &turn)) {
            return false;
        }
        *(PhysdQuat *)value = physd_quat_from_axis_angle(turn.axis, turn.angle);
        return true;
    }
    double q[4] = {0};
    if (!read_numbers(reader, &(Field){.min = -1e6, .max = 1e6}, json, 4, q)) {
        return false;
    }
    *(PhysdQuat *)value = (PhysdQuat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]};
    return fabs(q[0]) + fabs(q[1]) + fabs(q[2]) + fabs(q[3]) > FLT_EPSILON ||
           fault_set(reader->fault, FAULT_INVALID, NULL,
                     "must have a length above 0; no rotation is [0,0,0,1]");
}

static bool read_axes(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    cJSON *parts[4] = {0};
    if (!find_components(reader, json, 3, "three booleans, for x, y and z", parts)) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!schema_read(reader, &type_bool, parts[axis], (bool *)value + axis)) {
            return in_component(reader, parts[axis], axis);
        }
    }
    return true;
}

static void write_components(JsonWriter *json, const char *key, const Field *field, const void *value) {
    if (field->type == &type_vec3) {
        json_vec3(json, key, *(const PhysdVec3 *)value);
    } else if (field->type == &type_quat) {
        json_quat(json, key, *(const PhysdQuat *)value);
    } else if (field->type == &type_axes) {
        json_begin_array(json, key);
        for (int axis = 0; axis < 3; axis++) {
            json_bool(json, NULL, ((const bool *)value)[axis]);
        }
        json_end_array(json);
    } else {
        json_point(json, key, *(const PhysdPoint *)value);
    }
}

#define COMPONENTS(name, item, Value, reader)                                              \
    {                                                                                      \
        .label = (name), .schema = "\"type\":\"array\",\"items\":{\"type\":\"" item "\"}", \
        .size = sizeof(Value), .read = (reader), .write = write_components                 \
    }

const Type type_vec3 = COMPONENTS("[x,y,z]", "number", PhysdVec3, read_vector);
const Type type_point = COMPONENTS("[x,y,z]", "number", PhysdPoint, read_vector);
const Type type_direction = COMPONENTS("[x,y,z]", "number", PhysdPoint, read_vector);
const Type type_quat = COMPONENTS("[x,y,z,w]", "number", PhysdQuat, read_quat);
const Type type_axes = COMPONENTS("3 booleans", "boolean", bool[3], read_axes);
