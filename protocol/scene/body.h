// A body, as a scene, body_add and body_set give it, and as scene_save writes it.
#ifndef PROTOCOL_SCENE_BODY_H
#define PROTOCOL_SCENE_BODY_H

#include "physd/body.h"
#include "protocol/scene/parts.h"
#include "protocol/soft/spec.h"

// The fields of a body that can be applied only once it and the bodies that it names exist.
typedef struct BodyLinks {
    Given given;
    List ignore;          // of names
    List movers;          // of mover_type
    const SoftSpec *soft; // if it lists pins or attachments
    BodyParts parts;
} BodyLinks;

extern const Type body_links_type;

// For a body that is new, `adding` keeps the links that other new bodies have made to it.
bool body_links_apply(PhysdWorld *physics, PhysdBodyId id, const BodyLinks *links, bool adding, Fault *fault);

// Into an open object; nothing for a body that has none.
void body_links_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact);

// The names of the bodies that it passes through.
void body_write_ignored(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id);

typedef struct BodySpec {
    Given given;
    PhysdBodyDef def;
    bool anchored;
    List colliders; // of PhysdCollider
    const SoftSpec *soft;
    BodyLinks links;
    ColliderSpec collider;
} BodySpec;

extern const Type body_type;      // a BodySpec
extern const Type body_kind_type; // a PhysdBodyType

// Whether it was given anything but links.
bool body_spec_defines(const BodySpec *spec);

// Changes `def` by the body's own fields. Inline collider fields and links are left to the caller.
void body_apply(const BodySpec *spec, PhysdBodyDef *def);

// Whether it was given `sleeping: true`.
bool body_spec_sleeps(const BodySpec *spec);

// Refuses a `sleeping` that a body of this type could not obey, or that would drop a velocity given with it.
bool body_check_sleep(const BodySpec *spec, PhysdBodyType type, Fault *fault);

// Any change or new link wakes a body, so one that was told to sleep is put back last.
bool body_keep_asleep(PhysdWorld *physics, PhysdBodyId id, Fault *fault);

typedef struct NewBodies {
    PhysdBodyDef *defs;
    const BodyLinks **links; // NULL for a body with none
    bool *listed;            // whether its colliders came as a list, for the path of a fault
    uint32_t count;
    bool linked; // some body has links, so adding them takes more than one change
} NewBodies;

extern const Type new_bodies_type;

// Fills `ids`, which has room for all. A fault's path starts with the body's index.
bool new_bodies_add(PhysdWorld *physics, const NewBodies *bodies, PhysdBodyId *ids, Fault *fault);

// Into an open array, once they have been added: what their parts passed over.
void new_bodies_warn(JsonWriter *json, const NewBodies *bodies);

// As an object that reads back as the same body. With `exact`, it is for an exact save.
void body_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact);

#endif
