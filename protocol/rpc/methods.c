// Checks a request's token and era, and finds what answers it.
#include "protocol/rpc/methods.h"

#include "protocol/json/reader.h"
#include "protocol/rpc/reply.h"
#include "protocol/rpc/resources.h"
#include "protocol/rpc/tool_call.h"

#include <string.h>

enum {
    // What is offered changes only when the daemon is replaced.
    CATALOG_CACHE_MILLISECONDS = 60 * 1000,
    // A batch's replies cannot leave until the last is written.
    MAX_BATCH_REPLY_BYTES = 64 << 20,
};

static void write_offer(JsonWriter *json) {
    json_begin_object(json, "capabilities");
    json_begin_object(json, "tools");
    json_end_object(json);
    json_begin_object(json, "resources");
    json_bool(json, "subscribe", true);
    json_bool(json, "listChanged", true);
    json_end_object(json);
    json_end_object(json);
    json_string(json, "instructions", catalog_instructions());
}

static bool method_initialize(RpcClient *client, Request *request) {
    const char *wanted = rpc_message_string(&request->message, "protocolVersion");
    if (!wanted) {
        return false;
    }
    McpVersion version = mcp_version_find(wanted);
    client->session->version = mcp_version_is_legacy(version) ? version : MCP_NEWEST_LEGACY;
    Reply reply = reply_begin_result(client, request);
    reply.what = RPC_SENT_GREETING;
    json_string(&reply.json, "protocolVersion", mcp_version_name(client->session->version));
    write_server_info(&reply.json, "serverInfo");
    write_offer(&reply.json);
    reply_end_result(&reply);
    return true;
}

static bool method_discover(RpcClient *client, Request *request) {
    Reply reply = reply_begin_result(client, request);
    mcp_write_versions(&reply.json, "supportedVersions");
    write_offer(&reply.json);
    reply_allow_caching(&reply, CATALOG_CACHE_MILLISECONDS);
    reply_end_result(&reply);
    return true;
}

static bool method_ping(RpcClient *client, Request *request) {
    reply_empty(client, request);
    return true;
}

// The request's token stands for the connection's later messages, so that a bridge need not rewrite them.
static bool method_authenticate(RpcClient *client, Request *request) {
    client->access = request->access;
    reply_empty(client, request);
    return true;
}

static bool method_follow(RpcClient *client, Request *request) {
    RpcMessage *message = &request->message;
    RpcFollow *follow = client->service->config.follow;
    if (!follow || client->headers || client->follows) {
        return rpc_message_fail(message, RPC_REFUSED, FAULT_INVALID, NULL,
                                "a replica follows `physd serve` over JSON lines, once for each connection");
    }
    client->follows = follow(client->link.context, message->params, &message->fault);
    if (!client->follows) {
        return rpc_message_fail_with(message, RPC_REFUSED);
    }
    reply_empty(client, request);
    return true;
}

static bool method_list_tools(RpcClient *client, Request *request) {
    Reply reply = reply_begin_result(client, request);
    catalog_write_list(&reply.json, "tools", client->service->config.all_tools);
    reply_allow_caching(&reply, CATALOG_CACHE_MILLISECONDS);
    reply_end_result(&reply);
    return true;
}

// Arguments under any other name would be ignored, and the tool run with its defaults.
static bool check_arguments_are_found(RpcMessage *message) {
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, message->params) {
        if (strcmp(member->string, "name") != 0 && strcmp(member->string, "task") != 0) {
            return rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID, member->string,
                                    "is not a parameter of tools/call; a tool's fields go under 'arguments'");
        }
    }
    return true;
}

static bool method_call_tool(RpcClient *client, Request *request) {
    RpcMessage *message = &request->message;
    const char *name = rpc_message_string(message, "name");
    if (!name) {
        return false;
    }
    const Tool *tool = tool_find(name, &message->fault);
    if (!tool) {
        return rpc_message_fail_with(message, RPC_INVALID_PARAMS);
    }
    cJSON *arguments = json_member(message->params, "arguments");
    if (!arguments && !check_arguments_are_found(message)) {
        return false;
    }
    if (arguments && !cJSON_IsObject(arguments) && !cJSON_IsNull(arguments)) {
        return rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID, "arguments",
                                "must be an object, got %s", json_kind_name(arguments));
    }
    return tool_call_start(client, request, tool, cJSON_IsObject(arguments) ? arguments : NULL, FORM_TOOL);
}

static bool method_cancelled(RpcClient *client, Request *request) {
    client_cancel(client, json_member(request->message.params, "requestId"));
    reply_empty(client, request);
    return true;
}

