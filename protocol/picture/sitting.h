// What scene_geometry and scene_capture share: a world held still at one tick while it is drawn.
#ifndef PROTOCOL_PICTURE_SITTING_H
#define PROTOCOL_PICTURE_SITTING_H

#include "protocol/picture/trails.h"

// The arguments that choose what is drawn. They are used inline.
typedef struct Subject {
    Given given;
    const char *match;
    List show; // of Overlay
    uint32_t trail_ticks;
    bool shows[OVERLAY_COUNT];
} Subject;

extern const Type subject_type;

typedef struct Sitting {
    PhysdWorld *physics; // a copy
    Trails trails;
    Drawing drawing;
    Buffer members; // of the result, as JSON
    bool worked;
} Sitting;

// A tool's `run`. It makes the Sitting that is `job->state` and traces the trails in slices. Then `work`
// runs on another thread, and leaves its result in `members`.
CallStatus sitting_run(Job *job, const Subject *subject, bool (*work)(Job *job));

// For `work`. The subject completes the spec.
bool sitting_draw(Job *job, const Subject *subject, DrawingSpec spec);

// Writes the rows of SITTING_RESULT.
void sitting_write(JsonWriter *json, const Sitting *sitting);

// clang-format off
#define SITTING_RESULT \
    {"trail_ticks", &type_u32, "With trails: how far back the history let them reach", .flags = FIELD_OPTIONAL}, \
    {"lines_cut", &type_u32, "Lines left out for the limit, if any", .flags = FIELD_OPTIONAL}
// clang-format on

#endif
