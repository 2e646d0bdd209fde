// FriBidi orders and shapes the characters, and each is then looked up in the font's .hex file.
#include "protocol/picture/unifont.h"

#include "physd/base.h"
#include "protocol/base/files.h"

#include <fribidi/fribidi.h>
#include <stdlib.h>
#include <string.h>

enum {
    CODE_COUNT = 0x10000,
    MAX_FONT_BYTES = 64 << 20,
    ELLIPSIS = 0x2026,
    REPLACEMENT = 0xFFFD,
};

bool unifont_open(Unifont *font) {
    const char *chosen = getenv(UNIFONT_VARIABLE);
    Fault fault;
    if (!files_read(&(Files){.max_bytes = MAX_FONT_BYTES}, chosen ? chosen : UNIFONT_PATH, &font->text,
                    &fault) ||
        !(font->glyphs = calloc(CODE_COUNT, sizeof *font->glyphs))) {
        return false;
    }
    const char *text = buffer_text(&font->text);
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        char *colon;
        unsigned long code = strtoul(line, &colon, 16);
        if (*colon == ':' && code < CODE_COUNT) {
            font->glyphs[code] = (uint32_t)(colon + 1 - text);
        }
    }
    return font->glyphs[REPLACEMENT] != 0;
}

void unifont_free(Unifont *font) {
    buffer_free(&font->text);
    free(font->glyphs);
}

// Each hexadecimal digit is four pixels, row after row.
static void strip_add(Strip *strip, const Unifont *font, FriBidiChar code) {
    const char *digits =
        font->text.data + font->glyphs[code < CODE_COUNT && font->glyphs[code] ? code : REPLACEMENT];
    int width = (int)strspn(digits, "0123456789ABCDEF") * 4 / UNIFONT_HEIGHT;
    if (width > UNIFONT_HEIGHT) {
        return;
    }
    if (fribidi_get_bidi_type(code) != FRIBIDI_TYPE_NSM || strip->width < width) {
        strip->width += width;
    }
    for (int pixel = 0; pixel < width * UNIFONT_HEIGHT; pixel++) {
        char digit = digits[pixel / 4];
        int four = digit <= '9' ? digit - '0' : digit - 'A' + 10;
        strip->columns[strip->width - width + pixel % width] |= (four >> (3 - pixel % 4) & 1)
                                                                << pixel / width;
    }
}

Strip unifont_set(const Unifont *font, const char *text) {
    FriBidiChar typed[PHYSD_MAX_NAME_BYTES], seen[STRIP_CHARACTERS + 1];
    int count = fribidi_charset_to_unicode(FRIBIDI_CHAR_SET_UTF8, text,
                                           (int)strnlen(text, PHYSD_MAX_NAME_BYTES), typed);
    if (count > STRIP_CHARACTERS) {
        typed[STRIP_CHARACTERS] = ELLIPSIS;
        count = STRIP_CHARACTERS + 1;
    }
    FriBidiParType direction = FRIBIDI_PAR_ON;
    Strip strip = {0};
    if (fribidi_log2vis(typed, count, &direction, seen, NULL, NULL, NULL)) {
        for (int i = 0; i < count; i++) {
            if (!FRIBIDI_IS_EXPLICIT_OR_BN(fribidi_get_bidi_type(seen[i]))) {
                strip_add(&strip, font, seen[i]);
            }
        }
    }
    return strip;
}
