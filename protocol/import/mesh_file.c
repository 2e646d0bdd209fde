// From a mesh's path to its vertices and triangles.
#include "protocol/import/mesh_file.h"

#include "protocol/base/names.h"
#include "protocol/import/importer.h"
#include "protocol/json/reader.h"
#include "protocol/scene/shape_data.h"

static bool read_scale(Reader *reader, const Field *field, cJSON *json, void *value) {
    PhysdPoint *scale = value;
    if (cJSON_IsNumber(json)) {
        *scale = (PhysdPoint){json->valuedouble, json->valuedouble, json->valuedouble};
    } else if (!type_point.read(reader, &(Field){.type = &type_point, .unit = field->unit}, json, scale)) {
        return false;
    }
    return (scale->x != 0 && scale->y != 0 && scale->z != 0) ||
           fault_set(reader->fault, FAULT_INVALID, NULL, "must not be zero");
}

static const Type scale_type = {.label = "number or [x,y,z]",
                                .schema = "\"type\":[\"number\",\"array\"]",
                                .size = sizeof(PhysdPoint),
                                .read = read_scale};

static const char *const axis_names[] = {"y", "z", NULL};

static const Field file_fields[] = {
    {"path", &type_string, "Mesh: an OBJ, STL, glTF, GLB, PLY or DAE file", AT(MeshFile, path)},
    {"scale", &scale_type, "With path: 0.001 for millimetres", AT(MeshFile, scale)},
    {"up_axis", &(const Type){CHOICE(axis_names)}, "With path: the file's axis that becomes Y",
     AT(MeshFile, up_axis), .flags = FIELD_OPTIONAL},
    {0},
};
const Type mesh_file_type = {RECORD(MeshFile, file_fields)};

static const cJSON *import_mesh(Reader *reader, const MeshFile *file) {
    Buffer request = {0};
    JsonWriter json = importer_begin(reader, file->path, &request);
    if (file->scale.x != 0) {
        json_point(&json, "scale", file->scale);
    }
    if (is_given(file, &file->up_axis)) {
        json_string(&json, "up_axis", axis_names[file->up_axis]);
    }
    return importer_run(reader, file->path, &request);
}

// The tree refers to the importer's result, which many meshes may share.
static bool adopt(Reader *reader, const cJSON *mesh, const char *key, const Type *type, List *list) {
    cJSON *items = json_member(mesh, key);
    return schema_read(reader, type, items, list) &&
           (cJSON_AddItemReferenceToObject(reader->object, key, items) || fault_no_memory(reader->fault));
}

bool mesh_file_resolve(Reader *reader, const MeshFile *file, List *vertices, List *triangles) {
    if (!file->path) {
        return fault_set(reader->fault, FAULT_INVALID, record_first_given(file_fields, file)->name,
                         "is only for a mesh that is given by the path of its file");
    }
    for (const cJSON *member = reader->object->child; member; member = member->next) {
        if (name_equals("vertices", member->string) || name_equals("triangles", member->string)) {
            return fault_set(reader->fault, FAULT_INVALID, "path",
                             "cannot be given with vertices or triangles");
        }
    }
    const cJSON *mesh = import_mesh(reader, file);
    if (!mesh || !adopt(reader, mesh, "vertices", &points_type, vertices) ||
        !adopt(reader, mesh, "triangles", &triangles_type, triangles)) {
        return fault_in_key(reader->fault, "path");
    }
    for (cJSON *member = reader->object->child, *next; member; member = next) {
        next = member->next;
        if (field_find(file_fields, member->string, NULL)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(reader->object, member));
        }
    }
    return true;
}
