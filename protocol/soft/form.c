// The fields of a soft body's portable form. The physics checks what they mean.
#include "protocol/soft/form.h"

#include <stdlib.h>

// A row of whole numbers followed by floats, each of four bytes.
typedef struct RowType {
    Type type;
    size_t whole;
} RowType;

static const Type *column_type(const Field *field, size_t column) {
    return column < ((const RowType *)field->type)->whole ? &type_u32 : &type_float;
}

static bool read_row(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (!cJSON_IsArray(json) || (size_t)cJSON_GetArraySize(json) * sizeof(uint32_t) != field->type->size) {
        return schema_refuse(reader, field->type->label, json);
    }
    size_t column = 0;
    for (cJSON *item = json->child; item; item = item->next, column++) {
        if (!schema_read(reader, column_type(field, column), item, (uint32_t *)value + column)) {
            return fault_in_index(reader->fault, column);
        }
    }
    return true;
}

static void write_row(JsonWriter *json, const char *key, const Field *field, const void *value) {
    json_begin_array(json, key);
    for (size_t column = 0; column < field->type->size / sizeof(uint32_t); column++) {
        const Field cell = {.type = column_type(field, column)};
        cell.type->write(json, NULL, &cell, (const uint32_t *)value + column);
    }
    json_end_array(json);
}

#define ROW(name, text, whole, floats)                                                            \
    static const RowType name = {{.label = (text),                                                \
                                  .schema = "\"type\":\"array\",\"items\":{\"type\":\"number\"}", \
                                  .size = ((whole) + (floats)) * sizeof(uint32_t),                \
                                  .read = read_row,                                               \
                                  .write = write_row},                                            \
                                 whole}

ROW(cell_row, "[a,b,c,d]", 4, 0);
ROW(face_row, "[a,b,c]", 3, 0);
ROW(cell_dent_row, "[cell,xx,xy,xz,yy,yz,zz]", 1, 6);
ROW(edge_dent_row, "[a,b,amount]", 2, 1);
ROW(vertex_row, "[a,b,c,d,wa,wb,wc,wd]", 4, 4);
ROW(cage_row, "[filled,stray,open,seams,pieces,high,low]", 7, 0);

static bool read_list(Reader *reader, const Field *field, cJSON *json, void *value) {
    List list = {0};
    bool read = list_read(reader, field, json, &list);
    *(PhysdList *)value = (PhysdList){list.items, list.count};
    return read;
}

// An empty one is left out.
static void write_list(JsonWriter *json, const char *key, const Field *field, const void *value) {
    const PhysdList *list = value;
    const Field item = {.type = field->type->element};
    if (list->count > 0) {
        json_begin_array(json, key);
        for (size_t i = 0; i < list->count; i++) {
            item.type->write(json, NULL, &item, (const char *)list->items + i * item.type->size);
        }
        json_end_array(json);
    }
}

typedef struct FormSpec {
    Given given;
    PhysdSoftForm form;
} FormSpec;

#define FORM(member) AT(FormSpec, form.member)
#define ROWS(item)                            \
    (&(const Type){.label = "array",          \
                   .size = sizeof(PhysdList), \
                   .read = read_list,         \
                   .write = write_list,       \
                   .element = (item)})

static const Field form_fields[] = {
    {"particle_radius", &type_float, "Its contact skin", "m", FORM(particle_radius), .flags = FIELD_REQUIRED},
    {"spacing", &type_float, "Between neighbouring particles", "m", FORM(spacing), .flags = FIELD_REQUIRED},
    {"torn", &type_bool, "It has been torn or cut", FORM(torn)},
    {"piece", &type_bool, "It came off another body", FORM(piece)},
    {"rest", ROWS(&type_vec3), "Each particle as built, in the body's frame", "m", FORM(rest),
     .flags = FIELD_REQUIRED},
    {"shares", ROWS(&type_float),
     "Each one's part of the volume in m^3, or of a cloth's area in m^2; mass is in proportion", FORM(shares),
     .flags = FIELD_REQUIRED},
    {"positions", ROWS(&type_vec3), "Now, in the body's frame; left out, as built", "m", FORM(positions)},
    {"velocities", ROWS(&type_vec3), "In world axes, beyond the body's velocity and angular_velocity", "m/s",
     FORM(velocities)},
    {"settled", ROWS(&type_vec3), "Where each would rest with its dents; left out, as built", "m",
     FORM(settled)},
    {"cells", ROWS(&cell_row.type), "A solid's tetrahedra, each with (b - a) x (c - a) . (d - a) > 0 at rest",
     FORM(cells)},
    {"faces", ROWS(&face_row.type), "Or a sheet's triangles, counter-clockwise from outside", FORM(faces)},
    {"cell_dents", ROWS(&cell_dent_row.type),
     "The strain that has stayed in a cell, along the axes it was built in", FORM(cell_dents)},
    {"edge_dents", ROWS(&edge_dent_row.type),
     "The stretch that has stayed in an edge, as a share of its length", FORM(edge_dents)},
    {"fold_dents", ROWS(&edge_dent_row.type),
     "The bend that has stayed about a sheet's edge, as 2 sin(angle / 2)", FORM(fold_dents)},
    {"carried_vertices", ROWS(&vertex_row.type),
     "Of a mesh that the cells carry: a cell's particles, and their weights", FORM(carried_vertices)},
    {"carried_faces", ROWS(&face_row.type), "Its triangles", FORM(carried_faces)},
    {"cage_cell_size", &type_float, "Of a mesh: as bodyState reports it", "m", FORM(cage.cell_size)},
    {"cage_counts", &cage_row.type, "Likewise, with the two halves of the digest",
     .offset = offsetof(FormSpec, form.cage.filled_parts), .size = sizeof(uint32_t[7]),
     .flags = FIELD_OPTIONAL},
    {0},
};

static bool read_form(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    FormSpec *spec = schema_alloc(reader, 1, sizeof *spec);
    *(const PhysdSoftForm **)value = spec ? &spec->form : NULL;
    return spec && schema_read(reader, &(Type){RECORD(FormSpec, form_fields)}, json, spec);
}

const Type soft_form_type = {
    .label = "object",
    .size = sizeof(PhysdSoftForm *),
    .read = read_form,
    .fields = form_fields,
    .topic = "soft_state",
    .about =
        "The `state` of a soft body: its particles and elements as they stand, which are built in place of "
        "its "
        "shape. scene_save writes it for a body that is deformed or torn, and any solver revision reads it.",
    .example = "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"position\":[0,2,6],\"soft\":{\"state\":{"
               "\"particle_radius\":0.05,\"spacing\":1,\"rest\":[[0,0,0],[1,0,0],[0,1,0],[0,0,1]],"
               "\"shares\":[0.04,0.04,0.04,0.04],\"cells\":[[0,1,2,3]]}}}]}}",
};

void soft_form_write(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id) {
    PhysdSoftForm *form = physd_soft_form(physics, id);
    if (!form) {
        json->buffer->failed = true;
        return;
    }
    json_begin_object(json, key);
    record_write(json, form_fields, &(FormSpec){.form = *form}, &(FormSpec){0});
    json_end_object(json);
    free(form);
}
