// All that can be read of a body, as one table: for bodyState, body_list, traces and conditions.
#ifndef PROTOCOL_OBSERVE_BODY_VIEW_H
#define PROTOCOL_OBSERVE_BODY_VIEW_H

#include "physd/soft.h"
#include "protocol/schema/schema.h"

enum { BODY_VIEW_COLLIDERS = 32 }; // how many a view lists unless it is told otherwise

// What a field gets if it has to ask the world for more.
typedef struct BodySource {
    const PhysdWorld *physics;
    PhysdBodyId id;
    uint32_t first_collider, collider_limit;
    const PhysdRegion *particles; // those of a soft body to list, or NULL
} BodySource;

typedef struct BodyView {
    BodySource source;
    PhysdBodyDef def;
    PhysdBodyState state;
    float speed, spin, submerged;
    uint32_t joint_count;
    PhysdSoftState soft; // all zero for a rigid body
} BodyView;

extern const Field body_view_fields[];
extern const Type body_field_type; // reads a field's name as a `const Field *` of that table

BodyView body_view(const PhysdWorld *physics, PhysdBodyId id);

// Into an open object: the listed fields, of body_field_type, each once. Never the name.
void body_view_write(JsonWriter *json, const BodyView *view, List fields);

// A handle as text, such as "3v1".
void body_write_entity(JsonWriter *json, const char *key, PhysdBodyId id);

#endif
