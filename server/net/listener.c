// Opens TCP and Unix listeners.
#include "server/net/listener.h"

#include "server/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Listener {
    Stream socket;
    Server *server;
    bool local;
    bool stuck; // libuv accepts nobody else until the client that there was no memory for is taken
    SLIST_ENTRY(Listener) link;
} Listener;

// On a failure, such as having no descriptor left, libuv has already shed the client.
static void listener_accept(uv_stream_t *stream, int status) {
    Listener *listener = stream->data;
    if (status == 0) {
        listener->stuck = !connection_accept(listener->server, stream, listener->local);
    }
}

void listeners_retry(Server *server) {
    Listener *listener = NULL;
    SLIST_FOREACH (listener, &server->listeners, link) {
        if (listener->stuck) {
            listener_accept(&listener->socket.stream, 0);
        }
    }
}

static int listen_on_port(Listener *listener, Address *address) {
    uv_tcp_init(&listener->server->loop, &listener->socket.tcp);
    int error = uv_tcp_bind(&listener->socket.tcp, &address->any, 0);
    error = error ? error : uv_listen(&listener->socket.stream, SOMAXCONN, listener_accept);
    return error ? error
                 : uv_tcp_getsockname(&listener->socket.tcp, &address->any, &(int){sizeof address->v6});
}

// A socket file that nothing answers was left by a daemon that was killed.
static int clear_stale_socket(const Address *address) {
    struct stat file;
    if (lstat(address->file.sun_path, &file) != 0) {
        return 0;
    }
    if (!S_ISSOCK(file.st_mode)) {
        return UV_EEXIST;
    }
    int probe = address_connect(address);
    if (probe >= 0) {
        close(probe);
        return UV_EADDRINUSE;
    }
    return errno == ECONNREFUSED && unlink(address->file.sun_path) == 0 ? 0 : uv_translate_sys_error(errno);
}

static int listen_on_file(Listener *listener, const Address *address) {
    uv_pipe_init(&listener->server->loop, &listener->socket.pipe, false);
    int error = clear_stale_socket(address);
    if (error) {
        return error;
    }
    // Only the daemon's user may connect, until they say otherwise with chmod.
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    error = uv_pipe_bind(&listener->socket.pipe, address->file.sun_path);
    umask(mask);
    return error ? error : uv_listen(&listener->socket.stream, SOMAXCONN, listener_accept);
}

static const char *explain(int error, const Address *address) {
    if (error == UV_EADDRINUSE) {
        return "address already in use; stop the program that has it, or choose another with --listen";
    }
    if (error == UV_EEXIST) {
        return "a file that is not a socket is in the way";
    }
    // libuv reports both in one way.
    bool denied = error == UV_EACCES && address->any.sa_family == AF_UNIX;
    return denied ? "its folder is missing or may not be written" : uv_strerror(error);
}

bool listener_open(Server *server, Address *address, Fault *fault) {
    Listener *listener = calloc(1, sizeof *listener);
    if (!listener) {
        return fault_no_memory(fault);
    }
    listener->server = server;
    listener->local = address_is_local(address);
    SLIST_INSERT_HEAD(&server->listeners, listener, link);
    bool is_file = address->any.sa_family == AF_UNIX;
    int error = is_file ? listen_on_file(listener, address) : listen_on_port(listener, address);
    listener->socket.handle.data = listener;
    AddressText text = address_text(address);
    return !error ||
           fault_set(fault, FAULT_FILE, NULL, "cannot listen on %s: %s", text.text, explain(error, address));
}

static void listener_closed(uv_handle_t *handle) {
    free(handle->data);
}

void listeners_close(Server *server) {
    while (!SLIST_EMPTY(&server->listeners)) {
        Listener *listener = SLIST_FIRST(&server->listeners);
        SLIST_REMOVE_HEAD(&server->listeners, link);
        uv_close(&listener->socket.handle, listener_closed);
    }
}
