// One request at a time on a connection. Its response is plain JSON unless a notification makes it a stream.
#include "server/http/http.h"

#include "server/http/guard.h"
#include "server/http/sessions.h"
#include "server/http/viewer.h"
#include "server/limits.h"

#include <stdlib.h>
#include <string.h>

// Proxies and clients give up on a stream that is silent for much longer.
#define KEEP_ALIVE_INTERVAL (15 * NANOSECONDS_PER_SECOND)

typedef enum HttpPhase {
    HTTP_READING,   // a request
    HTTP_ANSWERING, // nothing of the response is written
    HTTP_STREAMING, // events
    HTTP_ANSWERED,  // the response is whole, but the client's queue may not yet be empty
} HttpPhase;

typedef struct Http {
    HttpReader reader;
    HttpPhase phase;
    Access access;
    McpHeaders headers;
    bool keep_alive, chunked;
    Buffer message; // the client's output, before it is framed
    uint64_t event_at;
} Http;

static Buffer *http_open(Connection *connection) {
    Http *http = connection->http = calloc(1, sizeof *http);
    if (http) {
        http_reader_init(&http->reader);
    }
    return http ? &http->message : NULL;
}

static void http_close(Connection *connection) {
    Http *http = connection->http;
    if (http) {
        http_reader_free(&http->reader);
        buffer_free(&http->message);
        free(http);
        connection->http = NULL;
    }
}

// The caller adds its own headers and the blank line.
static Buffer *begin_response(Connection *connection, llhttp_status_t status) {
    Buffer *output = &connection->channel.output;
    buffer_printf(output,
                  "HTTP/1.1 %d %s\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n%s",
                  status, llhttp_status_name(status),
                  connection->http->keep_alive ? "Connection: keep-alive\r\n" : "Connection: close\r\n");
    if (status == HTTP_STATUS_UNAUTHORIZED) {
        buffer_append_text(output, "WWW-Authenticate: Bearer realm=\"physd\"\r\n");
    } else if (status == HTTP_STATUS_METHOD_NOT_ALLOWED) {
        buffer_append_text(output, "Allow: POST\r\n");
    }
    return output;
}

static void move_message(Connection *connection) {
    Buffer *message = &connection->http->message, *output = &connection->channel.output;
    buffer_append(output, message->data, message->size);
    output->failed |= message->failed;
    buffer_free(message);
}

// The body is the waiting message, if there is one. `session` may be NULL.
static void respond(Connection *connection, llhttp_status_t status, const HttpSession *session) {
    Http *http = connection->http;
    Buffer *output = begin_response(connection, status);
    if (session) {
        buffer_printf(output, "Mcp-Session-Id: %s\r\n", session->id);
    }
    buffer_printf(output, "%sContent-Length: %zu\r\n\r\n",
                  http->message.size > 0 ? "Content-Type: application/json\r\n" : "", http->message.size);
    if (http->reader.parser.method == HTTP_HEAD) {
        buffer_free(&http->message);
    }
    move_message(connection);
    http->phase = HTTP_ANSWERED;
}

static void respond_with_file(Connection *connection, const ViewerFile *file) {
    Buffer *output = begin_response(connection, HTTP_STATUS_OK);
    viewer_write_headers(output, file);
    buffer_append(output, file->bytes, connection->http->reader.parser.method == HTTP_HEAD ? 0 : file->size);
    connection->http->phase = HTTP_ANSWERED;
}

static void begin_stream(Connection *connection) {
    Http *http = connection->http;
    http->keep_alive = http->keep_alive && http->chunked;
    buffer_printf(begin_response(connection, HTTP_STATUS_OK),
                  "Content-Type: text/event-stream\r\nX-Accel-Buffering: no\r\n%s\r\n",
                  http->chunked ? "Transfer-Encoding: chunked\r\n" : "");
    http->phase = HTTP_STREAMING;
    http->event_at = uv_hrtime();
}

// Sends the waiting message after `prefix`, as one event or comment.
static void send_event(Connection *connection, const char *prefix) {
    Http *http = connection->http;
    Buffer *output = &connection->channel.output;
    if (http->chunked) {
        buffer_printf(output, "%zx\r\n", strlen(prefix) + http->message.size + strlen("\n\n"));
    }
    buffer_append_text(output, prefix);
    move_message(connection);
    buffer_append_text(output, http->chunked ? "\n\n\r\n" : "\n\n");
}

