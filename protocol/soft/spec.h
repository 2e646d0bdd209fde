// The `soft` of a body, as a scene, body_add and body_set give it, and as scene_save writes it.
#ifndef PROTOCOL_SOFT_SPEC_H
#define PROTOCOL_SOFT_SPEC_H

#include "physd/soft_surface.h"
#include "protocol/scene/collider.h"

typedef struct SoftSpec {
    Given given;
    PhysdSoftDef def;
    List pins, attachments; // of HoldSpec
} SoftSpec;

extern const Type soft_type;         // a SoftSpec
extern const Type soft_pointer_type; // a pointer to one

// Makes a new body soft, and its one collider from the body's inline fields. `listed`: it gave `colliders`.
bool soft_spec_make(const SoftSpec *spec, const ColliderSpec *fields, bool listed, PhysdBodyDef *def,
                    PhysdCollider *collider, Fault *fault);

// What a changed definition points to.
typedef struct SoftChange {
    PhysdSoftDef def;
    PhysdCollider collider;
} SoftChange;

// Changes `def`, whose other fields have been changed already. `patch` is NULL if it was null, or not
// `given`.
bool soft_spec_change(bool given, const SoftSpec *patch, const ColliderSpec *fields, PhysdBodyDef *def,
                      SoftChange *change, Fault *fault);

// `spec` may be NULL.
bool soft_spec_has_holds(const SoftSpec *spec);

// Replaces the body's pins and its attachments, each if the spec lists them.
bool soft_spec_hold(PhysdWorld *physics, PhysdBodyId id, const SoftSpec *spec, Fault *fault);

// Into a body's open object: `soft`, and the collider's fields.
void soft_spec_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact);

#endif
