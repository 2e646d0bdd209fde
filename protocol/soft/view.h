// What tools report of a soft body.
#ifndef PROTOCOL_SOFT_VIEW_H
#define PROTOCOL_SOFT_VIEW_H

#include "physd/soft_surface.h"
#include "protocol/schema/schema.h"

extern const Type soft_view_type; // a field of a BodyView
extern const Type soft_spot_type;

// These write nothing for a rigid body.
void soft_write_touching(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                         PhysdBodyId other);
void soft_write_positions(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id);
void soft_write_spot(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                     PhysdPoint point);

#endif
