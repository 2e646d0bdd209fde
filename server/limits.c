// Limits on connections: how many, how much memory, and for how long.
#include "server/limits.h"

#include <llhttp.h>
#include <math.h>

// A client that has yet to send a valid message loses its place this much sooner.
#define STRANGER_SECONDS 5.0
// For a peer to take the last bytes and close, once it has been told to go or the daemon is stopping.
#define PARTING_SECONDS 2.0
// For a client that is behind to read something, when memory for messages has run out.
#define STALL_SECONDS 1.0

static double seconds_between(uint64_t earlier, uint64_t later) {
    return later > earlier ? (double)(later - earlier) / NANOSECONDS_PER_SECOND : 0;
}

// By how many seconds the connection has outstayed its welcome; not above 0 if it has not.
static double overstay(const Connection *connection, uint64_t now) {
    const RpcClient *client = connection->client;
    double allowed = connection->server->config.idle_seconds;
    if (connection->turned_away || connection->phase >= CONNECTION_DROPPED || connection->working ||
        (client && (rpc_client_is_mid_call(client) || rpc_client_is_listening(client)))) {
        return 0;
    }
    if (!client || !rpc_client_is_admitted(client)) {
        return seconds_between(connection->phase_since, now) - fmin(allowed, STRANGER_SECONDS);
    }
    return seconds_between(connection->active_at, now) - allowed;
}

bool limits_make_place(Server *server) {
    if (server->connection_count < server->config.connections) {
        return true;
    }
    uint64_t now = uv_hrtime();
    Connection *connection = NULL, *idlest = NULL;
    double longest = 0;
    TAILQ_FOREACH (connection, &server->connections, siblings) {
        double seconds = overstay(connection, now);
        if (seconds > longest) {
            longest = seconds;
            idlest = connection;
        }
    }
    if (idlest) {
        Fault fault;
        fault_set(&fault, FAULT_LIMIT, NULL,
                  "closed for being idle when the limit of %u connections was reached (--max-connections)",
                  server->config.connections);
        connection_refuse(idlest, HTTP_STATUS_SERVICE_UNAVAILABLE, &fault);
        connection_close_now(idlest);
    }
    return idlest != NULL;
}

void limits_turn_away(Connection *connection) {
    Fault fault;
    fault_set(&fault, FAULT_LIMIT, NULL, "the limit of %u connections is reached (--max-connections)",
              connection->server->config.connections);
    connection_refuse(connection, HTTP_STATUS_SERVICE_UNAVAILABLE, &fault);
}

bool limits_allow_message(const Server *server, size_t size, Fault *fault) {
    if (size > server->config.message_bytes) {
        size_t limit = server->config.message_bytes;
        return fault_set(fault, FAULT_LIMIT, NULL,
                         "the message is longer than the limit of %zu bytes (%.3g MiB, --max-message)", limit,
                         (double)limit / (1 << 20));
    }
    // What has come of it is already counted. Small messages always pass, so that the daemon stays of use.
    return size < RPC_LARGE_MESSAGE || rpc_service_has_room(&server->rpc, 0, fault);
}

void limits_account(Connection *connection) {
    size_t memory = channel_memory(&connection->channel) + connection->message_bytes;
    if (memory != connection->charged) {
        connection->server->rpc.buffered += memory - connection->charged;
        connection->charged = memory;
    }
    if (!connection->hungry || !connection->unfinished) {
        connection->message_since = 0;
    } else if (connection->message_since == 0) {
        connection->message_since = uv_hrtime();
    }
}

// A client that is slow to read the last of its replies is waited for, as long as it reads.
static bool has_outstayed_parting(const Connection *connection, uint64_t now) {
    const Server *server = connection->server;
    bool hurried = server->stopping || connection->phase == CONNECTION_LINGERING;
    if (hurried) {
        return seconds_between(connection->phase_since, now) > PARTING_SECONDS;
    }
    return !connection->is_stdio &&
           seconds_between(connection->active_at, now) > server->config.idle_seconds + PARTING_SECONDS;
}

static void enforce_while_open(Connection *connection, uint64_t now) {
    const ServerConfig *config = &connection->server->config;
    Fault fault;
    if (connection->turned_away) {
        limits_turn_away(connection);
    } else if (!connection->is_stdio && connection->message_since != 0 && !connection->working &&
               seconds_between(connection->message_since, now) > config->message_seconds &&
               (!connection->client || rpc_client_is_idle(connection->client))) {
        fault_set(&fault, FAULT_LIMIT, NULL, "the message did not end within %g seconds (--message-timeout)",
                  config->message_seconds);
        connection_refuse(connection, HTTP_STATUS_REQUEST_TIMEOUT, &fault);
    } else if (connection->client) {
        connection->transport->tend(connection, now);
    }
}

void limits_enforce(Connection *connection, uint64_t now) {
    if (connection->phase >= CONNECTION_DROPPED) {
        return;
    }
    size_t backlog = channel_backlog(&connection->channel);
    if (backlog != connection->backlog_seen) {
        connection->backlog_seen = backlog;
        connection->active_at = now;
    }
    Fault fault;
    bool hoarding = !connection->is_stdio && backlog >= BEHIND_BYTES &&
                    seconds_between(connection->active_at, now) > STALL_SECONDS &&
                    !rpc_service_has_room(&connection->server->rpc, 0, &fault);
    if (hoarding || (connection->phase != CONNECTION_OPEN && has_outstayed_parting(connection, now))) {
        connection_drop(connection);
    } else if (connection->phase == CONNECTION_OPEN) {
        enforce_while_open(connection, now);
    }
}
