// The passes of a picture, in order: solids, shadows, shading, what is translucent, lines and names.
#include "protocol/picture/render.h"

#include <png.h>
#include <stdlib.h>

// Samples painted, or as much other work: some tens of seconds.
#define MAX_EFFORT 4000000000ULL

// Where each sample costs more than a depth test.
enum { BLEND_EFFORT = 8 };

// As shares of the camera's distance: the least depth that is seen, and the most that has shadows.
#define NEAR_SHARE 1e-3
#define SHADOW_REACH 2.5

// Of two surfaces that coincide, the first stays on top: the second must be nearer by these shares.
#define SOLID_MARGIN 1.000001
#define VEIL_MARGIN 1.0001

// Strokes and names grow with a picture whose area is that of a larger square than this, in pixels.
#define PLAIN_SIDE 800.0

// The grid has at least this many cells, and under ten times as many, from the bottom of the view to the top.
#define GRID_CELLS 3.5

enum { MAX_SHADOW_TEXELS = 3072, SHADOW_PROBE_STRIDE = 4, SHADOW_BORDER = 16 };

typedef struct Renderer {
    Canvas canvas;
    Raster raster;
    uint32_t piece; // being painted
} Renderer;

static void paint_solid(void *context, const Run *run) {
    const Renderer *renderer = context;
    Sample *sample = canvas_sample(&renderer->canvas, run->first, run->row);
    for (int i = 0; i < run->end - run->first; i++, sample++) {
        double nearness = run->nearness + i * run->nearness_step;
        if (nearness > sample->nearness * SOLID_MARGIN) {
            Xyz normal = xyz_scale(xyz_unit(xyz_along(run->normal, run->normal_step, i)), 127.4);
            *sample = (Sample){(float)nearness,
                               renderer->piece,
                               {(int8_t)normal.x, (int8_t)normal.y, (int8_t)normal.z},
                               {0}};
        }
    }
}

static void paint_shadow(void *context, const Run *run) {
    const ShadowMap *map = &((const Renderer *)context)->canvas.shadows;
    float *texels = map->nearness + (size_t)run->row * map->lens.width + run->first;
    for (int i = 0; i < run->end - run->first; i++) {
        texels[i] = (float)greater(texels[i], run->nearness + i * run->nearness_step);
    }
}

// The far side of a translucent piece shows faintly, which gives it depth, and lets it be seen from within.
static void paint_veil(void *context, const Run *run) {
    Renderer *renderer = context;
    const Canvas *canvas = &renderer->canvas;
    Paint paint = ITEMS_OF(canvas->drawing->pieces, Piece)[renderer->piece].paint;
    Sample *sample = canvas_sample(canvas, run->first, run->row);
    for (int i = 0; i < run->end - run->first; i++, sample++) {
        if (run->nearness + i * run->nearness_step > sample->nearness * VEIL_MARGIN) {
            Xyz normal = xyz_unit(xyz_along(run->normal, run->normal_step, i));
            Xyz color = surface_lit(canvas, paint.color, normal, canvas->lens.axes.z, 1);
            sample_blend(sample, color, run->back ? paint.opacity / 3 : paint.opacity);
            // One pixel in four goes to the veil, so that it and what is behind it are both named.
            bool claims = (run->row | (run->first + i)) % (2 * SAMPLES_ACROSS) == 0;
            sample->piece = claims ? renderer->piece : sample->piece;
        }
    }
    renderer->raster.effort += (uint64_t)BLEND_EFFORT * (run->end - run->first);
}

static void pieces_paint(Renderer *renderer, const Lens *lens, RunPainter *painter) {
    const Drawing *drawing = renderer->canvas.drawing;
    Raster *raster = &renderer->raster;
    raster->lens = *lens;
    raster->paint = painter;
    for (uint32_t i = 0; i < COUNT_OF(drawing->pieces, Piece) && raster->effort < MAX_EFFORT; i++) {
        const Piece *piece = ITEMS_OF(drawing->pieces, Piece) + i;
        bool translucent = piece->paint.opacity < 1;
        if (translucent == (painter == paint_veil)) {
            renderer->piece = i;
            raster_piece(raster, ITEMS_OF(drawing->figures, Figure) + piece->figure, piece, translucent);
        }
    }
}

// Spreads the shadow map over what the camera sees, up to its reach. False when memory runs out.
static bool shadows_cast(Renderer *renderer) {
    Canvas *canvas = &renderer->canvas;
    Basis axes = basis_looking(xyz_scale(canvas->sun, -1));
    Extent seen = EXTENT_EMPTY;
    for (int row = 0; row < canvas->lens.height; row += SHADOW_PROBE_STRIDE) {
        for (int column = 0; column < canvas->lens.width; column += SHADOW_PROBE_STRIDE) {
            double nearness = canvas_sample(canvas, column, row)->nearness;
            if (nearness * SHADOW_REACH * canvas->camera.distance > 1) {
                seen = extent_with(seen,
                                   basis_in(&axes, xyz_scale(canvas_ray(canvas, column, row), 1 / nearness)));
            }
        }
    }
    double side = greater(seen.max.x - seen.min.x, seen.max.y - seen.min.y);
    if (!(side > 0)) {
        return true;
    }
    int texels = (int)lesser(canvas->lens.width + canvas->lens.height, MAX_SHADOW_TEXELS) + 2 * SHADOW_BORDER;
    Xyz middle = xyz_add(canvas->lens.eye, basis_out(&axes, extent_center(seen)));
    ShadowMap *map = &canvas->shadows;
    map->lens = (Lens){middle, axes, texels, texels, (texels - 2 * SHADOW_BORDER) / side, 0};
    map->nearness = malloc(sizeof(float) * texels * texels);
    if (!map->nearness) {
        return false;
    }
    for (int i = 0; i < texels * texels; i++) {
        map->nearness[i] = -INFINITY;
    }
    pieces_paint(renderer, &map->lens, paint_shadow);
    return true;
}

