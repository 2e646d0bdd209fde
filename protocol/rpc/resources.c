// Lists, reads and subscribes to the views of each world. A view is the result of a tool.
#include "protocol/rpc/resources.h"

#include "protocol/json/reader.h"
#include "protocol/rpc/reply.h"
#include "protocol/rpc/tool_call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define URI_PREFIX "physd://world/"

typedef struct View {
    const char *suffix, *tool, *description;
} View;

static const View views[] = {
    {"", "world_state", "A world's mode, tick, hash, settings and counts, as world_state gives them"},
    {"/bodies", "body_list", "The first page of a world's bodies, as body_list gives it"},
};

enum { VIEW_COUNT = sizeof views / sizeof *views };

typedef struct Resource {
    const View *view; // NULL when the URI is not one of physd's
    char world[PHYSD_MAX_NAME_BYTES + 1];
} Resource;

static Resource resource_parse(const char *uri) {
    Resource resource = {0};
    if (strncmp(uri, URI_PREFIX, strlen(URI_PREFIX)) != 0) {
        return resource;
    }
    const char *at = uri + strlen(URI_PREFIX);
    for (size_t size = 0; *at && *at != '/' && size < PHYSD_MAX_NAME_BYTES; size++) {
        bool escaped = at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        resource.world[size] = (char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        if (!resource.world[size]) {
            return (Resource){0};
        }
        at += escaped ? 3 : 1;
    }
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        resource.view = strcmp(at, views[i].suffix) == 0 ? &views[i] : resource.view;
    }
    return resource;
}

