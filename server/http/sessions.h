// Legacy MCP's sessions over HTTP, by their ids. There are at most as many as there may be connections.
#ifndef SERVER_HTTP_SESSIONS_H
#define SERVER_HTTP_SESSIONS_H

#include "protocol/rpc/client.h"
#include "server/server.h"

enum { SESSION_RANDOM_BYTES = 16 };

typedef struct HttpSession {
    TAILQ_ENTRY(HttpSession) link;
    char id[2 * SESSION_RANDOM_BYTES + 1];
    RpcSession *rpc;
} HttpSession;

// For a client that has just been greeted. It may end the session that has been unused for longest, whose
// client then gets a 404 and opens another. NULL when memory runs out.
HttpSession *http_session_create(Server *server, RpcClient *client);

// Counts as a use.
HttpSession *http_session_find(Server *server, const char *id);

void http_session_destroy(Server *server, HttpSession *session);
void http_sessions_free(Server *server);

#endif
