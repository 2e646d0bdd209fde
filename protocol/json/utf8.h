// Well-formed UTF-8, as table 3-7 of the Unicode Standard gives it.
#ifndef PROTOCOL_JSON_UTF8_H
#define PROTOCOL_JSON_UTF8_H

#include <stddef.h>

// The length of the multi-byte character that starts `text`, or 0 if it is none.
static inline size_t utf8_sequence_length(const unsigned char *text, size_t size) {
    unsigned lead = text[0];
    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || size < length) {
        return 0;
    }
    unsigned code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3FU);
    }
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    return code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0 : length;
}

#endif
