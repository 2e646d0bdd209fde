// Frames a drawing.
#include "protocol/picture/camera.h"

#include "protocol/base/names.h"
#include "protocol/query/filter.h"
#include "protocol/scene/lookup.h"

#include <stdlib.h>

// From above, and a little from the right.
#define USUAL_DIRECTION ((Xyz){-0.5, -0.48, -0.87})

// The share of the picture that its subject fills.
#define FILL 0.88

// All in diagonals. A fixed body is scenery if it is no larger than SCENERY_SIZE of the subject's and no
// further than one. Of a larger one, such as a floor, only the nearest point is shown, up to FLOOR_REACH
// away.
#define SCENERY_SIZE 3.0
#define FLOOR_REACH 12.0

// A body is a stray when it is this many times further out than three quarters of them, or than its own size.
#define STRAY_DISTANCE 15.0

// A fixed body this many times the usual size of those is a backdrop.
#define BACKDROP_SIZE 8.0

// A level of at least so many fixed bodies, such as a floor of tiles, is shown whole up to this many times
// the subject's size, so that a gap in it is seen.
#define LEVEL_BODIES 5
#define LEVEL_SIZE 30.0

static const Field camera_fields[] = {
    {"focus", &type_name, "Frame the bodies that match this glob", AT(CameraSpec, focus)},
    {"direction", &type_direction, "Along which it looks; [0,-1,0] gives a plan", AT(CameraSpec, direction),
     .flags = FIELD_OPTIONAL},
    {"position", &type_point, "Of the eye; by default, as near as shows all that it frames", "m",
     AT(CameraSpec, position), WITHIN_WORLD, .flags = FIELD_OPTIONAL},
    {"target", &type_point, "In the middle of the picture", "m", AT(CameraSpec, target), WITHIN_WORLD,
     .flags = FIELD_OPTIONAL},
    {"fov", &type_double, "From the bottom of the picture to the top", "rad", AT(CameraSpec, fov),
     .initial = 0.6, .min = 0.01, .max = 2.8},
    {0},
};

static bool camera_finish(Reader *reader, void *record) {
    const CameraSpec *spec = record;
    bool placed = is_given(spec, &spec->position), aimed = is_given(spec, &spec->target);
    if (placed && aimed + is_given(spec, &spec->direction) + (spec->focus != NULL) > 1) {
        return fault_set(reader->fault, FAULT_INVALID, "position",
                         "takes only one of target, direction and focus beside it");
    }
    return !placed || !aimed || xyz_length(xyz_sub(spec->position, spec->target)) >= PHYSD_MIN_SIZE ||
           fault_set(reader->fault, FAULT_INVALID, "target", "must differ from position");
}

const Type camera_type = {
    RECORD(CameraSpec, camera_fields),
    .finish = camera_finish,
    .topic = "camera",
    .about = "Where scene_capture looks from: any of focus (a glob), direction, position, target and fov. "
             "What is left out is chosen to frame the bodies that can move, and the scenery near them.",
    .example = "{\"tool\":\"scene_capture\",\"arguments\":{\"width\":96,\"height\":64,"
               "\"camera\":{\"focus\":\"domino*\",\"direction\":[0,-0.3,-1]}}}",
};

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The boxes that a picture should hold.
typedef struct Framing {
    Extent *boxes;
    double *measures; // room for one of each
    uint32_t count;
} Framing;

static void framing_free(Framing *framing) {
    free(framing->boxes);
    free(framing->measures);
}

static Extent framing_extent(const Framing *framing) {
    Extent all = EXTENT_EMPTY;
    for (uint32_t i = 0; i < framing->count; i++) {
        all = extent_join(all, framing->boxes[i]);
    }
    return all;
}

typedef double Measure(Extent box, Xyz reference);

static double measure_along(Extent box, Xyz axis) {
    return xyz_dot(extent_center(box), axis);
}
static double measure_from(Extent box, Xyz point) {
    return xyz_length(xyz_sub(extent_center(box), point));
}
static double measure_size(Extent box, Xyz unused) {
    (void)unused;
    return extent_diagonal(box);
}

static double framing_quantile(Framing *framing, Measure *measure, Xyz reference, double share) {
    for (uint32_t i = 0; i < framing->count; i++) {
        framing->measures[i] = measure(framing->boxes[i], reference);
    }
    qsort(framing->measures, framing->count, sizeof(double), compare_doubles);
    return framing->measures[(uint32_t)(share * (framing->count - 1))];
}

static void framing_keep(Framing *framing, Measure *measure, Xyz reference, double most) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < framing->count; i++) {
        framing->boxes[kept] = framing->boxes[i];
        kept += measure(framing->boxes[i], reference) <= most;
    }
    framing->count = kept;
}

