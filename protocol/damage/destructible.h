// A body's `destructible`, as scenes and tools carry it.
#ifndef PROTOCOL_DAMAGE_DESTRUCTIBLE_H
#define PROTOCOL_DAMAGE_DESTRUCTIBLE_H

#include "protocol/scene/parts.h"

extern const Type destructible_pointer_type; // among a body's fields, and as a topic
extern const Type destructible_view_type;    // in bodyState
extern const PartFormat destructible_format;

bool destructible_is_broken(const PhysdWorld *physics, PhysdBodyId id);

// Adds to the reason why a broken part is still what became of it.
void destructible_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id);

#endif
