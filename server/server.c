// Takes turns: after each poll, a slice for new requests, one for long calls and one for playing worlds.
#include "server/server.h"

#include "server/connection.h"
#include "server/http/sessions.h"
#include "server/limits.h"
#include "server/net/listener.h"
#include "server/replica/feed.h"

#include <signal.h>
#include <stdlib.h>

// Short enough to keep a ray's latency low, and long enough that polls and writes cost little.
#define SLICE (2 * NANOSECONDS_PER_MILLISECOND)

enum { ROUNDS_MILLISECONDS = 250 };

ServerConfig server_config_default(void) {
    return (ServerConfig){
        .rpc = {.clock = uv_hrtime, .buffer_limit = (size_t)4 << 30},
        .message_bytes = 64 << 20,
        .connections = 1024,
        .message_seconds = 60,
        .idle_seconds = 300,
    };
}

static void do_nothing(uv_idle_t *idle) {
    (void)idle;
}

void server_hurry(Server *server) {
    if (!uv_is_closing((uv_handle_t *)&server->hurry)) {
        uv_idle_start(&server->hurry, do_nothing);
    }
}

void server_schedule(Server *server, Connection *connection, ConnectionQueue *queue) {
    if (connection->queue) {
        TAILQ_REMOVE(connection->queue, connection, turn);
    }
    connection->queue = queue;
    if (queue) {
        TAILQ_INSERT_TAIL(queue, connection, turn);
    }
    server_hurry(server);
}

static void server_wake_waiting(Server *server) {
    if (server->long_calls_ended != server->rpc.long_calls_ended) {
        server->long_calls_ended = server->rpc.long_calls_ended;
        while (!TAILQ_EMPTY(&server->waiting)) {
            server_schedule(server, TAILQ_FIRST(&server->waiting), &server->fresh);
        }
    }
}

static void server_run_queue(Server *server, ConnectionQueue *queue) {
    uint64_t deadline = TAILQ_EMPTY(queue) ? 0 : uv_hrtime() + SLICE;
    while (!TAILQ_EMPTY(queue)) {
        Connection *connection = TAILQ_FIRST(queue);
        server_schedule(server, connection, NULL);
        connection_run(connection, deadline);
        // Those that waited for a world get it before the client that has just let it go can take it again.
        bool world_freed = server->long_calls_ended != server->rpc.long_calls_ended;
        server_wake_waiting(server);
        if (world_freed || TAILQ_EMPTY(queue) || uv_hrtime() >= deadline) {
            return;
        }
    }
}

static void server_alarm(uv_timer_t *alarm) {
    Server *server = alarm->data;
    server->alarm_deadline = HOST_NO_DEADLINE;
    server_hurry(server);
}

// Returns whether the deadline has come already.
static bool server_set_alarm(Server *server, uint64_t deadline) {
    if (deadline == HOST_NO_DEADLINE) {
        return false;
    }
    uint64_t now = uv_hrtime();
    if (deadline > now && deadline != server->alarm_deadline) {
        server->alarm_deadline = deadline;
        uv_update_time(&server->loop);
        uv_timer_start(&server->alarm, server_alarm, (deadline - now) / NANOSECONDS_PER_MILLISECOND + 1, 0);
    }
    return deadline <= now;
}

static void server_take_turn(uv_check_t *turn) {
    Server *server = turn->data;
    uint64_t long_calls_ended = server->long_calls_ended;
    server_run_queue(server, &server->fresh);
    if (long_calls_ended == server->long_calls_ended || TAILQ_EMPTY(&server->fresh)) {
        server_run_queue(server, &server->busy);
    }
    server_wake_waiting(server);
    bool due = !server->stopping && server_set_alarm(server, rpc_service_advance(&server->rpc));
    if (due || !TAILQ_EMPTY(&server->fresh) || !TAILQ_EMPTY(&server->busy)) {
        server_hurry(server);
    } else {
        uv_idle_stop(&server->hurry);
    }
}

