// Reading and replacing whole files, kept inside a root folder. These block, so calls run them as work.
#ifndef PROTOCOL_BASE_FILES_H
#define PROTOCOL_BASE_FILES_H

#include "protocol/base/fault.h"
#include "protocol/json/buffer.h"

typedef struct Files {
    const char *root;     // absolute and free of links; NULL allows any path, for the command line
    size_t max_bytes;     // of a file that is read
    const char *reserved; // no path that starts so is written; may be NULL
} Files;

// Appends the file to `contents`. A relative path starts at the root. Faults have no path of their own.
bool files_read(const Files *files, const char *path, Buffer *contents, Fault *fault);

// After a crash at any instant, the file is either as it was or complete.
bool files_replace(const Files *files, const char *path, const void *bytes, size_t size, Fault *fault);

#endif
