// The insides of a client, for the files of this folder.
#ifndef PROTOCOL_RPC_STATE_H
#define PROTOCOL_RPC_STATE_H

#include "protocol/host/call.h"
#include "protocol/rpc/client.h"
#include "protocol/rpc/request.h"
#include "protocol/rpc/watch.h"

struct RpcSession {
    uint64_t number; // who the client is, to the tools
    McpVersion version;
    Watch watch;
};

// How a tool's result is dressed.
typedef enum CallForm { FORM_DIRECT, FORM_TOOL, FORM_RESOURCE } CallForm;

// The call that serves the first request.
typedef struct ActiveCall {
    Call *call;
    CallForm form;
    cJSON *made_arguments; // for a resource
    Buffer result;
    uint64_t progress_due;
} ActiveCall;

struct RpcClient {
    Notifier notifier; // first, so that its address is the client's
    RpcService *service;
    RpcLink link;
    LIST_ENTRY(RpcClient) siblings;

    Access access;             // of messages that bring no token of their own
    const McpHeaders *headers; // NULL outside HTTP
    RpcSession own_session;
    RpcSession *session;
    bool admitted;
    bool follows; // it is a replica

    RequestQueue queue;
    size_t queued_count, queued_bytes;
    ActiveCall active;
    bool mid_call;
    uint64_t mid_call_since;

    Buffer batch; // the replies so far
    bool batch_expects_reply;

    uint32_t holds;   // by streams
    uint32_t watches; // that deliver here
    NotifierClosing *closing;
    void *holder;
};

// Marks the request with this id, among those of the client's session, as cancelled.
void client_cancel(RpcClient *client, const cJSON *id);

#endif
