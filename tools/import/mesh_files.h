// The files that assimp opens, served from memory after the same checks as any other that physd reads.
#ifndef TOOLS_IMPORT_MESH_FILES_H
#define TOOLS_IMPORT_MESH_FILES_H

#include "protocol/base/files.h"

#include <assimp/cfileio.h>

typedef struct MeshFiles {
    struct aiFileIO io; // first, so that assimp's pointer to it is a pointer to the whole
    const Files *files;
    const char *path; // of the mesh, which may name other files
    bool refused;     // a file could not be read, and `fault` says why of the first
    Fault fault;
} MeshFiles;

MeshFiles mesh_files(const Files *files, const char *path);

#endif
