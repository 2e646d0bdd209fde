// Names beside the bodies that show, placed so that none covers another.
#include "protocol/picture/canvas.h"
#include "protocol/picture/font.h"
#include "protocol/picture/unifont.h"

#include <stdlib.h>

enum {
    MAX_LABELS = 64,
    MAX_TRIED = 1024, // bodies, in the search for room
    MARGIN = 48,      // samples by which a name keeps off an edge if it can
    TIERS = 6,        // of places above and below a body
};

// In the font's units, of which each is this many of a stroke's pixels.
#define UNIT 1.45
#define LETTER_GAP 1.7
#define PADDING 2.0
#define TAG_HEIGHT 12.0

// In the heights of a tag.
#define TIER_HEIGHT 1.15

typedef struct Showing {
    uint32_t figure;
    double samples;
    Xyz middle, anchor; // the mean of its samples, and the one that its name points at
    double cost;        // of that choice
} Showing;

static uint32_t figure_at(const Canvas *canvas, int column, int row) {
    bool inside = column >= 0 && row >= 0 && column < canvas->lens.width && row < canvas->lens.height;
    uint32_t piece = inside ? canvas_sample(canvas, column, row)->piece : NO_PIECE;
    return piece == NO_PIECE ? NO_PIECE : ITEMS_OF(canvas->drawing->pieces, Piece)[piece].figure;
}

// How many of the points around a pixel show something else.
static int pixel_exposure(const Canvas *canvas, int column, int row) {
    int exposure = 0;
    for (int i = 0; i < 9; i++) {
        exposure += figure_at(canvas, column + (i % 3 - 1) * MARGIN, row + (i / 3 - 1) * MARGIN) !=
                    figure_at(canvas, column, row);
    }
    return exposure;
}

static void note_middle(const Canvas *canvas, Showing *showing, Xyz at) {
    showing->middle = xyz_mix(showing->middle, at, 1 / ++showing->samples);
    (void)canvas;
    showing->cost = INFINITY;
}

// A name should not point at an edge, where it could mean either body.
static void note_anchor(const Canvas *canvas, Showing *showing, Xyz at) {
    double cost = xyz_length(xyz_sub(at, showing->middle));
    cost += cost < showing->cost ? MARGIN * pixel_exposure(canvas, (int)at.x, (int)at.y) : 0;
    if (cost < showing->cost) {
        showing->anchor = at;
        showing->cost = cost;
    }
}

// Calls `note` for each pixel that shows a piece.
static void showings_scan(const Canvas *canvas, Showing *showings,
                          void (*note)(const Canvas *, Showing *, Xyz)) {
    for (int row = 0; row < canvas->lens.height; row += SAMPLES_ACROSS) {
        for (int column = 0; column < canvas->lens.width; column += SAMPLES_ACROSS) {
            uint32_t figure = figure_at(canvas, column, row);
            if (figure != NO_PIECE) {
                note(canvas, &showings[figure], (Xyz){column, row, 0});
            }
        }
    }
}

static int compare_showings(const void *left, const void *right) {
    const Showing *a = left, *b = right;
    return a->samples != b->samples ? (a->samples < b->samples ? 1 : -1) : a->figure < b->figure ? -1 : 1;
}

// Returns its width in the font's units. It draws only if given a canvas.
static double glyph_write(Canvas *canvas, const char *glyph, Xyz top_left) {
    static const Stroke ink = {.paint = {{1, 1, 1}, 1}, .width = 1.25f, .through = 1};
    double width = *glyph ? 0 : 2;
    Xyz last = {0};
    for (bool down = false; *glyph; glyph += down ? 2 : 1) {
        if (*glyph != ' ') {
            Xyz at = {glyph[0] - '0', GLYPH_TOP - (glyph[1] - '0'), 0};
            width = greater(width, at.x);
            at = xyz_along(top_left, at, canvas ? UNIT * canvas->pen : 0);
            if (canvas && down) {
                canvas_ink(canvas, last, at, &ink);
            }
            last = at;
        }
        down = *glyph != ' ';
    }
    return width;
}

// Likewise.
static double text_write(Canvas *canvas, const char *text, Xyz top_left) {
    double width = 0;
    for (int count = 0; *text && count < STRIP_CHARACTERS + 2; text++) {
        if ((*text & 0xC0) != 0x80) { // not inside a UTF-8 sequence
            Xyz at = {top_left.x + (canvas ? width * UNIT * canvas->pen : 0), top_left.y, 0};
            width +=
                glyph_write(canvas, font_glyph(count++ < STRIP_CHARACTERS ? *text : '.'), at) + LETTER_GAP;
        }
    }
    return width - LETTER_GAP;
}

// The pen strokes are kept for ASCII, since they stay smooth at any size and need no file.
static bool needs_unifont(const char *name) {
    while (*name && (unsigned char)*name < 0x80) {
        name++;
    }
    return *name != '\0';
}

// In samples. `font` may be NULL.
static double name_width(const Canvas *canvas, const Unifont *font, const char *name) {
    return canvas->pen * (font && needs_unifont(name) ? unifont_set(font, name).width
                                                      : UNIT * text_write(NULL, name, (Xyz){0}));
}

