// The fields that place a shape for a query.
#ifndef PROTOCOL_QUERY_PROBE_H
#define PROTOCOL_QUERY_PROBE_H

#include "physd/query.h"
#include "protocol/scene/shape.h"

typedef struct ProbeSpec {
    Given given;
    PhysdProbe probe;
    ShapeSpec shape;
} ProbeSpec;

// Used inline, and required. Once it is read, `probe` is whole.
extern const Type probe_type;

// For an error of a query that took the probe.
bool probe_fault(Fault *fault, PhysdError error);

#endif
