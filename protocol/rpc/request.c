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
    if (request->charged > 0) {
        service->buffered -= request->charged;
    }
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

void request_parse(Request *request, Span text) {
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

// A tree can be forty times the size of its text.
static size_t estimate_tree_bytes(const Buffer *text) {
    size_t values = 1;
    for (size_t at = 0; at < text->size; at++) {
        char byte = text->data[at];
        values += (byte == ',') + (byte == '[') + (byte == '{');
    }
    return values * TREE_BYTES_PER_VALUE;
}

void request_parse_kept(RpcService *service, Request *request) {
    size_t tree_bytes = estimate_tree_bytes(&request->text);
    if (rpc_service_has_room(service, tree_bytes, &request->message.fault)) {
        request->charged += tree_bytes;
        service->buffered += tree_bytes;
        request_parse(request, (Span){request->text.data, request->text.size});
    } else {
        rpc_message_fail_with(&request->message, RPC_INVALID_REQUEST);
    }
    buffer_free(&request->text);
}

bool request_is_method(const Request *request, const char *method) {
    return request->stage == REQUEST_PARSED && request->message.method &&
           strcmp(request->message.method, method) == 0;
}
