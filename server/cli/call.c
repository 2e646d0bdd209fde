// `physd call`: one call to a running daemon.
#include "protocol/host/catalog.h"
#include "protocol/json/reader.h"
#include "server/cli/commands.h"
#include "server/cli/remote.h"
#include "server/cli/setup.h"
#include "server/log.h"
#include "server/net/address.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The daemon's own limit is lower by default; this one only stops an endless pipe.
#define MAX_ARGUMENT_BYTES ((size_t)1 << 30)

static int print_tool_help(const Flags *flags) {
    Fault fault;
    const Tool *tool = flags->operand_count > 0 ? tool_find(flags->operands[0], &fault) : NULL;
    if (flags->operand_count > 0 && !tool) {
        log_fault(&fault);
        return EXIT_CANNOT_RUN;
    }
    Buffer text = {0};
    catalog_write_help(&text, tool);
    printf("\n%s", buffer_text(&text));
    buffer_free(&text);
    return EXIT_SUCCESS;
}

// Leaves the text as it was typed, but for what would not fit within a line.
static bool prepare_arguments(Buffer *text, Span *arguments) {
    Fault fault;
    cJSON *tree = json_parse(buffer_text(text), text->size, &fault);
    bool valid = cJSON_IsObject(tree);
    if (!valid) {
        log_error("the arguments must be a JSON object, such as '{\"ticks\": 60}': %s%s", tree ? "got " : "",
                  tree ? json_kind_name(tree) : fault.reason);
    }
    cJSON_Delete(tree);
    if (valid) {
        for (size_t at = 0; at < text->size; at++) {
            text->data[at] = (char)(text->data[at] == '\n' ? ' ' : text->data[at]);
        }
        Span inside = span_inside((Span){text->data, text->size});
        *arguments = (Span){inside.text - 1, inside.size + 1};
    }
    return valid;
}

static int call_and_print(int socket, const char *tool, Span arguments) {
    Buffer result = {0};
    RemoteOutcome outcome = remote_call(socket, tool, arguments, &result);
    int status = outcome == REMOTE_REFUSED ? EXIT_FAILURE : EXIT_CANNOT_RUN;
    if (outcome == REMOTE_ANSWERED) {
        bool printed = (puts(buffer_text(&result)) != EOF && fflush(stdout) == 0) ||
                       log_error("cannot write the result: %s", strerror(errno));
        status = printed ? EXIT_SUCCESS : EXIT_CANNOT_RUN;
    }
    buffer_free(&result);
    close(socket);
    return status;
}

int command_call(int argc, char **argv) {
    const char *address = DEFAULT_ADDRESS, *token_file = NULL;
    Flags flags = {
        .usage = "call [OPTION]... TOOL [JSON]",
        .about = "Calls a tool of a running daemon and prints the result. JSON is the arguments, or - to\n"
                 "read them from standard input. `physd call --help TOOL` describes a tool.\n"
                 "Exit status: 0 answered, 1 refused, 2 could not ask.",
        .max_operands = 2};
    flags_add(&flags, (Flag){"connect", "ADDR", "HOST:PORT or unix:PATH (default " DEFAULT_ADDRESS ")",
                             .text = &address});
    flags_add(&flags, (Flag){"token-file", "FILE", "Present the first token of FILE", .text = &token_file});
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status == EXIT_SUCCESS ? print_tool_help(&flags) : status;
    }
    if (flags.operand_count == 0) {
        log_error("which tool? `physd call --help` lists them");
        return EXIT_CANNOT_RUN;
    }
    const char *given = flags.operand_count > 1 ? flags.operands[1] : "{}";
    bool from_input = strcmp(given, "-") == 0;
    Buffer text = {0};
    buffer_append_text(&text, from_input ? "" : given);
    Span arguments;
    bool ready = (!from_input || setup_read_file("-", MAX_ARGUMENT_BYTES, &text)) &&
                 prepare_arguments(&text, &arguments);
    int socket = ready ? remote_connect(address, token_file) : -1;
    status = socket < 0 ? EXIT_CANNOT_RUN : call_and_print(socket, flags.operands[0], arguments);
    buffer_free(&text);
    return status;
}
