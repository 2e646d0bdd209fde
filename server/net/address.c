// Parses, prints and connects to socket addresses.
#include "server/net/address.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

static bool resolve_file(const char *path, Address *address, Fault *fault) {
    size_t size = strlen(path);
    if (size == 0 || size >= sizeof address->file.sun_path) {
        return fault_set(fault, FAULT_INVALID, NULL,
                         "a Unix socket's path must have from 1 to %zu bytes, got %zu",
                         sizeof address->file.sun_path - 1, size);
    }
    address->file.sun_family = AF_UNIX;
    memcpy(address->file.sun_path, path, size + 1);
    address->size = sizeof address->file;
    return true;
}

static bool resolve_host(const char *host, const char *port, Address *address, Fault *fault) {
    struct addrinfo *found = NULL;
    int error = getaddrinfo(
        host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, &found);
    if (error) {
        return fault_set(fault, FAULT_NOT_FOUND, NULL, "cannot find the host '%s': %s", host,
                         gai_strerror(error));
    }
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found->ai_next; other && chosen->ai_family != AF_INET;
         other = other->ai_next) {
        chosen = other->ai_family == AF_INET ? other : chosen;
    }
    memcpy(address, chosen->ai_addr, chosen->ai_addrlen);
    address->size = chosen->ai_addrlen;
    freeaddrinfo(found);
    return true;
}

bool address_resolve(const char *text, Address *address, Fault *fault) {
    memset(address, 0, sizeof *address);
    if (strncmp(text, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0) {
        return resolve_file(text + strlen(UNIX_PREFIX), address, fault);
    }
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || strchr(text, '/')) {
        return fault_set(fault, FAULT_INVALID, NULL,
                         "must be HOST:PORT, such as " DEFAULT_ADDRESS ", or unix:PATH, got '%s'", text);
    }
    const char *port = colon + 1;
    if (!port[0] || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX) {
        return fault_set(fault, FAULT_INVALID, NULL, "the port must be from 0 to %d, got '%s'", UINT16_MAX,
                         port);
    }
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * bracketed, text + bracketed);
    return resolve_host(host, port, address, fault);
}

AddressText address_text(const Address *address) {
    AddressText result;
    if (address->any.sa_family == AF_UNIX) {
        snprintf(result.text, sizeof result.text, UNIX_PREFIX "%s", address->file.sun_path);
        return result;
    }
    char host[2 * INET6_ADDRSTRLEN] = "", port[sizeof "65535"] = "";
    getnameinfo(&address->any, address->size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(result.text, sizeof result.text, address->any.sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
             port);
    return result;
}

bool address_is_local(const Address *address) {
    if (address->any.sa_family == AF_INET) {
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    return address->any.sa_family == AF_UNIX || IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

int address_connect(const Address *address) {
    int descriptor = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return -1;
    }
    if (connect(descriptor, &address->any, address->size) != 0) {
        int error = errno;
        close(descriptor);
        errno = error;
        return -1;
    }
    if (address->any.sa_family != AF_UNIX) {
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    return descriptor;
}