// A power of ten.
static double grid_spacing(const Camera *camera) {
    double widest = 2 * camera->slope * camera->distance / GRID_CELLS;
    return pow(10, floor(log10(greater(widest, PHYSD_MIN_SIZE))));
}

static Canvas canvas_plan(const Drawing *drawing, const RenderSpec *spec) {
    const Camera *camera = &spec->camera;
    int width = (int)spec->width * SAMPLES_ACROSS, height = (int)spec->height * SAMPLES_ACROSS;
    // The sun stands high over the camera's left shoulder, wherever the camera is.
    Xyz behind = xyz_cross(camera->axes.x, WORLD_UP);
    return (Canvas){
        .drawing = drawing,
        .camera = *camera,
        .lens = {camera->eye, camera->axes, width, height, height / (2 * camera->slope),
                 NEAR_SHARE * camera->distance},
        .sun = xyz_unit(xyz_along(xyz_along(WORLD_UP, camera->axes.x, -0.7), behind, 0.35)),
        .grid = spec->grid ? grid_spacing(camera) : 0,
        .pen = SAMPLES_ACROSS * greater(sqrt((double)spec->width * spec->height) / PLAIN_SIDE, 1),
    };
}

// False when memory runs out.
static bool canvas_paint(Renderer *renderer, bool shadows, Buffer *labels) {
    Canvas *canvas = &renderer->canvas;
    for (size_t i = 0; i < (size_t)canvas->lens.width * canvas->lens.height; i++) {
        canvas->samples[i].piece = NO_PIECE;
    }
    pieces_paint(renderer, &canvas->lens, paint_solid);
    if (shadows && !shadows_cast(renderer)) {
        return false;
    }
    canvas_shade(canvas);
    pieces_paint(renderer, &canvas->lens, paint_veil);
    FOR_EACH_ITEM(canvas->drawing->strokes, const Stroke, stroke) {
        if (renderer->raster.effort < MAX_EFFORT) {
            renderer->raster.effort += BLEND_EFFORT * canvas_stroke(canvas, stroke);
        }
    }
    return !canvas->drawing->spec.shows[OVERLAY_NAMES] || canvas_label(canvas, labels);
}

static bool canvas_encode(const Canvas *canvas, const RenderSpec *spec, Buffer *png) {
    enum { SAMPLES = SAMPLES_ACROSS * SAMPLES_ACROSS };
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = spec->width, .height = spec->height, .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *pixels = malloc(PNG_IMAGE_SIZE(image)), *next = pixels;
    for (uint32_t i = 0; pixels && i < spec->width * spec->height; i++) {
        const Sample *first =
            canvas_sample(canvas, i % spec->width * SAMPLES_ACROSS, i / spec->width * SAMPLES_ACROSS);
        for (int channel = 0; channel < 3; channel++) {
            int sum = SAMPLES / 2;
            for (int k = 0; k < SAMPLES; k++) {
                sum += first[k / SAMPLES_ACROSS * canvas->lens.width + k % SAMPLES_ACROSS].color[channel];
            }
            *next++ = sum / SAMPLES;
        }
    }
    bool written = pixels && buffer_reserve(png, size) &&
                   png_image_write_to_memory(&image, png->data, &size, 0, pixels, 0, NULL);
    png->size = written ? size : 0;
    free(pixels);
    return written;
}

bool render_drawing(Drawing *drawing, const RenderSpec *spec, Rendering *rendering, Fault *fault) {
    Renderer renderer = {.canvas = canvas_plan(drawing, spec)};
    Canvas *canvas = &renderer.canvas;
    Raster *raster = &renderer.raster;
    raster->context = &renderer;
    raster->speck = model_of_shape(&drawing->meshes, &(PhysdShape){.kind = PHYSD_BOX}).mesh;
    raster->vertices = calloc(drawing->meshes.max_vertices + 1, sizeof *raster->vertices);
    canvas->samples = calloc((size_t)canvas->lens.width * canvas->lens.height, sizeof(Sample));
    rendering->grid = canvas->grid;
    bool whole = raster->speck && raster->vertices && canvas->samples &&
                 canvas_paint(&renderer, spec->shadows, &rendering->labels) &&
                 canvas_encode(canvas, spec, &rendering->png);
    rendering->lacks_font = canvas->lacks_font;
    free(raster->vertices);
    free(canvas->samples);
    free(canvas->shadows.nearness);
    if (whole && raster->effort >= MAX_EFFORT) {
        return fault_set(
            fault, FAULT_LIMIT, NULL,
            "too much overlaps in this view to draw it in time; ask for a smaller picture, or for "
            "fewer bodies with match");
    }
    return whole || fault_no_memory(fault);
}
