// The transport of MCP's Streamable HTTP.
#ifndef SERVER_HTTP_HTTP_H
#define SERVER_HTTP_HTTP_H

#include "server/connection.h"
#include "server/http/reader.h"

extern const Transport http_transport;

#endif
