// A tool call on behalf of a request: its progress, and its result as a direct, tool or resource reply.
#include "protocol/rpc/tool_call.h"

#include "protocol/host/image.h"
#include "protocol/json/reader.h"
#include "protocol/rpc/reply.h"

#include <string.h>

#define PROGRESS_INTERVAL (100 * NANOSECONDS_PER_MILLISECOND)

enum {
    // MCP repeats a result as text, and the official clients hang up on a message over 10 MiB.
    MAX_REPEATED_BYTES = 4 << 20,
    // A client keeps this much room for results between calls.
    KEPT_RESULT_BYTES = 64 << 10,
};

static void tool_call_report_progress(void *context, uint64_t done, uint64_t total) {
    RpcClient *client = context;
    uint64_t now = client->service->config.clock();
    if (now < client->active.progress_due || client->link.is_behind(client->link.context)) {
        return;
    }
    client->active.progress_due = now + PROGRESS_INTERVAL;
    JsonWriter json = rpc_begin_notification(client->link.output, "notifications/progress");
    json_begin_object(&json, "params");
    json_tree(&json, "progressToken",
              json_member(STAILQ_FIRST(&client->queue)->message.meta, "progressToken"));
    json_uint(&json, "progress", done);
    if (total > 0) {
        json_uint(&json, "total", total);
    }
    json_end_object(&json);
    notification_end(client, &json);
}

bool tool_call_start(RpcClient *client, Request *request, const Tool *tool, cJSON *arguments, CallForm form) {
    RpcMessage *message = &request->message;
    bool wants_progress =
        message->expects_reply && rpc_id_is_valid(json_member(message->meta, "progressToken"));
    Caller caller = {
        .connection = client->session->number,
        .mcp = form != FORM_DIRECT,
        .read_only = request->access != ACCESS_FULL,
        .context = client,
        .progress = wants_progress ? tool_call_report_progress : NULL,
        .notifier = &client->notifier,
    };
    ActiveCall *active = &client->active;
    active->call = call_create(client->service->config.host, tool, arguments, &caller, &active->result);
    if (!active->call) {
        fault_no_memory(&message->fault);
        return rpc_message_fail_with(message, RPC_INTERNAL_ERROR);
    }
    active->form = form;
    active->progress_due = 0;
    request->stage = REQUEST_CALLED;
    return true;
}

static void write_text_content(JsonWriter *json, const char *text, size_t size) {
    json_begin_array(json, "content");
    json_begin_object(json, NULL);
    json_string(json, "type", "text");
    json_string_sized(json, "text", text, size);
    json_end_object(json);
    json_end_array(json);
}

// The picture that a result starts with, and then its other members as text. False if it has none.
static bool write_image_content(JsonWriter *json, const Buffer *result) {
    static const char opening[] = "{\"" IMAGE_KEY "\":";
    if (result->size < sizeof opening || memcmp(result->data, opening, strlen(opening)) != 0) {
        return false;
    }
    const char *image = result->data + strlen(opening), *end = result->data + result->size;
    const char *comma = memchr(image, ',', end - image);
    Buffer rest = {0};
    buffer_printf(&rest, "{%.*s", (int)(end - comma - 1), comma + 1);
    json_begin_array(json, "content");
    json_begin_object(json, NULL);
    json_string(json, "type", "image");
    json_string(json, "mimeType", "image/png");
    json_raw(json, "data", image, comma - image);
    json_end_object(json);
    json_begin_object(json, NULL);
    json_string(json, "type", "text");
    json_take_string(json, "text", &rest);
    json_end_object(json);
    json_end_array(json);
    return true;
}

static void write_tool_result(JsonWriter *json, const Buffer *result) {
    if (write_image_content(json, result)) {
        return;
    }
    static const char too_large[] = "The result is too large to repeat as text; it is in structuredContent.";
    if (result->size <= MAX_REPEATED_BYTES) {
        write_text_content(json, result->data, result->size);
    } else {
        write_text_content(json, too_large, sizeof too_large - 1);
    }
    json_raw(json, "structuredContent", result->data, result->size);
}

static void write_resource(JsonWriter *json, const cJSON *uri, const Buffer *result) {
    json_begin_array(json, "contents");
    json_begin_object(json, NULL);
    json_string(json, "uri", uri->valuestring);
    json_string(json, "mimeType", "application/json");
    json_string_sized(json, "text", result->data, result->size);
    json_end_object(json);
    json_end_array(json);
}

static void tool_call_reply(RpcClient *client, const Request *request) {
    const ActiveCall *active = &client->active;
    if (active->form == FORM_DIRECT) {
        reply_raw(client, request, &active->result);
        return;
    }
    Reply reply = reply_begin_result(client, request);
    if (active->form == FORM_TOOL) {
        write_tool_result(&reply.json, &active->result);
    } else {
        write_resource(&reply.json, json_member(request->message.params, "uri"), &active->result);
        reply_allow_caching(&reply, 0);
    }
    reply_end_result(&reply);
}

static RpcCode code_of_fault(FaultKind kind) {
    switch (kind) {
    case FAULT_NO_MEMORY:
        return RPC_INTERNAL_ERROR;
    case FAULT_FILE:
    case FAULT_FORBIDDEN:
    case FAULT_CONFLICT:
        return RPC_REFUSED;
    default:
        return RPC_INVALID_PARAMS;
    }
}

static void tool_call_reply_fault(RpcClient *client, Request *request, const Fault *fault) {
    if (client->active.form != FORM_TOOL) {
        request->message.fault = *fault;
        rpc_message_fail_with(&request->message, code_of_fault(fault->kind));
        reply_error(client, request);
        return;
    }
    // Text only: clients check structuredContent against the tool's schema even in an error.
    FaultMessage text = fault_message(fault);
    Reply reply = reply_begin_result(client, request);
    reply.tool_fault = fault;
    write_text_content(&reply.json, text.text, strlen(text.text));
    json_bool(&reply.json, "isError", true);
    reply_end_result(&reply);
}

RpcStatus tool_call_run(RpcClient *client, Request *request) {
    switch (call_run(client->active.call)) {
    case CALL_RUNNING:
        return RPC_RUNNING;
    case CALL_WAITING:
        return RPC_WAITING;
    case CALL_WORK:
        return RPC_WORK;
    case CALL_DONE:
        tool_call_reply(client, request);
        break;
    case CALL_FAILED:
        tool_call_reply_fault(client, request, call_fault(client->active.call));
        break;
    }
    return RPC_FINISHED;
}

void tool_call_end(RpcClient *client) {
    ActiveCall *active = &client->active;
    if (active->call) {
        call_destroy(active->call);
        client->service->long_calls_ended += client->mid_call;
    }
    cJSON_Delete(active->made_arguments);
    active->call = NULL;
    active->made_arguments = NULL;
    buffer_truncate(&active->result, 0);
    if (active->result.capacity > KEPT_RESULT_BYTES) {
        buffer_free(&active->result);
    }
}
