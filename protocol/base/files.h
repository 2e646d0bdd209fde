// Reading and replacing whole files, kept inside a root folder. These block, so calls run them as work.
#ifndef PROTOCOL_BASE_FILES_H
#define PROTOCOL_BASE_FILES_H

#include "protocol/base/fault.h"
#include "protocol/json/buffer.h"

typedef struct Files {
    const char *root;      // absolute and free of links; NULL allows any path, for the command line
    size_t max_bytes;      // of a file that is read
    const char *reserved;  // no path that starts so is written; may be NULL
    double import_seconds; // that the importer may take over one file; 0 for the default
    size_t import_bytes;   // of memory, likewise
} Files;

// Appends the file to `contents`. A relative path starts at the root. Faults have no path of their own.
bool files_read(const Files *files, const char *path, Buffer *contents, Fault *fault);

// Whether files_read would find something there.
bool files_exist(const Files *files, const char *path);

// Appends the path that `name` means in the file `origin`, which may be NULL. A backslash is a slash.
void files_beside(const char *origin, const char *name, Buffer *path);

// Ignoring case. `extension` has its dot.
bool files_named_as(const char *path, const char *extension);

// After a crash at any instant, the file is either as it was or complete.
bool files_replace(const Files *files, const char *path, const void *bytes, size_t size, Fault *fault);

#endif
