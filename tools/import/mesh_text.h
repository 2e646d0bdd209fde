// What assimp leaves undone: it takes only tidy files, and seldom says what is wrong with one.
#ifndef TOOLS_IMPORT_MESH_TEXT_H
#define TOOLS_IMPORT_MESH_TEXT_H

#include "protocol/base/files.h"

// Takes out of a mesh file what means nothing, but would make assimp refuse it or skip a part of it.
void mesh_text_tidy(const char *path, Buffer *contents);

// For a file that gave no triangles. True if it finds a cause, which is then the reason of `why`.
bool mesh_text_diagnose(const Files *files, const char *path, Fault *why);

#endif
