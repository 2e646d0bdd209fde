// The soft bodies' part of a tick's cost.
#ifndef PROTOCOL_SOFT_COST_H
#define PROTOCOL_SOFT_COST_H

#include "physd/world.h"
#include "protocol/schema/schema.h"

extern const Type soft_cost_type; // used inline

// Into an open object; nothing for a world with no soft body.
void soft_cost_write(JsonWriter *json, const PhysdWorld *physics, const PhysdStepCost *cost);

// The part of a tick's time that its soft bodies took, from 0 to 1.
double soft_cost_share(const PhysdWorld *physics, const PhysdStepCost *cost);

#endif
