// A connection's life, from its first bytes to its close.
#include "server/connection.h"

#include "server/cli/commands.h"
#include "server/http/http.h"
#include "server/limits.h"
#include "server/lines.h"
#include "server/log.h"
#include "server/replica/feed.h"

#include <llhttp.h>
#include <stdlib.h>

void connection_wake(Connection *connection) {
    Server *server = connection->server;
    bool scheduled = connection->queue && connection->queue != &server->waiting;
    if (!scheduled && connection->phase != CONNECTION_CLOSING) {
        server_schedule(server, connection, &server->fresh);
    }
}

static void wake_owner(void *owner) {
    connection_wake(owner);
}

static void connection_closed(void *owner) {
    Connection *connection = owner;
    server_forget(connection->server, connection);
    free(connection);
}

static Connection *connection_create(Server *server) {
    Connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        log_error("out of memory for a new connection");
        return NULL;
    }
    connection->server = server;
    connection->channel =
        (Channel){.owner = connection, .on_event = wake_owner, .on_closed = connection_closed};
    connection->work.data = connection;
    connection->active_at = connection->phase_since = uv_hrtime();
    TAILQ_INSERT_TAIL(&server->connections, connection, siblings);
    connection_wake(connection);
    return connection;
}

static void connection_enter(Connection *connection, ConnectionPhase phase) {
    if (connection->phase < phase) {
        connection->phase = phase;
        connection->phase_since = uv_hrtime();
        connection_wake(connection);
    }
}

void connection_end(Connection *connection) {
    connection_enter(connection, CONNECTION_ENDING);
}

void connection_drop(Connection *connection) {
    connection_enter(connection, CONNECTION_DROPPED);
}

static void connection_flush(Connection *connection) {
    const Server *server = connection->server;
    OutputHold *hold = &connection->hold;
    size_t size = connection->channel.output.size;
    if (connection->channel.error || server->changes_safe == server->changes_made) {
        *hold = (OutputHold){.free = size};
    } else if (hold->held == 0 || server->changes_safe >= hold->changes) {
        size_t cleared = hold->free + hold->held;
        *hold = (OutputHold){cleared, size - cleared, server->changes_made};
    }
    hold->free -= channel_flush(&connection->channel, hold->free);
}

bool connection_is_behind(Connection *connection) {
    if (channel_backlog(&connection->channel) >= BEHIND_BYTES) {
        connection_flush(connection);
    }
    return channel_backlog(&connection->channel) >= BEHIND_BYTES;
}

static bool link_is_behind(void *context) {
    return connection_is_behind(context);
}

static void link_sent(void *context, RpcSent what) {
    Connection *connection = context;
    connection->transport->sent(connection, what);
    if (!connection->running) {
        connection_wake(connection);
    }
}

static bool connection_adopt(Connection *connection, const Transport *transport) {
    connection->transport = transport;
    RpcLink link = {connection, transport->open(connection), link_sent, wake_owner, link_is_behind};
    connection->client = link.output ? rpc_client_create(&connection->server->rpc, &link) : NULL;
    if (!connection->client) {
        connection_drop(connection);
    }
    return connection->client != NULL;
}

void connection_refuse(Connection *connection, int http_status, const Fault *fault) {
    if (connection->phase == CONNECTION_OPEN &&
        (connection->client || connection_adopt(connection, &lines_transport))) {
        connection->transport->refuse(connection, http_status, fault);
        connection_end(connection);
    }
}

void connection_retract(Connection *connection, const Fault *fault) {
    Buffer *output = &connection->channel.output;
    connection->hold.held = 0;
    if (output->size > connection->hold.free) {
        output->size = connection->hold.free;
        connection->unfinished = true; // a reply is owed again
        connection->transport->refuse(connection, HTTP_STATUS_INSUFFICIENT_STORAGE, fault);
    }
    connection_end(connection);
}

bool connection_accept(Server *server, uv_stream_t *listener, bool is_local) {
    bool has_place = limits_make_place(server);
    Connection *connection = connection_create(server);
    if (!connection) {
        return false;
    }
    channel_accept(&connection->channel, listener);
    connection->is_local = is_local;
    connection->turned_away = !has_place;
    server->connection_count += has_place;
    server->turned_away_count += !has_place;
    if (!has_place && server->turned_away_count > MAX_TURNED_AWAY) {
        limits_turn_away(connection);
        connection_close_now(connection);
    }
    return true;
}

void connection_open_stdio(Server *server) {
    Connection *connection = connection_create(server);
    if (!connection) {
        server_stop(server, EXIT_CANNOT_RUN);
        return;
    }
    server->connection_count++;
    connection->is_stdio = true;
    channel_open_stdio(&connection->channel, &server->loop);
    connection_adopt(connection, &lines_transport);
}

// Returns whether the connection has a transport.
static bool connection_identify(Connection *connection) {
    Opening opening = http_judge_opening(channel_unread(&connection->channel), connection->channel.ended);
    connection->hungry = opening == OPENING_UNCLEAR;
    connection->unfinished = channel_unread(&connection->channel).size > 0;
    if (opening == OPENING_TLS) {
        connection_drop(connection);
    } else if (opening != OPENING_UNCLEAR &&
               connection_adopt(connection, opening == OPENING_HTTP ? &http_transport : &lines_transport) &&
               connection->turned_away) {
        limits_turn_away(connection);
    }
    return connection->client != NULL;
}

