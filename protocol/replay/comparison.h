// Holds the motion that a recording expects beside the motion of its replay, body by body.
#ifndef PROTOCOL_REPLAY_COMPARISON_H
#define PROTOCOL_REPLAY_COMPARISON_H

#include "protocol/replay/recording.h"

// Set the first two, and zero the rest.
typedef struct Comparison {
    bool tolerant;    // only poses count, and only beyond the tolerance
    double tolerance; // m

    double deviation; // the largest so far, m
    void *pairs;      // a tsearch tree, by name
    Buffer touched;   // the pairs that either side has changed in this frame
    uint32_t differing;
    const struct Pair *worst;
} Comparison;

void comparison_free(Comparison *comparison);

// Takes in what each side changed, and counts in `differing` the bodies that now disagree. False when memory
// runs out.
bool comparison_update(Comparison *comparison, const RecordedLine *expected, const Tracker *actual,
                       const PhysdWorld *physics);

// Into an open object, for the body that disagrees most: body, field, expected, actual, distance, bodies.
void comparison_write(JsonWriter *json, const Comparison *comparison);

#endif