static void end_stream(Connection *connection) {
    buffer_append_text(&connection->channel.output, connection->http->chunked ? "0\r\n\r\n" : "");
    connection->http->phase = HTTP_ANSWERED;
}

static llhttp_status_t status_of(RpcSent what) {
    switch (what) {
    case RPC_SENT_MALFORMED:
        return HTTP_STATUS_BAD_REQUEST;
    case RPC_SENT_UNAUTHORIZED:
        return HTTP_STATUS_UNAUTHORIZED;
    case RPC_SENT_UNKNOWN_METHOD:
        return HTTP_STATUS_NOT_FOUND;
    default:
        return HTTP_STATUS_OK;
    }
}

static void http_sent(Connection *connection, RpcSent what) {
    Http *http = connection->http;
    const char *accept = http_reader_field(&http->reader, HTTP_FIELD_ACCEPT);
    bool is_reply = what != RPC_SENT_NOTIFICATION && what != RPC_SENT_CANCELLED;
    bool listening = rpc_client_is_listening(connection->client);
    if (http->phase == HTTP_ANSWERING && is_reply && !listening) {
        bool greeted = what == RPC_SENT_GREETING;
        respond(connection, status_of(what),
                greeted ? http_session_create(connection->server, connection->client) : NULL);
        return;
    }
    bool optional = what == RPC_SENT_NOTIFICATION && !listening && !http_accepts(accept, "text/event-stream");
    if (http->phase == HTTP_ANSWERING && !optional) {
        begin_stream(connection);
    }
    if (http->phase == HTTP_STREAMING && what != RPC_SENT_CANCELLED) {
        send_event(connection, "event: message\ndata: ");
    }
    buffer_free(&http->message);
}

static void respond_with_fault(Connection *connection, llhttp_status_t status, const Fault *fault) {
    RpcCode code = status == HTTP_STATUS_UNAUTHORIZED ? RPC_UNAUTHORIZED : RPC_REFUSED;
    rpc_write_refusal(&connection->http->message, code, fault);
    respond(connection, status, NULL);
}

// Between requests, closing says all there is to say.
static void http_refuse(Connection *connection, int status, const Fault *fault) {
    Http *http = connection->http;
    http->keep_alive = false;
    if (http->phase == HTTP_READING && (connection->unfinished || connection->turned_away)) {
        respond_with_fault(connection, (llhttp_status_t)status, fault);
    }
}

static void judge_head(Connection *connection) {
    Http *http = connection->http;
    const HttpReader *reader = &http->reader;
    http->keep_alive = llhttp_should_keep_alive(&reader->parser);
    http->chunked = reader->parser.http_minor > 0;
    Fault fault;
    llhttp_status_t status =
        http_guard(connection->server, reader, connection->is_local, &http->access, &fault);
    const char *expect = http_reader_field(reader, HTTP_FIELD_EXPECT);
    if (status != HTTP_STATUS_OK) {
        connection_refuse(connection, status, &fault);
    } else if (expect && strcasecmp(expect, "100-continue") == 0) {
        buffer_append_text(&connection->channel.output, "HTTP/1.1 100 Continue\r\n\r\n");
    }
}

static void submit_body(Connection *connection, const HttpSession *session) {
    Http *http = connection->http;
    rpc_client_begin_exchange(connection->client, http->access, session ? session->rpc : NULL,
                              &http->headers);
    // A legacy client cancels by notification, and a modern one by hanging up.
    connection->outlives_peer = session != NULL;
    if (!rpc_client_submit_buffer(connection->client, &http->reader.body)) {
        connection_drop(connection);
    }
}

