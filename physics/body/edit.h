// What the edits of bodies share: checks, and taking a body out of the running world to change it.
#ifndef PHYSICS_BODY_EDIT_H
#define PHYSICS_BODY_EDIT_H

#include "physics/world/world.h"

bool body_check_id(const PhysdWorld *world, PhysdBodyId id, PhysdError *error);

// Normalises the rotation too.
bool body_check_rotation(Quat *rotation, const char *field, PhysdError *error);

// All but the colliders. `body` is the one that is being changed, or NONE.
bool body_check(const PhysdWorld *world, const PhysdBodyDef *def, uint32_t body, PhysdError *error);

// Whether the colliders suit the body.
bool body_check_compound(const PhysdBodyDef *def, const Compound *compound, PhysdError *error);

// The definition's fields as a Body has them, in `like`'s slot.
Body body_record(const PhysdBodyDef *def, uint32_t compound, const Body *like);

// A suspended body is neither awake nor asleep, and is in neither the hash nor the counts.
void body_suspend(PhysdWorld *world, uint32_t body);
void body_resume(PhysdWorld *world, uint32_t body, bool asleep);

// Gives a suspended body a Motion or takes it away, as its type needs, and sets its pose and velocities.
void body_place(PhysdWorld *world, uint32_t body, const PhysdBodyDef *def);
void body_drop_motion(PhysdWorld *world, uint32_t body);

// A change as physd_bodies_add makes it.
bool bodies_add(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count, PhysdBodyId *ids,
                PhysdError *error);

// A change as physd_body_set makes it, for a checked definition with the body's own colliders.
void body_redefine(PhysdWorld *world, uint32_t body, const PhysdBodyDef *def);

// React: disables the bodies that left the accepted range.
void runaways_disable(PhysdWorld *world);

// Of the body's relations with those it ignores.
uint64_t ignored_hash(const PhysdWorld *world, uint32_t body);
void ignored_add(PhysdWorld *world, uint32_t a, uint32_t b);
void ignored_clear(PhysdWorld *world, uint32_t body);

#endif
