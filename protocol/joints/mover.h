// A body's movers, as its `movers` field gives them.
#ifndef PROTOCOL_JOINTS_MOVER_H
#define PROTOCOL_JOINTS_MOVER_H

#include "physd/mover.h"
#include "protocol/schema/schema.h"

extern const Type mover_type;

// Replaces the body's by a List of mover_type.
bool movers_apply(PhysdWorld *physics, PhysdBodyId id, List specs, Fault *fault);

// As an item of an open array.
void mover_write(JsonWriter *json, const PhysdMover *mover);

// As an array that reads back as the same movers. Unless `always`, nothing for a body with none.
void movers_write(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id, bool always);

#endif
