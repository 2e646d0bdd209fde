// Buffered bytes to and from a socket, or standard input and output of any kind.
#ifndef SERVER_NET_CHANNEL_H
#define SERVER_NET_CHANNEL_H

#include "protocol/json/buffer.h"
#include "protocol/rpc/span.h"
#include "server/net/address.h"

#include <uv.h>

typedef union Stream {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
    uv_tty_t tty;
} Stream;

typedef struct Channel {
    // The owner sets these before it opens the channel.
    void *owner;
    void (*on_event)(void *owner);  // bytes came or went, or the link ended or broke
    void (*on_closed)(void *owner); // the channel's memory may go

    Buffer input;
    size_t input_taken; // bytes at the front of `input` that are done with
    Buffer output;      // the owner appends, then flushes
    bool ended;         // the peer sends no more
    int error;          // once set, nothing more is read or written

    Stream streams[2];
    int stream_count;
    uv_stream_t *reader, *writer; // NULL for standard input or output that is a file
    Buffer sending;               // libuv is writing it
    uv_write_t write;
    uv_shutdown_t shutdown;
    uv_connect_t connect;
    bool connecting; // nothing can be read or flushed yet
    bool reading;
} Channel;

// Whatever becomes of these, the channel is closed with channel_close.
void channel_accept(Channel *channel, uv_stream_t *listener);
void channel_connect(Channel *channel, uv_loop_t *loop, const Address *address);
void channel_open_stdio(Channel *channel, uv_loop_t *loop);

// Reading pauses once plenty is unread. Call this after taking input, and say whether the rest is too little.
void channel_keep_reading(Channel *channel, bool hungry);

Span channel_unread(const Channel *channel);
void channel_take(Channel *channel, size_t size);

// Hands over the next `size` bytes, in the buffer that they were read into, to save copying a large message.
Buffer channel_take_buffer(Channel *channel, size_t size);

// Sends the first `size` bytes of the output, or none while an earlier write is under way. Returns how many.
size_t channel_flush(Channel *channel, size_t size);

// Bytes that the peer has yet to be given.
size_t channel_backlog(const Channel *channel);
size_t channel_memory(const Channel *channel);

// Whether the peer has closed both directions. Over TCP that shows only after something more is sent.
bool channel_has_hung_up(const Channel *channel);

// Tells a socket's peer that nothing more is coming.
void channel_shut_down(Channel *channel);

// Calls on_closed: later, or at once when both ends are files.
void channel_close(Channel *channel);

#endif
