// From flags, files and the environment to a host and a server.
#include "server/cli/setup.h"

#include "protocol/base/files.h"
#include "protocol/import/importer.h"
#include "server/log.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    READ_BYTES = 64 << 10,
    MAX_TOKEN_FILE_BYTES = 1 << 20,
    LEAST_BYTES = 1024,
    LARGEST_REUSED_BYTES = 32 << 20,
    KEPT_FREE_BYTES = 64 << 20,
};

static void declare_bytes(Flags *flags, const char *name, size_t *bytes, const char *help) {
    flags_add(flags, (Flag){name, "BYTES", help, .bytes = bytes, .least = LEAST_BYTES});
}

void setup_declare_import_limits(Flags *flags, double *seconds, size_t *bytes) {
    *seconds = IMPORT_DEFAULT_SECONDS;
    *bytes = IMPORT_DEFAULT_BYTES;
    flags_add(flags, (Flag){"max-import-seconds", "N", "Time to read one mesh or robot file",
                            .number = seconds, .least = 0.001});
    declare_bytes(flags, "max-import-memory", bytes, "Memory to read one mesh or robot file");
}

void setup_declare_daemon(Flags *flags, DaemonOptions *options) {
    *options =
        (DaemonOptions){.tools = "default", .host = host_config_default(), .server = server_config_default()};
    HostLimits *limits = &options->host.limits;
    flags_add(flags, (Flag){"scene", "SCENE", "Load this file or built-in scene into the world 'main'",
                            .text = &options->scene});
    flags_add(flags,
              (Flag){"root", "DIR", "Keep the paths in requests inside DIR (default: the working directory)",
                     .text = &options->host.root});
    flags_add(flags, (Flag){"tools", "default|all", "With 'all', tools/list shows the rarer tools too",
                            .text = &options->tools});
    declare_bytes(flags, "max-message", &options->server.message_bytes, "The longest message");
    declare_bytes(flags, "max-buffered", &options->server.rpc.buffer_limit,
                  "Memory for all messages in flight");
    declare_bytes(flags, "max-file", &limits->file_bytes, "The largest file that a request may read");
    setup_declare_import_limits(flags, &limits->import_seconds, &limits->import_bytes);
    declare_bytes(flags, "max-memory", &limits->total_bytes,
                  "Memory for all worlds, snapshots and histories");
    declare_bytes(flags, "max-world-memory", &limits->world_bytes, "Memory for one world with its snapshots");
    declare_bytes(flags, "max-history", &limits->history_bytes, "Memory that one world keeps for rewinding");
    flags_add(flags, (Flag){"max-worlds", "N", "Worlds at once", .count = &limits->worlds, .least = 1});
    flags_add(flags,
              (Flag){"max-snapshots", "N", "Named snapshots of one world", .count = &limits->snapshots});
    flags_add(flags, (Flag){"max-streams", "N", "Streams at once", .count = &limits->streams});
    flags_add(flags, (Flag){"max-try-ticks", "N", "Variants times ticks in one sim_try",
                            .large_count = &limits->try_ticks, .least = 1});
}

bool setup_choose_isa(PhysdIsa *isa) {
    const char *wanted = getenv("PHYSD_ISA");
    *isa = physd_isa_best();
    if (!wanted || !wanted[0]) {
        return true;
    }
    for (PhysdIsa candidate = 0; candidate < PHYSD_ISA_COUNT; candidate++) {
        if (strcasecmp(wanted, physd_isa_name(candidate)) == 0) {
            *isa = candidate;
            return physd_isa_available(candidate) ||
                   log_error("PHYSD_ISA: this processor lacks %s; its best is %s", wanted,
                             physd_isa_name(physd_isa_best()));
        }
    }
    return log_error("PHYSD_ISA: must be baseline, avx2 or avx512, got '%s'", wanted);
}

