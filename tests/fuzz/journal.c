// Journals and checkpoints, as they are and with good checksums, which mutation alone would never find.
#include "protocol/journal/ledger.h"
#include "tests/fuzz/fuzz.h"

static void read_as(Span text, int kind) {
    Host *host = fuzz_create_host();
    Ledger ledger;
    Fault fault;
    ledger_read(host, text, kind, &ledger, &fault);
    fuzz_require(ledger.whole_bytes <= text.size, "no more is kept than there is");
    fuzz_require(ledger.whole_bytes == 0 || text.text[ledger.whole_bytes - 1] == '\n',
                 "whole lines are kept");
    fuzz_require(host_world_find(host, HOST_MAIN_WORLD) != NULL, "the main world stays");
    host_destroy(host);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Outbox records = {0};
    buffer_append(&records.text, data, size);
    buffer_append(&records.text, "\n", 1);
    Buffer sealed = {0};
    for (uint64_t chain = 0; !outbox_is_empty(&records);) {
        ledger_write(&records, &sealed, &chain);
    }
    read_as((Span){sealed.data, sealed.size}, CHANGE_JOURNAL);
    read_as((Span){sealed.data, sealed.size}, CHANGE_CHECKPOINT);
    read_as((Span){(const char *)data, size}, CHANGE_JOURNAL);
    outbox_free(&records);
    buffer_free(&sealed);
    return 0;
}
