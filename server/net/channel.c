// Moves bytes between buffers and libuv's streams, or plain files where a stream cannot be polled.
#include "server/net/channel.h"

#include "server/net/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 << 10,
    PLENTY_BYTES = 256 << 10, // unread input at which reading pauses, which pushes back on the sender
    KEPT_BYTES = 256 << 10,   // an empty buffer with more room than this is given back
};

static void buffer_empty(Buffer *buffer) {
    buffer->size = 0;
    if (buffer->capacity > KEPT_BYTES) {
        buffer_free(buffer);
    }
}

static void channel_pause(Channel *channel) {
    if (channel->reading) {
        uv_read_stop(channel->reader);
        channel->reading = false;
    }
}

static void channel_fail(Channel *channel, int error) {
    channel->error = channel->error ? channel->error : error;
    channel_pause(channel);
    channel->on_event(channel->owner);
}

static Stream *channel_add_stream(Channel *channel) {
    Stream *stream = &channel->streams[channel->stream_count++];
    stream->handle.data = channel;
    return stream;
}

static Stream *channel_add_socket(Channel *channel, uv_loop_t *loop, bool is_tcp) {
    Stream *socket = channel_add_stream(channel);
    channel->reader = channel->writer = &socket->stream;
    if (is_tcp) {
        uv_tcp_init(loop, &socket->tcp);
        uv_tcp_nodelay(&socket->tcp, true);
    } else {
        uv_pipe_init(loop, &socket->pipe, false);
    }
    return socket;
}

void channel_accept(Channel *channel, uv_stream_t *listener) {
    Stream *socket = channel_add_socket(channel, listener->loop, listener->type == UV_TCP);
    channel->error = uv_accept(listener, &socket->stream);
}

static void stream_connected(uv_connect_t *connect, int status) {
    Channel *channel = connect->handle->data;
    channel->connecting = false;
    channel->error = channel->error ? channel->error : status;
    channel->on_event(channel->owner);
}

void channel_connect(Channel *channel, uv_loop_t *loop, const Address *address) {
    bool is_tcp = address->any.sa_family != AF_UNIX;
    Stream *socket = channel_add_socket(channel, loop, is_tcp);
    if (is_tcp) {
        channel->error = uv_tcp_connect(&channel->connect, &socket->tcp, &address->any, stream_connected);
    } else {
        uv_pipe_connect(&channel->connect, &socket->pipe, address->file.sun_path, stream_connected);
    }
    channel->connecting = !channel->error;
}

static uv_stream_t *channel_open_standard(Channel *channel, uv_loop_t *loop, int descriptor) {
    uv_handle_type kind = uv_guess_handle(descriptor);
    if (kind != UV_TTY && kind != UV_NAMED_PIPE && kind != UV_TCP) {
        return NULL;
    }
    Stream *stream = channel_add_stream(channel);
    int error = 0;
    if (kind == UV_TTY) {
        error = uv_tty_init(loop, &stream->tty, descriptor, 0);
        channel->stream_count -= error != 0;
    } else {
        uv_pipe_init(loop, &stream->pipe, false);
        error = uv_pipe_open(&stream->pipe, descriptor);
    }
    channel->error = error ? error : channel->error;
    return error ? NULL : &stream->stream;
}

void channel_open_stdio(Channel *channel, uv_loop_t *loop) {
    channel->reader = channel_open_standard(channel, loop, STDIN_FILENO);
    channel->writer = channel_open_standard(channel, loop, STDOUT_FILENO);
}

Span channel_unread(const Channel *channel) {
    const Buffer *input = &channel->input;
    return input->data ? (Span){input->data + channel->input_taken, input->size - channel->input_taken}
                       : (Span){"", 0};
}

void channel_take(Channel *channel, size_t size) {
    channel->input_taken += size;
    if (channel->input_taken == channel->input.size) {
        channel->input_taken = 0;
        buffer_empty(&channel->input);
    }
}

static void channel_compact(Channel *channel) {
    buffer_consume(&channel->input, channel->input_taken);
    channel->input_taken = 0;
}

Buffer channel_take_buffer(Channel *channel, size_t size) {
    channel_compact(channel);
    Buffer taken = channel->input;
    channel->input = (Buffer){0};
    buffer_append(&channel->input, taken.data + size, taken.size - size);
    taken.size = size;
    if (channel->input.failed) {
        channel_fail(channel, UV_ENOMEM);
    }
    return taken;
}

static uv_buf_t channel_make_room(Channel *channel) {
    channel_compact(channel);
    char *room = buffer_reserve(&channel->input, READ_BYTES);
    return uv_buf_init(room, room ? READ_BYTES : 0);
}