static void begin_exchange(Connection *connection) {
    Http *http = connection->http;
    const HttpReader *reader = &http->reader;
    http->phase = HTTP_ANSWERING;
    http->headers = (McpHeaders){http_reader_field(reader, HTTP_FIELD_MCP_VERSION),
                                 http_reader_field(reader, HTTP_FIELD_MCP_METHOD),
                                 http_reader_field(reader, HTTP_FIELD_MCP_NAME)};
    bool legacy = !http->headers.version || mcp_version_is_legacy(mcp_version_find(http->headers.version));
    const char *id = legacy ? http_reader_field(reader, HTTP_FIELD_MCP_SESSION) : NULL;
    HttpSession *session = id ? http_session_find(connection->server, id) : NULL;
    const ViewerFile *file = viewer_find(http_reader_field(reader, HTTP_FIELD_TARGET));
    Fault fault;
    if (file) {
        respond_with_file(connection, file);
    } else if (id && !session) {
        fault_set(&fault, FAULT_NOT_FOUND, "Mcp-Session-Id",
                  "this session has ended; open another with initialize");
        respond_with_fault(connection, HTTP_STATUS_NOT_FOUND, &fault);
    } else if (reader->parser.method == HTTP_POST) {
        submit_body(connection, session);
    } else if (!session) {
        fault_set(&fault, FAULT_INVALID, "MCP-Protocol-Version", "'%s' has no sessions",
                  http->headers.version);
        bool modern = mcp_version_find(http->headers.version) == MCP_MODERN;
        respond_with_fault(connection, modern ? HTTP_STATUS_METHOD_NOT_ALLOWED : HTTP_STATUS_BAD_REQUEST,
                           &fault);
    } else if (reader->parser.method == HTTP_GET) {
        rpc_client_carry_session(connection->client, session->rpc);
        begin_stream(connection);
    } else {
        http_session_destroy(connection->server, session);
        respond(connection, HTTP_STATUS_OK, NULL);
    }
    buffer_free(&http->reader.body);
}

static bool read_request(Connection *connection) {
    Channel *channel = &connection->channel;
    HttpReader *reader = &connection->http->reader;
    size_t taken = 0;
    HttpEvent event = http_reader_read(reader, channel_unread(channel), &taken);
    channel_take(channel, taken);
    connection->unfinished = reader->in_request || event != HTTP_NEED_MORE;
    Fault fault;
    if (event == HTTP_MALFORMED) {
        fault_set(&fault, FAULT_SYNTAX, NULL, "bad HTTP request: %s", reader->problem);
        connection_refuse(connection, reader->status, &fault);
    } else if (!limits_allow_message(connection->server, reader->body.size, &fault)) {
        connection_refuse(connection, HTTP_STATUS_PAYLOAD_TOO_LARGE, &fault);
    } else if (event == HTTP_HEAD_READ) {
        judge_head(connection);
    } else if (event == HTTP_COMPLETE) {
        begin_exchange(connection);
    } else if (channel->ended) {
        connection_end(connection);
    }
    connection->message_bytes = reader->body.size;
    connection->hungry = event == HTTP_NEED_MORE;
    return event != HTTP_NEED_MORE;
}

// Completes the response once the client has nothing more to say.
static void finish_exchange(Connection *connection) {
    Http *http = connection->http;
    if (http->phase == HTTP_ANSWERING) {
        respond(connection, HTTP_STATUS_ACCEPTED, NULL);
    } else if (http->phase == HTTP_STREAMING) {
        end_stream(connection);
    }
    http->phase = HTTP_READING;
    connection->unfinished = false;
    if (!http->keep_alive) {
        connection_end(connection);
    }
}

static bool http_feed(Connection *connection) {
    if (connection->http->phase == HTTP_READING) {
        return read_request(connection);
    }
    if (!rpc_client_is_idle(connection->client)) {
        return false;
    }
    if (!rpc_client_is_listening(connection->client)) {
        finish_exchange(connection);
        return true;
    }
    if (connection->channel.ended) {
        connection_end(connection);
    }
    return false;
}

static void http_part(Connection *connection) {
    if (connection->http->phase == HTTP_STREAMING) {
        end_stream(connection);
    }
}

static void http_tend(Connection *connection, uint64_t now) {
    Http *http = connection->http;
    if (connection->channel.ended && !connection->outlives_peer &&
        rpc_client_is_mid_call(connection->client)) {
        connection_drop(connection);
    } else if (http->phase == HTTP_STREAMING && now - http->event_at >= KEEP_ALIVE_INTERVAL &&
               channel_backlog(&connection->channel) == 0) {
        http->event_at = now;
        send_event(connection, ":");
        connection_wake(connection);
    }
}

const Transport http_transport = {
    .open = http_open,
    .part = http_part,
    .close = http_close,
    .feed = http_feed,
    .sent = http_sent,
    .refuse = http_refuse,
    .tend = http_tend,
};