enum { LEGACY = 1, MODERN = 2 };

typedef struct Method {
    const char *name;
    bool (*answer)(RpcClient *client, Request *request); // false when it has made the message fail
    int eras;
    bool paged; // MCP lets it take a cursor
} Method;

static const Method methods[] = {
    {"tools/call", method_call_tool, LEGACY | MODERN, false},
    {"tools/list", method_list_tools, LEGACY | MODERN, true},
    {"initialize", method_initialize, LEGACY, false},
    {"server/discover", method_discover, MODERN, false},
    {"ping", method_ping, LEGACY, false},
    {"resources/list", resources_list, LEGACY | MODERN, true},
    {"resources/templates/list", resources_list_templates, LEGACY | MODERN, true},
    {"resources/read", resources_read, LEGACY | MODERN, false},
    {"resources/subscribe", resources_subscribe, LEGACY, false},
    {"resources/unsubscribe", resources_unsubscribe, LEGACY, false},
    {"subscriptions/listen", resources_listen, MODERN, false},
    {"notifications/cancelled", method_cancelled, LEGACY | MODERN, false},
    {"physd/authenticate", method_authenticate, LEGACY | MODERN, false},
    {RPC_FOLLOW_METHOD, method_follow, LEGACY | MODERN, false},
};

static bool method_answer(const Method *method, RpcClient *client, Request *request) {
    RpcMessage *message = &request->message;
    if (!(method->eras & (message->modern ? MODERN : LEGACY))) {
        return rpc_message_fail(message, RPC_UNKNOWN_METHOD, FAULT_NOT_FOUND, "method", "MCP %s has no '%s'",
                                mcp_version_name(MCP_MODERN), method->name);
    }
    const char *cursor = method->paged ? cJSON_GetStringValue(json_member(message->params, "cursor")) : NULL;
    if (cursor && cursor[0]) {
        return rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID, "cursor",
                                "this list has one page, so it gives out no cursor");
    }
    return method->answer(client, request);
}

static bool check_token(RpcClient *client, Request *request) {
    const Tokens *tokens = client->service->config.tokens;
    const cJSON *token = tokens ? json_member(request->message.meta, TOKEN_META_KEY) : NULL;
    request->access = token ? tokens_access(tokens, cJSON_GetStringValue(token)) : client->access;
    // HTTP has to answer even a notification, and 202 would say that it was accepted.
    request->message.expects_reply |= client->headers && request->access == ACCESS_NONE;
    return request->access != ACCESS_NONE ||
           rpc_message_fail(&request->message, RPC_UNAUTHORIZED, FAULT_FORBIDDEN, NULL, "%s",
                            token ? "the token is not one that this daemon accepts"
                                  : "this daemon needs a token: put it in params._meta[\"" TOKEN_META_KEY
                                    "\"], or pass --token-file to a physd command");
}

static bool request_answer(RpcClient *client, Request *request) {
    RpcMessage *message = &request->message;
    if (!check_token(client, request) || !mcp_check_era(message, client->headers)) {
        return false;
    }
    client->admitted = true;
    if (request->in_batch && message->modern) {
        return rpc_message_fail(message, RPC_INVALID_REQUEST, FAULT_INVALID, NULL,
                                "MCP %s has no JSON-RPC batches", mcp_version_name(MCP_MODERN));
    }
    if (request->in_batch && client->batch.size > MAX_BATCH_REPLY_BYTES) {
        return rpc_message_fail(message, RPC_REFUSED, FAULT_LIMIT, NULL,
                                "not run, since the batch's replies have passed %d bytes",
                                MAX_BATCH_REPLY_BYTES);
    }
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        if (strcmp(message->method, methods[i].name) == 0) {
            return method_answer(&methods[i], client, request);
        }
    }
    if (strchr(message->method, '/')) {
        return rpc_message_fail(message, RPC_UNKNOWN_METHOD, FAULT_NOT_FOUND, "method",
                                "unknown method '%s'; physd has tools/list, tools/call, resources/list and "
                                "resources/read, and takes a tool's name as a method",
                                message->method);
    }
    const Tool *tool = tool_find(message->method, &message->fault);
    return tool ? tool_call_start(client, request, tool, message->params, FORM_DIRECT)
                : rpc_message_fail_with(message, RPC_UNKNOWN_METHOD);
}

void methods_dispatch(RpcClient *client, Request *request) {
    const RpcMessage *message = &request->message;
    if (message->code || (message->method && !request_answer(client, request))) {
        reply_error(client, request);
    }
}
