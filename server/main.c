// The command line: finds the command and runs it.
#include "physd/base.h"
#include "protocol/rpc/version.h"
#include "server/cli/commands.h"
#include "server/log.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct Command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} Command;

static const Command commands[] = {
    {"serve", command_serve, "Run the daemon on TCP or Unix sockets, for JSON lines and HTTP"},
    {"stdio", command_stdio, "Speak the same protocol on standard input and output, as for an MCP host"},
    {"call", command_call, "Make one call to a running daemon and print the result"},
    {"record", command_record, "Run a scene and write a recording of it"},
    {"replay", command_replay, "Check recordings, and scenes that carry `expect`"},
    {"import", command_import, "Turn a URDF robot or a mesh file into a scene"},
    {"schema", command_schema, "Print the JSON Schema of a scene file"},
    {"bench", command_bench, "Time the benchmark scenes"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_usage(FILE *stream) {
    fputs("physd: a deterministic 3D physics daemon, driven over MCP and JSON-RPC\n\n"
          "Usage: physd COMMAND [OPTION]...\n\n",
          stream);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n`physd COMMAND --help` lists a command's options, and `physd --version` prints the version.\n"
          "PHYSD_ISA=baseline, avx2 or avx512 forces an instruction set; it never changes a result.\n",
          stream);
}

// Otherwise a socket could take the number of a closed stream, and be sent the log.
static void fill_standard_streams(void) {
    int descriptor = 0;
    do {
        descriptor = open("/dev/null", O_RDWR);
    } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0) {
        close(descriptor);
    }
}

static int run_command(const char *name, int argc, char **argv) {
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i].name) == 0) {
            return commands[i].run(argc, argv);
        }
    }
    log_error("unknown command '%s'", name);
    print_usage(stderr);
    return EXIT_CANNOT_RUN;
}

int main(int argc, char **argv) {
    fill_standard_streams();
    // A reader that has gone, or a file that is too large, is an error to report.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_CANNOT_RUN;
    }
    const char *first = argv[1];
    if (strcmp(first, "--version") == 0) {
        printf("%s %s (solver revision %d)\n", PHYSD_NAME, PHYSD_VERSION, PHYSD_SOLVER_REVISION);
        return EXIT_SUCCESS;
    }
    if (strcmp(first, "--help") != 0 && strcmp(first, "-h") != 0 && strcmp(first, "help") != 0) {
        return run_command(first, argc - 1, argv + 1);
    }
    if (argc > 2) {
        return run_command(argv[2], 2, (char *[]){argv[2], "--help", NULL});
    }
    print_usage(stdout);
    return EXIT_SUCCESS;
}
