// A mesh file as one list of triangles.
#ifndef TOOLS_IMPORT_MESH_H
#define TOOLS_IMPORT_MESH_H

#include "protocol/json/writer.h"
#include "tools/import/request.h"

// Which of the file's axes is to become Y.
typedef enum MeshUp {
    UP_AS_STATED, // a DAE file says; the others are taken as they are
    UP_Y,
    UP_Z,
    UP_FOR_LINK, // in URDF, vertices are in the link's frame already, but glTF's Y is always up
} MeshUp;

typedef struct MeshOptions {
    PhysdPoint scale; // along the axes that it has once it is upright
    MeshUp up;
} MeshOptions;

// Writes `vertices` and `triangles` into an open object.
bool mesh_import(Request *request, const char *path, const MeshOptions *options, JsonWriter *json);

#endif
