// Renders a drawing as a PNG, with no graphics hardware.
#ifndef PROTOCOL_PICTURE_RENDER_H
#define PROTOCOL_PICTURE_RENDER_H

#include "protocol/picture/canvas.h"

typedef struct RenderSpec {
    Camera camera;
    uint32_t width, height;
    bool shadows, grid;
} RenderSpec;

// A zeroed one is ready. The caller frees both buffers, also after a failure.
typedef struct Rendering {
    Buffer png;
    Buffer labels;   // of Label
    double grid;     // m between its lines
    bool lacks_font; // so some names show as boxes
} Rendering;

// It may run on any thread.
bool render_drawing(Drawing *drawing, const RenderSpec *spec, Rendering *rendering, Fault *fault);

#endif
