// A message in a client's queue, from its text to its end.
#ifndef PROTOCOL_RPC_REQUEST_H
#define PROTOCOL_RPC_REQUEST_H

#include "protocol/rpc/message.h"
#include "protocol/rpc/service.h"

typedef STAILQ_HEAD(RequestQueue, Request) RequestQueue;

// Only the loop's thread changes a stage. In those that end in -ING, the message belongs to the pool.
typedef enum RequestStage {
    REQUEST_UNPARSED,
    REQUEST_PARSING,
    REQUEST_PARSED,
    REQUEST_CALLED,
    REQUEST_FREEING,
} RequestStage;

typedef struct Request {
    STAILQ_ENTRY(Request) link;
    RequestStage stage;
    size_t size;          // of the text
    size_t charged;       // to the service's budget
    Buffer text;          // of a large message, until it is parsed
    RequestQueue members; // of a batch, until they take its place in the queue
    bool in_batch, ends_batch;
    bool cancelled;
    Access access;
    RpcMessage message;
} Request;

// NULL when memory runs out.
Request *request_create(size_t size);
void request_destroy(RpcService *service, Request *request);

// Charges the tree to the budget, and refuses a large message that does not fit.
void request_parse(RpcService *service, Request *request, Span text);

// Takes the bytes, for request_parse_kept to parse on any thread.
void request_keep_text(RpcService *service, Request *request, Buffer *text);
void request_parse_kept(RpcService *service, Request *request);

bool request_is_method(const Request *request, const char *method);

#endif
