// A shape and its geometry, as colliders and queries give them.
#ifndef PROTOCOL_SCENE_SHAPE_H
#define PROTOCOL_SCENE_SHAPE_H

#include "protocol/import/mesh_file.h"
#include "protocol/scene/shape_data.h"

// A change to part of a mesh needs the rest from the world, so it is built on the world's thread. This many
// triangles take milliseconds, or usually under a second to decompose.
enum { SHAPE_MAX_PATCHED_TRIANGLES = 20000 };

// The fields of every kind of shape.
typedef struct ShapeSpec {
    Given given;
    PhysdShapeKind kind;
    ShapeSize size;
    float radius, height;
    List points, vertices, triangles;
    PhysdFit fit;
    uint32_t rows, cols;
    Heights heights;
    MeshFile file;

    PhysdGeometry *geometry; // built while reading, if the fields alone define it
    Arena *arena;            // the reader's: it holds the geometry
    PhysdGeometryLibrary *library;
} ShapeSpec;

// Used inline.
extern const Type shape_type;

extern const Type fit_type; // a PhysdFit

// Makes `shape` from the spec or, with `existing`, changes it. Geometry stays the spec's or the old shape's.
bool shape_apply(const ShapeSpec *spec, bool existing, PhysdShape *shape, Fault *fault);

// Into an open object. With `whole`, all that is needed to read it back; else large data is only counted.
void shape_write(JsonWriter *json, const PhysdShape *shape, bool whole);

#endif
