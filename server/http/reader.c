// llhttp's callbacks, which gather a request.
#include "server/http/reader.h"

#include <ctype.h>
#include <string.h>

enum {
    TLS_HANDSHAKE_BYTE = 0x16,
    OPENING_BYTES = 256, // more than any method, with blank lines before it
};

static const char *const field_names[HTTP_FIELD_COUNT] = {
    [HTTP_FIELD_HOST] = "Host",
    [HTTP_FIELD_ORIGIN] = "Origin",
    [HTTP_FIELD_AUTHORIZATION] = "Authorization",
    [HTTP_FIELD_CONTENT_TYPE] = "Content-Type",
    [HTTP_FIELD_ACCEPT] = "Accept",
    [HTTP_FIELD_EXPECT] = "Expect",
    [HTTP_FIELD_MCP_SESSION] = "Mcp-Session-Id",
    [HTTP_FIELD_MCP_VERSION] = "MCP-Protocol-Version",
    [HTTP_FIELD_MCP_METHOD] = "Mcp-Method",
    [HTTP_FIELD_MCP_NAME] = "Mcp-Name",
};

static int reader_fail(HttpReader *reader, llhttp_status_t status, const char *problem) {
    reader->status = status;
    reader->problem = problem;
    return -1;
}

static int reader_append(HttpReader *reader, Buffer *buffer, const char *bytes, size_t size) {
    buffer_append(buffer, bytes, size);
    buffer_text(buffer);
    return buffer->failed ? reader_fail(reader, HTTP_STATUS_SERVICE_UNAVAILABLE, "out of memory") : 0;
}

static int on_begin(llhttp_t *parser) {
    HttpReader *reader = parser->data;
    for (HttpField field = 0; field < HTTP_FIELD_COUNT; field++) {
        buffer_truncate(&reader->fields[field], 0);
        reader->present[field] = field == HTTP_FIELD_TARGET;
    }
    buffer_free(&reader->body);
    reader->in_request = true;
    return 0;
}

static int on_target(llhttp_t *parser, const char *bytes, size_t size) {
    HttpReader *reader = parser->data;
    return reader_append(reader, &reader->fields[HTTP_FIELD_TARGET], bytes, size);
}

static int on_name(llhttp_t *parser, const char *bytes, size_t size) {
    HttpReader *reader = parser->data;
    return reader_append(reader, &reader->name, bytes, size);
}

// Trailers are ignored, since the head has been judged by then.
static int on_name_complete(llhttp_t *parser) {
    HttpReader *reader = parser->data;
    HttpField field = reader->in_body ? HTTP_FIELD_COUNT : HTTP_FIELD_HOST;
    while (field < HTTP_FIELD_COUNT && strcasecmp(buffer_text(&reader->name), field_names[field]) != 0) {
        field++;
    }
    buffer_truncate(&reader->name, 0);
    reader->field = field;
    if (field == HTTP_FIELD_COUNT) {
        return 0;
    }
    bool repeated = reader->present[field];
    reader->present[field] = true;
    return reader_append(reader, &reader->fields[field], ",", repeated ? 1 : 0);
}

static int on_value(llhttp_t *parser, const char *bytes, size_t size) {
    HttpReader *reader = parser->data;
    return reader->field == HTTP_FIELD_COUNT
               ? 0
               : reader_append(reader, &reader->fields[reader->field], bytes, size);
}

static int on_head(llhttp_t *parser) {
    HttpReader *reader = parser->data;
    for (HttpField field = 0; field < HTTP_FIELD_COUNT; field++) {
        Buffer *value = &reader->fields[field];
        while (value->size > 0 && isblank((unsigned char)value->data[value->size - 1])) {
            value->data[--value->size] = '\0';
        }
    }
    // physd switches to no other protocol, so such a request is read as an ordinary one.
    parser->upgrade = 0;
    reader->in_body = true;
    reader->event = HTTP_HEAD_READ;
    return HPE_PAUSED;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size) {
    HttpReader *reader = parser->data;
    return reader_append(reader, &reader->body, bytes, size);
}

