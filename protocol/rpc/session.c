// Legacy MCP sessions that span HTTP connections.
#include "protocol/rpc/state.h"

#include <stdlib.h>

void rpc_client_begin_exchange(RpcClient *client, Access access, RpcSession *session,
                               const McpHeaders *headers) {
    client->access = access;
    client->headers = headers;
    client->session = session ? session : &client->own_session;
    // A proxy may send different clients' requests down one connection.
    client->own_session.number = ++client->service->sessions_made;
    client->own_session.version = MCP_NO_VERSION;
}

RpcSession *rpc_client_share_session(RpcClient *client) {
    RpcSession *session = calloc(1, sizeof *session);
    if (session) {
        session->number = ++client->service->sessions_made;
        session->version = client->session->version;
    }
    return session;
}

void rpc_client_carry_session(RpcClient *client, RpcSession *session) {
    client->admitted = true;
    watch_deliver_to(client->service, &session->watch, client);
}

bool rpc_session_is_carried(const RpcSession *session) {
    return session->watch.client != NULL;
}

void rpc_session_destroy(RpcService *service, RpcSession *session) {
    RpcClient *client = NULL;
    LIST_FOREACH (client, &service->clients, siblings) {
        if (client->session == session) {
            client->session = &client->own_session;
        }
    }
    watch_deliver_to(service, &session->watch, NULL);
    watch_clear(&session->watch);
    free(session);
}
