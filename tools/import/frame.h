// Rigid frames and inertia tensors, in doubles.
#ifndef TOOLS_IMPORT_FRAME_H
#define TOOLS_IMPORT_FRAME_H

#include "protocol/json/writer.h"

typedef struct Frame {
    double position[3];
    double rotation[4]; // x, y, z, w
} Frame;

#define FRAME_IDENTITY ((Frame){.rotation = {0, 0, 0, 1}})
#define QUARTER_TURN 1.5707963267948966

// A turn about a unit axis.
Frame frame_turn(const double axis[3], double angle);

// Roll about X, then pitch about Y, then yaw about Z, all fixed axes.
Frame frame_from_angles(const double position[3], const double angles[3]);

// Where `local`, given in `frame`, is outside it.
Frame frame_compose(Frame frame, Frame local);

// Where `other` is, as `frame` sees it.
Frame frame_relative(Frame frame, Frame other);

void frame_write(JsonWriter *json, const char *position_key, const char *rotation_key, Frame frame);

typedef struct Tensor {
    double at[3][3];
} Tensor;

// Adds a mass with this tensor at this frame, as the origin feels it.
void tensor_add(Tensor *sum, const Tensor *own, double mass, Frame frame);

// Positive definite, by a margin that rounding to floats will not undo.
bool tensor_is_sound(const Tensor *tensor);

#endif
