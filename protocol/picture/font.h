// A small font of pen strokes, for printable ASCII.
#ifndef PROTOCOL_PICTURE_FONT_H
#define PROTOCOL_PICTURE_FONT_H

enum { GLYPH_TOP = 8 }; // the baseline is at 2, and small letters reach 6

// Pairs of digits, x from 0 to 4 and y from 0 up, which the pen joins. A space lifts it. Any other character
// than printable ASCII gives a box.
const char *font_glyph(unsigned char character);

#endif
