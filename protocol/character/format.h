// The `character` of a body, as scenes, edits, bodyState and whyStill carry it.
#ifndef PROTOCOL_CHARACTER_FORMAT_H
#define PROTOCOL_CHARACTER_FORMAT_H

#include "physd/character.h"
#include "protocol/scene/parts.h"

typedef struct World World;

extern const PartFormat character_format;
extern const Type character_type, character_pointer_type, character_view_type;

// What the collider fields of a new body with this spec start from.
PhysdCollider character_capsule(const void *given);

// The settings and controls, into an open object: `all`, or those that differ from the defaults.
void character_write_def(JsonWriter *json, const PhysdCharacterDef *def, bool all);
void character_write_seat(JsonWriter *json, const PhysdWorld *physics, const PhysdSeat *seat);

bool character_look(const PhysdWorld *physics, PhysdBodyId id, void *view);

// whyStill's `detail` and `fix`, for a character that nothing more general holds still.
void character_explain(JsonWriter *json, const World *world, PhysdBodyId id);

#endif
