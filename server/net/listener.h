// The sockets on which a server accepts clients.
#ifndef SERVER_NET_LISTENER_H
#define SERVER_NET_LISTENER_H

#include "server/net/address.h"
#include "server/server.h"

// Port 0 in `address` becomes the port that was picked.
bool listener_open(Server *server, Address *address, Fault *fault);

// Accepts the clients for which memory had run out.
void listeners_retry(Server *server);

// Also removes the files of Unix sockets.
void listeners_close(Server *server);

#endif
