// Light, shadows, outlines, the grid and the sky.
#include "protocol/picture/canvas.h"

#define SKY_TOP ((Xyz){0.035, 0.043, 0.07})
#define SKY_BOTTOM ((Xyz){0.075, 0.095, 0.15})
#define GRID_COLOR ((Xyz){0.8, 0.88, 1})

// Shares of full light: from all around, from the sky above, from the eye and from the sun.
#define AMBIENT_LIGHT 0.17
#define SKY_LIGHT 0.16
#define EYE_LIGHT 0.14
#define SUN_LIGHT 0.78
#define GLOSS 0.1

// Things fade toward the sky from the camera's distance on, by half of HAZE at this many distances further.
#define HAZE 0.85
#define HAZE_DISTANCES 1.6

// In texels, how far a point is lifted off its surface before its shadow is looked up, so that it casts none
// on itself. It must pass the reach of the filter.
#define SHADOW_LIFT 2.6
enum { SHADOW_TAPS = 4 };

// An outline is drawn where pieces meet, or where normals of length 127 have a smaller product than this.
#define CREASE_PRODUCT (0.8 * 127 * 127)
#define OUTLINE_SHADE 0.55

// The grid lies on fixed surfaces that slope less than this cosine.
#define GROUND_COSINE 0.7

Xyz surface_lit(const Canvas *canvas, Xyz color, Xyz normal, Xyz view, double sunlight) {
    double light = AMBIENT_LIGHT + SKY_LIGHT * (1 + normal.y) / 2 + EYE_LIGHT * fabs(xyz_dot(normal, view)) +
                   SUN_LIGHT * sunlight * greater(xyz_dot(normal, canvas->sun), 0);
    double gleam = greater(xyz_dot(normal, xyz_unit(xyz_sub(canvas->sun, view))), 0);
    for (int squarings = 0; squarings < 6; squarings++) {
        gleam *= gleam;
    }
    // A screen's brightness goes roughly as the square of its numbers.
    return xyz_along(xyz_scale(color, sqrt(light)), COLOR_WHITE, GLOSS * gleam * sunlight);
}

// Percentage-closer filtering, after Reeves, Salesin and Cook. `offset` is from the camera's eye.
static double sunlight_at(const Canvas *canvas, Xyz offset, Xyz normal) {
    const Lens *lens = &canvas->shadows.lens;
    if (!canvas->shadows.nearness || xyz_dot(normal, canvas->sun) <= 0) {
        return 1;
    }
    Xyz lifted =
        xyz_along(xyz_add(offset, xyz_sub(canvas->lens.eye, lens->eye)), normal, SHADOW_LIFT / lens->zoom);
    Xyz at = lens_show(lens, basis_in(&lens->axes, lifted));
    double left = at.x - (SHADOW_TAPS - 1) / 2.0, top = at.y - (SHADOW_TAPS - 1) / 2.0;
    if (!(left >= 0 && top >= 0 && left < lens->width - SHADOW_TAPS && top < lens->height - SHADOW_TAPS)) {
        return 1;
    }
    int column = (int)left, row = (int)top;
    float right = (float)(left - column), down = (float)(top - row), nearness = (float)at.z, lit = 0;
    const float across[SHADOW_TAPS] = {1 - right, 1, 1, right}, along[SHADOW_TAPS] = {1 - down, 1, 1, down};
    for (int y = 0; y < SHADOW_TAPS; y++) {
        const float *texels = canvas->shadows.nearness + (size_t)(row + y) * lens->width + column;
        float in_row = 0;
        for (int x = 0; x < SHADOW_TAPS; x++) {
            in_row += texels[x] <= nearness ? across[x] : 0;
        }
        lit += in_row * along[y];
    }
    return lit / ((SHADOW_TAPS - 1) * (SHADOW_TAPS - 1));
}

// How much of a sample one family of lines covers. Lines fade before they crowd into a shimmer.
static double lines_cover(double at, double footprint, double spacing, double pen) {
    double turns = at / spacing, gap = spacing / footprint; // the latter in samples
    double off = fabs(turns - (double)(int64_t)(turns + (turns < 0 ? -0.5 : 0.5))) * gap;
    return within(pen / 2 + 0.5 - off, 0, 1) * within((gap / pen - 3) / 12, 0, 1);
}

