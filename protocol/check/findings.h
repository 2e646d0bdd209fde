// The findings of a check, in words and as calls that cure them.
#ifndef PROTOCOL_CHECK_FINDINGS_H
#define PROTOCOL_CHECK_FINDINGS_H

#include "physd/check.h"
#include "physd/geometry.h"
#include "protocol/json/writer.h"

// By PhysdFindingKind and PhysdSeverity. Each list ends with NULL.
extern const char *const finding_kind_names[];
extern const char *const finding_severity_names[];

// Appends what is wrong, with its figures.
void finding_explain(Buffer *text, const PhysdWorld *physics, const PhysdFinding *finding);

// Strings, into an open array: the worst few findings of a quick check, for a scene that has just loaded.
void findings_write_warnings(JsonWriter *json, const PhysdWorld *physics);

// The calls of a fix, as they are gathered.
typedef struct Remedy {
    const PhysdWorld *physics;
    const char *world; // its name
    JsonWriter json;   // into the calls so far
    uint32_t count;
    Buffer *advice; // what they do, in words
} Remedy;

// Opens a call's arguments, for fix_end to close. `id` may be none.
JsonWriter *remedy_call(Remedy *remedy, const char *tool, PhysdBodyId id);
JsonWriter *remedy_joint_call(Remedy *remedy, PhysdJointId id);

// Opens and closes the object that holds the settings of one of a joint's axes.
void remedy_begin_axis(JsonWriter *json, PhysdJointType type, uint32_t axis);
void remedy_end_axis(JsonWriter *json);

// The fields of a hull or mesh, whole, so that the call builds it off the world's thread.
void remedy_write_mesh(JsonWriter *json, const PhysdGeometrySource *source, double divisor, PhysdFit fit);

// Scales the finding's members about the origin, with their joints; or with none, its body, put at `top`.
void remedy_rescale(Remedy *remedy, const PhysdFinding *finding);

// Writes "advice" and "fix". Running out of memory fails the buffer.
void finding_write_fix(JsonWriter *json, PhysdCheck *check, const PhysdWorld *physics, const char *world,
                       const PhysdFinding *finding);

#endif
