// A blocking connection to a running daemon, for the client commands. Each function logs why it fails.
#ifndef SERVER_CLI_REMOTE_H
#define SERVER_CLI_REMOTE_H

#include "protocol/json/buffer.h"
#include "protocol/rpc/span.h"

// Connects, and presents the first token of `token_file` unless that is NULL. Returns the socket, or -1.
int remote_connect(const char *address, const char *token_file);

typedef enum RemoteOutcome { REMOTE_ANSWERED, REMOTE_REFUSED, REMOTE_LOST } RemoteOutcome;

// `params` is JSON on one line. The result is appended as the daemon wrote it, and notifications are skipped.
RemoteOutcome remote_call(int socket, const char *method, Span params, Buffer *result);

#endif
