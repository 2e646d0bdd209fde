// Reading a query's shape and pose.
#include "protocol/query/probe.h"

#include "protocol/query/filter.h"

static const Field probe_fields[] = {
    {"shape", &shape_type, AT(ProbeSpec, shape), .flags = FIELD_INLINE},
    {"position", &type_point, "Of the shape", "m", AT(ProbeSpec, probe.position), WITHIN_WORLD},
    {"rotation", &type_quat, "Of the shape", AT(ProbeSpec, probe.rotation)},
    {0},
};

static void probe_defaults(void *record) {
    ((ProbeSpec *)record)->probe.rotation.w = 1.0f;
}

static bool probe_finish(Reader *reader, void *record) {
    ProbeSpec *spec = record;
    return shape_apply(&spec->shape, false, &spec->probe.shape, reader->fault);
}

const Type probe_type = {RECORD(ProbeSpec, probe_fields), .defaults = probe_defaults, .finish = probe_finish};

bool probe_fault(Fault *fault, PhysdError error) {
    error.collider = -1; // its fields are not in a list of colliders
    return fault_from_physics(fault, &error);
}
