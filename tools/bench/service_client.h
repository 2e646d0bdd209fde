// Servers and blocking clients for the service benchmark. Any failure ends the program.
#ifndef TOOLS_BENCH_SERVICE_CLIENT_H
#define TOOLS_BENCH_SERVICE_CLIENT_H

#include "protocol/json/buffer.h"

#include <stdint.h>
#include <sys/types.h>

_Noreturn void give_up(const char *what, const char *detail);
double seconds_now(void);

// A server on a loopback port.
typedef struct Process {
    pid_t id;
    uint16_t port;
} Process;

Process process_start_physd(const char *path);

// Writes back what it reads, to one client, with nothing but a blocking read and write.
Process process_start_echo(void);

double process_resident_mebibytes(const Process *process);
void process_stop(const Process *process);

typedef struct Link {
    int socket;
    Buffer input;
    size_t taken; // the line that was last received
} Link;

Link link_open(const Process *process);
void link_close(Link *link);
void link_send(Link *link, const char *text);

// The next line, which must not be an error. It lasts until the one after.
const char *link_receive(Link *link);

// Reads once, and returns how many lines that completed.
int link_count_replies(Link *link);

const char *link_call(Link *link, const char *method, const char *params);

// Calls with no arguments, and returns the first number in the result that has this key.
double link_call_for(Link *link, const char *method, const char *key);

#endif
