// The parts of a body, such as `vehicle`, as scenes, body_add, body_set and bodyState carry them.
#ifndef PROTOCOL_SCENE_PARTS_H
#define PROTOCOL_SCENE_PARTS_H

#include "physd/body.h"
#include "protocol/schema/schema.h"

// In the order in which they are applied.
typedef enum PartSlot {
    SLOT_VEHICLE,
    SLOT_CHARACTER,
    SLOT_DESTRUCTIBLE,
    SLOT_LIQUID,
    SLOT_RIG,
    SLOT_COUNT
} PartSlot;

enum { PART_VIEW_BYTES = 1024 };

typedef struct PartFormat {
    const Type *spec; // what the part's key is read into; in body_set it is a patch
    const Type *view; // its row in bodyState, whose fields lie in what `look` fills

    // Optional: changes the body's own definition before it is added or set, as a character gives itself a
    // capsule. For a new body `physics` is NULL; `typed` tells whether the caller gave `type`.
    bool (*prepare)(const PhysdWorld *physics, PhysdBodyId id, const void *spec, bool typed,
                    PhysdBodyDef *def, Arena *arena, Fault *fault);

    // Adds the part, or merges the spec into it; NULL removes it. A fault's path starts inside the part.
    bool (*apply)(PhysdWorld *physics, PhysdBodyId id, const void *spec, Fault *fault);

    // Optional: into an open array, what applying the spec passed over.
    void (*warn)(JsonWriter *json, const void *spec, const char *body);

    // As a scene has it; nothing for a body without the part.
    void (*write)(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id, bool exact);

    // Fills up to PART_VIEW_BYTES with the numbers that conditions can test. False for a body without the
    // part.
    bool (*look)(const PhysdWorld *physics, PhysdBodyId id, void *view);

    // Optional: whether a change to this body can do without `prepare`, and is a single edit. That spares a
    // control which is sent on every tick the copy of the world that guards several.
    bool (*is_ready)(const PhysdWorld *physics, PhysdBodyId id, const void *spec);
} PartFormat;

typedef struct BodyParts {
    Given given;
    const void *specs[SLOT_COUNT];
} BodyParts;

extern const Type body_parts_type; // used inline

// Members of the Type that stands for a part among a body's fields, beside those of its topic.
bool part_read_spec(Reader *reader, const Field *field, cJSON *json, void *value);
#define PART_POINTER(table) \
    .label = "object", .size = sizeof(void *), .read = part_read_spec, .fields = (table)

bool body_parts_need_preparing(const PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts);
bool body_parts_prepare(const PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts, bool typed,
                        PhysdBodyDef *def, Arena *arena, Fault *fault);
bool body_parts_apply(PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts, Fault *fault);

// Removes those that were given as null, which could refuse the definition that comes with that.
bool body_parts_remove(PhysdWorld *physics, PhysdBodyId id, const BodyParts *parts, Fault *fault);

// Into an open array, once they have been applied.
void body_parts_warn(JsonWriter *json, const BodyParts *parts, const char *body);

// Into an open object.
void body_parts_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact);

// The part whose row in bodyState has this type, or NULL.
const PartFormat *part_of_view(const Type *view);

#endif
