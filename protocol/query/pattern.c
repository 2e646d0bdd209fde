// Reading scan patterns, and making their rays.
#include "protocol/query/pattern.h"

#include "protocol/query/filter.h"

#include <math.h>

// Limits on angles are rounded up, so that 6.2832 passes for a turn. They still catch degrees.
#define TURN_LIMIT 6.3
#define QUARTER_TURN_LIMIT 1.571
#define MAX_FIELD_OF_VIEW 3.1 // rad; at half a turn the image plane is infinite

static bool read_tuple(Reader *reader, const Field *range, cJSON *json, int count, const char *label,
                       double *numbers) {
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != count) {
        return schema_refuse(reader, label, json);
    }
    size_t index = 0;
    for (cJSON *item = json->child; item; item = item->next, index++) {
        if (!schema_read_number(reader, range, item, &numbers[index])) {
            return fault_in_index(reader->fault, index);
        }
    }
    return true;
}

static bool read_ray(Reader *reader, const Field *field, cJSON *json, void *value) {
    double v[6] = {0};
    if (!read_tuple(reader, &(Field){.unit = "m", WITHIN_WORLD}, json, 6, field->type->label, v)) {
        return false;
    }
    *(SensorRay *)value = (SensorRay){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
    return v[3] != 0.0 || v[4] != 0.0 || v[5] != 0.0 ||
           fault_set(reader->fault, FAULT_INVALID, NULL,
                     "its direction, the last three numbers, must have a length above 0");
}

static bool read_angles(Reader *reader, const Field *field, cJSON *json, void *value) {
    double v[2] = {0};
    bool valid = read_tuple(reader, field, json, 2, field->type->label, v);
    *(AngleRange *)value = (AngleRange){v[0], v[1]};
    return valid;
}

#define NUMBERS_SCHEMA "\"type\":\"array\",\"items\":{\"type\":\"number\"}"
static const Type ray_type = {"[ox,oy,oz,dx,dy,dz]", NUMBERS_SCHEMA, sizeof(SensorRay), .read = read_ray};
static const Type angles_type = {"[first,last]", NUMBERS_SCHEMA, sizeof(AngleRange), .read = read_angles};

#define SIDE(Struct, member, usual) AT(Struct, member), .initial = (usual), .min = 1, .max = MAX_SCAN_RAYS

static const Field lidar_fields[] = {
    {"columns", &type_u32, "Rays in each row", SIDE(LidarSpec, columns, 360)},
    {"rows", &type_u32, "More than one needs elevation", SIDE(LidarSpec, rows, 1)},
    {"azimuth", &angles_type,
     "Of the first and last column; positive is left. Default: a full turn from straight ahead", "rad",
     AT(LidarSpec, azimuth), .flags = FIELD_OPTIONAL, .min = -TURN_LIMIT, .max = TURN_LIMIT},
    {"elevation", &angles_type, "Of the first and last row; positive is up. Default: level", "rad",
     AT(LidarSpec, elevation), .flags = FIELD_OPTIONAL, .min = -QUARTER_TURN_LIMIT,
     .max = QUARTER_TURN_LIMIT},
    {0},
};

static bool check_spread(Reader *reader, uint32_t count, AngleRange range, const char *count_name,
                         const char *name) {
    return count > 1 || range.first == range.last ||
           fault_set(reader->fault, FAULT_INVALID, count_name,
                     "must be at least 2, since %s gives two different angles", name);
}

static bool finish_lidar(Reader *reader, void *record) {
    LidarSpec *lidar = record;
    if (lidar->rows > 1 && !is_given(lidar, &lidar->elevation)) {
        return fault_set(reader->fault, FAULT_INVALID, "elevation",
                         "is required for more than one row, as in [0.26, -0.26]");
    }
    if (!is_given(lidar, &lidar->azimuth)) {
        lidar->azimuth.last = 2.0 * M_PI * (lidar->columns - 1) / lidar->columns;
    }
    return check_spread(reader, lidar->columns, lidar->azimuth, "columns", "azimuth") &&
           check_spread(reader, lidar->rows, lidar->elevation, "rows", "elevation");
}

static const Type lidar_type = {RECORD(LidarSpec, lidar_fields), .finish = finish_lidar};

static const Field depth_fields[] = {
    {"columns", &type_u32, "The image's width, left to right", SIDE(DepthSpec, columns, 32)},
    {"rows", &type_u32, "Its height, top to bottom", SIDE(DepthSpec, rows, 24)},
    {"vertical_fov", &type_double, "Field of view; pixels are square", "rad", AT(DepthSpec, vertical_fov),
     .initial = 1.0, .flags = FIELD_ABOVE_MIN, .max = MAX_FIELD_OF_VIEW},
    {"planar", &type_bool, "Measure along the view axis; false: along each ray", AT(DepthSpec, planar),
     .initial = true},
    {0},
};

static const Type depth_type = {RECORD(DepthSpec, depth_fields)};

static const Field pattern_fields[] = {
    {"rays", LIST_OF(&ray_type), "Each is [ox,oy,oz,dx,dy,dz]", AT(Pattern, rays), .flags = FIELD_OPTIONAL,
     .max = MAX_SCAN_RAYS},
    {"lidar", &lidar_type, "Rays fanned out by angle", AT(Pattern, lidar), .flags = FIELD_OPTIONAL},
    {"depth", &depth_type, "A pinhole camera's depth image", AT(Pattern, depth), .flags = FIELD_OPTIONAL},
    {0},
};

static bool finish_pattern(Reader *reader, void *record) {
    Pattern *pattern = record;
    bool list = is_given(pattern, &pattern->rays), lidar = is_given(pattern, &pattern->lidar),
         depth = is_given(pattern, &pattern->depth);
    pattern->kind = depth ? PATTERN_DEPTH : lidar ? PATTERN_LIDAR : PATTERN_LIST;
    const char *name = pattern_fields[pattern->kind].name;
    if (list + lidar + depth != 1) {
        return fault_set(reader->fault, FAULT_INVALID, name, "give exactly one of rays, lidar and depth");
    }
    pattern->columns = depth ? pattern->depth.columns : lidar ? pattern->lidar.columns : pattern->rays.count;
    pattern->rows = depth ? pattern->depth.rows : lidar ? pattern->lidar.rows : 1;
    if (depth) {
        double half = 0.5 * pattern->depth.vertical_fov;
        pattern->pixel_size = 2.0 * physd_sin(half) / physd_cos(half) / pattern->rows;
    }
    return (uint64_t)pattern->columns * pattern->rows <= MAX_SCAN_RAYS ||
           fault_set(reader->fault, FAULT_LIMIT, name,
                     "a scan has at most %d rays, got %u columns by %u rows", MAX_SCAN_RAYS, pattern->columns,
                     pattern->rows);
}

const Type pattern_type = {RECORD(Pattern, pattern_fields), .finish = finish_pattern};

static double angle_at(AngleRange range, uint32_t index, uint32_t count) {
    return index == 0 ? range.first : range.first + (range.last - range.first) * index / (count - 1);
}

SensorRay pattern_ray(const Pattern *pattern, uint32_t index, double *stretch) {
    uint32_t column = index % pattern->columns, row = index / pattern->columns;
    *stretch = 1.0;
    if (pattern->kind == PATTERN_LIST) {
        return ((const SensorRay *)pattern->rays.items)[index];
    }
    if (pattern->kind == PATTERN_LIDAR) {
        double azimuth = angle_at(pattern->lidar.azimuth, column, pattern->columns);
        double elevation = angle_at(pattern->lidar.elevation, row, pattern->rows);
        double level = physd_cos(elevation);
        return (SensorRay){
            .direction = {-level * physd_sin(azimuth), physd_sin(elevation), -level * physd_cos(azimuth)}};
    }
    double right = (column + 0.5 - 0.5 * pattern->columns) * pattern->pixel_size;
    double up = (0.5 * pattern->rows - row - 0.5) * pattern->pixel_size;
    if (pattern->depth.planar) {
        *stretch = sqrt(right * right + up * up + 1.0);
    }
    return (SensorRay){.direction = {right, up, -1.0}};
}
