// Reading and writing the arrays of hulls, meshes and heightfields. The physics checks what they mean.
#include "protocol/scene/shape_data.h"

#include "protocol/json/reader.h"

#define NUMBERS_SCHEMA "\"type\":\"array\",\"items\":{\"type\":\"number\"}"

static bool read_size(Reader *reader, const Field *field, cJSON *json, void *value) {
    ShapeSize *size = value;
    bool object = cJSON_IsObject(json);
    cJSON *x = object ? json_member(json, "x") : json->child;
    cJSON *z = object ? json_member(json, "z") : x ? x->next : NULL;
    size->flat = x && z && cJSON_GetArraySize(json) == 2;
    Field plain = *field;
    plain.type = size->flat ? &type_float : &type_vec3;
    if (!size->flat) {
        return type_vec3.read(reader, &plain, json, &size->extents);
    }
    if (!type_float.read(reader, &plain, x, &size->extents.x)) {
        return object ? fault_in_key(reader->fault, "x") : fault_in_index(reader->fault, 0);
    }
    return type_float.read(reader, &plain, z, &size->extents.z) ||
           (object ? fault_in_key(reader->fault, "z") : fault_in_index(reader->fault, 1));
}

static void write_size(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const ShapeSize *size = value;
    json_begin_array(json, key);
    json_float(json, NULL, size->extents.x);
    if (!size->flat) {
        json_float(json, NULL, size->extents.y);
    }
    json_float(json, NULL, size->extents.z);
    json_end_array(json);
}

const Type shape_size_type = {.label = "[x,y,z]",
                              .schema = NUMBERS_SCHEMA,
                              .size = sizeof(ShapeSize),
                              .read = read_size,
                              .write = write_size};

static void write_list(JsonWriter *json, const char *key, const Field *field, const void *value) {
    const List *list = value;
    const Field item = {.type = field->type->element};
    json_begin_array(json, key);
    for (size_t i = 0; i < list->count; i++) {
        item.type->write(json, NULL, &item, (const char *)list->items + i * item.type->size);
    }
    json_end_array(json);
}

const Type points_type = {LIST(&type_point), .write = write_list};

static bool read_triangle(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != 3) {
        return schema_refuse(reader, "three indices of vertices, such as [0,1,2]", json);
    }
    size_t corner = 0;
    for (cJSON *item = json->child; item; item = item->next, corner++) {
        if (!schema_read(reader, &type_u32, item, (uint32_t *)value + corner)) {
            return fault_in_index(reader->fault, corner);
        }
    }
    return true;
}

static void write_triangle(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    json_begin_array(json, key);
    for (int corner = 0; corner < 3; corner++) {
        json_uint(json, NULL, ((const uint32_t *)value)[corner]);
    }
    json_end_array(json);
}

static const Type triangle_type = {.label = "[a,b,c]",
                                   .schema = "\"type\":\"array\",\"items\":{\"type\":\"integer\"}",
                                   .size = 3 * sizeof(uint32_t),
                                   .read = read_triangle,
                                   .write = write_triangle};

const Type triangles_type = {LIST(&triangle_type), .write = write_list};

static bool read_rows(Reader *reader, cJSON *json, Heights *heights) {
    heights->row_length = (uint32_t)cJSON_GetArraySize(json->child);
    size_t rows = 0;
    for (cJSON *row = json->child; row; row = row->next, rows++) {
        if (!cJSON_IsArray(row) || (uint32_t)cJSON_GetArraySize(row) != heights->row_length) {
            schema_refuse(reader, "an array as long as the first row", row);
            return fault_in_index(reader->fault, rows);
        }
    }
    heights->list.count = (uint32_t)rows * heights->row_length;
    float *next = heights->list.items = schema_alloc(reader, heights->list.count, sizeof(float));
    size_t index = 0;
    for (cJSON *row = json->child; next && row; row = row->next) {
        for (cJSON *item = row->child; item; item = item->next, index++) {
            if (!schema_read(reader, &type_float, item, next + index)) {
                fault_in_index(reader->fault, index % heights->row_length);
                return fault_in_index(reader->fault, index / heights->row_length);
            }
        }
    }
    return next != NULL;
}

static bool read_heights(Reader *reader, const Field *field, cJSON *json, void *value) {
    Heights *heights = value;
    return cJSON_IsArray(json) && cJSON_IsArray(json->child) ? read_rows(reader, json, heights)
                                                             : list_read(reader, field, json, &heights->list);
}

const Type heights_type = {
    .label = "array",
    .schema = "\"type\":\"array\",\"items\":{\"anyOf\":[{\"type\":\"number\"},{" NUMBERS_SCHEMA "}]}",
    .size = sizeof(Heights),
    .read = read_heights,
    .write = write_list,
    .element = &type_float};
