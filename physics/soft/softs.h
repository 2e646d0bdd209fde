// What the rest of the library needs of soft bodies: the stages of a tick, and the consequences of edits.
#ifndef PHYSICS_SOFT_SOFTS_H
#define PHYSICS_SOFT_SOFTS_H

#include "physd/observe.h"
#include "physics/base/codec.h"
#include "physics/soft/soft.h"
#include "physics/solver/solver.h"

// Input: wakes the bodies whose holds or loads have moved, and widens the margins of those that wobble.
void softs_stir(PhysdWorld *world);

// Input: adds the air's drag to the forces on rigid bodies. React takes it off again.
void wind_blow(PhysdWorld *world);
void wind_calm(PhysdWorld *world);

// Detect: finds the contacts of a pair with a soft end. If there are any, it gets one Contact to stand for
// them.
void soft_pair_collide(PhysdWorld *world, uint32_t index);

// Once the pairs have woken what they touch: finds the contacts of bodies with themselves.
void softs_meet_themselves(PhysdWorld *world);

// Resolve: lists the awake soft bodies and their links, then tells their islands how many substeps they need.
void softs_link(PhysdWorld *world);
void softs_mark_islands(PhysdWorld *world);

// Once the islands have their groups.
void softs_group(PhysdWorld *world);

// A group's soft bodies: laid out once its rigid ones are, taken through each substep between the forces and
// the rigid constraints, moved when those are, and stored.
void softs_load(PhysdWorld *world, const Group *group, const Substeps *substeps);
void softs_press(PhysdWorld *world, const Substeps *substeps, uint32_t substep);
void softs_move(PhysdWorld *world, const Substeps *substeps);
void softs_store(PhysdWorld *world, const Substeps *substeps);

// Once the motions have moved, and once the islands have slept.
void softs_arrive(PhysdWorld *world);
void softs_rest(PhysdWorld *world);

// React: what the triggers of a pair with a soft end hold, as PairMeeting bits.
uint8_t soft_pair_sense(PhysdWorld *world, const Pair *pair);

// What a definition must be for a soft body. `body` is the one that is being changed, or NONE.
bool soft_check_body(const PhysdWorld *world, const PhysdBodyDef *def, uint32_t body, PhysdError *error);
bool soft_check_settings(const PhysdSettings *settings, PhysdError *error);
PhysdSoftSettings soft_settings_default(void);

// Builds the soft ones among checked definitions in the scratch, for softs_install or softs_discard.
bool softs_build(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count, PhysdError *error);
void softs_discard(PhysdWorld *world);

// Gives a body that has just been placed the next of those built.
void soft_install(PhysdWorld *world, uint32_t body, bool asleep);

// Before and after a soft body's definition is replaced. The first may refuse.
bool soft_prepare_change(PhysdWorld *world, uint32_t body, const PhysdBodyDef *def, PhysdError *error);
void soft_finish_change(PhysdWorld *world, uint32_t body, const PhysdSoftDef *def);

// Carries the particles along with a change to the body's pose or velocities, and fits its Motion to them.
void soft_follow(PhysdWorld *world, uint32_t body, bool asleep);

// The body is about to go: so do its particles, or the attachments to it.
void softs_forget(PhysdWorld *world, uint32_t body);

// As physd_body_push with `at_point`.
bool soft_push_at(PhysdWorld *world, uint32_t body, const PhysdPush *push, PhysdError *error);

typedef struct Blast {
    Point center;
    float radius, impulse;
    uint32_t *pushed;
} Blast;

bool softs_check_blast(const PhysdWorld *world, const Blast *blast, PhysdError *error);
void softs_blast(PhysdWorld *world, const Blast *blast);

// Puts a soft body's mass and bounds in place of its collider's.
void soft_describe(const PhysdWorld *world, uint32_t body, PhysdBodyState *state);

// The sum of the forces on parts of it; zero for a rigid body.
Vec3 soft_load_force(const PhysdWorld *world, uint32_t body);

// Fills in `holds` and `particle_speed`, for any body.
void softs_explain(const PhysdWorld *world, uint32_t body, PhysdStillness *stillness);

// For the world's copies and its count of memory.
void softs_own(PhysdWorld *world);
void softs_release(const RawArray *softs);
size_t softs_memory(const State *state, const State *other);

void softs_export(Codec *codec, const PhysdWorld *world);
void softs_import(PhysdWorld *world, Codec *codec);

#endif
