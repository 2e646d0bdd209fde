// Running physd-import, the program that reads mesh and URDF files. It blocks, so calls run it as work.
#ifndef PROTOCOL_IMPORT_IMPORTER_H
#define PROTOCOL_IMPORT_IMPORTER_H

#include "protocol/schema/schema.h"

#define IMPORT_DEFAULT_SECONDS 30.0
#define IMPORT_DEFAULT_BYTES ((size_t)2 << 30)

// Opens a request to read `path`, as the reader's file means it. The caller adds options.
JsonWriter importer_begin(const Reader *reader, const char *path, Buffer *request);

// Takes the request, and returns the result, which lasts as long as the reader's arena; or NULL. An equal
// request in the same arena gives the same tree.
cJSON *importer_run(Reader *reader, const char *path, Buffer *request);

#endif
