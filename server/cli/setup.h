// The options and surroundings that several commands share.
#ifndef SERVER_CLI_SETUP_H
#define SERVER_CLI_SETUP_H

#include "server/cli/flags.h"
#include "server/server.h"

#include <stdio.h>

// A recording is held in memory whole.
#define DEFAULT_RECORDING_BYTES ((size_t)2 << 30)

// What `serve` and `stdio` have in common.
typedef struct DaemonOptions {
    const char *scene;
    const char *tools;
    HostConfig host;
    ServerConfig server;
} DaemonOptions;

// Sets the defaults, and declares the flags that change them.
void setup_declare_daemon(Flags *flags, DaemonOptions *options);
void setup_declare_import_limits(Flags *flags, double *seconds, size_t *bytes);

// Those that return false or NULL have logged why.

// Builds the host, loads the scene and starts a server with no listener or connection.
bool setup_start_daemon(Server *server, DaemonOptions *options);

// Serves until the server stops, frees it and its host, and returns the exit status.
int setup_run_daemon(Server *server);

// PHYSD_ISA, or else the best that the machine has.
bool setup_choose_isa(PhysdIsa *isa);

// A host with the real clock and the chosen instruction set.
Host *setup_create_host(HostConfig config);

// Appends a file, or standard input for "-".
bool setup_read_file(const char *path, size_t limit, Buffer *contents);

// Replaces a file atomically, or writes to a pipe, a device or a standard stream.
bool setup_write_file(const char *path, const Buffer *contents);

// Whether the path leads to where the stream goes. "-" is standard output.
bool setup_names_stream(const char *path, FILE *stream);

// Refuses an output that would replace an input. Either may be NULL.
bool setup_check_output(const char *output, const char *input);

bool setup_read_tokens(const char *path, Tokens *tokens);

#endif
