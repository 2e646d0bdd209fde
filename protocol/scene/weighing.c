// Reading and writing a centre of mass and an inertia tensor. The physics checks what they mean.
#include "protocol/scene/weighing.h"

#include "physd/body.h"

#include <string.h>

#define NUMBERS_SCHEMA "\"type\":\"array\",\"items\":{\"type\":\"number\"}"

enum { DIAGONAL = 3, ENTRIES = 6 };

static bool read_center(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    PhysdCenter *center = value;
    center->given = true;
    return schema_read(reader, &type_vec3, json, &center->local);
}

static void write_center(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    json_vec3(json, key, ((const PhysdCenter *)value)->local);
}

const Type center_type = {.label = "[x,y,z]",
                          .schema = NUMBERS_SCHEMA,
                          .size = sizeof(PhysdCenter),
                          .read = read_center,
                          .write = write_center};

static bool read_tensor(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    int count = cJSON_IsArray(json) ? cJSON_GetArraySize(json) : 0;
    if (count != DIAGONAL && count != ENTRIES) {
        return schema_refuse(reader, "[xx,yy,zz] or [xx,yy,zz,xy,xz,yz]", json);
    }
    float entries[ENTRIES] = {0};
    size_t index = 0;
    for (cJSON *item = json->child; item; item = item->next, index++) {
        if (!schema_read(reader, &type_float, item, &entries[index])) {
            return fault_in_index(reader->fault, index);
        }
        if (index < DIAGONAL && entries[index] <= 0) {
            fault_set(reader->fault, FAULT_INVALID, NULL, "must be above 0, got %g", entries[index]);
            return fault_in_index(reader->fault, index);
        }
    }
    memcpy(value, entries, sizeof entries);
    return true;
}

static void write_tensor(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    float entries[ENTRIES];
    memcpy(entries, value, sizeof entries);
    json_begin_array(json, key);
    for (int i = 0; i < ENTRIES; i++) {
        json_float(json, NULL, entries[i]);
    }
    json_end_array(json);
}

const Type tensor_type = {.label = "array",
                          .schema = NUMBERS_SCHEMA,
                          .size = sizeof(PhysdInertia),
                          .read = read_tensor,
                          .write = write_tensor};