// `count` is bytes or one of libuv's errors.
static void channel_note_read(Channel *channel, ssize_t count) {
    if (count < 0 && count != UV_EOF) {
        channel_fail(channel, (int)count);
        return;
    }
    channel->ended = count == UV_EOF;
    channel->input.size += count > 0 ? (size_t)count : 0;
    if (channel->ended || channel_unread(channel).size >= PLENTY_BYTES) {
        channel_pause(channel);
    }
    channel->on_event(channel->owner);
}

static void stream_make_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room) {
    (void)suggested;
    *room = channel_make_room(handle->data);
}

static void stream_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room) {
    (void)room;
    channel_note_read(stream->data, count);
}

static void channel_read_file(Channel *channel) {
    uv_buf_t room = channel_make_room(channel);
    ssize_t count = room.base ? descriptor_read(STDIN_FILENO, room.base, room.len) : -1;
    channel_note_read(channel, count > 0 ? count : count == 0 ? UV_EOF : uv_translate_sys_error(errno));
}

void channel_keep_reading(Channel *channel, bool hungry) {
    if (channel->reading || channel->ended || channel->error ||
        (!hungry && channel_unread(channel).size >= PLENTY_BYTES)) {
        return;
    }
    if (!channel->reader) {
        channel_read_file(channel);
        return;
    }
    int error = uv_read_start(channel->reader, stream_make_room, stream_read);
    channel->reading = !error;
    if (error) {
        channel_fail(channel, error);
    }
}

static void stream_written(uv_write_t *write, int status) {
    Channel *channel = write->handle->data;
    buffer_empty(&channel->sending);
    if (status < 0) {
        channel_fail(channel, status);
    } else {
        channel->on_event(channel->owner);
    }
}

// Leaves to libuv the bytes from `start` to `end` of the output, which keeps only what follows them.
static int channel_write_later(Channel *channel, size_t start, size_t end) {
    Buffer spare = channel->sending;
    channel->sending = channel->output;
    channel->output = spare;
    buffer_append(&channel->output, channel->sending.data + end, channel->sending.size - end);
    uv_buf_t rest = {channel->sending.data + start, end - start};
    return uv_write(&channel->write, channel->writer, &rest, 1, stream_written);
}

static int channel_write(Channel *channel, size_t size) {
    Buffer *output = &channel->output;
    if (channel->writer) {
        int count = uv_try_write(channel->writer, &(uv_buf_t){output->data, size}, 1);
        size_t written = count > 0 ? (size_t)count : 0;
        if (written < size) {
            return count < 0 && count != UV_EAGAIN ? count : channel_write_later(channel, written, size);
        }
    } else if (!descriptor_write(STDOUT_FILENO, output->data, size)) {
        return uv_translate_sys_error(errno);
    }
    buffer_consume(output, size);
    if (output->size == 0) {
        buffer_empty(output);
    }
    return 0;
}

size_t channel_flush(Channel *channel, size_t size) {
    if (channel->error) {
        buffer_free(&channel->output);
        return 0;
    }
    if (!channel->output.failed && (size == 0 || channel->sending.size > 0)) {
        return 0;
    }
    int error = channel->output.failed ? UV_ENOMEM : channel_write(channel, size);
    if (error) {
        channel_fail(channel, error);
    }
    return error ? 0 : size;
}

size_t channel_backlog(const Channel *channel) {
    return channel->output.size +
           (channel->sending.size > 0 ? uv_stream_get_write_queue_size(channel->writer) : 0);
}

size_t channel_memory(const Channel *channel) {
    return channel->input.size + channel->output.size + channel->sending.size;
}

bool channel_has_hung_up(const Channel *channel) {
    struct pollfd state = {.fd = -1};
    if (channel->writer) {
        uv_fileno((const uv_handle_t *)channel->writer, &state.fd);
    }
    return poll(&state, 1, 0) > 0;
}

void channel_shut_down(Channel *channel) {
    if (channel->writer && channel->writer == channel->reader) {
        uv_shutdown(&channel->shutdown, channel->writer, NULL);
    }
}

static void channel_finish_closing(Channel *channel) {
    buffer_free(&channel->input);
    buffer_free(&channel->output);
    buffer_free(&channel->sending);
    channel->on_closed(channel->owner);
}

static void stream_closed(uv_handle_t *handle) {
    Channel *channel = handle->data;
    if (--channel->stream_count == 0) {
        channel_finish_closing(channel);
    }
}

void channel_close(Channel *channel) {
    if (channel->stream_count == 0) {
        channel_finish_closing(channel);
        return;
    }
    for (int i = 0; i < channel->stream_count; i++) {
        uv_close(&channel->streams[i].handle, stream_closed);
    }
}
