// One client's messages, answered in order. A transport hands in their text and carries the output away.
#ifndef PROTOCOL_RPC_CLIENT_H
#define PROTOCOL_RPC_CLIENT_H

#include "protocol/rpc/era.h"
#include "protocol/rpc/service.h"

typedef struct RpcClient RpcClient;

// What a legacy handshake sets up. Each client has its own, but over HTTP one spans many connections.
typedef struct RpcSession RpcSession;

typedef enum RpcSent {
    RPC_SENT_NOTIFICATION,
    RPC_SENT_REPLY,
    RPC_SENT_GREETING,       // the reply to `initialize`
    RPC_SENT_MALFORMED,      // an error that HTTP reports as 400
    RPC_SENT_UNAUTHORIZED,   // an error that HTTP reports as 401
    RPC_SENT_UNKNOWN_METHOD, // an error that HTTP reports as 404
    RPC_SENT_CANCELLED,      // no text: a request ended without its reply
} RpcSent;

typedef struct RpcLink {
    void *context;
    Buffer *output;                            // each message is appended whole, with no line end
    void (*sent)(void *context, RpcSent what); // and then this is called
    void (*wake)(void *context);               // another client's doing has left this one something to run
    bool (*is_behind)(void *context);
} RpcLink;

typedef enum RpcStatus {
    RPC_FINISHED, // the first message, if any, has been dealt with
    RPC_RUNNING,  // a slice is over: poll, then run again
    RPC_WAITING,  // run again when the service's long_calls_ended has risen
    RPC_WORK,     // rpc_client_work must run, on any thread; then run again
} RpcStatus;

// NULL when memory runs out.
RpcClient *rpc_client_create(RpcService *service, const RpcLink *link);

// Cancels what is unfinished. Not allowed while rpc_client_work runs.
void rpc_client_destroy(RpcClient *client);

// Each queues one message, and returns false when memory runs out. A cancellation takes effect at once.
bool rpc_client_submit(RpcClient *client, Span text);
bool rpc_client_submit_buffer(RpcClient *client, Buffer *text); // may take the bytes, and leave it zeroed
bool rpc_client_submit_refusal(RpcClient *client, const Fault *fault);

RpcStatus rpc_client_run(RpcClient *client);
void rpc_client_work(RpcClient *client);

// Lets pings overtake a call that has been under way for a while.
void rpc_client_answer_pings(RpcClient *client);

// Answers what is unfinished with this error, and ends the subscriptions. Not while rpc_client_work runs.
void rpc_client_abandon(RpcClient *client, const char *reason);

bool rpc_client_is_idle(const RpcClient *client);
bool rpc_client_is_mid_call(
    const RpcClient *client);                      // the first message has had a run that did not finish it
bool rpc_client_has_room(const RpcClient *client); // for reading further ahead
bool rpc_client_is_listening(const RpcClient *client); // to a stream or a subscription
bool rpc_client_is_admitted(
    const RpcClient *client); // it has sent a valid message, with a token if one is needed

// For HTTP: the context of the messages that follow. `session` may be NULL, and `headers` must last.
void rpc_client_begin_exchange(RpcClient *client, Access access, RpcSession *session,
                               const McpHeaders *headers);

// For HTTP: the session that `initialize` has just set up, which the caller destroys. NULL for want of
// memory.
RpcSession *rpc_client_share_session(RpcClient *client);

// For HTTP: the session's notifications go to this client from now on, and no longer to any other.
void rpc_client_carry_session(RpcClient *client, RpcSession *session);
bool rpc_session_is_carried(const RpcSession *session);
void rpc_session_destroy(RpcService *service, RpcSession *session);

#endif
