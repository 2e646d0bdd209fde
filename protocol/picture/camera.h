// Choosing what a picture is of, and where to stand to see it.
#ifndef PROTOCOL_PICTURE_CAMERA_H
#define PROTOCOL_PICTURE_CAMERA_H

#include "protocol/picture/drawing.h"
#include "protocol/schema/schema.h"

typedef struct CameraSpec {
    Given given;
    const char *focus;
    Xyz position, target, direction;
    double fov;
} CameraSpec;

extern const Type camera_type;

typedef struct Camera {
    Xyz eye;
    Basis axes;      // right, up and ahead
    double slope;    // of the top of the view: tan(fov / 2)
    double distance; // to what it looks at, which scales the grid, the shadows and the haze
} Camera;

// The box around what matters: the bodies that can move, and what is fixed near them and of their scale.
// False when memory runs out.
bool drawing_focus(const Drawing *drawing, Extent *focus);

// `aspect` is the width over the height.
bool camera_place(Camera *camera, const CameraSpec *spec, const Drawing *drawing, double aspect,
                  Fault *fault);

#endif
