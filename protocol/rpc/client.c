// A client's queue: requests run in order, in slices, while cancellations and pings go ahead of them.
#include "protocol/json/reader.h"
#include "protocol/rpc/methods.h"
#include "protocol/rpc/reply.h"
#include "protocol/rpc/tool_call.h"

#include <stdlib.h>

// How far to read ahead of a long call, in search of its cancellation.
enum { READ_AHEAD_REQUESTS = 1024, READ_AHEAD_BYTES = 1 << 20 };

// Behind a call that is younger than this, a ping keeps its place in the order.
#define PING_PATIENCE (10 * NANOSECONDS_PER_MILLISECOND)

static bool notifier_is_behind(Notifier *notifier) {
    const RpcLink *link = &((RpcClient *)notifier)->link;
    return link->is_behind(link->context);
}

static void notifier_send(Notifier *notifier, const char *method, const char *params, size_t size) {
    RpcClient *client = (RpcClient *)notifier;
    JsonWriter json = rpc_begin_notification(client->link.output, method);
    json_raw(&json, "params", params, size);
    notification_end(client, &json);
}

static void notifier_hold(Notifier *notifier, NotifierClosing *closing, void *holder) {
    RpcClient *client = (RpcClient *)notifier;
    client->holds++;
    client->closing = closing;
    client->holder = holder;
}

static void notifier_release(Notifier *notifier) {
    RpcClient *client = (RpcClient *)notifier;
    client->holds--;
    client->link.wake(client->link.context);
}

static void client_close_streams(RpcClient *client) {
    if (client->holds > 0) {
        client->closing(client->holder, &client->notifier);
        client->holds = 0;
    }
}

RpcClient *rpc_client_create(RpcService *service, const RpcLink *link) {
    RpcClient *client = malloc(sizeof *client);
    if (!client) {
        return NULL;
    }
    *client = (RpcClient){
        .notifier = {notifier_is_behind, notifier_send, notifier_hold, notifier_release},
        .service = service,
        .link = *link,
        .own_session.number = ++service->sessions_made,
        .access = service->config.tokens ? ACCESS_NONE : ACCESS_FULL,
        .session = &client->own_session,
    };
    STAILQ_INIT(&client->queue);
    LIST_INSERT_HEAD(&service->clients, client, siblings);
    return client;
}

static void client_remove(RpcClient *client, Request *request) {
    STAILQ_REMOVE(&client->queue, request, Request, link);
    client->queued_count--;
    client->queued_bytes -= request->size;
    request_destroy(client->service, request);
}

void rpc_client_destroy(RpcClient *client) {
    tool_call_end(client);
    client_close_streams(client);
    while (!STAILQ_EMPTY(&client->queue)) {
        client_remove(client, STAILQ_FIRST(&client->queue));
    }
    watches_forget_client(client);
    watch_clear(&client->own_session.watch);
    LIST_REMOVE(client, siblings);
    buffer_free(&client->active.result);
    buffer_free(&client->batch);
    free(client);
}

static bool client_cancel_own(RpcClient *client, const cJSON *id) {
    Request *request = NULL;
    STAILQ_FOREACH (request, &client->queue, link) {
        bool readable = request->stage == REQUEST_PARSED || request->stage == REQUEST_CALLED;
        if (readable && !request->cancelled && rpc_id_equals(&request->message.id, id)) {
            request->cancelled = true;
            client->link.wake(client->link.context);
            return true;
        }
    }
    return watches_cancel(client, id);
}

void client_cancel(RpcClient *client, const cJSON *id) {
    if (client_cancel_own(client, id) || client->session == &client->own_session) {
        return;
    }
    RpcClient *other = NULL;
    LIST_FOREACH (other, &client->service->clients, siblings) {
        if (other->session == client->session && client_cancel_own(other, id)) {
            return;
        }
    }
}

static void client_enqueue(RpcClient *client, Request *request) {
    STAILQ_INSERT_TAIL(&client->queue, request, link);
    client->queued_count++;
    client->queued_bytes += request->size;
}

bool rpc_client_submit(RpcClient *client, Span text) {
    Request *request = request_create(text.size);
    if (!request) {
        return false;
    }
    request_parse(client->service, request, text);
    // Over HTTP a cancellation reaches other connections, so it takes its turn and has its token checked.
    if (!client->headers && !request->message.expects_reply &&
        request_is_method(request, "notifications/cancelled")) {
        client_cancel(client, json_member(request->message.params, "requestId"));
        request_destroy(client->service, request);
    } else {
        client_enqueue(client, request);
    }
    return true;
}

bool rpc_client_submit_buffer(RpcClient *client, Buffer *text) {
    if (text->size < RPC_LARGE_MESSAGE) {
        return rpc_client_submit(client, (Span){text->data ? text->data : "", text->size});
    }
    Request *request = request_create(text->size);
    if (request) {
        request_keep_text(client->service, request, text);
        client_enqueue(client, request);
    }
    return request != NULL;
}

bool rpc_client_submit_refusal(RpcClient *client, const Fault *fault) {
    Request *request = request_create(0);
    if (request) {
        request->message.fault = *fault;
        rpc_message_fail_with(&request->message, RPC_INVALID_REQUEST);
        client_enqueue(client, request);
    }
    return request != NULL;
}

