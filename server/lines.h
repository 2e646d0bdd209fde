// The transport of one JSON-RPC message to a line.
#ifndef SERVER_LINES_H
#define SERVER_LINES_H

#include "server/connection.h"

extern const Transport lines_transport;

#endif
