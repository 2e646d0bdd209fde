// A body's centre of mass and inertia tensor, where it gives its own.
#ifndef PROTOCOL_SCENE_WEIGHING_H
#define PROTOCOL_SCENE_WEIGHING_H

#include "protocol/schema/schema.h"

extern const Type center_type; // a PhysdCenter
extern const Type tensor_type; // a PhysdInertia

#endif
