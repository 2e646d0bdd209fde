// Starts real physd processes and talks to them. Whatever goes wrong fails the test.
// JSON is written with ' for ", which keeps it readable inside C strings.
#ifndef TESTS_SERVER_HARNESS_H
#define TESTS_SERVER_HARNESS_H

#include <cJSON.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/types.h>

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MODERN_META \
    "'io.modelcontextprotocol/protocolVersion':'2026-07-28','io.modelcontextprotocol/clientCapabilities':{}"

enum { SUITE_SECONDS = 180, TEXT_BYTES = 16384 };

// A suite's fixtures: each test works in a temporary folder of its own.
void folder_enter(void);
void folder_leave(void);
#define SERVER_SUITE(name) \
    TestSuite(name, .init = folder_enter, .fini = folder_leave, .timeout = SUITE_SECONDS)

void write_file(const char *path, const char *text);
void read_file(const char *path, char text[TEXT_BYTES]);

typedef struct Launch {
    const char *const *arguments;
    int input, output, errors; // descriptors; 0 for /dev/null
    int resource;              // an RLIMIT_ name, if `limit` is above zero
    rlim_t limit;
} Launch;

// The process dies with the test.
pid_t process_start(Launch launch);

// The exit status, or 128 and the signal's number.
int process_wait(pid_t process);

typedef struct Outcome {
    int status;
    char output[TEXT_BYTES], errors[TEXT_BYTES];
} Outcome;

// Runs physd to its end, with files for its standard streams. The outcome lasts until the next run.
const Outcome *run_physd(const char *input, const char *const *arguments);

typedef struct Daemon {
    pid_t process;
    FILE *log;
    int port;
    char address[32];
} Daemon;

// `physd serve` on a free loopback port. `flags` may be NULL.
Daemon daemon_start(const char *const *flags);
Daemon daemon_launch(Launch launch);

// With SIGTERM, after which it must exit with 0; a sanitizer's finding fails that.
void daemon_stop(Daemon *daemon);

typedef struct Peer {
    int writer;
    FILE *reader;
    pid_t process; // of `physd stdio`
    char *line;    // the last that was received
    size_t line_room;
    cJSON *message; // its tree
    int calls;
} Peer;

Peer peer_connect(const Daemon *daemon);
Peer peer_connect_file(const char *path);
Peer peer_start_stdio(const char *const *arguments);

// For `physd stdio`, also checks that it then exits with 0.
void peer_close(Peer *peer);

void peer_write(Peer *peer, const char *bytes, size_t size);
__attribute__((format(printf, 2, 3))) void peer_send(Peer *peer, const char *format, ...);

// Sends a request and returns its id.
int peer_ask(Peer *peer, const char *method, const char *params);

// The next message, which lasts until the one after. NULL at the end of the stream.
const cJSON *peer_receive(Peer *peer);

// The next message that is not a notification; it must have this id.
const cJSON *peer_reply(Peer *peer, int id);

// The whole reply; or its result, which it must have; or its error's message, which it must have.
const cJSON *peer_request(Peer *peer, const char *method, const char *params);
const cJSON *peer_call(Peer *peer, const char *method, const char *params);
const char *peer_refusal(Peer *peer, const char *method, const char *params);

// The params of a scene_load: cubes that tumble onto a floor and never sleep. The caller frees the text.
char *busy_scene(int cubes);
void peer_load_busy_scene(Peer *peer, int cubes);

// Starts a step that takes many seconds, and returns its id once its first progress has been reported.
int peer_start_long_step(Peer *peer);

// Follows a path such as "result.hits.0.name", in which '|' stands for a dot within a key.
const cJSON *json_at(const cJSON *value, const char *path);
double number_at(const cJSON *value, const char *path);
const char *text_at(const cJSON *value, const char *path);

void assert_contains(const char *text, const char *part);

#endif
