// Finding bodies by the names that calls give.
#ifndef PROTOCOL_SCENE_LOOKUP_H
#define PROTOCOL_SCENE_LOOKUP_H

#include "physd/body.h"
#include "protocol/schema/schema.h"

// Visits every body in the world's own order.
#define FOR_EACH_BODY(physics, id)                                       \
    for (PhysdBodyId(id) = physd_body_from(physics, 0); (id).generation; \
         (id) = physd_body_from(physics, (id).index + 1))

// The first body at or after `index` whose name matches a glob, or none. NULL matches every name.
PhysdBodyId body_next_match(const PhysdWorld *physics, const char *glob, uint32_t index);
uint32_t bodies_count_matches(const PhysdWorld *physics, const char *glob);

// For an unknown name the fault suggests the nearest, under the path `field`.
bool body_need(const PhysdWorld *physics, const char *name, const char *field, PhysdBodyId *id, Fault *fault);

// Likewise for a list of names. `ids` may be NULL.
bool bodies_need(const PhysdWorld *physics, List names, const char *field, PhysdBodyId *ids, Fault *fault);

#endif