static void write_uri(JsonWriter *json, const char *world, const View *view) {
    json_raw(json, "uri", "\"" URI_PREFIX, strlen("\"" URI_PREFIX));
    for (const unsigned char *at = (const unsigned char *)world; *at; at++) {
        buffer_printf(json->buffer, isalnum(*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    }
    buffer_printf(json->buffer, "%s\"", view->suffix);
}

// Ends the object that the caller opened with a URI or a template.
static void write_view(JsonWriter *json, const char *name, const View *view) {
    json_format(json, "name", "%s%s", name, view->suffix);
    json_string(json, "description", view->description);
    json_string(json, "mimeType", "application/json");
    json_end_object(json);
}

// Over HTTP, only a session has a stream that later notifications can take.
static Watch *session_watch(RpcClient *client) {
    Watch *watch = &client->session->watch;
    if (client->headers && client->session == &client->own_session) {
        return NULL;
    }
    watch_deliver_to(client->service, watch, client->headers ? watch->client : client);
    return watch;
}

static void reply_end_list(Reply *reply) {
    json_end_array(&reply->json);
    reply_allow_caching(reply, 0);
    reply_end_result(reply);
}

bool resources_list(RpcClient *client, Request *request) {
    const Host *host = client->service->config.host;
    Reply reply = reply_begin_result(client, request);
    json_begin_array(&reply.json, "resources");
    for (uint32_t index = 0; index < host_world_count(host); index++) {
        const char *name = world_name(host_world_at(host, index));
        for (size_t i = 0; i < VIEW_COUNT; i++) {
            json_begin_object(&reply.json, NULL);
            write_uri(&reply.json, name, &views[i]);
            write_view(&reply.json, name, &views[i]);
        }
    }
    reply_end_list(&reply);
    // A legacy client does not ask to hear of changes to the list: having read it is the sign.
    bool greeted = !request->message.modern && client->session->version != MCP_NO_VERSION;
    Watch *watch = greeted ? session_watch(client) : NULL;
    if (watch) {
        watch_follow_list(watch, host);
    }
    return true;
}

bool resources_list_templates(RpcClient *client, Request *request) {
    Reply reply = reply_begin_result(client, request);
    json_begin_array(&reply.json, "resourceTemplates");
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        json_begin_object(&reply.json, NULL);
        json_format(&reply.json, "uriTemplate", URI_PREFIX "{world}%s", views[i].suffix);
        write_view(&reply.json, "world", &views[i]);
    }
    reply_end_list(&reply);
    return true;
}

bool resources_read(RpcClient *client, Request *request) {
    RpcMessage *message = &request->message;
    const char *uri = rpc_message_string(message, "uri");
    if (!uri) {
        return false;
    }
    Resource resource = resource_parse(uri);
    if (!resource.view || !host_world_find(client->service->config.host, resource.world)) {
        message->requested = uri;
        return rpc_message_fail(message, message->modern ? RPC_INVALID_PARAMS : RPC_UNKNOWN_RESOURCE,
                                FAULT_NOT_FOUND, "uri",
                                "no resource '%s'; resources/list gives those there are", uri);
    }
    cJSON *arguments = client->active.made_arguments = cJSON_CreateObject();
    if (!cJSON_AddStringToObject(arguments, "world", resource.world)) {
        fault_no_memory(&message->fault);
        return rpc_message_fail_with(message, RPC_INTERNAL_ERROR);
    }
    const Tool *tool = tool_find(resource.view->tool, &message->fault);
    return tool ? tool_call_start(client, request, tool, arguments, FORM_RESOURCE)
                : rpc_message_fail_with(message, RPC_INTERNAL_ERROR);
}

// The resource need not exist yet.
static bool subscribe_to(Watch *watch, const char *uri, RpcMessage *message) {
    Resource resource = resource_parse(uri);
    return watch_add(watch, uri, resource.view ? resource.world : "", &message->fault) ||
           rpc_message_fail_with(message, RPC_INVALID_PARAMS);
}

bool resources_subscribe(RpcClient *client, Request *request) {
    const char *uri = rpc_message_string(&request->message, "uri");
    if (!uri) {
        return false;
    }
    Watch *watch = session_watch(client);
    if (!watch) {
        return rpc_message_fail(&request->message, RPC_INVALID_REQUEST, FAULT_INVALID, "Mcp-Session-Id",
                                "a subscription needs the session that initialize gives");
    }
    if (!subscribe_to(watch, uri, &request->message)) {
        return false;
    }
    reply_empty(client, request);
    return true;
}

bool resources_unsubscribe(RpcClient *client, Request *request) {
    const char *uri = rpc_message_string(&request->message, "uri");
    if (uri) {
        watch_remove(&client->session->watch, uri);
        reply_empty(client, request);
    }
    return uri != NULL;
}

static bool listen_to(Watch *watch, const cJSON *uris, RpcMessage *message) {
    const cJSON *uri = NULL;
    bool strings = !uris || cJSON_IsArray(uris);
    cJSON_ArrayForEach (uri, uris) {
        strings = strings && cJSON_IsString(uri);
        if (strings && !subscribe_to(watch, uri->valuestring, message)) {
            return false;
        }
    }
    return strings || rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID,
                                       "notifications.resourceSubscriptions", "must be an array of URIs");
}

bool resources_listen(RpcClient *client, Request *request) {
    RpcMessage *message = &request->message;
    const cJSON *wanted = json_member(message->params, "notifications");
    if (!cJSON_IsObject(wanted) || !message->expects_reply) {
        return rpc_message_fail(message, RPC_INVALID_PARAMS, FAULT_INVALID, "notifications",
                                "must be an object such as {\"resourceSubscriptions\": [\"" URI_PREFIX
                                "main\"]}");
    }
    Watch *watch = watch_create(client, &message->id, &message->fault);
    if (!watch) {
        return rpc_message_fail_with(message, RPC_REFUSED);
    }
    if (!listen_to(watch, json_member(wanted, "resourceSubscriptions"), message)) {
        watch_destroy(watch);
        return false;
    }
    if (cJSON_IsTrue(json_member(wanted, "resourcesListChanged"))) {
        watch_follow_list(watch, client->service->config.host);
    }
    watch_acknowledge(watch);
    return true;
}
