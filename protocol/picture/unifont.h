// Text in any script, from the bitmaps of GNU Unifont, which are read from the system's copy.
#ifndef PROTOCOL_PICTURE_UNIFONT_H
#define PROTOCOL_PICTURE_UNIFONT_H

#include "protocol/json/buffer.h"

#include <stdint.h>

#define UNIFONT_VARIABLE "PHYSD_UNIFONT" // of the environment; it names another copy
#define UNIFONT_PATH "/usr/share/unifont/unifont.hex"

enum {
    UNIFONT_HEIGHT = 16,   // pixels, and the widest glyph's width
    STRIP_CHARACTERS = 28, // the rest of a text turns into dots
};

typedef struct Unifont {
    Buffer text;      // lines of CODE:BITS, in hexadecimal
    uint32_t *glyphs; // for each code, where its bits start in that; 0 for none
} Unifont;

// One line of text.
typedef struct Strip {
    int width;
    uint16_t columns[(STRIP_CHARACTERS + 1) * UNIFONT_HEIGHT]; // bit 0 is the top
} Strip;

// False if it cannot be read; either way, free it.
bool unifont_open(Unifont *font);
void unifont_free(Unifont *font);

// Puts right-to-left scripts in their order, joins Arabic letters, and lays marks over their letters.
Strip unifont_set(const Unifont *font, const char *text);

#endif
