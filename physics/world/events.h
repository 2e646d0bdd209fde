// Events gather during a tick or an edit, and reach the listener in a fixed order when it is done.
#ifndef PHYSICS_WORLD_EVENTS_H
#define PHYSICS_WORLD_EVENTS_H

#include "physics/world/world.h"

// `b` may be NONE. Returns the event, for its details, or NULL when nobody is listening.
PhysdEvent *event_raise(PhysdWorld *world, PhysdEventType type, uint32_t a, uint32_t b);

// Likewise, about a joint. Such events are ordered by a, then by the joint.
PhysdEvent *event_raise_for_joint(PhysdWorld *world, PhysdEventType type, uint32_t joint, uint32_t a,
                                  uint32_t b);

// Adds them to the event that has just been raised.
void event_name_fragments(PhysdWorld *world, const PhysdBodyId fragments[2]);

void events_deliver(PhysdWorld *world);

#endif
