// The files of scenes/, which the Makefile builds into the binary.
#ifndef PROTOCOL_BUILTIN_SCENES_H
#define PROTOCOL_BUILTIN_SCENES_H

#include <stddef.h>

typedef struct BuiltinScene {
    const char *name; // the file's name without ".json"
    const char *text; // followed by a zero byte
    size_t length;
} BuiltinScene;

// Sorted by name. The row after the last has a NULL name.
extern const BuiltinScene builtin_scenes[];

#endif
