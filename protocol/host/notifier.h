// The way to a client for notifications that outlast the call that asked for them.
#ifndef PROTOCOL_HOST_NOTIFIER_H
#define PROTOCOL_HOST_NOTIFIER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Notifier Notifier;

// The client is going. The holder forgets every hold that it has on the notifier, and releases none.
typedef void NotifierClosing(void *holder, Notifier *notifier);

// One for each client, at an address that lasts until `closing` has returned.
struct Notifier {
    // True while 1 MiB or more is waiting to be read. Drop the frame then, rather than build it.
    bool (*is_behind)(Notifier *notifier);

    // `params` is a JSON object. What is sent during a call precedes that call's reply.
    void (*send)(Notifier *notifier, const char *method, const char *params, size_t size);

    // Each open stream holds its notifier, which keeps an HTTP reply open. All holds name one holder.
    void (*hold)(Notifier *notifier, NotifierClosing *closing, void *holder);
    void (*release)(Notifier *notifier);
};

#endif
