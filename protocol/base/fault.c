// Filling and extending faults.
#include "protocol/base/fault.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fault_set(Fault *fault, FaultKind kind, const char *path, const char *format, ...) {
    fault->kind = kind;
    snprintf(fault->path, sizeof fault->path, "%s", path ? path : "");
    va_list values;
    va_start(values, format);
    vsnprintf(fault->reason, sizeof fault->reason, format, values);
    va_end(values);
    return false;
}

bool fault_append(Fault *fault, const char *format, ...) {
    size_t used = strlen(fault->reason);
    va_list values;
    va_start(values, format);
    vsnprintf(fault->reason + used, sizeof fault->reason - used, format, values);
    va_end(values);
    return false;
}

bool fault_no_memory(Fault *fault) {
    return fault_set(fault, FAULT_NO_MEMORY, NULL, "the system is out of memory");
}

bool fault_from_physics(Fault *fault, const PhysdError *error) {
    static const FaultKind kinds[] = {
        [PHYSD_INVALID] = FAULT_INVALID,     [PHYSD_NOT_FOUND] = FAULT_NOT_FOUND,
        [PHYSD_DUPLICATE] = FAULT_DUPLICATE, [PHYSD_LIMIT] = FAULT_LIMIT,
        [PHYSD_NO_MEMORY] = FAULT_NO_MEMORY,
    };
    fault_set(fault, kinds[error->status], error->field, "%s", error->message);
    return error->collider >= 0 && fault_in_item(fault, "colliders", (size_t)error->collider);
}

bool fault_in_key(Fault *fault, const char *key) {
    const char *joint = fault->path[0] == '\0' || fault->path[0] == '[' ? "" : ".";
    char path[2 * FAULT_PATH_BYTES];
    snprintf(path, sizeof path, "%.100s%s%s", key, joint, fault->path);
    path[FAULT_PATH_BYTES - 1] = '\0';
    memcpy(fault->path, path, FAULT_PATH_BYTES);
    return false;
}

bool fault_in_index(Fault *fault, size_t index) {
    char subscript[24];
    snprintf(subscript, sizeof subscript, "[%zu]", index);
    return fault_in_key(fault, subscript);
}

bool fault_in_item(Fault *fault, const char *key, size_t index) {
    fault_in_index(fault, index);
    return fault_in_key(fault, key);
}

FaultMessage fault_message(const Fault *fault) {
    FaultMessage message;
    snprintf(message.text, sizeof message.text, "%s%s%s", fault->path, fault->path[0] ? ": " : "",
             fault->reason);
    return message;
}

const char *fault_kind_name(FaultKind kind) {
    static const char *const names[] = {
        [FAULT_INVALID] = "invalid", [FAULT_NOT_FOUND] = "not_found", [FAULT_DUPLICATE] = "duplicate",
        [FAULT_LIMIT] = "limit",     [FAULT_NO_MEMORY] = "no_memory", [FAULT_SYNTAX] = "syntax",
        [FAULT_FILE] = "file",       [FAULT_FORBIDDEN] = "forbidden", [FAULT_CONFLICT] = "conflict",
    };
    return names[kind];
}
