// What keeps one client from harming the others: limits on places, memory and time.
#ifndef SERVER_LIMITS_H
#define SERVER_LIMITS_H

#include "server/connection.h"

// Whether a newcomer can have a place, if need be that of a client that has been silent for too long.
bool limits_make_place(Server *server);

// Tells a newcomer that there is no place.
void limits_turn_away(Connection *connection);

// Whether `size` bytes of one message are within the limits. If not, the fault names the one that they pass.
bool limits_allow_message(const Server *server, size_t size, Fault *fault);

// After each turn: notes the connection's memory, and since when it has owed the rest of a message.
void limits_account(Connection *connection);

// A few times a second. It closes no connection itself, but marks it for its next turn.
void limits_enforce(Connection *connection, uint64_t now);

#endif
