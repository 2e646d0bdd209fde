// `physd stdio`: one client on standard input and output, served here or bridged to a daemon.
#include "server/cli/commands.h"
#include "server/cli/remote.h"
#include "server/cli/setup.h"
#include "server/connection.h"
#include "server/log.h"
#include "server/net/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { BRIDGE_BYTES = 64 << 10, BRIDGE_FLAG_COUNT = 2 };

// Returns whether it reached the end of `from`.
static bool copy_bytes(int from, int to) {
    char bytes[BRIDGE_BYTES];
    for (;;) {
        ssize_t size = descriptor_read(from, bytes, sizeof bytes);
        if (size <= 0 || !descriptor_write(to, bytes, (size_t)size)) {
            return size == 0;
        }
    }
}

typedef struct Bridge {
    int socket;
    _Atomic bool input_ended;
} Bridge;

static void *bridge_send_input(void *context) {
    Bridge *bridge = context;
    bridge->input_ended = copy_bytes(STDIN_FILENO, bridge->socket);
    shutdown(bridge->socket, SHUT_WR);
    return NULL;
}

// A thread for each direction, so that neither waits on the other, whatever standard input is.
static int run_bridge(const char *address, const char *token_file) {
    Bridge bridge = {.socket = remote_connect(address, token_file)};
    if (bridge.socket < 0) {
        return EXIT_CANNOT_RUN;
    }
    pthread_t sender;
    int error = pthread_create(&sender, NULL, bridge_send_input, &bridge);
    if (error) {
        log_error("cannot start a thread: %s", strerror(error));
        return EXIT_CANNOT_RUN;
    }
    bool complete = copy_bytes(bridge.socket, STDOUT_FILENO);
    if (!complete || !bridge.input_ended) {
        log_error("the link to %s ended: %s", address, complete ? "the daemon closed it" : strerror(errno));
        // The sender may be blocked on standard input for good.
        _exit(EXIT_FAILURE);
    }
    pthread_join(sender, NULL);
    close(bridge.socket);
    return EXIT_SUCCESS;
}

static int run_here(DaemonOptions *options) {
    Server server;
    if (!setup_start_daemon(&server, options)) {
        return EXIT_CANNOT_RUN;
    }
    // libuv makes pipes non-blocking, and the shell may hand the same pipes to the next program.
    int input_flags = fcntl(STDIN_FILENO, F_GETFL), output_flags = fcntl(STDOUT_FILENO, F_GETFL);
    connection_open_stdio(&server);
    int status = setup_run_daemon(&server);
    fcntl(STDIN_FILENO, F_SETFL, input_flags);
    fcntl(STDOUT_FILENO, F_SETFL, output_flags);
    return status;
}

int command_stdio(int argc, char **argv) {
    const char *address = NULL, *token_file = NULL;
    DaemonOptions options;
    Flags flags = {.usage = "stdio [OPTION]...",
                   .about =
                       "Answers JSON-RPC lines and MCP on standard input and output, until the input ends."};
    flags_add(&flags, (Flag){"connect", "ADDR", "Pass everything to the daemon at HOST:PORT or unix:PATH",
                             .text = &address});
    flags_add(&flags, (Flag){"token-file", "FILE", "With --connect, present the first token of FILE",
                             .text = &token_file});
    setup_declare_daemon(&flags, &options);
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    for (size_t i = BRIDGE_FLAG_COUNT; address && i < flags.count; i++) {
        if (flags.items[i].given) {
            log_error("--%s has no effect with --connect; give it to `physd serve`", flags.items[i].name);
            return EXIT_CANNOT_RUN;
        }
    }
    if (token_file && !address) {
        log_error("--token-file has no effect without --connect");
        return EXIT_CANNOT_RUN;
    }
    return address ? run_bridge(address, token_file) : run_here(&options);
}
