// One number read from a world: a field of a body, or a distance.
#ifndef PROTOCOL_OBSERVE_MEASURE_H
#define PROTOCOL_OBSERVE_MEASURE_H

#include "physd/base.h"
#include "protocol/scene/parts.h"

// A number inside a BodyView.
typedef struct Reading {
    const Type *type; // type_float, type_double, type_u32 or type_bool
    size_t offset;
    const char *path;
    const PartFormat *part; // if it lies in the view of a part instead
} Reading;

// A body's origin, or a fixed point.
typedef struct Place {
    const char *body;
    PhysdPoint point;
} Place;

typedef struct Measure {
    Given given;
    const char *body;
    Reading field;
    List distance; // of two Places
} Measure;

// Used inline.
extern const Type measure_type;

// Refuses anything but `body` with `field`, or `distance`.
bool measure_check(const Measure *measure, Fault *fault);

bool measure_check_names(const Measure *measure, const PhysdWorld *physics, Fault *fault);

// NaN while a body that it names does not exist, or lacks the part that is measured.
double measure_read(const Measure *measure, const PhysdWorld *physics);

#endif
