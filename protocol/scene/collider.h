// A collider: a shape with its place on a body, its material and its filters.
#ifndef PROTOCOL_SCENE_COLLIDER_H
#define PROTOCOL_SCENE_COLLIDER_H

#include "protocol/scene/material.h"
#include "protocol/scene/shape.h"

typedef struct ColliderSpec {
    Given given;
    PhysdCollider collider;
    float friction;
    MaterialSpec material;
    ShapeSpec shape;
} ColliderSpec;

extern const Type collider_type;      // a ColliderSpec
extern const Type collider_list_type; // a List of PhysdCollider

// Makes `collider` from the spec or, with `existing`, changes it.
bool collider_apply(const ColliderSpec *spec, bool existing, PhysdCollider *collider, Fault *fault);

// Whether it has no name and sits at its body's origin, so that its fields can stand among the body's.
bool collider_is_plain(const PhysdCollider *collider);

// Into an open object: what a scene file needs in order to give the same collider.
void collider_write(JsonWriter *json, const PhysdCollider *collider);
void collider_write_traits(JsonWriter *json, const PhysdCollider *collider); // all but the shape

// As an object of collider_state_type, with the values that the solver uses.
void collider_write_state(JsonWriter *json, const PhysdCollider *collider);
extern const Type collider_state_type;

#endif
