// `physd serve`: the daemon on its sockets.
#include "server/cli/commands.h"
#include "server/cli/setup.h"
#include "server/log.h"
#include "server/net/listener.h"

#include <sys/resource.h>

// Kept clear of connections, so that a full house can still open files and turn newcomers away.
enum { RESERVED_DESCRIPTORS = 32 + MAX_TURNED_AWAY + MAX_FLAG_REPEATS };

typedef struct ServeOptions {
    DaemonOptions daemon;
    FlagList listen, allowed_hosts;
    const char *token_file;
} ServeOptions;

static void declare_flags(Flags *flags, ServeOptions *options) {
    ServerConfig *server = &options->daemon.server;
    flags_add(flags, (Flag){"listen", "ADDR",
                            "HOST:PORT or unix:PATH; may be repeated (default " DEFAULT_ADDRESS ")",
                            .list = &options->listen});
    flags_add(flags,
              (Flag){"token-file", "FILE", "Ask clients for one of these tokens; needed beyond loopback",
                     .text = &options->token_file});
    flags_add(flags, (Flag){"allow-host", "NAME", "Accept NAME in HTTP's Host and Origin; may be repeated",
                            .list = &options->allowed_hosts});
    setup_declare_daemon(flags, &options->daemon);
    flags_add(flags,
              (Flag){"max-connections", "N", "Clients at once", .count = &server->connections, .least = 1});
    flags_add(flags, (Flag){"message-timeout", "SECONDS", "Time for a message to arrive, from its first byte",
                            .number = &server->message_seconds, .least = 0.1});
    flags_add(flags,
              (Flag){"idle-timeout", "SECONDS", "Silence after which a client's place may go to a newcomer",
                     .number = &server->idle_seconds});
}

static void fit_connections_to_descriptors(uint32_t *connections) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t wanted = (rlim_t)*connections + RESERVED_DESCRIPTORS;
    if (limit.rlim_cur < wanted) {
        limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
        setrlimit(RLIMIT_NOFILE, &limit);
        getrlimit(RLIMIT_NOFILE, &limit);
    }
    if (limit.rlim_cur < wanted) {
        rlim_t half = limit.rlim_cur / 2;
        *connections =
            (uint32_t)(half > RESERVED_DESCRIPTORS ? limit.rlim_cur - RESERVED_DESCRIPTORS : half / 2);
        log_error("only %ju files may be open (ulimit -n), so at most %u clients can connect",
                  (uintmax_t)limit.rlim_cur, *connections);
    }
}

static bool resolve_addresses(const ServeOptions *options, Address *addresses) {
    for (size_t i = 0; i < options->listen.count; i++) {
        Fault fault;
        if (!address_resolve(options->listen.items[i], &addresses[i], &fault)) {
            return log_error("--listen: %s", fault.reason);
        }
        if (!options->token_file && !address_is_local(&addresses[i])) {
            return log_error("--listen: other machines can reach %s, so it needs a token: pass --token-file",
                             options->listen.items[i]);
        }
    }
    return true;
}

// Announces none until all are open, since a script takes the first announcement to mean ready.
static bool open_listeners(Server *server, Address *addresses, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Fault fault;
        if (!listener_open(server, &addresses[i], &fault)) {
            return log_fault(&fault);
        }
    }
    for (size_t i = 0; i < count; i++) {
        AddressText text = address_text(&addresses[i]);
        log_line("listening on %s", text.text);
    }
    return true;
}

int command_serve(int argc, char **argv) {
    ServeOptions options = {0};
    Flags flags = {.usage = "serve [OPTION]...",
                   .about =
                       "Runs the daemon. Each address serves JSON-RPC lines, and MCP over HTTP at /mcp."};
    declare_flags(&flags, &options);
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    if (options.listen.count == 0) {
        options.listen = (FlagList){{DEFAULT_ADDRESS}, 1};
    }
    Tokens tokens;
    Address addresses[MAX_FLAG_REPEATS];
    if ((options.token_file && !setup_read_tokens(options.token_file, &tokens)) ||
        !resolve_addresses(&options, addresses)) {
        return EXIT_CANNOT_RUN;
    }
    ServerConfig *config = &options.daemon.server;
    config->rpc.tokens = options.token_file ? &tokens : NULL;
    config->allowed_hosts = options.allowed_hosts.items;
    config->allowed_host_count = options.allowed_hosts.count;
    fit_connections_to_descriptors(&config->connections);

    Server server;
    if (!setup_start_daemon(&server, &options.daemon)) {
        return EXIT_CANNOT_RUN;
    }
    if (!open_listeners(&server, addresses, options.listen.count)) {
        server_stop(&server, EXIT_CANNOT_RUN);
    }
    return setup_run_daemon(&server);
}
