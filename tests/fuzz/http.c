// HTTP requests through the reader and the guard. How the bytes are cut up must not change what is read.
#include "server/http/guard.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void note_request(const HttpReader *reader, Buffer *transcript) {
    static const Tokens tokens = {{{"secret", ACCESS_FULL}}, 1};
    static const Server server = {.config = {.rpc.tokens = &tokens, .message_bytes = 1 << 16}};
    Access access = ACCESS_NONE;
    Fault fault;
    buffer_printf(transcript, "%d\n", http_guard(&server, reader, true, &access, &fault));
    for (HttpField field = 0; field < HTTP_FIELD_COUNT; field++) {
        const char *value = http_reader_field(reader, field);
        buffer_printf(transcript, "%s\n", value ? value : "(none)");
    }
    buffer_append(transcript, reader->body.data, reader->body.size);
}

static Buffer read_in_pieces(Span bytes, size_t piece) {
    Buffer transcript = {0};
    HttpReader reader;
    http_reader_init(&reader);
    HttpEvent event = HTTP_NEED_MORE;
    while (event != HTTP_MALFORMED && (bytes.size > 0 || event != HTTP_NEED_MORE)) {
        size_t taken = 0;
        event =
            http_reader_read(&reader, (Span){bytes.text, bytes.size < piece ? bytes.size : piece}, &taken);
        bytes = (Span){bytes.text + taken, bytes.size - taken};
        if (event == HTTP_COMPLETE) {
            note_request(&reader, &transcript);
        }
    }
    http_reader_free(&reader);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Span bytes = {(const char *)data, size};
    fuzz_require(http_judge_opening(bytes, true) != OPENING_UNCLEAR, "an opening that has ended is clear");
    Buffer whole = read_in_pieces(bytes, size), cut = read_in_pieces(bytes, 1 + size % 7);
    fuzz_require(whole.size == cut.size && memcmp(buffer_text(&whole), buffer_text(&cut), whole.size) == 0,
                 "pieces read as the whole does");
    buffer_free(&whole);
    buffer_free(&cut);
    return 0;
}
