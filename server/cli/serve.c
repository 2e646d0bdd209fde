// `physd serve`: the daemon on its sockets.
#include "server/cli/commands.h"
#include "server/cli/setup.h"
#include "server/log.h"
#include "server/net/listener.h"
#include "server/replica/feed.h"
#include "server/replica/replica.h"
#include "server/store/store.h"

#include <stdlib.h>
#include <sys/resource.h>

// Kept clear of connections, so that a full house can still open files and turn newcomers away.
enum { RESERVED_DESCRIPTORS = 32 + MAX_TURNED_AWAY + MAX_FLAG_REPEATS };

typedef struct ServeOptions {
    DaemonOptions daemon;
    FlagList listen, allowed_hosts;
    const char *token_file, *leader_token_file;
    StoreConfig store;
    ReplicaConfig replica;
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
    flags_add(flags, (Flag){"data", "DIR", "Keep every change in DIR, and carry on from what it holds",
                            .text = &options->store.folder});
    flags_add(flags, (Flag){"checkpoint-after", "SECONDS",
                            "With --data, the work that a recovery may have to repeat",
                            .number = &options->store.checkpoint_seconds});
    flags_add(flags, (Flag){"follow", "ADDR", "Be a read-only replica of the daemon at ADDR",
                            .text = &options->replica.leader});
    flags_add(flags, (Flag){"follow-token-file", "FILE",
                            "Give the leader this file's first token (default: --token-file)",
                            .text = &options->leader_token_file});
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

static bool prepare_to_follow(ServeOptions *options) {
    ReplicaConfig *replica = &options->replica;
    if (!replica->leader) {
        return !options->leader_token_file || log_error("--follow-token-file: needs --follow");
    }
    if (options->store.folder || options->daemon.scene) {
        return log_error("--follow: a replica's worlds are its leader's, so it takes no --data or --scene");
    }
    const char *token_file = options->leader_token_file ? options->leader_token_file : options->token_file;
    Tokens tokens = {0};
    if (token_file && !setup_read_tokens(token_file, &tokens)) {
        return false;
    }
    replica->token = tokens.items[0];
    Fault fault;
    return address_resolve(replica->leader, &replica->address, &fault) ||
           log_error("--follow: %s", fault.reason);
}

// Nothing listens until the worlds are in place, whether they come from a folder or from a leader.
static int run(Server *server, ServeOptions *options, Address *addresses) {
    options->store.has_scene = options->daemon.scene != NULL;
    Store *store = options->store.folder ? store_open(server, &options->store) : NULL;
    Replica replica = {0};
    bool ready = options->replica.leader ? replica_start(&replica, server, &options->replica)
                                         : store || !options->store.folder;
    if (!server->stopping && !(ready && open_listeners(server, addresses, options->listen.count))) {
        server_stop(server, EXIT_CANNOT_RUN);
    }
    server_run(server);
    replica_stop(&replica);
    server_free(server);
    replica_free(&replica);
    bool saved = !store || store_close(store);
    host_destroy(server->config.rpc.host);
    return server->exit_status || saved ? server->exit_status : EXIT_FAILURE;
}

int command_serve(int argc, char **argv) {
    ServeOptions options = {.store.checkpoint_seconds = 2};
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
        !resolve_addresses(&options, addresses) || !prepare_to_follow(&options)) {
        return EXIT_CANNOT_RUN;
    }
    ServerConfig *config = &options.daemon.server;
    config->rpc.tokens = options.token_file ? &tokens : NULL;
    config->rpc.follow = feed_follow;
    config->allowed_hosts = options.allowed_hosts.items;
    config->allowed_host_count = options.allowed_hosts.count;
    fit_connections_to_descriptors(&config->connections);

    Server server;
    return setup_start_daemon(&server, &options.daemon) ? run(&server, &options, addresses) : EXIT_CANNOT_RUN;
}
