// The files of viewer/, which the Makefile builds into the binary.
#ifndef SERVER_HTTP_VIEWER_H
#define SERVER_HTTP_VIEWER_H

#include "protocol/json/buffer.h"

typedef struct ViewerFile {
    const char *name;
    const char *bytes;
    size_t size;
} ViewerFile;

// The row after the last has a NULL name.
extern const ViewerFile viewer_files[];

// The file at a request's target, or NULL.
const ViewerFile *viewer_find(const char *target);

// Its own headers, and the blank line.
void viewer_write_headers(Buffer *output, const ViewerFile *file);

#endif