// Its pixels are those of a stroke, and start on those of the picture so that they stay sharp.
static void strip_draw(Canvas *canvas, const Strip *strip, Xyz top_left) {
    int left = (int)top_left.x / SAMPLES_ACROSS * SAMPLES_ACROSS;
    int top = (int)top_left.y / SAMPLES_ACROSS * SAMPLES_ACROSS;
    for (int down = 0; down / canvas->pen < UNIFONT_HEIGHT; down++) {
        for (int right = 0; right / canvas->pen < strip->width; right++) {
            if (strip->columns[(int)(right / canvas->pen)] >> (int)(down / canvas->pen) & 1) {
                sample_blend(canvas_sample(canvas, left + right, top + down), COLOR_WHITE, 1);
            }
        }
    }
}

static bool tag_fits(const Canvas *canvas, Extent tag, const Extent *taken, uint32_t count) {
    bool fits = tag.min.y >= 0 && tag.max.y < canvas->lens.height && tag.max.x < canvas->lens.width;
    for (const Extent *other = taken; fits && other < taken + count; other++) {
        fits = tag.min.x > other->max.x || tag.max.x < other->min.x || tag.min.y > other->max.y ||
               tag.max.y < other->min.y;
    }
    return fits;
}

static bool tag_hides_a_mover(const Canvas *canvas, Extent tag) {
    bool hides = false;
    for (int i = 0; i <= 4; i++) {
        Xyz at = xyz_mix(tag.min, tag.max, i / 4.0);
        uint32_t figure = figure_at(canvas, (int)at.x, (int)at.y);
        hides |= figure != NO_PIECE && !ITEMS_OF(canvas->drawing->figures, Figure)[figure].fixed;
    }
    return hides;
}

// As near its anchor as there is room, above before below, and if it can be over nothing that moves.
static bool tag_place(const Canvas *canvas, Xyz anchor, double text_width, Extent *taken, uint32_t count) {
    double unit = UNIT * canvas->pen, height = TAG_HEIGHT * unit;
    double width = text_width + 2 * PADDING * unit;
    double left = greater(lesser(anchor.x - width / 2, canvas->lens.width - width - 1), 0);
    for (int place = 0; place < 4 * TIERS; place++) {
        int tier = place / 2 % TIERS;
        double top = anchor.y + TIER_HEIGHT * height * (tier + 1) * (place % 2 ? 1 : -1) - height / 2;
        taken[count] = (Extent){{left, top, 0}, {left + width, top + height, 0}};
        if (tag_fits(canvas, taken[count], taken, count) &&
            (place >= 2 * TIERS || !tag_hides_a_mover(canvas, taken[count]))) {
            return true;
        }
    }
    return false;
}

static void tag_draw(Canvas *canvas, const Unifont *font, Extent tag, const char *name) {
    for (int row = (int)tag.min.y; row <= (int)tag.max.y; row++) {
        for (int column = (int)tag.min.x; column <= (int)tag.max.x; column++) {
            sample_blend(canvas_sample(canvas, column, row), (Xyz){0.03, 0.04, 0.07}, 0.82);
        }
    }
    if (font && needs_unifont(name)) {
        Strip strip = unifont_set(font, name);
        Xyz inset = {PADDING * UNIT, TAG_HEIGHT * UNIT - UNIFONT_HEIGHT, 0};
        strip_draw(canvas, &strip, xyz_along(tag.min, inset, canvas->pen));
    } else {
        text_write(canvas, name, xyz_along(tag.min, (Xyz){PADDING, PADDING + 0.5, 0}, UNIT * canvas->pen));
    }
}

static bool labels_draw(Canvas *canvas, const Unifont *font, Buffer *labels) {
    const Figure *figures = ITEMS_OF(canvas->drawing->figures, Figure);
    uint32_t figure_count = COUNT_OF(canvas->drawing->figures, Figure), count = 0;
    Showing *showings = calloc(figure_count + 1, sizeof *showings);
    if (!showings) {
        return false;
    }
    for (uint32_t i = 0; i < figure_count; i++) {
        showings[i].figure = i;
    }
    showings_scan(canvas, showings, note_middle);
    showings_scan(canvas, showings, note_anchor);
    qsort(showings, figure_count, sizeof *showings, compare_showings);
    Extent tags[MAX_LABELS];
    for (const Showing *at = showings; at->samples > 0 && at < showings + MAX_TRIED && count < MAX_LABELS;
         at++) {
        const char *name = figures[at->figure].name;
        if (tag_place(canvas, at->anchor, name_width(canvas, font, name), tags, count)) {
            Stroke leader = {.paint = {COLOR_WHITE, 0.7}, .width = 0.9f, .through = 1};
            canvas_ink(canvas, at->anchor, extent_nearest(tags[count++], at->anchor), &leader);
            leader.width = 3.5f;
            canvas_ink(canvas, at->anchor, at->anchor, &leader);
            Label label = {name, (int)at->anchor.x / SAMPLES_ACROSS, (int)at->anchor.y / SAMPLES_ACROSS};
            buffer_append(labels, &label, sizeof label);
        }
    }
    for (uint32_t i = 0; i < count && !labels->failed; i++) {
        tag_draw(canvas, font, tags[i], ITEMS_OF(*labels, Label)[i].name);
    }
    free(showings);
    return !labels->failed;
}

bool canvas_label(Canvas *canvas, Buffer *labels) {
    bool needed = false;
    FOR_EACH_ITEM(canvas->drawing->figures, const Figure, figure) {
        needed = needed || needs_unifont(figure->name);
    }
    Unifont font = {0};
    bool opened = needed && unifont_open(&font);
    canvas->lacks_font = needed && !opened;
    bool drawn = labels_draw(canvas, opened ? &font : NULL, labels);
    unifont_free(&font);
    return drawn;
}
