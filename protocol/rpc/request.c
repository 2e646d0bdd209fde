// Turns a message's text into a request, or a batch into several.
#include "protocol/rpc/request.h"

#include "protocol/json/reader.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BATCH_REQUESTS = 1024,
    TREE_BYTES_PER_VALUE = sizeof(cJSON) + 32, // a node, malloc's header and a share of the keys
};

Request *request_create(size_t size) {
    Request *request = calloc(1, sizeof *request);
    if (request) {
        request->stage = REQUEST_PARSED;
        request->size = size;
        STAILQ_INIT(&request->members);
    }
    return request;
}

void request_destroy(RpcService *service, Request *request) {
    for (Request *member = STAILQ_FIRST(&request->members), *next = NULL; member; member = next) {
        next = STAILQ_NEXT(member, link);
        request_destroy(service, member);
    }
    service->buffered -= request->charged;
    buffer_free(&request->text);
    rpc_message_free(&request->message);
    free(request);
}

static void request_split_batch(Request *request, cJSON *batch, Span text) {
    int count = cJSON_GetArraySize(batch);
    if (count == 0 || count > MAX_BATCH_REQUESTS) {
        rpc_message_fail(&request->message, RPC_INVALID_REQUEST, count ? FAULT_LIMIT : FAULT_INVALID, NULL,
                         "a batch must have from 1 to %d requests, got %d", MAX_BATCH_REQUESTS, count);
        return;
    }
    Span rest = span_inside(text);
    while (batch->child) {
        Span member_text = span_next(&rest);
        Request *member = request_create(member_text.size);
        if (!member) {
            fault_no_memory(&request->message.fault);
            rpc_message_fail_with(&request->message, RPC_INVALID_REQUEST);
            return;
        }
        rpc_message_take(&member->message, cJSON_DetachItemViaPointer(batch, batch->child), member_text);
        member->in_batch = true;
        member->ends_batch = !batch->child;
        STAILQ_INSERT_TAIL(&request->members, member, link);
    }
}

// A tree can be forty times the size of its text.
static size_t estimate_tree_bytes(Span text) {
    size_t values = 1;
    for (size_t at = 0; at < text.size; at++) {
        values += (text.text[at] == ',') + (text.text[at] == '[') + (text.text[at] == '{');
    }
    return values * TREE_BYTES_PER_VALUE;
}

void request_parse(RpcService *service, Request *request, Span text) {
    size_t bytes = sizeof *request + estimate_tree_bytes(text);
    if (text.size >= RPC_LARGE_MESSAGE && !rpc_service_has_room(service, bytes, &request->message.fault)) {
        rpc_message_fail_with(&request->message, RPC_INVALID_REQUEST);
        return;
    }
    request->charged += bytes;
    service->buffered += bytes;
    cJSON *root = json_parse(text.text, text.size, &request->message.fault);
    if (!root) {
        rpc_message_fail_with(&request->message, RPC_PARSE_ERROR);
    } else if (cJSON_IsArray(root)) {
        request_split_batch(request, root, text);
        cJSON_Delete(root);
    } else {
        rpc_message_take(&request->message, root, text);
    }
}

void request_keep_text(RpcService *service, Request *request, Buffer *text) {
    request->stage = REQUEST_UNPARSED;
    request->text = *text;
    request->charged = text->size;
    service->buffered += request->charged;
    *text = (Buffer){0};
}

void request_parse_kept(RpcService *service, Request *request) {
    request_parse(service, request, (Span){request->text.data, request->text.size});
    buffer_free(&request->text);
}

bool request_is_method(const Request *request, const char *method) {
    return request->stage == REQUEST_PARSED && request->message.method &&
           strcmp(request->message.method, method) == 0;
}