static bool connection_feed(Connection *connection) {
    connection->hungry = false;
    if (connection->phase != CONNECTION_OPEN || !connection->transport->feed(connection)) {
        return false;
    }
    connection->message_since = 0;
    return connection->phase == CONNECTION_OPEN;
}

static void pool_work(uv_work_t *work) {
    Connection *connection = work->data;
    rpc_client_work(connection->client);
}

static void pool_work_done(uv_work_t *work, int status);

// Calls never take every thread, so that the journal is written even while they wait for slow files.
static void pool_feed(Server *server) {
    while (server->pool_first && server->pool_calls < SERVER_POOL_CALLS) {
        Connection *connection = server->pool_first;
        server->pool_first = connection->next_for_pool;
        server->pool_calls++;
        uv_queue_work(&server->loop, &connection->work, pool_work, pool_work_done);
    }
}

static void pool_work_done(uv_work_t *work, int status) {
    Connection *connection = work->data;
    (void)status;
    connection->server->pool_calls--;
    pool_feed(connection->server);
    connection->working = false;
    connection_wake(connection);
}

static void connection_stall(Connection *connection, RpcStatus status) {
    Server *server = connection->server;
    if (status == RPC_WORK) {
        connection->working = true;
        connection->next_for_pool = NULL;
        *(server->pool_first ? &server->pool_last->next_for_pool : &server->pool_first) = connection;
        server->pool_last = connection;
        pool_feed(server);
    } else {
        server_schedule(server, connection, status == RPC_WAITING ? &server->waiting : &server->busy);
    }
}

// Runs the queue until it is empty, the slice is over or the client has to catch up with its replies.
static void connection_serve(Connection *connection, uint64_t deadline) {
    RpcClient *client = connection->client;
    while (!connection->working && connection->phase == CONNECTION_OPEN) {
        bool mid_call = rpc_client_is_mid_call(client);
        if (!mid_call && (connection_is_behind(connection) || connection->server->congested)) {
            connection->hungry = false;
            return;
        }
        if (rpc_client_is_idle(client) && !connection_feed(connection)) {
            return;
        }
        RpcStatus status = rpc_client_run(client);
        connection->active_at = uv_hrtime();
        if (status == RPC_FINISHED && !mid_call && connection->active_at < deadline) {
            continue;
        }
        connection_stall(connection, status);
        break;
    }
    if (rpc_client_is_mid_call(client)) {
        connection->hungry = false;
        while (rpc_client_has_room(client) && connection_feed(connection)) {
        }
        rpc_client_answer_pings(client);
    }
}

static void connection_close(Connection *connection) {
    Server *server = connection->server;
    int error = connection->channel.error;
    connection->phase = CONNECTION_CLOSING;
    server_schedule(server, connection, NULL);
    feed_forget(connection);
    if (connection->client) {
        rpc_client_destroy(connection->client);
        connection->client = NULL;
    }
    if (connection->transport && connection->transport->close) {
        connection->transport->close(connection);
    }
    server->rpc.buffered -= connection->charged;
    server->connection_count -= !connection->turned_away;
    server->turned_away_count -= connection->turned_away;
    if (connection->is_stdio) {
        bool failed =
            error && error != UV_EPIPE && !log_error("standard input or output: %s", uv_strerror(error));
        server_stop(server, failed ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    channel_close(&connection->channel);
}

void connection_close_now(Connection *connection) {
    connection_flush(connection);
    connection_close(connection);
}

static void connection_wind_down(Connection *connection) {
    Channel *channel = &connection->channel;
    channel_take(channel, channel_unread(channel).size);
    if (connection->phase == CONNECTION_ENDING && !connection->working) {
        if (connection->client) {
            rpc_client_abandon(connection->client, "physd is shutting down");
            if (connection->transport->part) {
                connection->transport->part(connection);
            }
        }
        connection_flush(connection);
        if (channel_backlog(channel) == 0) {
            connection_enter(connection, CONNECTION_LINGERING);
            channel_shut_down(channel);
        }
    }
    if (connection->phase == CONNECTION_LINGERING && (channel->ended || connection->server->stopping)) {
        connection_drop(connection);
    }
}

void connection_run(Connection *connection, uint64_t deadline) {
    Channel *channel = &connection->channel;
    bool in_call = connection->client && !rpc_client_is_idle(connection->client);
    if (channel->error && !(connection->outlives_peer && in_call)) {
        connection_drop(connection);
    } else if (connection->server->stopping) {
        connection_end(connection);
    }
    connection->running = true;
    if (connection->phase == CONNECTION_OPEN && (connection->client || connection_identify(connection))) {
        connection_serve(connection, deadline);
    }
    if (connection->phase == CONNECTION_ENDING || connection->phase == CONNECTION_LINGERING) {
        connection_wind_down(connection);
    }
    connection->running = false;
    if (connection->phase == CONNECTION_DROPPED) {
        if (!connection->working) {
            connection_close(connection);
        }
        return;
    }
    bool was_behind = channel_backlog(channel) >= BEHIND_BYTES;
    connection_flush(connection);
    bool finished_late = channel->error && !connection->queue && !connection->working;
    if (finished_late || (was_behind && channel_backlog(channel) < BEHIND_BYTES)) {
        connection_wake(connection);
    }
    if (connection->phase == CONNECTION_OPEN || !connection->server->stopping) {
        channel_keep_reading(channel, connection->hungry);
    }
    limits_account(connection);
}
