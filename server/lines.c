// Cuts input into lines, and ends each message of the output with one.
#include "server/lines.h"

#include "server/limits.h"

#include <string.h>

static Buffer *lines_open(Connection *connection) {
    return &connection->channel.output;
}

static bool is_blank(Span line) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t mark = sizeof byte_order_mark - 1;
    size_t at = line.size >= mark && memcmp(line.text, byte_order_mark, mark) == 0 ? mark : 0;
    while (at < line.size && (line.text[at] == ' ' || line.text[at] == '\t' || line.text[at] == '\r')) {
        at++;
    }
    return at == line.size;
}

// `size` counts the line's end, if it has one. Returns false when memory runs out.
static bool lines_submit(Connection *connection, Span line, size_t size) {
    Channel *channel = &connection->channel;
    if (line.size < RPC_LARGE_MESSAGE) {
        bool queued = rpc_client_submit(connection->client, line);
        channel_take(channel, size);
        return queued;
    }
    Buffer text = channel_take_buffer(channel, size);
    text.size = line.size;
    bool queued = rpc_client_submit_buffer(connection->client, &text);
    buffer_free(&text);
    return queued;
}

static bool lines_feed(Connection *connection) {
    Channel *channel = &connection->channel;
    Span unread = channel_unread(channel);
    const char *end = memchr(unread.text + connection->scanned, '\n', unread.size - connection->scanned);
    Span line = {unread.text, end ? (size_t)(end - unread.text) : unread.size};
    size_t size = line.size + (end != NULL);
    line.size -= line.size > 0 && line.text[line.size - 1] == '\r';
    Fault fault;
    bool refused = !connection->skipping && !limits_allow_message(connection->server, line.size, &fault);
    bool complete = end || (channel->ended && unread.size > 0);
    connection->scanned = 0;
    bool queued = true;
    if (refused || connection->skipping || (complete && is_blank(line))) {
        queued = !refused || rpc_client_submit_refusal(connection->client, &fault);
        connection->skipping = !end;
        channel_take(channel, size);
    } else if (complete) {
        queued = lines_submit(connection, line, size);
    } else {
        connection->scanned = unread.size;
    }
    if (!queued) {
        connection_drop(connection);
    }
    if (complete || refused) {
        return true;
    }
    connection->hungry = true;
    connection->unfinished = connection->skipping || unread.size > 0;
    if (channel->ended && rpc_client_is_idle(connection->client)) {
        connection_end(connection);
    }
    return false;
}

static void lines_sent(Connection *connection, RpcSent what) {
    if (what != RPC_SENT_CANCELLED) {
        buffer_append(&connection->channel.output, "\n", 1);
    }
}

static void lines_refuse(Connection *connection, int http_status, const Fault *fault) {
    (void)http_status;
    rpc_write_refusal(&connection->channel.output, RPC_REFUSED, fault);
    lines_sent(connection, RPC_SENT_REPLY);
}

// A long call is cancelled once nobody is left to hear its result.
static void lines_tend(Connection *connection, uint64_t now) {
    Channel *channel = &connection->channel;
    (void)now;
    if (!rpc_client_is_mid_call(connection->client)) {
        return;
    }
    if (channel_has_hung_up(channel)) {
        connection_drop(connection);
    } else if (channel->ended && channel->writer && channel->writer->type == UV_TCP) {
        // TCP shows a close and a half-close alike until a byte is sent. JSON ignores a leading space.
        buffer_append(&channel->output, " ", 1);
    }
    // A ping may have become overdue.
    connection_wake(connection);
}

const Transport lines_transport = {
    .open = lines_open,
    .feed = lines_feed,
    .sent = lines_sent,
    .refuse = lines_refuse,
    .tend = lines_tend,
};
