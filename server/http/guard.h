// Judges a request by its head, before its body is read.
#ifndef SERVER_HTTP_GUARD_H
#define SERVER_HTTP_GUARD_H

#include "server/http/reader.h"
#include "server/server.h"

#define HTTP_MCP_PATH "/mcp"

// HTTP_STATUS_OK with what the bearer token allows, or else the status to refuse with, and why.
llhttp_status_t http_guard(const Server *server, const HttpReader *reader, bool is_local, Access *access,
                           Fault *fault);

// Whether the Accept header, which may be NULL, takes a type such as "text/event-stream".
bool http_accepts(const char *header, const char *type);

#endif
