// What physd asks of the importer. The options are JSON that physd has checked: see protocol/import/.
#ifndef TOOLS_IMPORT_REQUEST_H
#define TOOLS_IMPORT_REQUEST_H

#include "protocol/base/arena.h"
#include "protocol/base/files.h"
#include "protocol/json/reader.h"

typedef struct Request {
    const cJSON *options;
    const char *path;
    Files files;
    Arena arena;
    Fault fault;
} Request;

// These give `otherwise`, NULL or false for an option that is absent.
double request_number(const Request *request, const char *key, double otherwise);
const char *request_text(const Request *request, const char *key);
bool request_flag(const Request *request, const char *key);

// Leaves `numbers` as they are if the option is absent.
void request_numbers(const Request *request, const char *key, double *numbers, int count);

// Zeroed memory that lasts as long as the request. NULL sets the fault.
void *request_alloc(Request *request, size_t count, size_t size);

#endif
