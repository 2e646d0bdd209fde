// Lines of JSON-RPC against a real host. Whatever comes in, each message that goes out is one line of JSON.
#include "protocol/json/reader.h"
#include "protocol/rpc/client.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { RUNS_PER_LINE = 4 };

static void check_output(void *context, RpcSent what) {
    Buffer *output = context;
    if (what != RPC_SENT_CANCELLED) {
        Fault fault;
        cJSON *message = json_read(output->data, output->size, &fault);
        fuzz_require(message && !memchr(output->data, '\n', output->size), "output is JSON on one line");
        cJSON_Delete(message);
    }
    buffer_truncate(output, 0);
}

static void ignore_wake(void *context) {
    (void)context;
}

static bool never_behind(void *context) {
    (void)context;
    return false;
}

static void run_a_little(RpcService *service, RpcClient *client) {
    for (int run = 0; run < RUNS_PER_LINE && !rpc_client_is_idle(client); run++) {
        if (rpc_client_run(client) == RPC_WORK) {
            rpc_client_work(client);
        }
        rpc_client_answer_pings(client);
    }
    rpc_service_advance(service);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    RpcConfig config = {.host = fuzz_create_host(), .clock = fuzz_clock, .buffer_limit = 64 << 20};
    RpcService service;
    Fault fault;
    fuzz_require(rpc_service_init(&service, &config, &fault), "a service can be made");
    Buffer output = {0};
    RpcClient *client =
        rpc_client_create(&service, &(RpcLink){&output, &output, check_output, ignore_wake, never_behind});
    for (size_t at = 0; at < size;) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        Span line = {(const char *)data + at, end ? (size_t)(end - data) - at : size - at};
        rpc_client_submit(client, line);
        run_a_little(&service, client);
        at += line.size + 1;
    }
    rpc_client_abandon(client, "the input has ended");
    rpc_client_destroy(client);
    fuzz_require(service.buffered == 0, "the budget is given back");
    buffer_free(&output);
    rpc_service_free(&service);
    host_destroy(config.host);
    return 0;
}
