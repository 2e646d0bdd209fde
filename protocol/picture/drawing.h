// A world as triangles and lines: what scene_geometry lists and scene_capture renders.
#ifndef PROTOCOL_PICTURE_DRAWING_H
#define PROTOCOL_PICTURE_DRAWING_H

#include "physd/body.h"
#include "protocol/picture/mesh.h"
#include "protocol/picture/palette.h"

// What may be drawn over the colliders.
typedef enum Overlay {
    OVERLAY_CONTACTS,
    OVERLAY_JOINTS,
    OVERLAY_WHEELS,
    OVERLAY_LOAD,
    OVERLAY_BONES,
    OVERLAY_TRAILS,
    OVERLAY_NAMES,
    OVERLAY_COUNT,
} Overlay;

// One body.
typedef struct Figure {
    PhysdBodyId id;
    const char *name;
    Placement placement;
    Extent extent; // in the world
    uint32_t first_piece, piece_count;
    bool fixed;   // it is static
    bool deforms; // a tick can change its pieces, and not only its placement
} Figure;

typedef struct Piece {
    const Mesh *mesh;
    Placement placement; // local to its figure
    Xyz scale;
    Paint paint;
    Role role;
    uint32_t figure;
    bool simplified;
} Piece;

// With equal ends it is a dot.
typedef struct Stroke {
    Xyz from, to;
    Paint paint;
    float width;   // pixels
    float through; // the share of its opacity that it keeps behind a surface
    Role role;
    uint32_t figure;
} Stroke;

typedef struct DrawingSpec {
    const char *match;
    bool shows[OVERLAY_COUNT];
    bool deforming_only; // other figures get their strokes, but no pieces
    bool pages;          // it ends at max_triangles, where otherwise further shapes turn into boxes
    uint32_t cursor;     // the index of the first body
    uint32_t max_figures, max_triangles, max_strokes;
} DrawingSpec;

// Names and geometry are those of `physics`, which must outlast it.
typedef struct Drawing {
    const PhysdWorld *physics;
    DrawingSpec spec;
    MeshStore meshes;
    Buffer figures, pieces, strokes;
    PhysdBodyId next; // the first body that a limit left out, or none
    uint32_t strokes_cut;
    bool failed; // for want of memory
} Drawing;

#define COUNT_OF(buffer, Item) ((uint32_t)((buffer).size / sizeof(Item)))
#define ITEMS_OF(buffer, Item) ((Item *)(buffer).data)
#define FOR_EACH_ITEM(buffer, Item, item)     \
    for (Item *item = ITEMS_OF(buffer, Item); \
         item && item < ITEMS_OF(buffer, Item) + COUNT_OF(buffer, Item); item++)

struct Trails;

// It may run on any thread. False when memory runs out; either way, free it.
bool drawing_build(Drawing *drawing, const PhysdWorld *physics, const DrawingSpec *spec,
                   const struct Trails *trails);
void drawing_free(Drawing *drawing);

// For the files that draw parts. Each adds to the figure being drawn, which is the last.

Figure *drawing_figure(const Drawing *drawing);

// `placement` is local to the figure.
void drawing_add_piece(Drawing *drawing, Model model, Placement placement, Role role, Paint paint);

// The source's points are in the world, and are overwritten.
void drawing_add_surface(Drawing *drawing, const MeshSource *source, Role role, Paint paint);

void drawing_add_stroke(Drawing *drawing, Stroke stroke);

// In the colour of their role, and faintly seen through what hides them.
void drawing_add_line(Drawing *drawing, Role role, Xyz from, Xyz to);
void drawing_add_dot(Drawing *drawing, Role role, Xyz at);

// rigs.c, for a body that has one.
void rig_draw(Drawing *drawing, PhysdBodyId id);

// overlays.c: all but bones, trails and names.
void overlays_draw(Drawing *drawing, PhysdBodyId id);

#endif
