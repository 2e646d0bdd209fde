// `--follow`: keeps the server's host a copy of another daemon's, by applying that daemon's feed.
#ifndef SERVER_REPLICA_REPLICA_H
#define SERVER_REPLICA_REPLICA_H

#include "protocol/journal/mirror.h"
#include "server/net/channel.h"
#include "server/server.h"

typedef struct ReplicaConfig {
    const char *leader; // as the user gave it
    Address address;
    Token token; // empty for none
} ReplicaConfig;

// A message from the leader, which is read on the pool if it is large.
typedef struct LeaderMessage {
    uv_work_t work;
    Buffer text;
    cJSON *tree;
    enum { MESSAGE_OTHER, MESSAGE_RECORD, MESSAGE_BAD_RECORD } kind;
    Change change;
    Fault fault;
} LeaderMessage;

typedef struct Replica {
    Server *server;
    const ReplicaConfig *config;
    HostLeader leader;
    Mirror mirror;
    uint64_t generation, position; // in the leader's feed; a generation of 0 asks for a checkpoint
    Preface coming;                // of the checkpoint that is arriving

    enum { LINK_DOWN, LINK_UP, LINK_CLOSING } link;
    Channel channel;
    size_t scanned; // of the unread input, in search of a line's end
    LeaderMessage message;
    bool reading; // the pool has the message
    uv_check_t turn;
    uv_prepare_t before_poll;
    uint64_t heard_at, retry_at;
    uint32_t failures; // since the link last worked
    bool has_tried;    // the first attempt has ended, one way or the other
    Fault last_failure;
} Replica;

// Returns once the leader is copied, or has turned out to be unreachable for now. False if the server has had
// to stop.
bool replica_start(Replica *replica, Server *server, const ReplicaConfig *config);

// The first comes before server_free, and the second after it. Both take a replica that is only zeroed.
void replica_stop(Replica *replica);
void replica_free(Replica *replica);

#endif
