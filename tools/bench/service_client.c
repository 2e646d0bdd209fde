// Starts servers and talks to them, for the service benchmark.
#include "tools/bench/service_client.h"

#include "server/net/descriptor.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10, LINE_BYTES = 256 };

void give_up(const char *what, const char *detail) {
    fprintf(stderr, "service_bench: %s %.500s\n", what, detail);
    exit(2);
}

static void require(bool holds, const char *what) {
    if (!holds) {
        give_up(what, strerror(errno));
    }
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static pid_t fork_child(void) {
    pid_t id = fork();
    require(id >= 0, "cannot fork:");
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    return id;
}

Process process_start_physd(const char *path) {
    int log[2];
    require(pipe(log) == 0, "cannot make a pipe:");
    Process process = {.id = fork_child()};
    if (process.id == 0) {
        dup2(log[1], STDERR_FILENO);
        execl(path, path, "serve", "--listen", "127.0.0.1:0", NULL);
        give_up(path, strerror(errno));
    }
    close(log[1]);
    char line[LINE_BYTES] = "";
    FILE *stream = fdopen(log[0], "r");
    if (!fgets(line, sizeof line, stream) || !strstr(line, "listening on")) {
        give_up("physd did not start:", line);
    }
    fclose(stream);
    process.port = (uint16_t)strtol(strchr(line, ':') + 1, NULL, 10);
    return process;
}

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int open_socket(void) {
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(descriptor >= 0, "cannot open a socket:");
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return descriptor;
}

Process process_start_echo(void) {
    int listener = open_socket();
    struct sockaddr_in address = loopback(0);
    require(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0,
            "cannot listen:");
    Process process = {fork_child(), ntohs(address.sin_port)};
    if (process.id == 0) {
        int client = accept(listener, NULL, NULL);
        char bytes[READ_BYTES];
        ssize_t size = 0;
        while ((size = read(client, bytes, sizeof bytes)) > 0 &&
               descriptor_write(client, bytes, (size_t)size)) {
        }
        _exit(0);
    }
    close(listener);
    return process;
}

double process_resident_mebibytes(const Process *process) {
    char text[LINE_BYTES];
    snprintf(text, sizeof text, "/proc/%d/statm", (int)process->id);
    FILE *file = fopen(text, "r");
    require(file && fgets(text, sizeof text, file), "cannot read the daemon's memory use:");
    fclose(file);
    return strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

void process_stop(const Process *process) {
    kill(process->id, SIGTERM);
    waitpid(process->id, NULL, 0);
}

Link link_open(const Process *process) {
    Link link = {.socket = open_socket()};
    struct sockaddr_in address = loopback(process->port);
    require(connect(link.socket, (struct sockaddr *)&address, sizeof address) == 0, "cannot connect:");
    return link;
}

void link_close(Link *link) {
    close(link->socket);
    buffer_free(&link->input);
}

void link_send(Link *link, const char *text) {
    require(descriptor_write(link->socket, text, strlen(text)), "cannot send:");
}

static void link_read(Link *link) {
    buffer_consume(&link->input, link->taken);
    link->taken = 0;
    char *room = buffer_reserve(&link->input, READ_BYTES);
    ssize_t size = room ? descriptor_read(link->socket, room, READ_BYTES) : -1;
    require(size > 0, "the connection ended:");
    link->input.size += (size_t)size;
}

// NULL unless a whole line has been read.
static const char *link_take_line(Link *link) {
    size_t unread = link->input.size - link->taken;
    char *line = unread > 0 ? link->input.data + link->taken : NULL;
    char *end = line ? memchr(line, '\n', unread) : NULL;
    if (!end) {
        return NULL;
    }
    *end = '\0';
    link->taken += (size_t)(end - line) + 1;
    if (strstr(line, "\"error\":")) {
        give_up("a call failed:", line);
    }
    return line;
}

const char *link_receive(Link *link) {
    const char *line = NULL;
    while (!(line = link_take_line(link))) {
        link_read(link);
    }
    return line;
}

int link_count_replies(Link *link) {
    link_read(link);
    int count = 0;
    while (link_take_line(link)) {
        count++;
    }
    return count;
}

const char *link_call(Link *link, const char *method, const char *params) {
    char head[LINE_BYTES];
    snprintf(head, sizeof head, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":", method);
    link_send(link, head);
    link_send(link, params);
    link_send(link, "}\n");
    return link_receive(link);
}

double link_call_for(Link *link, const char *method, const char *key) {
    char quoted[LINE_BYTES];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *reply = link_call(link, method, "{}"), *found = strstr(reply, quoted);
    if (!found) {
        give_up(quoted, reply);
    }
    return strtod(found + strlen(quoted), NULL);
}
