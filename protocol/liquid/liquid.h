// A body's `liquid`, as scenes and tools carry it.
#ifndef PROTOCOL_LIQUID_LIQUID_H
#define PROTOCOL_LIQUID_LIQUID_H

#include "protocol/scene/parts.h"

extern const Type liquid_pointer_type; // among a body's fields, and as a topic
extern const Type liquid_view_type;    // in bodyState
extern const PartFormat liquid_format;

// Adds to a reason for stillness how the body floats or has sunk, if it is in a liquid.
void liquid_explain(Buffer *text, const PhysdWorld *physics, PhysdBodyId id);

#endif
