// Keeps the sessions in the order of their last use.
#include "server/http/sessions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void http_session_destroy(Server *server, HttpSession *session) {
    TAILQ_REMOVE(&server->sessions, session, link);
    server->session_count--;
    rpc_session_destroy(&server->rpc, session->rpc);
    free(session);
}

// One with an open stream is in use. Those are fewer than the connections, so another is always found.
static void sessions_make_place(Server *server) {
    HttpSession *session = TAILQ_FIRST(&server->sessions);
    while (session && rpc_session_is_carried(session->rpc)) {
        session = TAILQ_NEXT(session, link);
    }
    if (session) {
        http_session_destroy(server, session);
    }
}

HttpSession *http_session_create(Server *server, RpcClient *client) {
    unsigned char random[SESSION_RANDOM_BYTES];
    HttpSession *session = calloc(1, sizeof *session);
    if (!session || uv_random(NULL, NULL, random, sizeof random, 0, NULL) != 0 ||
        !(session->rpc = rpc_client_share_session(client))) {
        free(session);
        return NULL;
    }
    for (size_t i = 0; i < sizeof random; i++) {
        snprintf(session->id + 2 * i, 3, "%02x", random[i]);
    }
    if (server->session_count >= server->config.connections) {
        sessions_make_place(server);
    }
    TAILQ_INSERT_TAIL(&server->sessions, session, link);
    server->session_count++;
    return session;
}

HttpSession *http_session_find(Server *server, const char *id) {
    HttpSession *session = TAILQ_LAST(&server->sessions, HttpSessions);
    while (session && strcmp(session->id, id) != 0) {
        session = TAILQ_PREV(session, HttpSessions, link);
    }
    if (session) {
        TAILQ_REMOVE(&server->sessions, session, link);
        TAILQ_INSERT_TAIL(&server->sessions, session, link);
    }
    return session;
}

void http_sessions_free(Server *server) {
    for (HttpSession *session = TAILQ_FIRST(&server->sessions), *next = NULL; session; session = next) {
        next = TAILQ_NEXT(session, link);
        http_session_destroy(server, session);
    }
}
