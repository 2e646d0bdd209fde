// The colours of roles.
#include "protocol/picture/palette.h"

// Multiples of the golden ratio spread evenly, and no two in a row are close.
#define GOLDEN_SHARE 0.6180339887498949

// The darkest of a family has this share of its colour, and the lightest this share of white.
#define DARKEST 0.82
#define DARKEST_STATIC 0.68
#define LIGHTEST 0.3

// The first body is often the floor, so no other comes this near its lightness.
#define FLOOR_GAP 0.22

const char *const role_names[] = {
    "static",       "dynamic", "kinematic",  "trigger", "ghost", "disabled",   "soft",   "character",
    "liquid",       "wheel",   "bone",       "cloth",   "flesh", "contact",    "normal", "joint",
    "broken_joint", "ray",     "suspension", "element", "pin",   "attachment", "trail",  NULL};

static const Paint paints[ROLE_COUNT] = {
    [ROLE_STATIC] = {{0.24, 0.39, 0.66}, 1},    [ROLE_DYNAMIC] = {{1, 0.55, 0.16}, 1},
    [ROLE_KINEMATIC] = {{0.28, 0.76, 0.36}, 1}, [ROLE_TRIGGER] = {{1, 0.2, 0.9}, 0.45},
    [ROLE_GHOST] = {{0.9, 0.9, 1}, 0.22},       [ROLE_DISABLED] = {{0.55, 0.55, 0.55}, 0.4},
    [ROLE_SOFT] = {{1, 0.8, 0.25}, 1},          [ROLE_CHARACTER] = {{0.3, 0.88, 0.58}, 1},
    [ROLE_LIQUID] = {{0.15, 0.75, 0.9}, 0.42},  [ROLE_WHEEL] = {{0.24, 0.24, 0.27}, 1},
    [ROLE_BONE] = {{0.93, 0.89, 0.8}, 1},       [ROLE_CLOTH] = {{0.62, 0.45, 0.95}, 1},
    [ROLE_FLESH] = {{0.98, 0.58, 0.56}, 1},     [ROLE_CONTACT] = {{1, 0.22, 0.12}, 1},
    [ROLE_NORMAL] = {{0.2, 0.95, 1}, 1},        [ROLE_JOINT] = {{1, 0.96, 0.45}, 1},
    [ROLE_BROKEN_JOINT] = {{1, 0.2, 0.18}, 1},  [ROLE_PIN] = {{0.25, 0.95, 0.4}, 1},
    [ROLE_ATTACHMENT] = {{1, 0.2, 0.9}, 1},     [ROLE_TRAIL] = {{1, 0.93, 0.8}, 1},
};

Paint role_paint(Role role) {
    return paints[role];
}

Paint role_paint_varied(Role role, uint32_t number) {
    Paint paint = paints[role];
    double turns = number * GOLDEN_SHARE;
    double lightness = number == 0 ? 0 : FLOOR_GAP + (1 - FLOOR_GAP) * (turns - floor(turns));
    Xyz darkest = xyz_scale(paint.color, role == ROLE_STATIC ? DARKEST_STATIC : DARKEST);
    paint.color = xyz_mix(darkest, xyz_mix(paint.color, COLOR_WHITE, LIGHTEST), lightness);
    return paint;
}

Xyz load_color(double load) {
    const Xyz blue = {0.2, 0.5, 1}, yellow = {1, 0.92, 0.2};
    double twice = 2 * within(load, 0, 1);
    return twice < 1 ? xyz_mix(blue, yellow, twice) : xyz_mix(yellow, COLOR_RED, twice - 1);
}
