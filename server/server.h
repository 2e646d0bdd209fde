// The loop: it shares one thread among the connections, the playing worlds and the clock.
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "protocol/rpc/service.h"

#include <uv.h>

// The threads of libuv's pool, as its environment variable takes them, and how many of them calls may use.
#define SERVER_POOL_THREADS "8"
enum { SERVER_POOL_CALLS = 6 };

typedef struct ServerConfig {
    RpcConfig rpc;
    size_t message_bytes;
    uint32_t connections;
    double message_seconds;           // for a message to arrive, from its first byte
    double idle_seconds;              // of silence, after which a client's place may go to a newcomer
    const char *const *allowed_hosts; // in HTTP's Host and Origin, besides loopback's names
    size_t allowed_host_count;
} ServerConfig;

// Connections past the limit that may wait for a moment, to be refused in the protocol that they speak.
enum { MAX_TURNED_AWAY = 16 };

typedef struct Connection Connection;
typedef TAILQ_HEAD(ConnectionQueue, Connection) ConnectionQueue;

typedef struct Server {
    ServerConfig config;
    RpcService rpc;
    uv_loop_t loop;
    SLIST_HEAD(, Listener) listeners;
    TAILQ_HEAD(HttpSessions, HttpSession) sessions; // the longest unused first
    uint32_t session_count;

    ConnectionQueue connections; // all, the oldest first
    uint32_t connection_count, turned_away_count;
    ConnectionQueue fresh;   // something has come for them
    ConnectionQueue busy;    // they used up a slice
    ConnectionQueue waiting; // for a world that another call is changing
    uint64_t long_calls_ended;

    // Output is held back while a change that came before it is not yet safe. Whoever stores changes counts
    // them in `changes_made`, and calls server_note_safe as they reach the disk.
    uint64_t changes_made, changes_safe;
    bool congested; // so much is unsafe that no new call starts

    struct Feed *feed; // NULL until a replica asks for one

    uv_check_t turn;  // after each poll
    uv_idle_t hurry;  // while it is on, polls do not block
    uv_timer_t alarm; // for the next tick or notification that is due
    uint64_t alarm_deadline;
    uv_timer_t rounds; // for time limits
    uv_signal_t signals[2];
    uv_work_t pool_start;
    uint32_t pool_calls;                // connections whose work has been given to the pool
    Connection *pool_first, *pool_last; // and those whose work must wait for that

    bool stopping;
    int exit_status;
} Server;

ServerConfig server_config_default(void);

bool server_init(Server *server, const ServerConfig *config, Fault *fault);

// Returns once the server has stopped and its connections are gone.
void server_run(Server *server);

// Closes every handle that is still open on the loop, and waits for the pool's work.
void server_free(Server *server);

// Stops listening, ends unfinished calls at a whole tick, and closes each connection once its output is sent.
void server_stop(Server *server, int exit_status);

// Moves the connection to the back of one of the server's queues, or for NULL out of them.
void server_schedule(Server *server, Connection *connection, ConnectionQueue *queue);

// Makes sure of a turn soon, for whoever has changed a world outside one.
void server_hurry(Server *server);

void server_note_safe(Server *server, uint64_t changes_safe);

// Stops a server whose changes cannot be made safe. Output that is held back gives way to the fault.
void server_abandon_unsafe(Server *server, const Fault *fault);

// For a connection that is gone.
void server_forget(Server *server, Connection *connection);

#endif
