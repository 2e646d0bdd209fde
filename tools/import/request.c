// Reading a request's options.
#include "tools/import/request.h"

double request_number(const Request *request, const char *key, double otherwise) {
    const cJSON *value = json_member(request->options, key);
    return cJSON_IsNumber(value) ? value->valuedouble : otherwise;
}

const char *request_text(const Request *request, const char *key) {
    return cJSON_GetStringValue(json_member(request->options, key));
}

bool request_flag(const Request *request, const char *key) {
    return cJSON_IsTrue(json_member(request->options, key));
}

void request_numbers(const Request *request, const char *key, double *numbers, int count) {
    const cJSON *array = json_member(request->options, key);
    for (int i = 0; i < count && i < cJSON_GetArraySize(array); i++) {
        numbers[i] = cJSON_GetArrayItem(array, i)->valuedouble;
    }
}

void *request_alloc(Request *request, size_t count, size_t size) {
    void *items = arena_alloc(&request->arena, count, size);
    if (!items) {
        fault_no_memory(&request->fault);
    }
    return items;
}
