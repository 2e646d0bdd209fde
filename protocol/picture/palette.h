// What each thing in a drawing takes part in, and the colour that tells so.
#ifndef PROTOCOL_PICTURE_PALETTE_H
#define PROTOCOL_PICTURE_PALETTE_H

#include "protocol/picture/space.h"

typedef enum Role {
    ROLE_STATIC,
    ROLE_DYNAMIC,
    ROLE_KINEMATIC,
    ROLE_TRIGGER,
    ROLE_GHOST,
    ROLE_DISABLED,
    ROLE_SOFT,
    ROLE_CHARACTER,
    ROLE_LIQUID,
    ROLE_WHEEL,
    ROLE_BONE,
    ROLE_CLOTH,
    ROLE_FLESH,
    ROLE_CONTACT,
    ROLE_NORMAL,
    ROLE_JOINT,
    ROLE_BROKEN_JOINT,
    ROLE_RAY,
    ROLE_SUSPENSION,
    ROLE_ELEMENT,
    ROLE_PIN,
    ROLE_ATTACHMENT,
    ROLE_TRAIL,
    ROLE_COUNT,
} Role;

extern const char *const role_names[];

// Red, green and blue as x, y and z, from 0 to 1, as a screen shows them.
typedef struct Paint {
    Xyz color;
    double opacity;
} Paint;

#define COLOR_WHITE ((Xyz){1, 1, 1})
#define COLOR_GREEN ((Xyz){0.25, 0.95, 0.4})
#define COLOR_RED ((Xyz){1, 0.2, 0.18})
#define COLOR_LAVA ((Xyz){1, 0.3, 0.08})

Paint role_paint(Role role);

// Lighter or darker by a number, so that neighbours in a family differ.
Paint role_paint_varied(Role role, uint32_t number);

// Blue at 0, yellow at a half, red from 1.
Xyz load_color(double load);

#endif
