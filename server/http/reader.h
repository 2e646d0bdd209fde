// Reads HTTP/1 requests from bytes, with llhttp. It keeps the headers that MCP needs, and does no I/O.
#ifndef SERVER_HTTP_READER_H
#define SERVER_HTTP_READER_H

#include "protocol/json/buffer.h"
#include "protocol/rpc/span.h"

#include <llhttp.h>

// The request line and the headers together, and likewise what frames a chunked body's last bytes.
enum { HTTP_MAX_HEAD_BYTES = 32 << 10 };

typedef enum HttpField {
    HTTP_FIELD_TARGET, // of the request line
    HTTP_FIELD_HOST,
    HTTP_FIELD_ORIGIN,
    HTTP_FIELD_AUTHORIZATION,
    HTTP_FIELD_CONTENT_TYPE,
    HTTP_FIELD_ACCEPT,
    HTTP_FIELD_EXPECT,
    HTTP_FIELD_MCP_SESSION,
    HTTP_FIELD_MCP_VERSION,
    HTTP_FIELD_MCP_METHOD,
    HTTP_FIELD_MCP_NAME,
    HTTP_FIELD_COUNT,
} HttpField;

typedef enum HttpEvent {
    HTTP_NEED_MORE,
    HTTP_HEAD_READ, // the fields can be read, until the next request begins
    HTTP_COMPLETE,  // and so can the body
    HTTP_MALFORMED, // see `problem`; nothing more can be read
} HttpEvent;

typedef struct HttpReader {
    llhttp_t parser;
    Buffer fields[HTTP_FIELD_COUNT];
    bool present[HTTP_FIELD_COUNT];
    Buffer name;       // of the header being read
    HttpField field;   // where its value goes; HTTP_FIELD_COUNT for nowhere
    Buffer body;       // the owner may take it
    size_t head_bytes; // since the request began, or since the last bytes of its body
    bool in_request, in_body;
    HttpEvent event;

    llhttp_status_t status; // for HTTP_MALFORMED
    const char *problem;
} HttpReader;

void http_reader_init(HttpReader *reader);
void http_reader_free(HttpReader *reader);

// Reads up to the next event, and says how many bytes that took.
HttpEvent http_reader_read(HttpReader *reader, Span bytes, size_t *taken);

// NULL for a header that is absent. A repeated one has its values joined by commas.
const char *http_reader_field(const HttpReader *reader, HttpField field);

// What a connection's first bytes show it to be.
typedef enum Opening { OPENING_UNCLEAR, OPENING_LINES, OPENING_HTTP, OPENING_TLS } Opening;

Opening http_judge_opening(Span bytes, bool ended);

#endif
