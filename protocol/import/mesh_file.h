// A mesh that is named by its file.
#ifndef PROTOCOL_IMPORT_MESH_FILE_H
#define PROTOCOL_IMPORT_MESH_FILE_H

#include "protocol/schema/schema.h"

typedef struct MeshFile {
    Given given;
    const char *path;
    PhysdPoint scale;
    int up_axis;
} MeshFile;

// Used inline, in a record that also has the fields `vertices` and `triangles`.
extern const Type mesh_file_type;

// For that record's `finish`. Fills the lists, as points_type and triangles_type would, and puts them into
// the tree in place of the file's fields.
bool mesh_file_resolve(Reader *reader, const MeshFile *file, List *vertices, List *triangles);

#endif
