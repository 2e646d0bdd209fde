// The topic `rigs` of a stream: the poses that have changed.
#ifndef PROTOCOL_STREAM_RIGS_H
#define PROTOCOL_STREAM_RIGS_H

#include "protocol/stream/stream.h"

// Refuses more vertices than a frame may hold.
bool rigs_check(const PhysdWorld *physics, const StreamSpec *spec, Fault *fault);

// `told` is what the client was last sent, which this replaces. Empty, it has every rig sent.
void rigs_write_changed(JsonWriter *json, const PhysdWorld *physics, const StreamSpec *spec, Buffer *told);

#endif