// Puts a batch's members in its place, where the session's revision of MCP has batches.
static void client_open_batch(RpcClient *client, Request *batch) {
    McpVersion version = client->session->version;
    if (client->headers && client->headers->version) {
        version = mcp_version_find(client->headers->version);
    }
    if (version > MCP_2025_03_26) {
        rpc_message_fail(&batch->message, RPC_INVALID_REQUEST, FAULT_INVALID, NULL,
                         "MCP %s has no JSON-RPC batches; send one request at a time",
                         mcp_version_name(version));
        return;
    }
    for (Request *last = batch; !STAILQ_EMPTY(&batch->members);) {
        Request *member = STAILQ_FIRST(&batch->members);
        STAILQ_REMOVE_HEAD(&batch->members, link);
        STAILQ_INSERT_AFTER(&client->queue, last, member, link);
        client->queued_count++;
        client->queued_bytes += member->size;
        last = member;
        member->charged = member->ends_batch ? batch->charged : 0;
    }
    batch->charged = 0;
}

static RpcStatus client_finish(RpcClient *client, Request *request) {
    tool_call_end(client);
    if (request->ends_batch) {
        reply_end_batch(client);
    }
    if (client->service->news && !request->in_batch) {
        watches_announce(client->service);
    }
    if (request->size >= RPC_LARGE_MESSAGE) {
        request->stage = REQUEST_FREEING;
        return RPC_WORK;
    }
    return RPC_FINISHED;
}

static RpcStatus client_serve(RpcClient *client, Request *request) {
    if (request->cancelled) {
        reply_cancelled(client, request);
        return client_finish(client, request);
    }
    if (request->stage == REQUEST_PARSED) {
        if (!request->message.code && !STAILQ_EMPTY(&request->members)) {
            client_open_batch(client, request);
        }
        methods_dispatch(client, request);
    }
    RpcStatus status = request->stage == REQUEST_CALLED ? tool_call_run(client, request) : RPC_FINISHED;
    return status == RPC_FINISHED ? client_finish(client, request) : status;
}

RpcStatus rpc_client_run(RpcClient *client) {
    Request *request = STAILQ_FIRST(&client->queue);
    if (!request) {
        return RPC_FINISHED;
    }
    RpcStatus status = RPC_FINISHED;
    if (request->stage == REQUEST_UNPARSED) {
        request->stage = REQUEST_PARSING;
        status = RPC_WORK;
    } else if (request->stage != REQUEST_FREEING) {
        request->stage = request->stage == REQUEST_PARSING ? REQUEST_PARSED : request->stage;
        status = client_serve(client, request);
    }
    if (status == RPC_FINISHED) {
        client_remove(client, request);
    } else if (!client->mid_call) {
        client->mid_call_since = client->service->config.clock();
    }
    client->mid_call = status != RPC_FINISHED;
    return status;
}

void rpc_client_work(RpcClient *client) {
    Request *request = STAILQ_FIRST(&client->queue);
    if (request->stage == REQUEST_PARSING) {
        request_parse_kept(client->service, request);
    } else if (request->stage == REQUEST_FREEING) {
        rpc_message_free(&request->message);
    } else {
        call_work(client->active.call);
    }
}

void rpc_client_answer_pings(RpcClient *client) {
    if (!client->mid_call || client->service->config.clock() - client->mid_call_since < PING_PATIENCE) {
        return;
    }
    Request *next = NULL;
    for (Request *request = STAILQ_NEXT(STAILQ_FIRST(&client->queue), link); request; request = next) {
        next = STAILQ_NEXT(request, link);
        if (!request->in_batch && !request->cancelled && request_is_method(request, "ping") &&
            !client->link.is_behind(client->link.context)) {
            methods_dispatch(client, request);
            client_remove(client, request);
        }
    }
}

void rpc_client_abandon(RpcClient *client, const char *reason) {
    tool_call_end(client);
    client->mid_call = false;
    while (!STAILQ_EMPTY(&client->queue)) {
        Request *request = STAILQ_FIRST(&client->queue);
        if (!request->cancelled && request->stage != REQUEST_FREEING) {
            rpc_message_fail(&request->message, RPC_REFUSED, FAULT_CONFLICT, NULL, "%s", reason);
            reply_error(client, request);
        }
        if (request->ends_batch && request->stage != REQUEST_FREEING) {
            reply_end_batch(client);
        }
        client_remove(client, request);
    }
    client_close_streams(client);
    watches_end(client);
}

bool rpc_client_is_idle(const RpcClient *client) {
    return STAILQ_EMPTY(&client->queue);
}

bool rpc_client_is_mid_call(const RpcClient *client) {
    return client->mid_call;
}

bool rpc_client_has_room(const RpcClient *client) {
    if (STAILQ_EMPTY(&client->queue)) {
        return true;
    }
    size_t bytes_ahead = client->queued_bytes - STAILQ_FIRST(&client->queue)->size;
    return client->queued_count < READ_AHEAD_REQUESTS && bytes_ahead < READ_AHEAD_BYTES &&
           (client->queued_count == 1 || client->service->buffered <= client->service->config.buffer_limit);
}

bool rpc_client_is_listening(const RpcClient *client) {
    return client->holds > 0 || client->watches > 0 || client->follows;
}

bool rpc_client_is_admitted(const RpcClient *client) {
    return client->admitted;
}
