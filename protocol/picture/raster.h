// Scan conversion: pieces become runs of samples, as seen through a lens.
#ifndef PROTOCOL_PICTURE_RASTER_H
#define PROTOCOL_PICTURE_RASTER_H

#include "protocol/picture/drawing.h"

typedef struct Lens {
    Xyz eye;
    Basis axes;
    int width, height; // in samples
    double zoom;       // samples to a metre; in perspective, at a depth of one metre
    double near;       // the least depth that is seen in perspective; 0 for a parallel view
} Lens;

// Samples from `first` up to `end` of one row. Nearness is 1 / depth in perspective and otherwise -depth, so
// it is linear along a row. The normal faces the eye, is along world axes, and has any length.
typedef struct Run {
    int row, first, end;
    double nearness, nearness_step;
    Xyz normal, normal_step;
    bool back; // of a triangle that is seen from behind
} Run;

typedef void RunPainter(void *context, const Run *run);

typedef struct RasterVertex {
    Xyz seen;  // along the lens's axes
    Xyz shown; // column, row and nearness
    Xyz normal;
} RasterVertex;

typedef struct Raster {
    Lens lens;
    RunPainter *paint;
    void *context;
    RasterVertex *vertices; // room for those of any mesh
    const Mesh *speck;      // a unit box, which stands in for a piece too small to have a shape
    uint64_t effort;        // in samples painted, or as much other work
} Raster;

// Column, row and nearness of a point that is given along the lens's axes.
Xyz lens_show(const Lens *lens, Xyz seen);

// With `backs`, it also paints the far side of a solid.
void raster_piece(Raster *raster, const Figure *figure, const Piece *piece, bool backs);

#endif
