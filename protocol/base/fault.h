// Why a call failed: a kind for programs, and a path and a reason for people.
#ifndef PROTOCOL_BASE_FAULT_H
#define PROTOCOL_BASE_FAULT_H

#include "physd/base.h"

typedef enum FaultKind {
    FAULT_INVALID,   // a value is outside what is accepted
    FAULT_NOT_FOUND, // a name refers to nothing
    FAULT_DUPLICATE, // a name is taken
    FAULT_LIMIT,     // a stated limit would be passed
    FAULT_NO_MEMORY, // the system refused an allocation
    FAULT_SYNTAX,    // text is not JSON
    FAULT_FILE,      // a file could not be read or written
    FAULT_FORBIDDEN, // the caller may not do this
    FAULT_CONFLICT,  // the world's state does not allow it
} FaultKind;

enum { FAULT_PATH_BYTES = 256, FAULT_REASON_BYTES = 1024 };

typedef struct Fault {
    FaultKind kind;
    char path[FAULT_PATH_BYTES];     // such as "bodies[3].radius"; may be empty
    char reason[FAULT_REASON_BYTES]; // such as "must be above 0, got -1"
} Fault;

typedef struct FaultMessage {
    char text[FAULT_PATH_BYTES + FAULT_REASON_BYTES + 2];
} FaultMessage;

// Those that fill or extend a fault return false, so that a check can end with `return fault_set(...)`.
// `path` may be NULL.
__attribute__((format(printf, 4, 5))) bool fault_set(Fault *fault, FaultKind kind, const char *path,
                                                     const char *format, ...);
__attribute__((format(printf, 2, 3))) bool fault_append(Fault *fault, const char *format, ...);
bool fault_no_memory(Fault *fault);

// The path becomes the error's field, under `colliders[i]` if it names a collider.
bool fault_from_physics(Fault *fault, const PhysdError *error);

// A path grows at its front as the failure travels outward, so success pays nothing for it.
bool fault_in_key(Fault *fault, const char *key);
bool fault_in_index(Fault *fault, size_t index);
bool fault_in_item(Fault *fault, const char *key, size_t index);

// "path: reason", or the reason alone.
FaultMessage fault_message(const Fault *fault);

// In snake_case, such as "not_found".
const char *fault_kind_name(FaultKind kind);

#endif
