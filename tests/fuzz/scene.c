// Scene files. One that loads must step, save, and load again from what was saved.
#include "protocol/host/call.h"
#include "protocol/json/reader.h"
#include "tests/fuzz/fuzz.h"

static bool call_with(Host *host, const char *tool, const char *key, cJSON *value) {
    cJSON *arguments = cJSON_CreateObject();
    cJSON_AddItemToObject(arguments, key, value);
    Buffer result = {0};
    Fault fault;
    bool done = host_call(host, tool_find(tool, &fault), arguments, &result, &fault);
    buffer_free(&result);
    cJSON_Delete(arguments);
    return done;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Fault fault;
    cJSON *scene = json_read((const char *)data, size, &fault);
    if (!scene) {
        return 0;
    }
    Host *host = fuzz_create_host();
    if (call_with(host, "scene_load", "scene", scene)) {
        fuzz_require(call_with(host, "scene_save", "path", cJSON_CreateString("saved.json")),
                     "a scene saves");
        call_with(host, "sim_step", "ticks", cJSON_CreateNumber(2));
        fuzz_require(call_with(host, "scene_load", "path", cJSON_CreateString("saved.json")),
                     "a saved scene loads");
    }
    host_destroy(host);
    return 0;
}