static int on_complete(llhttp_t *parser) {
    HttpReader *reader = parser->data;
    reader->in_request = reader->in_body = false;
    reader->event = HTTP_COMPLETE;
    return HPE_PAUSED;
}

static const llhttp_settings_t settings = {
    .on_message_begin = on_begin,
    .on_url = on_target,
    .on_header_field = on_name,
    .on_header_field_complete = on_name_complete,
    .on_header_value = on_value,
    .on_headers_complete = on_head,
    .on_body = on_body,
    .on_message_complete = on_complete,
};

void http_reader_init(HttpReader *reader) {
    *reader = (HttpReader){.field = HTTP_FIELD_COUNT};
    llhttp_init(&reader->parser, HTTP_REQUEST, &settings);
    reader->parser.data = reader;
}

void http_reader_free(HttpReader *reader) {
    for (HttpField field = 0; field < HTTP_FIELD_COUNT; field++) {
        buffer_free(&reader->fields[field]);
    }
    buffer_free(&reader->name);
    buffer_free(&reader->body);
}

HttpEvent http_reader_read(HttpReader *reader, Span bytes, size_t *taken) {
    size_t body_before = reader->in_body ? reader->body.size : 0;
    reader->event = HTTP_NEED_MORE;
    llhttp_errno_t error = llhttp_execute(&reader->parser, bytes.text, bytes.size);
    *taken = bytes.size;
    if (error == HPE_PAUSED) {
        *taken = (size_t)(llhttp_get_error_pos(&reader->parser) - bytes.text);
        llhttp_resume(&reader->parser);
    } else if (error != HPE_OK) {
        if (!reader->problem) {
            reader_fail(reader, HTTP_STATUS_BAD_REQUEST, llhttp_get_error_reason(&reader->parser));
        }
        return HTTP_MALFORMED;
    }
    bool body_grew = reader->event != HTTP_HEAD_READ && reader->in_request && reader->body.size > body_before;
    reader->head_bytes = body_grew || reader->event == HTTP_COMPLETE ? 0 : reader->head_bytes + *taken;
    if (reader->head_bytes > HTTP_MAX_HEAD_BYTES) {
        reader_fail(reader, HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE,
                    "the headers are longer than the limit of 32 KiB");
        return HTTP_MALFORMED;
    }
    return reader->event;
}

const char *http_reader_field(const HttpReader *reader, HttpField field) {
    if (!reader->present[field]) {
        return NULL;
    }
    return reader->fields[field].data ? reader->fields[field].data : "";
}

// No JSON starts with a word, a space and a slash or a star. A first line may also just name the protocol.
Opening http_judge_opening(Span bytes, bool ended) {
    if (bytes.size > 0 && bytes.text[0] == TLS_HANDSHAKE_BYTE) {
        return OPENING_TLS;
    }
    size_t size = bytes.size < OPENING_BYTES ? bytes.size : OPENING_BYTES, start = 0;
    while (start < size && (bytes.text[start] == '\r' || bytes.text[start] == '\n')) {
        start++;
    }
    size_t end = start;
    while (end < size && (isalpha((unsigned char)bytes.text[end]) || bytes.text[end] == '-')) {
        end++;
    }
    bool more_may_tell = !ended && size < OPENING_BYTES;
    if (end < size && (end == start || bytes.text[end] != ' ')) {
        return OPENING_LINES;
    }
    Span rest = {bytes.text + end, size - end};
    const char *line_end = memchr(rest.text, '\n', rest.size);
    rest.size = line_end ? (size_t)(line_end - rest.text) : rest.size;
    if ((rest.size > 1 && (rest.text[1] == '/' || rest.text[1] == '*')) ||
        memmem(rest.text, rest.size, " HTTP/", 6) || memmem(rest.text, rest.size, " http://", 8)) {
        return OPENING_HTTP;
    }
    return more_may_tell && !line_end ? OPENING_UNCLEAR : OPENING_LINES;
}
