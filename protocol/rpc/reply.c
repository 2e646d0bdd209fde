// Writes replies into a client's output, or gathers those of a batch.
#include "protocol/rpc/reply.h"

#include "protocol/rpc/version.h"

static Reply reply_begin(RpcClient *client, const Request *request) {
    Buffer *buffer = request->in_batch ? &client->batch : client->link.output;
    size_t start = buffer->size;
    if (request->in_batch) {
        buffer_append_text(buffer, start == 0 ? "[" : ",");
    }
    return (Reply){client, request,        rpc_begin_reply(buffer, &request->message.id),
                   start,  RPC_SENT_REPLY, NULL};
}

static void reply_end(Reply *reply) {
    const RpcMessage *message = &reply->request->message;
    const RpcLink *link = &reply->client->link;
    Buffer *buffer = reply->json.buffer;
    json_end_object(&reply->json);
    if (!message->expects_reply && !message->malformed) {
        bool failed_before = buffer->failed;
        buffer_truncate(buffer, reply->start);
        buffer->failed = failed_before;
    } else if (!reply->request->in_batch) {
        link->sent(link->context, reply->what);
    }
}

void write_server_info(JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    json_string(json, "name", PHYSD_NAME);
    json_string(json, "version", PHYSD_VERSION);
    json_end_object(json);
}

Reply reply_begin_result(RpcClient *client, const Request *request) {
    Reply reply = reply_begin(client, request);
    json_begin_object(&reply.json, "result");
    if (request->message.modern) {
        json_string(&reply.json, "resultType", "complete");
    }
    return reply;
}

static void reply_write_meta(Reply *reply) {
    JsonWriter *json = &reply->json;
    json_begin_object(json, "_meta");
    if (reply->request->message.modern) {
        write_server_info(json, MCP_KEY("serverInfo"));
    }
    if (reply->tool_fault) {
        json_begin_object(json, "physd/error");
        json_string(json, "kind", fault_kind_name(reply->tool_fault->kind));
        json_string(json, "path", reply->tool_fault->path);
        json_end_object(json);
    }
    json_end_object(json);
}

void reply_end_result(Reply *reply) {
    if (reply->request->message.modern || reply->tool_fault) {
        reply_write_meta(reply);
    }
    json_end_object(&reply->json);
    reply_end(reply);
}

void reply_allow_caching(Reply *reply, uint64_t milliseconds) {
    if (reply->request->message.modern) {
        json_uint(&reply->json, "ttlMs", milliseconds);
        json_string(&reply->json, "cacheScope", "private");
    }
}

void reply_empty(RpcClient *client, const Request *request) {
    Reply reply = reply_begin_result(client, request);
    reply_end_result(&reply);
}

void reply_raw(RpcClient *client, const Request *request, const Buffer *result) {
    Reply reply = reply_begin(client, request);
    json_raw(&reply.json, "result", result->data, result->size);
    reply_end(&reply);
}

void reply_error(RpcClient *client, const Request *request) {
    const RpcMessage *message = &request->message;
    Reply reply = reply_begin(client, request);
    rpc_begin_error(&reply.json, message->code, &message->fault);
    if (message->code == RPC_UNSUPPORTED_VERSION) {
        mcp_write_versions(&reply.json, "supported");
        json_string(&reply.json, "requested", message->requested);
    } else if (message->requested) {
        json_string(&reply.json, "uri", message->requested);
    }
    json_end_object(&reply.json);
    json_end_object(&reply.json);
    if (message->malformed) {
        reply.what = RPC_SENT_MALFORMED;
    } else if (message->code == RPC_UNAUTHORIZED) {
        reply.what = RPC_SENT_UNAUTHORIZED;
    } else if (message->modern && message->code == RPC_UNKNOWN_METHOD) {
        reply.what = RPC_SENT_UNKNOWN_METHOD;
    }
    reply_end(&reply);
}

void reply_cancelled(RpcClient *client, const Request *request) {
    if (request->in_batch) {
        client->batch_expects_reply = true;
    } else {
        client->link.sent(client->link.context, RPC_SENT_CANCELLED);
    }
}

void reply_end_batch(RpcClient *client) {
    const RpcLink *link = &client->link;
    if (client->batch.size > 0 || client->batch.failed) {
        buffer_append(link->output, client->batch.data, client->batch.size);
        buffer_append_text(link->output, "]");
        link->output->failed |= client->batch.failed;
        link->sent(link->context, RPC_SENT_REPLY);
    } else if (client->batch_expects_reply) {
        link->sent(link->context, RPC_SENT_CANCELLED);
    }
    buffer_free(&client->batch);
    client->batch_expects_reply = false;
}

void notification_end(RpcClient *client, JsonWriter *json) {
    json_end_object(json);
    client->link.sent(client->link.context, RPC_SENT_NOTIFICATION);
}
