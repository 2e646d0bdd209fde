// Finding the files that a robot or a model names, which was often written on another system.
#ifndef TOOLS_IMPORT_LOCATE_H
#define TOOLS_IMPORT_LOCATE_H

#include "protocol/base/files.h"

// Sets `path` to what `name` means in the file `origin`, which may be NULL. A name that is not there as it
// stands may have %20 for a space, or another case in its last part. False if nothing is there.
bool locate_file(const Files *files, const char *origin, const char *name, Buffer *path);

// Likewise for `name` in a folder above `origin`, or in its own. The nearest is taken.
bool locate_above(const Files *files, const char *origin, const char *name, Buffer *path);

// Likewise for PACKAGE/FILE, which may also lie as in a ROS workspace.
bool locate_packaged(const Files *files, const char *origin, const char *name, Buffer *path);

#endif
