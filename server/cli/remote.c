// Connects to a daemon and makes one call at a time.
#include "server/cli/remote.h"

#include "protocol/json/reader.h"
#include "protocol/rpc/message.h"
#include "server/cli/setup.h"
#include "server/log.h"
#include "server/net/address.h"
#include "server/net/descriptor.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10 };

// Reads on until `input` holds a whole line, and returns its length with the line end, or 0.
static size_t read_line(int socket, Buffer *input) {
    for (size_t scanned = 0;;) {
        const char *end =
            input->size > scanned ? memchr(input->data + scanned, '\n', input->size - scanned) : NULL;
        if (end) {
            return (size_t)(end - input->data) + 1;
        }
        scanned = input->size;
        char *room = buffer_reserve(input, READ_BYTES);
        ssize_t size = room ? descriptor_read(socket, room, READ_BYTES) : -1;
        if (size <= 0) {
            log_error("no reply: %s", size == 0 ? "the daemon closed the connection" : strerror(errno));
            return 0;
        }
        input->size += (size_t)size;
    }
}

static RemoteOutcome read_outcome(const cJSON *reply, Span text, Buffer *result) {
    const cJSON *answer = json_member(reply, "result");
    const char *refusal = cJSON_GetStringValue(json_member(json_member(reply, "error"), "message"));
    if (answer) {
        Span exact = span_of_member(text, reply, answer);
        buffer_append(result, exact.text, exact.size);
        return result->failed && !log_error("out of memory") ? REMOTE_LOST : REMOTE_ANSWERED;
    }
    log_error("%s", refusal ? refusal : "the reply is not JSON-RPC; is that address a physd?");
    return refusal ? REMOTE_REFUSED : REMOTE_LOST;
}

static RemoteOutcome read_reply(int socket, Buffer *result) {
    Buffer input = {0};
    RemoteOutcome outcome = REMOTE_LOST;
    bool answered = false;
    for (size_t size = 0; !answered && (size = read_line(socket, &input)) > 0; buffer_consume(&input, size)) {
        Fault fault;
        cJSON *message = json_parse(input.data, size, &fault);
        answered = !json_member(message, "method");
        if (answered) {
            outcome = read_outcome(message, (Span){input.data, size}, result);
        }
        cJSON_Delete(message);
    }
    buffer_free(&input);
    return outcome;
}

RemoteOutcome remote_call(int socket, const char *method, Span params, Buffer *result) {
    Buffer request = {0};
    JsonWriter json = rpc_begin_notification(&request, method);
    json_int(&json, "id", 0);
    json_raw(&json, "params", params.text, params.size);
    json_end_object(&json);
    buffer_append_text(&request, "\n");
    bool built = !request.failed || log_error("out of memory");
    if (built) {
        // A daemon that hangs up early has said why, so a failed write is left for the read to explain.
        descriptor_write(socket, request.data, request.size);
    }
    buffer_free(&request);
    return built ? read_reply(socket, result) : REMOTE_LOST;
}

static bool present_token(int socket, const Token *token) {
    Buffer params = {0}, result = {0};
    JsonWriter json = {.buffer = &params};
    json_begin_object(&json, NULL);
    json_begin_object(&json, "_meta");
    json_string(&json, TOKEN_META_KEY, token->secret);
    json_end_object(&json);
    json_end_object(&json);
    bool accepted = (!params.failed || log_error("out of memory")) &&
                    remote_call(socket, "physd/authenticate", (Span){params.data, params.size}, &result) ==
                        REMOTE_ANSWERED;
    buffer_free(&params);
    buffer_free(&result);
    return accepted;
}

int remote_connect(const char *address, const char *token_file) {
    Tokens tokens;
    if (token_file && !setup_read_tokens(token_file, &tokens)) {
        return -1;
    }
    Fault fault;
    Address resolved;
    if (!address_resolve(address, &resolved, &fault)) {
        log_error("--connect: %s", fault.reason);
        return -1;
    }
    int socket = address_connect(&resolved);
    if (socket < 0) {
        log_error("cannot connect to %s: %s; is `physd serve` running there?", address, strerror(errno));
    } else if (token_file && !present_token(socket, &tokens.items[0])) {
        close(socket);
        return -1;
    }
    return socket;
}
