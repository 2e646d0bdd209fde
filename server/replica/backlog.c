// One buffer, of which the older half is forgotten whenever it is full.
#include "server/replica/backlog.h"

#include <string.h>

enum { KEPT_BYTES = 8 << 20 }; // a quarter of an hour of one playing world

static size_t line_count(const Backlog *backlog) {
    return backlog->ends.size / sizeof(size_t);
}

static size_t *line_ends(const Backlog *backlog) {
    return (size_t *)backlog->ends.data;
}

static void forget_oldest(Backlog *backlog) {
    size_t *ends = line_ends(backlog);
    size_t lines = 0, bytes = 0;
    while (backlog->text.size - bytes > KEPT_BYTES) {
        bytes = ends[lines++];
    }
    for (size_t i = lines; i < line_count(backlog); i++) {
        ends[i] -= bytes;
    }
    buffer_consume(&backlog->text, bytes);
    buffer_consume(&backlog->ends, lines * sizeof *ends);
    backlog->first += lines;
}

bool backlog_add(Backlog *backlog, const Buffer *lines) {
    Buffer *text = &backlog->text;
    if (text->size > (size_t)2 * KEPT_BYTES) {
        forget_oldest(backlog);
    }
    size_t end = text->size;
    buffer_append(text, lines->data, lines->failed ? 0 : lines->size);
    while (end < text->size) {
        end = (size_t)((char *)memchr(text->data + end, '\n', text->size - end) - text->data) + 1;
        buffer_append(&backlog->ends, &end, sizeof end);
    }
    return !lines->failed && !text->failed && !backlog->ends.failed;
}

uint64_t backlog_end(const Backlog *backlog) {
    return backlog->first + line_count(backlog);
}

Span backlog_read(const Backlog *backlog, uint64_t *position, size_t enough) {
    const size_t *ends = line_ends(backlog);
    size_t line = (size_t)(*position - backlog->first);
    size_t start = line > 0 ? ends[line - 1] : 0;
    size_t end = start;
    while (line < line_count(backlog) && end - start < enough) {
        end = ends[line++];
    }
    *position = backlog->first + line;
    return (Span){backlog->text.data + start, end - start};
}

void backlog_free(Backlog *backlog) {
    buffer_free(&backlog->text);
    buffer_free(&backlog->ends);
    backlog->first = 0;
}
