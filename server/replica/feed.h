// A leader's side of replication: it sends each replica a checkpoint, then the journal as it grows.
#ifndef SERVER_REPLICA_FEED_H
#define SERVER_REPLICA_FEED_H

#include "server/connection.h"

#define FEED_RECORD "physd/record"
#define FEED_HEARTBEAT "physd/heartbeat"

// An RpcFollow, whose context is the connection.
bool feed_follow(void *context, cJSON *params, Fault *fault);

// For a connection that is closing.
void feed_forget(Connection *connection);

// Sends every replica a new checkpoint, for a host that changed in a way that its journal does not tell.
void feed_restart(Server *server);

// Once the loop has ended.
void feed_free(Server *server);

#endif