static void server_do_rounds(uv_timer_t *rounds) {
    Server *server = rounds->data;
    uint64_t now = uv_hrtime();
    Connection *connection = NULL;
    TAILQ_FOREACH (connection, &server->connections, siblings) {
        limits_enforce(connection, now);
    }
    listeners_retry(server);
}

void server_note_safe(Server *server, uint64_t changes_safe) {
    server->changes_safe = changes_safe;
    Connection *connection = NULL;
    TAILQ_FOREACH (connection, &server->connections, siblings) {
        if (connection->hold.held > 0 || server->congested) {
            connection_wake(connection);
        }
    }
}

void server_abandon_unsafe(Server *server, const Fault *fault) {
    Connection *connection = NULL;
    TAILQ_FOREACH (connection, &server->connections, siblings) {
        connection_retract(connection, fault);
    }
    server->changes_safe = server->changes_made;
    server_stop(server, EXIT_FAILURE);
}

static void server_signalled(uv_signal_t *signal, int number) {
    (void)number;
    server_stop(signal->data, EXIT_SUCCESS);
}

static void do_no_work(uv_work_t *work) {
    (void)work;
}

bool server_init(Server *server, const ServerConfig *config, Fault *fault) {
    *server = (Server){.config = *config, .alarm_deadline = HOST_NO_DEADLINE};
    int error = uv_loop_init(&server->loop);
    if (error) {
        return fault_set(fault, FAULT_LIMIT, NULL, "cannot start the event loop: %s", uv_strerror(error));
    }
    if (!rpc_service_init(&server->rpc, &config->rpc, fault)) {
        uv_loop_close(&server->loop);
        return false;
    }
    TAILQ_INIT(&server->sessions);
    TAILQ_INIT(&server->connections);
    TAILQ_INIT(&server->fresh);
    TAILQ_INIT(&server->busy);
    TAILQ_INIT(&server->waiting);

    server->turn.data = server->alarm.data = server->rounds.data = server;
    uv_check_init(&server->loop, &server->turn);
    uv_idle_init(&server->loop, &server->hurry);
    uv_timer_init(&server->loop, &server->alarm);
    uv_timer_init(&server->loop, &server->rounds);
    uv_check_start(&server->turn, server_take_turn);
    uv_timer_start(&server->rounds, server_do_rounds, ROUNDS_MILLISECONDS, ROUNDS_MILLISECONDS);
    for (int i = 0; i < 2; i++) {
        server->signals[i].data = server;
        uv_signal_init(&server->loop, &server->signals[i]);
        // A second signal finds no handler, and ends the process at once.
        uv_signal_start_oneshot(&server->signals[i], server_signalled, i == 0 ? SIGTERM : SIGINT);
    }
    setenv("UV_THREADPOOL_SIZE", SERVER_POOL_THREADS, false);
    // libuv starts its threads at the first use and aborts if it cannot, so that must not come under
    // pressure.
    uv_queue_work(&server->loop, &server->pool_start, do_no_work, NULL);
    server_hurry(server);
    return true;
}

static void server_stop_if_empty(Server *server) {
    if (server->stopping && TAILQ_EMPTY(&server->connections)) {
        uv_stop(&server->loop);
    }
}

void server_stop(Server *server, int exit_status) {
    server->exit_status = server->exit_status ? server->exit_status : exit_status;
    server->stopping = true;
    listeners_close(server);
    Connection *connection = NULL;
    TAILQ_FOREACH (connection, &server->connections, siblings) {
        connection_wake(connection);
    }
    server_stop_if_empty(server);
}

void server_forget(Server *server, Connection *connection) {
    server_schedule(server, connection, NULL);
    TAILQ_REMOVE(&server->connections, connection, siblings);
    server_stop_if_empty(server);
}

void server_run(Server *server) {
    server_stop_if_empty(server); // it may have been stopped while an earlier run of the loop made it ready
    uv_run(&server->loop, UV_RUN_DEFAULT);
}

static void close_handle(uv_handle_t *handle, void *context) {
    (void)context;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

void server_free(Server *server) {
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    feed_free(server);
    http_sessions_free(server);
    rpc_service_free(&server->rpc);
}
