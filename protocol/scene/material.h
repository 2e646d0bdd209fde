// A collider's material: a preset's name, or a preset with overrides.
#ifndef PROTOCOL_SCENE_MATERIAL_H
#define PROTOCOL_SCENE_MATERIAL_H

#include "physd/material.h"
#include "protocol/schema/schema.h"

#define MATERIAL_MAX_FRICTION 1e6

typedef struct MaterialSpec {
    Given given;
    PhysdMaterial material;
    float friction;
    bool merges; // an object with no base, which changes the material that is there
} MaterialSpec;

extern const Type material_type;

void material_apply(const MaterialSpec *spec, PhysdMaterial *material);

// Writes nothing for no material.
void material_write(JsonWriter *json, const char *key, const PhysdMaterial *material);

// NULL for no material.
const char *material_name(const PhysdMaterial *material);

// The index of a preset or alias. The fault suggests the nearest.
bool material_need(const char *name, uint32_t *index, Fault *fault);

#endif
