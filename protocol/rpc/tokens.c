// Reads a token file, and compares tokens in constant time.
#include "protocol/rpc/tokens.h"

#include "protocol/rpc/span.h"

#include <string.h>

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static Span take_word(Span *line) {
    size_t start = 0;
    while (start < line->size && is_space(line->text[start])) {
        start++;
    }
    size_t end = start;
    while (end < line->size && !is_space(line->text[end])) {
        end++;
    }
    Span word = {line->text + start, end - start};
    *line = (Span){line->text + end, line->size - end};
    return word;
}

static bool starts_with(Span span, const char *text) {
    return span.size >= strlen(text) && memcmp(span.text, text, strlen(text)) == 0;
}

// A fault never quotes the line, which is a secret.
static bool tokens_add_line(Tokens *tokens, Span line, size_t number, Fault *fault) {
    static const char read_only[] = "read-only";
    Span secret = take_word(&line);
    if (secret.size == 0 || secret.text[0] == '#') {
        return true;
    }
    Span marker = take_word(&line);
    bool marked = marker.size == strlen(read_only) && starts_with(marker, read_only);
    if ((marker.size > 0 && !marked) || take_word(&line).size > 0) {
        return fault_set(fault, FAULT_INVALID, NULL, "line %zu: only '%s' may follow a token", number,
                         read_only);
    }
    for (size_t i = 0; i < secret.size; i++) {
        if (secret.text[i] < '!' || secret.text[i] > '~') {
            return fault_set(fault, FAULT_INVALID, NULL, "line %zu: a token must be printable ASCII", number);
        }
    }
    if (secret.size > TOKEN_MAX_BYTES || tokens->count == TOKEN_MAX_COUNT) {
        return fault_set(fault, FAULT_LIMIT, NULL, "line %zu: the limit is %d tokens of %d bytes", number,
                         TOKEN_MAX_COUNT, TOKEN_MAX_BYTES);
    }
    Token token = {.access = marked ? ACCESS_READ : ACCESS_FULL};
    memcpy(token.secret, secret.text, secret.size);
    if (tokens_access(tokens, token.secret) != ACCESS_NONE) {
        return fault_set(fault, FAULT_DUPLICATE, NULL, "line %zu: repeats an earlier token", number);
    }
    tokens->items[tokens->count++] = token;
    return true;
}

bool tokens_parse(Tokens *tokens, const char *text, size_t size, Fault *fault) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    tokens->count = 0;
    size_t at = starts_with((Span){text, size}, byte_order_mark) ? strlen(byte_order_mark) : 0;
    for (size_t number = 1; at < size; number++) {
        const char *end = memchr(text + at, '\n', size - at);
        Span line = {text + at, end ? (size_t)(end - text) - at : size - at};
        if (!tokens_add_line(tokens, line, number, fault)) {
            return false;
        }
        at += line.size + 1;
    }
    return tokens->count > 0 || fault_set(fault, FAULT_INVALID, NULL, "holds no token");
}

Access tokens_access(const Tokens *tokens, const char *secret) {
    char offered[TOKEN_MAX_BYTES + 1] = {0};
    if (!secret || strlen(secret) > TOKEN_MAX_BYTES) {
        return ACCESS_NONE;
    }
    memcpy(offered, secret, strlen(secret) + 1);
    Access access = ACCESS_NONE;
    for (size_t i = 0; i < tokens->count; i++) {
        unsigned char difference = 0;
        for (size_t at = 0; at < sizeof offered; at++) {
            difference |= (unsigned char)(offered[at] ^ tokens->items[i].secret[at]);
        }
        access = difference == 0 ? tokens->items[i].access : access;
    }
    return access;
}