// At a depth along a sample's ray, on a surface with this normal.
static double grid_cover(const Canvas *canvas, Xyz ray, double depth, Xyz normal) {
    const Lens *lens = &canvas->lens;
    // The next sample's ray, which differs by `side`, meets the surface this much further on.
    double facing = 1 / xyz_dot(ray, normal), step = depth / lens->zoom;
    Xyz right = xyz_along(lens->axes.x, ray, -xyz_dot(lens->axes.x, normal) * facing);
    Xyz up = xyz_along(lens->axes.y, ray, -xyz_dot(lens->axes.y, normal) * facing);
    double wide = step * sqrt(right.x * right.x + up.x * up.x),
           deep = step * sqrt(right.z * right.z + up.z * up.z);
    Xyz at = xyz_along(lens->eye, ray, depth);
    if (!(fabs(at.x) + fabs(at.z) < 4 * PHYSD_MAX_COORDINATE)) {
        return 0;
    }
    double pen = canvas->pen, fine = canvas->grid, bold = 10 * fine;
    return greater(0.11 * greater(lines_cover(at.x, wide, fine, pen), lines_cover(at.z, deep, fine, pen)),
                   0.22 * greater(lines_cover(at.x, wide, bold, pen), lines_cover(at.z, deep, bold, pen)));
}

static double haze_at(const Canvas *canvas, double depth) {
    double beyond = greater(depth / canvas->camera.distance - 1, 0) / HAZE_DISTANCES;
    return HAZE * beyond / (1 + beyond);
}

static bool samples_part(const Sample *a, const Sample *b) {
    int product = a->normal[0] * b->normal[0] + a->normal[1] * b->normal[1] + a->normal[2] * b->normal[2];
    return b->nearness > 0 && (a->piece != b->piece || product < CREASE_PRODUCT);
}

static Xyz surface_color(const Canvas *canvas, int column, int row, Xyz sky) {
    const Sample *sample = canvas_sample(canvas, column, row);
    const Piece *piece = ITEMS_OF(canvas->drawing->pieces, Piece) + sample->piece;
    Xyz ray = canvas_ray(canvas, column, row), color = piece->paint.color;
    Xyz normal = xyz_unit((Xyz){sample->normal[0], sample->normal[1], sample->normal[2]});
    double depth = 1.0 / sample->nearness;
    if (canvas->grid > 0 && piece->role == ROLE_STATIC && normal.y > GROUND_COSINE) {
        color = xyz_mix(color, GRID_COLOR, grid_cover(canvas, ray, depth, normal));
    }
    color =
        surface_lit(canvas, color, normal, xyz_unit(ray), sunlight_at(canvas, xyz_scale(ray, depth), normal));
    if ((column > 0 && samples_part(sample, sample - 1)) ||
        (row > 0 && samples_part(sample, sample - canvas->lens.width))) {
        color = xyz_scale(color, OUTLINE_SHADE);
    }
    return xyz_mix(color, sky, haze_at(canvas, depth));
}

// Where nothing is, the grid lies at a height of zero.
static Xyz empty_color(const Canvas *canvas, int column, int row, Xyz sky) {
    Xyz ray = canvas_ray(canvas, column, row);
    double depth = -canvas->lens.eye.y / ray.y;
    if (canvas->grid == 0 || !(depth > 0)) {
        return sky;
    }
    return xyz_mix(sky, GRID_COLOR,
                   0.6 * grid_cover(canvas, ray, depth, WORLD_UP) * (1 - haze_at(canvas, depth)));
}

void canvas_shade(Canvas *canvas) {
    for (int row = 0; row < canvas->lens.height; row++) {
        Xyz sky = xyz_mix(SKY_TOP, SKY_BOTTOM, (double)row / canvas->lens.height);
        for (int column = 0; column < canvas->lens.width; column++) {
            Sample *sample = canvas_sample(canvas, column, row);
            sample_blend(sample,
                         (sample->nearness > 0 ? surface_color : empty_color)(canvas, column, row, sky), 1);
        }
    }
}
