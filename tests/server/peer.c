// The harness's clients.
#include "tests/server/harness.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static Peer peer_on_socket(const struct sockaddr *address, socklen_t size) {
    int descriptor = socket(address->sa_family, SOCK_STREAM, 0);
    cr_assert_eq(connect(descriptor, address, size), 0, "cannot connect");
    return (Peer){.writer = descriptor, .reader = fdopen(descriptor, "r")};
}

Peer peer_connect(const Daemon *daemon) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)daemon->port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return peer_on_socket((struct sockaddr *)&address, sizeof address);
}

Peer peer_connect_file(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return peer_on_socket((struct sockaddr *)&address, sizeof address);
}

Peer peer_start_stdio(const char *const *arguments) {
    int input[2] = {0}, output[2] = {0};
    cr_assert(pipe(input) == 0 && pipe(output) == 0);
    pid_t process = process_start((Launch){arguments, input[0], output[1], .errors = STDERR_FILENO});
    close(input[0]);
    close(output[1]);
    return (Peer){.writer = input[1], .reader = fdopen(output[0], "r"), .process = process};
}

void peer_close(Peer *peer) {
    if (peer->process) {
        close(peer->writer);
        cr_assert_eq(process_wait(peer->process), 0);
    }
    fclose(peer->reader);
    free(peer->line);
    cJSON_Delete(peer->message);
}

void peer_write(Peer *peer, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(peer->writer, bytes + done, size - done);
        cr_assert_gt(count, 0, "physd closed the connection");
        done += (size_t)count;
    }
}

void peer_send(Peer *peer, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    cr_assert_geq(size, 0);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    peer_write(peer, text, (size_t)size);
    free(text);
}

int peer_ask(Peer *peer, const char *method, const char *params) {
    peer_send(peer, "{'jsonrpc':'2.0','id':%d,'method':'%s','params':%s}\n", ++peer->calls, method, params);
    return peer->calls;
}

const cJSON *peer_receive(Peer *peer) {
    cJSON_Delete(peer->message);
    peer->message = NULL;
    if (getline(&peer->line, &peer->line_room, peer->reader) > 0) {
        peer->message = cJSON_ParseWithOpts(peer->line, NULL, true);
        if (!peer->message) {
            cr_assert_fail("not JSON: %.300s", peer->line);
        }
    }
    return peer->message;
}

const cJSON *peer_reply(Peer *peer, int id) {
    while (json_at(peer_receive(peer), "method")) {
    }
    if (!peer->message || number_at(peer->message, "id") != id) {
        cr_assert_fail("expected the reply to %d, got %.300s", id, peer->message ? peer->line : "the end");
    }
    return peer->message;
}

const cJSON *peer_request(Peer *peer, const char *method, const char *params) {
    return peer_reply(peer, peer_ask(peer, method, params));
}

const cJSON *peer_call(Peer *peer, const char *method, const char *params) {
    const cJSON *result = json_at(peer_request(peer, method, params), "result");
    cr_assert_not_null(result, "%s failed: %.600s", method, peer->line);
    return result;
}

const char *peer_refusal(Peer *peer, const char *method, const char *params) {
    return text_at(peer_request(peer, method, params), "error.message");
}

char *busy_scene(int cubes) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fputs("{'scene':{'physd':1,'settings':{'sleep':false,'substeps':16},'bodies':["
          "{'name':'floor','type':'static','shape':'box','size':[900,1,900],'position':[0,-0.5,0]}",
          stream);
    for (int i = 0; i < cubes; i++) {
        fprintf(stream, ",{'name':'cube%d','shape':'box','size':[1,1,1],'position':[%d,%g,%d]}", i,
                i / 4 % 100 * 2, 0.6 + i % 4 * 1.2, i / 400 * 2);
    }
    fputs("]}}", stream);
    fclose(stream);
    return text;
}

void peer_load_busy_scene(Peer *peer, int cubes) {
    char *params = busy_scene(cubes);
    cr_assert_eq(number_at(peer_call(peer, "scene_load", params), "bodies"), cubes + 1);
    free(params);
}

int peer_start_long_step(Peer *peer) {
    peer_load_busy_scene(peer, 2000);
    int id = peer_ask(peer, "sim_step", "{'ticks':10000,'_meta':{'progressToken':'long'}}");
    cr_assert_str_eq(text_at(peer_receive(peer), "method"), "notifications/progress");
    return id;
}

const cJSON *json_at(const cJSON *value, const char *path) {
    while (value && *path) {
        char key[128];
        size_t size = strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", (int)size, path);
        for (char *bar = key; (bar = strchr(bar, '|'));) {
            *bar = '.';
        }
        value = cJSON_IsArray(value) ? cJSON_GetArrayItem(value, (int)strtol(key, NULL, 10))
                                     : cJSON_GetObjectItemCaseSensitive(value, key);
        path += size + (path[size] == '.');
    }
    return value;
}

double number_at(const cJSON *value, const char *path) {
    if (!cJSON_IsNumber(json_at(value, path))) {
        cr_assert_fail("no number at %s in %.600s", path, value ? cJSON_PrintUnformatted(value) : "nothing");
    }
    return cJSON_GetNumberValue(json_at(value, path));
}

const char *text_at(const cJSON *value, const char *path) {
    const char *text = cJSON_GetStringValue(json_at(value, path));
    cr_assert_not_null(text, "no string at %s in %.600s", path,
                       value ? cJSON_PrintUnformatted(value) : "nothing");
    return text;
}
