// Follows a world, and tells which bodies have moved, come or gone since it last told. Between edits its
// cost follows the awake bodies.
#ifndef PROTOCOL_OBSERVE_TRACKER_H
#define PROTOCOL_OBSERVE_TRACKER_H

#include "physd/body.h"
#include "protocol/json/writer.h"

typedef struct BodyMotion {
    PhysdPoint position;
    PhysdQuat rotation;
    PhysdVec3 velocity, angular_velocity;
    bool sleeping;
} BodyMotion;

static inline bool vectors_are_equal(PhysdVec3 a, PhysdVec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

typedef struct TrackedBody {
    BodyMotion motion;
    char name[];
} TrackedBody;

// A zeroed one follows every body, and has told of none yet.
typedef struct Tracker {
    const char *match; // a glob on names, or NULL
    bool movers_only;  // passes over what is neither dynamic nor kinematic

    // What the last update found. A name that went to another body is in both.
    Buffer removed; // names, each with its terminator
    Buffer changed; // of const TrackedBody *

    Buffer slots;    // by body index
    Buffer suspects; // indices of the bodies that may have changed
    uint32_t known;  // bodies in the world
    uint32_t tracked;
    size_t tracked_bytes;
    bool current; // nothing but ticks has happened since the last update
} Tracker;

// Frees its memory, after which the next update tells of every body again.
void tracker_forget(Tracker *tracker);

// One of these must follow each change to the world.
void tracker_note_tick(Tracker *tracker, const PhysdWorld *physics);
void tracker_note_edit(Tracker *tracker);

// Fills `removed` and `changed`. When memory runs out it forgets everything, and returns false.
bool tracker_update(Tracker *tracker, const PhysdWorld *physics);

size_t tracker_bytes(const Tracker *tracker);

// For reading the findings.
size_t tracker_changed_count(const Tracker *tracker);
const TrackedBody *tracker_changed(const Tracker *tracker, size_t position);

// The removed name after `name`, the first for NULL, or NULL after the last.
const char *tracker_next_removed(const Tracker *tracker, const char *name);

// Into an open object, as `removed`.
void tracker_write_removed(JsonWriter *json, const Tracker *tracker);

#endif
