// A shape and its geometry, as colliders and queries give them.
#ifndef PROTOCOL_SCENE_SHAPE_H
#define PROTOCOL_SCENE_SHAPE_H

#include "physd/collider.h"
#include "protocol/schema/schema.h"

typedef struct ShapeSpec {
    Given given;
    PhysdShape shape;
} ShapeSpec;

// Used inline.
extern const Type shape_type;

// Makes `shape` from the spec or, with `existing`, changes it. Geometry stays the spec's or the old shape's.
bool shape_apply(const ShapeSpec *spec, bool existing, PhysdShape *shape, Fault *fault);

// Into an open object. With `whole`, all that is needed to read it back; else large data is only counted.
void shape_write(JsonWriter *json, const PhysdShape *shape, bool whole);

#endif
