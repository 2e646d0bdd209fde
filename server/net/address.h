// Socket addresses as the command line spells them: HOST:PORT, [IPV6]:PORT or unix:PATH.
#ifndef SERVER_NET_ADDRESS_H
#define SERVER_NET_ADDRESS_H

#include "protocol/base/fault.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#define DEFAULT_ADDRESS "127.0.0.1:7878"

typedef struct Address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un file;
    };
    socklen_t size;
} Address;

typedef struct AddressText {
    char text[sizeof(struct sockaddr_un) + sizeof "unix:"];
} AddressText;

// Blocks while a name is looked up. A name that has both kinds of address gives its IPv4 one.
bool address_resolve(const char *text, Address *address, Fault *fault);

AddressText address_text(const Address *address);

// Whether only this machine can reach it.
bool address_is_local(const Address *address);

// A blocking socket, or -1 with errno set.
int address_connect(const Address *address);

#endif
