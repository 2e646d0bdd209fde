// A grid of variants: the same actions with some of their fields swept over values.
#ifndef PROTOCOL_TOOLS_VARY_H
#define PROTOCOL_TOOLS_VARY_H

#include "protocol/schema/schema.h"

enum { VARY_MAX_VARIANTS = 1024, VARY_MAX_AXES = 16 };

// A List of these is a grid, in which the last axis changes fastest.
extern const Type vary_axis_type;

// A double, since a grid that is refused can have more points than any integer holds.
double vary_count(List axes);

// A copy of the actions with the values of one point put in. It lasts as long as the reader's arena.
cJSON *vary_actions(Reader *reader, List axes, uint32_t variant, const cJSON *actions);

// The values of one point, as an array in the order of the axes.
void vary_write_values(JsonWriter *json, const char *key, List axes, uint32_t variant);

#endif
