// Keeps web pages and strangers out, and holds a request to what MCP's Streamable HTTP allows.
#include "server/http/guard.h"

#include "server/http/viewer.h"
#include "server/limits.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

enum { HOST_BYTES = 256 };

// `authority` is a host, then perhaps a colon and a port.
static bool host_is_allowed(const ServerConfig *config, const char *authority) {
    size_t size = authority[0] == '[' ? strcspn(authority, "]") + (strchr(authority, ']') != NULL)
                                      : strcspn(authority, ":");
    const char *port = authority + size + (authority[size] == ':');
    if (size >= HOST_BYTES || (authority[size] && authority[size] != ':') ||
        port[strspn(port, "0123456789")]) {
        return false;
    }
    char host[HOST_BYTES];
    snprintf(host, sizeof host, "%.*s", (int)size, authority);
    for (size_t i = 0; i < config->allowed_host_count; i++) {
        if (strcasecmp(host, config->allowed_hosts[i]) == 0) {
            return true;
        }
    }
    unsigned char v4[4];
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, v4) == 1 && v4[0] == IN_LOOPBACKNET);
}

static const char *after_prefix(const char *text, const char *prefix) {
    return text && strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// A page can point a name of its own at this machine, so the name in Host matters as well as the origin.
// Beyond loopback the daemon's names are unknown, and the token stands guard.
static bool check_names(const ServerConfig *config, const HttpReader *reader, bool is_local, Fault *fault) {
    const char *host = http_reader_field(reader, HTTP_FIELD_HOST);
    const char *origin = http_reader_field(reader, HTTP_FIELD_ORIGIN);
    const char *secure = after_prefix(origin, "https://");
    const char *origin_host = secure ? secure : after_prefix(origin, "http://");
    if (origin && !(origin_host && host_is_allowed(config, origin_host))) {
        return fault_set(fault, FAULT_FORBIDDEN, "Origin", "'%s' is not this machine; see --allow-host",
                         origin);
    }
    return !host || !is_local || host_is_allowed(config, host) ||
           fault_set(fault, FAULT_FORBIDDEN, "Host", "'%s' is not this machine; see --allow-host", host);
}

// Without the header, a POST may still bring its token in `_meta`.
static bool check_token(const Tokens *tokens, const HttpReader *reader, Access *access, Fault *fault) {
    const char *header = http_reader_field(reader, HTTP_FIELD_AUTHORIZATION);
    const char *bearer = after_prefix(header, "Bearer ");
    *access = tokens ? tokens_access(tokens, bearer ? bearer + strspn(bearer, " ") : NULL) : ACCESS_FULL;
    return *access != ACCESS_NONE || (!header && reader->parser.method == HTTP_POST) ||
           fault_set(fault, FAULT_FORBIDDEN, "Authorization",
                     "must be 'Bearer' and a token that this daemon accepts");
}

bool http_accepts(const char *header, const char *type) {
    char family[sizeof "application/*"];
    snprintf(family, sizeof family, "%.*s/*", (int)strcspn(type, "/"), type);
    return !header || strcasestr(header, type) || strcasestr(header, family) || strstr(header, "*/*");
}

// A page can send other types without asking the server's leave.
static llhttp_status_t check_post(const Server *server, const HttpReader *reader, Fault *fault) {
    const char *type = http_reader_field(reader, HTTP_FIELD_CONTENT_TYPE);
    const char *accept = http_reader_field(reader, HTTP_FIELD_ACCEPT);
    const char *parameters = after_prefix(type, "application/json");
    if (!parameters || !strchr("; ", parameters[0])) {
        fault_set(fault, FAULT_INVALID, "Content-Type", "must be application/json, got %s",
                  type ? type : "none");
        return HTTP_STATUS_UNSUPPORTED_MEDIA_TYPE;
    }
    if (!http_accepts(accept, "application/json") && !http_accepts(accept, "text/event-stream")) {
        fault_set(fault, FAULT_INVALID, "Accept", "must take application/json and text/event-stream");
        return HTTP_STATUS_NOT_ACCEPTABLE;
    }
    return limits_allow_message(server, reader->parser.content_length, fault) ? HTTP_STATUS_OK
                                                                              : HTTP_STATUS_PAYLOAD_TOO_LARGE;
}

llhttp_status_t http_guard(const Server *server, const HttpReader *reader, bool is_local, Access *access,
                           Fault *fault) {
    if (!check_names(&server->config, reader, is_local, fault)) {
        return HTTP_STATUS_FORBIDDEN;
    }
    if (!http_reader_field(reader, HTTP_FIELD_HOST) && reader->parser.http_minor > 0) {
        fault_set(fault, FAULT_INVALID, "Host", "HTTP/1.1 requires this header");
        return HTTP_STATUS_BAD_REQUEST;
    }
    const char *target = http_reader_field(reader, HTTP_FIELD_TARGET);
    int method = reader->parser.method;
    if ((method == HTTP_GET || method == HTTP_HEAD) && viewer_find(target)) {
        *access = ACCESS_NONE;
        return HTTP_STATUS_OK;
    }
    const char *rest = after_prefix(target, HTTP_MCP_PATH);
    if (!rest || !strchr("?", rest[rest[0] == '/'])) {
        fault_set(fault, FAULT_NOT_FOUND, NULL,
                  "nothing is at '%s'; physd serves MCP at " HTTP_MCP_PATH " and its viewer at /", target);
        return HTTP_STATUS_NOT_FOUND;
    }
    if (!check_token(server->config.rpc.tokens, reader, access, fault)) {
        return HTTP_STATUS_UNAUTHORIZED;
    }
    if (method == HTTP_POST) {
        return check_post(server, reader, fault);
    }
    if ((method != HTTP_GET && method != HTTP_DELETE) || !http_reader_field(reader, HTTP_FIELD_MCP_SESSION)) {
        fault_set(fault, FAULT_INVALID, NULL,
                  "POST a JSON-RPC message here; GET and DELETE need an Mcp-Session-Id");
        return HTTP_STATUS_METHOD_NOT_ALLOWED;
    }
    return HTTP_STATUS_OK;
}