static void framing_drop_strays(Framing *framing) {
    Xyz middle = {framing_quantile(framing, measure_along, (Xyz){1, 0, 0}, 0.5),
                  -framing_quantile(framing, measure_along, (Xyz){0, -1, 0}, 0.5),
                  framing_quantile(framing, measure_along, (Xyz){0, 0, 1}, 0.5)};
    double spread = greater(framing_quantile(framing, measure_from, middle, 0.75),
                            framing_quantile(framing, measure_size, middle, 1));
    framing_keep(framing, measure_from, middle, STRAY_DISTANCE * spread);
}

// Those that can move, but for any that have fallen far below all that is fixed.
static void framing_add_movers(Framing *framing, const Drawing *drawing) {
    Extent fixed = EXTENT_EMPTY;
    FOR_EACH_ITEM(drawing->figures, const Figure, figure) {
        fixed = figure->fixed ? extent_join(fixed, figure->extent) : fixed;
    }
    FOR_EACH_ITEM(drawing->figures, const Figure, figure) {
        double fall = extent_is_empty(fixed) ? 0 : fixed.min.y - figure->extent.max.y;
        double size = extent_diagonal(figure->extent);
        if (!figure->fixed && size > 0 && fall <= STRAY_DISTANCE * size) {
            framing->boxes[framing->count++] = figure->extent;
        }
    }
}

// Whether it is wider, deeper and half as large again as the subject, as a floor does.
static bool extent_is_floor(Extent extent, Extent subject) {
    Xyz size = xyz_sub(extent.max, extent.min), covered = xyz_sub(subject.max, subject.min);
    return size.x > covered.x && size.z > covered.z &&
           extent_diagonal(extent) > 1.5 * extent_diagonal(subject);
}

static void framing_add_scenery(Framing *framing, const Drawing *drawing) {
    Extent subject = framing_extent(framing);
    Xyz center = extent_center(subject), floor = center;
    double size = extent_diagonal(subject), floor_distance = FLOOR_REACH * size;
    FOR_EACH_ITEM(drawing->figures, const Figure, figure) {
        Xyz nearest = extent_nearest(figure->extent, center);
        double distance = xyz_length(xyz_sub(nearest, center));
        if (figure->fixed && distance <= size && extent_diagonal(figure->extent) <= SCENERY_SIZE * size &&
            !extent_is_floor(figure->extent, subject)) {
            framing->boxes[framing->count++] = figure->extent;
        } else if (figure->fixed && distance < floor_distance) {
            floor = nearest;
            floor_distance = distance;
        }
    }
    framing->boxes[framing->count++] = (Extent){floor, floor};
}

// The fixed bodies, but for backdrops.
static void framing_add_level(Framing *framing, const Drawing *drawing) {
    FOR_EACH_ITEM(drawing->figures, const Figure, figure) {
        framing->boxes[framing->count] = figure->extent;
        framing->count += figure->fixed && extent_diagonal(figure->extent) > 0;
    }
    if (framing->count > 0) {
        Xyz none = {0};
        double usual = framing_quantile(framing, measure_size, none, 0.5);
        framing_keep(framing, measure_size, none, BACKDROP_SIZE * usual);
    }
}

static void framing_choose(Framing *framing, const Drawing *drawing) {
    framing_add_movers(framing, drawing);
    if (framing->count == 0) {
        framing_add_level(framing, drawing);
        return;
    }
    framing_drop_strays(framing);
    Extent subject = framing_extent(framing);
    Framing level = {framing->boxes + framing->count, framing->measures, 0};
    framing_add_level(&level, drawing);
    double span = extent_diagonal(extent_join(subject, framing_extent(&level)));
    if (level.count >= LEVEL_BODIES && span <= LEVEL_SIZE * extent_diagonal(subject)) {
        framing->count += level.count;
    } else {
        framing_add_scenery(framing, drawing);
    }
}

// Adds the trails of the bodies that are in the frame.
static void framing_add_trails(Framing *framing, const Drawing *drawing, const char *focus) {
    Extent subject = framing_extent(framing);
    FOR_EACH_ITEM(drawing->strokes, const Stroke, stroke) {
        const Figure *figure = ITEMS_OF(drawing->figures, Figure) + stroke->figure;
        Xyz center = extent_center(figure->extent);
        if (stroke->role == ROLE_TRAIL && name_matches(focus, figure->name) &&
            measure_from(figure->extent, extent_nearest(subject, center)) == 0) {
            framing->boxes[framing->count++] = (Extent){stroke->from, stroke->from};
        }
    }
}