Host *setup_create_host(HostConfig config) {
    config.clock = uv_hrtime;
    if (!setup_choose_isa(&config.isa)) {
        return NULL;
    }
    Fault fault;
    Host *host = host_create(&config, &fault);
    if (!host) {
        log_fault(&fault);
    }
    return host;
}

// Forks, restores and keyframes free and copy arrays of megabytes. By default glibc hands each back to the
// kernel, and faulting the pages in again costs several times the copy.
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
#endif
}

bool setup_start_daemon(Server *server, DaemonOptions *options) {
    keep_freed_memory();
    RpcConfig *rpc = &options->server.rpc;
    rpc->all_tools = strcmp(options->tools, "all") == 0;
    if (!rpc->all_tools && strcmp(options->tools, "default") != 0) {
        return log_error("--tools: must be 'default' or 'all', got '%s'", options->tools);
    }
    rpc->host = setup_create_host(options->host);
    if (!rpc->host) {
        return false;
    }
    Fault fault;
    if ((options->scene && !host_load_scene(rpc->host, HOST_MAIN_WORLD, options->scene, &fault)) ||
        !server_init(server, &options->server, &fault)) {
        host_destroy(rpc->host);
        return log_fault(&fault);
    }
    return true;
}

int setup_run_daemon(Server *server) {
    server_run(server);
    server_free(server);
    host_destroy(server->config.rpc.host);
    return server->exit_status;
}

bool setup_read_file(const char *path, size_t limit, Buffer *contents) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file) {
        return log_error("%s: %s", path, strerror(errno));
    }
    int error = 0;
    while (!feof(file) && !error && contents->size <= limit) {
        char *room = buffer_reserve(contents, READ_BYTES);
        contents->size += room ? fread(room, 1, READ_BYTES, file) : 0;
        error = !room ? ENOMEM : ferror(file) ? errno : 0;
    }
    if (file != stdin) {
        fclose(file);
    }
    if (error) {
        return log_error("%s: %s", path, strerror(error));
    }
    return contents->size <= limit || log_error("%s: is longer than the limit of %zu bytes", path, limit);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool setup_names_stream(const char *path, FILE *stream) {
    if (strcmp(path, "-") == 0) {
        return stream == stdout;
    }
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(fileno(stream), &opened) == 0 && is_same_file(&named, &opened);
}

static bool write_through(FILE *stream, const char *path, const Buffer *contents) {
    return (stream && fwrite(contents->data, 1, contents->size, stream) == contents->size &&
            fflush(stream) == 0) ||
           log_error("cannot write \"%s\": %s", path, strerror(errno));
}

bool setup_write_file(const char *path, const Buffer *contents) {
    Fault fault;
    if (contents->failed) {
        fault_no_memory(&fault);
        return log_fault(&fault);
    }
    // /dev/stdout may lead to a job's log, which a rename would take from under everyone who writes to it.
    bool to_output = setup_names_stream(path, stdout);
    if (to_output || setup_names_stream(path, stderr)) {
        return write_through(to_output ? stdout : stderr, path, contents);
    }
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode)) {
        return files_replace(&(Files){0}, path, contents->data, contents->size, &fault) || log_fault(&fault);
    }
    FILE *stream = fopen(path, "wbe");
    bool written = write_through(stream, path, contents);
    if (stream) {
        fclose(stream);
    }
    return written;
}

bool setup_check_output(const char *output, const char *input) {
    struct stat written, read;
    return !output || !input || stat(output, &written) != 0 || stat(input, &read) != 0 ||
           !is_same_file(&written, &read) ||
           log_error("%s is also an input, and would be overwritten", output);
}

bool setup_read_tokens(const char *path, Tokens *tokens) {
    Buffer text = {0};
    Fault fault;
    bool valid =
        setup_read_file(path, MAX_TOKEN_FILE_BYTES, &text) &&
        (tokens_parse(tokens, text.data, text.size, &fault) || log_error("%s: %s", path, fault.reason));
    buffer_free(&text);
    return valid;
}
