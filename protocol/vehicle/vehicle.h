// A body's `vehicle`: as it is given and saved, as it is read, and as whyStill explains it.
#ifndef PROTOCOL_VEHICLE_VEHICLE_H
#define PROTOCOL_VEHICLE_VEHICLE_H

#include "physd/vehicle.h"
#include "protocol/scene/parts.h"
#include "protocol/world/world.h"

extern const PartFormat vehicle_format;
extern const Type vehicle_type, vehicle_pointer_type, wheel_type, vehicle_view_type;

// Into an open object. With `whole`, all that is set; else what differs from the defaults.
void vehicle_write_settings(JsonWriter *json, const PhysdVehicleDef *def, bool whole);
void wheel_write_settings(JsonWriter *json, const PhysdWheel *wheel, bool whole);

// As PartFormat's `look`.
bool vehicle_look(const PhysdWorld *physics, PhysdBodyId id, void *view);

// Appends what keeps it from driving; nothing for a body that is no vehicle.
void vehicle_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id);

// Writes the "fix" for that. False if there is none.
bool vehicle_write_fix(JsonWriter *json, const World *world, PhysdBodyId id);

#endif
