// A picture in the making, and the passes that paint it. Each pixel is the mean of a square of samples.
#ifndef PROTOCOL_PICTURE_CANVAS_H
#define PROTOCOL_PICTURE_CANVAS_H

#include "protocol/picture/camera.h"
#include "protocol/picture/raster.h"

enum { SAMPLES_ACROSS = 2 }; // a pixel

#define NO_PIECE UINT32_MAX

typedef struct Sample {
    float nearness; // 0 where there is nothing
    uint32_t piece; // the opaque one that is seen, and once that is shaded a translucent one before it
    int8_t normal[3];
    uint8_t color[3];
} Sample;

// How near the sun the first thing is that each of its rays meets.
typedef struct ShadowMap {
    Lens lens;
    float *nearness; // NULL for no shadows
} ShadowMap;

typedef struct Canvas {
    const Drawing *drawing;
    Camera camera;
    Lens lens;
    Sample *samples;
    Xyz sun; // toward it
    ShadowMap shadows;
    double grid;     // m between lines; 0 for none
    double pen;      // samples to a stroke's pixel, which grows with a large picture
    bool lacks_font; // for names that are not ASCII
} Canvas;

static inline Sample *canvas_sample(const Canvas *canvas, int column, int row) {
    return canvas->samples + (size_t)row * canvas->lens.width + column;
}

// From the eye through a sample, as far as a depth of one metre.
static inline Xyz canvas_ray(const Canvas *canvas, int column, int row) {
    const Lens *lens = &canvas->lens;
    double step = 1 / lens->zoom;
    return basis_out(&lens->axes, (Xyz){(column + 0.5 - lens->width / 2.0) * step,
                                        (lens->height / 2.0 - row - 0.5) * step, 1});
}

static inline void sample_blend(Sample *sample, Xyz color, double opacity) {
    const double channels[3] = {color.x, color.y, color.z};
    for (int i = 0; i < 3; i++) {
        double now = sample->color[i];
        sample->color[i] = (uint8_t)within(now + (255 * channels[i] - now) * opacity + 0.5, 0, 255);
    }
}

// shading.c

// A surface's colour under the sky, and under this share of the sun. `view` is the unit way to it.
Xyz surface_lit(const Canvas *canvas, Xyz color, Xyz normal, Xyz view, double sunlight);

// Colours every sample, from its piece, its normal and the shadows.
void canvas_shade(Canvas *canvas);

// ink.c

// Between two points that are given as column, row and nearness. Returns how many samples it looked at.
uint64_t canvas_ink(Canvas *canvas, Xyz from, Xyz to, const Stroke *style);
uint64_t canvas_stroke(Canvas *canvas, const Stroke *stroke);

// labels.c

typedef struct Label {
    const char *name;
    int x, y; // the pixel that it points at
} Label;

// Names the bodies that show, the largest first, while there is room. Appends a Label for each.
bool canvas_label(Canvas *canvas, Buffer *labels);

#endif
