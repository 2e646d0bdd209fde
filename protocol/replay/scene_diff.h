// What differs between two worlds, in the words of the scene format.
#ifndef PROTOCOL_REPLAY_SCENE_DIFF_H
#define PROTOCOL_REPLAY_SCENE_DIFF_H

#include "protocol/json/writer.h"
#include "protocol/world/image.h"

// Into an open object: `scene_differences`, the first few as {path, recorded, given}, and
// `scene_difference_count`. A side that leaves a value out has no member for it.
bool scene_diff_write(JsonWriter *json, PhysdWorld *recorded, PhysdWorld *given, Fault *fault);

#endif
