// Sends the answer to a request in the form of its era: to the client, into a batch, or nowhere.
#ifndef PROTOCOL_RPC_REPLY_H
#define PROTOCOL_RPC_REPLY_H

#include "protocol/rpc/state.h"

typedef struct Reply {
    RpcClient *client;
    const Request *request;
    JsonWriter json;
    size_t start; // of the reply in its buffer
    RpcSent what;
    const Fault *tool_fault; // goes into the result's `_meta`
} Reply;

// Opens a reply, and within it an MCP result for the caller to fill.
Reply reply_begin_result(RpcClient *client, const Request *request);
void reply_end_result(Reply *reply);

// Says for how long a modern client may keep the result.
void reply_allow_caching(Reply *reply, uint64_t milliseconds);

void reply_empty(RpcClient *client, const Request *request);
void reply_raw(RpcClient *client, const Request *request, const Buffer *result);

// Reports the failure that the request's message holds.
void reply_error(RpcClient *client, const Request *request);
void reply_cancelled(RpcClient *client, const Request *request);
void reply_end_batch(RpcClient *client);

void write_server_info(JsonWriter *json, const char *key);

// Ends and sends what rpc_begin_notification opened in the client's output.
void notification_end(RpcClient *client, JsonWriter *json);

#endif
