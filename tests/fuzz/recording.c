// Recordings. Whatever one holds, its report is JSON.
#include "protocol/replay/recording.h"
#include "protocol/json/reader.h"
#include "protocol/replay/replay.h"
#include "tests/fuzz/fuzz.h"

static void replay_text(Host *host, const Buffer *text, const char *scene) {
    Buffer report = {0};
    JsonWriter json = {.buffer = &report};
    Files nowhere = {.root = "/nonexistent"};
    json_begin_object(&json, NULL);
    replay_recording(&(Replay){host, &nowhere, scene, .json = &json}, (Span){text->data, text->size});
    json_end_object(&json);
    Fault fault;
    cJSON *tree = json_read(report.data, report.size, &fault);
    fuzz_require(tree != NULL, "a report is JSON");
    cJSON_Delete(tree);
    buffer_free(&report);
}

// As it is, for the checksum's reader; then sealed, since no mutation would get past that.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Host *host = fuzz_create_host();
    Buffer text = {0};
    buffer_append(&text, data, size);
    buffer_append_text(&text, "\n");
    replay_text(host, &text, NULL);
    recording_seal(&text);
    replay_text(host, &text, size % 8 == 0 ? "demo" : NULL);
    buffer_free(&text);
    host_destroy(host);
    return 0;
}
