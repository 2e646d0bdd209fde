// Regions of a soft body, and the pins and attachments that hold them.
#ifndef PROTOCOL_SOFT_REGION_H
#define PROTOCOL_SOFT_REGION_H

#include "physd/soft_surface.h"
#include "protocol/schema/schema.h"

// The calls that a soft example needs first.
#define JELLY_SETUP                                                                                  \
    "[{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"jelly\",\"position\":[0,0.5,6]," \
    "\"soft\":{\"resolution\":3}}]}}]"

// Refuses a rigid body under the path `field`.
bool soft_need(const PhysdWorld *physics, PhysdBodyId id, const char *field, Fault *fault);

extern const Type region_type;         // a PhysdRegion
extern const Type region_pointer_type; // a pointer to one

// Lists a region's particles in the arena. A rigid body and an empty region are refused under `field`.
bool region_select(const PhysdWorld *physics, PhysdBodyId id, const PhysdRegion *region, const char *field,
                   Arena *arena, PhysdParticleList *list, Fault *fault);

void particles_write(JsonWriter *json, const char *key, PhysdParticleList list);
void region_write(JsonWriter *json, const char *key, const PhysdRegion *region);

// A region that selects just these particles now: `given`, which may be NULL, or a box around them, if either
// does and they need not be `numbered`.
void region_write_selecting(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                            PhysdParticleList list, const PhysdRegion *given, bool numbered);

// A region, true for the whole body, or false for none.
typedef struct RegionChoice {
    bool wanted;
    PhysdRegion region;
} RegionChoice;

extern const Type region_choice_type;

typedef struct HoldSpec {
    Given given;
    const char *name;   // of a pin
    const char *anchor; // an attachment's rigid body
    PhysdRegion region;
    PhysdPoint target;
    List anchors; // of PhysdVec3
} HoldSpec;

extern const Type pin_type, attachment_type; // a HoldSpec

bool hold_add(PhysdWorld *physics, PhysdBodyId id, const HoldSpec *spec, Fault *fault);

// The pin with this name or the attachments to the body with this name; with NULL, all of that kind.
bool holds_release(PhysdWorld *physics, PhysdBodyId id, bool pins, const char *name, uint32_t *released,
                   Fault *fault);

// Into an open object: the pin's name and target, or the attachment's body.
void hold_write_ends(JsonWriter *json, const PhysdWorld *physics, const PhysdSoftHold *hold);

// As an object that reads back as the same hold.
void hold_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, uint32_t hold, bool numbered);

static inline bool hold_is_pin(const PhysdSoftHold *hold) {
    return hold->body.generation == 0;
}

#endif
