// The envelopes of JSON-RPC 2.0.
#include "protocol/rpc/message.h"

#include "protocol/json/reader.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// From here on a double no longer holds every integer.
#define EXACT_INTEGER_LIMIT 0x1p53

bool rpc_message_fail_with(RpcMessage *message, RpcCode code) {
    message->code = code;
    if (code == RPC_PARSE_ERROR || code == RPC_INVALID_REQUEST) {
        message->malformed = message->expects_reply = true;
    }
    return false;
}

bool rpc_message_fail(RpcMessage *message, RpcCode code, FaultKind kind, const char *path, const char *format,
                      ...) {
    char reason[FAULT_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    fault_set(&message->fault, kind, path, "%s", reason);
    return rpc_message_fail_with(message, code);
}

const char *rpc_message_string(RpcMessage *message, const char *key) {
    const cJSON *value = json_member(message->params, key);
    if (!cJSON_IsString(value)) {
        rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID, key, "must be a string, got %s",
                         value ? json_kind_name(value) : "nothing");
    }
    return cJSON_GetStringValue(value);
}

bool rpc_id_is_valid(const cJSON *value) {
    return cJSON_IsString(value) || (cJSON_IsNumber(value) && isfinite(value->valuedouble) &&
                                     value->valuedouble == floor(value->valuedouble));
}

bool rpc_id_equals(const RpcId *id, const cJSON *value) {
    if (cJSON_IsString(id->value) && cJSON_IsString(value)) {
        return strcmp(id->value->valuestring, value->valuestring) == 0;
    }
    return cJSON_IsNumber(id->value) && cJSON_IsNumber(value) && id->value->valuedouble == value->valuedouble;
}

void rpc_id_write(JsonWriter *json, const char *key, const RpcId *id) {
    if (id->digits[0]) {
        json_raw(json, key, id->digits, strlen(id->digits));
    } else if (cJSON_IsNumber(id->value)) {
        json_int(json, key, (int64_t)id->value->valuedouble);
    } else {
        json_string(json, key, id->value->valuestring);
    }
}

static bool message_read_id(RpcMessage *message, Span text) {
    const cJSON *id = json_member(message->root, "id");
    if (!id) {
        return true;
    }
    if (!rpc_id_is_valid(id)) {
        return rpc_message_fail(message, RPC_INVALID_REQUEST, FAULT_INVALID, "id",
                                "must be a string or an integer; leave it out to get no reply");
    }
    if (cJSON_IsNumber(id) && fabs(id->valuedouble) >= EXACT_INTEGER_LIMIT) {
        Span digits = span_of_member(text, message->root, id);
        if (digits.size >= RPC_ID_DIGITS) {
            return rpc_message_fail(message, RPC_INVALID_REQUEST, FAULT_LIMIT, "id",
                                    "a number may have at most %d characters; use a string",
                                    RPC_ID_DIGITS - 1);
        }
        memcpy(message->id.digits, digits.text, digits.size);
    }
    message->id.value = id;
    message->expects_reply = true;
    return true;
}

// A misspelt "params" would otherwise run the tool with its defaults.
static bool message_check_members(RpcMessage *message) {
    static const char *const members[] = {"jsonrpc", "id", "method", "params"};
    enum { MEMBER_COUNT = sizeof members / sizeof *members };
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, message->root) {
        size_t known = 0;
        while (known < MEMBER_COUNT && strcmp(member->string, members[known]) != 0) {
            known++;
        }
        if (known == MEMBER_COUNT) {
            return rpc_message_fail(message, RPC_INVALID_REQUEST, FAULT_INVALID, member->string,
                                    "is not part of a request, which has jsonrpc, id, method and params");
        }
    }
    return true;
}

static bool message_read_method(RpcMessage *message) {
    const char *version = cJSON_GetStringValue(json_member(message->root, "jsonrpc"));
    if (!version || strcmp(version, "2.0") != 0) {
        return rpc_message_fail(message, RPC_INVALID_REQUEST, FAULT_INVALID, "jsonrpc", "must be \"2.0\"");
    }
    const cJSON *method = json_member(message->root, "method");
    if (!cJSON_IsString(method)) {
        return rpc_message_fail(message, RPC_INVALID_REQUEST, FAULT_INVALID, "method",
                                "must be a string, got %s", method ? json_kind_name(method) : "nothing");
    }
    message->method = method->valuestring;
    return true;
}

static bool message_read_params(RpcMessage *message) {
    cJSON *params = json_member(message->root, "params");
    if (!params || cJSON_IsNull(params)) {
        return true;
    }
    if (!cJSON_IsObject(params)) {
        return rpc_message_fail(message, cJSON_IsArray(params) ? RPC_INVALID_PARAMS : RPC_INVALID_REQUEST,
                                FAULT_INVALID, "params", "must be an object, got %s", json_kind_name(params));
    }
    message->params = params;
    cJSON *meta = json_member(params, "_meta");
    if (meta && !cJSON_IsObject(meta) && !cJSON_IsNull(meta)) {
        return rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID, "_meta",
                                "must be an object, got %s", json_kind_name(meta));
    }
    message->meta = cJSON_DetachItemViaPointer(params, meta);
    return true;
}

static bool is_response(const cJSON *root) {
    return !json_member(root, "method") && (json_member(root, "result") || json_member(root, "error"));
}

void rpc_message_take(RpcMessage *message, cJSON *root, Span text) {
    message->root = root;
    if (!cJSON_IsObject(root)) {
        rpc_message_fail(message, RPC_INVALID_REQUEST, FAULT_INVALID, NULL,
                         "a request must be an object with jsonrpc, id, method and params, got %s",
                         json_kind_name(root));
        return;
    }
    if (is_response(root) || !message_read_id(message, text) || !message_read_method(message) ||
        !message_check_members(message)) {
        return;
    }
    if (!json_check(root, &message->fault)) {
        rpc_message_fail_with(message, RPC_INVALID_PARAMS);
        return;
    }
    message_read_params(message);
}

void rpc_message_free(RpcMessage *message) {
    cJSON_Delete(message->root);
    cJSON_Delete(message->meta);
    message->root = message->meta = message->params = NULL;
    message->method = NULL;
    message->id.value = NULL;
}

static JsonWriter begin_envelope(Buffer *output) {
    JsonWriter json = {.buffer = output};
    json_begin_object(&json, NULL);
    json_string(&json, "jsonrpc", "2.0");
    return json;
}

JsonWriter rpc_begin_reply(Buffer *output, const RpcId *id) {
    JsonWriter json = begin_envelope(output);
    if (id->value) {
        rpc_id_write(&json, "id", id);
    }
    return json;
}

JsonWriter rpc_begin_notification(Buffer *output, const char *method) {
    JsonWriter json = begin_envelope(output);
    json_string(&json, "method", method);
    return json;
}

void rpc_begin_error(JsonWriter *json, RpcCode code, const Fault *fault) {
    FaultMessage text = fault_message(fault);
    json_begin_object(json, "error");
    json_int(json, "code", code);
    json_string(json, "message", text.text);
    json_begin_object(json, "data");
    json_string(json, "kind", fault_kind_name(fault->kind));
    json_string(json, "path", fault->path);
}

void rpc_write_refusal(Buffer *output, RpcCode code, const Fault *fault) {
    JsonWriter json = begin_envelope(output);
    rpc_begin_error(&json, code, fault);
    json_end_object(&json);
    json_end_object(&json);
    json_end_object(&json);
}