static bool framing_build(Framing *framing, const Drawing *drawing, const char *focus) {
    size_t room = COUNT_OF(drawing->figures, Figure) + COUNT_OF(drawing->strokes, Stroke) + 2;
    *framing = (Framing){calloc(room, sizeof(Extent)), calloc(room, sizeof(double)), 0};
    if (!framing->boxes || !framing->measures) {
        return false;
    }
    if (focus) {
        FOR_EACH_ITEM(drawing->figures, const Figure, figure) {
            framing->boxes[framing->count] = figure->extent;
            framing->count += name_matches(focus, figure->name);
        }
    } else {
        framing_choose(framing, drawing);
    }
    framing_add_trails(framing, drawing, focus);
    Extent all = framing->count > 0 ? framing_extent(framing) : (Extent){0};
    if (extent_diagonal(all) == 0) {
        framing->boxes[0] = (Extent){xyz_sub(all.min, (Xyz){2, 0, 2}), xyz_add(all.max, (Xyz){2, 1, 2})};
        framing->count = 1;
    }
    return true;
}

bool drawing_focus(const Drawing *drawing, Extent *focus) {
    Framing framing;
    bool built = framing_build(&framing, drawing, NULL);
    *focus = framing_extent(&framing);
    framing_free(&framing);
    return built;
}

// Pushes the four sides of the view in until each touches a box. With `centered`, `middle` stays in the
// middle.
static void camera_fit(Camera *camera, const Framing *framing, Xyz middle, bool centered, double aspect) {
    double slopes[2] = {FILL * camera->slope * aspect, FILL * camera->slope};
    double reach[2][2] = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}}; // by axis, then by side
    double nearest = INFINITY;
    for (uint32_t i = 0; i < 8 * framing->count; i++) {
        Xyz at = basis_in(&camera->axes, xyz_sub(extent_corner(framing->boxes[i / 8], i % 8), middle));
        nearest = lesser(nearest, at.z);
        for (int axis = 0; axis < 2; axis++) {
            double across = axis ? at.y : at.x;
            reach[axis][0] =
                greater(reach[axis][0], (centered ? fabs(across) : across) - slopes[axis] * at.z);
            reach[axis][1] =
                greater(reach[axis][1], (centered ? fabs(across) : -across) - slopes[axis] * at.z);
        }
    }
    double back =
        greater((reach[0][0] + reach[0][1]) / (2 * slopes[0]), (reach[1][0] + reach[1][1]) / (2 * slopes[1]));
    camera->distance = greater(greater(back, -nearest / FILL), PHYSD_MIN_SIZE);
    Xyz offset = {(reach[0][0] - reach[0][1]) / 2, (reach[1][0] - reach[1][1]) / 2, -camera->distance};
    camera->eye = xyz_add(middle, basis_out(&camera->axes, offset));
}

// Along the side of the picture that has room to spare, perspective leaves the subject off centre.
static void camera_center(Camera *camera, const Framing *framing) {
    Extent shown = EXTENT_EMPTY;
    double nearest = INFINITY;
    for (uint32_t i = 0; i < 8 * framing->count; i++) {
        Xyz at = basis_in(&camera->axes, xyz_sub(extent_corner(framing->boxes[i / 8], i % 8), camera->eye));
        shown = extent_with(shown, (Xyz){at.x / at.z, at.y / at.z, 0});
        nearest = lesser(nearest, at.z);
    }
    if (nearest > 0) {
        camera->eye = xyz_along(camera->eye, basis_out(&camera->axes, extent_center(shown)), nearest);
    }
}

bool camera_place(Camera *camera, const CameraSpec *spec, const Drawing *drawing, double aspect,
                  Fault *fault) {
    PhysdBodyId id;
    if (spec->focus && !name_is_glob(spec->focus) &&
        !body_need(drawing->physics, spec->focus, "camera.focus", &id, fault)) {
        return false;
    }
    bool found = !spec->focus;
    FOR_EACH_ITEM(drawing->figures, const Figure, figure) {
        found = found || name_matches(spec->focus, figure->name);
    }
    if (!found) {
        return fault_set(fault, FAULT_NOT_FOUND, "camera.focus", "no body that is drawn matches \"%s\"",
                         spec->focus);
    }
    Framing framing;
    if (!framing_build(&framing, drawing, spec->focus)) {
        framing_free(&framing);
        return fault_no_memory(fault);
    }
    bool aimed = is_given(spec, &spec->target), directed = is_given(spec, &spec->direction);
    Extent all = framing_extent(&framing);
    Xyz middle = aimed ? spec->target : extent_center(all);
    *camera = (Camera){.axes = basis_looking(directed ? spec->direction : USUAL_DIRECTION),
                       .slope = physd_sin(spec->fov / 2) / physd_cos(spec->fov / 2)};
    if (is_given(spec, &spec->position)) {
        Xyz ahead = xyz_sub(middle, spec->position);
        camera->eye = spec->position;
        camera->distance = greater(xyz_length(ahead), aimed ? 0 : extent_diagonal(all) / 2);
        camera->axes = directed || xyz_length(ahead) == 0 ? camera->axes : basis_looking(ahead);
    } else {
        camera_fit(camera, &framing, middle, aimed, aspect);
        for (int pass = 0; pass < 3 && !aimed; pass++) {
            camera_center(camera, &framing);
        }
    }
    framing_free(&framing);
    return true;
}
