// One client's link: it feeds what arrives to the client's queue, runs that queue, and sends what comes of
// it.
#ifndef SERVER_CONNECTION_H
#define SERVER_CONNECTION_H

#include "protocol/rpc/client.h"
#include "server/net/channel.h"
#include "server/server.h"

// Unsent output at which a client loses stream frames, and its next call waits for it to read.
enum { BEHIND_BYTES = 1 << 20 };

// How messages are framed: as lines or as HTTP.
typedef struct Transport {
    // Sets up the transport's state and says where the client's output goes. NULL when memory runs out.
    Buffer *(*open)(Connection *connection);
    void (*part)(Connection *connection);  // rounds off the output; may be NULL
    void (*close)(Connection *connection); // may be NULL

    // Moves on from the unread input by one message at most. False when it can do nothing for now.
    bool (*feed)(Connection *connection);
    void (*sent)(Connection *connection, RpcSent what);

    // Sends the reason for which the connection is about to end.
    void (*refuse)(Connection *connection, int http_status, const Fault *fault);

    // A few times a second.
    void (*tend)(Connection *connection, uint64_t now);
} Transport;

typedef enum ConnectionPhase {
    CONNECTION_OPEN,
    CONNECTION_ENDING,    // it reads no more messages, and sends what is left
    CONNECTION_LINGERING, // it waits for the peer to close, since closing on unread input would lose the
                          // reply
    CONNECTION_DROPPED,   // it closes as soon as the pool has let go of it
    CONNECTION_CLOSING,
} ConnectionPhase;

// The first `free` bytes of the output may be sent, and `held` more once `changes` changes are safe.
typedef struct OutputHold {
    size_t free, held;
    uint64_t changes;
} OutputHold;

struct Connection {
    Server *server;
    TAILQ_ENTRY(Connection) siblings, turn;
    ConnectionQueue *queue; // that `turn` is in, if any
    ConnectionPhase phase;
    Channel channel;
    OutputHold hold;
    size_t charged; // to the service's budget

    const Transport *transport; // NULL until the first bytes tell
    RpcClient *client;          // NULL until then too
    struct Http *http;
    size_t scanned; // of the unread input, in search of a line's end
    bool skipping;  // the rest of a line that was refused

    // Set by the transport.
    bool hungry;          // it needs more input than there is
    bool unfinished;      // part of a message has come
    bool outlives_peer;   // its call goes on if the link breaks
    size_t message_bytes; // held outside the channel

    bool is_stdio;
    bool is_local;    // only this machine can reach its listener
    bool turned_away; // it came when there was no place for it
    bool running, working;
    uv_work_t work;
    struct Connection *next_for_pool;

    // Clock readings.
    uint64_t active_at;     // a message came, or output went
    uint64_t message_since; // 0 unless the rest of a message is awaited
    uint64_t phase_since;
    size_t backlog_seen; // at the last round
};

// False when memory runs out, and the client is then still waiting to be accepted.
bool connection_accept(Server *server, uv_stream_t *listener, bool is_local);

// The server stops when this connection ends.
void connection_open_stdio(Server *server);

// Gives it a turn soon.
void connection_wake(Connection *connection);

// Its turn. The connection may be gone afterwards.
void connection_run(Connection *connection, uint64_t deadline);

bool connection_is_behind(Connection *connection);

// Closes once the output is sent. The second says why first.
void connection_end(Connection *connection);
void connection_refuse(Connection *connection, int http_status, const Fault *fault);

// Ends it, with the fault in the place of the output that is held back.
void connection_retract(Connection *connection, const Fault *fault);

// Closes at its next turn, whatever is unsent.
void connection_drop(Connection *connection);

// Frees the descriptor at once, after one try at sending. Not during its turn or its work on the pool.
void connection_close_now(Connection *connection);

#endif
